"""Find every small blob that is darker or lighter than the ground around it.

1. A *seed* is a pixel deeper than its neighbours.
2. Rays from it find the tone of the ground.
3. The blob is traced at half the contrast between the two.

No step looks further than a few dozen pixels, so nothing elsewhere on a page can hide a speck.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unspeckle._clean.outlines import ANY_PEAK, Tracing, depth_at, flip_of, is_outdone, new_tracing, trace
from unspeckle._clean.renditions import Rendition
from unspeckle._clean.table import LARGEST_CANDIDATE, SPECK
from unspeckle._compiled.batches import collect
from unspeckle._compiled.bits import bytes_at_least
from unspeckle._compiled.instructions import at, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel, subroutine
from unspeckle.arrays import Array

# A speck differs from its ground by this much, or by up to the second where the paper is grainy.
_LEAST_CONTRAST, _MOST_CONTRAST = 20, 60
_GRAIN_TILE = 64
_RAY_LENGTH = 26
# Those that point back come first: at the first pixel of a blob they are the shortest.
_RAYS = np.array([(-1, 0), (0, -1), (-1, -1), (1, -1), (1, 0), (0, 1), (-1, 1), (1, 1)])
_DARK, _LIGHT = 1, 2


class _Scratch(NamedTuple):
    tracing: Tracing
    # For each pixel of the row at hand: the grain, the contrast that a speck needs, and _DARK or _LIGHT.
    grain: Array
    needed: Array
    seeds: Array
    histogram: Array


def find_candidates(rendition: Rendition, largest: int = LARGEST_CANDIDATE) -> Array:
    """Return a table of the blobs of up to `largest` pixels, with no probabilities yet."""
    height, width = rendition.height, rendition.width

    def new_filler() -> Any:
        rows = (np.zeros(width + 64, np.uint8) for _ in range(3))
        scratch = _Scratch(
            new_tracing(rendition, largest), next(rows), next(rows), next(rows), np.empty(16, int)
        )
        return partial(_scan_rows, rendition, scratch, largest, _ray_length(largest))

    return collect(new_filler, height, SPECK, capacity=4 * width + 16384, work=8 * height * width)


def find_blob_at(rendition: Rendition, x: int, y: int, largest: int) -> Array:
    """Return the dark and the light blob that hold a pixel, if they have up to `largest` pixels."""
    found = np.zeros(2, SPECK)
    count = _blobs_at(rendition, new_tracing(rendition, largest), x, y, largest, found)
    return found[:count]


def _ray_length(largest: int) -> int:
    return max(_RAY_LENGTH, int(largest**0.5))


@kernel
def _scan_rows(
    rendition: Rendition, scratch: _Scratch, largest: int, reach: int, top: int, bottom: int, found: Array
) -> tuple[int, int]:
    width, count = rendition.width, 0
    for y in range(top, bottom):
        if count + 2 * width > len(found):
            return y, count
        if y == top or y % _GRAIN_TILE == 0:
            _measure_grain(rendition, y - y % _GRAIN_TILE, scratch)
        _flag_seeds(rendition, y, reach, scratch)
        for first in range(0, width, 64):
            flags = bytes_at_least(scratch.seeds, first, 1)
            while flags:
                x = first + trailing_zeros(flags)
                flags &= flags - 1
                for kind in _DARK, _LIGHT:
                    if scratch.seeds[at(x)] & kind:
                        speck = found[at(count)]
                        speck["light"], speck["grain"] = kind == _LIGHT, scratch.grain[at(x)]
                        needed = wide(scratch.needed[at(x)])
                        count += _grow(rendition, scratch.tracing, x, y, needed, reach, largest, True, speck)
    return bottom, count


@kernel
def _blobs_at(rendition: Rendition, tracing: Tracing, x: int, y: int, largest: int, found: Array) -> int:
    count = 0
    for side in range(2):
        found[count]["light"] = side
        count += _grow(
            rendition, tracing, x, y, _LEAST_CONTRAST, 8 * _RAY_LENGTH, largest, False, found[count]
        )
    return count


@inline
def _measure_grain(rendition: Rendition, top: int, scratch: _Scratch) -> None:
    """The grain of a tile is what a third of the differences between nearby pixels stay within."""
    tones, width, histogram = rendition.tones, rendition.width, scratch.histogram
    for left in range(0, width, _GRAIN_TILE):
        grain = needed = 0
        if not rendition.two_toned:
            histogram[:] = 0
            # The last tiles overlap those before them, so that they have as many samples.
            right, bottom = min(left + _GRAIN_TILE, width), min(top + _GRAIN_TILE, rendition.height)
            for y in range(max(bottom - _GRAIN_TILE, 0), bottom, 3):
                for pixel in range(y * width + max(right - _GRAIN_TILE, 0), y * width + right - 3, 5):
                    histogram[min(abs(wide(tones[at(pixel)]) - wide(tones[at(pixel + 3)])), 15)] += 1
            remaining = histogram.sum() // 3 - histogram[0]
            while remaining > 0:
                grain += 1
                remaining -= histogram[grain]
            # Between whole tones too, or a few other samples would tip a tile's specks all at once.
            needed = 9 * grain + 5 + 9 * remaining // max(histogram[grain], 1)
        scratch.grain[left : left + _GRAIN_TILE] = grain
        scratch.needed[left : left + _GRAIN_TILE] = min(max(needed, _LEAST_CONTRAST), _MOST_CONTRAST)


@inline
def _flag_seeds(rendition: Rendition, y: int, reach: int, scratch: _Scratch) -> None:
    """A seed is deeper than the four neighbours before it, and as deep as the four after it."""
    seeds, tones, width = scratch.seeds, rendition.tones, rendition.width
    if y == 0 or y == rendition.height - 1:
        seeds[:width] = _DARK | _LIGHT
        return
    above, row, below = tones[(y - 1) * width :], tones[y * width :], tones[(y + 1) * width :]
    for left in range(width - 2):
        x, right = at(left + 1), at(left + 2)
        earlier = above[left], above[x], above[right], row[left]
        later = row[right], below[left], below[x], below[right]
        dark = (row[x] < min(earlier)) & (row[x] <= min(later))
        light = (row[x] > max(earlier)) & (row[x] >= max(later))
        seeds[x] = _DARK * dark + _LIGHT * light
    if not rendition.two_toned and y > reach:
        # Most seeds are grain, with nothing above them that is different enough to be their ground.
        near, middle = tones[(y - 3) * width :], tones[(y - 8) * width :]
        far, farthest = tones[(y - reach * 5 // 8) * width :], tones[(y - reach) * width :]
        for column in range(width):
            others = above[column], near[column], middle[column], far[column], farthest[column]
            tone, needed = np.int16(row[column]), np.int16(scratch.needed[column])
            dark, light = np.int16(max(others) - tone) >= needed, np.int16(tone - min(others)) >= needed
            seeds[column] &= _DARK * dark + _LIGHT * light
    seeds[0] = seeds[width - 1] = _DARK | _LIGHT


@inline
def _find_ground(
    rendition: Rendition, x: int, y: int, flip: int, needed: int, reach: int, exact: bool
) -> int:
    """Follow eight rays until each levels off, and return the middle one's depth."""
    peak = depth_at(rendition, y * rendition.width + x, flip)
    first = second = third = fourth = peak
    votes, failures = len(_RAYS), 0
    for ray in range(len(_RAYS)):
        lowest, distance = peak, 1
        while distance <= reach:
            column, row = x + distance * _RAYS[ray, 0], y + distance * _RAYS[ray, 1]
            arrived = peak - lowest >= needed
            if not (0 <= column < rendition.width and 0 <= row < rendition.height):
                # A ray that leaves the picture has no say.
                votes -= not arrived
                failures -= not arrived
                break
            depth = depth_at(rendition, row * rendition.width + column, flip)
            levelled = 8 * (lowest - depth) <= peak - lowest if arrived else exact and depth > peak
            lowest = min(lowest, depth)
            if levelled or lowest == 0:
                break
            distance += 1 + distance // 3
        failures += peak - lowest < needed
        fourth = min(fourth, max(third, lowest))
        third = min(third, max(second, lowest))
        second = min(second, max(first, lowest))
        first = min(first, lowest)
        if fourth == 0 or failures > 4:
            break
    return fourth if votes > 6 else third if votes > 4 else second if votes > 2 else first


