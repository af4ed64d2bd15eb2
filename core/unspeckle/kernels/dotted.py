"""Find dots that stand in a row: dot leaders, dotted and dashed lines, coarse screens."""

import math

from unspeckle.kernels.blobs import OUTSIDE, Blob, Page, number_of, rows_between, runs_between
from unspeckle.kernels.jit import inline

# Dots of a row are at most this many of their own widths apart.
_WIDEST_STEP = 14
# A row is one that scattered dirt would form less often than this.
_CHANCE = 3e-5


@inline
def _centre(blob: Blob) -> complex:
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
                offset = _centre(page.blobs[other]) - place
                if offset.real**2 + offset.imag**2 <= least:
                    nearest, least = other, offset.real**2 + offset.imag**2
    return nearest


@inline
def _play(step: complex) -> float:
    """How far a dot may lie from where it is expected."""
    return max(1.5, 1 + 0.1 * abs(step))


@inline
def _follow(page: Page, number: int, step: complex, most: int, role: int) -> int:
    """Count the dots that follow at even steps, up to `most`, and give them `role` unless it is 0."""
    for count in range(most):
        here = _centre(page.blobs[number])
        play = _play(step)
        number = _nearest_alike(page, number, here + step, play, int((here + step).imag - play))
        if number == OUTSIDE or (role and page.blobs[number].role == role and count > 2):
            return count
        if role:
            page.blobs[number].role = role
        # Lean towards the latest step, so as to follow a curve.
        step = (step + 2 * (_centre(page.blobs[number]) - here)) / 3
    return most


@inline
def mark_row(page: Page, number: int, role: int) -> None:
    """If the blob and the nearest one like it lie in a row, give `role` to all of that row."""
    blob = page.blobs[number]
    reach = _WIDEST_STEP * math.sqrt(blob.size)
    neighbour = _nearest_alike(page, number, _centre(blob), reach, blob.top)
    if neighbour == OUTSIDE:
        return
    step = _centre(page.blobs[neighbour]) - _centre(blob)
    # Scattered dirt with neighbours a step apart hits the next place with this chance.
    hit = min(0.3, (_play(step) / abs(step)) ** 2)
    needed = 1 + math.ceil(math.log(_CHANCE) / math.log(hit))
    for new_role, most in ((0, needed), (role, len(page.blobs))):
        found = 0
        for direction in (1, -1):
            found += _follow(page, number, direction * step, most, new_role)
        if found < needed and not new_role:
            return
    blob.role = role
