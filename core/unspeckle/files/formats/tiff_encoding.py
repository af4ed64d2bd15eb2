"""The strips or tiles of one TIFF page, from its samples."""

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.formats.tiff_coding import (
    CODECS,
    DIFFERENCES,
    FLOAT_DIFFERENCES,
    PACKBITS,
    STRIP_TAGS,
    TILE_TAGS,
    UNCOMPRESSED,
    in_fill_order,
    no_data_value,
)
from unspeckle.files.formats.tiff_directory import LONG, SHORT, Directory, Tag
from unspeckle.files.formats.tiff_fax import FAX, encode_fax
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.samples import pack_rows

_STRIP_BYTES = 1 << 18
_LARGEST_USUAL_TILE = 1024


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
        page.remove(*STRIP_TAGS)
        for tag, side in ((Tag.TILE_HEIGHT, grid.height), (Tag.TILE_WIDTH, grid.width)):
            if page.number(tag) > max(2 * side, _LARGEST_USUAL_TILE):  # It would be nearly all padding.
                page.put(tag, LONG, [side + -side % 16])
    else:
        page.remove(*TILE_TAGS)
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
    return in_fill_order(page, coded)


def _compress(page: Directory, block: Array, compression: int) -> bytes:
    order, bits, predictor = page.dialect.order, page.number(Tag.BITS, 1), page.number(Tag.PREDICTOR, 1)
    if predictor == DIFFERENCES:
        integers = block.view(f"u{block.itemsize}")
        block = np.diff(integers, axis=1, prepend=np.zeros_like(integers[:, :1]))
    elif predictor == FLOAT_DIFFERENCES:
        # The result is a shuffle of bytes that no byte order applies to.
        block, order = imagecodecs.floatpred_encode(np.ascontiguousarray(block), axis=-2), "="
    rows = pack_rows(block, bits, order)
    if compression == UNCOMPRESSED:
        return rows.tobytes()
    if compression == PACKBITS:
        return bytes(imagecodecs.packbits_encode(rows, axis=-1))
    return bytes(getattr(imagecodecs, f"{CODECS[compression]}_encode")(rows.tobytes()))
