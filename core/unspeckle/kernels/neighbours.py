"""Step 3 of a despeckle pass: find a region's neighbours, and the one whose colour it would take."""

from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.kernels.colours import LABELS, PACKED_OPAQUE, Metric, distance, opaque_distance
from unspeckle.kernels.jit import inline
from unspeckle.kernels.machine import at, pick
from unspeckle.kernels.runs import NO_COLOUR, Runs, colour_of, run_at, start_of

NOBODY = -1


class Neighbours(NamedTuple):
    """Scratch lists of the runs around one region. A run may be listed more than once."""

    by_edge: Array
    # Those, by edge or by corner, that have the region's new colour.
    alike: Array
    # For label maps: the length of each contact in `by_edge`, and a zeroed sum for each colour.
    lengths: Array
    borders: Array


def make_neighbours(largest: int, labels: int) -> Neighbours:
    """Make room for a region of `largest` pixels, and for this many labels."""
    return Neighbours(
        np.empty(4 * largest + 1, np.uint32),
        np.empty(8 * largest + 1, np.uint32),
        np.empty(4 * largest + 1 if labels else 0, np.int32),
        np.zeros(labels, np.int32),
    )


@inline
def _list_edge(runs: Runs, around: Neighbours, count: int, own: int, neighbour: int) -> int:
    around.by_edge[at(count)] = neighbour
    colour = colour_of(runs, neighbour)
    return count + ((colour != own) & (colour != NO_COLOUR))


@inline
def _list_row(runs: Runs, around: Neighbours, count: int, own: int, start: int, stop: int) -> int:
    """List the runs at the positions from `start` to `stop`."""
    neighbour = run_at(runs, start)
    while True:
        end = start_of(runs, neighbour + 1)
        if len(around.lengths):
            around.lengths[at(count)] = min(end, stop) - max(start_of(runs, neighbour), start)
        count = _list_edge(runs, around, count, own, neighbour)
        if end >= stop:
            return count
        neighbour += 1


@inline
def list_edges(runs: Runs, around: Neighbours, count: int, run: int) -> int:
    """Add the runs of other colours that share an edge with `run`. Return the list's length."""
    start, stop, own = start_of(runs, run), start_of(runs, run + 1), colour_of(runs, run)
    count = _list_row(runs, around, count, own, start - runs.stride, stop - runs.stride)
    for beside in (run - 1, run + 1):
        if len(around.lengths):
            around.lengths[at(count)] = 1
        count = _list_edge(runs, around, count, own, beside)
    return _list_row(runs, around, count, own, start + runs.stride, stop + runs.stride)


@inline
def list_corners(runs: Runs, around: Neighbours, count: int, run: int, colour: int) -> int:
    """Add the runs of `colour` at the four corners of `run`. Return the list's length."""
    left, right = start_of(runs, run) - 1, start_of(runs, run + 1)
    for position in (
        max(left - runs.stride, 0),
        right - runs.stride,
        left + runs.stride,
        right + runs.stride,
    ):
        neighbour = run_at(runs, position)
        around.alike[at(count)] = neighbour
        count += colour_of(runs, neighbour) == colour
    return count


@inline
def _nearest_opaque(runs: Runs, around: Neighbours, count: int, own: int, limit: float) -> int:
    # One number holds the distance and, below it, the run: the least is the nearest and then the first.
    best = 1 << 62
    for index in range(count):
        neighbour = np.int64(around.by_edge[index])
        best = min(best, (opaque_distance(own, colour_of(runs, neighbour)) << 32) | neighbour)
    return best & 0xFFFFFFFF if best >> 32 <= limit else NOBODY


@inline
def _nearest(runs: Runs, metric: Metric, around: Neighbours, count: int, own: int, limit: float) -> int:
    best, least = 1 << 62, np.inf
    for index in range(count):
        neighbour = np.int64(around.by_edge[index])
        apart = distance(metric, own, colour_of(runs, neighbour))
        best = pick((apart < least) | ((apart == least) & (neighbour < best)), neighbour, best)
        least = min(least, apart)
    return best if least <= limit else NOBODY


@inline
def _longest_border(runs: Runs, around: Neighbours, count: int) -> int:
    for index in range(count):
        around.borders[at(colour_of(runs, around.by_edge[index]))] += around.lengths[index]
    best = 0
    for index in range(count):
        neighbour = np.int64(around.by_edge[index])
        best = min(best, (-np.int64(around.borders[at(colour_of(runs, neighbour))]) << 32) | neighbour)
    for index in range(count):
        around.borders[at(colour_of(runs, around.by_edge[index]))] = 0
    return best & 0xFFFFFFFF


@inline
def choose_donor(runs: Runs, metric: Metric, around: Neighbours, count: int, own: int, limit: float) -> int:
    """Return the listed run whose colour a region of colour `own` takes, or NOBODY."""
    if count == 0:
        return NOBODY
    if metric.form == PACKED_OPAQUE:
        return _nearest_opaque(runs, around, count, own, limit)
    if metric.form == LABELS:
        return _longest_border(runs, around, count)
    return _nearest(runs, metric, around, count, own, limit)
