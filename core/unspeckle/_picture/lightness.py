"""Any picture as it looks, in 8 bits: for deciding and for showing, never for writing back."""

import functools
from typing import Any

import numpy as np

from unspeckle._compiled.jit import frozen
from unspeckle._picture.checks import Picture, full_scale, no_full_scale, palette_colours, srgb_curve
from unspeckle._picture.luma import weigh_rgb
from unspeckle.arrays import Array

# Deep samples are converted this many at a time, so that their float copies stay in the cache.
_CHUNK = 1 << 16


def tone_of(picture: Picture) -> Array:
    """Return (H, W) uint8 lightness, whatever the alpha. It may be the picture's own memory."""
    if picture.palette is not None:
        tones = _luma(_in_8_bits(picture.palette[None], picture.linear))[0]
        return _look_up(tones, picture.pixels[..., 0])
    if picture.colour_channels == 1:
        return np.ascontiguousarray(_in_8_bits(picture.pixels[..., 0], picture.linear))
    return _luma(_rgb_first(picture))


def opacity_of(picture: Picture) -> Array | None:
    """Return (H, W) uint8 opacity, or None for a picture that has no alpha."""
    if picture.palette is not None and picture.palette[:, 3].min() < 255:
        return np.ascontiguousarray(palette_colours(picture.palette, picture.pixels)[..., 3])
    return np.ascontiguousarray(_in_8_bits(picture.pixels[..., -1], linear=False)) if picture.alpha else None


def colours_of(picture: Picture) -> Array:
    """Return (H, W, 1) grey or (H, W, 3) RGB as uint8, whatever the alpha. It may be a view."""
    if picture.palette is not None:
        return _look_up(_in_8_bits(picture.palette[:, :3], picture.linear), picture.pixels[..., 0])
    return _rgb_first(picture)[..., : min(picture.colour_channels, 3)]


def _rgb_first(picture: Picture) -> Array:
    samples = _in_8_bits(picture.pixels, picture.linear)
    if picture.colour_channels < 4:
        return samples
    paper = 255 - samples
    rgb: Array = (paper[..., :3] * paper[..., 3:].astype(np.uint16) + 127) // 255
    return rgb.astype(np.uint8)


def _luma(samples: Array) -> Array:
    tones = np.empty(samples.shape[:2], np.uint8)
    weigh_rgb(frozen(np.ascontiguousarray(samples).reshape(-1)), samples.shape[2], tones.reshape(-1))
    return tones


def _look_up(table: Array, indices: Array) -> Array:
    flat = indices.reshape(-1)
    found = np.empty((len(flat), *table.shape[1:]), np.uint8)
    for start in range(0, len(flat), _CHUNK):
        table.take(flat[start : start + _CHUNK], axis=0, out=found[start : start + _CHUNK], mode="clip")
    return found.reshape(indices.shape + table.shape[1:])


@functools.cache
def _table_for(dtype: np.dtype[Any], linear: bool) -> Array:
    """The 8-bit value of every bit pattern of a type of up to 16 bits."""
    samples = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)
    with np.errstate(invalid="ignore"):
        light = np.nan_to_num(samples.astype(np.float64) / (full_scale(dtype) or 1)).clip(0, 1)
    table: Array = np.rint(255 * (srgb_curve(light) if linear else light))
    return table.astype(np.uint8)


def _in_8_bits(samples: Array, linear: bool) -> Array:
    white = full_scale(samples.dtype)
    if white is None:
        raise no_full_scale(samples.dtype, "this filter")
    if samples.dtype == bool:
        tones: Array = -(samples.view(np.uint8) != 0).view(np.uint8)
        return tones
    if samples.dtype == np.uint8 and not linear:
        return samples
    if samples.dtype.kind == "u" and not linear:
        top_bytes = np.empty(samples.shape, np.uint8)
        return np.right_shift(samples, 8 * samples.itemsize - 8, out=top_bytes, casting="unsafe")
    if samples.dtype == np.float16 or (linear and samples.itemsize <= 2):
        return _look_up(_table_for(samples.dtype, linear), samples.view(f"u{samples.itemsize}"))
    flat = samples.reshape(-1)
    converted = np.empty(len(flat), np.uint8)
    top = 65535 if linear else 255
    for start in range(0, len(flat), _CHUNK):
        with np.errstate(over="ignore"):
            scaled = np.multiply(flat[start : start + _CHUNK], top / white, dtype=np.float32)
        # Unlike clip, fmax and fmin turn a NaN into a number.
        np.fmin(np.fmax(scaled + 0.5, 0, out=scaled), top, out=scaled)
        converted[start : start + _CHUNK] = (
            _table_for(np.dtype(np.uint16), True).take(scaled.astype(np.intp)) if linear else scaled
        )
    return converted.reshape(samples.shape)
