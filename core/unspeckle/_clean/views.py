"""What the judge is shown of a candidate: a list of measures, and four views that reach ever further.

All are whole numbers from -127 to 127. A picture and its negative differ only in NIGHT, and in rounding.
A view is SIDE x SIDE cells with two values each:

    view     cell, in units of the scale     values
    close    1 and 2                         depth, depth
    middle   4                               depth, blobs like this one
    wide     16                              depth, blobs like this one
    widest   64 pixels at any scale          depth, blobs like this one

Depth is measured from the candidate's ground, as a share of its contrast.
"""

from typing import Any

import numpy as np

from unspeckle._clean import surroundings as grids
from unspeckle._clean.outlines import flip_of
from unspeckle._clean.surroundings import Census, Surroundings, corner_of, counting_grid, scale_of, size_of
from unspeckle._compiled.instructions import at, leading_zeros, wide
from unspeckle._compiled.jit import inline, subroutine
from unspeckle.arrays import Array

# The measures are the blob's own, with patches of cells around it, and then a census. The traits of its
# neighbours follow them.
OWN, CENSUS, NEIGHBOURS, TRAITS, VIEWS, SIDE = 106, 22, 8, 8, 4, 16
MEASURES, VIEW_LENGTH = OWN + CENSUS, 2 * SIDE * SIDE
DESCRIPTION = MEASURES + NEIGHBOURS * TRAITS
INPUTS = DESCRIPTION + VIEWS * VIEW_LENGTH
# At the last hearing the views make way for a census of likely dirt, the verdict so far in steps, and the
# careful network's last layer: its impression.
STEPS, IMPRESSION = 10, 64
LAST_INPUTS = DESCRIPTION + CENSUS + STEPS + IMPRESSION
# Two of the measures: "light on a dark ground of many tones", where a speck may be a star, and the area.
NIGHT, AREA = 0, 1
# The patches: their first place, columns and rows, and their grid.
TONE_PATCHES = (16, 4, 4, 1), (32, 4, 4, 3)
COUNT_PATCHES = (
    (48, 3, 3, grids.NEAR),
    (57, 3, 3, grids.FAR),
    (66, 2, 5, grids.ROWS),
    (76, 2, 5, grids.LONG_ROWS),
    (86, 5, 2, grids.COLUMNS),
    (96, 5, 2, grids.LONG_COLUMNS),
)

# Signed square roots, which bring out thin and sparse ink. An index is _ZERO plus 1024 times the share.
_ZERO = 4096
_SHARES = np.arange(-_ZERO, _ZERO)
_ROOTS = (np.sign(_SHARES) * np.minimum(np.sqrt(4 * np.abs(_SHARES)), 127)).astype(np.int8)


@inline
def _root(share: int) -> int:
    return wide(_ROOTS[at(min(max(share + _ZERO, 0), 2 * _ZERO - 1))])


@inline
def log_of(number: int) -> int:
    """About 8 times the logarithm to base 2 of one more than the number."""
    power = 63 - leading_zeros(number + 1)
    return min(8 * power + ((8 * (number + 1) >> power) & 7), 127)


