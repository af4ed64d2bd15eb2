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

    # Blobs in doubt go if there are hardly more of them than the plain dirt of their kind would explain.
    group = page.blobs["kind"] * np.intp(marks.DIRT + 1) + page.blobs["role"]
    found = np.bincount(group, minlength=by_chance.size).reshape(by_chance.shape)
    explained = found[:, [marks.DIRT]] * by_chance / np.maximum(by_chance[:, [marks.DIRT]], 1)
    goes = rules.strength * explained >= rules.explained * found
    goes[:, : marks.NEAR], goes[:, marks.DIRT] = False, True
    dirt = goes.ravel()[group]
    if max_size:
        dirt &= page.blobs["area"] <= max_size
    # A hole in a speck must not take the speck's colour.
    return np.flatnonzero(dirt & ~dirt[page.blobs["host"]])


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
