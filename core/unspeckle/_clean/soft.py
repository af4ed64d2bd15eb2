"""Blobs with soft edges, cut from a picture of many tones: weigh them, and repaint them with their rims."""

from typing import NamedTuple

import numpy as np

from unspeckle._clean.page import Blob, Page, number_at, number_of, position_of
from unspeckle._clean.repaint import Canvas, paint_pixel
from unspeckle._clean.rules import NEAR
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.runs import colour_of, first_run, start_of
from unspeckle.arrays import Array

# The ground is measured in square tiles of this many pixels.
TILE = 36
# A speck's rim is at most this wide.
_WIDEST_RIM = 4
# Tones this close are one flat colour.
_FLAT = 12
# Nothing wider or taller is a speck.
_WIDEST_SPECK = 128


class Cut(NamedTuple):
    """A way to part a picture into ground and darker blobs. Grids have one entry for each tile."""

    tones: Array
    ground: Array
    # Pixels below this tone belong to blobs.
    level: Array
    # No speck has less contrast.
    faintest: Array
    # Nor less than this, in a picture that bears no writing.
    faintest_unwritten: int


class Ring(NamedTuple):
    """The pixels on a rectangle around a blob."""

    median: int
    # The lower and upper quartile.
    dark: int
    light: int
    # The darkest that is not part of another speck.
    darkest: int
    # The index of one that has the median tone.
    donor: int


def cut_blobs(cut: Cut) -> Array:
    """Return the blobs' mask. Each is cut at 40% of its own contrast, so fainter stains fall away."""
    height, width = cut.tones.shape
    mask = np.empty((height, width), bool)
    _cut_rows(cut, mask, np.full((3, width + 4), 255, np.uint8))
    return mask


