"""The samples of one TIFF page, from and to its strips or tiles."""

import io
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.tiff_directory import LONG, SHORT, Directory, Tag, read_directories, to_bytes
from unspeckle.files.samples import pack_rows, with_channel_axis
from unspeckle.files.source import Data

UNCOMPRESSED, GROUP_4, OLD_JPEG, DEFLATE, _PACKBITS = 1, 4, 6, 8, 32773
FAX = (2, 3, GROUP_4)
JPEG = (OLD_JPEG, 7)
# With lossy JPEG, JPEG 2000, JPEG XR, WebP and JPEG XL.
LOSSY = (*JPEG, 34892, 33003, 33005, 34712, 22610, 34934, 34927, 50001, 50002, 52546)
_ENCODERS = {5: "lzw", DEFLATE: "deflate", 32946: "deflate", 34925: "lzma", 50000: "zstd"}
WRITABLE = (UNCOMPRESSED, _PACKBITS, *FAX, *_ENCODERS)

_STRIP_TAGS = (Tag.STRIP_OFFSETS, Tag.STRIP_SIZES, Tag.ROWS_PER_STRIP)
_TILE_TAGS = (Tag.TILE_OFFSETS, Tag.TILE_SIZES, Tag.TILE_WIDTH, Tag.TILE_HEIGHT)
JPEG_TAGS = (347, *range(512, 522), *range(529, 533))
# All that a decoder needs. Other tags could only make it guess at some microscope's dialect.
CODING_TAGS = (
    *(Tag.WIDTH, Tag.HEIGHT, Tag.BITS, Tag.SAMPLES, Tag.SAMPLE_FORMAT, Tag.EXTRA_SAMPLES, Tag.PLANAR),
    *(Tag.COMPRESSION, Tag.PHOTOMETRIC, Tag.FILL_ORDER, Tag.PREDICTOR, Tag.T4_OPTIONS, Tag.T6_OPTIONS),
    *(Tag.COLOUR_MAP, *_STRIP_TAGS, *_TILE_TAGS, *JPEG_TAGS),
)
_STRIP_BYTES = 1 << 18
_GROUP_4_END = "000000000001" * 2
# Group 4 codes for a white and a black pixel, over and over.
_FAX_STRIPES = b"\x23\xa2\x3a" * 16
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def decode_samples(page: Directory, data: Data, index: int) -> Array:
    """(H, W, samples per pixel) of `page`, which is directory number `index` of `data`."""
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    if compression == OLD_JPEG:
        return _decode_old_jpeg(page, data, index)
    _check_complete(page)
    if page.number(Tag.PREDICTOR, 1) != 1 and compression in (UNCOMPRESSED, _PACKBITS, *FAX):
        page.remove(Tag.PREDICTOR)  # Left over from an earlier coding. libtiff ignores it; tifffile does not.
    coded = page.only(CODING_TAGS)
    if compression in FAX:
        return _decode_fax(coded)

    import tifffile

    if compression not in tifffile.TIFF.DECOMPRESSORS:
        raise ImageError(f"TIFF compression {compression} is not supported; save it with LZW, ZIP or Group 4")
    if compression in WRITABLE:
        _check_lengths(coded, tifffile.TIFF.DECOMPRESSORS[compression])
    with tifffile.TiffFile(io.BytesIO(to_bytes(coded))) as file:
        planes = file.pages.first.asarray(squeeze=False, maxworkers=1)[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _decode_old_jpeg(page: Directory, data: Data, index: int) -> Array:
    """Only libtiff's display path reads these, from the whole file. It mirrors by the orientation."""
    colours = imagecodecs.tiff_decode(data[:], index, asrgb=True)[..., : page.number(Tag.SAMPLES, 1)]
    mirrored = ((), (1,), (0, 1), (0,))[(page.number(Tag.ORIENTATION, 1) - 1) % 4]
    return np.flip(colours, mirrored)


def _decode_fax(page: Directory) -> Array:
    """libtiff takes half tifffile's time here, but may fill in what is missing without a word."""
    try:
        samples = imagecodecs.tiff_decode(to_bytes(page))
        blocks = page.blocks[_offsets_tag(page)]
        if page.number(Tag.COMPRESSION) == GROUP_4 and not all(map(_has_end_mark, blocks)):
            # Some writers leave the mark out. If the pixels are all there, nothing after them is read.
            page.blocks[_offsets_tag(page)] = [block + _FAX_STRIPES for block in blocks]
            if not np.array_equal(samples, imagecodecs.tiff_decode(to_bytes(page))):
                raise DamagedError("its fax-coded pixels break off")
    except imagecodecs.TiffError as error:
        raise DamagedError("its fax-coded pixels break off") from error
    return with_channel_axis(samples)


def _has_end_mark(block: bytes) -> bool:
    return f"{int.from_bytes(block[-8:]):064b}".rstrip("0").endswith(_GROUP_4_END)


def _offsets_tag(page: Directory) -> int:
    return Tag.TILE_OFFSETS if page.blocks.get(Tag.TILE_OFFSETS) else Tag.STRIP_OFFSETS


def _block_shape(page: Directory) -> tuple[int, int, int]:
    """The rows and columns of a whole strip or tile, and the number of planes."""
    height = page.number(Tag.HEIGHT)
    down = page.number(Tag.TILE_HEIGHT) or min(page.number(Tag.ROWS_PER_STRIP) or height, height)
    planes = page.number(Tag.SAMPLES, 1) if page.number(Tag.PLANAR) == 2 else 1
    return down, page.number(Tag.TILE_WIDTH) or page.number(Tag.WIDTH), planes


def _check_complete(page: Directory) -> None:
    """Decoders fill in missing strips without a word."""
    down, across, planes = _block_shape(page)
    blocks = page.blocks.get(_offsets_tag(page), [])
    needed = planes * -(-page.number(Tag.WIDTH) // across) * -(-page.number(Tag.HEIGHT) // down)
    if len(blocks) < needed or not all(blocks):
        raise DamagedError("some of its strips or tiles are missing")


def _check_lengths(page: Directory, decompress: Callable[..., Any]) -> None:
    """tifffile pads a strip or tile that has too few pixels."""
    width, height = page.number(Tag.WIDTH), page.number(Tag.HEIGHT)
    down, across, planes = _block_shape(page)
    bits = page.number(Tag.SAMPLES, 1) // planes * page.number(Tag.BITS, 1)
    corners = itertools.product(range(planes), range(0, height, down), range(0, width, across))
    for block, (_, top, left) in zip(page.blocks[_offsets_tag(page)], corners, strict=False):
        coded = block.translate(_REVERSED_BITS) if page.number(Tag.FILL_ORDER) == 2 else block
        length = len(decompress(coded, out=down * across * -(-bits // 8)))
        if length < min(down, height - top) * -(-min(across, width - left) * bits // 8):
            raise DamagedError("it has fewer pixels than its size says")


def encode_samples(page: Directory, samples: Array) -> None:
    """Put (H, W, samples per pixel) into `page`, coded as its tags say."""
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    if page.number(Tag.PREDICTOR, 1) > 3:
        page.remove(Tag.PREDICTOR)
    for options in page.fields.keys() & {Tag.T4_OPTIONS, Tag.T6_OPTIONS}:
        page.put(options, LONG, [0])
    blocks = [_encode_block(page, block, compression) for block in _cut(page, samples, compression)]
    if page.number(Tag.FILL_ORDER) == 2:
        blocks = [block.translate(_REVERSED_BITS) for block in blocks]
    tiled = Tag.TILE_WIDTH in page.fields
    if tiled:
        page.remove(*_STRIP_TAGS)
    page.blocks = {Tag.TILE_OFFSETS if tiled else Tag.STRIP_OFFSETS: blocks}


def _cut(page: Directory, samples: Array, compression: int) -> Iterator[Array]:
    height, width, count = samples.shape
    planes = np.split(samples, count, axis=2) if page.number(Tag.PLANAR) == 2 else [samples]
    across, down = page.number(Tag.TILE_WIDTH), page.number(Tag.TILE_HEIGHT)
    if across:
        for plane in planes:
            padded = np.pad(plane, ((0, -height % down), (0, -width % across), (0, 0)))
            for top in range(0, height, down):
                yield from np.split(padded[top : top + down], padded.shape[1] // across, axis=1)
    else:
        # Fax software, and tools that wrap pages in a PDF, want a single strip.
        down = height if compression in FAX else min(height, max(1, _STRIP_BYTES // planes[0][0].nbytes))
        page.put(Tag.ROWS_PER_STRIP, SHORT if down < 2**16 else LONG, [down])
        yield from (plane[top : top + down] for plane in planes for top in range(0, height, down))


def _encode_block(page: Directory, block: Array, compression: int) -> bytes:
    if compression in FAX:
        bilevel = np.ascontiguousarray(block[..., 0])
        file = imagecodecs.tiff_encode(bilevel, compression=compression, rowsperstrip=len(block))
        return next(read_directories(bytes(file))).blocks[Tag.STRIP_OFFSETS][0]
    order, bits, predictor = page.dialect.order, page.number(Tag.BITS, 1), page.number(Tag.PREDICTOR, 1)
    if predictor == 2:
        integers = block.view(f"u{block.itemsize}")
        block = np.diff(integers, axis=1, prepend=np.zeros_like(integers[:, :1]))
    elif predictor == 3:
        # The result is a shuffle of bytes that no byte order applies to.
        block, order = imagecodecs.floatpred_encode(np.ascontiguousarray(block), axis=-2), "="
    rows = pack_rows(block, bits, order)
    if compression == UNCOMPRESSED:
        return rows.tobytes()
    if compression == _PACKBITS:
        return bytes(imagecodecs.packbits_encode(rows, axis=-1))
    return bytes(getattr(imagecodecs, f"{_ENCODERS[compression]}_encode")(rows.tobytes()))
