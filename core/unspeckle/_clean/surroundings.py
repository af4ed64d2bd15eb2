"""What a page holds around its candidates, summed once into grids that all views read.

A candidate's *size* is the power of 2 of its area. That gives it a *scale* from 0 to 3: it is looked at in
cells of 2**scale pixels, and multiples of that.
"""

from typing import Any, NamedTuple

import numpy as np

from unspeckle._clean.outlines import flip_of
from unspeckle._clean.renditions import Rendition
from unspeckle._clean.table import LARGEST_CANDIDATE
from unspeckle._compiled.instructions import at, leading_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

SIZES = 10
# Grid n, up to this one, holds 256 times the mean tone of cells of 2**n pixels. Grid 0 is the rendition.
_COARSEST = 7
# The others count the candidates of one side and of about one size. Their cells' sides are these powers of 2
# in the scale, but no more than that many pixels.
NEAR, FAR, FARTHEST, ROWS, COLUMNS, LONG_ROWS, LONG_COLUMNS = range(7)
_COUNTING_CELLS = (2, 2, 7), (4, 4, 7), (6, 6, 6), (6, 1, 9), (1, 6, 9), (8, 1, 9), (1, 8, 9)
# The census counts candidates by their size, in tiles, and sums those within its reach.
CENSUS_SHIFT, _CENSUS_REACH = 7, 4


_SCALE_OF_SIZE = np.array([0, 0, 0, 1, 1, 2, 2, 3, 3, 3])
_SHIFTS = np.array(
    [(n, n) for n in range(_COARSEST + 1)]
    + [
        (min(x + scale, most), min(y + scale, most))
        for scale in _SCALE_OF_SIZE
        for x, y, most in _COUNTING_CELLS * 2
    ]
)


class Surroundings(NamedTuple):
    rendition: Rendition
    cells: Array
    # For each grid: its first cell, its columns and rows, and the powers of 2 of its cells' sides.
    layout: Array
    # [tile row, tile column, light, alone, size]: candidates in a megapixel, weighted by `weight_of`.
    census: Array
    # [light, alone, area]: the candidates of the whole page that have less than that area.
    smaller: Array


def survey_page(rendition: Rendition, specks: Array) -> Surroundings:
    layout = np.zeros((len(_SHIFTS), 5), np.int64)
    layout[:, 3:] = _SHIFTS
    layout[1:, 1:3] = ((np.array([rendition.width, rendition.height]) - 1) >> layout[1:, 3:]) + 1
    ends = np.cumsum(layout[:, 1] * layout[:, 2])
    layout[1:, 0] = ends[:-1]
    tile_columns, tile_rows = layout[CENSUS_SHIFT, 1:3]
    census = np.zeros((tile_rows, tile_columns, 2, 2, SIZES), np.int64)
    smaller = np.zeros((2, 2, 2 * LARGEST_CANDIDATE + 2), np.int64)
    page = Surroundings(rendition, np.zeros(ends[-1], np.uint16), layout, census, smaller)
    in_halves(lambda top, bottom: _shrink(page, top, bottom), int(tile_rows), work=2 * len(rendition.tones))
    _count(page, specks)
    return page._replace(census=_spread(census, rendition), smaller=smaller.cumsum(axis=2))


