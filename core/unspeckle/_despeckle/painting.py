"""Write recoloured runs into a copy of the picture."""

from functools import partial

import numpy as np

from unspeckle._compiled.bits import copy_pixel, lowest_bits
from unspeckle._compiled.instructions import at, trailing_zeros
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.runs import RUN_WORK, Runs, first_pixel, first_run, flat_bytes, start_of
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array


def paint_runs(pixels: Array, runs: Runs, recoloured: Array, sources: Array) -> Array:
    """Return a copy of `pixels` in which each run flagged in `recoloured` has the pixel of its source run."""
    result = np.empty(pixels.shape, pixels.dtype)
    paint_rows = partial(
        _paint_rows, runs, recoloured, sources, *flat_bytes(pixels), result.reshape(-1).view(np.uint8)
    )
    in_halves(paint_rows, runs.height, work=pixels.nbytes + RUN_WORK * len(sources))
    return result


@inline
def _paint_row(
    runs: Runs, y: int, recoloured: Array, sources: Array, original: Array, depth: int, result: Array
) -> None:
    first, stop = first_run(runs, y), first_run(runs, y + 1)
    shift = y * runs.width - (y + 1) * runs.stride
    for word in range(first >> 6, (stop >> 6) + 1):
        remaining = recoloured[at(word)] & ~lowest_bits(first - 64 * word) & lowest_bits(stop - 64 * word)
        while remaining:
            run = 64 * word + trailing_zeros(remaining)
            remaining &= remaining - 1
            source, pixel = first_pixel(runs, sources[at(run)]), start_of(runs, run) + shift
            end = start_of(runs, run + 1) + shift
            while True:
                copy_pixel(original, source, result, pixel, depth)
                pixel += 1
                if pixel == end:
                    break


@kernel
def _paint_rows(
    runs: Runs,
    recoloured: Array,
    sources: Array,
    original: Array,
    depth: int,
    result: Array,
    top: int,
    bottom: int,
) -> None:
    row_bytes = runs.width * depth
    for y in range(top, bottom):
        source, target = original[y * row_bytes : (y + 1) * row_bytes], result[y * row_bytes :]
        for byte in range(len(source)):
            target[byte] = source[byte]
        # With a constant depth, copying a pixel takes no loop.
        if depth == 1:
            _paint_row(runs, y, recoloured, sources, original, 1, result)
        elif depth == 3:
            _paint_row(runs, y, recoloured, sources, original, 3, result)
        else:
            _paint_row(runs, y, recoloured, sources, original, depth, result)
