"""Find halftones and dithering: fields of dots too even, too dense or too busy to be dirt."""

import numpy as np

from unspeckle._clean.page import Page, find_blobs
from unspeckle._clean.rules import CELL
from unspeckle._compiled.runs import find_runs
from unspeckle.arrays import Array

# Densities are dots in 2 x 2 cells, beyond those that noise spreads over the whole page.
_DENSE = 26
_CROWDED = 3
_LARGEST_DOT = 16
# Of larger dots, fewer make a screen.
_COARSE = 7
# The share of pixels that differ from their left neighbour. Small print stays below it.
_BUSY = 0.45
# The variance of counts of dots over their mean, which is 1 for scattered dirt, and less once it merges.
_EVEN, _EVEN_IN_NOISE = 0.24, 0.17
# The same over the whole page, where chance plays less of a part.
_EVEN_THROUGHOUT = 0.35
# It takes 32 dots to tell, and each is counted four times.
_FEWEST_DOTS = 4 * 32
# The share of an even area that has dots.
_FILLED = 0.7
# A crowded area is a picture if this share of it, and this many cells, are likely one.
_LIKELY_SHARE = 0.015
_LIKELY_CELLS = 20
_GAP_RADIUS = 8


def find_screens(page: Page) -> Array:
    """Return, for each cell of the page, whether it belongs to a halftone or a dithered area."""
    shape = (page.runs.height // CELL + 1, page.runs.width // CELL + 1)
    area = page.blobs["area"]
    # The counters of letters are round and evenly spread too, but lie in small hosts.
    is_round = (page.blobs["crossings"].astype(np.float32) ** 2 <= 7.0 * area) & (
        area[page.blobs["host"]] > 4 * CELL**2
    )
    density = _with_next(_halve(_count_blobs(page, area <= _LARGEST_DOT, shape)))
    round_dots = _count_blobs(page, is_round, shape)
    coarse_dots = _count_blobs(page, is_round & (area > _LARGEST_DOT), shape)

    sure = _with_next(_count_edges(page, shape)) >= _BUSY * 4 * CELL**2
    sure |= _find_even(round_dots, shape, _EVEN if _noise_in(density) < _CROWDED else _EVEN_IN_NOISE)
    noise = _noise_in(np.where(sure, 0, density))
    likely = sure | (density >= _DENSE + 1.5 * noise) | (_with_next(_halve(coarse_dots)) >= _COARSE + noise)
    if not likely.any():
        return likely
    crowded = likely | (density >= _CROWDED + 2 * noise)
    crowded |= _with_next(_halve(round_dots)) >= _CROWDED + 2 + 2 * noise
    pictures = _find_pictures(likely, crowded, _LIKELY_CELLS)
    if pictures.any():
        # Highlights and shadows part a picture into patches, and a page with one picture tends to have more.
        likely |= pictures | (density >= _DENSE / 2 + 2 * noise)
        pictures |= _find_pictures(likely, _widen(crowded), 1)
        pictures = _fill_gaps(_widen(pictures))
    return _widen(pictures | sure | (density >= 2 * _DENSE + 1.5 * noise))


def _noise_in(density: Array) -> float:
    """The density that three quarters of the page reach."""
    cells = density[::2, ::2].ravel()
    return float(np.sort(cells)[len(cells) // 4])


def _count_blobs(page: Page, chosen: Array, shape: tuple[int, int]) -> Array:
    """Count the chosen blobs in each quarter of a cell."""
    numbers = np.flatnonzero(chosen[1:]) + 1
    x, y = (page.blobs[side][numbers].astype(np.intp) // (CELL // 2) for side in ("left", "top"))
    counts = np.bincount(y * (2 * shape[1]) + x, minlength=4 * shape[0] * shape[1])
    return counts.astype(np.float32).reshape(2 * shape[0], -1)


def _count_edges(page: Page, shape: tuple[int, int]) -> Array:
    runs = page.runs
    flags = runs.begins[:-1].view(np.uint16).reshape(runs.height + 2, -1)[1:-1, : shape[1]]
    bands = np.bitwise_count(flags[: (shape[0] - 1) * CELL]).reshape(-1, CELL, shape[1])
    counts = bands.sum(axis=1, dtype=np.uint16)
    return _fit(counts, shape)


def _find_even(counts: Array, shape: tuple[int, int], evenness: float) -> Array:
    """Find the cells where dots are evenly spread, from their counts in quarters of cells."""
    even = np.zeros(shape, bool)
    for cells_per_block in (2, 4, 8):
        # The difference between the diagonals of four counts ignores a gradient of tone.
        falling, rising = counts[1:, 1:] + counts[:-1, :-1], counts[1:, :-1] + counts[:-1, 1:]
        variance, mean = (falling - rising) ** 2, falling + rising
        if (total := mean.sum()) < _FEWEST_DOTS:
            break
        # Rows of dot leaders are even too, but leave bare paper between them.
        filled = ((mean if cells_per_block < 8 else counts[1:, 1:]) > 0).astype(np.float32)
        if variance.sum() < _EVEN_THROUGHOUT * total and filled.mean() >= _FILLED:
            return np.ones(shape, bool)
        variance, mean, filled = (_with_next(_halve(_halve(grid))) for grid in (variance, mean, filled))
        found = (variance < evenness * mean) & (mean >= _FEWEST_DOTS) & (filled >= _FILLED * 8 * 8)
        if found.any():
            even |= _fit(_with_previous(found).repeat(cells_per_block, 0).repeat(cells_per_block, 1), shape)
        counts = _halve(counts)
    return even


def _find_pictures(likely: Array, crowded: Array, least_cells: int) -> Array:
    """Return the crowded areas of which enough is likely a screen."""
    runs, blob_of_run, areas = find_blobs(find_runs(crowded))
    numbers = np.repeat(blob_of_run, np.diff(runs.start)).reshape(-1, runs.stride)[1:-1, : runs.width]
    likely_cells = np.bincount(numbers[likely], minlength=len(areas))
    is_picture = likely_cells >= np.maximum(_LIKELY_SHARE * areas["area"], least_cells)
    return np.asarray(is_picture[numbers])


def _fill_gaps(pictures: Array) -> Array:
    """Add the gaps and bays, such as deep shadows, that are up to twice _GAP_RADIUS cells wide."""
    cells = np.pad(pictures, _GAP_RADIUS)
    for _ in range(2):
        for _ in range(_GAP_RADIUS):
            cells = _widen(cells)
        cells = ~cells
    return cells[_GAP_RADIUS:-_GAP_RADIUS, _GAP_RADIUS:-_GAP_RADIUS]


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


def _with_previous(grid: Array) -> Array:
    return _with_next(grid[::-1, ::-1])[::-1, ::-1].copy()


def _widen(cells: Array) -> Array:
    return _with_previous(_with_next(cells))
