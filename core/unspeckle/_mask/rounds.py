"""The rounds of the height-field filter: clear the set pixels that sag less than a limit.

Only pixels in short runs can flip. A round looks for those along the rows and along the columns, 64 pixels
at a time, and after the first round only in the words where something may have changed.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import bytes_at_least, clear_flag, write_flags
from unspeckle._compiled.instructions import at, bits_from, count_ones, shift_down, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel, subroutine
from unspeckle._mask.heights import (
    SagLimit,
    extend_run,
    sag_and_width,
    sag_and_width_at,
    sags_less,
    sags_less_anyhow,
)
from unspeckle._mask.packed_mask import ORIGIN, BitLines, forget_runs, position_of, run_start, run_stop
from unspeckle._mask.short_runs import LengthShifts, plan_length_shifts, sort_by_length
from unspeckle.arrays import Array


class Agenda(NamedTuple):
    """What is to do in the rows, or the columns. Between calls, `flips` and `flipping` are all zero."""

    lines: BitLines
    # The pixels that this round will clear.
    flips: Array
    # A byte for each word: whether it has flips, and whether the runs that start in it need a look.
    flipping: Array
    pending: Array
    # Scratch rows of a word's number and flags in it.
    batch: Array


def make_agenda(lines: BitLines) -> Agenda:
    words = len(lines.bits)
    flipping, pending = np.zeros(words, np.uint8), np.zeros(words, np.uint8)
    return Agenda(lines, np.zeros(words, np.int64), flipping, pending, np.empty((512, 2), np.int64))


@kernel
def run_rounds(rows: Agenda, columns: Agenda, limit: SagLimit, reach: int, rounds: int) -> None:
    """Runs that reach the border go on for `reach` pixels."""
    if limit.sure_length == 0:
        return
    shifts = plan_length_shifts(limit)
    _flag_short_runs(rows, shifts)
    _flag_short_runs(columns, shifts)
    for _ in range(rounds):
        # All pixels are judged on the picture before the round, so none flips until all are noted.
        _note_flips(rows, columns.lines, shifts, limit, reach)
        _note_flips(columns, rows.lines, shifts, limit, reach)
        changed = _apply_flips(rows, columns, limit.short_length)
        changed += _apply_flips(columns, rows, limit.short_length)
        if not changed:
            break


@subroutine
def _note_flips(
    agenda: Agenda, crossing: BitLines, shifts: LengthShifts, limit: SagLimit, reach: int
) -> None:
    forget_runs(crossing)
    lines, batch, first = agenda.lines, agenda.batch, 0
    while first < len(agenda.pending):
        count, first = _take_words(agenda.pending, first, batch)
        unsettled = 0
        for index in range(count):
            word = batch[index, 0]
            doubtful = _note_sure_flips(lines, agenda, word, shifts, reach)
            batch[at(unsettled), 0], batch[at(unsettled), 1] = word, doubtful
            unsettled += doubtful != 0
        for index in range(unsettled):
            word, doubtful = batch[index, 0], batch[index, 1]
            while doubtful:
                start = 64 * word + trailing_zeros(doubtful)
                # What stays of a short run may flip later, when a crossing run has changed.
                agenda.pending[at(word)] |= _weigh_run(agenda, crossing, start, limit, reach)
                doubtful &= doubtful - 1


@inline
def _weigh_run(agenda: Agenda, crossing: BitLines, position: int, limit: SagLimit, reach: int) -> bool:
    """Note the flips of the run that starts here, pixel by pixel. Return whether it is short."""
    lines = agenda.lines
    line = wide(at(position - ORIGIN) // at(lines.length + 1))
    origin = position_of(lines, line, 0)
    first, end = position - origin, run_stop(lines.bits, position) - origin
    start, stop = extend_run(lines, first, end, reach)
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
                agenda.flips[at((origin + offset) >> 6)] |= int(flips) << ((origin + offset) & 63)
                agenda.flipping[at((origin + offset) >> 6)] |= flips
        left, right = left + 1, right - 1
        sag, width = sag_and_width(start, stop, left)
    return stop - start <= limit.short_length


@subroutine
def _apply_flips(agenda: Agenda, crossing: Agenda, short: int) -> int:
    lines, changed, first = agenda.lines, 0, 0
    while first < len(agenda.flipping):
        count, first = _take_words(agenda.flipping, first, agenda.batch)
        changed += count
        for index in range(count):
            word = agenda.batch[index, 0]
            # The crossing lines may have found, and cleared, the same pixels.
            flips = agenda.flips[at(word)] & lines.bits[at(word)]
            agenda.flips[at(word)] = 0
            lines.bits[at(word)] &= ~flips
            # Where only part of a run flipped, the rest is a new run.
            agenda.pending[at(word)] |= (flips << 1) & lines.bits[at(word)] != 0
            agenda.pending[at(word + 1)] |= shift_down(flips, 63) & lines.bits[at(word + 1)]
            _cut_crossing_runs(lines, crossing, word, flips, short)
    return changed


@inline
def _cut_crossing_runs(lines: BitLines, other: Agenda, word: int, flips: int, short: int) -> None:
    """Clear the same pixels in the crossing lines, and have the pieces on both sides of each looked at."""
    crossing, pending = other.lines, other.pending
    line = wide(at(64 * word - ORIGIN) // at(lines.length + 1))
    first_offset = 64 * word - position_of(lines, line, 0)
    while flips:
        place = trailing_zeros(flips)
        flips &= flips - 1
        while first_offset + place > lines.length:
            line, first_offset = line + 1, first_offset - lines.length - 1
        position = position_of(crossing, first_offset + place, line)
        clear_flag(crossing.bits, position)
        pending[at((position + 1) >> 6)] = 1
        # The piece before it matters only if it is short, and then starts in this word or the one before.
        if short < 63:
            pending[at((position - short) >> 6)] = 1
        else:
            pending[at(run_start(crossing.bits, position) >> 6)] = 1


@inline
def _flag_short_runs(agenda: Agenda, shifts: LengthShifts) -> None:
    for word in range(1, len(agenda.pending) - 1):
        sure, doubtful = sort_by_length(agenda.lines.bits, word, shifts)
        agenda.pending[at(word)] = (sure | doubtful) != 0


@inline
def _note_sure_flips(lines: BitLines, agenda: Agenda, word: int, shifts: LengthShifts, reach: int) -> int:
    """Deal with the runs that start in this word. Return the starts of those that need weighing."""
    sure, doubtful = sort_by_length(lines.bits, word, shifts)
    # Adding its start to a run clears the run. The last one may go on in the next word.
    low = lines.bits[at(word)] & ~(lines.bits[at(word)] + sure)
    high = lines.bits[at(word + 1)] & ~(lines.bits[at(word + 1)] + shift_down(low, 63))
    if reach and _touches_gap(lines, word, low, high):
        return doubtful | sure
    agenda.flips[at(word)] |= low
    agenda.flipping[at(word)] |= low != 0
    if high:
        agenda.flips[at(word + 1)] |= high
        agenda.flipping[at(word + 1)] = 1
    return doubtful


@inline
def _touches_gap(lines: BitLines, word: int, low: int, high: int) -> bool:
    before, gaps, after = lines.gaps[at(word - 1)], lines.gaps[at(word)], lines.gaps[at(word + 1)]
    beside = bits_from(before, gaps, 63) | bits_from(gaps, after, 1)
    return bool((low & beside) | (high & shift_down(after, 1)))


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
