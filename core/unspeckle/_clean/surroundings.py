"""What a page holds around its candidates, summed once into grids that all views read.

A candidate's *size* is the power of 2 of its area. That gives it a *scale* from 0 to 3: it is looked at in
cells of 2**scale pixels, and multiples of that.

The grids are laid from the page's boldest candidate, and beyond the picture lies paper. So a margin or a
crop moves them along with the content, and tips few verdicts.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unspeckle._clean.renditions import Rendition
from unspeckle._clean.table import LARGEST_CANDIDATE
from unspeckle._compiled.instructions import at, leading_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

SIZES = 10
# Grid n, up to this one, holds 256 times the mean tone of cells of 2**n pixels. Grid 0 is the rendition.
COARSEST = 7
# The others count the candidates of one side and of about one size. Their cells' sides are these powers of 2
# in the scale, but no more than the third in pixels.
NEAR, FAR, FARTHEST, ROWS, COLUMNS, LONG_ROWS, LONG_COLUMNS = range(7)
_COUNTING_CELLS = (2, 2, 7), (4, 4, 7), (6, 6, 6), (6, 1, 9), (1, 6, 9), (8, 1, 9), (1, 8, 9)
# A district is a cell of the coarsest grid, with this many more on each side.
_DISTRICT_REACH = 4

_SCALE_OF_SIZE = np.array([0, 0, 0, 1, 1, 2, 2, 3, 3, 3])
_SHIFTS = np.array(
    [(n, n) for n in range(COARSEST + 1)]
    + [
        (min(x + scale, most), min(y + scale, most))
        for scale in _SCALE_OF_SIZE
        for x, y, most in _COUNTING_CELLS * 2
    ]
)


class Surroundings(NamedTuple):
    rendition: Rendition
    paper: int
    # For each grid: its first cell, and then across and down: its cells, the power of 2 of their side, and
    # the pixels by which it starts before the picture.
    layout: Array
    tones: Array
    counts: Array
    # For each candidate: what it counts for, and whether the ground is even for some way around it.
    tallies: Array
    alone: Array
    # 2**28 over each district's pixels.
    sparseness: Array


class Census(NamedTuple):
    """Sums of the candidates' tallies."""

    tallies: Array
    # [district row, district column, light, alone, size]: of those that are smaller than that.
    districts: Array
    # [light, alone, area]: of those in the whole page that have less than that area.
    smaller: Array


