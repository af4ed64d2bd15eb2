"""Repaint specks with pixels of the ground around them: the grain goes on, and no new colour appears.

Rings are grown around a blob until their median depth levels off: that is the ground. What lies within it
and slopes up to the blob is its soft rim. What overshoots the ground there is the halo of a sharpened scan.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from unspeckle._clean.outlines import ANY_PEAK, Tracing, depth_at, flip_of, new_tracing, trace
from unspeckle._clean.renditions import Rendition
from unspeckle._compiled.batches import collect
from unspeckle._compiled.bits import clear_flag, copy_pixel, flag_of, set_flag
from unspeckle._compiled.instructions import at, wide
from unspeckle._compiled.jit import frozen, inline, kernel, subroutine
from unspeckle.arrays import Array

RINGS = 10
REPAIR = np.dtype([("target", np.int32), ("donor", np.int32), ("row", np.int32)])
_SPECK_WORK = 8000


class Repairs(NamedTuple):
    """Copies from one pixel to another, as flat indices, each for the speck in some row of the table."""

    targets: Array
    donors: Array
    rows: Array

    def of(self, chosen: Array) -> "Repairs":
        """Those for the rows that `chosen` flags."""
        kept = chosen[self.rows]
        return Repairs(*(column[kept] for column in self))


class _Patch(NamedTuple):
    """One speck and its rings."""

    tracing: Tracing
    # Pixels and their depths. The blob is ring 0, and ring n ends before `ends[n]`.
    pixels: Array
    depths: Array
    ends: Array
    # For each ring its median depth, and how far below that its lower quartile is.
    medians: Array
    spreads: Array
    # A flag for each pixel of the picture that is to be repainted, all clear between specks.
    own: Array


def plan_repairs(rendition: Rendition, specks: Array, rows: Array, no_data: Array | None) -> Array:
    """Return the copies that repaint these rows of the table, in the order of `rows`."""
    chosen = np.ascontiguousarray(specks.take(rows))
    if ((chosen["seed"] < 0) | (chosen["seed"] >= len(rendition.tones)) | (chosen["level"] == 0)).any():
        raise ValueError("these specks were not found in this picture")
    largest = int(chosen["area"].max(initial=0))
    # A speck with its rings covers no more than a diagonal line of its area would.
    room = min((max(largest, 0) + 2 * RINGS) * 2 * (2 * RINGS + 1), len(rendition.tones)) + 1
    barred = frozen(np.zeros(0, bool) if no_data is None else no_data.reshape(-1))

    def new_filler() -> Any:
        tracing = new_tracing(rendition, largest)
        pixels, depths = np.empty(2 * room, np.int32), np.empty(2 * room, np.uint8)
        ends, medians, spreads = np.empty((3, RINGS + 1), np.int64)
        patch = _Patch(tracing, pixels, depths, ends, medians, spreads, np.zeros(len(tracing.seen), np.int64))
        return partial(_plan, rendition, patch, barred, chosen, rows)

    return collect(new_filler, len(rows), REPAIR, capacity=2 * room + 65536, work=_SPECK_WORK * len(rows))


def apply_repairs(pixels: Array, repairs: Repairs) -> None:
    """Make the copies, in order and in place, in a contiguous (H, W, channels) array."""
    if len(repairs.targets):
        targets, donors = (frozen(np.ascontiguousarray(column, np.int32)) for column in repairs[:2])
        _copy(pixels.reshape(-1).view(np.uint8), pixels[0, 0].nbytes, targets, donors)


@kernel
def _copy(data: Array, depth: int, targets: Array, donors: Array) -> None:
    for index in range(len(targets)):
        copy_pixel(data, wide(donors[index]), data, wide(targets[index]), depth)


@kernel
def _plan(
    rendition: Rendition,
    patch: _Patch,
    barred: Array,
    specks: Array,
    rows: Array,
    start: int,
    stop: int,
    repairs: Array,
) -> tuple[int, int]:
    count = 0
    for index in range(start, stop):
        if count + len(patch.pixels) > len(repairs):
            return index, count
        speck = specks[index]
        flip = flip_of(speck["light"])
        _lay_out_blob(rendition, patch, speck, flip)
        hard = rendition.two_toned or (rendition.of_opacity and not speck["light"])
        rings, ground, halo = _find_ground(rendition, patch, flip, wide(speck["level"]), hard)
        if not hard:
            _claim_rim(rendition, patch, flip, ground, halo)
        count = _choose_donors(rendition, patch, barred, rings, ground, rows[index], repairs, count)
        for place in range(patch.ends[rings]):
            clear_flag(patch.tracing.seen, patch.pixels[place])
            clear_flag(patch.own, patch.pixels[place])
    return stop, count


@inline
def _lay_out_blob(rendition: Rendition, patch: _Patch, speck: Any, flip: int) -> None:
    seed, level, area = wide(speck["seed"]), wide(speck["level"]), wide(speck["area"])
    spans, count = patch.tracing.spans, 0
    for span in range(trace(rendition, patch.tracing, seed, flip, level, wide(ANY_PEAK), area)):
        for x in range(spans[span, 1], spans[span, 2]):
            pixel = wide(spans[span, 0]) * rendition.width + x
            set_flag(patch.tracing.seen, pixel)
            set_flag(patch.own, pixel)
            patch.pixels[count] = pixel
            count += 1
    if count != area or not count:
        raise ValueError("these specks were not found in this picture")
    patch.ends[0] = count


@inline
def _around(rendition: Rendition, pixel: int) -> tuple[int, int, int, int]:
    """The rows and columns of the 3 x 3 pixels around one, as far as they are in the picture."""
    y = wide(np.uint32(pixel) // np.uint32(rendition.width))
    x = pixel - y * rendition.width
    return max(y - 1, 0), min(y + 2, rendition.height), max(x - 1, 0), min(x + 2, rendition.width)


@inline
def _ranked(depths: Array, rank: int) -> int:
    """The depth at this place if they were sorted, found a bit at a time."""
    value = 0
    for bit in range(7, -1, -1):
        below = 0
        for depth in depths:
            below += depth < value | 1 << bit
        value |= (below <= rank) << bit
    return value


@subroutine
def _add_ring(rendition: Rendition, patch: _Patch, flip: int, ring: int) -> None:
    first = count = patch.ends[ring - 1]
    lowest, highest = 255, 0
    for place in range(patch.ends[ring - 2] if ring > 1 else 0, first):
        top, bottom, left, right = _around(rendition, wide(patch.pixels[place]))
        for y in range(top, bottom):
            for pixel in range(y * rendition.width + left, y * rendition.width + right):
                if not flag_of(patch.tracing.seen, pixel):
                    set_flag(patch.tracing.seen, pixel)
                    depth = depth_at(rendition, pixel, flip)
                    patch.pixels[at(count)], patch.depths[at(count)] = pixel, depth
                    lowest, highest = min(lowest, depth), max(highest, depth)
                    count += 1
    patch.ends[ring], patch.medians[ring], patch.spreads[ring] = count, lowest, 0
    if lowest < highest:
        depths = patch.depths[first:count]
        patch.medians[ring] = _ranked(depths, (len(depths) - 1) // 2)
        patch.spreads[ring] = patch.medians[ring] - _ranked(depths, len(depths) // 4)


@inline
def _is_level(patch: _Patch, ring: int) -> bool:
    """Whether the next ring has this one's tone, as far as the grain lets one tell."""
    step: int = abs(patch.medians[ring] - patch.medians[ring + 1])
    return step <= 2 * wide(patch.spreads[ring + 1])


