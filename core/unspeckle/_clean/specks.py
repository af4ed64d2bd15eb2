"""Find the dirt in a picture's tones, and paint over it."""

import numpy as np

from unspeckle._clean.backdrop import lay_on_backdrop
from unspeckle._clean.judge import find_dirt, share_of_writing
from unspeckle._clean.page import find_blobs, number_two_colours
from unspeckle._clean.paper import plan_cuts
from unspeckle._clean.repaint import Canvas, repaint_hard
from unspeckle._clean.rules import Rules
from unspeckle._clean.soft import cut_blobs, repaint_soft, weigh_blobs
from unspeckle._compiled.runs import Runs, find_runs, flat_bytes
from unspeckle._picture.checks import Picture
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle.arrays import Array


def remove_specks(picture: Picture, rules: Rules, max_size: int = 0) -> Array:
    """Return the pixels of a non-empty picture without their dirt."""
    result = picture.pixels.copy()
    source, depth = flat_bytes(picture.pixels)
    canvas = Canvas(source, result.reshape(-1).view(np.uint8), depth)
    runs = _two_valued_runs(picture)
    if runs is None:
        tones = _find_tones(picture)
        runs = _two_tone_runs(tones)
    if runs is None:
        _remove_soft_specks(tones, rules, max_size, canvas)
    else:
        page = find_blobs(runs)
        repaint_hard(page, find_dirt(page, rules, max_size, soft=False), canvas)
    return result


def _remove_soft_specks(tones: Array, rules: Rules, max_size: int, canvas: Canvas) -> None:
    written = False
    for cut in plan_cuts(tones):
        mask = cut_blobs(cut)
        if not mask.any():
            continue
        page = find_blobs(find_runs(mask))
        weigh_blobs(page, cut)
        dirt = find_dirt(page, rules, max_size, soft=True)
        written = written or share_of_writing(page, soft=True) > 0.4
        if not written:
            cut = cut._replace(faintest=np.maximum(cut.faintest, cut.faintest_unwritten))
        repaint_soft(page, dirt, cut, canvas)


def _find_tones(picture: Picture) -> Array:
    """Return the picture as it looks, in 8 bits."""
    tones, opacity = tone_of(picture), opacity_of(picture)
    return tones if opacity is None or opacity.min() == 255 else lay_on_backdrop(tones, opacity)


def _two_valued_runs(picture: Picture) -> Runs | None:
    """Two values need no scale of tones: they may be any integers or indices."""
    pixels = picture.pixels
    if picture.alpha or pixels.dtype.kind == "f":
        return None
    if pixels[0, 0].nbytes < 4:
        return _two_tone_runs(pixels)
    if pixels.shape[2] == 1:
        lowest = pixels == pixels.min()
        if (lowest | (pixels == pixels.max())).all():
            return find_runs(lowest)
    return None


def _two_tone_runs(pixels: Array) -> Runs | None:
    """Return the runs, coloured 0 and 1, of pixels of up to three bytes that have at most two values."""
    # A few rows are enough to turn most pictures down.
    for part in np.ascontiguousarray(pixels[:: len(pixels) // 8 + 1]), pixels:
        runs = find_runs(part)
        if not number_two_colours(runs):
            return None
    return runs
