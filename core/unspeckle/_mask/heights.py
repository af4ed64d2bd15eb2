"""The height of one pixel, and whether it is above a threshold, decided exactly.

Heights are negative, so the code speaks of *sag*: minus the height, at a curvature of 1.
"""

import bisect
import functools
import math
from fractions import Fraction
from typing import NamedTuple

from unspeckle._compiled.bits import flag_of
from unspeckle._compiled.instructions import at, wrapping_sum_of_products
from unspeckle._compiled.jit import inline, kernel
from unspeckle._mask.packed_mask import BitLines, position_of, run_around
from unspeckle.arrays import Array

# How far a background run goes on beyond an open border.
OPEN_REACH = 256
# On sides of up to 2**24 pixels, no sag and no sum of squared widths reaches this.
_BEYOND_ALL = 2**50


class SagLimit(NamedTuple):
    """Pixels that sag less than `whole + numerator / denominator` flip."""

    whole: int
    numerator: int
    denominator: int
    # 1 if the fraction had to be rounded down, so that a sag equal to it flips too.
    rounded_down: int
    # Runs up to this length flip whole, whatever runs cross them.
    sure_length: int
    # A pixel flips only if one of its two runs is at most this long.
    short_length: int


@functools.lru_cache(maxsize=256)
def plan_sag_limit(threshold: float, curvature: float) -> SagLimit:
    # As the decimals that the user wrote: at a curvature of 0.3, a sag of 10 is a height of exactly -3.
    exact = min(Fraction(str(-threshold)) / Fraction(str(curvature)), Fraction(_BEYOND_ALL))
    # No sag lies between the two, because none has a larger denominator.
    near = exact.limit_denominator(_BEYOND_ALL)
    whole, numerator = divmod(near.numerator, near.denominator)
    lengths = range(1, 2**17 if exact > 1 else 1)
    sure = bisect.bisect(
        lengths, False, key=lambda length: not _is_sure(whole, (length + 1) ** 2 // 4, length - 1)
    )
    return SagLimit(whole, numerator, near.denominator, int(near < exact), sure, math.ceil(exact) - 1)


def _is_sure(whole: int, sag: int, width: int) -> bool:
    """Whether a pixel stays under a limit of `whole` even in the middle of a crossing run, of any width w.

    There, the weighted sum of (sag - limit) is at most a parabola in w, whose top must be below zero.
    """
    whole = min(whole, 2**30)
    bend = 4 * (whole - sag) - width * width
    return (width == 0) | (width * width < max(bend, 0) * (whole - 1))


sags_less_anyhow = inline(_is_sure)


@inline
def extend_run(lines: BitLines, start: int, stop: int, reach: int) -> tuple[int, int]:
    """Let a run go on beyond each end of its line that it reaches."""
    return start - reach * (start == 0), stop + reach * (stop == lines.length)


@inline
def sag_and_width(start: int, stop: int, offset: int) -> tuple[int, int]:
    return (offset - start + 1) * (stop - offset), stop - start - 1


@inline
def sag_and_width_at(lines: BitLines, line: int, offset: int, reach: int) -> tuple[int, int]:
    start, stop = run_around(lines, line, offset)
    start, stop = extend_run(lines, start, stop, reach)
    return sag_and_width(start, stop, offset)


@inline
def _sum_of_products(a: int, b: int, c: int, d: int) -> int:
    """a * b + c * d, cut off near 2**61. The products themselves may reach 2**100."""
    estimate = float(a) * float(b) + float(c) * float(d)
    if abs(estimate) > 2.0**61:
        return 2**61 if estimate > 0 else -(2**61)
    # The sum fits, so whatever the products lose by wrapping round cancels.
    return wrapping_sum_of_products(a, b, c, d)


@inline
def sags_less(limit: SagLimit, sag: int, width: int, other_sag: int, other_width: int) -> bool:
    """Whether the two sags, each weighed by the square of the other run's width, average under the limit."""
    weight, other_weight = other_width * other_width, width * width
    over, other_over = sag - limit.whole, other_sag - limit.whole
    if width | other_width < 2**15 and limit.whole < 2**30:
        excess = weight * over + other_weight * other_over
    else:
        excess = _sum_of_products(weight, over, other_weight, other_over)
    weights = weight + other_weight
    if limit.numerator | limit.rounded_down and at(excess) <= at(weights):
        return _sum_of_products(excess, limit.denominator, -weights, limit.numerator) < limit.rounded_down
    return excess < 0


@kernel
def measure_heights(rows: BitLines, columns: BitLines, reach: int, curvature: float, heights: Array) -> None:
    """Fill in the heights of the set pixels."""
    for y in range(rows.number):
        start = stop = 0
        for x in range(rows.length):
            if not flag_of(rows.bits, position_of(rows, y, x)):
                continue
            if x >= stop:
                start, stop = run_around(rows, y, x)
                start, stop = extend_run(rows, start, stop, reach)
            sag_x, width_x = sag_and_width(start, stop, x)
            sag_y, width_y = sag_and_width_at(columns, x, y, reach)
            weight_x, weight_y = float(width_y) ** 2, float(width_x) ** 2
            lone = width_x == 0 and width_y == 0
            sag = 1.0 if lone else (weight_x * sag_x + weight_y * sag_y) / (weight_x + weight_y)
            heights[y, x] = -curvature * sag
