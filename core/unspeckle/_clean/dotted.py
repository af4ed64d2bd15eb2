"""Find dots that stand in a row: dot leaders, dotted and dashed lines, coarse screens."""

import math

from unspeckle._clean.page import OUTSIDE, Blob, Page, number_of, rows_between, runs_between
from unspeckle._clean.rules import IN_ROW
from unspeckle._compiled.jit import inline

# Dots of a row are at most this many of their own widths apart.
_WIDEST_STEP = 14
# A row is one that scattered dirt would form less often than this.
_CHANCE = 3e-5


@inline
def centre_of(blob: Blob) -> complex:
    return complex(blob.left + blob.right, blob.top + blob.bottom) / 2


@inline
def are_alike(one: Blob, other: Blob) -> bool:
    smaller, larger = math.sqrt(min(one.area, other.area)), math.sqrt(max(one.area, other.area))
    return bool(one.tone == other.tone and larger <= 1.3 * smaller + 0.75)


@inline
def _nearest_alike(page: Page, number: int, place: complex, reach: float, top: int) -> int:
    """Of the blobs like blob `number` from row `top` on, the nearest to `place` within `reach`."""
    nearest, least = OUTSIDE, reach * reach
    left, right = int(place.real - reach), int(place.real + reach) + 1
    if right <= 0 or left >= page.runs.width:
        return OUTSIDE
    for y in rows_between(page, top, int(place.imag + reach) + 1):
        if y > place.imag and (y - place.imag) ** 2 > least:
            break
        for run in runs_between(page, left, right, y):
            other = number_of(page, run)
            if other != number and are_alike(page.blobs[number], page.blobs[other]):
                offset = centre_of(page.blobs[other]) - place
                if offset.real**2 + offset.imag**2 <= least:
                    nearest, least = other, offset.real**2 + offset.imag**2
    return nearest


@inline
def _play(blob: Blob, step: complex) -> float:
    """How far a dot may lie from where it is expected. Only on clean paper is there room for tight curves."""
    return max(1.5, 1 + 0.1 * abs(step)) if blob.in_grime else 1.2 + 0.18 * abs(step)


@inline
def _follow(page: Page, number: int, step: complex, most: int, marking: bool) -> int:
    """Count the dots that follow at even steps, up to `most`."""
    known = 0
    for count in range(most):
        here = centre_of(page.blobs[number])
        play = _play(page.blobs[number], step)
        number = _nearest_alike(page, number, here + step, play, int((here + step).imag - play))
        dot = page.blobs[number]
        # A row may cross another, but need not be walked twice.
        known = known + 1 if marking and dot.role == IN_ROW else 0
        if number == OUTSIDE or known > 2:
            return count
        if marking:
            dot.role = IN_ROW
        # Lean towards the latest step, so as to follow a curve.
        step = (step + 2 * (centre_of(dot) - here)) / 3
    return most


@inline
def mark_row(page: Page, number: int, specks_per_pixel: float) -> None:
    """If the blob and the nearest one like it lie in a row, give all of that row the role IN_ROW."""
    blob = page.blobs[number]
    neighbour = _nearest_alike(page, number, centre_of(blob), _WIDEST_STEP * math.sqrt(blob.size), blob.top)
    step = centre_of(page.blobs[neighbour]) - centre_of(blob)
    if neighbour == OUTSIDE or abs(step) < 2:
        return
    # Scattered dirt hits the next place with this chance, going by the step and by the whole page.
    nearby = min(1 / abs(step) ** 2, 0.3 / _play(blob, step) ** 2)
    # Larger specks are much rarer.
    overall = 2 * math.pi * specks_per_pixel / blob.area**2
    hit = min(max(nearby, overall) * _play(blob, step) ** 2, 0.7)
    needed = 1 + math.ceil(math.log(_CHANCE) / math.log(hit))
    for marking in (False, True):
        found = 0
        for direction in (1, -1):
            found += _follow(page, number, direction * step, len(page.blobs) if marking else needed, marking)
        if found < needed and not marking:
            return
    blob.role = IN_ROW
