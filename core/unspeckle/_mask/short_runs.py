"""Sort runs by length, a word at a time: sure to flip, doubtful, or too long to matter."""

from typing import NamedTuple

from unspeckle._compiled.instructions import at, bits_from, shift_down
from unspeckle._compiled.jit import inline
from unspeckle._mask.heights import SagLimit
from unspeckle.arrays import Array


class LengthShifts(NamedTuple):
    """The shifts that wear runs down, until only those beyond a length are left."""

    past_sure: tuple[int, int, int]
    past_short: tuple[int, int]
    # All ones if those shifts do reach past the short length.
    reaches: int


@inline
def plan_length_shifts(limit: SagLimit) -> LengthShifts:
    # A shift can at most double the length that is worn away.
    sure, short = min(limit.sure_length + 1, 8), limit.short_length + 1
    two, four = min(2, sure), min(4, sure)
    twice, four_times = min(2 * sure, short), min(4 * sure, short)
    return LengthShifts(
        (two - 1, four - two, sure - four), (twice - sure, four_times - twice), -(four_times == short)
    )


@inline
def _wear(window: int, shifts: LengthShifts) -> tuple[int, int]:
    """Flag which of the first 32 pixels have a run ahead that is past the sure, and the short, length."""
    for shift in shifts.past_sure:
        window &= shift_down(window, shift)
    past_sure = window
    for shift in shifts.past_short:
        window &= shift_down(window, shift)
    return past_sure & 0xFFFFFFFF, window & 0xFFFFFFFF


@inline
def sort_by_length(bits: Array, word: int, shifts: LengthShifts) -> tuple[int, int]:
    """Flag the runs that start in this word: those sure to flip, and the others that may be short."""
    pixels = bits[at(word)]
    starts = pixels & ~bits_from(bits[at(word - 1)], pixels, 63)
    low, high = _wear(pixels, shifts), _wear(bits_from(pixels, bits[at(word + 1)], 32), shifts)
    past_sure, past_short = low[0] | high[0] << 32, low[1] | high[1] << 32
    return starts & ~past_sure, starts & past_sure & ~(past_short & shifts.reaches)
