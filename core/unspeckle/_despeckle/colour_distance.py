"""The distance between two colours, and numbers for the colours of deep pixels.

Every picture reaches the merge in one of two forms. An 8-bit colour is *packed* in its number: a byte
for each channel, and 255 - alpha in the top byte. Any other colour's number is a row of a *table*.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.instructions import at, shift_down, squared_byte_differences
from unspeckle._compiled.jit import frozen, inline, kernel
from unspeckle.arrays import Array

PACKED_OPAQUE, PACKED_WITH_ALPHA, EXACT_TABLE, FLOAT_TABLE, LABEL_NUMBERS = range(5)
TRANSPARENT = 0xFF000000


class ColourMetric(NamedTuple):
    """How to compare colours. Distances stay sums of squares, so that integers compare exactly."""

    form: int
    # The number of colour channels.
    channels: int
    # A row of premultiplied channels for each colour, then alpha on their scale if there is any.
    table: Array


@inline
def opaque_distance(one: int, other: int) -> int:
    """The distance between packed opaque colours. NO_COLOUR, as `other`, is farther than any."""
    return squared_byte_differences(one, other) | (other & (1 << 30))


@inline
def _distance_with_alpha(metric: ColourMetric, one: int, other: int) -> float:
    alpha, other_alpha = 255 - (one >> 24), 255 - (other >> 24)
    total = 0
    for shift in (0, 8, 16):
        total += (((one >> shift) & 255) * alpha - ((other >> shift) & 255) * other_alpha) ** 2
    return float(max(total, metric.channels * (255 * (alpha - other_alpha)) ** 2))


@inline
def _difference(metric: ColourMetric, one: int, other: int, channel: int) -> float:
    left, right = metric.table[at(one), channel], metric.table[at(other), channel]
    # Equal infinities must not make a NaN.
    return 0.0 if left == right else abs(left - right)


@inline
def _exact_distance(metric: ColourMetric, one: int, other: int) -> float:
    """Squares of 32-bit integers are summed in halves and rounded once, so that ties stay ties."""
    high = low = alpha_high = alpha_low = 0
    for channel in range(metric.table.shape[1]):
        square = int(_difference(metric, one, other, channel)) ** 2
        if channel < metric.channels:
            high += shift_down(square, 32)
            low += square & 0xFFFFFFFF
        else:
            alpha_high = metric.channels * shift_down(square, 32)
            alpha_low = metric.channels * (square & 0xFFFFFFFF)
    return max(high * 2.0**32 + low, alpha_high * 2.0**32 + alpha_low)


@inline
def _float_distance(metric: ColourMetric, one: int, other: int) -> float:
    total = 0.0
    for channel in range(metric.channels):
        total += _difference(metric, one, other, channel) ** 2
    if metric.table.shape[1] > metric.channels:
        total = max(total, metric.channels * _difference(metric, one, other, metric.channels) ** 2)
    return total


@inline
def distance(metric: ColourMetric, one: int, other: int) -> float:
    """The distance in any form but PACKED_OPAQUE and LABEL_NUMBERS."""
    if metric.form == PACKED_WITH_ALPHA:
        return _distance_with_alpha(metric, one, other)
    if metric.form == EXACT_TABLE:
        return _exact_distance(metric, one, other)
    return _float_distance(metric, one, other)


def number_colours(samples: Array, numbers: Array) -> Array:
    """Number the rows of `samples`, alike where their bytes are. Return the first row of each number."""
    data = frozen(samples.view(np.uint8))
    slots = np.zeros(1 << (3 * len(samples) // 2).bit_length(), np.uint32)
    firsts = np.empty(len(samples), np.uint32)
    return firsts[: _number_rows(data, numbers, slots, firsts)]


@inline
def _same_rows(data: Array, one: int, other: int) -> bool:
    differences = 0
    for column in range(data.shape[1]):
        differences |= data[at(one), column] ^ data[at(other), column]
    return differences == 0


@kernel
def _number_rows(data: Array, numbers: Array, slots: Array, firsts: Array) -> int:
    """`slots` is a hash table, probed linearly, of 1 + the first row with each value."""
    count = 0
    for row in range(len(data)):
        mixed = 0
        for column in range(data.shape[1]):
            mixed = mixed * 257 + data[row, column]
        for _ in range(2):
            mixed = (mixed ^ shift_down(mixed, 32)) * 0x2545F4914F6CDD1D
        slot = shift_down(mixed, 31) & (len(slots) - 1)
        while slots[at(slot)] and not _same_rows(data, slots[at(slot)] - 1, row):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[at(slot)]:
            numbers[row] = numbers[at(slots[at(slot)] - 1)]
        else:
            slots[at(slot)] = row + 1
            numbers[row] = count
            firsts[at(count)] = row
            count += 1
    return count
