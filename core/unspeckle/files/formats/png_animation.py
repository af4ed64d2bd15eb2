"""APNG's frames, as they are displayed."""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.png_chunks import PngChunk, PngHeader, decode_samples
from unspeckle.files.page import Page
from unspeckle.files.samples import top_value, with_channel_axis

_CONTROL = struct.Struct(">IIIIIHHBB")
_CLEAR, _RESTORE = 1, 2


class FrameControl(NamedTuple):
    """An fcTL chunk."""

    sequence: int
    width: int
    height: int
    left: int = 0
    top: int = 0
    delay: int = 0
    delays_per_second: int = 1000
    disposal: int = 0
    blends: int = 0

    def chunk(self) -> PngChunk:
        return PngChunk(b"fcTL", _CONTROL.pack(*self))


def split_frames(chunks: Iterable[PngChunk]) -> list[tuple[FrameControl, list[bytes]]]:
    frames: list[tuple[FrameControl, list[bytes]]] = []
    for kind, body in chunks:
        if kind == b"fcTL":
            frames.append((FrameControl(*_CONTROL.unpack(body)), []))
        elif kind == b"fdAT" and not frames:
            raise DamagedError("a frame has no header")
        elif kind in (b"IDAT", b"fdAT") and frames:
            frames[-1][1].append(body if kind == b"IDAT" else body[4:])
    return frames


def compose_frames(
    header: PngHeader, frames: list[tuple[FrameControl, list[bytes]]], blank: Page
) -> Iterator[Page]:
    """Draw each frame over the last, in the file's own samples. `blank` says what they mean."""
    channels = {2: (3,), 4: (2,), 6: (4,)}.get(header.colour_type, ())
    canvas = np.zeros((header.height, header.width, *channels), np.uint16 if header.bits == 16 else np.uint8)
    clear = _clear_value(blank, canvas)
    canvas[...] = 0 if clear is None else clear
    drawn = np.zeros(canvas.shape[:2], bool)
    for control, stream in frames:
        area = np.s_[control.top : control.top + control.height, control.left : control.left + control.width]
        if drawn[area].shape != (control.height, control.width):
            raise DamagedError("a frame lies outside the picture")
        samples = decode_samples(
            header._replace(width=control.width, height=control.height), b"".join(stream)
        )
        earlier = canvas[area].copy(), drawn[area].copy()
        canvas[area] = _over(samples, canvas[area], blank) if control.blends else samples
        drawn[area] = True
        if clear is None and not drawn.all():
            raise ImageError("the animation shows transparency that its colour type lacks; save it as RGBA")
        duration = 1000 * control.delay / (control.delays_per_second or 100)
        yield blank._replace(pixels=canvas.copy(), duration=duration, origin=control)
        if control.disposal == _CLEAR:
            canvas[area], drawn[area] = 0 if clear is None else clear, False
        elif control.disposal == _RESTORE:
            canvas[area], drawn[area] = earlier


def _clear_value(blank: Page, canvas: Array) -> int | tuple[int, ...] | None:
    if blank.palette is not None:
        return next((index for index, colour in enumerate(blank.palette) if colour[3:].tolist() == [0]), None)
    return blank.key or (0 if canvas.shape[2:] in ((2,), (4,)) else None)


def _opacity(samples: Array, blank: Page) -> Array:
    if blank.palette is not None:
        return blank.palette[samples, 3] / 255 if blank.palette.shape[1] == 4 else np.ones(samples.shape)
    if blank.key:
        return np.asarray((with_channel_axis(samples) != blank.key).any(axis=2), float)
    if samples.shape[2:] in ((2,), (4,)):
        return samples[..., -1] / top_value(samples.dtype)
    return np.ones(samples.shape[:2])


def _over(upper: Array, lower: Array, blank: Page) -> Array:
    above, below = _opacity(upper, blank), _opacity(lower, blank)
    result = upper.copy()
    result[above == 0] = lower[above == 0]
    mixed = (above > 0) & (above < 1) & (below > 0)
    if not mixed.any():
        return result
    if blank.palette is not None:
        raise ImageError("the animation blends colours that its palette lacks; save it as RGBA")
    above, below = above[mixed, None], (below * (1 - above))[mixed, None]
    colour = (upper[mixed, :-1] * above + lower[mixed, :-1] * below) / (above + below)
    result[mixed] = np.rint(np.hstack([colour, (above + below) * top_value(upper.dtype)]))
    return result
