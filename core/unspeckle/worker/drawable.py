"""A drawable's pixels, and what a filter may make of them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import unspeckle
from unspeckle._picture.changes import prevailing_tone
from unspeckle._picture.checks import MAX_PIXELS, check_picture
from unspeckle._picture.differences import list_differences
from unspeckle._picture.where import confine
from unspeckle.parameters import MASK, SELECTION, Filter
from unspeckle.worker import headers
from unspeckle.worker.image_selection import ImageSelection
from unspeckle.worker.texture import Texture, measure_texture

Settings = dict[str, Any]
# Flat indices of pixels.
Places = NDArray[np.integer]


class Drawable:
    def __init__(self, request: headers.Header, payload: bytes, selection: ImageSelection | None) -> None:
        self._source = request, payload
        channels = headers.number(request, "channels", 1, 4)
        self.pixels = headers.samples(request, payload, channels)
        self.height, self.width = self.pixels.shape[:2]
        self.x, self.y = (headers.number(request, name, -MAX_PIXELS, MAX_PIXELS) for name in "xy")
        self.identity = headers.field(request, "identity", int)
        self.is_mask = headers.field(request, "is_mask", bool)
        self.locked = headers.numbers(request, "locked", 0, channels - 1)
        self.has_alpha = channels % 2 == 0
        self.alpha_is_locked = self.has_alpha and channels - 1 in self.locked
        palette = headers.numbers(request, "palette", 0, 255)
        self.layout: dict[str, Any] = {
            # babl calls masks linear, but their values are coverage, not light.
            "linear": headers.field(request, "linear", bool) and not self.is_mask,
            "palette": np.array(palette, np.uint8).reshape(-1, 3) if palette else None,
        }
        self.where = selection.coverage(self.pixels.shape, self.x, self.y) if selection else None

    @cached_property
    def texture(self) -> Texture:
        return measure_texture(self.pixels, self.layout)

    @cached_property
    def prevailing_tone(self) -> int:
        return prevailing_tone(self.pixels, **self.layout)

    def is_same_as(self, other: "Drawable") -> bool:
        return self._source == other._source and np.array_equal(self.where, other.where)  # type: ignore[arg-type]

    def resolve(self, settings: Settings) -> Settings:
        """In a mask, light is the foreground however much of the border it holds."""
        if self.is_mask and settings.get("foreground") == "auto":
            return {**settings, "foreground": "light"}
        return settings

    def objects(self, declared: Filter, settings: Settings) -> str | None:
        """Which parts Denoise Mask takes for the objects: "light", "dark" or "opaque"."""
        if declared is not MASK:
            return None
        from unspeckle._mask.thresholding import describe_mask

        choices = {name: settings[name] for name in ("foreground", "channel")}
        return describe_mask(self.pixels, **choices, **self.layout).objects

    def filtered(self, declared: Filter, settings: Settings) -> NDArray[Any]:
        """The pixels as GIMP will have them once the filter is applied."""
        context = {} if declared is SELECTION else {**self.layout, "where": self.where}
        result: NDArray[Any] = getattr(unspeckle, declared.function)(self.pixels, **settings, **context)
        return self._with_locks(self.pixels, result)

    def permitted(self, places: Places, values: NDArray[Any]) -> tuple[NDArray[Any], Places]:
        """What the selection and the locks leave of new values for some pixels, and which still differ."""
        old, new = as_list(self.pixels)[None, places], values[None].copy()
        if self.where is not None:
            confine(new, check_picture(old, **self.layout), self.where.reshape(-1)[None, places])
        new = self._with_locks(old, new)
        return as_list(new), list_differences(old, new) if len(places) else places

    def _with_locks(self, old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        if self.alpha_is_locked:
            # A speck that cannot turn transparent must not take on the colour hidden around it.
            held = new[..., -1] != old[..., -1]
            new[held] = old[held]
        if self.locked:
            np.atleast_3d(new)[..., self.locked] = np.atleast_3d(old)[..., self.locked]
        return new


def as_list(pixels: NDArray[Any]) -> NDArray[Any]:
    """A view of a contiguous picture as (pixels, channels)."""
    return pixels.reshape(-1, np.atleast_3d(pixels).shape[2])
