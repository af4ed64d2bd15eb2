"""WebP: every chunk stays, except those with the pixels, which are always written losslessly."""

import io
import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

import imagecodecs
import numpy as np
from PIL.WebPImagePlugin import WebPImageFile

from unspeckle.files.errors import DamagedError
from unspeckle.files.metadata import EXIF_PREFIX, STALE_CREDENTIALS
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.source import Data, take

_PIXEL_CHUNKS = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
_PORTABLE_CHUNKS = (b"VP8X", b"ANIM", b"ICCP", b"EXIF", b"XMP ", *_PIXEL_CHUNKS)
_ANIMATION, _XMP, _EXIF, _ALPHA, _ICC = 2, 4, 8, 16, 32
_FRAME_HEADER = 16
_REPLACE_CANVAS = b"\2"


class RiffChunk(NamedTuple):
    kind: bytes
    body: bytes

    def pack(self) -> bytes:
        return self.kind + struct.pack("<I", len(self.body)) + self.body + bytes(len(self.body) % 2)


def _read_chunks(data: Data, position: int, end: int) -> Iterator[RiffChunk]:
    while position < end:
        kind, size = struct.unpack("<4sI", take(data, position, 8))
        yield RiffChunk(kind, take(data, position + 8, size))
        position += 8 + size + size % 2


def _canvas_size(first: RiffChunk) -> tuple[int, int]:
    if first.kind == b"VP8X":
        return int.from_bytes(first.body[4:7], "little") + 1, int.from_bytes(first.body[7:10], "little") + 1
    if first.kind == b"VP8L":
        sizes = int.from_bytes(first.body[1:5], "little")
        return (sizes & 0x3FFF) + 1, (sizes >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<HH", first.body, 6)
    return width & 0x3FFF, height & 0x3FFF


def _name(kind: bytes) -> str:
    return f"WebP chunk {kind.decode('latin-1')!r}"


class Reader(ImageReader):
    def read_headers(self) -> None:
        end = 8 + int.from_bytes(self.data[4:8], "little")
        self.chunks, self.trailer = list(_read_chunks(self.data, 12, end)), self.data[end:]
        self.own_parts += ["trailing data"] * bool(self.trailer)
        self.admit(*_canvas_size(self.chunks[0]))
        frames = [body for kind, body in self.chunks if kind == b"ANMF"]
        inner = [kind for frame in frames for kind, _ in _read_chunks(frame, _FRAME_HEADER, len(frame))]
        self.lossy = b"VP8 " in inner or b"VP8 " in dict(self.chunks)
        stills = sum(kind in (b"VP8 ", b"VP8L") for kind, _ in self.chunks)
        if stills != (not frames):
            raise DamagedError(f"it has {stills} pictures besides its {len(frames)} frames")
        self.lost_parts += [f"{_name(kind)} within a frame" for kind in inner if kind not in _PIXEL_CHUNKS]
        self.notes += [STALE_CREDENTIALS] * (b"C2PA" in dict(self.chunks))
        if frames:
            self.animated, self.count = True, len(frames)
            (self.plays,) = struct.unpack_from("<H", dict(self.chunks)[b"ANIM"], 4)
        self.own_parts += [_name(kind) for kind, _ in self.chunks if kind not in _PORTABLE_CHUNKS]

    def pages(self) -> Iterator[Page]:
        bodies = dict(self.chunks)
        exif = bodies.get(b"EXIF", b"").removeprefix(EXIF_PREFIX)
        metadata = Metadata(icc=bodies.get(b"ICCP", b""), exif=exif, xmp=bodies.get(b"XMP ", b""))
        with WebPImageFile(io.BytesIO(self.data[:])) as image:
            for index in range(self.count):
                image.seek(index)
                pixels = np.asarray(image)
                yield Page(pixels, metadata, duration=image.info.get("duration", 0))


class Writer(ImageWriter[tuple[Page, RiffChunk]]):
    def encode(self, page: Page) -> tuple[Page, RiffChunk]:
        file = bytes(imagecodecs.webp_encode(np.ascontiguousarray(page.pixels), lossless=True))
        chunk = RiffChunk(b"VP8L", dict(_read_chunks(file, 12, len(file)))[b"VP8L"])
        if self.source.animated:
            # Whole frames that replace the last: a cleaned one may differ outside its old rectangle.
            place = bytes(6) + _pack_size(page) + round(page.duration).to_bytes(3, "little")
            chunk = RiffChunk(b"ANMF", place + _REPLACE_CANVAS + chunk.pack())
        return page, chunk

    def write(self, stream: IO[bytes], pages: Iterable[tuple[Page, RiffChunk]]) -> None:
        frames = iter(pages)
        page, first = next(frames)
        chunks = self.original.chunks if self.original else self._describe(page)
        split = next(index for index, chunk in enumerate(chunks) if chunk.kind in _PIXEL_CHUNKS)
        after = [chunk for chunk in chunks[split:] if chunk.kind not in _PIXEL_CHUNKS]
        stream.write(b"RIFF\0\0\0\0WEBP")
        for chunk in chain(chunks[:split], [first], (chunk for _, chunk in frames), after):
            stream.write(chunk.pack())
        size = stream.tell() - 8
        stream.write(self.original.trailer if self.original else b"")
        stream.seek(4)
        stream.write(struct.pack("<I", size))

    def _describe(self, page: Page) -> list[RiffChunk]:
        """The chunks for a page from another format, with an empty one where the pixels go."""
        loop = struct.pack("<4xH", min(self.source.plays, 65535)) if self.source.animated else b""
        parts = {
            _ICC: RiffChunk(b"ICCP", page.metadata.icc),
            _ANIMATION: RiffChunk(b"ANIM", loop),
            0: RiffChunk(b"VP8L", b""),
            _EXIF: RiffChunk(b"EXIF", page.metadata.exif),
            _XMP: RiffChunk(b"XMP ", page.metadata.xmp),
        }
        present = {flag: chunk for flag, chunk in parts.items() if chunk.body or not flag}
        flags = sum(present) + _ALPHA * (page.channels == 4)
        return [RiffChunk(b"VP8X", struct.pack("<I", flags) + _pack_size(page)), *present.values()]


def _pack_size(page: Page) -> bytes:
    height, width = map(int, page.pixels.shape[:2])
    return (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little")
