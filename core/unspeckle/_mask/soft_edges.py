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


class _SoftMask(NamedTuple):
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
    mask = _SoftMask(
        tones.shape[0],
        tones.shape[1],
        frozen(tones.reshape(-1)),
        frozen(sides.reshape(-1).view(np.uint8)),
        np.zeros(tones.size, np.uint8),
        (255 - ordinary[0], ordinary[1]),
    )
    if barred is not None:
        mask.states[barred.reshape(-1)] = _BARRED
        flipped = flipped[mask.states[flipped] == _KEPT]
    # Only the entries in use are ever touched.
    targets, queue, sources = (np.empty(tones.size, np.int32) for _ in range(3))
    targets[: len(flipped)] = flipped
    targets = targets[: _add_halos(mask, targets, len(flipped))]
    _find_sources(mask, targets, queue, sources)
    return targets, sources[targets]


@inline
def _neighbour(mask: _SoftMask, y: int, x: int, step: tuple[int, int]) -> int:
    """The pixel one step away, or -1 beyond the edge."""
    y, x = y + step[0], x + step[1]
    return y * mask.width + x if 0 <= y < mask.height and 0 <= x < mask.width else -1


@inline
def _purity(mask: _SoftMask, pixel: int, side: int) -> int:
    """How far the pixel's tone is on that side, from 0 to 255."""
    tone: int = mask.tones[pixel]
    return wide(tone) if side else 255 - tone


@inline
def _is_soft(mask: _SoftMask, pixel: int) -> bool:
    tone: int = mask.tones[pixel]
    return (tone > 255 - mask.ordinary[0]) & (tone < mask.ordinary[1])


@inline
def _is_halo(mask: _SoftMask, pixel: int) -> bool:
    """Whether it is the foot of something repainted, rather than of an edge that stays."""
    side = mask.sides[pixel]
    repainted = kept = _purity(mask, pixel, side)
    y, x = divmod(pixel, mask.width)
    for step in _AROUND:
        near = _neighbour(mask, y, x, step)
        if near >= 0 and mask.states[near] == _WAITING and mask.sides[near] == side:
            repainted = min(repainted, _purity(mask, near, side))
        elif near >= 0:
            kept = min(kept, _purity(mask, near, side))
    return repainted < kept


@kernel
def _add_halos(mask: _SoftMask, targets: Array, count: int) -> int:
    for index in range(count):
        mask.states[targets[index]] = _WAITING
    done = 0
    for _ in range(_HALO_REACH):
        ring_stop = count
        for index in range(done, ring_stop):
            y, x = divmod(targets[index], mask.width)
            for step in _AROUND:
                near = _neighbour(mask, y, x, step)
                if near >= 0 and _is_soft(mask, near) and mask.states[near] == _KEPT and _is_halo(mask, near):
                    mask.states[near] = _WAITING
                    targets[count] = near
                    count += 1
        done = ring_stop
    return count


@inline
def _purest_source(mask: _SoftMask, pixel: int, sources: Array) -> int:
    side, best, purest = mask.sides[pixel], -1, -1
    y, x = divmod(pixel, mask.width)
    for step in _AROUND:
        near = _neighbour(mask, y, x, step)
        if near < 0 or mask.sides[near] != side or mask.states[near] not in (_KEPT, _PAINTED):
            continue
        source = near if mask.states[near] == _KEPT else sources[near]
        if _purity(mask, source, side) > purest:
            best, purest = source, _purity(mask, source, side)
            if purest >= mask.ordinary[side]:
                break
    return best


@kernel
def _find_sources(mask: _SoftMask, targets: Array, queue: Array, sources: Array) -> None:
    """Paint ring by ring, from the outside in."""
    done = count = 0
    for pixel in targets:
        sources[pixel] = _purest_source(mask, pixel, sources)
        if sources[pixel] >= 0:
            mask.states[pixel] = _QUEUED
            queue[count] = pixel
            count += 1
    while done < count:
        ring_stop = count
        for index in range(done, ring_stop):
            pixel = queue[index]
            mask.states[pixel] = _PAINTED
            y, x = divmod(pixel, mask.width)
            for step in _AROUND:
                near = _neighbour(mask, y, x, step)
                if near >= 0 and mask.states[near] == _WAITING and mask.sides[near] == mask.sides[pixel]:
                    mask.states[near] = _QUEUED
                    queue[count] = near
                    count += 1
        for index in range(ring_stop, count):
            sources[queue[index]] = _purest_source(mask, queue[index], sources)
        done = ring_stop
