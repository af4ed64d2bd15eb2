"""Find the dirt in a picture's tones, and paint over it."""

import numpy as np

from unspeckle.arrays import Array
from unspeckle.filters.clean.judge import find_dirt
from unspeckle.filters.clean.paper import plan_cuts
from unspeckle.filters.picture import Picture
from unspeckle.filters.tones import opacity_of, tone_of
from unspeckle.kernels.backdrop import lay_on_backdrop
from unspeckle.kernels.blobs import find_blobs
from unspeckle.kernels.marks import Rules
from unspeckle.kernels.repaint import Canvas, repaint_hard
from unspeckle.kernels.runs import flat_bytes
from unspeckle.kernels.soft import cut_blobs, repaint_soft, weigh_blobs


def remove_specks(picture: Picture, rules: Rules, max_size: int = 0) -> Array:
    """Return the pixels of a non-empty picture without their dirt."""
    result = picture.pixels.copy()
    source, depth = flat_bytes(picture.pixels)
    canvas = Canvas(source, result.reshape(-1).view(np.uint8), depth)
    tones = _find_tones(picture)
    if tones.dtype == bool:
        page = find_blobs(tones)
        repaint_hard(page, find_dirt(page, rules, max_size, soft=False), canvas)
        return result
    for cut in plan_cuts(tones):
        mask = cut_blobs(cut)
        if mask.any():
            page = find_blobs(mask)
            weigh_blobs(page, cut)
            repaint_soft(page, find_dirt(page, rules, max_size, soft=True), cut, canvas)
    return result


def _find_tones(picture: Picture) -> Array:
    """Return the picture as it looks: as bools if it has at most two tones, or else in 8 bits."""
    pixels = picture.pixels
    # Two values need no scale of tones, and so may be any integers.
    if (
        pixels.shape[2] == 1
        and pixels.dtype.kind != "f"
        and (tones := _as_two_tones(pixels[..., 0])) is not None
    ):
        return tones
    tones, opacity = tone_of(picture), opacity_of(picture)
    if opacity is not None and opacity.min() < 255:
        tones = lay_on_backdrop(tones, opacity)
    two_tones = _as_two_tones(tones)
    return tones if two_tones is None else two_tones


def _as_two_tones(values: Array) -> Array | None:
    # A few rows are enough to turn most pictures down.
    for part in values[:: len(values) // 8 + 1], values:
        highest = np.count_nonzero(part == part.max())
        lowest: Array = part == part.min()
        if highest + np.count_nonzero(lowest) < part.size:
            return None
    return lowest
