"""Decide which blobs of a page are dirt."""

import math

import numpy as np

from unspeckle._clean.page import THICKNESS_FACTOR, Page
from unspeckle._clean.roles import KINDS, judge_blobs
from unspeckle._clean.rules import DIRT, FAR, IN_LINE, LETTER, LOOP, NEAR, PAIRED, STROKE, Rules, Scale
from unspeckle._clean.screens import find_screens
from unspeckle._clean.strokes import BINS_PER_PIXEL, GRIME_REACH, find_letters
from unspeckle.arrays import Array

_WIDEST_PEN = 64
_FEWEST_LETTERS = 5
_SMALLEST_MARKER, _FEWEST_MARKERS = 10, 6


def find_dirt(page: Page, rules: Rules, max_size: int, *, soft: bool) -> Array:
    """Return the numbers of the blobs that are dirt."""
    screened = find_screens(page)
    scale = Scale(_find_pen(page, screened), soft)
    by_chance = np.zeros((KINDS, DIRT + 1), np.int64)
    judge_blobs(page, rules, scale, np.zeros(np.add(screened.shape, 2 * GRIME_REACH), np.uint8), by_chance)

    dirt = _settle_doubts(page.blobs, by_chance, rules, scale)
    dirt &= ~_find_markers(page, dirt, rules, scale)
    if max_size:
        dirt &= page.blobs["area"] <= max_size
    # A hole in a speck must not take the speck's colour.
    return np.flatnonzero(dirt & ~dirt[page.blobs["host"]])


def share_of_writing(page: Page, *, soft: bool) -> float:
    """The ink in a judged page's letters and long lines, over that in those and its specks together."""
    blobs = page.blobs[page.blobs["tone"] == 1] if soft else page.blobs
    role, ink = blobs["role"], blobs["size"] * blobs["contrast"]
    winding = blobs["crossings"].astype(np.float32) ** 2 >= 25.0 * blobs["area"]
    writing = ink[winding & ((role == LETTER) | (role == STROKE))].sum()
    return float(writing / (writing + ink[role >= NEAR].sum() + 1))


def _settle_doubts(blobs: Array, by_chance: Array, rules: Rules, scale: Scale) -> Array:
    """Flag plain dirt, and the blobs in doubt of which there are hardly more than that dirt explains."""
    group = blobs["kind"] * np.intp(DIRT + 1) + blobs["role"]
    found = np.bincount(group, minlength=by_chance.size).reshape(by_chance.shape)
    # On a crowded page no trial may have found an open spot; the more were made, the rarer those are.
    open_spots = np.maximum(by_chance[:, DIRT], 40 / np.maximum(by_chance.sum(axis=1), 1))
    expected = by_chance * (found[:, DIRT] / open_spots)[:, None]
    # Pinholes that fall where strokes meet or swell look like counters.
    expected[:, LOOP] = found[:, DIRT] / 1.5
    # Few real dots stand that far out.
    expected[:, IN_LINE] *= 2
    if scale.soft:
        # Stains swell the counts of a grey scan. Allow for that and for chance, once there is some dust.
        expected += 1.5 * np.sqrt(np.maximum(expected - 2, 0))
        # Blind trials see too few of these where stains pass for strokes.
        expected[:, [FAR, IN_LINE]] += 0.2 * found[:, DIRT, None]
    explained = rules.strength * expected / np.maximum(found, 1)
    explained[:, :NEAR], explained[:, DIRT] = -1, np.inf
    # Real dots are seldom less than half a pen thick, so it takes far less to condemn what is.
    half_pens = blobs["size"] / np.maximum(blobs["crossings"], 1, dtype=np.float32)
    half_pens *= 2 * THICKNESS_FACTOR / scale.pen
    needed = (half_pens * half_pens * half_pens).clip(0.2, 0.85)
    needed[blobs["role"] == PAIRED] = 0.6
    return np.asarray(explained.ravel()[group] >= rules.explained * needed)


def _find_markers(page: Page, dirt: Array, rules: Rules, scale: Scale) -> Array:
    """Flag the points of a chart: many bold dots, and few of the small ones that dust would bring."""
    bold: Array = dirt & (page.blobs["size"] > rules.strength * max(2.5 * scale.pen**2, _SMALLEST_MARKER))
    prevail = np.count_nonzero(bold) >= max(_FEWEST_MARKERS, 0.9 * np.count_nonzero(dirt))
    return bold & (prevail and share_of_writing(page, soft=scale.soft) > 0.1)


def _find_pen(page: Page, screened: Array) -> float:
    """Return the median width of the page's strokes."""
    weights = np.zeros(_WIDEST_PEN * BINS_PER_PIXEL)
    letters = find_letters(page, screened, weights)
    # A page with next to no strokes is taken for a sheet that would bear ordinary print.
    side = math.sqrt(page.runs.height * page.runs.width)
    usual = min(max(3, side / 750), _WIDEST_PEN - 1)
    weights[int(usual * BINS_PER_PIXEL)] += (20 * 255) ** 2
    total = weights.cumsum()
    pen = (int(np.searchsorted(total, total[-1] / 2)) + 0.5) / BINS_PER_PIXEL
    # Bold shapes, unlike bold letters, say little about the smallest detail.
    return pen if letters >= _FEWEST_LETTERS else min(pen, max(4.0, side / 150))
