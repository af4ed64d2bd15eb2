"""Decide which blobs of a page are dirt."""

import math

import numpy as np

from unspeckle.arrays import Array
from unspeckle.filters.clean.screens import find_screens
from unspeckle.kernels import marks
from unspeckle.kernels.blobs import Page
from unspeckle.kernels.marks import Rules, Scale

_WIDEST_PEN = 64


def find_dirt(page: Page, rules: Rules, max_size: int, *, soft: bool) -> Array:
    """Return the numbers of the blobs that are dirt."""
    screened = find_screens(page)
    scale = Scale(_find_pen(page, screened), soft)
    by_chance = np.zeros((marks.KINDS, marks.DIRT + 1), np.int64)
    marks.judge_blobs(page, rules, scale, np.zeros(np.add(screened.shape, 6), np.uint8), by_chance)

    dirt = _settle_doubts(page.blobs, by_chance, rules, scale)
    if max_size:
        dirt &= page.blobs["area"] <= max_size
    # A hole in a speck must not take the speck's colour.
    return np.flatnonzero(dirt & ~dirt[page.blobs["host"]])


def _settle_doubts(blobs: Array, by_chance: Array, rules: Rules, scale: Scale) -> Array:
    """Flag plain dirt, and the blobs in doubt of which there are hardly more than that dirt explains."""
    group = blobs["kind"] * np.intp(marks.DIRT + 1) + blobs["role"]
    found = np.bincount(group, minlength=by_chance.size).reshape(by_chance.shape)
    expected = found[:, [marks.DIRT]] * by_chance / np.maximum(by_chance[:, [marks.DIRT]], 1)
    explained = rules.strength * expected / np.maximum(found, 1)
    explained[:, : marks.NEAR], explained[:, marks.DIRT] = -1, np.inf
    # The more a blob is like a dot in size, the more it takes.
    needed = (blobs["size"] * np.float32(1 / scale.pen**2)).clip(0.2, 1)
    return np.asarray(explained.ravel()[group] >= rules.explained * needed)


def _find_pen(page: Page, screened: Array) -> float:
    """Return the median width of the page's strokes."""
    weights = np.zeros(_WIDEST_PEN * marks.BINS_PER_PIXEL)
    letters = marks.find_letters(page, screened, weights)
    # A page with next to no strokes is taken for a sheet that would bear ordinary print.
    side = math.sqrt(page.runs.height * page.runs.width)
    usual = min(max(3, side / 750), _WIDEST_PEN - 1)
    weights[int(usual * marks.BINS_PER_PIXEL)] += (20 * 255) ** 2
    total = weights.cumsum()
    pen = (int(np.searchsorted(total, total[-1] / 2)) + 0.5) / marks.BINS_PER_PIXEL
    # Bold shapes, unlike bold letters, say little about the smallest detail.
    return pen if letters >= 5 else min(pen, max(4.0, side / 150))
