"""Despeckle: merge small regions into a neighbour. The steps are those of docs/algorithms.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unspeckle._compiled.bits import clear_flag, flag_of, set_flag
from unspeckle._compiled.instructions import at, count_ones, pick, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.regions import LARGE, Regions, find_regions, join, parent_of, root_of, size_of
from unspeckle._compiled.runs import Runs, colour_of
from unspeckle._despeckle.colour_distance import LABELS, Metric
from unspeckle._despeckle.neighbours import (
    NOBODY,
    Scratch,
    choose_donor,
    look_around,
    make_scratch,
    measure_borders,
    no_surroundings,
)
from unspeckle._despeckle.painting import paint_runs
from unspeckle._despeckle.staggered_passes import plan_strips, run_wave
from unspeckle.arrays import Array


class _Merge(NamedTuple):
    """What all passes share."""

    runs: Runs
    regions: Regions
    metric: Metric
    diagonal: bool
    # A flag for each run: whether, before the passes, it was the root of a region small enough for one.
    small: Array
    # A flag for each run, and for the flagged ones the run of the input whose pixel they now show.
    recoloured: Array
    source: Array


class _Pass(NamedTuple):
    largest: int
    limit: float
    # Flags on the first runs of the regions that were small enough when the pass began, until visited.
    due: Array
    scratch: Scratch


def merge_regions(
    pixels: Array, runs: Runs, metric: Metric, passes: Sequence[tuple[int, float]], *, connectivity: int
) -> Array:
    """Return a copy of `pixels` after the passes, each a largest size and a limit on the distance."""
    largest = min(max(passes)[0], runs.height * runs.width)
    regions = find_regions(runs, connectivity=connectivity, largest=largest)
    count = len(runs.colour)
    words = count // 64 + 1
    small, due, recoloured = np.empty(words, np.int64), np.zeros(words, np.int64), np.zeros(words, np.int64)
    merge = _Merge(runs, regions, metric, connectivity == 8, small, recoloured, np.empty(count, np.uint32))
    _schedule_passes(merge, np.array(passes, np.float64), due)
    return paint_runs(pixels, runs, merge.recoloured, merge.source)


def _schedule_passes(merge: _Merge, passes: Array, due: Array) -> None:
    largest, words = merge.regions.largest, len(due)
    # A visit reaches across its own region and a neighbour's.
    cuts = plan_strips(merge.runs, specks=_flag_small_regions(merge), reach=2 * largest + 2)
    if cuts is None:
        _run_passes(merge, passes, due, make_scratch(largest, merge.metric), (0, words), (0, words))
        return
    scratches = [make_scratch(largest, merge.metric) for _ in range(2)]
    # Which regions are due must be noted before a visit to the strip above can change them.
    noted = [0, *cuts[2:], words]

    def work(number: int, strip: int) -> None:
        spans = (noted[strip], noted[strip + 1]), (cuts[strip], cuts[strip + 1])
        _run_passes(merge, passes[number : number + 1], due, scratches[number % 2], *spans)

    run_wave(len(passes), len(cuts) - 1, work)


@inline
def _flag_roots(regions: Regions, word: int, largest: int) -> int:
    """Flag which of 64 runs are the roots of regions of at most this size."""
    parents = regions.parent[64 * word : 64 * word + 64]
    flags = 0
    for place in range(len(parents)):
        flags |= int((parents[place] < 0) & (parents[place] >= -largest)) << place
    return flags


@kernel
def _flag_small_regions(merge: _Merge) -> int:
    count = 0
    for word in range(len(merge.small)):
        merge.small[word] = _flag_roots(merge.regions, word, merge.regions.largest)
        count += count_ones(merge.small[word])
    return count


@inline
def _flag_due_regions(merge: _Merge, this_pass: _Pass, words: tuple[int, int]) -> None:
    for word in range(words[0], words[1]):
        may_be_due = merge.small[at(word)] != 0
        this_pass.due[at(word)] = _flag_roots(merge.regions, word, this_pass.largest) if may_be_due else 0


@inline
def _recolour(merge: _Merge, root: int, donor: int, one_pixel: bool) -> None:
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
def _keep_strangers(merge: _Merge, neighbours: Array, count: int, colour: int, known_root: int) -> int:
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
def _absorb(merge: _Merge, this_pass: _Pass, root: int, other_root: int) -> int:
    joined = join(merge.regions, root, other_root)
    if (size_of(merge.regions, joined) > this_pass.largest) & (other_root != LARGE):
        clear_flag(this_pass.due, other_root)
    return joined


@inline
def _visit(merge: _Merge, this_pass: _Pass, root: int, one_pixel: bool) -> None:
    """Steps 3 and 4 for a small region. With `one_pixel` a constant, the compiler drops the loops."""
    runs, regions, scratch = merge.runs, merge.regions, this_pass.scratch
    run, found = root, no_surroundings()
    while True:
        if not one_pixel:
            clear_flag(this_pass.due, run)
        found = look_around(runs, scratch, found, run, one_pixel, merge.diagonal)
        if merge.metric.form == LABELS:
            measure_borders(runs, scratch, run)
        run = wide(regions.next_run[at(run)])
        if one_pixel or run == root:
            break
    donor = choose_donor(runs, merge.metric, scratch, found, colour_of(runs, root), this_pass.limit)
    if donor == NOBODY:
        return
    colour, donor_root = colour_of(runs, donor), root_of(regions, donor)
    edges = _keep_strangers(merge, scratch.edges, found.edges, colour, donor_root)
    corners = _keep_strangers(merge, scratch.corners, found.corners, colour, donor_root)
    _recolour(merge, root, donor, one_pixel)
    root = _absorb(merge, this_pass, root, donor_root)
    for index in range(edges + corners):
        neighbour = scratch.edges[at(index)] if index < edges else scratch.corners[at(index - edges)]
        root = _absorb(merge, this_pass, root, root_of(regions, neighbour))


@inline
def _visit_due_regions(merge: _Merge, this_pass: _Pass, words: tuple[int, int]) -> None:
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


@kernel
def _run_passes(
    merge: _Merge,
    passes: Array,
    due: Array,
    scratch: Scratch,
    noted: tuple[int, int],
    visited: tuple[int, int],
) -> None:
    """In each pass, note the due regions of one span of words, and visit those of another."""
    for number in range(len(passes)):
        this_pass = _Pass(int(passes[number, 0]), passes[number, 1], due, scratch)
        _flag_due_regions(merge, this_pass, noted)
        _visit_due_regions(merge, this_pass, visited)
