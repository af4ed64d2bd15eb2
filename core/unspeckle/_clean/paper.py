"""Measure the paper of a grey or colour picture, tile by tile, and cut blobs from it."""

from collections.abc import Iterator

import numpy as np

from unspeckle._clean.soft import TILE, Cut
from unspeckle._compiled.jit import frozen
from unspeckle.arrays import Array

# Every third pixel of every third row is enough to measure a tile.
_SAMPLING = 3
# A blob differs from the paper by this many standard deviations of the grain, and by this many of 255 tones.
_DEVIATIONS = 3
_LEAST_MARGIN = 16
# Where nothing is written, only a speck of this contrast is dirt; and none on a ground darker than
# _NIGHT, where it may be a star.
_BOLD = 64
_NIGHT = 80


def plan_cuts(tones: Array) -> Iterator[Cut]:
    """Yield three cuts: what is on the ink's side of the paper, what is on the other, holes in the ink."""
    darkest, lower, median, upper, lightest = _tile_quantiles(tones, (0.02, 0.25, 0.5, 0.75, 0.98))
    rough_paper = _median_nearby(median)
    paper = _median_nearby(rough_paper)
    # Ink widens the quartile on its own side only.
    grain = _median_nearby(np.minimum(median - lower, upper - median)) / 0.675
    margin = np.maximum(_DEVIATIONS * grain, _LEAST_MARGIN)
    # A photograph is uneven or rough nearly everywhere, so hardly anything in it stands out enough.
    unevenness = _nearby(np.maximum, rough_paper) - _nearby(np.minimum, rough_paper)
    relief = max(5 * np.median(unevenness), np.median(grain) ** 2 / 3)
    faintest = np.maximum(np.maximum(margin + _LEAST_MARGIN / 2, unevenness), relief)
    # What is lighter than the paper is more often a highlight than dirt.
    faintest_light = np.maximum(faintest, 1.5 * relief)

    ink_is_light = (paper - darkest).sum() < (lightest - paper).sum()
    at_night = ink_is_light and np.median(paper) < _NIGHT
    negative = ~tones
    if ink_is_light:
        tones, negative, paper, darkest = negative, tones, 255 - paper, 255 - lightest
    yield _cut(tones, paper, margin, faintest, 255 if at_night else _BOLD)
    yield _cut(negative, 255 - paper, margin, faintest_light)
    depth = np.maximum(paper - _nearby(np.minimum, darkest), 2 * margin)
    yield _cut(negative, 255 - paper + depth, depth / 2, np.maximum(0.7 * depth, faintest_light))


def _cut(tones: Array, ground: Array, margin: Array, faintest: Array, bold: int = _BOLD) -> Cut:
    ground, level, faintest = (
        np.ascontiguousarray(grid.clip(0, 255), np.uint8) for grid in (ground, ground - margin, faintest)
    )
    return Cut(frozen(tones), ground, level, faintest, bold)


def _tile_quantiles(tones: Array, shares: tuple[float, ...]) -> list[Array]:
    rows, columns = (_sample_places(length) for length in tones.shape)
    samples = tones.take(rows.ravel(), axis=0).take(columns.ravel(), axis=1)
    tiles = samples.reshape(*rows.shape, *columns.shape).swapaxes(1, 2).reshape(len(rows), len(columns), -1)
    # NumPy sorts 32-bit numbers with vector instructions, and bytes without.
    tiles = tiles.astype(np.int32)
    tiles.sort()
    return [tiles[..., int(share * tiles.shape[2])].copy() for share in shares]


def _sample_places(length: int) -> Array:
    """Return, for each tile along one side, where to sample it. The last tile overlaps the one before."""
    starts = np.minimum(np.arange(0, length, TILE), max(length - TILE, 0))
    return starts[:, None] + np.arange(0, min(TILE, length), _SAMPLING)


def _neighbours(grid: Array) -> Array:
    """Stack each tile's 3 x 3 neighbourhood along a first axis."""
    padded = np.pad(grid, 1, "edge")
    height, width = grid.shape
    return np.array([padded[y : y + height, x : x + width] for y in range(3) for x in range(3)])


def _nearby(extreme: np.ufunc, grid: Array) -> Array:
    return np.asarray(extreme.reduce(_neighbours(grid)))


def _median_nearby(grid: Array) -> Array:
    return np.asarray(np.sort(_neighbours(grid), axis=0)[4])