@inline
def _find_ground(
    rendition: Rendition, patch: _Patch, flip: int, level: int, hard: bool
) -> tuple[int, int, bool]:
    """Return how many rings were grown, the first that is ground, and whether a halo lies within it."""
    _add_ring(rendition, patch, flip, wide(1))
    rings = lowest = 1
    ground = 0
    while not hard and rings < RINGS:
        rings += 1
        _add_ring(rendition, patch, flip, rings)
        if patch.medians[rings] >= level:
            break
        if not ground and patch.medians[rings] < patch.medians[lowest]:
            lowest = rings
        overshoot = patch.medians[rings] - patch.medians[lowest] > 5 + 3 * patch.spreads[rings]
        if rings > 2 and _is_level(patch, rings - 1) and _is_level(patch, rings - 2):
            if overshoot:
                return rings, rings - 1, True
            return rings, ground or rings - 2, False
        if ground and not overshoot:
            break
        if not ground and not overshoot and _is_level(patch, rings - 1):
            ground = rings - 1
    return rings, ground or lowest, False


@inline
def _deepest_around(rendition: Rendition, patch: _Patch, pixel: int, flip: int) -> tuple[int, int]:
    """Among the 3 x 3 pixels around one: the greatest depth of the speck's own, and of the others."""
    top, bottom, left, right = _around(rendition, pixel)
    own = foreign = -1
    for y in range(top, bottom):
        for other in range(y * rendition.width + left, y * rendition.width + right):
            if flag_of(patch.own, other):
                own = max(own, depth_at(rendition, other, flip))
            else:
                foreign = max(foreign, depth_at(rendition, other, flip))
    return own, foreign


