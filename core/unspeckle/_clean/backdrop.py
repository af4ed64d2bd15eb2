"""Lay a partly transparent picture on a plain backdrop."""

import numpy as np

from unspeckle._compiled.jit import frozen, kernel
from unspeckle.arrays import Array


def lay_on_backdrop(tones: Array, opacity: Array) -> Array:
    """Return 8-bit `tones` over a grey that is far from most of them, and on which black and white show."""
    seen = np.empty(tones.shape, np.uint8)
    _blend(frozen(tones.reshape(-1)), frozen(opacity.reshape(-1)), seen.reshape(-1))
    return seen


@kernel
def _blend(tones: Array, opacity: Array, seen: Array) -> None:
    lightness = 0
    for pixel in range(len(tones)):
        lightness += (np.int64(tones[pixel]) - 128) * opacity[pixel]
    backdrop = 64 if lightness > 0 else 192
    for pixel in range(len(tones)):
        shift = np.int32((np.int32(tones[pixel]) - backdrop) * opacity[pixel])
        # Rounded away from the backdrop, so that the faintest rim still differs from it.
        seen[pixel] = backdrop + np.sign(shift) * (np.uint16(abs(shift) + 254) // 255)
