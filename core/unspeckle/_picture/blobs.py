"""Measure the connected blobs of a picture's non-zero pixels."""

from typing import NamedTuple

import numpy as np

from unspeckle._compiled.regions import find_regions, find_roots
from unspeckle._compiled.runs import NO_COLOUR, Runs, find_runs, mark_runs
from unspeckle.arrays import Array


class Blobs(NamedTuple):
    runs: Runs
    # The runs that belong to blobs; and for each its blob's first run, and its pixel value.
    members: Array
    roots: Array
    values: Array

    @property
    def number(self) -> int:
        return int(np.count_nonzero(self.members == self.roots))

    def areas(self, least_value: int = 1) -> Array:
        """For each member, how many pixels of its blob have at least that value."""
        lengths = self.runs.start[self.members + 1] - self.runs.start[self.members]
        return np.bincount(self.roots, lengths * (self.values >= least_value))[self.roots]

    def pixels_of(self, chosen: Array) -> Array:
        """Return a bool picture of the members that `chosen` flags."""
        marks = np.zeros((self.runs.height, self.runs.width), bool)
        mark_runs(self.runs, self.members[chosen], marks.reshape(-1))
        return marks


def find_blobs(values: Array, *, connectivity: int) -> Blobs:
    """`values` is a non-empty (H, W) array of bool or uint8."""
    runs = find_runs(np.ascontiguousarray(values))
    members = np.flatnonzero((runs.colour != 0) & (runs.colour != NO_COLOUR))
    member_values = runs.colour[members]
    runs.colour[:] = NO_COLOUR
    runs.colour[members] = 1
    roots = find_roots(find_regions(runs, connectivity=connectivity))
    return Blobs(runs, members, roots[members], member_values)
