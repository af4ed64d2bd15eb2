"""Tell a picture that holds only two values."""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import differing_pixels, pixel_grid, write_flags
from unspeckle._compiled.instructions import at, trailing_zeros, wide
from unspeckle._compiled.jit import kernel
from unspeckle._compiled.runs import flat_bytes
from unspeckle._picture.checks import Picture, palette_colours
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle.arrays import Array


class TwoValues(NamedTuple):
    # (H, W) uint8: 0 for the first value and `on` for the second. It may be the picture's own memory.
    flags: Array
    on: int
    # (2, channels). Zero comes first, if it is one of them or the picture has only one.
    values: Array


def two_tones(picture: Picture) -> Array | None:
    """For an opaque picture of at most two colours, return (H, W) uint8: 255 for the lighter, else 0.

    It may be the picture's own memory. Pixels without data get either tone.
    """
    picture = picture.with_no_data_covered()
    two = find_two_values(picture.pixels)
    if two is None and picture.palette is not None:
        # Several indices may have one colour. Two rows are enough to refuse most pictures.
        rows = picture._replace(pixels=picture.pixels[:: len(picture.pixels) // 2 + 1])
        if find_two_values(_as_rgba(rows).pixels) is not None:
            picture = _as_rgba(picture)
            two = find_two_values(picture.pixels)
    if two is None:
        return None
    pair = picture._replace(pixels=two.values[None], withheld=None)
    opacity = opacity_of(pair)
    if opacity is not None and (opacity[0, 1] < 255 or (opacity[0, 0] < 255 and not two.flags.all())):
        return None
    plain = picture.palette is None and picture.colour_channels == 1
    first, second = two.values[:, 0] if plain else tone_of(pair)[0]
    if first <= second and two.on == 255:
        return two.flags
    tones: Array = np.negative((two.flags == 0 if first > second else two.flags != 0).view(np.uint8))
    return tones


def _as_rgba(indexed: Picture) -> Picture:
    assert indexed.palette is not None
    return indexed._replace(pixels=palette_colours(indexed.palette, indexed.pixels), palette=None, alpha=True)


def find_two_values(pixels: Array) -> TwoValues | None:
    """Split contiguous (H, W, channels) pixels that have at most two patterns of bits. Others give None."""
    (data, depth), shape = flat_bytes(pixels), pixels.shape[:2]
    if depth == 1 or not pixels.size:
        _, least, greatest = byte_range(data)
        if least >= greatest or pixels.dtype == bool:
            on = (greatest if least >= greatest else 0) or (255 if pixels.dtype == np.uint8 else 1)
            flags = data if least >= greatest else (data != 0).view(np.uint8)
            values = np.array([[0], [on]], np.uint8).repeat(pixels.shape[2], 1).astype(pixels.dtype)
            return TwoValues(flags.reshape(shape), on, values)
    flags = np.empty(len(data) // depth, np.uint8)
    other = _flag_other_value(data, depth, flags)
    if other < 0:
        return None
    values = pixels.reshape(len(flags), -1)[[0, other]]
    if not other:
        values[0] = 0
        flags[:] = 255 * any(values.tobytes())
    elif not any(values[1].tobytes()):
        values, flags = values[::-1], np.invert(flags, out=flags)
    return TwoValues(flags.reshape(shape), 255, values)


@kernel
def _flag_other_value(data: Array, depth: int, flags: Array) -> int:
    """Write 255 where a pixel differs from the first. Return the first such, or 0; -1 on a third value."""
    grid, next_pixels = pixel_grid(depth), data[depth:]
    other = side = 0
    for first in range(0, len(flags), 64):
        # Only a pixel that differs from the one before needs a look, and it must be the other of the two.
        ends, word = differing_pixels(data, next_pixels, first, depth, grid), side
        while ends:
            place = trailing_zeros(ends)
            ends &= ends - 1
            pixel, side, word = first + place + 1, ~side, word ^ (-2 << place)
            other = other or pixel
            for byte in range(depth):
                if data[at(pixel * depth + byte)] != data[at((other & side) * depth + byte)]:
                    return -1
        write_flags(flags, first, word, 0, 255)
    return other


@kernel
def byte_range(samples: Array) -> tuple[int, int, int]:
    """The least of flat uint8 samples, the least that is not 0 (256 if none), and the greatest."""
    least = least_below = np.uint8(255)
    greatest = np.uint8(0)
    for index in range(len(samples)):
        least = min(least, samples[index])
        least_below = min(least_below, np.uint8((samples[index] - 1) & 255))
        greatest = max(greatest, samples[index])
    return wide(least), wide(least_below) + 1, wide(greatest)
