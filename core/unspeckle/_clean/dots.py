"""Judge a small blob by its neighbours: a dot is about as heavy as its stroke's pen, and lies close to it."""

import math
from typing import NamedTuple

from unspeckle._clean.dotted import are_alike, centre_of
from unspeckle._clean.page import (
    Blob,
    Page,
    height_of,
    is_long,
    number_of,
    position_of,
    rows_between,
    runs_between,
    thickness_of,
    width_of,
)
from unspeckle._clean.rules import (
    CHIP,
    DIRT,
    DOT,
    FAR,
    IN_LINE,
    LETTER,
    NEAR,
    PAIRED,
    STROKE,
    Rules,
    Scale,
)
from unspeckle._clean.strokes import could_be_letter, is_drawn, is_flimsy
from unspeckle._compiled.jit import inline
from unspeckle._compiled.runs import start_of

# Strokes up to this thick are faint: a threshold breaks them up, and anti-aliasing pales them.
_FAINT_PEN = 2.25


class Gap(NamedTuple):
    """The pixels between a blob's box and a run of another blob; negative where they overlap."""

    across: int
    down: int
    # How far the feet of the two blobs are from level.
    foot: int


@inline
def _width_of_dot(blob: Blob) -> float:
    return max(math.sqrt(blob.size), 2.0)


@inline
def _gap_in_pale_line(blob: Blob, scale: Scale) -> int:
    """How far the blob may lie from the next bit of a pale line, if it can be such a bit; or else 0."""
    return max(int(2 * scale.pen), 3) if scale.soft and blob.area > 2 else 0


@inline
def _solid_size(blob: Blob) -> float:
    """The blob's size; in grime, only that of a disc as thick as it is."""
    return float(min(3.2 * thickness_of(blob) ** 2, blob.size) if blob.in_grime else blob.size)


@inline
def _role_beside_stroke(blob: Blob, stroke: Blob, gap: Gap, rules: Rules, scale: Scale) -> int:
    """The role that one stroke would give the blob."""
    pen = min(thickness_of(stroke), scale.pen)
    # Faint show-through does not vouch for black dust.
    darkness = stroke.contrast / blob.contrast * max(_FAINT_PEN / thickness_of(stroke), 1)
    if darkness < 0.6:
        return DIRT
    if stroke.in_grime and stroke.role != LETTER:
        pen = max(pen, 0.85 * scale.pen)
    # The blob's ink, counted in smallest dots.
    dots = blob.size * blob.contrast / (rules.strength * rules.smallest_dot * pen**2 * stroke.contrast)

    width = _width_of_dot(blob)
    reach = rules.reach * width
    level = gap.down < 0
    close = gap.across <= 1.25 * reach if level else gap.across <= width and gap.down <= reach
    on_baseline = level and gap.foot <= width / 4 + 0.5 and could_be_letter(stroke)
    heavy = dots * _solid_size(blob) >= blob.size
    if (close or on_baseline) and heavy and darkness >= 0.8 and not is_flimsy(stroke, rules, scale):
        return DOT
    distance = math.sqrt(max(gap.across, 0) ** 2 + max(gap.down, 0) ** 2)
    if dots >= 0.5 and distance <= 1.25 * reach:
        return NEAR
    if dots >= 0.75 and distance <= 2 * rules.reach * min(width, max(1.5 * scale.pen, 2)):
        return FAR
    if dots >= 0.75 and level and could_be_letter(stroke):
        return IN_LINE
    return CHIP if max(gap.across, gap.down) <= 2 else DIRT


@inline
def _role_beside_fellow(blob: Blob, fellow: Blob, gap: Gap, rules: Rules, scale: Scale) -> int:
    """The role that another small blob would give it: as a dash of a winding line, or a bit of faint ink."""
    distance = max(gap.across, gap.down)
    if (
        not blob.in_grime
        and blob.size >= rules.strength * rules.smallest_dot * scale.pen**2
        and distance <= rules.reach * math.sqrt(blob.size)
        and are_alike(blob, fellow)
    ):
        return PAIRED
    if fellow.contrast < 0.65 * blob.contrast:
        return DIRT
    straight_on = is_long(fellow) and min(gap.across, gap.down) < 0
    if fellow.area > 2 and max(distance, 1) <= _gap_in_pale_line(blob, scale) * (2 if straight_on else 1):
        return PAIRED
    return CHIP if scale.pen <= _FAINT_PEN and distance <= 3 else DIRT


@inline
def role_by_position(page: Page, number: int, left: int, top: int, rules: Rules, scale: Scale) -> int:
    """The best role that its neighbours give the blob, or would if its box were at `left` and `top`."""
    blob = page.blobs[number]
    right, bottom = left + width_of(blob), top + height_of(blob)
    reach = rules.reach * _width_of_dot(blob)
    # A grain is no dot of the thinnest stroke, so only what it all but touches matters.
    grain = blob.size < 0.5 * rules.smallest_dot * (rules.thinnest_stroke * scale.pen) ** 2
    around = max(3 if grain else int(2 * reach) + 1, 2 * _gap_in_pale_line(blob, scale))
    # Along a line of text, dots may stand a space or two from the nearest letter.
    along = around if grain else int(5 * reach) + 1
    on_ground = not is_drawn(page, page.blobs[blob.host])
    role = DIRT
    for y in rows_between(page, top - around, bottom + around):
        down = max(top - y - 1, y - bottom)
        sideways = along if down < 0 else around
        origin = position_of(page, 0, y)
        for run in runs_between(page, left - sideways, right + sideways, y):
            other = page.blobs[number_of(page, run)]
            if other.tone != blob.tone or number_of(page, run) == number:
                continue
            start, end = start_of(page.runs, run) - origin, start_of(page.runs, run + 1) - origin
            gap = Gap(max(left - end, start - right), down, abs(other.bottom - bottom))
            if LETTER <= other.role <= STROKE:
                role = min(role, _role_beside_stroke(blob, other, gap, rules, scale))
            if other.role != LETTER and on_ground:
                role = min(role, _role_beside_fellow(blob, other, gap, rules, scale))
        if role == DOT:
            break
    return role


@inline
def has_twin(page: Page, number: int, rules: Rules, scale: Scale) -> bool:
    """Whether a likely dot just like it lies level with it or plumb: an ellipsis, an umlaut, a colon."""
    blob = page.blobs[number]
    if _solid_size(blob) < 0.6 * rules.strength * rules.smallest_dot * scale.pen**2 or blob.area < 2:
        return False
    width = _width_of_dot(blob)
    along, around = int(3 * rules.reach * width), int(2 * rules.reach * width)
    for y in rows_between(page, blob.top - around, blob.bottom + around):
        sideways = along if blob.top <= y < blob.bottom else 0
        for run in runs_between(page, blob.left - sideways, blob.right + sideways, y):
            other = page.blobs[number_of(page, run)]
            if DOT <= other.role <= IN_LINE and other.tone == blob.tone and number_of(page, run) != number:
                offset = centre_of(other) - centre_of(blob)
                ink = blob.size * blob.contrast / (other.size * other.contrast)
                if min(abs(offset.real), abs(offset.imag)) <= width / 4 and 0.75 <= ink <= 1 / 0.75:
                    return True
    return False
