"""Which images a PDF page draws, and where."""

import zlib
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Stream

from unspeckle.files.errors import LeftAlone

# Forms within forms can draw any number from a few bytes.
_MOST_DRAWN = 20_000
_DEEPEST_NESTING = 30
_OPERATORS = "q Q cm Do BI ID EI"


class Placement(NamedTuple):
    # None for an image within the content stream.
    image: Stream | None
    # From the unit square to the page.
    matrix: Matrix


class PageContent:
    """A page, whose inline images become objects so that they can be treated like the others."""

    def __init__(self, page: pikepdf.Page, forms: dict[tuple[int, int], list[Placement]]) -> None:
        """`forms` remembers what forms draw, from page to page."""
        self._page, self._forms = page, forms
        # Its entries from before, and the numbers of the objects that were inline.
        self._before: dict[str, Any] = {}
        self._inline: set[int] = set()

    @property
    def degrees(self) -> int:
        """How far the page is turned clockwise when it is shown."""
        return int(self._inherited(Name.Rotate, 0))

    def _inherited(self, key: Name, default: Any) -> Any:
        node: Any = self._page.obj
        for _ in range(_DEEPEST_NESTING):
            if key not in node:
                node = node.get(Name.Parent, node)
        return node.get(key, default)

    def placements(self) -> list[Placement]:
        page, resources = self._page.obj, self._inherited(Name.Resources, Dictionary())
        found = self._drawn_by(page, resources, 0)
        if all(placement.image is not None for placement in found):
            return found
        self._before = {key: page[key] for key in ("/Contents", "/Resources") if key in page}
        resources = copy(resources)
        resources.XObject = copy(resources.get(Name.XObject, Dictionary()))
        page.Resources = resources
        self._page.externalize_inline_images(shallow=True)
        widened = self._drawn_by(page, resources, 0)
        self._inline = _image_numbers(widened) - _image_numbers(found)
        return widened

    def finish(self, replaced: set[int]) -> None:
        """The page gets its inline images back, unless one of them was replaced."""
        page = self._page.obj
        if self._inline & replaced:
            self._page.contents_coalesce()
            page.Contents.write(zlib.compress(page.Contents.read_bytes()), filter=Name.FlateDecode)
        elif self._before:
            del page.Resources
            for key, value in self._before.items():
                page[key] = value

    def _drawn_by(self, content: Any, inherited: Any, depth: int) -> list[Placement]:
        found = []
        resources = content.get(Name.Resources, inherited)
        for name, matrix in _drawing_steps(content):
            drawn = None if name is None else resources.get(Name.XObject, {}).get(name)
            if name is None or (isinstance(drawn, Stream) and drawn.get(Name.Subtype) == Name.Image):
                found.append(Placement(drawn, matrix))
            elif isinstance(drawn, Stream) and drawn.get(Name.Subtype) == Name.Form:
                matrix = Matrix(drawn.get(Name.Matrix, Matrix())) @ matrix
                inner = self._drawn_by_form(drawn, resources, depth + 1)
                found += [Placement(each.image, each.matrix @ matrix) for each in inner]
            if len(found) > _MOST_DRAWN:
                raise LeftAlone("a page in too many pieces")
        return found

    def _drawn_by_form(self, form: Stream, inherited: Any, depth: int) -> list[Placement]:
        if depth > _DEEPEST_NESTING:
            raise LeftAlone("forms that are nested too deeply")
        # Old forms borrow the resources of whichever page draws them.
        key = form.objgen[0], 0 if Name.Resources in form else self._page.obj.objgen[0]
        if key not in self._forms:
            self._forms[key] = self._drawn_by(form, inherited, depth)
        return self._forms[key]


def _image_numbers(placements: list[Placement]) -> set[int]:
    return {image.objgen[0] for image, _ in placements if image is not None}


def _drawing_steps(content: Any) -> Iterator[tuple[Any, Matrix]]:
    """The name of each object drawn, or None for an inline image, with the matrix then in force."""
    matrix, saved = Matrix(), []
    for instruction in pikepdf.parse_content_stream(content, _OPERATORS):
        if isinstance(instruction, pikepdf.ContentStreamInlineImage):
            yield None, matrix
            continue
        match str(instruction.operator):
            case "q":
                saved.append(matrix)
            case "Q" if saved:
                matrix = saved.pop()
            case "cm":
                matrix = Matrix(*map(float, list(instruction.operands)[-6:])) @ matrix
            case "Do":
                yield instruction.operands[-1], matrix
