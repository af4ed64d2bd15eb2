"""Find the letters and strokes of a page, which give it its scale, and the grime among them."""

import math

from unspeckle._clean.page import (
    OUTSIDE,
    Blob,
    Page,
    height_of,
    is_long,
    number_of,
    runs_between,
    thickness_of,
    width_of,
)
from unspeckle._clean.rules import CELL, KEPT, LETTER, OPEN, STROKE, Rules, Scale
from unspeckle._compiled.jit import inline, kernel
from unspeckle.arrays import Array

# The histogram of pens has this many bins to a pixel.
BINS_PER_PIXEL = 10
# Paper is grimy where this many grains lie within this many cells.
_GRIMY, GRIME_REACH = 4, 3
# Dust is this large however fine the pen.
_DUST_SIZE = 30.0


@inline
def could_be_letter(blob: Blob) -> bool:
    return 5 <= height_of(blob) <= 400 and height_of(blob) >= 2.5 * thickness_of(blob)


@inline
def room_in(page: Page, blob: Blob) -> float:
    """The blob's thickness; but the paper is boundless, however much a halftone on it adds to its outline."""
    is_paper = blob.area > max(page.runs.height * page.runs.width // 3, 10_000)
    return math.inf if is_paper else thickness_of(blob)


@inline
def is_drawn(page: Page, blob: Blob) -> bool:
    """Whether it lies on ground wider than itself. A stroke does; the paper and a table's cell do not."""
    return room_in(page, blob) < room_in(page, page.blobs[blob.host])


@inline
def _is_in_word(page: Page, number: int) -> bool:
    """Whether two blobs of about its height stand beside it, level with its top or its foot."""
    blob = page.blobs[number]
    height = height_of(blob)
    first_found = OUTSIDE
    for run in runs_between(page, blob.left - 2 * height, blob.right + 2 * height, blob.top + height // 2):
        found = number_of(page, run)
        other = page.blobs[found]
        if (
            other.tone == blob.tone
            and found != number
            and found != first_found
            and height < 2 * height_of(other) < 4 * height
            and 10 * min(abs(other.top - blob.top), abs(other.bottom - blob.bottom)) <= height
            and could_be_letter(other)
        ):
            if first_found != OUTSIDE:
                return True
            first_found = found
    return False


@inline
def _cell_of(blob: Blob) -> tuple[int, int]:
    return (blob.top + blob.bottom) // (2 * CELL), (blob.left + blob.right) // (2 * CELL)


@kernel
def find_letters(page: Page, screened: Array, pens: Array) -> int:
    """Keep the blobs in `screened` cells, mark and count letters, and add each stroke to the histogram."""
    letters = 0
    for number in range(1, len(page.blobs)):
        blob = page.blobs[number]
        if screened[_cell_of(blob)]:
            blob.role = STROKE if is_long(blob) and is_drawn(page, blob) else KEPT
        elif blob.area >= 5 and is_drawn(page, blob):
            # Large blobs are surer to be no dirt. So are letters: small print must outweigh its heading.
            extent = min(width_of(blob), height_of(blob), 64)
            if could_be_letter(blob) and _is_in_word(page, number):
                blob.role = LETTER
                letters += 1
                extent = min(max(extent, 4 * height_of(blob)), 64)
            if is_long(blob) and extent >= max(3 * thickness_of(blob), 8):
                place = min(int(thickness_of(blob) * BINS_PER_PIXEL), len(pens) - 1)
                pens[place] += (extent * blob.contrast) ** 2
    return letters


@inline
def count_grains(page: Page, scale: Scale, grains: Array) -> None:
    """Tell each blob whether it lies in grime. `grains` has GRIME_REACH spare cells on every side."""
    for blob in page.blobs[1:]:
        if blob.role == OPEN and blob.size < 0.3 * scale.pen**2:
            row, column = _cell_of(blob)
            for y in range(row, row + 2 * GRIME_REACH + 1):
                for x in range(column, column + 2 * GRIME_REACH + 1):
                    grains[y, x] = min(grains[y, x] + 1, _GRIMY)
    for blob in page.blobs[1:]:
        row, column = _cell_of(blob)
        blob.in_grime = grains[row + GRIME_REACH, column + GRIME_REACH] == _GRIMY


@inline
def is_flimsy(blob: Blob, rules: Rules, scale: Scale) -> bool:
    """Whether it is thin and lies in grime, of which it is then likely a part."""
    return bool(blob.in_grime and thickness_of(blob) < rules.thinnest_stroke * scale.pen)


@inline
def _is_dash(blob: Blob, scale: Scale) -> bool:
    """Whether it is a level bar, such as stands alone in a table's cell, or a piece of a ruled line."""
    width, height = width_of(blob), height_of(blob)
    bar = width >= max(2 * height, 3) and blob.area >= 0.85 * width * height and blob.size >= scale.pen**2
    return bool(bar or max(width, height) >= 8 * min(width, height, scale.pen))


@inline
def role_by_shape(page: Page, blob: Blob, rules: Rules, scale: Scale) -> int:
    """STROKE or KEPT for a blob that is too large or too long for a speck, else OPEN."""
    square_pen = rules.strength * scale.pen**2
    flimsy = is_flimsy(blob, rules, scale)
    large = blob.size > max(rules.largest_speck * square_pen, rules.strength * _DUST_SIZE)
    line = is_long(blob) and not flimsy and (not blob.in_grime or blob.size >= 4 * square_pen)
    if large or line:
        vouches = is_drawn(page, blob) and thickness_of(blob) < 6 * scale.pen and not flimsy
        return STROKE if vouches else KEPT
    # Where tones are soft, a thin line is more likely a pale hairline than grime.
    return KEPT if _is_dash(blob, scale) or (scale.soft and is_long(blob)) else OPEN
