"""The samples of one TIFF page, from its strips or tiles."""

import io
from collections.abc import Callable

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.tiff_coding import (
    CODECS,
    CODING_TAGS,
    DIFFERENCES,
    FLOAT_DIFFERENCES,
    LZW,
    OLD_JPEG,
    PACKBITS,
    UNCOMPRESSED,
    WRITABLE,
    in_fill_order,
    no_data_value,
)
from unspeckle.files.formats.tiff_directory import LONG, Dialect, Directory, Tag, to_bytes
from unspeckle.files.formats.tiff_fax import FAX, decode_fax_page
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.samples import unpack_rows, with_channel_axis
from unspeckle.files.source import Data

_SAMPLE_KINDS = {1: "u", 2: "i", 3: "f", 4: "u"}
_MOST_PADDING = 1 << 26
_TOO_FEW_PIXELS = "it has fewer pixels than its size says"


def decode_samples(page: Directory, data: Data, index: int) -> Array:
    """(H, W, samples per pixel) of `page`, which is directory number `index` of `data`."""
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    if compression == OLD_JPEG:
        return _decode_old_jpeg(page, data, index)
    if compression not in WRITABLE:
        return _decode_with_tifffile(page.only((*CODING_TAGS, Tag.NO_DATA)))
    if page.number(Tag.PREDICTOR, 1) != 1 and compression in (UNCOMPRESSED, PACKBITS, *FAX):
        page.remove(Tag.PREDICTOR)  # Left over from an earlier coding; libtiff ignores it too.
    grid = BlockGrid.of(page)
    if compression in FAX:
        coded, tag = page.only(set(CODING_TAGS) - {Tag.FILL_ORDER}), offsets_tag(page)
        coded.blocks[tag] = [in_fill_order(page, block) for block in page.blocks[tag]]
        return with_channel_axis(decode_fax_page(coded, tag, grid.rows()))
    samples = np.empty((grid.height, grid.width, grid.planes * grid.samples), _sample_type(page))
    by_height: dict[int, list[tuple[Array, bytes]]] = {}
    for part, block in zip(grid.parts(samples), page.blocks[offsets_tag(page)], strict=True):
        if block:
            by_height.setdefault(len(part), []).append((part, block))
        else:
            part[...] = no_data_value(page) or 0
    for height, group in by_height.items():
        rows = _decompress(page, [block for _, block in group], height, grid.row_size)
        for (part, _), decoded in zip(
            group, np.split(_as_samples(page, grid, rows), len(group)), strict=True
        ):
            part[...] = decoded[:, : part.shape[1]]
    return samples


def _decode_old_jpeg(page: Directory, data: Data, index: int) -> Array:
    """Only libtiff's display path reads these, from the whole file. It mirrors by the orientation."""
    colours = imagecodecs.tiff_decode(data[:], index, asrgb=True)[..., : page.number(Tag.SAMPLES, 1)]
    mirrored = ((), (1,), (0, 1), (0,))[(page.number(Tag.ORIENTATION, 1) - 1) % 4]
    return np.flip(colours, mirrored)


def _decode_with_tifffile(page: Directory) -> Array:
    import tifffile

    if (compression := page.number(Tag.COMPRESSION)) not in tifffile.TIFF.DECOMPRESSORS:
        raise ImageError(f"TIFF compression {compression} is not supported; save it with LZW, ZIP or Group 4")
    if page.number(Tag.PLANAR) != 2:
        page.remove(Tag.PLANAR)
    with tifffile.TiffFile(io.BytesIO(to_bytes(page))) as file:
        planes = file.pages.first.asarray(squeeze=False, maxworkers=1)[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _sample_type(page: Directory) -> np.dtype:
    bits, kind = page.number(Tag.BITS, 1), _SAMPLE_KINDS.get(page.number(Tag.SAMPLE_FORMAT, 1))
    if kind is None or bits not in {"i": (8, 16, 32, 64), "f": (16, 32, 64)}.get(kind, (bits,)):
        raise ImageError(
            "this TIFF's kind of samples is not supported; use integers or floats of 16 or 32 bits"
        )
    return np.dtype(bool if bits == 1 else f"{kind}{-(-bits // 8)}")


def _decompress(page: Directory, blocks: list[bytes], height: int, row_size: int) -> Array:
    """The first `height` rows of each block, as bytes. tifffile pads a short block and refuses a long one."""
    codec, size = CODECS.get(page.number(Tag.COMPRESSION)), height * row_size
    blocks = [in_fill_order(page, block) for block in blocks]
    if codec == "lzw":
        return _decode_lzw(blocks, height, row_size)
    joined = b"".join((_decode_block(codec, block, size) if codec else block)[:size] for block in blocks)
    if len(joined) < size * len(blocks):
        raise DamagedError(_TOO_FEW_PIXELS)
    return np.frombuffer(joined, np.uint8).reshape(-1, row_size)


def _decode_block(codec: str, block: bytes, size: int) -> bytes:
    decode: Callable[..., bytes] = getattr(imagecodecs, f"{codec}_decode")
    try:
        return decode(block, out=size)
    except RuntimeError:  # There must be room for any padding too.
        return decode(block, out=size + _MOST_PADDING)


def _decode_lzw(blocks: list[bytes], height: int, row_size: int) -> Array:
    """By libtiff, as the strips of a grey picture: imagecodecs' own decoder crashes on some damaged data."""
    grey = Directory(Dialect(big=True), blocks={Tag.STRIP_OFFSETS: blocks})
    shape = {Tag.WIDTH: row_size, Tag.HEIGHT: height * len(blocks), Tag.ROWS_PER_STRIP: height}
    for tag, value in {**shape, Tag.BITS: 8, Tag.PHOTOMETRIC: 1, Tag.COMPRESSION: LZW}.items():
        grey.put(tag, LONG, [value])
    try:
        return imagecodecs.tiff_decode(to_bytes(grey)).reshape(-1, row_size)
    except imagecodecs.TiffError as error:
        raise DamagedError(_TOO_FEW_PIXELS) from error


def _as_samples(page: Directory, grid: BlockGrid, rows: Array) -> Array:
    dtype, shape = _sample_type(page), (len(rows), grid.across, grid.samples)
    predictor, packed = page.number(Tag.PREDICTOR, 1), grid.bits != 8 * dtype.itemsize
    if predictor > FLOAT_DIFFERENCES or (predictor > 1 and packed):
        raise ImageError(f"TIFF predictor {predictor} at {grid.bits} bits is not supported; save it without")
    if packed:
        return unpack_rows(rows, grid.bits, grid.across * grid.samples).view(dtype).reshape(shape)
    if predictor == FLOAT_DIFFERENCES:
        return imagecodecs.floatpred_decode(rows.view(dtype).reshape(shape).copy(), axis=-2)
    integers = rows.view(f"{page.dialect.order}u{dtype.itemsize}").astype(f"u{dtype.itemsize}", copy=False)
    integers = integers.reshape(shape)
    if predictor == DIFFERENCES:
        integers = imagecodecs.delta_decode(integers, axis=1)
    return integers.view(dtype)
