"""PNG's chunks, and the samples and metadata in them."""

import logging
import struct
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.metadata import EXIF_PREFIX
from unspeckle.files.page import Metadata
from unspeckle.files.samples import pack_rows, per_inch, per_metre, unpack_rows
from unspeckle.files.source import Data, take

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_SHAPING_CHUNKS = (b"tRNS", b"acTL", b"fcTL", b"fdAT")
_HEX_EXIF_KEYWORD = b"Raw profile type exif"
XMP_KEYWORD, COMMENT_KEYWORD = b"XML:com.adobe.xmp", b"Comment"
# Each interlacing pass: first row, row step, first column, column step.
_ADAM7 = ((0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1))
_LARGEST_METADATA = 1 << 26

# libpng says this of every interlaced file, and then reads it correctly.
logging.getLogger("imagecodecs").addFilter(lambda record: "Interlace handling" not in record.getMessage())


class PngChunk(NamedTuple):
    kind: bytes
    body: bytes

    def pack(self) -> bytes:
        checksum = zlib.crc32(self.body, zlib.crc32(self.kind))
        return b"".join((len(self.body).to_bytes(4), self.kind, self.body, checksum.to_bytes(4)))


class PngHeader(NamedTuple):
    width: int
    height: int
    bits: int
    colour_type: int
    interlaced: int = 0

    @classmethod
    def read(cls, data: Data) -> "PngHeader":
        if take(data, 12, 4) == b"CgBI":
            raise ImageError("this is Apple's CgBI variant of PNG; export it as a standard PNG")
        (kind, body), _ = next(read_chunks(data))
        if kind != b"IHDR" or len(body) != 13 or any(body[10:12]):
            raise DamagedError("its header makes no sense")
        return cls(*struct.unpack(">IIBBxxB", body))

    def chunk(self) -> PngChunk:
        return PngChunk(b"IHDR", struct.pack(">IIBBxxB", *self))


def read_chunks(data: Data) -> Iterator[tuple[PngChunk, bool]]:
    """Each with whether it is sound. Viewers pass over a damaged one that has no bearing on the pixels."""
    position, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        size, kind = struct.unpack(">I4s", take(data, position, 8))
        body = take(data, position + 8, size)
        sound = zlib.crc32(body, zlib.crc32(kind)).to_bytes(4) == take(data, position + 8 + size, 4)
        if not sound and (not kind[:1].islower() or kind in _SHAPING_CHUNKS):
            raise DamagedError(f"its {kind.decode('latin-1')!a} chunk fails its checksum")
        yield PngChunk(kind, body), sound
        position += 12 + size


def decode_samples(header: PngHeader, stream: bytes) -> Array:
    """The samples as stored. The decoder is shown grey in place of indices, so that it expands nothing."""
    shown = header._replace(colour_type=GREY) if header.colour_type == PALETTE else header
    packed = header.bits < 8 and not header.interlaced
    if packed:  # Row filters work on whole bytes, so this is the same, and several times faster.
        shown = shown._replace(width=-(-header.width * header.bits // 8), bits=8)
    chunks = (shown.chunk(), PngChunk(b"IDAT", stream), PngChunk(b"IEND", b""))
    samples = imagecodecs.png_decode(SIGNATURE + b"".join(chunk.pack() for chunk in chunks))
    if packed:
        return unpack_rows(samples, header.bits, header.width)
    return samples >> (8 - header.bits) if header.bits < 8 else samples


def encode_samples(header: PngHeader, samples: Array) -> bytes:
    passes = (
        [samples[y::down, x::across] for y, down, x, across in _ADAM7] if header.interlaced else [samples]
    )
    return bytes(
        imagecodecs.deflate_encode(b"".join(_filter_rows(header, part) for part in passes if part.size))
    )


def _filter_rows(header: PngHeader, samples: Array) -> bytes:
    """Smooth tones pack best as differences from the row above; indices and flat tones as they are."""
    rows = pack_rows(samples, header.bits)
    plain = np.pad(rows, ((0, 0), (1, 0)))
    if header.bits < 8 or header.colour_type == PALETTE:
        return plain.tobytes()
    step = samples[0, 0].nbytes
    from_left, from_above = plain.copy(), plain.copy()
    from_left[:, 0], from_above[:, 0] = 1, 2
    from_left[:, 1 + step :] -= rows[:, :-step]
    from_above[1:, 1:] -= rows[:-1]
    return min((plain, from_left, from_above), key=_packed_size_of_sample).tobytes()


def _packed_size_of_sample(rows: Array) -> int:
    bands = rows[np.arange(len(rows)) % 128 < 8]
    return len(imagecodecs.deflate_encode(bands.tobytes(), level=1))


def read_metadata(chunks: list[PngChunk]) -> tuple[Metadata, list[PngChunk]]:
    """With the chunks that cannot be made out, which viewers pass over too."""
    found: dict[str, Any] = {}
    unreadable = []
    for chunk in chunks:
        try:
            found |= _read_fields(chunk)
        except (ValueError, IndexError, struct.error, zlib.error):
            unreadable.append(chunk)
    exif = found.pop("old_exif", b"")
    return Metadata(**{"exif": exif, **found}), unreadable


def _read_fields(chunk: PngChunk) -> dict[str, Any]:
    keyword, _, rest = chunk.body.partition(b"\0")
    if chunk.kind == b"pHYs":
        across, down, in_metres = struct.unpack(">IIB", chunk.body)
        return {"dpi": per_inch(across, down) if in_metres else None}
    if chunk.kind == b"iCCP":
        return {"icc": _inflate(rest[1:])}
    if chunk.kind == b"eXIf":
        return {"exif": chunk.body.removeprefix(EXIF_PREFIX)}
    if chunk.kind not in TEXT_CHUNKS or keyword not in (XMP_KEYWORD, COMMENT_KEYWORD, _HEX_EXIF_KEYWORD):
        return {}
    if chunk.kind == b"iTXt":
        text = rest[2:].split(b"\0", 2)[-1]
        text = _inflate(text) if rest[0] else text
    else:
        text = (_inflate(rest[1:]) if chunk.kind == b"zTXt" else rest).decode("latin-1").encode()
    if keyword == _HEX_EXIF_KEYWORD:
        # Before PNG had a chunk for EXIF, ImageMagick and GIMP put it in a text, as hex after three words.
        return {"old_exif": bytes.fromhex(b"".join(text.split()[2:]).decode()).removeprefix(EXIF_PREFIX)}
    return {"xmp" if keyword == XMP_KEYWORD else "comment": text}


def _inflate(packed: bytes) -> bytes:
    return zlib.decompressobj().decompress(packed, _LARGEST_METADATA)


def metadata_chunks(metadata: Metadata) -> Iterator[PngChunk]:
    if metadata.icc:
        yield PngChunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc))
    if metadata.dpi:
        yield PngChunk(b"pHYs", struct.pack(">IIB", *per_metre(metadata.dpi), 1))
    if metadata.exif:
        yield PngChunk(b"eXIf", metadata.exif)
    for keyword, text in ((XMP_KEYWORD, metadata.xmp), (COMMENT_KEYWORD, metadata.comment)):
        if text:
            yield PngChunk(b"iTXt", keyword + bytes(5) + text.rstrip(b"\0"))
