"""Tells flat colours from smooth tones and halftone, well enough to advise on a filter."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.display import to_display

TILE = 32
# Of a larger picture, evenly spaced bands of tiles that add up to this many pixels are looked at.
BUDGET = 1_000_000
# Smooth: this share of the steps between neighbours go on in the same direction at the next pixel.
RAMP_SHARE = 0.1
# Halftone: this share of the tiles hold a dot for every DOT_AREA pixels.
HALFTONE_SHARE = 0.01
DOT_AREA = 40


class Texture(NamedTuple):
    is_black_and_white: bool
    is_smooth: bool
    has_halftone: bool


def measure_texture(pixels: NDArray[Any], layout: dict[str, Any]) -> Texture:
    height, width = pixels.shape[:2]
    rows = np.flatnonzero(np.arange(height) // TILE % -(-height * width // BUDGET) == 0)
    rgba = to_display(pixels[rows], **layout)
    # Summed over the channels, on a mid-grey ground.
    alpha = rgba[..., 3].astype(np.int32)
    sums = rgba[..., 0].astype(np.int32) + rgba[..., 1] + rgba[..., 2]
    tone = (sums * alpha + 384 * (255 - alpha)) // 255
    steps = np.sign(np.diff(tone)).astype(np.int8)
    ramps = np.count_nonzero(steps[:, 1:] * steps[:, :-1] > 0)
    return Texture(
        is_black_and_white=bool(((tone == 0) | (tone == 765)).all()),
        is_smooth=bool(ramps > RAMP_SHARE * np.count_nonzero(steps)),
        has_halftone=_has_dense_dots(tone),
    )


def _has_dense_dots(tone: NDArray[np.int32]) -> bool:
    height, width = tone.shape

    def unlike(down: int, across: int) -> NDArray[np.bool_]:
        return np.not_equal(
            tone[1:-1, 1:-1], tone[1 + down : height - 1 + down, 1 + across : width - 1 + across]
        )

    # A halftone dot has one first pixel in reading order. Dithered pixels touch, but only by their corners.
    dots = unlike(0, -1) & unlike(-1, 0) & (unlike(-1, -1) & unlike(-1, 1) | unlike(0, 1) & unlike(1, 0))
    rows, columns = dots.shape[0] // TILE, dots.shape[1] // TILE
    counts = dots[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE).sum(axis=(1, 3))
    return bool(np.count_nonzero(counts * DOT_AREA >= TILE * TILE) > HALFTONE_SHARE * counts.size)
