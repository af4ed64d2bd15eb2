"""What the judge is shown of a candidate: a list of measures, and four views that reach ever further.

All are whole numbers from -127 to 127, and the same for a picture and its negative, `night` aside.
A view is SIDE x SIDE cells with two values each:

    view     cell, in units of the scale     values
    close    1 and 2                         depth, depth
    middle   4                               depth, blobs like this one
    wide     16                              depth, blobs like this one
    widest   64 pixels at any scale          depth, blobs like this one

Depth is measured from the candidate's ground, as a share of its contrast. Beyond the picture lies ground.
"""

from typing import Any

import numpy as np

from unspeckle._clean.outlines import flip_of
from unspeckle._clean.surroundings import (
    CENSUS_SHIFT,
    COLUMNS,
    FAR,
    FARTHEST,
    LONG_COLUMNS,
    LONG_ROWS,
    NEAR,
    ROWS,
    SIZES,
    Surroundings,
    cell_at,
    corner_of,
    counting_grid,
    doubled_centre,
    ground_tone,
    scale_of,
    size_of,
    weight_of,
)
from unspeckle._compiled.instructions import at, leading_zeros, wide
from unspeckle._compiled.jit import inline, subroutine
from unspeckle.arrays import Array

MEASURES, VIEWS, SIDE = 112, 4, 16
VIEW_LENGTH = 2 * SIDE * SIDE
INPUTS = MEASURES + VIEWS * VIEW_LENGTH
# The measure that says "light on a dark ground of many tones", where a speck may be a star.
NIGHT = 0

# Signed square roots, which bring out thin and sparse ink. An index is _ZERO plus 1024 times the share.
_ZERO = 4096
_SHARES = np.arange(-_ZERO, _ZERO)
_ROOTS = (np.sign(_SHARES) * np.minimum(np.sqrt(4 * np.abs(_SHARES)), 127)).astype(np.int8)


@inline
def _root(share: int) -> int:
    return wide(_ROOTS[at(min(max(share + _ZERO, 0), 2 * _ZERO - 1))])


@inline
def _log(number: int) -> int:
    """About 8 times the logarithm to base 2 of one more than the number."""
    power = 63 - leading_zeros(number + 1)
    return min(8 * power + ((8 * (number + 1) >> power) & 7), 127)


