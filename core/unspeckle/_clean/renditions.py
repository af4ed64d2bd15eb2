"""Any picture as one or two 8-bit renditions, in which specks are sought."""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.jit import frozen, kernel
from unspeckle._picture.checks import Picture
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle._picture.two_values import two_tones
from unspeckle.arrays import Array

# In the rendition of opacity, transparency is white and the faintest alpha this much darker.
_OPACITY_STEP = 64


class Rendition(NamedTuple):
    # Flat, read-only uint8.
    tones: Array
    height: int
    width: int
    # Whether it holds only 0 and 255.
    two_toned: bool
    of_opacity: bool


def render(picture: Picture, no_data: Array | None = None) -> list[Rendition]:
    """Return the lightness of a non-empty picture and, if part of it is transparent, its opacity."""
    if (tones := two_tones(picture)) is not None:
        return [_rendition(tones, no_data)._replace(two_toned=True)]
    tones, opacity = tone_of(picture), opacity_of(picture)
    if opacity is None or (faintest := opacity.min()) == 255:
        return [_rendition(tones, no_data)]
    on_grey, outline = np.empty_like(opacity), np.empty_like(opacity)
    _split(frozen(tones.ravel()), frozen(opacity.ravel()), on_grey.ravel(), outline.ravel())
    lightness = _rendition(on_grey, no_data)
    return [lightness] if faintest else [lightness, _rendition(outline, no_data)._replace(of_opacity=True)]


def _rendition(tones: Array, no_data: Array | None) -> Rendition:
    if no_data is not None:
        # Whatever pixels without data hold, they show as paper.
        counts = np.bincount(tones[~no_data][::7], minlength=256).cumsum()
        tones = np.where(no_data, np.uint8(np.searchsorted(counts, counts[-1] / 2)), tones)
    return Rendition(frozen(tones.reshape(-1)), tones.shape[0], tones.shape[1], False, False)


@kernel
def _split(tones: Array, opacity: Array, on_grey: Array, outline: Array) -> None:
    for pixel in range(len(tones)):
        share = np.int32(opacity[pixel])
        on_grey[pixel] = (np.int32(tones[pixel]) * share + 128 * (255 - share) + 127) // 255
        outline[pixel] = (255 - _OPACITY_STEP) * (255 - share) // 255 if share else 255
