"""Write recoloured runs into a copy of the picture."""

import numpy as np

from unspeckle.arrays import Array
from unspeckle.kernels.bits import copy_pixel
from unspeckle.kernels.jit import inline, kernel
from unspeckle.kernels.machine import at, trailing_zeros
from unspeckle.kernels.runs import Runs, first_pixel, flat_bytes, start_of


def paint_runs(pixels: Array, runs: Runs, recoloured: Array, sources: Array) -> Array:
    """Return a copy of `pixels` in which each run flagged in `recoloured` has the pixel of its source run."""
    result = pixels.copy()
    _paint(runs, recoloured, sources, *flat_bytes(pixels), result.reshape(-1).view(np.uint8))
    return result


@inline
def _copy_runs(
    runs: Runs, recoloured: Array, sources: Array, original: Array, depth: int, result: Array
) -> None:
    for word in range(len(recoloured)):
        remaining = recoloured[word]
        while remaining:
            run = 64 * word + trailing_zeros(remaining)
            remaining &= remaining - 1
            source, target = first_pixel(runs, sources[at(run)]), first_pixel(runs, run)
            copy_pixel(original, source, result, target, depth)
            for pixel in range(target + 1, target + start_of(runs, run + 1) - start_of(runs, run)):
                copy_pixel(original, source, result, pixel, depth)


@kernel
def _paint(runs: Runs, recoloured: Array, sources: Array, original: Array, depth: int, result: Array) -> None:
    # With a constant depth, copying a pixel takes no loop.
    if depth == 1:
        _copy_runs(runs, recoloured, sources, original, 1, result)
    elif depth == 3:
        _copy_runs(runs, recoloured, sources, original, 3, result)
    else:
        _copy_runs(runs, recoloured, sources, original, depth, result)
