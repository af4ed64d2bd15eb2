"""Clean Up Specks: remove dirt from any picture and leave every other pixel as it is."""

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._clean.rules import Rules
from unspeckle._clean.specks import remove_specks
from unspeckle._picture.checks import check_picture
from unspeckle._picture.differences import list_differences
from unspeckle._picture.where import check_where, confine
from unspeckle.arrays import Array
from unspeckle.parameters import MAX_SIZE, STRENGTH


def clean(
    image: ArrayLike,
    *,
    strength: float = STRENGTH.default,
    max_size: int = MAX_SIZE.default,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
) -> Array:
    """Remove dirt and pinholes, and keep dots, accents, dotted lines and halftones.

    It is for scans and line art, and safe on any picture. It measures the page's own strokes, so it
    needs no settings. A speck and its soft rim take the colour of the paper around them.

    Parameters
    ----------
    image : (height, width) or (height, width, 1 to 4) array of bools, integers or floats
    strength : 0 to 3
        Multiplies the sizes up to which a blob is dirt. 0 changes nothing.
    max_size : int
        No speck of more pixels goes, not counting its soft rim. 0 leaves the limit to the page's scale.
    palette, alpha, linear, where
        As for `despeckle`.

    Returns
    -------
    A new array of the image's shape and dtype.

    Examples
    --------
    >>> page = np.full((40, 40), 255, np.uint8)
    >>> page[14:30, 8:11] = page[8:11, 8:11] = 0  # an "i"
    >>> page[20:22, 30:32] = 0  # a speck
    >>> np.argwhere(clean(page) != page).tolist()
    [[20, 30], [20, 31], [21, 30], [21, 31]]
    """
    strength, max_size = STRENGTH.check(strength), MAX_SIZE.check(max_size)
    picture = check_picture(image, palette, alpha, linear)
    coverage = check_where(where, picture)
    # A speck has paper all around it.
    if not strength or min(picture.shape[:2]) < 3:
        return picture.as_given(picture.pixels.copy())
    result = remove_specks(picture, Rules(strength=strength), max_size)
    if result.dtype.kind == "f":
        _restore_nans(picture.pixels, result)
    return picture.as_given(confine(result, picture, coverage))


def _restore_nans(pixels: Array, result: Array) -> None:
    """A pixel with a NaN neither takes a colour nor gives one."""
    changed = list_differences(pixels, result)
    old, new = (side.reshape(-1, pixels.shape[2]) for side in (pixels, result))
    undone = changed[(np.isnan(old[changed]) | np.isnan(new[changed])).any(axis=1)]
    new[undone] = old[undone]
