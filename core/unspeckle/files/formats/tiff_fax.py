"""Strips and tiles in the CCITT fax codings."""

from typing import Literal

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats.tiff_directory import Directory, Tag, read_directories, to_bytes

GROUP_3, GROUP_4 = 3, 4
FAX = (2, GROUP_3, GROUP_4)
_GROUP_4_END = "000000000001" * 2
# Group 4 codes for a white and a black pixel, over and over.
_STRIPES = b"\x23\xa2\x3a" * 16
_BREAKS_OFF = "its fax-coded pixels break off"


def decode_fax(page: Directory, tag: int, rows: list[int]) -> Array:
    """(H, W) bool, from the blocks under `tag`, each of which must hold its number of `rows`.

    libtiff takes half tifffile's time here, but may fill in what is missing without a word.
    """
    blocks, compression = page.blocks[tag], page.number(Tag.COMPRESSION)
    if compression == GROUP_3:
        order: Literal["little", "big"] = "little" if page.number(Tag.FILL_ORDER) == 2 else "big"
        for block, needed in zip(blocks, rows, strict=False):
            ones = np.flatnonzero(np.unpackbits(np.frombuffer(block, np.uint8), bitorder=order))
            # Eleven zeros part one row from the next, except with the few writers that leave them all out.
            if 0 < np.count_nonzero(np.diff(ones, prepend=-1) > 11) < needed - 1:
                raise DamagedError(_BREAKS_OFF)
    try:
        samples = imagecodecs.tiff_decode(to_bytes(page))
        if compression == GROUP_4 and not all(map(_has_end_mark, blocks)):
            # Some writers leave the mark out. If the pixels are all there, nothing after them is read.
            page.blocks[tag] = [block + _STRIPES for block in blocks]
            if not np.array_equal(samples, imagecodecs.tiff_decode(to_bytes(page))):
                raise DamagedError(_BREAKS_OFF)
    except imagecodecs.TiffError as error:
        raise DamagedError(_BREAKS_OFF) from error
    return samples


def _has_end_mark(block: bytes) -> bool:
    return f"{int.from_bytes(block[-8:]):064b}".rstrip("0").endswith(_GROUP_4_END)


def encode_fax(bilevel: Array, compression: int) -> bytes:
    """One strip, from (H, W) bool."""
    file = imagecodecs.tiff_encode(
        np.ascontiguousarray(bilevel), compression=compression, rowsperstrip=len(bilevel)
    )
    return next(read_directories(bytes(file))).blocks[Tag.STRIP_OFFSETS][0]
