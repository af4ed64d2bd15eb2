"""Despeckle: merge small regions into a neighbour. The steps are those of docs/algorithms.md."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.kernels.bits import clear_flag, flag_of, set_flag
from unspeckle.kernels.colours import LABELS, Metric
from unspeckle.kernels.jit import inline, kernel
from unspeckle.kernels.machine import at, pick, trailing_zeros
from unspeckle.kernels.neighbours import (
    NOBODY,
    Neighbours,
    choose_donor,
    list_corners,
    list_edges,
    make_neighbours,
)
from unspeckle.kernels.regions import LARGE, Regions, find_regions, join, root_of, size_of
from unspeckle.kernels.runs import Runs, colour_of, first_pixel, flat_bytes, start_of


class _Progress(NamedTuple):
    """Flags with one bit for each run, and where recoloured runs got their colour."""

    # Roots of regions that some pass may yet recolour.
    small: Array
    # Of those, the ones that this pass has not visited.
    due: Array
    recoloured: Array
    # For a recoloured run, the run of the input whose pixel it now shows.
    source: Array


def merge_regions(
    pixels: Array, runs: Runs, metric: Metric, passes: Sequence[tuple[int, float]], *, connectivity: int
) -> Array:
    """Return a copy of `pixels` after the passes, each a largest size and a limit on `metric`'s distance."""
    largest = min(max(size for size, _ in passes), runs.height * runs.width)
    regions = find_regions(runs, connectivity=connectivity, largest=largest)
    count = len(runs.colour)
    small, due, recoloured = np.zeros((3, count // 64 + 1), np.int64)
    progress = _Progress(small, due, recoloured, np.empty(count, np.uint32))
    around = make_neighbours(largest, len(metric.table) if metric.form == LABELS else 0)
    _run_passes(runs, regions, metric, np.array(passes, np.float64), connectivity == 8, progress, around)
    result = pixels.copy()
    _paint(runs, progress, *flat_bytes(pixels), result.reshape(-1).view(np.uint8))
    return result


@inline
def _flag_small_regions(regions: Regions, progress: _Progress) -> None:
    for word in range(len(progress.small)):
        parents = regions.parent[64 * word : 64 * word + 64]
        flags = 0
        for place in range(len(parents)):
            flags |= int(parents[place] < 0) << place
        progress.small[word] = flags
    clear_flag(progress.small, LARGE)


@inline
def _flag_due_regions(regions: Regions, progress: _Progress, largest: int) -> None:
    """Also forget the regions that have merged or outgrown every pass."""
    for word in range(len(progress.small)):
        remaining, small, due = progress.small[word], 0, 0
        while remaining:
            place = trailing_zeros(remaining)
            remaining &= remaining - 1
            size = size_of(regions, 64 * word + place)
            small |= int(size > 0) << place
            due |= int(size <= largest) << place
        progress.small[word], progress.due[word] = small, small & due


@inline
def _recolour(
    runs: Runs,
    regions: Regions,
    progress: _Progress,
    around: Neighbours,
    root: int,
    donor: int,
    diagonal: bool,
) -> int:
    """Step 4: give the region the donor's colour. Return how many runs of that colour touch its corners."""
    colour = colour_of(runs, donor)
    source = pick(flag_of(progress.recoloured, donor) != 0, progress.source[at(donor)], donor)
    run, corners = root, 0
    while True:
        if diagonal:
            corners = list_corners(runs, around, corners, run, colour)
        runs.colour[at(run)] = colour
        progress.source[at(run)] = source
        set_flag(progress.recoloured, run)
        run = np.int64(regions.next_run[at(run)])
        if run == root:
            return corners


@inline
def _absorb(regions: Regions, progress: _Progress, root: int, neighbour: int, largest: int) -> int:
    other_root = root_of(regions, neighbour)
    root = join(regions, root, other_root)
    if size_of(regions, root) > largest:
        clear_flag(progress.due, other_root)
    return root


@inline
def _visit(
    runs: Runs,
    regions: Regions,
    metric: Metric,
    progress: _Progress,
    around: Neighbours,
    root: int,
    largest: int,
    limit: float,
    diagonal: bool,
) -> None:
    run, edges = root, 0
    while True:
        clear_flag(progress.due, run)
        edges = list_edges(runs, around, edges, run)
        run = np.int64(regions.next_run[at(run)])
        if run == root:
            break
    donor = choose_donor(runs, metric, around, edges, colour_of(runs, root), limit)
    if donor == NOBODY:
        return
    alike = _recolour(runs, regions, progress, around, root, donor, diagonal)
    colour = colour_of(runs, donor)
    for index in range(edges):
        neighbour = np.int64(around.by_edge[index])
        around.alike[at(alike)] = neighbour
        alike += colour_of(runs, neighbour) == colour
    for index in range(alike):
        root = _absorb(regions, progress, root, around.alike[index], largest)


@kernel
def _run_passes(
    runs: Runs,
    regions: Regions,
    metric: Metric,
    passes: Array,
    diagonal: bool,
    progress: _Progress,
    around: Neighbours,
) -> None:
    _flag_small_regions(regions, progress)
    for number in range(len(passes)):
        largest, limit = int(passes[number, 0]), passes[number, 1]
        _flag_due_regions(regions, progress, largest)
        for word in range(len(progress.due)):
            while progress.due[word]:
                # Steps 1 and 2: the first unvisited pixel, and the region that holds it now.
                run = 64 * word + trailing_zeros(progress.due[word])
                clear_flag(progress.due, run)
                root = root_of(regions, run)
                if size_of(regions, root) <= largest:
                    _visit(runs, regions, metric, progress, around, root, largest, limit, diagonal)


@kernel
def _paint(runs: Runs, progress: _Progress, original: Array, depth: int, result: Array) -> None:
    for word in range(len(progress.recoloured)):
        remaining = progress.recoloured[word]
        while remaining:
            run = 64 * word + trailing_zeros(remaining)
            remaining &= remaining - 1
            source = first_pixel(runs, progress.source[at(run)]) * depth
            target = first_pixel(runs, run) * depth
            stop = target + (start_of(runs, run + 1) - start_of(runs, run)) * depth
            while target < stop:
                byte = 0
                while byte < depth:
                    result[at(target + byte)] = original[at(source + byte)]
                    byte += 1
                target += depth
