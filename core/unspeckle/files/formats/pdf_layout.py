"""Which of a page's images make up one picture, and where each can be judged on its own.

A dot is told from dirt by what stands around it. So strips and tiles are joined before they are
cleaned, and a picture is left as it is wherever another one meets or covers it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pikepdf import Matrix, Name, Stream

from unspeckle.arrays import Array
from unspeckle.files.formats.pdf_colours import is_stencil

# In points: the widest seam between strips, and a line of text.
_SEAM, _MARGIN = 1.0, 12.0
# A smaller picture is a logo, a bar code or a few letters, with nothing to measure specks against.
LEAST_SIDE = 100
# EXIF's, by whether rows run sideways on the screen, and x and y backwards after that.
_ORIENTATIONS = np.array([[[1, 4], [2, 3]], [[5, 8], [6, 7]]])


class Tile(NamedTuple):
    image: Stream
    # In the mosaic's pixels.
    top: int
    left: int
    height: int
    width: int

    @property
    def area(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.top + self.height, self.left : self.left + self.width]


class Mosaic(NamedTuple):
    """Images that fill a rectangle; mostly just one."""

    tiles: list[Tile]
    height: int
    width: int
    # From its pixels to the page.
    matrix: Matrix
    # Its place in the order of painting.
    order: int

    @property
    def is_small(self) -> bool:
        return min(self.height, self.width) < LEAST_SIDE

    @property
    def is_see_through(self) -> bool:
        return any(_is_see_through(tile.image) for tile in self.tiles)

    def orientation(self, degrees: int) -> int:
        """On a page that is shown turned clockwise by `degrees`."""
        shown = self.matrix @ Matrix().rotated(-degrees) @ Matrix().scaled(1, -1)
        sideways = abs(shown.a) < abs(shown.b)
        across, down = (shown.c, shown.b) if sideways else (shown.a, shown.d)
        return int(_ORIENTATIONS[int(sideways), int(across < 0), int(down < 0)])


def _is_see_through(image: Stream) -> bool:
    return is_stencil(image) or Name.Mask in image or Name.SMask in image


def find_mosaics(drawn: list[tuple[Stream, Matrix]]) -> list[Mosaic]:
    alike: dict[object, list[Mosaic]] = defaultdict(list)
    for order, (image, matrix) in enumerate(drawn):
        height, width = int(image.Height), int(image.Width)
        if min(height, width) > 0 and matrix.a * matrix.d != matrix.b * matrix.c:
            pixels_to_page = Matrix(1 / width, 0, 0, -1 / height, 0, 1) @ matrix
            single = Mosaic([Tile(image, 0, 0, height, width)], height, width, pixels_to_page, order)
            alike[image.get(Name.BitsPerComponent, 1), _is_see_through(image)].append(single)
    mosaics = []
    for singles in alike.values():
        for group in _touching_groups(singles):
            mosaics += [joined] if len(group) > 1 and (joined := _join(group)) else group
    return sorted(mosaics, key=lambda mosaic: mosaic.order)


def _boxes(mosaics: list[Mosaic]) -> Array:
    """(N, 2, 2): the lowest and the highest corner of each on the page."""
    return np.array([_bounds(each.matrix, [(0, 0), (each.width, each.height)]) for each in mosaics])


def _bounds(matrix: Matrix, box: list[tuple[float, float]]) -> list[tuple[float, float]]:
    (left, low), (right, high) = box
    xs, ys = zip(*(matrix.transform((x, y)) for x in (left, right) for y in (low, high)), strict=True)
    return [(min(xs), min(ys)), (max(xs), max(ys))]


def _inverse(matrix: Matrix) -> Matrix:
    """pikepdf 9 gets the shift wrong."""
    return Matrix(*np.linalg.inv(np.asarray(matrix))[:, :2].ravel().tolist())


def _overlaps(boxes: Array, box: Array) -> Array:
    """How deep each box reaches into `box`; below zero, how far it is from it."""
    depths: Array = (np.minimum(boxes[:, 1], box[1]) - np.maximum(boxes[:, 0], box[0])).min(axis=1)
    return depths


def _touching_groups(singles: list[Mosaic]) -> Iterator[list[Mosaic]]:
    boxes, free = _boxes(singles), np.ones(len(singles), bool)
    for first in range(len(singles)):
        group = [first] if free[first] else []
        free[first] = False
        for member in group:
            touching = np.flatnonzero(free & (abs(_overlaps(boxes, boxes[member])) <= _SEAM))
            free[touching] = False
            group += touching.tolist()
        if group:
            yield [singles[member] for member in group]


def _join(group: list[Mosaic]) -> Mosaic | None:
    """None unless their pixels lie on one grid and fill a rectangle, each place once."""
    sizes = np.array([(each.width, each.height) for each in group])
    # Positions are rounded in the file, which matters least for the largest tile.
    largest = max(group, key=lambda each: each.width * each.height).matrix
    back = _inverse(largest)
    corners = np.array(
        [
            [(each.matrix @ back).transform(corner) for corner in ((0, 0), (each.width, each.height))]
            for each in group
        ]
    )
    spans = corners[:, 1] - corners[:, 0]
    if (spans <= 0).any() or (abs(spans - sizes) > 1 + 0.002 * sizes).any():
        return None
    origin = corners[:, 0].min(axis=0)
    starts = [_lines(corners[:, 0, axis], spans[:, axis], sizes[:, axis]) for axis in (0, 1)]
    lefts, tops = starts
    width, height = (np.transpose(starts) + sizes).max(axis=0).tolist()
    tiles = [
        each.tiles[0]._replace(top=top, left=left)
        for each, top, left in zip(group, tops.tolist(), lefts.tolist(), strict=True)
    ]
    cells = {(tile.top, tile.left) for tile in tiles}
    if (
        not len(tiles) == len(cells) == len(set(tops)) * len(set(lefts))
        or sizes.prod(axis=1).sum() != width * height
    ):
        return None
    order = max(each.order for each in group)
    return Mosaic(tiles, height, width, Matrix().translated(*origin) @ largest, order)


def _lines(starts: Array, spans: Array, sizes: Array) -> Array:
    """Along one axis, where each tile begins if the rows or columns of tiles follow each other directly."""
    order = np.argsort(starts, kind="stable")
    is_new = np.diff(starts[order], prepend=-np.inf) > spans[order].clip(max=2) / 2
    line_sizes = np.maximum.reduceat(sizes[order], np.flatnonzero(is_new))
    places = np.empty(len(starts), np.int64)
    places[order] = (np.cumsum(line_sizes) - line_sizes)[np.cumsum(is_new) - 1]
    return places


def find_covered(mosaics: list[Mosaic]) -> Iterator[tuple[Mosaic, list[tuple[slice, slice]]]]:
    """Each picture that is not small, with its parts that lie under, over or beside another one."""
    boxes = _boxes(mosaics)
    for index, mosaic in enumerate(mosaics):
        if mosaic.is_small:
            continue
        near = _overlaps(boxes, boxes[index]) > -_MARGIN
        if not mosaic.is_see_through:
            # It hides a background, which then has no bearing on it.
            around = (boxes[:, 0] <= boxes[index, 0] + _SEAM) & (boxes[:, 1] >= boxes[index, 1] - _SEAM)
            near[:index] &= ~around[:index].all(axis=1)
        back, parts = _inverse(mosaic.matrix), []
        for other in np.flatnonzero(near):
            if stream_numbers(mosaics[other]) != stream_numbers(mosaic):
                box = _bounds(back, (boxes[other] + [[-_MARGIN], [_MARGIN]]).tolist())
                (left, top), (right, bottom) = np.rint(box).clip(0, (mosaic.width, mosaic.height)).astype(int)
                parts.append(np.s_[top:bottom, left:right])
        yield mosaic, parts


def stream_numbers(mosaic: Mosaic) -> tuple[int, ...]:
    return tuple(tile.image.objgen[0] for tile in mosaic.tiles)