@inline
def _over_contrast(number: int, speck: Any) -> int:
    return wide(np.uint32(number) // np.uint32(speck["peak"] - speck["ground"]))


@inline
def _copy(
    page: Surroundings, cells: Array, speck: Any, patch: Any, outside: int, zero: int, gain: int, out: Array
) -> None:
    """Write the roots of the cells around the speck. `gain` turns a cell into 2**26 times a share."""
    first, step, columns, rows, grid = patch
    left, top = corner_of(page, grid, speck, columns, rows)
    start, width, height = page.layout[at(grid), 0], page.layout[at(grid), 1], page.layout[at(grid), 2]
    inside = left >= 0 and top >= 0 and left + columns <= width and top + rows <= height
    for row in range(rows):
        for column in range(columns):
            if inside:
                value = wide(cells[at(start + (top + row) * width + left + column)])
            else:
                value = grids.cell_at(page, cells, grid, left + column, top + row, outside)
            out[at(first + (row * columns + column) * step)] = _root((value - zero) * gain >> 16)


@inline
def _copy_depths(page: Surroundings, speck: Any, patch: Any, out: Array) -> None:
    ground = wide(speck["ground"]) ^ flip_of(speck["light"])
    gain = _over_contrast(1 << 18, speck) * (1 if speck["light"] else -1)
    if patch[4]:
        _copy(page, page.tones, speck, patch, page.paper << 8, ground << 8, gain, out)
    else:
        _copy(page, page.rendition.tones, speck, patch, page.paper, ground, gain << 8, out)


@subroutine
def look(page: Surroundings, speck: Any, inputs: Array) -> None:
    """Write the views, which follow the description."""
    for place in range(2):
        _copy_depths(page, speck, (DESCRIPTION + place, 2, SIDE, SIDE, scale_of(speck) + place), inputs)
    # One blob like this is a quarter of a share. The widest cells hold so many that each must count for less.
    for view, kind, damping in (1, grids.NEAR, 0), (2, grids.FAR, 0), (3, grids.FARTHEST, 2):
        grid, first = counting_grid(speck, size_of(speck), kind), DESCRIPTION + view * VIEW_LENGTH
        gain = _over_contrast(1 << 27, speck) >> damping
        _copy_depths(page, speck, (first, 2, SIDE, SIDE, page.layout[at(grid), 3]), inputs)
        _copy(page, page.counts, speck, (first + 1, 2, SIDE, SIDE, grid), 0, 0, gain, inputs)


@subroutine
def measure_blob(page: Surroundings, speck: Any, out: Array) -> None:
    rendition = page.rendition
    area, width, height = wide(speck["area"]), wide(speck["width"]), wide(speck["height"])
    peak, ground = wide(speck["peak"]), wide(speck["ground"])
    plain = rendition.two_toned or rendition.of_opacity
    out[NIGHT] = 64 * (flip_of(speck["light"]) == 0 and ground < 96 and not plain)
    out[AREA], out[2], out[3] = log_of(area), 2 * min(log_of(width), 63), 2 * min(log_of(height), 63)
    out[4] = 3 * min(log_of(16 * width * height) - log_of(16 * area), 42)
    out[5] = 4 * min(log_of(16 * wide(speck["spans"])) - log_of(16 * height), 31)
    out[6], out[7] = (peak - ground) >> 1, ground >> 1
    out[8] = _root(_over_contrast((peak - wide(speck["mean"])) << 10, speck))
    out[9], out[10] = 8 * speck["grain"], 64 * speck["at_edge"]
    out[11], out[12] = 64 * rendition.two_toned, rendition.of_opacity * (64 if speck["light"] else -64)
    out[13], out[14] = speck["oddness"] >> 1, 32 * scale_of(speck)
    out[15] = min(log_of(len(rendition.tones) >> 8), 80)
    for first, columns, rows, grid in TONE_PATCHES:
        _copy_depths(page, speck, (first, 1, columns, rows, scale_of(speck) + grid), out)
    for first, columns, rows, kind in COUNT_PATCHES:
        patch = first, 1, columns, rows, counting_grid(speck, size_of(speck), kind)
        _copy(page, page.counts, speck, patch, 0, 0, _over_contrast(1 << 27, speck), out)


@subroutine
def read_census(page: Surroundings, census: Census, speck: Any, index: int, out: Array) -> None:
    """Count the others of each size in the district, and the speck's twins in the page."""
    size, light, area, own = (
        size_of(speck),
        wide(speck["light"]),
        wide(speck["area"]),
        wide(census.tallies[index]),
    )
    column, row = corner_of(page, grids.COARSEST, speck, 1, 1)
    gain, stands_alone = page.sparseness[at(row), at(column)], page.alone[index]
    for alone in range(2):
        same = census.districts[at(row), at(column), at(light), alone]
        opposite = census.districts[at(row), at(column), at(1 - light), alone]
        first, below = 11 * alone, 0
        for place in range(7):
            upto = same[at(min(max(size - 2 + place, 0), grids.SIZES) if place < 6 else grids.SIZES)]
            out[first + place] = log_of(
                (upto - below - own * (place == 3 and alone == stands_alone)) * gain >> 11
            )
            below = upto
        out[first + 7], out[first + 8] = log_of(same[1] * gain >> 11), log_of(opposite[2] * gain >> 11)
        out[first + 9] = log_of((opposite[at(size + 1)] - opposite[at(size)]) * gain >> 11)
        # Print repeats itself, while dust comes in all sizes.
        smaller, slack = census.smaller[at(light), alone], (area + 3) >> 3
        twins = smaller[at(area + slack + 1)] - smaller[at(area - slack)]
        out[first + 10] = 127 * twins // (smaller[at(2 * area + 1)] - smaller[at(area >> 2)] + 4 * own + 4)
