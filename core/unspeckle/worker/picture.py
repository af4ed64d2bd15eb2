"""A drawable's pixels, and what a filter makes of them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import unspeckle
from unspeckle._picture.checks import MAX_PIXELS
from unspeckle.parameters import SELECTION, Filter
from unspeckle.worker import fields
from unspeckle.worker.canvas import Canvas
from unspeckle.worker.tones import Tones, measure_tones

Settings = dict[str, Any]


class Picture:
    def __init__(self, request: fields.Request, payload: bytes, canvas: Canvas | None) -> None:
        channels = fields.number(request, "channels", 1, 4)
        self.pixels = fields.samples(request, payload, channels)
        self.x, self.y = (fields.number(request, name, -MAX_PIXELS, MAX_PIXELS) for name in "xy")
        self.is_mask = fields.field(request, "is_mask", bool)
        self.locked = fields.numbers(request, "locked", channels - 1)
        self.alpha_is_locked = channels % 2 == 0 and channels - 1 in self.locked
        palette = fields.numbers(request, "palette", 255)
        self.layout: dict[str, Any] = {
            # babl calls masks linear, but their values are coverage, not light.
            "linear": fields.field(request, "linear", bool) and not self.is_mask,
            "palette": np.array(palette, np.uint8).reshape(-1, 3) if palette else None,
        }
        self.where = canvas.coverage(self.pixels.shape, self.x, self.y) if canvas else None

    @cached_property
    def tones(self) -> Tones:
        return measure_tones(self.pixels, self.layout)

    def resolve(self, settings: Settings) -> Settings:
        """In a mask, light is the foreground however much of the border it holds."""
        if self.is_mask and settings.get("foreground") == "auto":
            return {**settings, "foreground": "light"}
        return settings

    def filtered(self, declared: Filter, settings: Settings) -> NDArray[Any]:
        """The pixels as GIMP will have them once the filter is applied."""
        context = {} if declared is SELECTION else {**self.layout, "where": self.where}
        result: NDArray[Any] = getattr(unspeckle, declared.function)(self.pixels, **settings, **context)
        if self.alpha_is_locked:
            # A speck that cannot turn transparent must not take on the colour hidden around it.
            held = result[..., -1] != self.pixels[..., -1]
            result[held] = self.pixels[held]
        if self.locked:
            np.atleast_3d(result)[..., self.locked] = np.atleast_3d(self.pixels)[..., self.locked]
        return result