def _spread(census: Array, rendition: Rendition) -> Array:
    """Sum each tile with those around it, and divide by their area."""
    area = np.ones((), np.int64)
    for axis, length in enumerate((rendition.height, rendition.width)):
        tiles = np.arange(census.shape[axis])
        first, stop = np.maximum(tiles - _CENSUS_REACH, 0), np.minimum(tiles + _CENSUS_REACH + 1, len(tiles))
        sums = np.insert(census.cumsum(axis), 0, 0, axis)
        census = sums.take(stop, axis) - sums.take(first, axis)
        area = np.multiply.outer(area, np.minimum(stop << CENSUS_SHIFT, length) - (first << CENSUS_SHIFT))
    return np.ascontiguousarray(census * ((1 << 28) // area)[..., None, None, None] >> 8)


@inline
def size_of(speck: Any) -> int:
    return 63 - leading_zeros(speck["area"])


@inline
def scale_of(size: int) -> int:
    return wide(_SCALE_OF_SIZE[at(size)])


@inline
def weight_of(speck: Any) -> int:
    """Faint candidates count for less: from 1 to 15."""
    return (wide(speck["peak"]) - wide(speck["ground"])) >> 4


@inline
def doubled_centre(speck: Any) -> tuple[int, int]:
    return 2 * wide(speck["x"]) + speck["width"], 2 * wide(speck["y"]) + speck["height"]


@inline
def counting_grid(speck: Any, size: int, kind: int) -> int:
    return _COARSEST + 1 + (2 * size + wide(speck["light"])) * len(_COUNTING_CELLS) + kind


@inline
def cell_at(page: Surroundings, grid: int, column: int, row: int, outside: int) -> int:
    columns, rows = page.layout[at(grid), 1], page.layout[at(grid), 2]
    if at(column) < at(columns) and at(row) < at(rows):
        return wide(page.cells[at(page.layout[at(grid), 0] + row * columns + column)])
    return outside


@inline
def corner_of(page: Surroundings, grid: int, speck: Any, side: int) -> tuple[int, int]:
    """The first column and row of the `side` x `side` cells whose middle is nearest to the speck's."""
    x, y = doubled_centre(speck)
    across, down = page.layout[at(grid), 3], page.layout[at(grid), 4]
    return (x - ((side - 1) << across)) >> (across + 1), (y - ((side - 1) << down)) >> (down + 1)


@inline
def ground_tone(speck: Any) -> int:
    """The value that a cell of bare ground has."""
    return (wide(speck["ground"]) ^ flip_of(speck["light"])) << 8


@inline
def _halve(source: Array, columns: int, rows: int, gain: int, target: Array, top: int, bottom: int) -> None:
    """Average 2 x 2 cells into the target's rows. An odd last row or column counts twice."""
    halves = (columns + 1) // 2
    for y in range(top, min(bottom, (rows + 1) // 2)):
        upper, lower = source[2 * y * columns :], source[min(2 * y + 1, rows - 1) * columns :]
        row = target[y * halves :]
        for x in range(columns // 2):
            left, right = at(2 * x), at(2 * x + 1)
            total = np.uint32(upper[left]) + np.uint32(upper[right]) + lower[left] + lower[right]
            row[x] = np.uint32(np.uint32(total) * np.uint32(gain)) >> np.uint32(2)
        if columns & 1:
            row[halves - 1] = (wide(upper[columns - 1]) + wide(lower[columns - 1])) * gain >> 1


@kernel
def _shrink(page: Surroundings, top: int, bottom: int) -> None:
    """Fill the grids of tones, a row of the coarsest at a time, while the finer ones are in the cache."""
    rendition, layout = page.rendition, page.layout
    for band in range(top, bottom):
        for grid in range(1, _COARSEST + 1):
            first, stop = band << (_COARSEST - grid), (band + 1) << (_COARSEST - grid)
            target = page.cells[layout[grid, 0] :]
            if grid == 1:
                _halve(rendition.tones, rendition.width, rendition.height, 256, target, first, stop)
            else:
                source = page.cells[layout[grid - 1, 0] :]
                _halve(source, layout[grid - 1, 1], layout[grid - 1, 2], 1, target, first, stop)


@inline
def _is_alone(page: Surroundings, speck: Any, scale: int) -> bool:
    """Whether the ground is even for some way around."""
    left, top = corner_of(page, scale + 3, speck, 3)
    lowest, highest, ground = 65535, 0, ground_tone(speck)
    for row in range(3):
        for column in range(3):
            if row != 1 or column != 1:
                tone = cell_at(page, scale + 3, left + column, top + row, ground)
                lowest, highest = min(lowest, tone), max(highest, tone)
    return highest - lowest < 512 * weight_of(speck)


@kernel
def _count(page: Surroundings, specks: Array) -> None:
    for index in range(len(specks)):
        speck = specks[index]
        size, weight = size_of(speck), weight_of(speck)
        x, y = doubled_centre(speck)
        tile = page.census[at(y >> (CENSUS_SHIFT + 1)), at(x >> (CENSUS_SHIFT + 1)), at(speck["light"])]
        alone = at(_is_alone(page, speck, scale_of(size)))
        tile[alone, at(size)] += weight
        page.smaller[at(speck["light"]), alone, at(speck["area"] + 1)] += weight
        # It counts half as much for the sizes next to its own.
        for alike in range(max(size - 1, 0), min(size + 2, SIZES)):
            share = weight if alike != size else 2 * weight
            for kind in range(len(_COUNTING_CELLS)):
                grid = at(counting_grid(speck, alike, kind))
                column, row = x >> (page.layout[grid, 3] + 1), y >> (page.layout[grid, 4] + 1)
                page.cells[at(page.layout[grid, 0] + row * page.layout[grid, 1] + column)] += share
