"""Give each run of a picture a colour number, and say how the merge is to compare such numbers."""

import functools
import math
from typing import NamedTuple

import numpy as np

from unspeckle._compiled.runs import NO_COLOUR, Runs, list_first_pixels, mark_margins
from unspeckle._despeckle import colour_distance as colours
from unspeckle._despeckle.colour_distance import TRANSPARENT, ColourMetric, number_colours
from unspeckle._picture.checks import Picture, full_scale, no_full_scale, palette_colours, srgb_curve
from unspeckle._picture.no_data import find_nans
from unspeckle.arrays import Array

_NO_TABLE = np.empty((0, 0))


class ColourScale(NamedTuple):
    metric: ColourMetric
    # The difference between black and white in one channel, if known.
    white: float | None

    def limit(self, tolerance: int) -> float:
        """Turn a tolerance of 0 to 255 into the metric's sum of squares."""
        if tolerance >= 255 or self.white is None:
            return math.inf
        if self.metric.form == colours.FLOAT_TABLE:
            return self.metric.channels * (tolerance * self.white / 255) ** 2
        return float(self.metric.channels * (tolerance * int(self.white) // 255) ** 2)


def number_by_colour(picture: Picture, runs: Runs) -> ColourScale:
    """Replace `runs.colour` by numbers that are equal where the picture's colours are."""
    pixels, channels = picture.pixels, picture.colour_channels
    if picture.palette is not None and not picture.linear and pixels.itemsize == 1:
        # A run's number so far is its index, and 256 times its alpha.
        entries = _all_pixels(pixels.shape[2])
        rgba = palette_colours(picture.palette, entries)
        _look_up(runs, _packed(rgba.view("<u4")[:, 0].copy()))
        return _packed_scale(3, alpha=picture.alpha or bool(picture.palette[:, 3].min() < 255))
    if pixels.dtype == bool and pixels.shape[2] == 1:
        # Pillow's bool arrays hold 255 for True.
        np.multiply(runs.colour != 0, np.uint32(255), out=runs.colour)
        mark_margins(runs)
        return _packed_scale(1, alpha=False)
    if pixels.dtype != np.uint8 or picture.linear or channels == 4:
        return _tabled_scale(picture, runs)
    if picture.alpha:
        if channels == 1:
            runs.colour[:] = runs.colour & 255 | runs.colour >> 8 << 24
        _packed(runs.colour)
        mark_margins(runs)
    return _packed_scale(channels, alpha=picture.alpha)


def number_by_label(picture: Picture, runs: Runs) -> ColourScale:
    """Replace `runs.colour` by small numbers, one for each label."""
    if picture.pixels.dtype == np.uint8 and picture.pixels.shape[2] == 1:
        labels = _all_pixels(1)
    else:
        labels = _number_distinct_pixels(picture, runs)
    _withdraw_nans(runs, labels)
    return ColourScale(ColourMetric(colours.LABEL_NUMBERS, 0, np.empty((len(labels), 0))), None)


@functools.cache
def _all_pixels(channels: int) -> Array:
    """Every uint8 pixel of one or two channels, in the order of their numbers."""
    return np.arange(256**channels, dtype=f"<u{channels}").view(np.uint8).reshape(-1, channels)


def _packed(rgba: Array) -> Array:
    """Turn RGBA numbers into packed ones, in place. All transparent colours become one."""
    rgba ^= np.uint32(TRANSPARENT)
    return np.minimum(rgba, np.uint32(TRANSPARENT), out=rgba)


def _packed_scale(channels: int, *, alpha: bool) -> ColourScale:
    if alpha:
        return ColourScale(ColourMetric(colours.PACKED_WITH_ALPHA, channels, _NO_TABLE), 255 * 255)
    return ColourScale(ColourMetric(colours.PACKED_OPAQUE, channels, _NO_TABLE), 255)


def _look_up(runs: Runs, numbers: Array) -> None:
    runs.colour[:] = numbers.take(runs.colour, mode="clip")
    mark_margins(runs)


def _withdraw_nans(runs: Runs, samples: Array) -> None:
    """Keep the colours with a NaN from being taken or given."""
    if (nans := find_nans(samples[None])) is not None:
        _look_up(runs, np.where(nans[0], np.uint32(NO_COLOUR), np.arange(len(samples), dtype=np.uint32)))


def _number_distinct_pixels(picture: Picture, runs: Runs) -> Array:
    """Number the runs by colour, from 0. Return the samples of each colour."""
    list_first_pixels(runs, runs.colour)
    samples = picture.pixels.reshape(-1, picture.pixels.shape[2]).take(runs.colour, axis=0)
    if picture.palette is not None:
        samples = palette_colours(picture.palette, samples)
    if picture.alpha or picture.palette is not None:
        hidden = np.flatnonzero(samples[:, -1] == 0)
        samples[hidden[~np.isnan(samples[hidden]).any(axis=1)]] = 0
    if samples.dtype.kind == "f":
        # Minus zero is the same colour as zero.
        bits = samples.view(f"u{samples.itemsize}")
        bits[bits == 1 << (8 * samples.itemsize - 1)] = 0
    elif samples.dtype == bool:
        samples = samples.view(np.uint8) != 0
    firsts = number_colours(samples, runs.colour)
    mark_margins(runs)
    return samples.take(firsts, axis=0)


def _tabled_scale(picture: Picture, runs: Runs) -> ColourScale:
    samples = _number_distinct_pixels(picture, runs)
    alpha = picture.alpha or picture.palette is not None
    channels = samples.shape[1] - alpha
    white = full_scale(samples.dtype)
    if white is None and picture.linear:
        raise no_full_scale(samples.dtype, "linear=True")
    with np.errstate(invalid="ignore"):
        table = samples.astype(np.float64)
    _withdraw_nans(runs, samples)
    exact = samples.dtype.kind == "u" and samples.itemsize <= 2
    colour, opacity = table[:, :channels], table[:, channels:]
    if white is not None and picture.linear:
        with np.errstate(invalid="ignore"):
            colour[:] = srgb_curve(colour / white) * (opacity if alpha else white)
    elif white is not None and alpha and exact:
        colour *= opacity
        opacity *= white
        return ColourScale(ColourMetric(colours.EXACT_TABLE, channels, table), white * white)
    elif alpha:
        with np.errstate(invalid="ignore", over="ignore"):
            colour *= opacity / (white or max(opacity.max(), 1))
    if alpha and samples.dtype.kind == "f":
        # Infinity times zero.
        table[np.isnan(table)] = 0
    return ColourScale(ColourMetric(colours.FLOAT_TABLE, channels, table), white)
