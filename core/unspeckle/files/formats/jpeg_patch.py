"""Put changed pixels into a JPEG file, coding only their blocks again.

All sums are of whole numbers that float64 holds exactly, so every platform writes the same file.
"""

import io

import numpy as np
from PIL import Image

from unspeckle.arrays import Array
from unspeckle.files.formats.jpeg_coefficients import Coefficients
from unspeckle.files.formats.jpeg_structure import Structure, read_structure

_ONE = 1 << 16
_LUMA_AND_CHROMA = np.rint(
    _ONE * np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])
)
# Bounds the memory for a page that is full of specks.
_BLOCKS_AT_ONCE = 4096


def _cosine_basis() -> Array:
    """(64, 64): for each coefficient, in zigzag order, its wave over a block, times `_ONE`."""
    waves = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
    waves[0] /= np.sqrt(2)
    zigzag = sorted(np.ndindex(8, 8), key=lambda place: (sum(place), place[1 - sum(place) % 2]))
    return np.rint([_ONE * np.outer(waves[down], waves[across]).ravel() for down, across in zigzag])


_BASIS = _cosine_basis()


def patch(data: bytes, structure: Structure, pixels: Array, changed: Array) -> bytes:
    """(H, W, C) `pixels` differ from Pillow's decoding of `data` at the flat indices `changed`."""
    coefficients = Coefficients(data, structure)
    rows, columns = np.divmod(changed, structure.width)
    unit_height, unit_width = structure.unit_shape
    marks = np.zeros(pixels.shape[:2], bool)
    marks[rows, columns] = True
    for index, (component, grid) in enumerate(zip(structure.components, coefficients.grids, strict=True)):
        height, width = unit_height // component.down, unit_width // component.across
        touched = np.unique(grid[rows // height, columns // width])
        for start in range(0, len(touched), _BLOCKS_AT_ONCE):
            numbers = touched[start : start + _BLOCKS_AT_ONCE]
            tops, lefts = np.divmod(numbers[:, None, None] - grid[0, 0], grid.shape[1])
            # Past the picture's edge its last pixels repeat, as encoders have it.
            area = (
                np.minimum(tops * height + np.arange(height)[:, None], structure.height - 1),
                np.minimum(lefts * width + np.arange(width), structure.width - 1),
            )
            wanted = _subsampled(_component_of(pixels[area], index, structure)) / _ONE
            coefficients.blocks[numbers] = _repainted(
                coefficients.blocks[numbers],
                structure.quantisation[index],
                wanted,
                _subsampled(marks[area]) > 0,
            )
    return coefficients.to_file()


def _component_of(pixels: Array, index: int, structure: Structure) -> Array:
    """Centred on zero, times `_ONE`."""
    centred = pixels - 128.0
    if structure.is_luma_and_chroma and index < 3:
        return centred[..., :3] @ _LUMA_AND_CHROMA[index]  # type: ignore[no-any-return]
    # Pillow inverts the four inks.
    return _ONE * (-1 - centred[..., index] if pixels.shape[-1] == 4 else centred[..., index])


def _subsampled(areas: Array) -> Array:
    count, height, width = areas.shape
    means: Array = areas.reshape(count, 8, height // 8, 8, width // 8).mean(axis=(2, 4))
    return means.reshape(count, 64)


def _repainted(blocks: Array, steps: Array, wanted: Array, changed: Array) -> Array:
    """Samples that stay are taken from the coefficients, not the pixels, which are clipped and rounded."""
    difference = np.where(changed, np.rint(wanted - (blocks * steps) @ _BASIS / _ONE), 0)
    moved: Array = blocks + np.rint(difference @ _BASIS.T / (_ONE * np.maximum(steps, 1)))
    return moved.clip(-1023, 1023)


def compile_kernels() -> None:
    stream = io.BytesIO()
    Image.new("L", (8, 8)).save(stream, "JPEG")
    structure = read_structure(stream.getvalue())
    assert structure
    Coefficients(stream.getvalue(), structure).to_file()
