"""Weigh colour channels into one tone, and find the range of tones."""

import numpy as np

from unspeckle._compiled.instructions import at, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle.arrays import Array


@inline
def _weigh(samples: Array, channels: int, tones: Array) -> None:
    for pixel in range(len(tones)):
        first = pixel * channels
        red, green, blue = samples[at(first)], samples[at(first + 1)], samples[at(first + 2)]
        # Rec. 601 luma. The weights sum to 256, so a grey keeps its value.
        tones[pixel] = (77 * np.int32(red) + 150 * np.int32(green) + 29 * np.int32(blue) + 128) >> 8


@kernel
def weigh_rgb(samples: Array, channels: int, tones: Array) -> None:
    """Fill flat `tones` from flat uint8 RGB or RGBA."""
    # A constant step lets the compiler vectorise the loop.
    if channels == 3:
        _weigh(samples, 3, tones)
    else:
        _weigh(samples, 4, tones)


@kernel
def survey(samples: Array) -> tuple[int, int, int]:
    """The least of flat uint8 samples, the least that is not 0 (256 if none), and the greatest."""
    least = least_below = np.uint8(255)
    greatest = np.uint8(0)
    for index in range(len(samples)):
        least = min(least, samples[index])
        least_below = min(least_below, np.uint8(samples[index] - 1))
        greatest = max(greatest, samples[index])
    return wide(least), wide(least_below) + 1, wide(greatest)
