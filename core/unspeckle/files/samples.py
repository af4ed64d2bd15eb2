"""Samples between arrays and rows of bytes, and between depths."""

import imagecodecs
import numpy as np

from unspeckle.arrays import Array

INCHES_PER_METRE = 1 / 0.0254


def pack_rows(samples: Array, bits: int, order: str = ">") -> Array:
    """(H, ...) samples as (H, N) bytes, high bits first, each row starting on a new byte."""
    rows = samples.reshape(len(samples), -1)
    if bits == 1:
        return np.packbits(np.ascontiguousarray(rows), axis=1)
    if bits == 8 * rows.itemsize:
        return np.ascontiguousarray(rows, order + rows.dtype.str[1:]).view(np.uint8)
    packed = imagecodecs.packints_encode(np.ascontiguousarray(rows), bits, runlen=rows.shape[1])
    return np.frombuffer(packed, np.uint8).reshape(len(rows), -1)


def unpack_rows(rows: Array, bits: int, width: int) -> Array:
    """(H, N) bytes as (H, width) unsigned samples, of any depth below 16 bits."""
    if bits == 1:
        return np.unpackbits(rows, axis=1, count=width)
    if bits == 8:
        return rows[:, :width]
    used = rows[:, : -(-width * bits // 8)]
    samples = imagecodecs.packints_decode(
        used.tobytes(), np.uint8 if bits < 8 else np.uint16, bits, runlen=width
    )
    return samples.reshape(len(rows), width)


def top_value(dtype: np.dtype) -> int:
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" else 1


def rescale(samples: Array, old_maximum: int, new_maximum: int) -> Array:
    """Round to another scale. Going to a finer one and back changes nothing."""
    table = (np.arange(old_maximum + 1, dtype=np.uint64) * new_maximum + old_maximum // 2) // old_maximum
    return table.astype(np.min_scalar_type(new_maximum))[samples]


def index_bits(palette: Array, depths: tuple[int, ...]) -> int:
    return next(bits for bits in depths if len(palette) <= 2**bits)


def with_channel_axis(pixels: Array) -> Array:
    return pixels[..., None] if pixels.ndim == 2 else pixels


def without_lone_channel(pixels: Array) -> Array:
    return pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels


def per_metre(dpi: tuple[float, float]) -> tuple[int, int]:
    return round(dpi[0] * INCHES_PER_METRE), round(dpi[1] * INCHES_PER_METRE)


def per_inch(across: int, down: int) -> tuple[float, float] | None:
    """From dots per metre. 11811 means 300, not 299.9994."""
    if across <= 0 or down <= 0:
        return None
    exact = across / INCHES_PER_METRE, down / INCHES_PER_METRE
    whole = round(exact[0]), round(exact[1])
    return whole if per_metre(whole) == (across, down) else exact
