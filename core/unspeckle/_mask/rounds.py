"""The rounds of the height-field filter: clear the set pixels that sag less than a limit.

Only pixels in short runs can flip. A round looks for those along the rows and along the columns, 64 pixels
at a time, and after the first round only in the words where something may have changed.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import bytes_at_least, clear_flag, write_flags
from unspeckle._compiled.instructions import at, bits_from, count_ones, shift_down, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel, subroutine
from unspeckle._compiled.threads import in_halves, is_worth_sharing
from unspeckle._mask.heights import (
    Limit,
    extend_run,
    sag_and_width,
    sag_and_width_at,
    sags_less,
    sags_less_anyhow,
)
from unspeckle._mask.packed_mask import ORIGIN, Plane, forget_runs, position_of, run_start, run_stop
from unspeckle._mask.short_runs import Sieve, plan_sieve, sift
from unspeckle.arrays import Array

_START, _NOTE_ROWS, _NOTE_COLUMNS, _APPLY = 1, 2, 4, 8
_ROUND = _NOTE_ROWS | _NOTE_COLUMNS | _APPLY
# A word with flips costs about as much as scanning this many bytes.
_WORD_WORK = 500


class Work(NamedTuple):
    """What a round keeps for one plane. Between calls, `flips` and `flipping` are all zero."""

    # The pixels that this round will clear.
    flips: Array
    # A byte for each word: whether it has flips, and whether the runs that start in it need a look.
    flipping: Array
    pending: Array
    # Scratch rows of a word's number and flags in it.
    batch: Array


def make_work(plane: Plane) -> Work:
    words = len(plane.bits)
    flipping, pending = np.zeros(words, np.uint8), np.zeros(words, np.uint8)
    return Work(np.zeros(words, np.int64), flipping, pending, np.empty((512, 2), np.int64))


def run_rounds(
    rows: Plane, columns: Plane, row_work: Work, column_work: Work, limit: Limit, reach: int, rounds: int
) -> None:
    """Runs that reach the border go on for `reach` pixels."""
    if limit.sure_length == 0:
        return
    run = partial(_run, rows, columns, row_work, column_work, limit, reach)

    def note(first: int, stop: int) -> None:
        run(1, sum((_NOTE_ROWS, _NOTE_COLUMNS)[first:stop]))

    if not is_worth_sharing(_WORD_WORK * (len(rows.bits) + len(columns.bits))):
        run(rounds, _START | _ROUND)
        return
    busy_words = run(0, _START)
    # While there is much to do, the rows and the columns are looked at side by side.
    while rounds and is_worth_sharing(_WORD_WORK * busy_words):
        in_halves(note, 2, work=_WORD_WORK * busy_words)
        busy_words, rounds = run(1, _APPLY), rounds - 1
    if busy_words:
        run(rounds, _ROUND)


@inline
def _weigh_run(plane: Plane, crossing: Plane, work: Work, position: int, limit: Limit, reach: int) -> bool:
    """Note the flips of the run that starts here, pixel by pixel. Return whether it is short."""
    line = wide(at(position - ORIGIN) // at(plane.length + 1))
    origin = position_of(plane, line, 0)
    first, end = position - origin, run_stop(plane.bits, position) - origin
    start, stop = extend_run(plane, first, end, reach)
    # From both ends inwards. Where the run sags past the limit, only a short crossing run can flip a pixel.
    left, right = start, stop - 1
    sag, width = sag_and_width(start, stop, left)
    while (left <= right) & (sag <= limit.short_length):
        sure = sags_less_anyhow(limit.whole, sag, width)
        for offset in left, right if left < right else -1:
            if first <= offset < end:
                flips = sure
                if not sure:
                    other_sag, other_width = sag_and_width_at(crossing, offset, line, reach)
                    flips = sags_less(limit, sag, width, other_sag, other_width)
                work.flips[at((origin + offset) >> 6)] |= int(flips) << ((origin + offset) & 63)
                work.flipping[at((origin + offset) >> 6)] |= flips
        left, right = left + 1, right - 1
        sag, width = sag_and_width(start, stop, left)
    return stop - start <= limit.short_length


@inline
def _touches_gap(plane: Plane, word: int, low: int, high: int) -> bool:
    before, gaps, after = plane.gaps[at(word - 1)], plane.gaps[at(word)], plane.gaps[at(word + 1)]
    beside = bits_from(before, gaps, 63) | bits_from(gaps, after, 1)
    return bool((low & beside) | (high & shift_down(after, 1)))


@inline
def _note_sure_flips(plane: Plane, work: Work, word: int, sieve: Sieve, reach: int) -> int:
    """Deal with the runs that start in this word. Return the starts of those that need weighing."""
    sure, doubtful = sift(plane.bits, word, sieve)
    # Adding its start to a run clears the run. The last one may go on in the next word.
    low = plane.bits[at(word)] & ~(plane.bits[at(word)] + sure)
    high = plane.bits[at(word + 1)] & ~(plane.bits[at(word + 1)] + shift_down(low, 63))
    if reach and _touches_gap(plane, word, low, high):
        return doubtful | sure
    work.flips[at(word)] |= low
    work.flipping[at(word)] |= low != 0
    if high:
        work.flips[at(word + 1)] |= high
        work.flipping[at(word + 1)] = 1
    return doubtful


@inline
def _take_words(flags: Array, first: int, batch: Array) -> tuple[int, int]:
    """List a batch of flagged words from `first` on, and unflag them. Return how many, and where to go on."""
    count = 0
    while first < len(flags) and count <= len(batch) - 64:
        taken = bytes_at_least(flags, first, 1)
        if taken:
            write_flags(flags, first, 0, 0, 0)
            stop = count + count_ones(taken)
            # Eight at a time, wanted or not: a loop of the exact length would end where no processor guesses.
            while count < stop:
                for index in range(8):
                    batch[at(count + index), 0] = first + trailing_zeros(taken)
                    taken &= taken - 1
                count += 8
            count = stop
        first += 64
    return count, first


@subroutine
def _note_flips(plane: Plane, crossing: Plane, work: Work, sieve: Sieve, limit: Limit, reach: int) -> None:
    forget_runs(crossing)
    batch, first = work.batch, 0
    while first < len(work.pending):
        count, first = _take_words(work.pending, first, batch)
        unsettled = 0
        for index in range(count):
            word = batch[index, 0]
            doubtful = _note_sure_flips(plane, work, word, sieve, reach)
            batch[at(unsettled), 0], batch[at(unsettled), 1] = word, doubtful
            unsettled += doubtful != 0
        for index in range(unsettled):
            word, doubtful = batch[index, 0], batch[index, 1]
            while doubtful:
                start = 64 * word + trailing_zeros(doubtful)
                # What stays of a short run may flip later, when a crossing run has changed.
                work.pending[at(word)] |= _weigh_run(plane, crossing, work, start, limit, reach)
                doubtful &= doubtful - 1


@inline
def _cut_crossing_runs(
    plane: Plane, crossing: Plane, pending: Array, word: int, flips: int, short: int
) -> None:
    """Clear the same pixels in the other plane, and have the pieces on both sides of each looked at."""
    line = wide(at(64 * word - ORIGIN) // at(plane.length + 1))
    first_offset = 64 * word - position_of(plane, line, 0)
    while flips:
        place = trailing_zeros(flips)
        flips &= flips - 1
        while first_offset + place > plane.length:
            line, first_offset = line + 1, first_offset - plane.length - 1
        position = position_of(crossing, first_offset + place, line)
        clear_flag(crossing.bits, position)
        pending[at((position + 1) >> 6)] = 1
        # The piece before it matters only if it is short, and then starts in this word or the one before.
        if short < 63:
            pending[at((position - short) >> 6)] = 1
        else:
            pending[at(run_start(crossing.bits, position) >> 6)] = 1


@subroutine
def _apply_flips(plane: Plane, crossing: Plane, work: Work, crossing_pending: Array, short: int) -> int:
    changed = first = 0
    while first < len(work.flipping):
        count, first = _take_words(work.flipping, first, work.batch)
        changed += count
        for index in range(count):
            word = work.batch[index, 0]
            # The other plane may have found, and cleared, the same pixels.
            flips = work.flips[at(word)] & plane.bits[at(word)]
            work.flips[at(word)] = 0
            plane.bits[at(word)] &= ~flips
            # Where only part of a run flipped, the rest is a new run.
            work.pending[at(word)] |= (flips << 1) & plane.bits[at(word)] != 0
            work.pending[at(word + 1)] |= shift_down(flips, 63) & plane.bits[at(word + 1)]
            _cut_crossing_runs(plane, crossing, crossing_pending, word, flips, short)
    return changed


@inline
def _flag_short_runs(plane: Plane, work: Work, sieve: Sieve) -> int:
    count = 0
    for word in range(1, len(plane.bits) - 1):
        sure, doubtful = sift(plane.bits, word, sieve)
        work.pending[at(word)] = (sure | doubtful) != 0
        count += (sure | doubtful) != 0
    return count


@kernel
def _run(
    rows: Plane,
    columns: Plane,
    row_work: Work,
    column_work: Work,
    limit: Limit,
    reach: int,
    rounds: int,
    steps: int,
) -> int:
    """Do some steps of each round. Return how many words the start flagged, or the last round changed."""
    sieve, busy = plan_sieve(limit), 0
    if steps & _START:
        busy = _flag_short_runs(rows, row_work, sieve) + _flag_short_runs(columns, column_work, sieve)
    for _ in range(rounds):
        if steps & _NOTE_ROWS:
            _note_flips(rows, columns, row_work, sieve, limit, reach)
        if steps & _NOTE_COLUMNS:
            _note_flips(columns, rows, column_work, sieve, limit, reach)
        if steps & _APPLY:
            busy = _apply_flips(rows, columns, row_work, column_work.pending, limit.short_length)
            busy += _apply_flips(columns, rows, column_work, row_work.pending, limit.short_length)
        if not busy:
            break
    return busy
