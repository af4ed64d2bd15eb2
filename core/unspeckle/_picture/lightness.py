"""Any picture as it looks, in 8 bits: for deciding and for showing, never for writing back."""

import functools
from typing import Any

import numpy as np

from unspeckle._compiled.jit import frozen
from unspeckle._compiled.threads import in_halves
from unspeckle._picture.checks import Picture, palette_colours, srgb_curve
from unspeckle._picture.levels import levels_of
from unspeckle._picture.luma import weigh_deep_rgb, weigh_rgb
from unspeckle.arrays import Array

# Deep samples are converted this many at a time, so that their float copies stay in the cache.
_CHUNK = 1 << 16


def tone_of(picture: Picture, *, halves_up: bool = False) -> Array:
    """Return (H, W) uint8 lightness, whatever the alpha. It may be the picture's own memory.

    A negative has the opposite tones, unless colours halfway between two tones are all to be rounded up.
    """
    pixels, (black, white, _) = picture.pixels, levels_of(picture)
    if picture.palette is not None:
        tones = _luma(_in_8_bits(picture.palette[None], 0, 255, picture.linear), halves_up)[0]
        return _look_up(tones, pixels[..., 0])
    grey_or_rgb = picture.colour_channels == 3 or pixels.shape[2] == 1
    if pixels.dtype == np.uint16 and grey_or_rgb and white > 1 and not picture.linear:
        return _luma(pixels, halves_up, white.bit_length() - 8)
    if picture.colour_channels == 1:
        return np.ascontiguousarray(_in_8_bits(pixels[..., 0], black, white, picture.linear))
    return _luma(_rgb_first(picture, black, white), halves_up)


def opacity_of(picture: Picture) -> Array | None:
    """Return (H, W) uint8 opacity, or None for a picture that has no alpha."""
    if picture.palette is not None and picture.palette[:, 3].min() < 255:
        return np.ascontiguousarray(palette_colours(picture.palette, picture.pixels)[..., 3])
    if not picture.alpha:
        return None
    return np.ascontiguousarray(_in_8_bits(picture.pixels[..., -1], 0, levels_of(picture).opaque, False))


def colours_of(picture: Picture) -> Array:
    """Return (H, W, 1) grey or (H, W, 3) RGB as uint8, whatever the alpha. It may be a view."""
    if picture.palette is not None:
        return _look_up(_in_8_bits(picture.palette[:, :3], 0, 255, picture.linear), picture.pixels[..., 0])
    return _rgb_first(picture, *levels_of(picture)[:2])[..., : min(picture.colour_channels, 3)]


def _rgb_first(picture: Picture, black: int, white: int) -> Array:
    samples = _in_8_bits(picture.pixels, black, white, picture.linear)
    if picture.colour_channels < 4:
        return samples
    paper = 255 - samples
    rgb: Array = (paper[..., :3] * paper[..., 3:].astype(np.uint16) + 127) // 255
    return rgb.astype(np.uint8)


def _luma(samples: Array, halves_up: bool, shift: int = 0) -> Array:
    tones = np.empty(samples.shape[:2], np.uint8)
    samples, channels = frozen(np.ascontiguousarray(samples)), samples.shape[2]

    def weigh_rows(top: int, bottom: int) -> None:
        rows, row_tones = samples[top:bottom].reshape(-1), tones[top:bottom].reshape(-1)
        if samples.itemsize == 1:
            weigh_rgb(rows, channels, halves_up, row_tones)
        else:
            weigh_deep_rgb(rows, channels, shift, halves_up, row_tones)

    in_halves(weigh_rows, len(tones), work=samples.nbytes)
    return tones


def _look_up(table: Array, indices: Array) -> Array:
    flat = indices.reshape(-1)
    found = np.empty((len(flat), *table.shape[1:]), np.uint8)
    for start in range(0, len(flat), _CHUNK):
        table.take(flat[start : start + _CHUNK], axis=0, out=found[start : start + _CHUNK], mode="clip")
    return found.reshape(indices.shape + table.shape[1:])


@functools.cache
def _table_for(dtype: np.dtype[Any], black: int, white: int, linear: bool) -> Array:
    """The 8-bit value of every bit pattern of a type of up to 16 bits."""
    samples = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)
    with np.errstate(invalid="ignore"):
        light = np.nan_to_num((samples.astype(np.float64) - black) / (white - black)).clip(0, 1)
    table: Array = np.rint(255 * (srgb_curve(light) if linear else light))
    return table.astype(np.uint8)


def _in_8_bits(samples: Array, black: int, white: int, linear: bool) -> Array:
    if samples.dtype == bool:
        tones: Array = -(samples.view(np.uint8) != 0).view(np.uint8)
        return tones
    if samples.dtype == np.uint8 and not linear:
        return samples
    if samples.dtype == np.float16 or (linear and samples.itemsize <= 2):
        return _look_up(_table_for(samples.dtype, black, white, linear), samples.view(f"u{samples.itemsize}"))
    shift = (white - black).bit_length() - 8
    converted = np.empty(samples.shape, np.uint8)
    if samples.dtype.kind == "u" and white == np.iinfo(samples.dtype).max and not linear:
        return np.right_shift(samples, shift, out=converted, casting="unsafe")
    flat = samples.reshape(-1)
    for start in range(0, len(flat), _CHUNK):
        chunk = flat[start : start + _CHUNK]
        if linear:
            chunk = _table_for(np.dtype(np.uint16), 0, 65535, True).take(
                _rescale(chunk, black, white, 65535).astype(np.intp)
            )
        elif samples.dtype.kind == "f" or shift < 0:
            chunk = _rescale(chunk, black, white, 255)
        else:
            chunk = (chunk.clip(black, white) >> shift) - (black >> shift)
        converted.reshape(-1)[start : start + _CHUNK] = chunk
    return converted


def _rescale(samples: Array, black: int, white: int, top: int) -> Array:
    """Return floats whose whole parts run from 0 to `top`."""
    gain = top / (white - black)
    with np.errstate(over="ignore"):
        scaled: Array = np.multiply(samples, gain, dtype=np.float32)
    scaled += 0.5 - black * gain
    # Unlike clip, fmax and fmin turn a NaN into a number.
    return np.fmin(np.fmax(scaled, 0, out=scaled), top, out=scaled)
