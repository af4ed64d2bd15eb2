"""Read any picture as a mask of two tones, and write a changed mask back into the picture."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._compiled.jit import frozen
from unspeckle._mask.soft_edges import plan_repaint
from unspeckle._picture.checks import Picture, check_picture, full_scale
from unspeckle._picture.differences import list_differences
from unspeckle._picture.levels import at_full_scale
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle._picture.two_values import TwoValues, byte_range, find_two_values
from unspeckle.arrays import Array
from unspeckle.parameters import CHANNEL, FOREGROUND


class MaskChoice(NamedTuple):
    # "tone" or "alpha".
    channel: str
    # "light" or "dark". In alpha, light is opaque.
    foreground: str

    @property
    def objects(self) -> str:
        """The foreground as users would call it."""
        if self.channel == "tone":
            return self.foreground
        return "opaque" if self.foreground == "light" else "transparent"


class ThresholdedMask(NamedTuple):
    # Pixels that hold no data are `withheld` in it, and show some other pixel's value.
    picture: Picture
    choice: MaskChoice
    # (H, W) uint8: `on` where the picture is light, and 0 where it is dark.
    light: Array
    on: int
    # What was thresholded; None if the picture holds only zero and one other value.
    tones: Array | None

    def with_no_data_as(self, side: bool, light: Array) -> Array:
        """No data counts as the side that is being removed, so that it never makes a pixel flip."""
        no_data = self.picture.withheld
        return light if no_data is None else np.where(no_data, np.uint8(self.on * side), light)


def describe_mask(
    mask: ArrayLike, *, foreground: str = "light", channel: str = "auto", **layout: Any
) -> MaskChoice:
    """Say what "auto" means for this picture. `layout` is for `check_picture`."""
    return threshold_mask(check_picture(mask, **layout), foreground, channel).choice


def read_mask(mask: ArrayLike, *, foreground: str = "light", channel: str = "auto", **layout: Any) -> Array:
    """Return an (H, W) bool array that is True on the foreground, and masked where there is no data."""
    read = threshold_mask(check_picture(mask, **layout), foreground, channel)
    found: Array = read.light != 0 if read.choice.foreground == "light" else read.light == 0
    return found if read.picture.withheld is None else np.ma.MaskedArray(found, read.picture.withheld)


def threshold_mask(picture: Picture, foreground: str, channel: str) -> ThresholdedMask:
    """Cut the picture halfway between its darkest and its lightest tone."""
    foreground, channel = FOREGROUND.check(foreground), CHANNEL.check(channel)
    picture = picture.with_no_data_covered()
    two_valued = _zero_and_one_other(picture) if channel != "alpha" else None
    if two_valued is not None:
        (light, on, _), channel, tones = two_valued, "tone", None
    else:
        tones, channel = _choose_tones(at_full_scale(_on_known_scale(picture)), channel)
        darkest, _, lightest = byte_range(frozen(tones.reshape(-1)))
        halfway = (darkest + lightest + 1) // 2 if darkest < lightest else 128
        light, on = (tones >= halfway).view(np.uint8), 1
    if foreground == "auto":
        foreground = "dark" if channel == "tone" and _has_light_border(light, picture.withheld) else "light"
    return ThresholdedMask(picture, MaskChoice(channel, foreground), light, on, tones)


def write_back(mask: ThresholdedMask, light: Array, original: Picture) -> Array:
    """Return the pixels of the picture that was read as `mask`, changed to match a changed `mask.light`."""
    result = _repaint(mask, light)
    if mask.picture.withheld is not None:
        np.copyto(result, original.pixels, where=mask.picture.withheld[..., None])
    return result


def _repaint(mask: ThresholdedMask, light: Array) -> Array:
    pixels = mask.picture.pixels
    if mask.tones is None and pixels.itemsize == 1:
        return light.view(pixels.dtype).reshape(pixels.shape)
    result, flipped = pixels.copy(), list_differences(mask.light, light)
    if not len(flipped):
        return result
    old, new = pixels.reshape(light.size, -1), result.reshape(light.size, -1)
    if mask.tones is None:
        value = old[mask.light.argmax(), 0] or full_scale(pixels.dtype) or 1
        new[flipped, 0] = np.where(light.reshape(-1)[flipped], value, 0)
        return result
    ordinary = _ordinary_tones(mask.tones, mask)
    targets, sources = plan_repaint(mask.tones, light, flipped, ordinary, mask.picture.withheld)
    stranded = sources < 0
    if stranded.any():
        sources[stranded] = np.where(light.flat[targets[stranded]], mask.tones.argmax(), mask.tones.argmin())
    # Alpha changes only where it is the mask.
    channels = slice(mask.picture.colour_channels if mask.choice.channel == "tone" else None)
    new[targets, channels] = old[sources, channels]
    return result


def _zero_and_one_other(picture: Picture) -> TwoValues | None:
    """Such a picture is a mask as it stands."""
    pixels = picture.pixels
    if pixels.size and (pixels.shape[2] > 1 or picture.palette is not None):
        return None
    two = find_two_values(pixels)
    if two is None or any(two.values[0].tobytes()):
        return None
    return two if two.values[1, 0] > 0 or pixels.dtype.kind != "f" or not two.flags.any() else None


def _on_known_scale(picture: Picture) -> Picture:
    """Masks often hold 0 to 255 in a type whose white is elsewhere, or has none."""
    pixels = picture.pixels
    if picture.palette is not None or pixels.dtype in (bool, np.uint8):
        return picture
    if pixels.dtype.kind == "f":
        # A few values above 1 are highlights.
        high = 0 if picture.linear else np.count_nonzero(pixels > 1.5)
        unscaled = bool(high and 2 * high > np.count_nonzero(pixels > 0))
    else:
        unscaled = full_scale(pixels.dtype) is None or pixels.max() <= 255
    if not unscaled:
        return picture
    white = float(np.max(pixels, where=np.isfinite(pixels), initial=1))
    return picture._replace(pixels=np.divide(pixels, white, dtype=np.float32))


def _choose_tones(picture: Picture, channel: str) -> tuple[Array, str]:
    opacity = opacity_of(picture) if channel != "tone" else None
    if opacity is not None and (channel == "alpha" or opacity.min() < 128 <= opacity.max()):
        return opacity, "alpha"
    if channel == "alpha":
        raise ValueError("the mask is said to be in alpha, but the picture has no alpha: choose tone or auto")
    return tone_of(picture, halves_up=True), "tone"


def _has_light_border(light: Array, no_data: Array | None) -> bool:
    if no_data is not None:
        # The border is that of the data.
        held = np.pad(~no_data, 1)
        border = light[~no_data & ~(held[:-2, 1:-1] & held[2:, 1:-1] & held[1:-1, :-2] & held[1:-1, 2:])]
        return bool(2 * np.count_nonzero(border) > border.size)
    inside = light[1:-1, 1:-1]
    sides = (light[0], light[-1], light[1:-1, 0], light[1:-1, -1]) if inside.size else (light,)
    return bool(2 * sum(map(np.count_nonzero, sides)) > light.size - inside.size)


def _ordinary_tones(tones: Array, mask: ThresholdedMask) -> tuple[int, int]:
    """How light plain dark pixels get, and how dark plain light ones: beyond that is soft edge."""
    sample = np.s_[:: tones.shape[0] // 256 + 1, :: tones.shape[1] // 256 + 1]
    held = ... if mask.picture.withheld is None else ~mask.picture.withheld[sample]
    tones, dark = tones[sample][held], mask.light[sample][held] == 0
    return _top_of_grain(tones[dark]), 255 - _top_of_grain(255 - tones[~dark])


def _top_of_grain(dark_tones: Array) -> int:
    # Soft edges add light tones only, so the grain is measured on the darker ones.
    counts = np.bincount(dark_tones, minlength=256).cumsum()
    low, quarter = np.searchsorted(counts, [0.02 * counts[-1], 0.25 * counts[-1]])
    return int(low + 5 * (quarter - low))
