"""The rounds of the height-field filter: clear the set pixels that sag less than a limit.

Only pixels in short runs can flip. A round looks for those along the rows and along the columns, 64 pixels
at a time, and after the first round only in the words where something may have changed.
"""

from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.kernels.bits import bytes_at_least, clear_flag, write_flags
from unspeckle.kernels.film import Limit, extend_run, sag_and_width, sag_and_width_at, sags_less
from unspeckle.kernels.jit import inline, kernel, subroutine
from unspeckle.kernels.machine import at, bits_from, shift_down, trailing_zeros
from unspeckle.kernels.planes import ORIGIN, Plane, forget_runs, position_of, run_start, run_stop


class Work(NamedTuple):
    """What a round keeps for one plane. Between calls, `flips` and `flipping` are all zero."""

    # The pixels that this round will clear.
    flips: Array
    # A byte for each word: whether it has flips, and whether the runs that start in it need a look.
    flipping: Array
    pending: Array


class _Sieve(NamedTuple):
    """The shifts that wear runs down, until only those beyond a length are left."""

    past_sure: tuple[int, int, int]
    past_short: tuple[int, int]
    # All ones if those shifts do reach past the short length.
    reaches: int


def make_work(plane: Plane) -> Work:
    words = len(plane.bits)
    flipping, pending = np.zeros((2, words + 64 - words % 64), np.uint8)
    return Work(np.zeros(words, np.int64), flipping, pending)


@inline
def _plan_sieve(limit: Limit) -> _Sieve:
    # A shift can at most double the length that is worn away.
    sure, short = min(limit.sure_length + 1, 8), limit.short_length + 1
    two, four = min(2, sure), min(4, sure)
    twice, four_times = min(2 * sure, short), min(4 * sure, short)
    return _Sieve(
        (two - 1, four - two, sure - four), (twice - sure, four_times - twice), -(four_times == short)
    )


@inline
def _wear(low: int, high: int, shift: int) -> tuple[int, int]:
    return low & bits_from(low, high, shift), high & shift_down(high, shift)


@inline
def _sift(bits: Array, word: int, sieve: _Sieve) -> tuple[int, int]:
    """Flag the starts, in this word, of the runs that are sure to flip, and of the others that may be short."""
    low, high = bits[at(word)], bits[at(word + 1)]
    starts = low & ~bits_from(bits[at(word - 1)], low, 63)
    for shift in sieve.past_sure:
        low, high = _wear(low, high, shift)
    sure = starts & ~low
    for shift in sieve.past_short:
        low, high = _wear(low, high, shift)
    return sure, starts & ~sure & ~(low & sieve.reaches)