@subroutine
def _grow(
    rendition: Rendition,
    tracing: Tracing,
    x: int,
    y: int,
    needed: int,
    reach: int,
    largest: int,
    exact: bool,
    speck: Any,
) -> int:
    """Describe the blob of a seed in `speck` and return 1, or return 0 if there is none.

    With `exact`, the seed must be the first of the blob's deepest pixels.
    """
    seed, flip = y * rendition.width + x, flip_of(speck["light"])
    peak = depth_at(rendition, seed, flip)
    if peak < needed or (exact and x > 0 and depth_at(rendition, seed - 1, flip) >= peak):
        return 0
    soft = not rendition.two_toned and not rendition.of_opacity
    if exact and soft and is_outdone(rendition, x, y, flip, peak - needed // 2, peak):
        return 0
    ground = 0 if rendition.two_toned else _find_ground(rendition, x, y, flip, needed, reach, exact)
    level = (peak + ground + 1) // 2
    if rendition.of_opacity:
        # An island ends where transparency begins, so a soft edge is never parted from its subject.
        level = 1 if flip else 255
    if peak - ground < needed or peak < level:
        return 0
    count = trace(rendition, tracing, seed, flip, level, peak if exact else ANY_PEAK, largest)
    left, right, top, bottom, area, total = x, x, y, y, 0, 0
    for span in range(count):
        row, start, stop = wide(tracing.spans[span, 0]), tracing.spans[span, 1], tracing.spans[span, 2]
        left, right, top, bottom = min(left, start), max(right, stop), min(top, row), max(bottom, row)
        area += stop - start
        if not rendition.two_toned:
            for column in range(start, stop):
                total += peak - depth_at(rendition, row * rendition.width + column, flip)
    if not count or area == len(rendition.tones):
        return 0
    speck["x"], speck["y"], speck["width"], speck["height"] = left, top, right - left, bottom + 1 - top
    speck["area"], speck["spans"], speck["seed"], speck["level"] = area, count, seed, level
    speck["peak"], speck["ground"], speck["mean"] = peak, ground, peak - total // area
    speck["at_edge"] = min(left, top, rendition.width - right, rendition.height - 1 - bottom) == 0
    speck["in_opacity"] = rendition.of_opacity
    speck["oddness"] = speck["probability"] = speck["remove"] = 0
    return 1
