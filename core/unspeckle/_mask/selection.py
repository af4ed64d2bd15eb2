"""Clean a selection: drop islands and fill pinholes by their size."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._mask.denoise import denoise_mask
from unspeckle._mask.thresholding import threshold_mask, write_back
from unspeckle._picture.blobs import find_blobs
from unspeckle._picture.checks import Picture, check_picture
from unspeckle._picture.where import check_where, confine
from unspeckle.arrays import Array
from unspeckle.parameters import HOLE_SIZE, ISLAND_SIZE, SMOOTH

# A selection holds together through pixels at least this strong, so a faint hair is not cut into islands.
_LINK = 64


def clean_selection(
    mask: ArrayLike,
    *,
    island_size: int = ISLAND_SIZE.default,
    hole_size: int = HOLE_SIZE.default,
    smooth: bool = SMOOTH.default,
    ignore: ArrayLike | None = None,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
) -> Array:
    """Drop the small islands of a hard or soft mask and fill its pinholes, leaving the outline as it is.

    Parameters
    ----------
    mask : array
        Light is selected.
    island_size, hole_size : int
        The most pixels that an island, or a hole, may have to go. Islands hold together by corners too.
    smooth : bool
        Afterwards, close gaps and cut off strands as `denoise_mask` does.
    ignore, palette, alpha, linear, where
        As in `despeckle`.

    Examples
    --------
    >>> clean_selection([[1, 0, 0, 1, 1, 1]], island_size=1, hole_size=0).tolist()
    [[0, 0, 0, 1, 1, 1]]
    """
    islands, holes, smooth = ISLAND_SIZE.check(island_size), HOLE_SIZE.check(hole_size), SMOOTH.check(smooth)
    picture = check_picture(mask, palette, alpha, linear, ignore)
    coverage = check_where(where, picture)
    pixels = picture.pixels.copy()
    for size, light in (islands, True), (holes, False):
        if size and pixels.size:
            pixels = _drop(picture._replace(pixels=pixels), size, light=light)
    if smooth:
        layout: dict[str, Any] = {"palette": picture.palette, "alpha": picture.alpha, "linear": linear}
        smoothed = denoise_mask(picture.as_given(pixels), level=0, ignore=ignore, **layout)
        pixels = check_picture(smoothed).pixels
    return picture.as_given(confine(pixels, picture, coverage))


def _drop(picture: Picture, size: int, *, light: bool) -> Array:
    """Drop the light blobs of up to `size` pixels, or the dark ones."""
    mask = threshold_mask(picture, "light", "auto")
    solid = (mask.with_no_data_as(light, mask.light) != 0) == light
    if solid.all():
        return picture.pixels
    connectivity = 8 if light else 4
    if mask.tones is None:
        blobs = find_blobs(solid, connectivity=connectivity)
        flips = blobs.pixels_of(blobs.areas() <= size)
    else:
        strength = mask.tones if light else 255 - mask.tones
        strength = strength - strength.min()
        if mask.picture.withheld is not None:
            strength[mask.picture.withheld] = 255
        blobs = find_blobs(solid.view(np.uint8) + (solid | (strength >= _LINK)), connectivity=connectivity)
        flips = blobs.pixels_of((blobs.areas(2) <= size) & (blobs.values == 2))
        # Specks too faint to count as selected go too, if they stand alone.
        faint = find_blobs(strength > 0, connectivity=connectivity)
        lone = faint.pixels_of(faint.areas() <= size) & ~solid
        mask = mask._replace(light=mask.light ^ lone)
        flips |= lone
    return write_back(mask, mask.light ^ (flips * np.uint8(mask.on)), picture)
