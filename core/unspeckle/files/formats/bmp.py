"""BMP: headers, palette and profile stay, around new rows.

Pillow would write every file back with the oldest header, 1, 8 or 24 bits, and no alpha.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import IO, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.samples import (
    index_bits,
    pack_rows,
    per_inch,
    per_metre,
    rescale,
    top_value,
    unpack_rows,
)
from unspeckle.files.source import Data, take

UNCOMPRESSED, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 0, 1, 2, 3, 6
_FILE_HEADER, _OS2_HEADER, _PLAIN_HEADER, _PROFILE_HEADER = 14, 12, 40, 124
# Where in the file these fields are.
_FILE_SIZE, _ROWS_START, _ROWS_SIZE, _MASKS, _COLOUR_SPACE, _PROFILE_START = 2, 10, 34, 54, 70, 126
_EMBEDDED_PROFILE, _SRGB = b"DEBM", b"BGRs"
_RGBA_MASKS = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)


class BmpLayout(NamedTuple):
    width: int
    # Negative if the top row comes first.
    height: int
    bits: int
    compression: int
    masks: tuple[int, ...]
    palette: Array | None
    metadata: Metadata

    @property
    def row_size(self) -> int:
        return (self.width * self.bits + 31) // 32 * 4

    @property
    def row_order(self) -> slice:
        return slice(None, None, -1 if self.height > 0 else 1)


def _field(data: Data | bytearray, position: int) -> int:
    return int.from_bytes(data[position : position + 4], "little")


def _read_layout(data: Data) -> BmpLayout:
    header_size = _field(data, _FILE_HEADER)
    header = take(data, _FILE_HEADER, header_size).ljust(_PROFILE_HEADER, b"\0")
    fields = struct.unpack_from("<4xHH2xH" if header_size == _OS2_HEADER else "<4xii2xH", header)
    width, height, bits = fields
    compression, across, down, colours = struct.unpack_from("<I4xiiI", header, 16)
    allowed = {RLE8: (8,), RLE4: (4,), BIT_FIELDS: (16, 32), ALPHA_BIT_FIELDS: (16, 32)}
    if bits not in {UNCOMPRESSED: (1, 2, 4, 8, 16, 24, 32), **allowed}.get(compression, ()):
        raise ImageError(f"BMP with {bits} bits and compression {compression} is not supported; use PNG")
    masks: tuple[int, ...] = (0x7C00, 0x3E0, 0x1F) if bits == 16 else _RGBA_MASKS[:3]
    if compression >= BIT_FIELDS:
        count = 4 if compression == ALPHA_BIT_FIELDS or header_size >= 56 else 3
        masks = struct.unpack(f"<{count}I", take(data, _MASKS, 4 * count))
        masks = masks if masks[-1] else masks[:3]
        maxima = [_shift_and_maximum(mask)[1] for mask in masks]
        unbroken = all(0 < maximum < 2**16 and not maximum & maximum + 1 for maximum in maxima)
        if not unbroken or not sum(masks) == reduce(or_, masks) < 2**bits:
            raise DamagedError("its channel masks make no sense")
    masks_end = _MASKS + 4 * len(masks) if compression >= BIT_FIELDS else 0
    if _field(data, _ROWS_START) < max(_FILE_HEADER + header_size, masks_end):
        raise DamagedError("its rows are said to start within its header")
    palette = None
    if bits <= 8:
        start, entry = _FILE_HEADER + header_size, 3 if header_size == _OS2_HEADER else 4
        colours = min(colours or 2**bits, 2**bits, (_field(data, _ROWS_START) - start) // entry)
        palette = np.frombuffer(take(data, start, colours * entry), np.uint8).reshape(-1, entry)[:, 2::-1]
    icc = b""
    if header_size >= _PROFILE_HEADER and data[_COLOUR_SPACE : _COLOUR_SPACE + 4] == _EMBEDDED_PROFILE:
        icc = take(data, _FILE_HEADER + _field(data, _PROFILE_START), _field(data, _PROFILE_START + 4))
    return BmpLayout(width, height, bits, compression, masks, palette, Metadata(per_inch(across, down), icc))


def _shift_and_maximum(mask: int) -> tuple[int, int]:
    shift = max((mask & -mask).bit_length() - 1, 0)
    return shift, mask >> shift


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.layout = layout = _read_layout(self.data)
        self.admit(layout.width, abs(layout.height))
        self.start = _field(self.data, _ROWS_START)
        self.size = layout.row_size * abs(layout.height)
        if layout.compression in (RLE8, RLE4):
            self.size = _field(self.data, _ROWS_SIZE) or len(self.data) - self.start
        # Some writers pad the file to a multiple of four bytes.
        rest = len(self.data) - self.start - self.size - len(layout.metadata.icc)
        self.own_parts += ["trailing data"] * (rest > 3)

    def pages(self) -> Iterator[Page]:
        layout, raster = self.layout, take(self.data, self.start, self.size)
        page = Page(np.empty((0, 0)), layout.metadata, layout.palette)
        if layout.compression in (RLE8, RLE4):
            yield page._replace(pixels=_decode_runs(layout, raster)[layout.row_order])
            return
        rows = np.frombuffer(raster, np.uint8).reshape(-1, layout.row_size)[layout.row_order]
        if layout.bits <= 8:
            yield page._replace(pixels=unpack_rows(rows, layout.bits, layout.width))
        elif layout.bits == 24:
            yield page._replace(pixels=rows[:, : 3 * layout.width].reshape(len(rows), -1, 3)[..., ::-1])
        else:
            words = rows.view(f"<u{layout.bits // 8}")[:, : layout.width]
            fields = [_shift_and_maximum(mask) for mask in layout.masks]
            white = 255 if all(maximum < 256 for _, maximum in fields) else 65535
            channels = [rescale((words >> shift) & maximum, maximum, white) for shift, maximum in fields]
            spare = words & ~words.dtype.type(sum(layout.masks))
            self.own_parts += ["the spare bits of its pixels, which may be alpha"] * bool(
                spare.min() < spare.max()
            )
            yield page._replace(pixels=np.dstack(channels), origin=spare)


def _decode_runs(layout: BmpLayout, raster: bytes) -> Array:
    from PIL import BmpImagePlugin, Image

    # The decoder alone: Pillow's reader would take a palette of greys for no palette.
    image = Image.new("P", (layout.width, abs(layout.height)))
    decoder = BmpImagePlugin.BmpRleDecoder("P", "P", layout.compression == RLE4, 1)
    decoder.setimage(image.im)
    decoder.setfd(io.BytesIO(raster))
    decoder.decode(b"")
    return np.asarray(image)


def _encode_runs(layout: BmpLayout, rows: Array) -> bytes:
    """Pairs of count and index; two zeros end a row, and 0, 1 the picture."""
    starts = np.ones(rows.shape, bool)
    starts[:, 1:] = rows[:, 1:] != rows[:, :-1]
    starts[:, ::254] = True
    places = np.flatnonzero(starts)
    indices = rows[starts] * (17 if layout.compression == RLE4 else 1)
    pairs = np.column_stack([np.diff(places, append=rows.size), indices]).astype(np.uint8)
    return np.insert(pairs, starts.sum(axis=1).cumsum(), 0, axis=0).tobytes() + b"\0\1"


def _encode_rows(layout: BmpLayout, page: Page) -> bytes:
    if layout.compression in (RLE8, RLE4):
        return _encode_runs(layout, page.pixels[layout.row_order])
    if layout.bits <= 8:
        rows = pack_rows(page.pixels, layout.bits)
    elif layout.bits == 24:
        rows = pack_rows(page.pixels[..., ::-1], 8)
    else:
        words = np.zeros(page.pixels.shape[:2], f"u{layout.bits // 8}")
        if page.origin is not None:  # Some programs keep alpha in bits that no mask claims.
            words |= page.origin
        for channel, mask in enumerate(layout.masks):
            shift, maximum = _shift_and_maximum(mask)
            samples = rescale(page.pixels[..., channel], top_value(page.pixels.dtype), maximum)
            words |= samples.astype(words.dtype) << shift
        rows = pack_rows(words, layout.bits, "<")
    return np.pad(rows[layout.row_order], ((0, 0), (0, layout.row_size - rows.shape[1]))).tobytes()


class Writer(ImageWriter[bytes]):
    def encode(self, page: Page) -> bytes:
        if original := self.original:
            before, after = original.data[: original.start], original.data[original.start + original.size :]
        else:
            before, after = _describe(page), page.metadata.icc
        head = bytearray(before)
        rows = _encode_rows(_read_layout(before + after) if original is None else original.layout, page)
        if len(head) + len(rows) + len(after) >= 2**32:
            raise ImageError("BMP cannot hold more than 4 GB; use PNG or TIFF")
        struct.pack_into("<I", head, _FILE_SIZE, len(head) + len(rows) + len(after))
        header_size = _field(head, _FILE_HEADER)
        if header_size >= _PLAIN_HEADER:
            struct.pack_into("<I", head, _ROWS_SIZE, len(rows))
        if header_size >= _PROFILE_HEADER and _FILE_HEADER + _field(head, _PROFILE_START) >= len(head):
            growth = len(rows) - (original.size if original else 0)
            struct.pack_into("<I", head, _PROFILE_START, _field(head, _PROFILE_START) + growth)
        return b"".join((head, rows, after))

    def write(self, stream: IO[bytes], pages: Iterable[bytes]) -> None:
        stream.writelines(pages)


def _describe(page: Page) -> bytes:
    """The headers and palette for a page from another format, as if it had no rows."""
    height, width = page.pixels.shape[:2]
    palette, icc, alpha = page.palette, page.metadata.icc, page.channels == 4
    if palette is None and page.channels == 1:
        palette = np.linspace([0] * 3, [255] * 3, top_value(page.pixels.dtype) + 1).astype(np.uint8)
    bits = 8 * page.channels if palette is None else index_bits(palette, (1, 4, 8))
    table = b"" if palette is None else np.pad(palette[:, 2::-1], ((0, 0), (0, 1))).tobytes()
    size = _PROFILE_HEADER if alpha or icc else _PLAIN_HEADER
    start = _FILE_HEADER + size + len(table)
    header = struct.pack("<2s8xIIiiHHI4x", b"BM", start, size, width, height, 1, bits, BIT_FIELDS * alpha)
    header += struct.pack("<iiI4x", *per_metre(page.metadata.dpi or (0, 0)), len(table) // 4)
    if size == _PROFILE_HEADER:
        header += struct.pack("<4I4s48x", *_RGBA_MASKS, _EMBEDDED_PROFILE if icc else _SRGB)
        header += struct.pack("<III4x", 4, start - _FILE_HEADER if icc else 0, len(icc))
    return header + table
