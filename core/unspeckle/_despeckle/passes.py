"""The passes of despeckle, from the steps of docs/algorithms.md down to their details."""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import clear_flag, flag_of, set_flag
from unspeckle._compiled.instructions import at, count_ones, pick, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.regions import LARGE, Regions, find_regions, join, parent_of, root_of, size_of
from unspeckle._compiled.runs import Runs, colour_of
from unspeckle._despeckle.colour_distance import LABEL_NUMBERS, ColourMetric
from unspeckle._despeckle.neighbours import (
    NOBODY,
    NeighbourLists,
    choose_donor,
    look_around,
    measure_borders,
    no_surroundings,
)
from unspeckle.arrays import Array


class Merge(NamedTuple):
    """What all passes share."""

    runs: Runs
    regions: Regions
    metric: ColourMetric
    diagonal: bool
    # A flag for each run: whether, before the passes, it was the root of a region small enough for one.
    small: Array
    # A flag for each run, and for the flagged ones the run of the input whose pixel they now show.
    recoloured: Array
    source: Array


class _PassUnderWay(NamedTuple):
    largest: int
    limit: float
    # Flags on the first runs of the regions that were small enough when the pass began, until visited.
    due: Array
    scratch: NeighbourLists


def start_merge(runs: Runs, metric: ColourMetric, largest: int, connectivity: int) -> Merge:
    """Find the regions, for passes that remove up to `largest` pixels."""
    regions = find_regions(runs, connectivity=connectivity, largest=min(largest, runs.height * runs.width))
    words = len(runs.colour) // 64 + 1
    small, recoloured = np.empty(words, np.int64), np.zeros(words, np.int64)
    return Merge(runs, regions, metric, connectivity == 8, small, recoloured, np.empty_like(runs.colour))


@kernel
def visit_regions(
    merge: Merge,
    passes: Array,
    due: Array,
    scratch: NeighbourLists,
    noted: tuple[int, int],
    visited: tuple[int, int],
) -> None:
    """In each pass, note the due regions of one span of words, and visit those of another."""
    for number in range(len(passes)):
        this_pass = _PassUnderWay(int(passes[number, 0]), passes[number, 1], due, scratch)
        _flag_due_regions(merge, this_pass, noted)
        _visit_due_regions(merge, this_pass, visited)


@inline
def _visit_due_regions(merge: Merge, this_pass: _PassUnderWay, words: tuple[int, int]) -> None:
    for word in range(words[0], words[1]):
        remaining = this_pass.due[at(word)]
        while remaining:
            # Steps 1 and 2: the first unvisited pixel, and the region that holds it now.
            run = 64 * word + trailing_zeros(remaining)
            remaining &= remaining - 1
            if this_pass.largest == 1:
                if size_of(merge.regions, run) == 1:
                    _visit(merge, this_pass, run, True)
                continue
            root = root_of(merge.regions, run)
            if size_of(merge.regions, root) <= this_pass.largest:
                _visit(merge, this_pass, root, False)
                remaining &= this_pass.due[at(word)]


@inline
def _visit(merge: Merge, this_pass: _PassUnderWay, root: int, one_pixel: bool) -> None:
    """Steps 3 and 4 for a small region. With `one_pixel` a constant, the compiler drops the loops."""
    runs, regions, scratch = merge.runs, merge.regions, this_pass.scratch
    # Step 3: among the neighbours, the nearest in colour.
    run, found = root, no_surroundings()
    while True:
        if not one_pixel:
            clear_flag(this_pass.due, run)
        found = look_around(runs, scratch, found, run, one_pixel, merge.diagonal)
        if merge.metric.form == LABEL_NUMBERS:
            measure_borders(runs, scratch, run)
        run = wide(regions.next_run[at(run)])
        if one_pixel or run == root:
            break
    donor = choose_donor(runs, merge.metric, scratch, found, colour_of(runs, root), this_pass.limit)
    if donor == NOBODY:
        return
    # Step 4: the region takes that colour, and so becomes one with every neighbour that has it.
    colour, donor_root = colour_of(runs, donor), root_of(regions, donor)
    edges = _keep_strangers(merge, scratch.edges, found.edges, colour, donor_root)
    corners = _keep_strangers(merge, scratch.corners, found.corners, colour, donor_root)
    _recolour(merge, root, donor, one_pixel)
    root = _absorb(merge, this_pass, root, donor_root)
    for index in range(edges + corners):
        neighbour = scratch.edges[at(index)] if index < edges else scratch.corners[at(index - edges)]
        root = _absorb(merge, this_pass, root, root_of(regions, neighbour))


@inline
def _recolour(merge: Merge, root: int, donor: int, one_pixel: bool) -> None:
    colour = colour_of(merge.runs, donor)
    source = pick(flag_of(merge.recoloured, donor) != 0, merge.source[at(donor)], donor)
    run = root
    while True:
        merge.runs.colour[at(run)] = colour
        merge.source[at(run)] = source
        set_flag(merge.recoloured, run)
        run = wide(merge.regions.next_run[at(run)])
        if one_pixel or run == root:
            return


@inline
def _absorb(merge: Merge, this_pass: _PassUnderWay, root: int, other_root: int) -> int:
    joined = join(merge.regions, root, other_root)
    if (size_of(merge.regions, joined) > this_pass.largest) & (other_root != LARGE):
        clear_flag(this_pass.due, other_root)
    return joined


@inline
def _keep_strangers(merge: Merge, neighbours: Array, count: int, colour: int, known_root: int) -> int:
    """Keep the listed runs of `colour` that may be outside a known region. Return how many."""
    kept = pair = 0
    while pair < count:
        for neighbour in wide(neighbours[at(pair)]), wide(neighbours[at(pair + 1)]):
            neighbours[at(kept)] = neighbour
            known = (neighbour == known_root) | (parent_of(merge.regions, neighbour) == known_root)
            kept += (colour_of(merge.runs, neighbour) == colour) & (not known)
        pair += 2
    return kept


@inline
def _flag_due_regions(merge: Merge, this_pass: _PassUnderWay, words: tuple[int, int]) -> None:
    for word in range(words[0], words[1]):
        may_be_due = merge.small[at(word)] != 0
        this_pass.due[at(word)] = _flag_roots(merge.regions, word, this_pass.largest) if may_be_due else 0


@kernel
def flag_small_regions(merge: Merge) -> int:
    count = 0
    for word in range(len(merge.small)):
        merge.small[word] = _flag_roots(merge.regions, word, merge.regions.largest)
        count += count_ones(merge.small[word])
    return count


@inline
def _flag_roots(regions: Regions, word: int, largest: int) -> int:
    """Flag which of 64 runs are the roots of regions of at most this size."""
    parents = regions.parent[64 * word : 64 * word + 64]
    flags = 0
    for place in range(len(parents)):
        flags |= int((parents[place] < 0) & (parents[place] >= -largest)) << place
    return flags
