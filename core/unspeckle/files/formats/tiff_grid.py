"""How a TIFF page is cut into blocks, which are strips or tiles."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.formats.tiff_directory import Directory, Tag


class BlockGrid(NamedTuple):
    height: int
    width: int
    # One, or one for each sample of a pixel.
    planes: int
    tiled: bool
    # The shape of a whole block.
    down: int
    across: int
    samples: int
    bits: int

    @classmethod
    def of(cls, page: Directory) -> "BlockGrid":
        height, width, samples = page.number(Tag.HEIGHT), page.number(Tag.WIDTH), page.number(Tag.SAMPLES, 1)
        planes = samples if page.number(Tag.PLANAR) == 2 else 1
        if tiled := Tag.TILE_WIDTH in page.fields:
            down, across = page.number(Tag.TILE_HEIGHT), page.number(Tag.TILE_WIDTH)
        else:
            down, across = min(page.number(Tag.ROWS_PER_STRIP) or height, height), width
        return cls(height, width, planes, tiled, down, across, samples // planes, page.number(Tag.BITS, 1))

    @property
    def count_of_blocks(self) -> int:
        return self.planes * -(-self.height // self.down) * -(-self.width // self.across)

    @property
    def row_size(self) -> int:
        return -(-self.across * self.samples * self.bits // 8)

    def _corners(self) -> Iterator[tuple[int, int, int]]:
        tops, lefts = range(0, self.height, self.down), range(0, self.width, self.across)
        return itertools.product(range(self.planes), tops, lefts)

    def rows(self) -> list[int]:
        """How many of each block's rows lie within the page."""
        return [min(self.down, self.height - top) for _, top, _ in self._corners()]

    def parts(self, samples: Array) -> Iterator[Array]:
        """Each block's part of (H, W, samples per pixel), as a view."""
        for plane, top, left in self._corners():
            yield samples[top : top + self.down, left : left + self.across, plane : plane + self.samples]

    def padded(self, part: Array) -> Array:
        """Tiles are whole even at the page's edge."""
        missing = ((0, self.down - part.shape[0]), (0, self.across - part.shape[1]), (0, 0))
        return np.pad(part, missing) if self.tiled else part


def offsets_tag(page: Directory) -> int:
    """Early writers put their tiles under the tags for strips."""
    return Tag.TILE_OFFSETS if page.numbers(Tag.TILE_OFFSETS) else Tag.STRIP_OFFSETS
