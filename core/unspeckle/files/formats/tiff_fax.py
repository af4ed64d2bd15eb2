"""Strips and tiles in the CCITT fax codings."""

import imagecodecs
import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats.tiff_directory import Directory, Tag, read_directories, to_bytes

GROUP_3, GROUP_4 = 3, 4
FAX = (2, GROUP_3, GROUP_4)
_GROUP_4_END = "000000000001" * 2
# Group 4 codes for a white and a black pixel, over and over.
_STRIPES = "001000111010" * 32
_BREAKS_OFF = "its fax-coded pixels break off"


def decode_fax_page(page: Directory, tag: int, rows: list[int]) -> Array:
    """(H, W) bool, from the blocks under `tag`, each of which must hold its number of `rows`.

    The blocks have their high bits first. libtiff takes half tifffile's time here, but may fill in what is
    missing without a word.
    """
    blocks, compression = page.blocks[tag], page.number(Tag.COMPRESSION)
    if compression == GROUP_4:
        return _decode_group_4(page, tag, blocks)
    for block, needed in zip(blocks if compression == GROUP_3 else (), rows, strict=False):
        ones = np.flatnonzero(np.unpackbits(np.frombuffer(block, np.uint8)))
        # Eleven zeros part one row from the next, except with the few writers that leave them all out.
        if 0 < np.count_nonzero(np.diff(ones, prepend=-1) > 11) < needed - 1:
            raise DamagedError(_BREAKS_OFF)
    return _decode(page, tag, blocks)


def _decode_group_4(page: Directory, tag: int, blocks: list[bytes]) -> Array:
    """Stripes take the place of the end mark. If the pixels are all there, they are never read."""
    samples = _decode(page, tag, [_with_stripes(block) for block in blocks])
    # Before an end mark the data stops between two rows, so that stripes would show at the left edge.
    edge = samples[:, :16]
    has_stripes = (edge[:, 1:] != edge[:, :-1]).all(axis=1).any()
    may_be_short = has_stripes or Tag.TILE_WIDTH in page.fields or not all(map(_has_end_mark, blocks))
    if may_be_short and not np.array_equal(samples, _decode(page, tag, blocks)):
        raise DamagedError(_BREAKS_OFF)
    return samples


def _decode(page: Directory, tag: int, blocks: list[bytes]) -> Array:
    page.blocks[tag] = blocks
    try:
        samples = imagecodecs.tiff_decode(to_bytes(page))
    except imagecodecs.TiffError as error:
        raise DamagedError(_BREAKS_OFF) from error
    return samples.reshape(page.number(Tag.HEIGHT), -1)


def _last_bits(block: bytes) -> str:
    return "".join(f"{byte:08b}" for byte in block.rstrip(b"\0")[-8:]).rstrip("0")


def _has_end_mark(block: bytes) -> bool:
    """Some writers leave it out."""
    return _last_bits(block).endswith(_GROUP_4_END)


def _with_stripes(block: bytes) -> bytes:
    if not _has_end_mark(block):
        return block + _pack_bits(_STRIPES)
    return block.rstrip(b"\0")[:-8] + _pack_bits(_last_bits(block).removesuffix(_GROUP_4_END) + _STRIPES)


def _pack_bits(bits: str) -> bytes:
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes(-(-len(bits) // 8))


def encode_fax(bilevel: Array, compression: int) -> bytes:
    """One strip, from (H, W) bool."""
    file = imagecodecs.tiff_encode(
        np.ascontiguousarray(bilevel), compression=compression, rowsperstrip=len(bilevel)
    )
    return next(read_directories(bytes(file))).blocks[Tag.STRIP_OFFSETS][0]