@inline
def _gain_of(speck: Any) -> int:
    """What turns a cell's distance from the ground into 2**26 times a share of the contrast."""
    gain = wide(np.uint32(1 << 18) // np.uint32(speck["peak"] - speck["ground"]))
    return gain if speck["light"] else -gain


@inline
def _copy_cells(
    page: Surroundings, grid: int, speck: Any, side: int, zero: int, gain: int, out: Array, step: int
) -> None:
    """Write the roots of the cells around the speck to every `step`th place of `out`."""
    left, top = corner_of(page, grid, speck, side)
    first, columns, rows = page.layout[at(grid), 0], page.layout[at(grid), 1], page.layout[at(grid), 2]
    inside = left >= 0 and top >= 0 and left + side <= columns and top + side <= rows
    for row in range(side):
        for column in range(side):
            if inside:
                value = wide(page.cells[at(first + (top + row) * columns + left + column)])
            else:
                value = cell_at(page, grid, left + column, top + row, zero)
            out[at((row * side + column) * step)] = _root((value - zero) * gain >> 16)


@inline
def _copy_pixels(page: Surroundings, speck: Any, zero: int, gain: int, out: Array) -> None:
    left, top = corner_of(page, 0, speck, SIDE)
    rendition = page.rendition
    for row in range(SIDE):
        for column in range(SIDE):
            x, y, value = left + column, top + row, zero
            if at(x) < at(rendition.width) and at(y) < at(rendition.height):
                value = wide(rendition.tones[at(y * rendition.width + x)]) << 8
            out[at(2 * (row * SIDE + column))] = _root((value - zero) * gain >> 16)


@inline
def _counting_gain(speck: Any) -> int:
    """One blob like this is a quarter of a share."""
    return wide(np.uint32(1 << 23) // np.uint32(weight_of(speck)))


@subroutine
def look(page: Surroundings, speck: Any, inputs: Array) -> None:
    """Write the views, which follow the measures."""
    scale, zero, gain = scale_of(size_of(speck)), ground_tone(speck), _gain_of(speck)
    if scale == 0:
        _copy_pixels(page, speck, zero, gain, inputs[MEASURES:])
    for place, grid in (0, scale), (1, scale + 1):
        if grid:
            _copy_cells(page, grid, speck, SIDE, zero, gain, inputs[MEASURES + place :], 2)
    # The widest cells hold so many blobs that each must count for less.
    for view, kind, damping in (1, NEAR, 0), (2, FAR, 0), (3, FARTHEST, 2):
        grid, out = counting_grid(speck, size_of(speck), kind), inputs[MEASURES + view * VIEW_LENGTH :]
        _copy_cells(page, page.layout[at(grid), 3], speck, SIDE, zero, gain, out, 2)
        _copy_cells(page, grid, speck, SIDE, 0, _counting_gain(speck) >> damping, out[1:], 2)


@inline
def _measure_blob(page: Surroundings, speck: Any, oddness: int, out: Array) -> None:
    rendition = page.rendition
    area, width, height = wide(speck["area"]), wide(speck["width"]), wide(speck["height"])
    peak, ground = wide(speck["peak"]), wide(speck["ground"])
    x, y = doubled_centre(speck)
    margin = min(x - width, y - height, 2 * rendition.width - x - width, 2 * rendition.height - y - height)
    plain = rendition.two_toned or rendition.of_opacity
    out[NIGHT] = 64 * (flip_of(speck["light"]) == 0 and ground < 96 and not plain)
    out[1], out[2], out[3] = _log(area), 2 * min(_log(width), 63), 2 * min(_log(height), 63)
    out[4] = 3 * min(_log(16 * width * height) - _log(16 * area), 42)
    out[5] = 4 * min(_log(16 * wide(speck["spans"])) - _log(16 * height), 31)
    out[6], out[7] = (peak - ground) >> 1, ground >> 1
    out[8] = _root((peak - wide(speck["mean"])) * abs(_gain_of(speck)) >> 8)
    out[9], out[10] = 8 * speck["grain"], 64 * (margin == 0)
    out[11], out[12] = 64 * rendition.two_toned, rendition.of_opacity * (64 if speck["light"] else -64)
    out[13], out[14] = oddness >> 1, 32 * scale_of(size_of(speck))
    out[15] = min(_log(len(rendition.tones) >> 8), 80)


@inline
def _measure_census(page: Surroundings, speck: Any, out: Array) -> None:
    """How many candidates the district has: smaller, of about this size, and larger; alone and not."""
    x, y = doubled_centre(speck)
    size, light = size_of(speck), wide(speck["light"])
    tile = page.census[at(y >> (CENSUS_SHIFT + 1)), at(x >> (CENSUS_SHIFT + 1))]
    for alone in range(2):
        counts, smaller, larger = tile[at(light), alone], 0, 0
        for other in range(SIZES):
            smaller += counts[other] if other < size - 1 else 0
            larger += counts[other] if other > size + 1 else 0
        sums = (
            smaller,
            counts[at(size - 1)] if size else 0,
            counts[at(size)],
            counts[at(size + 1)] if size + 1 < SIZES else 0,
            larger,
            counts[0],
            tile[at(1 - light), alone, 0] + tile[at(1 - light), alone, 1],
            tile[at(1 - light), alone, at(size)],
        )
        for place in range(len(sums)):
            out[8 * alone + place] = _log(sums[place] >> 3)


@inline
def _measure_lines(page: Surroundings, speck: Any, across: int, down: int, out: Array) -> None:
    """Count like blobs in the speck's row and those beside it, and in its column: leaders, tables."""
    size = size_of(speck)
    rows, columns = counting_grid(speck, size, across), counting_grid(speck, size, down)
    left, top = corner_of(page, rows, speck, 2)[0], corner_of(page, columns, speck, 2)[1]
    column, row = corner_of(page, columns, speck, 7)[0], corner_of(page, rows, speck, 7)[1]
    gain = _counting_gain(speck)
    for n in range(7):
        level = cell_at(page, rows, left, row + n, 0) + cell_at(page, rows, left + 1, row + n, 0)
        plumb = cell_at(page, columns, column + n, top, 0) + cell_at(page, columns, column + n, top + 1, 0)
        out[n], out[7 + n] = _root(level * gain >> 16), _root(plumb * gain >> 16)


@inline
def _measure_twins(page: Surroundings, speck: Any, out: Array) -> None:
    """The share of the page's like blobs that have just this area. Dust comes in all sizes."""
    area, weight = wide(speck["area"]), weight_of(speck)
    slack = (area + 3) >> 3
    for alone in range(2):
        smaller = page.smaller[at(speck["light"]), alone]
        twins = smaller[at(area + slack + 1)] - smaller[at(area - slack)]
        alike = smaller[at(2 * area + 1)] - smaller[at(area >> 2)]
        out[alone] = 127 * twins // (alike + 4 * weight)


@subroutine
def measure(page: Surroundings, speck: Any, oddness: int, inputs: Array) -> None:
    """Write the measures. `oddness` is how far an island's tone is from that of the whole subject."""
    scale, zero, gain = scale_of(size_of(speck)), ground_tone(speck), _gain_of(speck)
    _measure_blob(page, speck, oddness, inputs)
    _measure_census(page, speck, inputs[16:])
    _measure_lines(page, speck, ROWS, COLUMNS, inputs[32:])
    _measure_lines(page, speck, LONG_ROWS, LONG_COLUMNS, inputs[96:])
    for place, grid in (46, scale + 1), (62, scale + 3):
        _copy_cells(page, grid, speck, 4, zero, gain, inputs[place:], 1)
    _measure_twins(page, speck, inputs[110:])
    for place, kind in (78, NEAR), (87, FAR):
        grid = counting_grid(speck, size_of(speck), kind)
        _copy_cells(page, grid, speck, 3, 0, _counting_gain(speck), inputs[place:], 1)
