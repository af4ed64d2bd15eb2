"""Show any picture on a screen."""

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._picture.checks import check_picture
from unspeckle._picture.levels import at_full_scale
from unspeckle._picture.lightness import colours_of, opacity_of
from unspeckle.arrays import Array


def to_display(
    image: ArrayLike, *, palette: ArrayLike | None = None, alpha: bool | None = None, linear: bool = False
) -> Array:
    """Return the picture as (H, W, 4) uint8 RGBA. No colour profile is applied."""
    picture = at_full_scale(check_picture(image, palette, alpha, linear))
    shown = np.empty((*picture.shape[:2], 4), np.uint8)
    shown[..., :3] = colours_of(picture)
    opacity = opacity_of(picture)
    shown[..., 3] = 255 if opacity is None else opacity
    return shown
