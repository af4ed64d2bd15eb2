"""Collect the output of a kernel, which cannot allocate, when its length is not known beforehand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

# Fills a buffer from the items `start` to `stop`, and returns the next item to do and the entries made.
Filler = Callable[[int, int, Array], tuple[int, int]]


def collect(
    new_filler: Callable[[], Filler], items: int, dtype: np.dtype[Any], *, capacity: int, work: int
) -> Array:
    """Return the entries for all items, in order. Each thread gets a filler, with its own scratch space."""
    batches: dict[int, Array] = {}

    def fill(start: int, stop: int) -> None:
        filler = new_filler()
        while start < stop:
            buffer = np.empty(capacity, dtype)
            following, count = filler(start, stop, buffer)
            # As bytes, records are copied many times faster.
            batches[start], start = buffer[:count].view(np.uint8).copy(), following

    in_halves(fill, items, work=work)
    return np.concatenate([np.empty(0, np.uint8), *(batches[start] for start in sorted(batches))]).view(dtype)
