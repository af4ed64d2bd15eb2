"""Find the pixels that hold no data: masked ones, ignored values and NaN."""

import functools
from collections.abc import Set

import numpy as np
from numpy.typing import ArrayLike

from unspeckle.arrays import Array


def find_withheld(pixels: Array, mask: Array | None, ignore: ArrayLike | None) -> Array | None:
    """Flag the pixels that have a masked sample or an ignored value. None if there are none."""
    if mask is None and ignore is None:
        return None
    found = [] if mask is None else [_in_any_channel(mask.reshape(pixels.shape))]
    for colour in _check_ignore(ignore, pixels.shape[2]):
        # As plain numbers they are rounded to the picture's own precision, as its samples were.
        with np.errstate(over="ignore"):
            alike = [pixels[..., channel] == value for channel, value in enumerate(colour)]
        found.append(functools.reduce(np.logical_and, alike))
    if not any(flags.any() for flags in found):
        return None
    return np.ascontiguousarray(functools.reduce(np.logical_or, found))


def find_nans(pixels: Array) -> Array | None:
    """Flag the pixels that have a NaN. None if there are none."""
    if pixels.dtype.kind != "f":
        return None
    # NumPy has no fast test for float16, and for the others the maximum needs no array of flags.
    if pixels.itemsize == 2:
        nans = pixels.view(np.uint16) << 1 > 0xF800
        return _in_any_channel(nans) if nans.any() else None
    return _in_any_channel(np.isnan(pixels)) if np.isnan(pixels.max(initial=0)) else None


def _in_any_channel(flags: Array) -> Array:
    found: Array = functools.reduce(np.logical_or, np.moveaxis(flags, 2, 0))
    return found


def _check_ignore(ignore: ArrayLike | None, channels: int) -> list[list[float]]:
    if ignore is None:
        return []
    values = np.asarray(list(ignore) if isinstance(ignore, Set) else ignore)
    if values.ndim < 2:
        values = values.reshape(-1, channels if values.size == channels else 1)
    if values.dtype.kind not in "buif" or values.shape[1:] not in ((1,), (channels,)):
        raise ValueError(
            f"ignore must be a number, a colour of {channels} channels, or a list of either; not {ignore!r}"
        )
    colours: list[list[float]] = np.broadcast_to(values, (len(values), channels)).tolist()
    return colours