@inline
def _claim_rim(rendition: Rendition, patch: _Patch, flip: int, ground: int, halo: bool) -> None:
    """Take the pixels that slope up to the speck, and its halo. Those that lean on a stroke are left."""
    tone, spread = patch.medians[ground], patch.spreads[ground]
    # The second time is for pixels that lean on one later in their own ring.
    for _ in range(2):
        for place in range(patch.ends[0], patch.ends[ground]):
            pixel, depth = wide(patch.pixels[place]), wide(patch.depths[place])
            grain = spread if place < patch.ends[ground - 1] else 3 * spread
            if not flag_of(patch.own, pixel) and (abs(depth - tone) if halo else depth - tone) > grain:
                own, foreign = _deepest_around(rendition, patch, pixel, flip)
                in_rim = own > depth and own >= foreign
                in_halo = depth < tone and foreign <= tone + 4 * spread + 2
                if in_rim or in_halo:
                    set_flag(patch.own, pixel)


@inline
def _choose_donors(
    rendition: Rendition,
    patch: _Patch,
    barred: Array,
    rings: int,
    ground: int,
    row: int,
    repairs: Array,
    count: int,
) -> int:
    """Give each of the speck's pixels the nearest of a few pixels of ground that are drawn by lot."""
    pixels, width = patch.pixels, rendition.width
    first = stop = patch.ends[rings]
    for place in range(patch.ends[ground - 1], patch.ends[min(ground + 1, rings)]):
        pixel = pixels[place]
        usual = abs(wide(patch.depths[place]) - patch.medians[ground]) <= 5 * patch.spreads[ground]
        if usual and not flag_of(patch.own, pixel) and not (len(barred) and barred[pixel]):
            pixels[stop] = pixel
            stop += 1
    # The lot does not depend on where the speck is, so that a margin changes nothing.
    lot = patch.ends[0] + 977 * stop
    for place in range(patch.ends[ground] if stop > first else 0):
        pixel = wide(pixels[place])
        if flag_of(patch.own, pixel) and not (len(barred) and barred[pixel]):
            donor, nearest = wide(pixels[first]), 1 << 62
            for _ in range(0 if rendition.two_toned else 3):
                lot = (lot * 1103515245 + 12345) & 0x7FFFFFFF
                other = wide(pixels[first + ((lot >> 8) * (stop - first) >> 23)])
                distance = (other % width - pixel % width) ** 2 + (other // width - pixel // width) ** 2
                if distance < nearest:
                    donor, nearest = other, distance
            repair = repairs[count]
            repair["target"], repair["donor"], repair["row"] = pixel, donor, row
            count += 1
    return count