@inline
def _weigh_run(plane: Plane, crossing: Plane, work: Work, position: int, limit: Limit, reach: int) -> bool:
    """Note the flips of the run that starts here, pixel by pixel. Return whether it is short."""
    length = run_stop(plane.bits, position) - position
    if length > limit.short_length:
        return False
    line = np.int64(at(position - ORIGIN) // at(plane.length + 1))
    origin = position_of(plane, line, 0)
    offset = position - origin
    end = offset + length
    start, stop = extend_run(plane, offset, end, reach)
    while offset < end:
        sag, width = sag_and_width(start, stop, offset)
        if sag > limit.short_length:
            # The middle sags too far: if it flips, the crossing run is the short one. Go to its far side.
            offset = max(offset, start + stop - 1 - offset) + 1
            continue
        flips = width < limit.sure_length
        if not flips:
            other_sag, other_width = sag_and_width_at(crossing, offset, line, reach)
            flips = sags_less(limit, sag, width, other_sag, other_width)
        word = at((origin + offset) >> 6)
        work.flips[word] |= int(flips) << ((origin + offset) & 63)
        work.flipping[word] |= flips
        offset += 1
    return stop - start <= limit.short_length


@inline
def _touches_gap(plane: Plane, word: int, low: int, high: int) -> bool:
    gaps = plane.gaps
    beside = bits_from(gaps[at(word - 1)], gaps[at(word)], 63) | bits_from(
        gaps[at(word)], gaps[at(word + 1)], 1
    )
    return bool((low & beside) | (high & shift_down(gaps[at(word + 1)], 1)))


@inline
def _examine(
    plane: Plane, crossing: Plane, work: Work, word: int, sieve: _Sieve, limit: Limit, reach: int
) -> None:
    """Note the flips of the runs that start in this word."""
    sure, doubtful = _sift(plane.bits, word, sieve)
    # Adding its start to a run clears the run. The last one may go on in the next word.
    low = plane.bits[at(word)] & ~(plane.bits[at(word)] + sure)
    high = plane.bits[at(word + 1)] & ~(plane.bits[at(word + 1)] + shift_down(low, 63))
    if reach and _touches_gap(plane, word, low, high):
        low, high, doubtful = 0, 0, doubtful | sure
    work.flips[at(word)] |= low
    work.flipping[at(word)] |= low != 0
    if high:
        work.flips[at(word + 1)] |= high
        work.flipping[at(word + 1)] = 1
    while doubtful:
        # What stays of a short run may flip later, when a crossing run has changed.
        work.pending[at(word)] |= _weigh_run(
            plane, crossing, work, 64 * word + trailing_zeros(doubtful), limit, reach
        )
        doubtful &= doubtful - 1


@inline
def _take_flags(flags: Array, first: int) -> int:
    taken = bytes_at_least(flags, first, 1)
    write_flags(flags, first, 0, 0, 0)
    return taken


@subroutine
def _note_flips(plane: Plane, crossing: Plane, work: Work, sieve: _Sieve, limit: Limit, reach: int) -> None:
    forget_runs(crossing)
    for first in range(0, len(work.pending), 64):
        pending = _take_flags(work.pending, first)
        while pending:
            _examine(plane, crossing, work, first + trailing_zeros(pending), sieve, limit, reach)
            pending &= pending - 1


@inline
def _cut_crossing_runs(
    plane: Plane, crossing: Plane, pending: Array, word: int, flips: int, short: int
) -> None:
    """Clear the same pixels in the other plane, and have the pieces on both sides of each looked at."""
    line = np.int64(at(64 * word - ORIGIN) // at(plane.length + 1))
    first_offset = 64 * word - position_of(plane, line, 0)
    while flips:
        place = trailing_zeros(flips)
        flips &= flips - 1
        while first_offset + place > plane.length:
            line, first_offset = line + 1, first_offset - plane.length - 1
        position = position_of(crossing, first_offset + place, line)
        clear_flag(crossing.bits, position)
        pending[at((position + 1) >> 6)] = 1
        if short < ORIGIN - 1:
            pending[at(max((position - short) >> 6, 1))] = 1
        else:
            pending[at(run_start(crossing.bits, position) >> 6)] = 1


@subroutine
def _apply_flips(plane: Plane, crossing: Plane, work: Work, crossing_pending: Array, short: int) -> bool:
    changed = False
    for first in range(0, len(work.flipping), 64):
        flipping = _take_flags(work.flipping, first)
        changed |= flipping != 0
        while flipping:
            word = first + trailing_zeros(flipping)
            flipping &= flipping - 1
            flips = work.flips[at(word)]
            work.flips[at(word)] = 0
            plane.bits[at(word)] &= ~flips
            # Where only part of a run flipped, the rest is a new run.
            work.pending[at(word)] |= (flips << 1) & plane.bits[at(word)] != 0
            work.pending[at(word + 1)] |= shift_down(flips, 63) & plane.bits[at(word + 1)]
            _cut_crossing_runs(plane, crossing, crossing_pending, word, flips, short)
    return changed


@inline
def _flag_short_runs(plane: Plane, work: Work, sieve: _Sieve) -> None:
    for word in range(1, len(plane.bits) - 1):
        sure, doubtful = _sift(plane.bits, word, sieve)
        work.pending[at(word)] = (sure | doubtful) != 0


@kernel
def run_rounds(
    rows: Plane, columns: Plane, row_work: Work, column_work: Work, limit: Limit, reach: int, rounds: int
) -> None:
    """Runs that reach the border go on for `reach` pixels."""
    if limit.sure_length == 0:
        return
    sieve = _plan_sieve(limit)
    _flag_short_runs(rows, row_work, sieve)
    _flag_short_runs(columns, column_work, sieve)
    for _ in range(rounds):
        _note_flips(rows, columns, row_work, sieve, limit, reach)
        _note_flips(columns, rows, column_work, sieve, limit, reach)
        changed = _apply_flips(rows, columns, row_work, column_work.pending, limit.short_length)
        changed |= _apply_flips(columns, rows, column_work, row_work.pending, limit.short_length)
        if not changed:
            return