def survey_page(rendition: Rendition, specks: Array) -> Surroundings:
    boldness = specks["area"] * (specks["peak"] - specks["ground"]) * ~specks["at_edge"]
    anchor = specks[["x", "y"]][boldness.argmax()].item() if len(specks) else (0, 0)
    # A grid has whole pairs of cells, which are the cells of the next one.
    periods = 2 << _SHIFTS
    extent, offsets = np.array([rendition.width, rendition.height]), np.negative(anchor) % periods
    shapes = -(-(extent + offsets) // periods) * periods >> _SHIFTS
    shapes[0], offsets[0] = extent, 0
    lengths = shapes.prod(axis=1)
    firsts = np.concatenate([part.cumsum() - part for part in np.split(lengths, [1, COARSEST + 1])])
    sample = np.sort(rendition.tones[:: len(rendition.tones) // 2000 | 1])
    heights, widths = (
        np.diff(((np.arange(shapes[COARSEST, n] + 1) << COARSEST) - offsets[COARSEST, n]).clip(0, extent[n]))
        for n in (1, 0)
    )
    page = Surroundings(
        rendition,
        int(sample[len(sample) // 2]),
        np.column_stack([firsts, shapes, _SHIFTS, offsets]).astype(np.int64),
        np.empty(lengths[1 : COARSEST + 1].sum(), np.uint16),
        np.zeros(lengths[COARSEST + 1 :].sum(), np.uint16),
        # Faint candidates count for less: from 1 to 15.
        (specks["peak"] - specks["ground"]) >> 4,
        np.empty(len(specks), np.uint8),
        (1 << 28) // _sum_districts(np.outer(heights, widths).astype(np.int64)),
    )
    in_halves(partial(_shrink, page), len(heights), work=2 * len(rendition.tones))
    _count(page, specks)
    return page


def take_census(page: Surroundings, specks: Array, tallies: Array) -> Census:
    tiles = np.zeros((*page.sparseness.shape, 2, 2, SIZES + 1), np.int64)
    smaller = np.zeros((2, 2, 2 * LARGEST_CANDIDATE + 2), np.int64)
    _enrol(page, specks, Census(tallies, tiles, smaller))
    return Census(tallies, np.ascontiguousarray(_sum_districts(tiles).cumsum(4)), smaller.cumsum(2))


def _sum_districts(tiles: Array) -> Array:
    for axis in 0, 1:
        sums, places = np.insert(tiles.cumsum(axis), 0, 0, axis), np.arange(tiles.shape[axis])
        tiles = sums.take(places + _DISTRICT_REACH + 1, axis, mode="clip")
        tiles -= sums.take(places - _DISTRICT_REACH, axis, mode="clip")
    return np.ascontiguousarray(tiles)


@inline
def size_of(speck: Any) -> int:
    return 63 - leading_zeros(speck["area"])


@inline
def scale_of(speck: Any) -> int:
    return wide(_SCALE_OF_SIZE[at(size_of(speck))])


@inline
def counting_grid(speck: Any, size: int, kind: int) -> int:
    return COARSEST + 1 + (2 * size + wide(speck["light"])) * len(_COUNTING_CELLS) + kind


@inline
def corner_of(page: Surroundings, grid: int, speck: Any, columns: int, rows: int) -> tuple[int, int]:
    """The first column and row of the patch of cells whose middle is nearest to the speck's."""
    across, down = page.layout[at(grid), 3], page.layout[at(grid), 4]
    x = 2 * (speck["x"] + page.layout[at(grid), 5]) + speck["width"]
    y = 2 * (speck["y"] + page.layout[at(grid), 6]) + speck["height"]
    return (x - ((columns - 1) << across)) >> (across + 1), (y - ((rows - 1) << down)) >> (down + 1)


@inline
def cell_at(page: Surroundings, cells: Array, grid: int, column: int, row: int, outside: int) -> int:
    columns, rows = page.layout[at(grid), 1], page.layout[at(grid), 2]
    if at(column) < at(columns) and at(row) < at(rows):
        return wide(cells[at(page.layout[at(grid), 0] + row * columns + column)])
    return outside


@inline
def _is_alone(page: Surroundings, speck: Any) -> bool:
    grid, lowest, highest = scale_of(speck) + 3, 65535, 0
    left, top = corner_of(page, grid, speck, 3, 3)
    for row in range(3):
        for column in range(3):
            if row != 1 or column != 1:
                tone = cell_at(page, page.tones, grid, left + column, top + row, page.paper << 8)
                lowest, highest = min(lowest, tone), max(highest, tone)
    return highest - lowest < 32 * (wide(speck["peak"]) - wide(speck["ground"]))


@inline
def _halve(upper: Array, columns: int, gain: int, row: Array) -> None:
    lower = upper[columns:]
    for x in range(len(row)):
        left, right = at(2 * x), at(2 * x + 1)
        total = np.uint32(upper[left]) + np.uint32(upper[right]) + lower[left] + lower[right]
        row[x] = np.uint32(np.uint32(total) * np.uint32(gain)) >> np.uint32(2)


@kernel
def _shrink(page: Surroundings, top: int, bottom: int) -> None:
    """Fill the grids of tones, a row of the coarsest at a time, while the finer ones are in the cache."""
    for band in range(top, bottom):
        for grid in range(1, COARSEST + 1):
            source, columns, rows, _, _, source_x, source_y = page.layout[grid - 1]
            target, length, count, _, _, x, y = page.layout[grid]
            left, above = (x - source_x) >> (grid - 1), (y - source_y) >> (grid - 1)
            first = ((band << COARSEST) - page.layout[COARSEST, 6] + y) >> grid
            for number in range(max(first, 0), min(first + (1 << (COARSEST - grid)), count)):
                row = page.tones[target + number * length :][:length]
                row[:] = page.paper << 8
                if 0 <= 2 * number - above < rows - 1:
                    start = source + (2 * number - above) * columns + (left & 1)
                    inside = row[(left + 1) >> 1 : (left + columns) >> 1]
                    if grid == 1:
                        _halve(page.rendition.tones[start:], columns, 256, inside)
                    else:
                        _halve(page.tones[start:], columns, 1, inside)


@kernel
def _count(page: Surroundings, specks: Array) -> None:
    for index in range(len(specks)):
        speck, tally = specks[index], wide(page.tallies[index])
        size, page.alone[index] = size_of(speck), _is_alone(page, speck)
        for alike in range(max(size - 1, 0), min(size + 2, SIZES)):
            # It counts half as much for the sizes next to its own.
            share = tally if alike != size else 2 * tally
            for kind in range(len(_COUNTING_CELLS)):
                grid = counting_grid(speck, alike, kind)
                column, row = corner_of(page, grid, speck, 1, 1)
                page.counts[at(page.layout[at(grid), 0] + row * page.layout[at(grid), 1] + column)] += share


@kernel
def _enrol(page: Surroundings, specks: Array, census: Census) -> None:
    for index in range(len(specks)):
        speck, alone, tally = specks[index], page.alone[index], census.tallies[index]
        column, row = corner_of(page, COARSEST, speck, 1, 1)
        census.districts[at(row), at(column), at(speck["light"]), alone, at(size_of(speck) + 1)] += tally
        census.smaller[at(speck["light"]), alone, at(speck["area"] + 1)] += tally
