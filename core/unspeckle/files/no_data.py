"""Values that stand for "no data": how they are spelled, and which pixels hold them."""

from collections.abc import Iterable

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.samples import with_channel_axis


def parse_value(text: str) -> float:
    """A whole number stays whole, since floats cannot tell 64-bit labels apart."""
    value = float(text)
    return int(text) if text.strip().lstrip("+-").isdecimal() and abs(value) <= 2**64 else value


def holds_value(samples: Array, values: Iterable[float]) -> Array:
    """(H, W) bool: where all channels have the same one of `values`, which may be NaN."""
    samples = with_channel_axis(samples.view(np.uint8) if samples.dtype == bool else samples)
    found = np.zeros(samples.shape[:2], bool)
    for value in values:
        # NumPy rounds a Python number to the samples' own kind of float, as the file's writer did.
        with np.errstate(over="ignore"):
            found |= (np.isnan(samples) if value != value else samples == value).all(axis=2)
    return found
