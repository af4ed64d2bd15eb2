"""Join runs into regions, by union-find.

A region is named by its first run, its *root*. Callers care only about regions up to some size, so all
larger ones, and the margins, count as the one region LARGE. On a page nearly every run joins that at once.
"""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.instructions import at, pick, trailing_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.runs import NO_COLOUR, RUN_WORK, Runs, colour_of, first_run, start_of
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

LARGE = 0
ANY_SIZE = 2**31 - 2

# Contacts between two rows are joined in batches of about this many.
_BATCH = 1024


class Regions(NamedTuple):
    # The most pixels that a region other than LARGE has.
    largest: int
    # For a root, minus its region's size in pixels. For another run, an earlier run of its region.
    parent: Array
    # The runs of each region but LARGE form a ring.
    next_run: Array


def find_regions(runs: Runs, *, connectivity: int, largest: int = ANY_SIZE) -> Regions:
    """Join the runs that touch and have the same colour."""
    count = len(runs.colour)
    regions = Regions(largest, np.empty(count, np.int32), np.empty(count, np.int32))

    def join_rows(top: int, bottom: int, fresh: bool = True) -> None:
        contacts = np.empty(_BATCH + 3 * 64 + 1, np.int64)
        _join_rows(runs, regions, connectivity == 8, contacts, top, bottom, fresh)

    regions.parent[LARGE], regions.parent[-1] = -ANY_SIZE - 1, LARGE
    if seam := in_halves(join_rows, runs.height, work=RUN_WORK * count):
        join_rows(seam - 1, seam + 1, fresh=False)
    return regions


def find_roots(regions: Regions) -> Array:
    """Return each run's root. The size of its region is `-regions.parent[root]`."""
    roots = np.empty(len(regions.parent), np.int32)
    _list_roots(regions, roots)
    return roots


@inline
def parent_of(regions: Regions, run: int) -> int:
    return wide(regions.parent[at(run)])


@inline
def size_of(regions: Regions, root: int) -> int:
    return -parent_of(regions, root)


@inline
def root_of(regions: Regions, run: int) -> int:
    # Most runs are a root or next to one, and which of the two is anyone's guess.
    parent = parent_of(regions, run)
    run = pick(parent < 0, run, parent)
    parent = parent_of(regions, run)
    while parent >= 0:
        grandparent = parent_of(regions, parent)
        if grandparent < 0:
            return parent
        regions.parent[at(run)] = grandparent
        run, parent = grandparent, parent_of(regions, grandparent)
    return run


@inline
def join(regions: Regions, root: int, other_root: int) -> int:
    """Make two regions one, and return its root."""
    if root == other_root:
        return root
    size = size_of(regions, root) + size_of(regions, other_root)
    first, second = min(root, other_root), max(root, other_root)
    if size > regions.largest:
        regions.parent[at(second)] = LARGE
        regions.parent[at(pick(first == LARGE, second, first))] = LARGE
        return LARGE
    regions.parent[at(first)] = -size
    regions.parent[at(second)] = first
    ring = regions.next_run
    ring[at(first)], ring[at(second)] = ring[at(second)], ring[at(first)]
    return first


@inline
def _note_contact(runs: Runs, regions: Regions, upper: int, lower: int, contacts: Array, count: int) -> int:
    """Settle a contact with LARGE on the spot, and list any other of one colour. Return the list's length.

    It takes no branch, because the processor could not guess them.
    """
    alike = int(colour_of(runs, upper) == colour_of(runs, lower))
    parent = parent_of(regions, lower)
    settled = alike & (parent_of(regions, upper) == LARGE) & (parent <= LARGE)
    regions.parent[at(lower)] = parent & (settled - 1)
    contacts[at(count)] = (upper << 32) | lower
    return count + alike - settled


@inline
def _join_contacts(regions: Regions, contacts: Array, count: int) -> None:
    for index in range(count):
        upper, lower = contacts[index] >> 32, contacts[index] & 0xFFFFFFFF
        join(regions, root_of(regions, upper), root_of(regions, lower))


@inline
def _start_regions(runs: Runs, regions: Regions, first: int, stop: int) -> None:
    """Make each run a region, and join those side by side that differ in their bytes but not in colour."""
    twins = 0
    for run in range(max(first, 1), stop):
        size = start_of(runs, run + 1) - start_of(runs, run)
        large = (size > regions.largest) | (colour_of(runs, run) == NO_COLOUR)
        regions.parent[at(run)] = LARGE if large else -size
        regions.next_run[at(run)] = run
        twins |= colour_of(runs, run) == colour_of(runs, run - 1)
    if twins:
        for run in range(first, stop):
            if colour_of(runs, run) == colour_of(runs, run - 1):
                join(regions, root_of(regions, run - 1), root_of(regions, run))


@inline
def _join_row_to_the_one_above(runs: Runs, regions: Regions, y: int, diagonal: bool, contacts: Array) -> None:
    """Two runs first touch where either begins, or by a corner where both rows begin a run."""
    words_per_row = runs.stride >> 6
    upper, lower = first_run(runs, y - 1) - 1, first_run(runs, y) - 1
    count = 0
    for word in range((y + 1) * words_per_row, (y + 2) * words_per_row):
        above, below = runs.begins[at(word - words_per_row)], runs.begins[at(word)]
        places = above | below
        while places:
            place = trailing_zeros(places)
            places &= places - 1
            new_upper, new_lower = (above >> place) & 1, (below >> place) & 1
            upper += new_upper
            lower += new_lower
            count = _note_contact(runs, regions, upper, lower, contacts, count)
            if diagonal:
                if (colour_of(runs, upper - 1) == colour_of(runs, lower)) & new_upper & new_lower:
                    contacts[at(count)] = ((upper - 1) << 32) | lower
                    count += 1
                if (colour_of(runs, upper) == colour_of(runs, lower - 1)) & new_upper & new_lower:
                    contacts[at(count)] = (upper << 32) | (lower - 1)
                    count += 1
        if count > _BATCH:
            _join_contacts(regions, contacts, count)
            count = 0
    _join_contacts(regions, contacts, count)


@kernel
def _join_rows(
    runs: Runs, regions: Regions, diagonal: bool, contacts: Array, top: int, bottom: int, fresh: bool
) -> None:
    if top:
        # The margin before the first row is another thread's, which may not have got to it yet.
        regions.parent[first_run(runs, top) - 1] = LARGE
    for y in range(top, bottom):
        if fresh:
            _start_regions(runs, regions, first_run(runs, y), first_run(runs, y + 1))
        if y > top:
            _join_row_to_the_one_above(runs, regions, y, diagonal, contacts)


@kernel
def _list_roots(regions: Regions, roots: Array) -> None:
    for run in range(len(roots)):
        parent = parent_of(regions, run)
        roots[run] = run if parent < 0 else roots[at(parent)]