@kernel
def _cut_rows(cut: Cut, mask: Array, rows: Array) -> None:
    height, width = mask.shape
    ground, level, darkest = rows[0], rows[1], rows[2]
    for y in range(height):
        if y % TILE == 0:
            for x in range(width):
                ground[x], level[x] = cut.ground[y // TILE, x // TILE], cut.level[y // TILE, x // TILE]
        # The darkest tone within two pixels: first down the columns, then along the row.
        tones, flags, columns = cut.tones[y], mask[y], darkest[2:]
        above, further_above = cut.tones[max(y - 1, 0)], cut.tones[max(y - 2, 0)]
        below, further_below = cut.tones[min(y + 1, height - 1)], cut.tones[min(y + 2, height - 1)]
        for x in range(width):
            columns[x] = min(further_above[x], above[x], tones[x], below[x], further_below[x])
        for x in range(width):
            peak = min(darkest[x], darkest[x + 1], darkest[x + 2], darkest[x + 3], darkest[x + 4])
            flags[x] = (tones[x] < level[x]) & (
                np.uint16(5 * tones[x]) <= np.uint16(3 * ground[x] + 2 * peak)
            )


@kernel
def weigh_blobs(page: Page, cut: Cut) -> None:
    """Measure the contrast of the dark blobs, and their size by the ink in them."""
    runs = page.runs
    for blob in page.blobs:
        if blob.tone == 1:
            blob.size, blob.contrast = 0, 1
    for y in range(runs.height):
        origin = position_of(page, 0, y)
        first = first_run(runs, y)
        for run in range(first + 1 - colour_of(runs, first), first_run(runs, y + 1) - 1, 2):
            blob = page.blobs[number_of(page, run)]
            ink = peak = 0
            left, right = start_of(runs, run) - origin, start_of(runs, run + 1) - origin
            # A long run is no speck's, and samples of it will do.
            step = 1 + (right - left) // 32
            for x in range(left, right, step):
                contrast = np.int64(cut.ground[y // TILE, x // TILE]) - cut.tones[y, x]
                ink += contrast * min(step, right - x)
                peak = max(peak, contrast)
            blob.size += ink
            blob.contrast = max(blob.contrast, peak)
    for blob in page.blobs:
        if blob.tone == 1:
            # Between the greatest and the mean contrast: a long stroke is seldom as dark as at its darkest.
            blob.size /= (blob.contrast + blob.size / blob.area) / 2


@inline
def _is_in_blob(page: Page, x: int, y: int) -> bool:
    return bool(page.blobs[number_at(page, x, y)].tone == 1)


@inline
def _read_ring(page: Page, cut: Cut, blob: Blob, gap: int, pixels: Array) -> Ring:
    """Read the ring `gap` pixels outside the blob's box. Its donor is -1 if it lies outside the picture."""
    left, right, top, bottom = blob.left - gap, blob.right + gap - 1, blob.top - gap, blob.bottom + gap - 1
    count, darkest = 0, 255
    for y in range(max(top, 0), min(bottom + 1, page.runs.height)):
        for x in range(left, right + 1, right - left if top < y < bottom else 1):
            if 0 <= x < page.runs.width:
                tone = cut.tones[y, x]
                if tone < darkest and page.blobs[number_at(page, x, y)].role < NEAR:
                    darkest = tone
                # Insertion keeps them sorted by tone.
                place = count
                while place and pixels[place - 1] >> 32 > tone:
                    pixels[place] = pixels[place - 1]
                    place -= 1
                pixels[place] = np.int64(tone) << 32 | (y * page.runs.width + x)
                count += 1
    if not count:
        return Ring(0, 0, 0, 0, -1)
    middle, dark, light = pixels[count // 2], pixels[count // 4] >> 32, pixels[3 * count // 4] >> 32
    return Ring(middle >> 32, dark, light, darkest, middle & 0xFFFFFFFF)


@inline
def _drains_into(page: Page, cut: Cut, number: int, x: int, y: int) -> bool:
    """Whether the steepest way into the dark leads from a pixel to this blob rather than another."""
    for _ in range(_WIDEST_RIM + 1):
        if _is_in_blob(page, x, y):
            return number_at(page, x, y) == number
        next_x, next_y = x, y
        for near_y in range(max(y - 1, 0), min(y + 2, page.runs.height)):
            for near_x in range(max(x - 1, 0), min(x + 2, page.runs.width)):
                if cut.tones[near_y, near_x] < cut.tones[next_y, next_x]:
                    next_x, next_y = near_x, near_y
        x, y = next_x, next_y
    return False


@inline
def _stands_out(cut: Cut, blob: Blob, ring: Ring) -> bool:
    """Whether the blob lies on plain ground, and is not the darkest bit of a faint line or of a texture."""
    tile = blob.top // TILE, blob.left // TILE
    contrast = ring.median - (np.int64(cut.ground[tile]) - blob.contrast)
    off_ground = abs(ring.median - np.int64(cut.ground[tile]))
    # A small patch of another flat colour is drawn, and so is what lies on it: the eye in a sprite's face.
    on_patch = ring.light == ring.dark and off_ground > _FLAT
    return bool(
        ring.donor >= 0
        and contrast >= cut.faintest[tile]
        and 2 * (ring.light - ring.dark) <= contrast
        and 2 * off_ground <= contrast
        and not on_patch
        and 3 * (ring.dark - ring.darkest) < 2 * contrast
    )


@kernel
def _repaint_soft(page: Page, dirt: Array, cut: Cut, canvas: Canvas, ring_pixels: Array) -> None:
    for number in dirt:
        blob = page.blobs[number]
        if max(blob.right - blob.left, blob.bottom - blob.top) > _WIDEST_SPECK:
            continue
        # The rim ends where the rings stop getting lighter.
        ring, rim = Ring(-1, 0, 0, 0, -1), 0
        while rim < _WIDEST_RIM:
            wider = _read_ring(page, cut, blob, rim + 1, ring_pixels)
            if rim and wider.median + wider.dark - ring.median - ring.dark <= 1.5 * (
                wider.light - wider.dark
            ):
                break
            ring, rim = wider, rim + 1
        if not _stands_out(cut, blob, ring):
            continue
        grain = ring.light - ring.dark
        for y in range(max(blob.top - rim, 0), min(blob.bottom + rim, page.runs.height)):
            for x in range(max(blob.left - rim, 0), min(blob.right + rim, page.runs.width)):
                if cut.tones[y, x] < ring.median - grain and _drains_into(page, cut, number, x, y):
                    paint_pixel(canvas, ring.donor, y * page.runs.width + x)


def repaint_soft(page: Page, dirt: Array, cut: Cut, canvas: Canvas) -> None:
    """Paint the blobs numbered in `dirt`, and their rims, like the ground around them, if that is plain."""
    _repaint_soft(page, dirt, cut, canvas, np.empty(4 * (_WIDEST_SPECK + 2 * _WIDEST_RIM), np.int64))
