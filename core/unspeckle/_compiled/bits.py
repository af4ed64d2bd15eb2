"""Between bytes and words of 64 flags, a block at a time."""

from unspeckle._compiled.instructions import (
    at,
    block_at_least,
    compare_blocks,
    leading_zeros,
    shift_down,
    spread_to_block,
    trailing_zeros,
)
from unspeckle._compiled.jit import inline
from unspeckle.arrays import Array


@inline
def lowest_bits(count: int) -> int:
    """A word with its first `count` flags set."""
    return -1 if count >= 64 else (1 << max(count, 0)) - 1


@inline
def flag_of(words: Array, index: int) -> int:
    flag: int = (words[at(index >> 6)] >> (index & 63)) & 1
    return flag


@inline
def set_flag(words: Array, index: int) -> None:
    words[at(index >> 6)] |= 1 << (index & 63)


@inline
def clear_flag(words: Array, index: int) -> None:
    words[at(index >> 6)] &= ~(1 << (index & 63))


@inline
def bytes_at_least(data: Array, offset: int, least: int) -> int:
    """Flag which of the 64 bytes from `offset` are at least `least`. Bytes past the end are not."""
    word = 0
    if offset + 64 <= len(data):
        word = block_at_least(data, offset, least)
    else:
        for place in range(len(data) - offset):
            word |= int(data[offset + place] >= least) << place
    return word


@inline
def write_flags(data: Array, offset: int, word: int, off: int, on: int) -> None:
    """Write `off` or `on` for each flag to the 64 bytes from `offset`, as far as there are any."""
    if offset + 64 <= len(data):
        spread_to_block(data, offset, word, off, on)
    else:
        for place in range(len(data) - offset):
            data[offset + place] = on if (word >> place) & 1 else off


@inline
def _differing_bytes(one: Array, other: Array, offset: int) -> int:
    word = 0
    length = min(len(one), len(other))
    if offset + 64 <= length:
        word = compare_blocks(one, offset, other, offset)
    else:
        for place in range(length - offset):
            word |= int(one[offset + place] != other[offset + place]) << place
    return word


@inline
def pixel_grid(depth: int) -> tuple[int, int, int]:
    """How pixels of `depth` bytes lie in a block: their number, their last bytes, and 2**16 / depth."""
    count = 1 << (63 - leading_zeros(64 // depth))
    last_bytes = 0
    for pixel in range(count):
        last_bytes |= 1 << (pixel * depth + depth - 1)
    return count, last_bytes, (65535 + depth) // depth


@inline
def differing_pixels(one: Array, other: Array, first: int, depth: int, grid: tuple[int, int, int]) -> int:
    """Flag which of the 64 pixels from `first` differ between two flat byte arrays."""
    if depth == 1:
        return _differing_bytes(one, other, first)
    count, last_bytes, reciprocal = grid
    word = done = 0
    while done < 64:
        differing = _differing_bytes(one, other, (first + done) * depth)
        # The sum carries any flag of a pixel up to that of its last byte.
        differing = (((differing & ~last_bytes) + ~last_bytes) | differing) & last_bytes
        while differing:
            word |= 1 << (done + shift_down(trailing_zeros(differing) * reciprocal, 16))
            differing &= differing - 1
        done += count
    return word


@inline
def copy_pixel(source: Array, pixel: int, target: Array, place: int, depth: int) -> None:
    """Copy a pixel between flat byte arrays, in the largest pieces that its depth allows."""
    read, write = pixel * depth, place * depth
    # Counted, because Numba 0.62's LLVM crashes on a `while` loop here.
    for piece in range(depth >> 2):
        _copy_bytes(source, read + 4 * piece, target, write + 4 * piece, 4)
    if depth & 2:
        _copy_bytes(source, read + (depth & -4), target, write + (depth & -4), 2)
    if depth & 1:
        target[at(write + depth - 1)] = source[at(read + depth - 1)]


@inline
def _copy_bytes(source: Array, read: int, target: Array, write: int, count: int) -> None:
    for byte in range(count):
        target[at(write + byte)] = source[at(read + byte)]
