"""Find the pixels in which two pictures differ."""

import numpy as np

from unspeckle._compiled.bits import differing_pixels, pixel_grid
from unspeckle._compiled.instructions import count_ones, trailing_zeros
from unspeckle._compiled.jit import kernel
from unspeckle._compiled.runs import flat_bytes
from unspeckle.arrays import Array


def list_differences(one: Array, other: Array) -> Array:
    """Return the flat indices, in order, at which two contiguous pictures differ in any bit."""
    data, depth = flat_bytes(one)
    flags = np.empty((len(data) // depth + 63) // 64, np.int64)
    indices = np.empty(_flag_differences(data, flat_bytes(other)[0], depth, flags), np.int64)
    _list_flags(flags, indices)
    return indices


@kernel
def _flag_differences(one: Array, other: Array, depth: int, flags: Array) -> int:
    grid = pixel_grid(depth)
    count = 0
    for word in range(len(flags)):
        flags[word] = differing_pixels(one, other, 64 * word, depth, grid)
        count += count_ones(flags[word])
    return count


@kernel
def _list_flags(flags: Array, indices: Array) -> None:
    count = 0
    for word in range(len(flags)):
        remaining = flags[word]
        while remaining:
            indices[count] = 64 * word + trailing_zeros(remaining)
            remaining &= remaining - 1
            count += 1
