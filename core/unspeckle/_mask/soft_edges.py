"""Find what to repaint in a soft mask, and from which pixels.

Pixels are flat indices. A pixel's *side* is whether it is light in the thresholded result.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.instructions import wide
from unspeckle._compiled.jit import frozen, inline, kernel
from unspeckle.arrays import Array

_KEPT, _WAITING, _QUEUED, _PAINTED, _BARRED = range(5)
# No halo is taken to be wider than this.
_HALO_REACH = 12
_AROUND = ((-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))


class _Canvas(NamedTuple):
    height: int
    width: int
    tones: Array
    sides: Array
    states: Array
    # The least `_purity` that is ordinary on the dark side, and on the light one.
    ordinary: tuple[int, int]


def plan_repaint(
    tones: Array, sides: Array, flipped: Array, ordinary: tuple[int, int], barred: Array | None
) -> tuple[Array, Array]:
    """Return the pixels to repaint, being the flipped ones and their halos, and the source of each.

    `ordinary` holds the lightest tone that is plain background, and the darkest that is plain foreground.
    Where a flipped area touches no kept pixel of its new side, its source is -1.
    The pixels that `barred` flags are neither repainted nor a source.
    """
    canvas = _Canvas(
        tones.shape[0],
        tones.shape[1],
        frozen(tones.reshape(-1)),
        frozen(sides.reshape(-1).view(np.uint8)),
        np.zeros(tones.size, np.uint8),
        (255 - ordinary[0], ordinary[1]),
    )
    if barred is not None:
        canvas.states[barred.reshape(-1)] = _BARRED
        flipped = flipped[canvas.states[flipped] == _KEPT]
    # Only the entries in use are ever touched.
    targets, queue, sources = (np.empty(tones.size, np.int32) for _ in range(3))
    targets[: len(flipped)] = flipped
    targets = targets[: _add_halos(canvas, targets, len(flipped))]
    _find_sources(canvas, targets, queue, sources)
    return targets, sources[targets]


@inline
def _neighbour(canvas: _Canvas, y: int, x: int, step: tuple[int, int]) -> int:
    """The pixel one step away, or -1 beyond the edge."""
    y, x = y + step[0], x + step[1]
    return y * canvas.width + x if 0 <= y < canvas.height and 0 <= x < canvas.width else -1


@inline
def _purity(canvas: _Canvas, pixel: int, side: int) -> int:
    """How far the pixel's tone is on that side, from 0 to 255."""
    tone: int = canvas.tones[pixel]
    return wide(tone) if side else 255 - tone


@inline
def _is_soft(canvas: _Canvas, pixel: int) -> bool:
    tone: int = canvas.tones[pixel]
    return (tone > 255 - canvas.ordinary[0]) & (tone < canvas.ordinary[1])


@inline
def _is_halo(canvas: _Canvas, pixel: int) -> bool:
    """Whether it is the foot of something repainted, rather than of an edge that stays."""
    side = canvas.sides[pixel]
    repainted = kept = _purity(canvas, pixel, side)
    y, x = divmod(pixel, canvas.width)
    for step in _AROUND:
        near = _neighbour(canvas, y, x, step)
        if near >= 0 and canvas.states[near] == _WAITING and canvas.sides[near] == side:
            repainted = min(repainted, _purity(canvas, near, side))
        elif near >= 0:
            kept = min(kept, _purity(canvas, near, side))
    return repainted < kept


@kernel
def _add_halos(canvas: _Canvas, targets: Array, count: int) -> int:
    for index in range(count):
        canvas.states[targets[index]] = _WAITING
    done = 0
    for _ in range(_HALO_REACH):
        ring_stop = count
        for index in range(done, ring_stop):
            y, x = divmod(targets[index], canvas.width)
            for step in _AROUND:
                near = _neighbour(canvas, y, x, step)
                if (
                    near >= 0
                    and _is_soft(canvas, near)
                    and canvas.states[near] == _KEPT
                    and _is_halo(canvas, near)
                ):
                    canvas.states[near] = _WAITING
                    targets[count] = near
                    count += 1
        done = ring_stop
    return count


@inline
def _purest_source(canvas: _Canvas, pixel: int, sources: Array) -> int:
    side, best, purest = canvas.sides[pixel], -1, -1
    y, x = divmod(pixel, canvas.width)
    for step in _AROUND:
        near = _neighbour(canvas, y, x, step)
        if near < 0 or canvas.sides[near] != side or canvas.states[near] not in (_KEPT, _PAINTED):
            continue
        source = near if canvas.states[near] == _KEPT else sources[near]
        if _purity(canvas, source, side) > purest:
            best, purest = source, _purity(canvas, source, side)
            if purest >= canvas.ordinary[side]:
                break
    return best


@kernel
def _find_sources(canvas: _Canvas, targets: Array, queue: Array, sources: Array) -> None:
    """Paint ring by ring, from the outside in."""
    done = count = 0
    for pixel in targets:
        sources[pixel] = _purest_source(canvas, pixel, sources)
        if sources[pixel] >= 0:
            canvas.states[pixel] = _QUEUED
            queue[count] = pixel
            count += 1
    while done < count:
        ring_stop = count
        for index in range(done, ring_stop):
            pixel = queue[index]
            canvas.states[pixel] = _PAINTED
            y, x = divmod(pixel, canvas.width)
            for step in _AROUND:
                near = _neighbour(canvas, y, x, step)
                if (
                    near >= 0
                    and canvas.states[near] == _WAITING
                    and canvas.sides[near] == canvas.sides[pixel]
                ):
                    canvas.states[near] = _QUEUED
                    queue[count] = near
                    count += 1
        for index in range(ring_stop, count):
            sources[queue[index]] = _purest_source(canvas, queue[index], sources)
        done = ring_stop
