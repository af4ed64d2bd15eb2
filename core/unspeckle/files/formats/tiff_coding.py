"""The tags that say how a TIFF page's samples are coded."""

from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.tiff_directory import Directory, Tag
from unspeckle.files.formats.tiff_fax import FAX
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.sample_values import parse_value

UNCOMPRESSED, LZW, OLD_JPEG, DEFLATE, PACKBITS = 1, 5, 6, 8, 32773
JPEG = (OLD_JPEG, 7)
# With lossy JPEG, JPEG 2000, JPEG XR, WebP and JPEG XL.
LOSSY = (*JPEG, 34892, 33003, 33005, 34712, 22610, 34934, 34927, 50001, 50002, 52546)
CODECS = {
    LZW: "lzw",
    DEFLATE: "deflate",
    32946: "deflate",
    PACKBITS: "packbits",
    34925: "lzma",
    50000: "zstd",
}
WRITABLE = (UNCOMPRESSED, *FAX, *CODECS)
DIFFERENCES, FLOAT_DIFFERENCES = 2, 3

STRIP_TAGS = (Tag.STRIP_OFFSETS, Tag.STRIP_SIZES, Tag.ROWS_PER_STRIP)
TILE_TAGS = (Tag.TILE_OFFSETS, Tag.TILE_SIZES, Tag.TILE_WIDTH, Tag.TILE_HEIGHT)
JPEG_TAGS = (347, *range(512, 522), *range(529, 533))
# All that a decoder needs. Other tags could only make it guess at some microscope's dialect.
CODING_TAGS = (
    *(Tag.WIDTH, Tag.HEIGHT, Tag.BITS, Tag.SAMPLES, Tag.SAMPLE_FORMAT, Tag.EXTRA_SAMPLES, Tag.PLANAR),
    *(Tag.COMPRESSION, Tag.PHOTOMETRIC, Tag.FILL_ORDER, Tag.PREDICTOR, Tag.T4_OPTIONS, Tag.T6_OPTIONS),
    *(Tag.COLOUR_MAP, *STRIP_TAGS, *TILE_TAGS, *JPEG_TAGS),
)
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


def in_fill_order(page: Directory, data: bytes) -> bytes:
    return data.translate(_REVERSED_BITS) if page.number(Tag.FILL_ORDER) == 2 else data
