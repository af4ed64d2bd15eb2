"""Give every blob of a page its role."""

import math

from unspeckle._clean.dots import has_twin, role_by_position
from unspeckle._clean.dotted import mark_row
from unspeckle._clean.holes import is_counter, is_flaw_in_counter, is_in_loop
from unspeckle._clean.page import Blob, Page, number_at
from unspeckle._clean.rules import CHIP, DIRT, DOT, KEPT, LOOP, NEAR, OPEN, Rules, Scale
from unspeckle._clean.strokes import count_grains, is_drawn, role_by_shape
from unspeckle._compiled.jit import inline, kernel
from unspeckle.arrays import Array

# Small blobs are of one kind if they share their tone, their octave of size, being compact or not, and
# lying in a stroke or on the ground.
KINDS = 96
# How many blind places are tried for each kind, and with one blob.
_TRIALS, _TRIALS_PER_BLOB = 320, 8


@inline
def _kind_of(page: Page, blob: Blob) -> int:
    octave = min(int(math.log2(blob.size + 0.5)), KINDS // 8 - 1)
    compact = float(blob.crossings) ** 2 <= 6 * blob.area
    return int(8 * octave + 4 * compact + 2 * is_drawn(page, page.blobs[blob.host]) + blob.tone)


@inline
def _try_elsewhere(page: Page, number: int, rules: Rules, scale: Scale, tally: Array) -> None:
    """Tally the roles that the blob would have at places picked blindly; OPEN for those off its ground."""
    for _ in range(min(_TRIALS_PER_BLOB, _TRIALS - tally.sum())):
        # Multiples of these two numbers spread evenly over a square.
        x = int((tally.sum() + 1) * 0.7548776662 % 1 * page.runs.width)
        y = int((tally.sum() + 1) * 0.5698402910 % 1 * page.runs.height)
        on_ground = page.blobs[number_at(page, x, y)].tone != page.blobs[number].tone
        tally[role_by_position(page, number, x, y, rules, scale) if on_ground else OPEN] += 1


@kernel
def judge_blobs(page: Page, rules: Rules, scale: Scale, grains: Array, by_chance: Array) -> None:
    """Set the roles and kinds. Count, by kind, the roles that dirt would get if it were scattered blindly."""
    blobs = page.blobs
    count_grains(page, scale, grains)
    for blob in blobs[1:]:
        if blob.role == OPEN:
            blob.role = role_by_shape(page, blob, rules, scale)
        if blob.role == OPEN and ((scale.soft and blob.tone == 0) or is_counter(page, blob, rules, scale)):
            blob.role = KEPT
    dirt = 0
    for number in range(1, len(blobs)):
        blob = blobs[number]
        if blob.role == OPEN:
            blob.kind = _kind_of(page, blob)
            blob.role = role_by_position(page, number, blob.left, blob.top, rules, scale)
            if blob.role == NEAR and is_flaw_in_counter(page, blob, scale):
                blob.role = DIRT
            elif blob.role >= CHIP and is_in_loop(page, blob):
                blob.role = LOOP
            if blob.role == DIRT:
                dirt += 1
                _try_elsewhere(page, number, rules, scale, by_chance[blob.kind])
    for number in range(1, len(blobs)):
        if blobs[number].role >= NEAR:
            mark_row(page, number, dirt / (page.runs.height * page.runs.width))
        if blobs[number].role >= NEAR and has_twin(page, number, rules, scale):
            blobs[number].role = DOT
