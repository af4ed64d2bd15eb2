"""PDF: the scans on each page are cleaned, and only the streams in which a pixel changes are replaced."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, NamedTuple

import numpy as np
from pikepdf import Name, Stream

from unspeckle.arrays import Array
from unspeckle.files.errors import ImageError, LeftAlone, blaming_the_file
from unspeckle.files.formats.pdf_colours import is_stencil, read_colours
from unspeckle.files.formats.pdf_content import PageContent, Placement
from unspeckle.files.formats.pdf_document import open_document, save_document
from unspeckle.files.formats.pdf_layout import LEAST_SIDE, Mosaic, find_covered, find_mosaics, stream_numbers
from unspeckle.files.formats.pdf_replacing import Replacement, Replacer
from unspeckle.files.formats.pdf_streams import CodedImage, decode_image
from unspeckle.files.metadata import turned
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.samples import with_channel_axis

_MOST_GROWTH = 1.03
# What a stream of a few bytes may grow by all the same.
_SLACK_BYTES = 64
_LAYERS = "layers, and where pictures meet or cover each other"

Area = tuple[slice, slice]


class _Scan(NamedTuple):
    mosaic: Mosaic
    orientation: int
    # On any of the pages that show it.
    covered: list[Area]


class _Change(NamedTuple):
    image: tuple[int, int]
    replacement: Replacement
    # In bytes, for a stream that may grow.
    growth: int


class Reader(ImageReader):
    @property
    def can_patch(self) -> bool:
        return True

    def read_headers(self) -> None:
        self.document = open_document(self.data)
        self.count = len(self.document.pages)
        forms: dict[tuple[int, int], list[Placement]] = {}
        self.contents = [PageContent(page, forms) for page in self.document.pages]
        # For each page, the scans that it is the first to show.
        self._scans: list[list[_Scan]] = []
        self._known: dict[tuple[int, ...], _Scan] = {}
        arrangements: set[tuple[int, ...]] = set()
        for number, content in enumerate(self.contents, 1):
            self._scans.append([])
            with self._leaving_alone(number):
                arrangements |= self._survey(number, content.placements(), content.degrees)
            self._admit_together([scan.mosaic for scan in self._scans[-1]])
        self._uses = Counter(image for arrangement in arrangements for image in arrangement)
        # A page that could not be followed has its own note, which may well cover them.
        if not self.left_alone and self._has_other_pictures():
            self.notes.append(
                "not cleaned: pictures that no page draws directly, as in patterns and comments"
            )

    def _survey(self, number: int, placements: list[Placement], degrees: int) -> set[tuple[int, ...]]:
        """List the page's scans. Gives the streams that make up each of its pictures."""
        if any(image is None for image, _ in placements):
            raise LeftAlone("a page with inline images inside a form")
        mosaics = find_mosaics([(image, matrix) for image, matrix in placements if image is not None])
        if any(mosaic.is_small for mosaic in mosaics):
            self.leave_alone(number, f"pictures under {LEAST_SIDE} pixels a side")
        for mosaic, covered in find_covered(mosaics):
            streams = stream_numbers(mosaic)
            if streams not in self._known:
                self._known[streams] = _Scan(mosaic, mosaic.orientation(degrees), [])
                self._scans[-1].append(self._known[streams])
            self._known[streams].covered.extend(covered)
        return set(map(stream_numbers, mosaics))

    def _admit_together(self, mosaics: list[Mosaic]) -> None:
        for mosaic in mosaics:
            self.admit(mosaic.width, mosaic.height)
            for mask in filter(None, (_mask_of(tile.image) for tile in mosaic.tiles)):
                self.admit(int(mask.Width), int(mask.Height))
        if len(mosaics) > 1:
            widest = max(mosaic.width for mosaic in mosaics)
            self.admit(widest, sum(mosaic.width * mosaic.height for mosaic in mosaics) // widest)

    def _has_other_pictures(self) -> bool:
        streams = (each for each in self.document.objects if isinstance(each, Stream))
        images = [each for each in streams if each.get(Name.Subtype) == Name.Image]
        companions = [*map(_mask_of, images), *(page.obj.get(Name.Thumb) for page in self.document.pages)]
        met = self._uses.keys() | {each.objgen[0] for each in companions if isinstance(each, Stream)}
        return any(image.objgen[0] not in met for image in images)

    @contextmanager
    def _leaving_alone(self, number: int) -> Iterator[None]:
        """What cannot be read is copied as it is, so the rest of a book is still cleaned."""
        try:
            with _naming_damage():
                yield
        except LeftAlone as reason:
            self.leave_alone(number, str(reason))

    def pages(self) -> Iterator[Page]:
        raise ImageError("a PDF cannot serve as a mask; use PNG or TIFF")

    def pictures_by_page(self) -> Iterator[list[Page]]:
        for number, scans in enumerate(self._scans, 1):
            pictures = []
            for scan in scans:
                with self._leaving_alone(number):
                    pictures.append(self._decode(number, scan))
            yield pictures

    def _decode(self, number: int, scan: _Scan) -> Page:
        mosaic = scan.mosaic
        if any(self._uses[image] > 1 for image in stream_numbers(mosaic)):
            raise LeftAlone("strips or tiles that are drawn in several places")
        hidden = self._find_hidden(number, scan)
        colours, *others = {read_colours(tile.image) for tile in mosaic.tiles}
        if others:
            raise LeftAlone("strips or tiles that differ in their colours")
        parts = [(decode_image(tile.image, colours), tile.area) for tile in mosaic.tiles]
        samples = parts[0][0].samples
        if len(parts) > 1:
            samples = np.empty((mosaic.height, mosaic.width, colours.channels), samples.dtype)
            for coded, area in parts:
                samples[area] = coded.samples
        reach = max(coded.reach for coded, _ in parts)
        if reach and any(Name.Mask in tile.image and not _mask_of(tile.image) for tile in mosaic.tiles):
            raise LeftAlone("JPEG with a transparent colour")
        metadata = turned(scan.orientation)
        return colours.page(samples)._replace(metadata=metadata, no_data=hidden, reach=reach, origin=parts)

    def _find_hidden(self, number: int, scan: _Scan) -> Array | None:
        mosaic = scan.mosaic
        masks = [(mask, tile) for tile in mosaic.tiles if (mask := _mask_of(tile.image))]
        if not masks and not scan.covered:
            return None
        hidden = np.zeros((mosaic.height, mosaic.width), bool)
        for area in scan.covered:
            hidden[area] = True
        for mask, tile in masks if not hidden.all() else ():
            hidden[tile.area] |= _masked_out(mask, tile.height, tile.width)
        if np.count_nonzero(hidden) > hidden.size / 2:
            raise LeftAlone(_LAYERS if scan.covered else "pictures that are mostly transparent")
        if scan.covered:
            self.leave_alone(number, _LAYERS)
        return hidden


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        with blaming_the_file():
            yield
    except LeftAlone:
        raise
    except ImageError as error:
        raise LeftAlone("damaged pictures or content") from error


def _mask_of(image: Stream) -> Stream | None:
    mask = image.get(Name.SMask, image.get(Name.Mask))
    return mask if isinstance(mask, Stream) else None


def _masked_out(mask: Stream, height: int, width: int) -> Array:
    colours = read_colours(mask)
    values = colours.flip(decode_image(mask, colours).samples)[..., 0]
    # A stencil shows the picture where it would paint, a soft mask where it is not black.
    clear = values if is_stencil(mask) else values == 0
    rows, columns = np.arange(height) * len(clear) // height, np.arange(width) * clear.shape[1] // width
    resampled: Array = clear[rows][:, columns]
    return resampled


class Patcher(ImageWriter[list[_Change]]):
    source: Reader

    def encode(self, page: Page) -> list[_Change]:
        parts: list[tuple[CodedImage, Area]] = page.origin
        first = parts[0][0]
        samples = first.colours.flip(with_channel_axis(page.pixels).view(first.samples.dtype))
        changes, excess = [], 0
        for coded, area in parts:
            if not np.array_equal(samples[area], coded.samples):
                with _naming_damage():
                    replacement = coded.recode(samples[area])
                growth = len(replacement.data) - coded.size
                changes.append(_Change(coded.number, replacement, max(growth, 0) * coded.may_grow))
                excess += 0 if coded.may_grow else growth
        if excess > (_MOST_GROWTH - 1) * sum(coded.size for coded, _ in parts) + _SLACK_BYTES:
            raise LeftAlone("pictures that could only be written larger or with loss")
        return changes

    def write(self, stream: IO[bytes], pages: Iterable[list[_Change]]) -> None:
        source, replaced, growth = self.source, set(), 0
        size = len(source.data)
        with Replacer(source.document) as replacer:
            for change in chain.from_iterable(pages):
                replacer.replace(change.image, change.replacement)
                replaced.add(change.image[0])
                growth += change.growth
            if not replaced:
                source.data.stream.seek(0)
                shutil.copyfileobj(source.data.stream, stream)
                return
            replacer.finish()
            for content in source.contents:
                content.finish(replaced)
            save_document(source.document, stream, _MOST_GROWTH * size + growth)
        if stream.tell() > _MOST_GROWTH * size:
            cause = "JBIG2 is written as Group 4" if growth else "its objects are written out anew"
            source.notes.append(f"the file grows from {size:,} to {stream.tell():,} bytes, since {cause}")
