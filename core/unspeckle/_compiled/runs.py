"""A picture as runs: stretches of a row whose pixels have the same bytes.

The picture lies in a frame of margin runs: one above it, one below it, and one at the end of each row.
So every run of the picture has neighbours on all sides, and no kernel tests for an edge.
Pixel (x, y) has the *position* `(y + 1) * stride + x`. Runs are numbered in raster order.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import differing_pixels, lowest_bits, pixel_grid
from unspeckle._compiled.instructions import at, count_ones, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

# The colour of the margins, and of any run that may neither take nor give a colour.
NO_COLOUR = 0xFFFFFFFF
# Dealing with a run takes about as long as scanning this many bytes.
RUN_WORK = 50


class Runs(NamedTuple):
    height: int
    width: int
    # Positions per row: a multiple of 64, above the width.
    stride: int
    # A flag at each position where a run begins.
    begins: Array
    # For each word of `begins`, the last run that begins before it.
    before: Array
    # For each run its first position, and one more entry to end the last.
    start: Array
    # For each run the first four bytes of its pixel, lowest first. Callers may replace these
    # by any numbers that are equal where colours are, and then call `mark_margins`.
    colour: Array


def find_runs(pixels: Array, no_data: Array | None = None) -> Runs:
    """Find the runs of a non-empty, contiguous (H, W) or (H, W, channels) array of any dtype.

    Runs also end where contiguous (H, W) bool `no_data` changes, so that `withdraw_runs` can follow.
    """
    height, width = pixels.shape[:2]
    data, depth = flat_bytes(pixels)
    words_per_row = width // 64 + 1
    begins = np.empty((height + 2) * words_per_row + 1, np.int64)
    before = np.empty(len(begins), np.int32)
    in_halves(partial(_flag_beginnings, data, depth, width, begins), height, work=len(data))
    if no_data is not None:
        edges = np.zeros_like(begins)
        _flag_beginnings(*flat_bytes(no_data), width, edges, 0, height)
        begins |= edges
    count = _count_runs(words_per_row, begins, before)
    start, colour = np.empty(count + 1, np.uint32), np.empty(count, np.uint32)
    runs = Runs(height, width, 64 * words_per_row, begins, before, start, colour)
    in_halves(partial(_list_runs, runs, data, depth), height, work=RUN_WORK * count)
    return runs


def flat_bytes(pixels: Array) -> tuple[Array, int]:
    """Return a contiguous picture's bytes, read-only, and how many make a pixel."""
    depth = pixels.itemsize * (pixels.shape[2] if pixels.ndim == 3 else 1)
    data = pixels.ravel().view(np.uint8)
    data.setflags(write=False)
    return data, depth


@inline
def run_at(runs: Runs, position: int) -> int:
    word = at(position >> 6)
    run: int = runs.before[word] + count_ones(runs.begins[word] << (63 - (position & 63)))
    return run


@inline
def start_of(runs: Runs, run: int) -> int:
    """The run's first position. That of the next run is one past its last."""
    return wide(runs.start[at(run)])


@inline
def colour_of(runs: Runs, run: int) -> int:
    return wide(runs.colour[at(run)])


@inline
def first_run(runs: Runs, y: int) -> int:
    """The first run of row `y`. The one before it is a margin."""
    run: int = runs.before[(y + 1) * (runs.stride >> 6)] + 1
    return run


@inline
def first_pixel(runs: Runs, run: int) -> int:
    """The index of the run's first pixel in the flattened picture."""
    position = start_of(runs, run)
    row = wide(at(position) // at(runs.stride))
    return position - row * runs.stride + (row - 1) * runs.width


@kernel
def _flag_beginnings(data: Array, depth: int, width: int, begins: Array, top: int, bottom: int) -> None:
    words_per_row = width // 64 + 1
    grid = pixel_grid(depth)
    next_pixels = data[depth:]
    for y in range(top, bottom):
        row = begins[(y + 1) * words_per_row : (y + 2) * words_per_row]
        carried = 1
        for word in range(words_per_row):
            ends = differing_pixels(data, next_pixels, y * width + 64 * word, depth, grid)
            row[word] = (ends << 1) | carried
            carried = (ends >> 63) & 1
        row[-1] = (row[-1] & lowest_bits(width & 63)) | (1 << (width & 63))


@kernel
def _count_runs(words_per_row: int, begins: Array, before: Array) -> int:
    """Add the margins above and below, fill `before`, and return the number of runs."""
    for margin in begins[:words_per_row], begins[-words_per_row - 1 :]:
        margin[:] = 0
        margin[0] = 1
    count = 0
    for word in range(len(begins)):
        before[word] = count - 1
        count += count_ones(begins[word])
    return count


@inline
def _first_bytes(data: Array, offset: int, depth: int) -> int:
    number = wide(data[at(offset)])
    for place in 1, 2, 3:
        if place < depth:
            number |= wide(data[at(offset + place)]) << (8 * place)
    return number


@kernel
def _list_runs(runs: Runs, data: Array, depth: int, top: int, bottom: int) -> None:
    words_per_row = runs.stride >> 6
    for y in range(top, bottom):
        run = first_run(runs, y)
        for word in range((y + 1) * words_per_row, (y + 2) * words_per_row):
            flags = runs.begins[at(word)]
            while flags:
                runs.start[at(run)] = 64 * word + trailing_zeros(flags)
                run += 1
                flags &= flags - 1
        margin, shift = run - 1, y * runs.width - (y + 1) * runs.stride
        for run in range(first_run(runs, y), margin):
            runs.colour[at(run)] = _first_bytes(data, (start_of(runs, run) + shift) * depth, depth)
        runs.colour[margin] = NO_COLOUR
    if top == 0:
        runs.start[0], runs.colour[0], runs.colour[-1] = 0, NO_COLOUR, NO_COLOUR
        runs.start[-2], runs.start[-1] = (runs.height + 1) * runs.stride, (runs.height + 2) * runs.stride


@kernel
def mark_margins(runs: Runs) -> None:
    """Give the margins NO_COLOUR."""
    runs.colour[-1] = NO_COLOUR
    for y in range(runs.height + 1):
        runs.colour[first_run(runs, y) - 1] = NO_COLOUR


@kernel
def withdraw_runs(runs: Runs, no_data: Array) -> None:
    """Give NO_COLOUR to the runs whose pixels are set in the flat bytes `no_data`."""
    for y in range(runs.height):
        shift = y * runs.width - (y + 1) * runs.stride
        for run in range(first_run(runs, y), first_run(runs, y + 1) - 1):
            if no_data[at(start_of(runs, run) + shift)]:
                runs.colour[at(run)] = NO_COLOUR


@kernel
def list_first_pixels(runs: Runs, pixels: Array) -> None:
    """Give each run the index of its first pixel, and each margin 0."""
    pixels[:] = 0
    for y in range(runs.height):
        shift = y * runs.width - (y + 1) * runs.stride
        for run in range(first_run(runs, y), first_run(runs, y + 1) - 1):
            pixels[at(run)] = start_of(runs, run) + shift


@kernel
def mark_runs(runs: Runs, chosen: Array, marks: Array) -> None:
    """Set the pixels of the `chosen` runs, none of them a margin, in a flat bool picture."""
    for run in chosen:
        first = first_pixel(runs, run)
        marks[first : first + start_of(runs, run + 1) - start_of(runs, run)] = True
