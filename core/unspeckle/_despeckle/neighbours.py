"""Step 3 of a despeckle pass: list the runs around a region, and choose the one whose colour it takes.

A neighbour is ranked by one number: a cost in the upper half and its run in the lower. So the least
rank is the cheapest neighbour and, on a tie, the first in raster order.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.instructions import at, pick, pick_float, wide
from unspeckle._compiled.jit import inline
from unspeckle._compiled.runs import NO_COLOUR, Runs, colour_of, run_at, start_of
from unspeckle._despeckle.colour_distance import (
    LABEL_NUMBERS,
    PACKED_OPAQUE,
    ColourMetric,
    distance,
    opaque_distance,
)
from unspeckle.arrays import Array

NOBODY = -1
_UNRANKED = 2**63 - 1
_FARTHEST_OPAQUE = 3 * 255**2


class NeighbourLists(NamedTuple):
    # The runs around a region, in pairs. They may repeat, and be margins or the region's own.
    edges: Array
    corners: Array
    # For label maps: the length of the region's border with each label.
    borders: Array


class Surroundings(NamedTuple):
    """How much of the scratch lists is filled, and the best rank so far for packed opaque colours."""

    edges: int
    corners: int
    best: int


def make_neighbour_lists(largest: int, metric: ColourMetric) -> NeighbourLists:
    """Make room for the neighbours of a region of `largest` pixels."""
    labels = len(metric.table) if metric.form == LABEL_NUMBERS else 0
    return NeighbourLists(
        np.empty(4 * largest, np.uint32), np.empty(4 * largest, np.uint32), np.zeros(labels, np.int32)
    )


@inline
def no_surroundings() -> Surroundings:
    return Surroundings(0, 0, _UNRANKED)


@inline
def _add_edges(
    runs: Runs, scratch: NeighbourLists, found: Surroundings, own: int, one: int, other: int
) -> Surroundings:
    """Rank as opaque colours on the way: that is the usual form, and cheaper than asking."""
    best = at(found.best)
    for place, neighbour in enumerate((one, other)):
        scratch.edges[at(found.edges + place)] = neighbour
        # The region's own colour wraps round to the highest cost.
        best = min(best, at(((opaque_distance(own, colour_of(runs, neighbour)) - 1) << 32) | neighbour))
    return Surroundings(found.edges + 2, found.corners, wide(best))


@inline
def _add_corners(scratch: NeighbourLists, found: Surroundings, upper: int, lower: int) -> Surroundings:
    scratch.corners[at(found.corners)], scratch.corners[at(found.corners + 1)] = upper, lower
    return Surroundings(found.edges, found.corners + 2, found.best)


@inline
def look_around(
    runs: Runs, scratch: NeighbourLists, found: Surroundings, run: int, one_pixel: bool, diagonal: bool
) -> Surroundings:
    """Add the neighbours of one run."""
    start, own, stride = start_of(runs, run), colour_of(runs, run), runs.stride
    stop = start + 1 if one_pixel else start_of(runs, run + 1)
    upper, lower = run_at(runs, start - stride), run_at(runs, start + stride)
    found = _add_edges(runs, scratch, found, own, run - 1, run + 1)
    found = _add_edges(runs, scratch, found, own, upper, lower)
    if diagonal:
        upper_left = max(upper - (start_of(runs, upper) == start - stride), 0)
        found = _add_corners(scratch, found, upper_left, lower - (start_of(runs, lower) == start + stride))
    while stop - start > 1:
        more_above = start_of(runs, upper + 1) < stop - stride
        more_below = start_of(runs, lower + 1) < stop + stride
        if not more_above | more_below:
            break
        upper, lower = upper + more_above, lower + more_below
        found = _add_edges(runs, scratch, found, own, upper, lower)
    if diagonal:
        upper_right = upper + (start_of(runs, upper + 1) == stop - stride)
        found = _add_corners(
            scratch, found, upper_right, lower + (start_of(runs, lower + 1) == stop + stride)
        )
    return found


@inline
def _may_give(colour: int, own: int) -> bool:
    return (colour != own) & (colour != NO_COLOUR)


@inline
def measure_borders(runs: Runs, scratch: NeighbourLists, run: int) -> None:
    """Add one run's contacts to the border lengths."""
    start, stop, own = start_of(runs, run), start_of(runs, run + 1), colour_of(runs, run)
    above, below = start - runs.stride, start + runs.stride
    for position, length in (start - 1, 1), (stop, 1), (above, stop - start), (below, stop - start):
        neighbour, end = run_at(runs, position), position + length
        while position < end:
            colour, reached = colour_of(runs, neighbour), min(start_of(runs, neighbour + 1), end)
            gives = _may_give(colour, own)
            scratch.borders[at(colour * gives)] += (reached - position) * gives
            neighbour, position = neighbour + 1, reached


@inline
def _longest_border(runs: Runs, scratch: NeighbourLists, edges: int, own: int) -> int:
    best = 0
    for neighbour in scratch.edges[:edges]:
        gives = _may_give(colour_of(runs, neighbour), own)
        border = wide(scratch.borders[at(colour_of(runs, neighbour) * gives)]) * gives
        best = min(best, (-border << 32) | wide(neighbour))
    for neighbour in scratch.edges[:edges]:
        scratch.borders[at(min(colour_of(runs, neighbour), len(scratch.borders) - 1))] = 0
    return best & 0xFFFFFFFF if best < 0 else NOBODY


@inline
def _nearest(
    runs: Runs, metric: ColourMetric, scratch: NeighbourLists, edges: int, own: int, limit: float
) -> int:
    best, least = _UNRANKED, np.inf
    for neighbour in scratch.edges[:edges]:
        gives = _may_give(colour_of(runs, neighbour), own)
        apart = distance(metric, own, pick(gives, colour_of(runs, neighbour), own))
        better = gives & ((apart < least) | ((apart == least) & (neighbour < best)))
        best, least = pick(better, neighbour, best), pick_float(better, apart, least)
    return best if best != _UNRANKED and least <= limit else NOBODY


@inline
def choose_donor(
    runs: Runs, metric: ColourMetric, scratch: NeighbourLists, found: Surroundings, own: int, limit: float
) -> int:
    """Return the run whose colour a region of colour `own` takes, or NOBODY."""
    if metric.form == PACKED_OPAQUE:
        return found.best & 0xFFFFFFFF if found.best >> 32 < min(limit, _FARTHEST_OPAQUE) else NOBODY
    if metric.form == LABEL_NUMBERS:
        return _longest_border(runs, scratch, found.edges, own)
    return _nearest(runs, metric, scratch, found.edges, own, limit)
