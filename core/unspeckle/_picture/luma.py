"""Weigh colour channels into one tone."""

from typing import Any

import numpy as np

from unspeckle._compiled.instructions import at
from unspeckle._compiled.jit import inline, kernel
from unspeckle.arrays import Array


@inline
def _top_byte(samples: Array, index: int, shift: int) -> Any:
    return np.uint16(min(np.uint16(samples[at(index)] >> np.uint16(shift & 15)), np.uint16(255)))


@inline
def _weigh(samples: Array, channels: int, shift: int, halves_up: bool, tones: Array) -> None:
    for pixel in range(len(tones)):
        first = pixel * channels
        red, green = _top_byte(samples, first, shift), _top_byte(samples, first + 1, shift)
        blue = _top_byte(samples, first + 2, shift)
        # Rec. 601 luma. The weights sum to 256, so a grey keeps its value. A half goes up or down with
        # green, so that a negative has exactly the opposite tones.
        tones[pixel] = np.uint16(77 * red + 150 * green + 29 * blue + 127 + (green >> 7 | halves_up)) >> 8


@inline
def _weigh_pixels(samples: Array, channels: int, shift: int, halves_up: bool, tones: Array) -> None:
    # A constant step lets the compiler vectorise the loop.
    if channels == 1:
        for pixel in range(len(tones)):
            tones[pixel] = _top_byte(samples, pixel, shift)
    elif channels == 3:
        _weigh(samples, 3, shift, halves_up, tones)
    else:
        _weigh(samples, 4, shift, halves_up, tones)


@kernel
def weigh_rgb(samples: Array, channels: int, halves_up: bool, tones: Array) -> None:
    """Fill flat `tones` from flat uint8 grey, RGB or RGBA."""
    _weigh_pixels(samples, channels, 0, halves_up, tones)


@kernel
def weigh_deep_rgb(samples: Array, channels: int, shift: int, halves_up: bool, tones: Array) -> None:
    """The same from uint16 that holds `8 + shift` bits."""
    _weigh_pixels(samples, channels, shift, halves_up, tones)
