"""What the samples of a PDF image mean (ISO 32000-1, 8.6 and 8.9)."""

from typing import Any, NamedTuple

import numpy as np
from pikepdf import Array as PdfArray
from pikepdf import Name, Stream

from unspeckle.arrays import Array
from unspeckle.files.errors import LeftAlone
from unspeckle.files.page import Page
from unspeckle.files.samples import rescale, without_lone_channel

_CHANNELS = {
    "/DeviceGray": 1,
    "/CalGray": 1,
    "/Separation": 1,
    "/DeviceRGB": 3,
    "/CalRGB": 3,
    "/DeviceCMYK": 4,
}


class Colours(NamedTuple):
    bits: int
    # For each channel, whether the samples run the other way than a `Page`'s.
    inverted: tuple[bool, ...]
    # RGB.
    palette: bytes = b""

    @property
    def channels(self) -> int:
        return len(self.inverted)

    @property
    def is_bilevel(self) -> bool:
        return self.bits == self.channels == 1

    def flip(self, samples: Array) -> Array:
        """From (H, W, C) samples to pixels, and back."""
        if not any(self.inverted):
            return samples
        flipped: Array = samples ^ (np.array(self.inverted) * (2**self.bits - 1)).astype(samples.dtype)
        return flipped

    def page(self, samples: Array) -> Page:
        pixels = without_lone_channel(self.flip(samples))
        if self.palette:
            palette = np.frombuffer(self.palette, np.uint8).reshape(-1, 3)
            # Viewers show an index past the end as the last colour.
            used = np.arange(max(len(palette), int(pixels.max()) + 1))
            return Page(pixels.view(np.uint8), palette=palette.take(used, axis=0, mode="clip"))
        maximum = 2**self.bits - 1 if self.bits < 8 and not self.is_bilevel else None
        return Page(pixels, cmyk=self.channels == 4, maximum=maximum)


def is_stencil(image: Stream) -> bool:
    return bool(image.get(Name.ImageMask))


def read_colours(image: Stream) -> Colours:
    """A stencil counts as black on white, whatever it is painted with."""
    space = Name.DeviceGray if is_stencil(image) else image.get(Name.ColorSpace)
    bits = 1 if is_stencil(image) else int(image.get(Name.BitsPerComponent, 8))
    decode = [float(end) for end in image.get(Name.Decode, [])]
    if bits not in (1, 2, 4, 8, 16):
        raise ValueError(f"{bits} bits a sample")
    if _family(space) == "/Indexed" and bits <= 8:
        palette = _read_palette(space)
        if decode:
            indices = np.rint(np.linspace(decode[0], decode[1], 2**bits)).astype(int)
            palette = palette.take(indices, axis=0, mode="clip")
        return Colours(bits, (False,), palette[: 2**bits].tobytes())
    channels, is_ink = _count_channels(space), _family(space) == "/Separation"
    ends = np.reshape(decode[: 2 * channels] or [0, 1] * channels, (channels, 2))
    return Colours(bits, tuple(((ends[:, 0] > ends[:, 1]) ^ is_ink).tolist()))


def _family(space: Any) -> str:
    return str(space[0] if isinstance(space, PdfArray) else space)


def _count_channels(space: Any) -> int:
    channels = int(space[1].N) if _family(space) == "/ICCBased" else _CHANNELS.get(_family(space))
    if channels not in (1, 3, 4):
        raise LeftAlone("colours other than grey, RGB, CMYK or one ink")
    return channels


def _read_palette(space: Any) -> Array:
    _, base, highest, lookup = space
    channels, table = (
        _count_channels(base),
        lookup.read_bytes() if isinstance(lookup, Stream) else bytes(lookup),
    )
    count = min(int(highest) + 1, len(table) // channels)
    colours = np.frombuffer(table, np.uint8, count * channels).reshape(count, channels)
    if channels == 4:
        return rescale((255 - colours[:, :3]).astype(np.int64) * (255 - colours[:, 3:]), 255**2, 255)
    return np.broadcast_to(~colours if _family(base) == "/Separation" else colours, (count, 3))
