"""Which values are black and white: by a picture's type, or by what it holds.

Cameras and scanners put 10, 12 or 14 bits into uint16, and `astype(float)` leaves white at 255.
"""

import math

import numpy as np

from unspeckle._picture.checks import Levels, Picture, full_scale
from unspeckle.arrays import Array

_DEPTHS = (8, 10, 12, 14, 16, 24, 32, 64)
_SAMPLED_PIXELS = 30_000
# Hot and dead pixels: this share of the samples at either end, and a few more, set no level.
_STRAY_SHARE = 0.0005
_STRAY_PIXELS = 4
# Sharpening and resampling take floats past white.
_OVERSHOOT = 1.5


def at_full_scale(picture: Picture) -> Picture:
    """Fix the levels at those of the picture's type, if it has any."""
    white = full_scale(picture.pixels.dtype)
    return picture if white is None else picture._replace(levels=Levels(0, int(white), int(white)))


def levels_of(picture: Picture) -> Levels:
    """Return the picture's levels: those of the least usual depth that holds nearly all of its samples."""
    if picture.levels is not None:
        return picture.levels
    pixels = picture.pixels
    if picture.palette is not None or pixels.dtype == np.uint8:
        return Levels(0, 255, 255)
    if pixels.dtype == bool or not pixels.size:
        return Levels(0, 1, 1)
    height, width, channels = pixels.shape
    step = height * width // _SAMPLED_PIXELS + 1
    while math.gcd(step, width) > 1:
        step += 1
    sample = pixels.reshape(-1, channels)[::step]
    if picture.withheld is not None:
        sample = sample[~picture.withheld.reshape(-1)[::step]]
    black, white = _measure(picture, sample, picture.colour_channels)
    # An editor adds alpha at the type's full scale, whatever the colours hold.
    return Levels(black, white, _measure(picture, sample, channels)[1] if picture.alpha else white)


def _measure(picture: Picture, sample: Array, channels: int) -> tuple[int, int]:
    values = np.sort(sample[:, :channels], axis=None)
    values = values[np.isfinite(values)]
    if not len(values):
        return 0, 1
    strays = min(int(_STRAY_SHARE * len(values)) + _STRAY_PIXELS * channels, len(values) // 100)
    low, median, high = values[[strays, len(values) // 2, -1 - strays]].tolist()
    if values.dtype.kind == "f":
        # Highlights may be far above 1, in linear light above all, but most of a picture is not.
        if median <= 16 if picture.linear else median <= 2 and max(high, -low) <= 32:
            return -1 if low < -0.5 else 0, 1
        return _least_depth(low / _OVERSHOOT, high / _OVERSHOOT, 2**64 - 1)
    limits = np.iinfo(values.dtype)
    if limits.bits == 8 or (limits.bits == 16 and _is_widened(values.astype(int) - limits.min)):
        return limits.min, limits.max
    if low >= 0 and high <= 1:
        # On black, the few pixels that are not black are the picture.
        held = True if picture.withheld is None else ~picture.withheld[..., None]
        high = int(picture.pixels[..., :channels].max(where=held, initial=0))
    return (0, 1) if low >= 0 and high <= 1 else _least_depth(low, high, limits.max)


def _is_widened(values: Array) -> bool:
    """Whether these sorted 16-bit values were 8-bit ones. Then a dark picture is just dark."""
    return bool(np.count_nonzero(np.diff(values)) > 2 and not (values % 257).any())


def _least_depth(low: float, high: float, greatest: int) -> tuple[int, int]:
    # Taking off a dark frame leaves noise a little below zero.
    signed = low < -high / 8
    whites = (2 ** (depth - signed) - 1 for depth in _DEPTHS)
    white = min(next((white for white in whites if -white - 1 <= low and high <= white), greatest), greatest)
    return -white - 1 if signed else 0, white
