"""Find halftones and dithering: fields of dots too even, too dense or too busy to be dirt."""

import numpy as np

from unspeckle.arrays import Array
from unspeckle.kernels.blobs import Page, find_blobs
from unspeckle.kernels.marks import CELL

# Densities are dots in 2 x 2 cells, beyond those that noise spreads over the whole page.
_DENSE = 30
_CROWDED = 3
_LARGEST_DOT = 16
# The share of pixels that differ from their left neighbour. Small print stays below it.
_BUSY = 0.45
# The variance of counts of dots over their mean, which is 1 for scattered dirt.
_EVEN = 0.16
# A crowded area is a picture if this share of it, and this many cells, are likely one.
_LIKELY_SHARE = 0.04
_LIKELY_CELLS = 20


def find_screens(page: Page) -> Array:
    """Return, for each cell of the page, whether it belongs to a halftone or a dithered area."""
    shape = (page.runs.height // CELL + 1, page.runs.width // CELL + 1)
    blobs = page.blobs[1:]
    area = blobs["area"]
    x, y = blobs["left"] // (CELL // 2), blobs["top"] // (CELL // 2)
    half_cells = y.astype(np.intp) * (2 * shape[1]) + x

    def count(chosen: Array) -> Array:
        counts = np.bincount(half_cells[chosen], minlength=4 * shape[0] * shape[1])
        return counts.astype(np.float32).reshape(2 * shape[0], -1)

    density = _with_next(_halve(count(area <= _LARGEST_DOT)))
    sure = _with_next(_count_edges(page, shape)) >= _BUSY * 4 * CELL**2
    sure |= _find_even(count(blobs["crossings"].astype(np.float32) ** 2 <= 8.0 * area), shape)
    noise = np.quantile(np.where(sure, 0, density)[::2, ::2], 0.25, method="lower")
    likely = sure | (density >= _DENSE + 1.5 * noise)
    if not likely.any():
        return likely
    pictures = _find_pictures(likely, likely | (density >= _CROWDED + 2 * noise))
    return _widen(_widen(pictures) | sure | (density >= 2 * _DENSE + 1.5 * noise))


def _count_edges(page: Page, shape: tuple[int, int]) -> Array:
    runs = page.runs
    flags = runs.begins[:-1].view(np.uint16).reshape(runs.height + 2, -1)[1:-1, : shape[1]]
    counts = np.add.reduceat(np.bitwise_count(flags), np.arange(0, runs.height, CELL), dtype=np.uint16)
    return _fit(counts, shape)


def _find_even(counts: Array, shape: tuple[int, int]) -> Array:
    """Find the cells where dots are evenly spread, from their counts in half cells."""
    even = np.zeros(shape, bool)
    for cells_per_block in (2, 4, 8):
        if min(counts.shape) < 8:
            break
        # The difference between the diagonals of four counts ignores a gradient of tone.
        falling, rising = counts[1:, 1:] + counts[:-1, :-1], counts[1:, :-1] + counts[:-1, 1:]
        variance, mean = (
            _with_next(_halve(_halve(sums))) for sums in ((falling - rising) ** 2, falling + rising)
        )
        found = (variance < _EVEN * mean) & (mean >= 128)
        if found.any():
            even |= _fit(_widen(found).repeat(cells_per_block, 0).repeat(cells_per_block, 1), shape)
        counts = _halve(counts)
    return even


def _find_pictures(likely: Array, crowded: Array) -> Array:
    """Return the crowded areas of which enough is likely a screen."""
    areas = find_blobs(crowded)
    runs = areas.runs
    numbers = np.repeat(areas.blob_of_run, np.diff(runs.start)).reshape(-1, runs.stride)[1:-1, : runs.width]
    likely_cells = np.bincount(numbers[likely], minlength=len(areas.blobs))
    return np.asarray(likely_cells >= np.maximum(_LIKELY_SHARE * areas.blobs["area"], _LIKELY_CELLS))[numbers]


def _fit(grid: Array, shape: tuple[int, int]) -> Array:
    """Crop a grid, or pad it with zeros."""
    fitted = np.zeros(shape, grid.dtype)
    fitted[: grid.shape[0], : grid.shape[1]] = grid[: shape[0], : shape[1]]
    return fitted


def _halve(grid: Array) -> Array:
    """Sum blocks of 2 x 2, dropping an odd row or column."""
    rows = grid[:-1:2] + grid[1::2]
    return np.asarray(rows[:, :-1:2] + rows[:, 1::2])


def _with_next(grid: Array) -> Array:
    """Add to each entry those to its right, below it, and below to the right."""
    sums = grid.copy()
    sums[:-1] += grid[1:]
    sums[:, :-1] += sums[:, 1:]
    return sums


def _widen(cells: Array) -> Array:
    return _with_next(_with_next(cells)[::-1, ::-1])[::-1, ::-1].copy()
