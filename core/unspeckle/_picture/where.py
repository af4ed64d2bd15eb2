"""Confine a filter's changes to part of the picture."""

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._picture.checks import Picture
from unspeckle._picture.differences import list_differences
from unspeckle.arrays import Array


def check_where(where: ArrayLike | None, picture: Picture) -> Array | None:
    if where is None:
        return None
    coverage = np.asarray(where)
    if coverage.shape != picture.shape[:2] or coverage.dtype.kind not in "buif":
        raise ValueError(
            f"where must be bools or numbers of the image's shape {picture.shape[:2]}, "
            f"not {coverage.dtype} of shape {coverage.shape}"
        )
    return coverage


def confine(result: Array, picture: Picture, coverage: Array | None, *, blend: bool = True) -> Array:
    """Undo, in place, changes to withheld pixels and outside `coverage`. Floats cover in part."""
    if (coverage is None and picture.withheld is None) or not result.size:
        return result
    changed = list_differences(picture.pixels, result)
    old, new = (pixels.reshape(-1, picture.pixels.shape[2]) for pixels in (picture.pixels, result))
    if picture.withheld is not None:
        withheld = picture.withheld.reshape(-1)[changed]
        new[changed[withheld]], changed = old[changed[withheld]], changed[~withheld]
    if coverage is None:
        return result
    share = coverage.reshape(-1)[changed] if coverage.flags.c_contiguous else coverage.flat[changed]
    if coverage.dtype.kind != "f":
        undone = share == 0
    elif blend and picture.palette is None and result.dtype != bool:
        undone = ~(share > 0)
        partial = (share > 0) & (share < 1)
        mixed = changed[partial]
        new[mixed] = _mix(old[mixed], new[mixed], share[partial, None].astype(np.float64), picture.alpha)
    else:
        # Indices, labels and bools have nothing between two values.
        undone = ~(share >= 0.5)
    restored = changed[undone]
    whole_pixel = f"V{old.itemsize * old.shape[1]}"
    new.view(whole_pixel)[restored, 0] = old.view(whole_pixel)[restored, 0]
    return result


def _mix(old: Array, new: Array, share: Array, alpha: bool) -> Array:
    shares = np.repeat(share, old.shape[1], axis=1)
    if alpha:
        # A colour counts by its opacity, so what a transparent pixel hides stays hidden.
        opacity = share * new[:, -1:] + (1 - share) * old[:, -1:]
        np.divide(share * new[:, -1:], opacity, out=shares[:, :-1], where=opacity != 0)
    mixed: Array = np.where(old == new, old, (1 - shares) * old + shares * new)
    return mixed if old.dtype.kind == "f" else np.rint(mixed)
