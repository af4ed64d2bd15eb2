"""A mask as two strings of bits: its rows end to end, and its columns end to end.

A clear bit, a *gap*, follows each line. So runs of set bits end with their line, and what is
written for one direction serves the other.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import bytes_at_least, lowest_bits, write_flags
from unspeckle._compiled.instructions import (
    at,
    bits_from,
    leading_zeros,
    pick,
    shift_down,
    trailing_zeros,
    words_not_full,
)
from unspeckle._compiled.jit import frozen, inline, kernel
from unspeckle.arrays import Array

# Words of gaps before the first line and after the last: enough to read 8 words beside any pixel.
MARGIN = 8
ORIGIN = 64 * MARGIN
# In lines this long, finding a run's ends for each of its pixels would take quadratic time.
_REMEMBER_FROM = 2048


class BitLines(NamedTuple):
    """The rows of a mask, or its columns."""

    number: int
    length: int
    # Pixel `offset` of a line is the bit at the *position* `ORIGIN + line * (length + 1) + offset`.
    bits: Array
    # Set at every position that is not a pixel.
    gaps: Array
    # For each long line, the start and stop of the run last looked up.
    last_run: Array


def pack_mask(mask: Array) -> tuple[BitLines, BitLines]:
    """Return the rows and the columns of a contiguous one-byte mask, with its non-zero pixels set."""
    height, width = mask.shape
    rows, columns = _empty_lines(height, width), _empty_lines(width, height)
    _fill_lines(frozen(mask.reshape(-1).view(np.uint8)), rows, columns, np.empty(64, np.int64))
    return rows, columns


def _empty_lines(lines: int, length: int) -> BitLines:
    words = lines * (length + 1) // 64 + 2 * MARGIN + 2
    bits, gaps = np.zeros(words, np.int64), np.zeros(words, np.int64)
    return BitLines(
        lines, length, bits, gaps, np.zeros((lines if length >= _REMEMBER_FROM else 0, 2), np.int64)
    )


@inline
def position_of(lines: BitLines, line: int, offset: int) -> int:
    return ORIGIN + line * (lines.length + 1) + offset


@inline
def _read_word(bits: Array, position: int) -> int:
    word: int = bits_from(bits[at(position >> 6)], bits[at((position >> 6) + 1)], position & 63)
    return word


@inline
def _add_word(bits: Array, position: int, word: int) -> None:
    bits[at(position >> 6)] |= word << (position & 63)
    bits[at((position >> 6) + 1)] |= shift_down(shift_down(word, 1), 63 - (position & 63))


@inline
def run_stop(bits: Array, position: int) -> int:
    """The first clear position from this one on. Only runs of over 512 pixels take a branch."""
    word = position >> 6
    first, near = word + 1, ~bits[at(word)] & (-1 << (position & 63))
    open_words = words_not_full(bits, first) | (near != 0)
    while not open_words:
        first += 8
        open_words = words_not_full(bits, first)
    far_word = first + trailing_zeros(open_words)
    far = ~bits[at(far_word)]
    return pick(near != 0, 64 * word + trailing_zeros(near), 64 * far_word + trailing_zeros(far))


@inline
def run_start(bits: Array, position: int) -> int:
    """One past the last clear position before this one."""
    word = position >> 6
    first, near = word - 8, ~bits[at(word)] & ~(-1 << (position & 63))
    open_words = words_not_full(bits, first) | (near != 0)
    while not open_words:
        first -= 8
        open_words = words_not_full(bits, first)
    far_word = first + 63 - leading_zeros(open_words)
    far = ~bits[at(far_word)]
    return 64 + pick(near != 0, 64 * word - leading_zeros(near), 64 * far_word - leading_zeros(far))


@inline
def run_around(lines: BitLines, line: int, offset: int) -> tuple[int, int]:
    """The start and stop, within its line, of the run that holds a set pixel."""
    remembers = len(lines.last_run) > 0
    if remembers and lines.last_run[line, 0] <= offset < lines.last_run[line, 1]:
        return lines.last_run[line, 0], lines.last_run[line, 1]
    origin = position_of(lines, line, 0)
    start, stop = (
        run_start(lines.bits, origin + offset) - origin,
        run_stop(lines.bits, origin + offset) - origin,
    )
    if remembers:
        lines.last_run[line, 0], lines.last_run[line, 1] = start, stop
    return start, stop


@inline
def forget_runs(lines: BitLines) -> None:
    """Call this after any change to the bits."""
    for line in range(len(lines.last_run)):
        lines.last_run[line, 1] = 0


@inline
def _swap_quadrants(block: Array, size: int, keep: int) -> None:
    for first in range(0, 64, 2 * size):
        for row in range(first, first + size):
            moved = (shift_down(block[at(row)], size) ^ block[at(row + size)]) & keep
            block[at(row)] ^= moved << size
            block[at(row + size)] ^= moved


@inline
def _transpose(block: Array) -> None:
    """Transpose 64 x 64 bits by swapping ever smaller quadrants."""
    _swap_quadrants(block, 32, 0x00000000FFFFFFFF)
    _swap_quadrants(block, 16, 0x0000FFFF0000FFFF)
    _swap_quadrants(block, 8, 0x00FF00FF00FF00FF)
    _swap_quadrants(block, 4, 0x0F0F0F0F0F0F0F0F)
    _swap_quadrants(block, 2, 0x3333333333333333)
    _swap_quadrants(block, 1, 0x5555555555555555)


@inline
def _flag_gaps(lines: BitLines) -> None:
    lines.gaps[:MARGIN] = -1
    for line in range(lines.number):
        gap = position_of(lines, line, lines.length)
        lines.gaps[at(gap >> 6)] |= 1 << (gap & 63)
    end = position_of(lines, lines.number, 0)
    lines.gaps[end >> 6] |= -1 << (end & 63)
    lines.gaps[(end >> 6) + 1 :] = -1


@kernel
def _fill_lines(mask: Array, rows: BitLines, columns: BitLines, block: Array) -> None:
    _flag_gaps(rows)
    _flag_gaps(columns)
    for y in range(rows.number):
        for x in range(0, rows.length, 64):
            word = bytes_at_least(mask, y * rows.length + x, 1) & lowest_bits(rows.length - x)
            _add_word(rows.bits, position_of(rows, y, x), word)
    for x in range(0, rows.length, 64):
        for y in range(0, rows.number, 64):
            block[:] = 0
            for row in range(min(64, rows.number - y)):
                block[row] = _read_word(rows.bits, position_of(rows, y + row, x))
            _transpose(block)
            for column in range(min(64, rows.length - x)):
                _add_word(columns.bits, position_of(columns, x + column, y), block[column])


@kernel
def invert(rows: BitLines, columns: BitLines) -> None:
    for lines in rows, columns:
        for word in range(len(lines.bits)):
            lines.bits[word] = ~(lines.bits[word] | lines.gaps[word])
        forget_runs(lines)


@kernel
def unpack_mask(rows: BitLines, clear: int, set_: int, mask: Array) -> None:
    """Fill a flat uint8 mask with one value for the clear pixels and one for the set ones."""
    for y in range(rows.number):
        # A row's last word spills into the next row, which is written afterwards.
        for x in range(0, rows.length, 64):
            write_flags(
                mask, y * rows.length + x, _read_word(rows.bits, position_of(rows, y, x)), clear, set_
            )
