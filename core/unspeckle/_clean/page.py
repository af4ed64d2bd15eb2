"""A two-tone picture as a table of blobs: its 8-connected regions, of both tones, with their measures."""

from typing import Any, NamedTuple

import numpy as np

from unspeckle._compiled.instructions import at, count_ones, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.regions import find_regions
from unspeckle._compiled.runs import NO_COLOUR, Runs, colour_of, first_run, run_at, start_of
from unspeckle.arrays import Array

BLOB = np.dtype(
    [
        # The bounding box. Right and bottom lie just outside it.
        ("left", np.int32),
        ("top", np.int32),
        ("right", np.int32),
        ("bottom", np.int32),
        ("area", np.int32),
        # The number of its horizontal and vertical runs, which is half the length of its outline.
        ("crossings", np.uint32),
        # The blob that it lies in.
        ("host", np.int32),
        # Its area, had it its full contrast all over: a soft rim counts for less.
        ("size", np.float32),
        # Its greatest contrast, up to 255.
        ("contrast", np.uint8),
        ("tone", np.uint8),
        # Left to the judge.
        ("role", np.uint8),
        ("kind", np.uint8),
        ("in_grime", np.uint8),
    ],
    align=True,
)
# One entry of an array of BLOB.
Blob = Any

# The margins of `Runs` belong to blob 0, which has a tone of its own and no area.
OUTSIDE = 0
_NO_TONE = 2
# A line's width over its area per crossing, averaged over all slants.
THICKNESS_FACTOR = 4 / np.pi


class Page(NamedTuple):
    runs: Runs
    blob_of_run: Array
    # In raster order of their first pixels.
    blobs: Array


def find_blobs(runs: Runs) -> Page:
    """Find and measure the blobs of runs whose colours are 0 and 1."""
    parent = find_regions(runs, connectivity=8).parent
    page = Page(runs, parent, np.zeros(np.count_nonzero(parent[1:] < 0) + 1, BLOB))
    _measure_blobs(page, np.zeros((3, runs.stride // 64), np.int64))
    return page


@kernel
def number_two_colours(runs: Runs) -> bool:
    """Replace the runs' colours by 0 and 1. Return False, leaving them useless, if there are more."""
    first = second = colour_of(runs, 1)
    for run in range(len(runs.colour)):
        colour = colour_of(runs, run)
        if colour != NO_COLOUR:
            if second == first:
                second = colour
            if (colour != first) & (colour != second):
                return False
            runs.colour[run] = colour != first
    return True


@inline
def position_of(page: Page, x: int, y: int) -> int:
    return (y + 1) * page.runs.stride + x


@inline
def number_of(page: Page, run: int) -> int:
    """The number of the run's blob."""
    return wide(page.blob_of_run[at(run)])


@inline
def number_at(page: Page, x: int, y: int) -> int:
    if 0 <= x < page.runs.width and 0 <= y < page.runs.height:
        return number_of(page, run_at(page.runs, position_of(page, x, y)))
    return OUTSIDE


@inline
def runs_between(page: Page, left: int, right: int, y: int) -> range:
    """The runs of row `y` that reach into `left:right`, which must overlap the picture."""
    first = run_at(page.runs, position_of(page, max(left, 0), y))
    last = run_at(page.runs, position_of(page, min(right, page.runs.width) - 1, y))
    return range(first, last + 1)


@inline
def rows_between(page: Page, top: int, bottom: int) -> range:
    return range(max(top, 0), min(bottom, page.runs.height))


@inline
def width_of(blob: Blob) -> int:
    return int(blob.right - blob.left)


@inline
def height_of(blob: Blob) -> int:
    return int(blob.bottom - blob.top)


@inline
def thickness_of(blob: Blob) -> float:
    """The width of the pen that would draw the blob."""
    return float(THICKNESS_FACTOR * blob.size / blob.crossings)


@inline
def is_long(blob: Blob) -> bool:
    """Whether it is several times as long as it is thick, straight or not."""
    length, breadth = max(width_of(blob), height_of(blob)), min(width_of(blob), height_of(blob))
    return length >= 5 and (length >= 3 * breadth or float(blob.crossings) ** 2 >= 8.5 * blob.area)


@inline
def _compare_with_row_above(runs: Runs, y: int, tones: Array, changes: Array, changes_before: Array) -> None:
    """Update the flags of a row's tones, flag where they changed, and count those flags word by word."""
    carried = colour_of(runs, first_run(runs, y)) - 1
    count = 0
    for word in range(len(tones)):
        # The tone flips wherever a run begins.
        flags = runs.begins[(y + 1) * len(tones) + word]
        for places in (1, 2, 4, 8, 16, 32):
            flags ^= flags << places
        flags ^= carried
        carried = flags >> 63
        changes[word] = flags ^ tones[word] if y else -1
        tones[word] = flags
        changes_before[word] = count
        count += count_ones(changes[word])


@inline
def _changes_left_of(x: int, changes: Array, changes_before: Array) -> int:
    word = at(x >> 6)
    return int(changes_before[word] + count_ones(changes[word] & ~(-1 << (x & 63))))


@kernel
def _measure_blobs(page: Page, row_words: Array) -> None:
    """Fill the table, and turn `blob_of_run` from the parents of union-find into blob numbers."""
    runs, blobs = page.runs, page.blobs
    tones, changes, changes_before = row_words[0], row_words[1], row_words[2]
    page.blob_of_run[0] = OUTSIDE
    blobs[OUTSIDE].tone = _NO_TONE
    count = 1
    for y in range(runs.height):
        _compare_with_row_above(runs, y, tones, changes, changes_before)
        left = changed = 0
        for run in range(first_run(runs, y), first_run(runs, y + 1) - 1):
            parent = number_of(page, run)
            if parent < 0:
                blob = blobs[count]
                blob.left, blob.top, blob.area, blob.size = left, y, -parent, -parent
                blob.tone, blob.contrast = colour_of(runs, run), 255
                # The blob in the top left corner has nothing before it, but touches the next one.
                beside = number_of(page, run - 1) if left else number_at(page, 0, y - 1)
                blob.host = beside if count > 1 else min(2, len(blobs) - 1)
                number = count
                count += 1
            else:
                number = number_of(page, parent)
            page.blob_of_run[at(run)] = number
            right = start_of(runs, run + 1) - position_of(page, 0, y)
            changed_by_end = _changes_left_of(right, changes, changes_before)
            blob = blobs[at(number)]
            blob.left, blob.right, blob.bottom = min(blob.left, left), max(blob.right, right), y + 1
            blob.crossings += 1 + changed_by_end - changed
            left, changed = right, changed_by_end
