"""Trace one blob from a pixel of it, as spans of rows.

Dark and light blobs are handled alike, through *depth*: how far a tone lies on the blob's side, 0 to 255.
It is the tone xor `flip`. A blob is an 8-connected set of pixels whose depth is at least its *level*.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._clean.renditions import Rendition
from unspeckle._compiled.bits import bytes_at_least, clear_flag, flag_of, lowest_bits, set_flag
from unspeckle._compiled.instructions import at, leading_zeros, trailing_zeros, wide
from unspeckle._compiled.jit import inline, subroutine
from unspeckle.arrays import Array

# As a peak, it lets a blob be traced from any of its pixels.
ANY_PEAK = 256
_GLANCE = 3


class Tracing(NamedTuple):
    # Rows of (y, left, right), with `right` one past the span.
    spans: Array
    # A flag for each pixel, all clear between calls.
    seen: Array


def new_tracing(rendition: Rendition, largest: int) -> Tracing:
    pixels = len(rendition.tones)
    return Tracing(np.empty((min(largest, pixels) + 1, 3), np.int32), np.zeros(pixels // 64 + 1, np.int64))


@inline
def flip_of(light: bool) -> int:
    return 0 if light else 255


@inline
def depth_at(rendition: Rendition, pixel: int, flip: int) -> int:
    return wide(rendition.tones[at(pixel)]) ^ flip


@inline
def _reaching(rendition: Rendition, pixel: int, flip: int, level: int) -> int:
    """Flag which of the 64 pixels from `pixel` have a depth of at least `level`, which is 1 to 255."""
    return bytes_at_least(rendition.tones, pixel, 256 - level if flip else level) ^ -(flip & 1)


@inline
def _first_where(rendition: Rendition, first: int, stop: int, flip: int, level: int, inside: bool) -> int:
    """The first pixel that reaches the level, or that does not; `stop` if there is none before it."""
    while first < stop:
        found = _reaching(rendition, first, flip, level) ^ (0 if inside else -1)
        if found:
            return min(first + trailing_zeros(found), stop)
        first += 64
    return stop


@inline
def _span_start(rendition: Rendition, pixel: int, row: int, flip: int, level: int) -> int:
    while pixel > row:
        first = max(pixel - 64, row)
        outside = ~_reaching(rendition, first, flip, level) & lowest_bits(pixel - first)
        if outside:
            return first + 64 - leading_zeros(outside)
        pixel = first
    return row


@inline
def is_outdone(rendition: Rendition, x: int, y: int, flip: int, level: int, peak: int) -> bool:
    """A quick look at a few rows, for a reason why `trace` would give up at this level or any lower."""
    width = rendition.width
    if not (32 <= x < width - 32 and _GLANCE <= y < rendition.height - _GLANCE):
        return False
    first = y * width + x - 32
    inside = _reaching(rendition, first, flip, level)
    span = lowest_bits(32 + trailing_zeros(~inside >> 32)) & ~lowest_bits(32 - leading_zeros(~inside << 32))
    above = below = span
    rivals = span & _reaching(rendition, first, flip, peak + 1) if peak < 255 else 0
    for rise in range(1, _GLANCE + 1):
        above = (above | above << 1 | above >> 1) & _reaching(rendition, first - rise * width, flip, level)
        rivals |= above & _reaching(rendition, first - rise * width, flip, peak)
        if peak < 255:
            below = (below | below << 1 | below >> 1) & _reaching(
                rendition, first + rise * width, flip, level
            )
            rivals |= below & _reaching(rendition, first + rise * width, flip, peak + 1)
    return rivals != 0


@subroutine
def trace(
    rendition: Rendition, tracing: Tracing, seed: int, flip: int, level: int, peak: int, largest: int
) -> int:
    """List the blob's spans and return how many there are.

    Return 0 if it has more than `largest` pixels, or if `seed`, of depth `peak`, is not the first of its
    deepest pixels. So of all the seeds in a blob only one succeeds, and most others give up at once.
    """
    spans, width = tracing.spans, rendition.width
    count = area = visits = 0
    y = wide(at(seed) // at(width))
    first, stop = seed, seed + 1
    whole = True
    while whole:
        row = y * width
        pixel = _first_where(rendition, first, stop, flip, level, True)
        while pixel < stop:
            left = _span_start(rendition, pixel, row, flip, level) if pixel == first else pixel
            right = _first_where(rendition, pixel, row + width, flip, level, False)
            if not flag_of(tracing.seen, left):
                area += right - left
                rival = peak if right <= seed else peak + 1
                if area > largest or (
                    rival <= 255 and _first_where(rendition, left, right, flip, rival, True) < right
                ):
                    whole = False
                    break
                set_flag(tracing.seen, left)
                spans[at(count), 0], spans[at(count), 1], spans[at(count), 2] = y, left - row, right - row
                count += 1
            pixel = _first_where(rendition, right, stop, flip, level, True)
        if visits == 2 * count:
            break
        # Each span is visited twice: for the row above it, and for the row below.
        span = at(visits >> 1)
        y = wide(spans[span, 0]) + 2 * (visits & 1) - 1
        first, stop = y * width + max(spans[span, 1] - 1, 0), y * width + min(spans[span, 2] + 1, width)
        if not 0 <= y < rendition.height:
            stop = first
        visits += 1
    for span in range(count):
        clear_flag(tracing.seen, wide(spans[span, 0]) * width + spans[span, 1])
    return count if whole else 0
