"""The samples of one TIFF page, from and to its strips or tiles."""

import io
from collections.abc import Callable

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.tiff_directory import LONG, SHORT, Dialect, Directory, Tag, to_bytes
from unspeckle.files.formats.tiff_fax import FAX, decode_fax, encode_fax
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.sample_values import parse_value
from unspeckle.files.samples import pack_rows, unpack_rows, with_channel_axis
from unspeckle.files.source import Data

UNCOMPRESSED, _LZW, OLD_JPEG, DEFLATE, _PACKBITS = 1, 5, 6, 8, 32773
JPEG = (OLD_JPEG, 7)
# With lossy JPEG, JPEG 2000, JPEG XR, WebP and JPEG XL.
LOSSY = (*JPEG, 34892, 33003, 33005, 34712, 22610, 34934, 34927, 50001, 50002, 52546)
_CODECS = {
    _LZW: "lzw",
    DEFLATE: "deflate",
    32946: "deflate",
    _PACKBITS: "packbits",
    34925: "lzma",
    50000: "zstd",
}
WRITABLE = (UNCOMPRESSED, *FAX, *_CODECS)
_DIFFERENCES, _FLOAT_DIFFERENCES = 2, 3
_SAMPLE_KINDS = {1: "u", 2: "i", 3: "f", 4: "u"}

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
_LARGEST_USUAL_TILE = 1024
_MOST_PADDING = 1 << 26
_TOO_FEW_PIXELS = "it has fewer pixels than its size says"
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def check_coding(page: Directory) -> None:
    """Decoders guess at tags that make no sense, and fill in missing blocks, without a word."""
    compression, depths = page.number(Tag.COMPRESSION, UNCOMPRESSED), set(page.numbers(Tag.BITS)) or {1}
    if len(depths) > 1 or max(depths) not in (*range(1, 17), 32, 64):
        raise ImageError(f"TIFF with {sorted(depths)} bits a sample is not supported; use 8, 16 or 32")
    if unreadable := set(page.unreadable) & set(CODING_TAGS):
        raise DamagedError(f"tag {min(unreadable)}, which says how its pixels are stored, is unreadable")
    samples = page.number(Tag.SAMPLES, 1)
    if samples < 1 or (compression in FAX and (samples, *depths) != (1, 1)):
        raise DamagedError(f"its pixels cannot have {samples} samples of {max(depths)} bits")
    if samples > 1 and page.number(Tag.PLANAR, 1) not in (1, 2):
        raise DamagedError("it does not say in what order its samples are stored")
    if compression == OLD_JPEG:
        return
    places, needed = page.places.get(offsets_tag(page), []), BlockGrid.of(page).count_of_blocks
    if page.number(Tag.DEPTH, 1) > 1 or sum(span.size > 0 for span in places) >= 2 * needed:
        raise ImageError(
            "a TIFF volume, with several planes to a page, is not supported; save a page for each"
        )
    # GDAL leaves out empty blocks, and gives them the offset 0.
    if len(places) < needed or any(
        not size and (start or compression in FAX) for start, size in places[:needed]
    ):
        raise DamagedError("some of its strips or tiles are missing")


def no_data_value(page: Directory) -> float | None:
    """GDAL's tag holds it as text. One that is no number marks nothing."""
    try:
        return parse_value(page.raw(Tag.NO_DATA).rstrip(b"\0").decode())
    except ValueError:
        return None


def decode_samples(page: Directory, data: Data, index: int) -> Array:
    """(H, W, samples per pixel) of `page`, which is directory number `index` of `data`."""
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    if compression == OLD_JPEG:
        return _decode_old_jpeg(page, data, index)
    if compression not in WRITABLE:
        return _decode_with_tifffile(page.only((*CODING_TAGS, Tag.NO_DATA)))
    if page.number(Tag.PREDICTOR, 1) != 1 and compression in (UNCOMPRESSED, _PACKBITS, *FAX):
        page.remove(Tag.PREDICTOR)  # Left over from an earlier coding; libtiff ignores it too.
    grid = BlockGrid.of(page)
    if compression in FAX:
        return with_channel_axis(decode_fax(page.only(CODING_TAGS), offsets_tag(page), grid.rows()))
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
    codec, size = _CODECS.get(page.number(Tag.COMPRESSION)), height * row_size
    blocks = [_in_fill_order(page, block) for block in blocks]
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
    for tag, value in {**shape, Tag.BITS: 8, Tag.PHOTOMETRIC: 1, Tag.COMPRESSION: _LZW}.items():
        grey.put(tag, LONG, [value])
    try:
        return imagecodecs.tiff_decode(to_bytes(grey)).reshape(-1, row_size)
    except imagecodecs.TiffError as error:
        raise DamagedError(_TOO_FEW_PIXELS) from error


