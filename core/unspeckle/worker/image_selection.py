"""The selection of the image that the drawables lie on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unspeckle.worker import headers

_Part = tuple[slice, slice]


class ImageSelection:
    def __init__(self, request: headers.Header, payload: bytes) -> None:
        self._shape = headers.shape(request)
        self._dtype = np.dtype(headers.one_of(request, "sample", headers.SAMPLES))
        self._full = 1 if self._dtype.kind == "f" else np.iinfo(self._dtype).max
        self._selection = headers.samples(request, payload) if payload else None
        self._marked: NDArray[Any] | None = None

    def coverage(self, shape: tuple[int, ...], x: int, y: int) -> NDArray[Any] | None:
        """How far each pixel of a picture at (x, y) is selected, as the filters' `where`."""
        if self._selection is None:
            return None
        on_image, on_picture = self._overlap(shape, x, y)
        selected = np.zeros(shape[:2], self._dtype)
        selected[on_picture] = self._selection[on_image]
        inside: NDArray[np.bool_] = selected > 0
        if np.array_equal(inside, selected >= self._full):
            return inside
        return (selected.astype(np.float32) / np.float32(self._full)).clip(0, 1)

    def mark(self, changed: NDArray[np.bool_], x: int, y: int) -> NDArray[Any]:
        """Add a picture's changed pixels to those marked before, and return them all as a selection."""
        if self._marked is None:
            self._marked = np.zeros(self._shape, self._dtype)
        on_image, on_picture = self._overlap(changed.shape, x, y)
        # Feathering carries over, so that applying the filter afterwards gives what it would have now.
        amount = self._full if self._selection is None else self._selection[on_image]
        np.copyto(self._marked[on_image], amount, where=changed[on_picture])
        return self._marked

    def _overlap(self, shape: tuple[int, ...], x: int, y: int) -> tuple[_Part, _Part]:
        def clipped(start: int, length: int, limit: int) -> slice:
            return slice(min(max(start, 0), limit), min(max(start + length, 0), limit))

        height, width = self._shape
        return (
            (clipped(y, shape[0], height), clipped(x, shape[1], width)),
            (clipped(-y, height, shape[0]), clipped(-x, width, shape[1])),
        )
