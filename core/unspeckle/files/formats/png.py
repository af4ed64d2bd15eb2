"""PNG and APNG: every chunk stays, except those that hold or depend on the old pixels."""

import struct
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import IO, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats import png_chunks as png
from unspeckle.files.formats.png_animation import FrameControl, compose_frames, split_frames
from unspeckle.files.formats.png_chunks import PngChunk, PngHeader
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.samples import index_bits

# With Apple's iDOT, an index into the old pixel data.
_PIXEL_CHUNKS = (b"IDAT", b"fcTL", b"fdAT", b"iDOT")
_PORTABLE_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IEND", b"acTL", b"pHYs", b"iCCP", b"eXIf", *_PIXEL_CHUNKS)
# Registered chunks that are marked unsafe to copy, but that a few repainted pixels leave true.
_TRUE_OF_NEW_PIXELS = b"cHRM gAMA sBIT sRGB cICP mDCV cLLI bKGD hIST sPLT tIME pCAL sCAL sTER".split()
_CHUNK_SIZE = 1 << 20


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.header = PngHeader.read(self.data)
        self.admit(self.header.width, self.header.height)
        if max(self.header.width, self.header.height) > self.format.longest_side:
            raise ImageError(f"PNG is limited to {self.format.longest_side:,} pixels a side; use TIFF")
        found = list(png.read_chunks(self.data))
        self.trailer = self.data[len(png.SIGNATURE) + sum(12 + len(chunk.body) for chunk, _ in found) :]
        self.chunks = [chunk for chunk, sound in found if self._may_copy(chunk, sound)]
        self.metadata, unreadable = png.read_metadata(self.chunks)
        self.own_parts += [f"{_name(chunk)}, which is unreadable" for chunk in unreadable]
        kinds = [kind for kind, _ in self.chunks]
        if b"IDAT" not in kinds:
            raise DamagedError("it has no pixel data")
        self.first_data = kinds.index(b"IDAT")
        self.animated = b"acTL" in kinds
        # A picture for viewers that cannot animate, which is no frame of the animation.
        self.has_poster = self.animated and b"fcTL" not in kinds[: self.first_data]
        if self.animated:
            self.count, self.plays = struct.unpack(">II", dict(self.chunks)[b"acTL"])
            if not 0 < self.count == kinds.count(b"fcTL"):
                raise DamagedError("frames are missing")
        elif b"fdAT" in kinds:
            raise DamagedError("it has frames, but is not marked as an animation")
        self.own_parts += ["the still preview"] * self.has_poster + ["trailing data"] * bool(self.trailer)
        self.own_parts += [_name(chunk) for chunk in self.chunks if not _is_portable(chunk)]

    def _may_copy(self, chunk: PngChunk, sound: bool) -> bool:
        """The case of a chunk's letters tells editors what to do with one that they do not know."""
        known = chunk.kind in (*_PORTABLE_CHUNKS, *_TRUE_OF_NEW_PIXELS)
        if not known and not chunk.kind[:1].islower():
            raise ImageError(f"it cannot be shown without {_name(chunk)}, which is not supported")
        if sound and (known or chunk.kind[3:].islower()):
            return True
        self.lost_parts.append(
            f"{_name(chunk)}, which {'depends on the old pixels' if sound else 'is damaged'}"
        )
        return False

    def pages(self) -> Iterator[Page]:
        header, blank = self.header, self._blank_page()
        if self.animated:
            pages = compose_frames(header, split_frames(self.chunks), blank)
        else:
            stream = b"".join(body for kind, body in self.chunks if kind == b"IDAT")
            pages = iter([blank._replace(pixels=png.decode_samples(header, stream))])
        bilevel = (header.bits, header.colour_type, blank.key) == (1, png.GREY, None)
        for page in pages:
            yield page._replace(pixels=page.pixels.view(bool), maximum=None) if bilevel else page

    def _blank_page(self) -> Page:
        header, bodies = self.header, dict(self.chunks)
        page = Page(np.empty((0, 0)), self.metadata)
        transparency = bodies.get(b"tRNS", b"")
        if header.colour_type == png.PALETTE:
            palette = np.frombuffer(bodies[b"PLTE"], np.uint8).reshape(-1, 3)
            if transparency:
                alpha = np.frombuffer(transparency.ljust(len(palette), b"\xff"), np.uint8, len(palette))
                palette = np.column_stack([palette, alpha])
            return page._replace(palette=palette)
        maximum = 2**header.bits - 1
        if len(transparency) == {png.GREY: 2, png.RGB: 6}.get(header.colour_type):
            page = page._replace(key=tuple((np.frombuffer(transparency, ">u2") & maximum).tolist()))
        return page._replace(maximum=maximum if header.bits < 8 else None)