def _in_fill_order(page: Directory, data: bytes) -> bytes:
    return data.translate(_REVERSED_BITS) if page.number(Tag.FILL_ORDER) == 2 else data


def _as_samples(page: Directory, grid: BlockGrid, rows: Array) -> Array:
    dtype, shape = _sample_type(page), (len(rows), grid.across, grid.samples)
    predictor, packed = page.number(Tag.PREDICTOR, 1), grid.bits != 8 * dtype.itemsize
    if predictor > _FLOAT_DIFFERENCES or (predictor > 1 and packed):
        raise ImageError(f"TIFF predictor {predictor} at {grid.bits} bits is not supported; save it without")
    if packed:
        return unpack_rows(rows, grid.bits, grid.across * grid.samples).view(dtype).reshape(shape)
    if predictor == _FLOAT_DIFFERENCES:
        return imagecodecs.floatpred_decode(rows.view(dtype).reshape(shape).copy(), axis=-2)
    integers = rows.view(f"{page.dialect.order}u{dtype.itemsize}").astype(f"u{dtype.itemsize}", copy=False)
    integers = integers.reshape(shape)
    if predictor == _DIFFERENCES:
        integers = imagecodecs.delta_decode(integers, axis=1)
    return integers.view(dtype)


def encode_plain(page: Directory, samples: Array) -> list[bytes]:
    """The uncompressed blocks of `page`, cut as they were, less any padding below the picture."""
    grid = BlockGrid.of(page)
    return [_encode_block(page, grid.padded(part)[: len(part)]) for part in grid.parts(samples)]


def encode_samples(page: Directory, samples: Array) -> None:
    """Put (H, W, samples per pixel) into `page`, coded as its tags say."""
    for options in page.fields.keys() & {Tag.T4_OPTIONS, Tag.T6_OPTIONS}:
        page.put(options, LONG, [0])
    sparse = not all(page.blocks.get(offsets_tag(page), ()))
    grid = _choose_grid(page)
    blocks = [
        b"" if sparse and _is_empty(page, part) else _encode_block(page, grid.padded(part))
        for part in grid.parts(samples)
    ]
    page.blocks = {Tag.TILE_OFFSETS if grid.tiled else Tag.STRIP_OFFSETS: blocks}


def _is_empty(page: Directory, part: Array) -> bool:
    return part.tobytes() == np.full_like(part, no_data_value(page) or 0).tobytes()


def _choose_grid(page: Directory) -> BlockGrid:
    grid = BlockGrid.of(page)
    if grid.tiled:
        page.remove(*_STRIP_TAGS)
        for tag, side in ((Tag.TILE_HEIGHT, grid.height), (Tag.TILE_WIDTH, grid.width)):
            if page.number(tag) > max(2 * side, _LARGEST_USUAL_TILE):  # It would be nearly all padding.
                page.put(tag, LONG, [side + -side % 16])
    else:
        page.remove(*_TILE_TAGS)
        # Fax software, and tools that wrap pages in a PDF, want a single strip.
        is_fax = page.number(Tag.COMPRESSION) in FAX
        down = grid.height if is_fax else min(grid.height, max(1, _STRIP_BYTES // grid.row_size))
        page.put(Tag.ROWS_PER_STRIP, SHORT if down < 2**16 else LONG, [down])
    return BlockGrid.of(page)


def _encode_block(page: Directory, block: Array) -> bytes:
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    coded = (
        encode_fax(block[..., 0], compression) if compression in FAX else _compress(page, block, compression)
    )
    return _in_fill_order(page, coded)


def _compress(page: Directory, block: Array, compression: int) -> bytes:
    order, bits, predictor = page.dialect.order, page.number(Tag.BITS, 1), page.number(Tag.PREDICTOR, 1)
    if predictor == _DIFFERENCES:
        integers = block.view(f"u{block.itemsize}")
        block = np.diff(integers, axis=1, prepend=np.zeros_like(integers[:, :1]))
    elif predictor == _FLOAT_DIFFERENCES:
        # The result is a shuffle of bytes that no byte order applies to.
        block, order = imagecodecs.floatpred_encode(np.ascontiguousarray(block), axis=-2), "="
    rows = pack_rows(block, bits, order)
    if compression == UNCOMPRESSED:
        return rows.tobytes()
    if compression == _PACKBITS:
        return bytes(imagecodecs.packbits_encode(rows, axis=-1))
    return bytes(getattr(imagecodecs, f"{_CODECS[compression]}_encode")(rows.tobytes()))
