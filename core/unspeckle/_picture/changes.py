"""Count and draw what a filter changed."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._picture.blobs import find_blobs
from unspeckle._picture.checks import Picture, check_picture
from unspeckle._picture.differences import list_differences
from unspeckle._picture.levels import levels_of
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle.arrays import Array

# Vermilion, blue and bluish green, which stay apart for colour-blind eyes.
REMOVED = (230, 60, 10)
FILLED = (0, 110, 230)
DOUBTFUL = (0, 158, 115)
_RING_RADIUS = 6
# Paper is uneven: tones this close to the prevailing one still count as paper.
_PAPER_RANGE = 64


class Changes(NamedTuple):
    # Groups of changed pixels that touch by an edge or a corner.
    specks: int
    pixels: int


def changed_pixels(before: ArrayLike, after: ArrayLike) -> Array:
    """Return an (H, W) bool array of the pixels that differ in any bit."""
    old, new = _check_pair(before, after)
    return _as_marks(_differences(old, new), old)


def count_changes(before: ArrayLike, after: ArrayLike) -> Changes:
    """Count the specks and the pixels in which two pictures differ."""
    old, new = _check_pair(before, after)
    changed = _differences(old, new)
    if not len(changed):
        return Changes(0, 0)
    return Changes(find_blobs(_as_marks(changed, old), connectivity=8).number, len(changed))


def draw_changes(
    before: ArrayLike,
    after: ArrayLike,
    *,
    window: tuple[int, int, int, int] | None = None,
    doubtful: Array | None = None,
    background: int | Literal["dark", "light"] | None = None,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
) -> Array:
    """Return a faded (H, W, 3) uint8 picture with removed pixels in red and filled ones in blue, ringed.

    A pixel counts as removed if it came close, or closer, to the tone `background`, by default the
    prevailing one. With "dark" or "light", it does if it moved that way at all.
    What (H, W) bool `doubtful` flags is ringed in green.
    `window`, as (x, y, width, height), draws only that part.
    """
    old, new = _check_pair(before, after, palette, alpha, linear)
    height, width = old.shape[:2]
    x, y, window_width, window_height = window or (0, 0, width, height)
    if not old.pixels.size:
        return np.empty((height, width, 3), np.uint8)
    old = old._replace(levels=levels_of(old))
    new = new._replace(levels=old.levels)
    # Rings reach into the window from changes just outside it.
    left, top = max(x - _RING_RADIUS, 0), max(y - _RING_RADIUS, 0)
    part = np.s_[top : y + window_height + _RING_RADIUS, left : x + window_width + _RING_RADIUS]
    background = _prevailing_tone(old) if background is None else background
    old, new = _crop(old, part), _crop(new, part)
    tones, changed = _on_white(old), _differences(old, new)
    was, now = (tone.reshape(-1)[changed].astype(int) for tone in (tones, _on_white(new)))
    if isinstance(background, str):
        removed = now < was if background == "dark" else now > was
    else:
        removed = abs(now - background) <= np.maximum(abs(was - background), _PAPER_RANGE)
    drawing = np.repeat((255 - (255 - tones) // 5 * 2)[..., None], 3, axis=2)
    kinds = [(_as_marks(changed[removed], old), REMOVED), (_as_marks(changed[~removed], old), FILLED)]
    if doubtful is not None:
        kinds.insert(0, (doubtful[part], DOUBTFUL))
    for marks, colour in kinds:
        ring = _grow(marks, _RING_RADIUS) & ~_grow(marks, _RING_RADIUS - 1)
        drawing[ring] = drawing[ring] // 4 + np.array(colour) * 3 // 4
    for marks, colour in kinds:
        drawing[marks] = colour
    return np.ascontiguousarray(drawing[y - top :, x - left :][:window_height, :window_width])


def prevailing_tone(
    image: ArrayLike, *, palette: ArrayLike | None = None, alpha: bool | None = None, linear: bool = False
) -> int:
    """Return the `background` with which crops of a non-empty picture are drawn like the whole."""
    return _prevailing_tone(check_picture(image, palette, alpha, linear))


def _prevailing_tone(picture: Picture) -> int:
    height, width = picture.shape[:2]
    return int(np.median(_on_white(_crop(picture, np.s_[:: height // 64 + 1, :: width // 64 + 1]))))


def _check_pair(
    before: ArrayLike,
    after: ArrayLike,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
) -> tuple[Picture, Picture]:
    old, new = (check_picture(image, palette, alpha, linear) for image in (before, after))
    if (old.pixels.shape, old.pixels.dtype) != (new.pixels.shape, new.pixels.dtype):
        raise ValueError(
            f"the pictures must match, but one is {old.dtype} {old.shape}, the other {new.dtype} {new.shape}"
        )
    return old, new


def _differences(old: Picture, new: Picture) -> Array:
    return list_differences(old.pixels, new.pixels)


def _as_marks(indices: Array, picture: Picture) -> Array:
    marks = np.zeros(picture.pixels.shape[:2], bool)
    marks.reshape(-1)[indices] = True
    return marks


def _crop(picture: Picture, part: tuple[slice, slice]) -> Picture:
    pixels = np.ascontiguousarray(picture.pixels[part])
    return picture._replace(pixels=pixels, withheld=None, levels=levels_of(picture))


def _on_white(picture: Picture) -> Array:
    tones, opacity = tone_of(picture), opacity_of(picture)
    if opacity is None:
        return tones
    # Never quite white, so that white marks on transparency still show.
    ink = np.maximum(255 - tones, 64).astype(np.uint16)
    shown: Array = 255 - ink * opacity // 255
    return shown.astype(np.uint8)


def _grow(marks: Array, radius: int) -> Array:
    """Dilate by a disc, built from ever wider rows."""
    grown, row, reach = np.zeros_like(marks), marks.copy(), 0
    for rise in range(radius, -1, -1):
        while (reach + 1) ** 2 + rise**2 <= radius * (radius + 1):
            reach += 1
            row[:, reach:] |= marks[:, :-reach]
            row[:, :-reach] |= marks[:, reach:]
        grown[rise:] |= row[: -rise or None]
        grown[: -rise or None] |= row[rise:]
    return grown