def _is_portable(chunk: PngChunk) -> bool:
    if chunk.kind in png.TEXT_CHUNKS:
        return chunk.body.partition(b"\0")[0] in (png.XMP_KEYWORD, png.COMMENT_KEYWORD)
    return chunk.kind in _PORTABLE_CHUNKS


def _name(chunk: PngChunk) -> str:
    if chunk.kind in png.TEXT_CHUNKS:
        return "PNG text " + repr(chunk.body[:79].partition(b"\0")[0].decode("latin-1"))
    return f"PNG chunk {chunk.kind.decode('latin-1')!r}"


class PackedFrame(NamedTuple):
    page: Page
    header: PngHeader
    stream: bytes


class Writer(ImageWriter[PackedFrame]):
    def encode(self, page: Page) -> PackedFrame:
        header = self.original.header if self.original else _describe(page)
        return PackedFrame(page, header, png.encode_samples(header, page.pixels))

    def write(self, stream: IO[bytes], pages: Iterable[PackedFrame]) -> None:
        frames = iter(pages)
        first = next(frames)
        original, poster = self.original, bool(self.original and self.original.has_poster)
        if original:
            dropped = _PIXEL_CHUNKS[poster:]
            split = original.first_data + poster * sum(kind == b"IDAT" for kind, _ in original.chunks)
            before = [chunk for chunk in original.chunks[:split] if chunk.kind not in dropped]
            after = [chunk for chunk in original.chunks[split:] if chunk.kind not in dropped]
        else:
            before, after = list(self._opening_chunks(first)), [PngChunk(b"IEND", b"")]
        stream.write(png.SIGNATURE)
        for chunk in chain(before, self._pixel_chunks(chain([first], frames), poster), after):
            stream.write(chunk.pack())
        stream.write(original.trailer if original else b"")

    def _opening_chunks(self, first: PackedFrame) -> Iterator[PngChunk]:
        yield first.header.chunk()
        yield from png.metadata_chunks(first.page.metadata)
        if self.source.animated:
            yield PngChunk(b"acTL", struct.pack(">II", self.source.count, self.source.plays))
        if (palette := first.page.palette) is not None:
            yield PngChunk(b"PLTE", palette[:, :3].tobytes())
            if alpha := palette[:, 3:].tobytes().rstrip(b"\xff"):
                yield PngChunk(b"tRNS", alpha)

    def _pixel_chunks(self, frames: Iterable[PackedFrame], poster: bool) -> Iterator[PngChunk]:
        sequence = count()
        for index, (page, header, data) in enumerate(frames, poster):
            if self.source.animated:
                # Whole frames that replace the last: a cleaned one may differ outside its old rectangle.
                yield FrameControl(
                    next(sequence), header.width, header.height, 0, 0, *self._delay(page)
                ).chunk()
            for start in range(0, len(data), _CHUNK_SIZE):
                part = data[start : start + _CHUNK_SIZE]
                yield (
                    PngChunk(b"fdAT", next(sequence).to_bytes(4) + part) if index else PngChunk(b"IDAT", part)
                )

    def _delay(self, page: Page) -> tuple[int, int]:
        if self.original:
            return page.origin.delay, page.origin.delays_per_second
        per_second = next(rate for rate in (1000, 100, 10, 1) if page.duration * rate < 1000 * 65535)
        return round(page.duration * per_second / 1000), per_second


def _describe(page: Page) -> PngHeader:
    height, width = page.pixels.shape[:2]
    if page.palette is not None:
        return PngHeader(width, height, index_bits(page.palette, (1, 2, 4, 8)), png.PALETTE)
    bits = 1 if page.pixels.dtype == bool else 8 * page.pixels.itemsize
    return PngHeader(width, height, bits, (png.GREY, png.GREY_ALPHA, png.RGB, png.RGBA)[page.channels - 1])


def write_png(stream: IO[bytes], pixels: Array) -> None:
    """A picture of our own, with no metadata."""
    header = _describe(Page(pixels))
    chunks = (header.chunk(), PngChunk(b"IDAT", png.encode_samples(header, pixels)), PngChunk(b"IEND", b""))
    stream.writelines([png.SIGNATURE, *(chunk.pack() for chunk in chunks)])
