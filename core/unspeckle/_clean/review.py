"""What a preview needs, to let the user overrule specks. `layout` is palette, alpha and linear."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._clean.repaint import Repairs
from unspeckle._clean.search import Search
from unspeckle._clean.table import check_specks
from unspeckle._picture.checks import check_picture
from unspeckle.arrays import Array


def speck_at(image: ArrayLike, x: int, y: int, **layout: Any) -> Array:
    """Return a table of the blot or hair at this pixel, or an empty one."""
    return Search(check_picture(image, **layout)).speck_at(x, y)


def list_repairs(image: ArrayLike, specks: ArrayLike, **layout: Any) -> Repairs:
    """Plan the repainting of every row, whether or not it is to go."""
    table = check_specks(specks)
    return Search(check_picture(image, **layout)).repairs(table, np.arange(len(table)))


def mark_specks(image: ArrayLike, specks: ArrayLike, **layout: Any) -> Array:
    """Flag the pixels of these rows, with their rims."""
    marks = np.zeros(np.shape(image)[:2], bool)
    if np.size(specks):
        marks.reshape(-1)[list_repairs(image, specks, **layout).targets] = True
    return marks
