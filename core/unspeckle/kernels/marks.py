"""Tell dirt from marks. Every length is measured in pens (widths of a stroke) or in the blob's own width."""

import math
from typing import NamedTuple

from unspeckle.arrays import Array
from unspeckle.kernels.blobs import (
    OUTSIDE,
    Blob,
    Page,
    height_of,
    is_long,
    number_at,
    number_of,
    position_of,
    rows_between,
    runs_between,
    thickness_of,
    width_of,
)
from unspeckle.kernels.dotted import are_alike, mark_row
from unspeckle.kernels.jit import inline, kernel
from unspeckle.kernels.runs import start_of

# The roles of blobs. Letters and strokes vouch for the dots near them.
OPEN, KEPT, LETTER, STROKE, DOT, IN_ROW = range(6)
# In doubt, the likeliest mark first: a dot near a stroke, one far from it, one near another like it,
# and a chip that is too small for a dot but all but touches a stroke.
NEAR, FAR, PAIRED, CHIP = range(6, 10)
DIRT = 10

# Grids of the page have square cells of this many pixels.
CELL = 16
# The histogram of pens has this many bins to a pixel.
BINS_PER_PIXEL = 10


class Rules(NamedTuple):
    """What counts as a dot. Areas are in square pens, reaches in widths of the dot."""

    # The smallest dot. Down to half of that, a blob is in doubt.
    smallest_dot: float = 0.65
    # The largest speck.
    largest_speck: float = 6.0
    # How far a dot lies from its stroke. Up to twice that, it is in doubt.
    reach: float = 2.0
    # Where the paper is grimy, strokes are at least this many pens thick.
    thinnest_stroke: float = 0.55
    # Blobs in doubt go if chance explains this share of them; less, if they are under a square pen.
    explained: float = 1.0
    # Multiplies every size up to which a blob is dirt.
    strength: float = 1.0


class Scale(NamedTuple):
    pen: float
    # Whether the page was cut from a picture of many tones. Then only its dark blobs can be dirt.
    soft: bool


class Gap(NamedTuple):
    """The pixels between a blob's box and a run of another blob; negative where they overlap."""

    across: int
    down: int
    # How far the feet of the two blobs are from level.
    foot: int


# Small blobs are of one kind if they share their tone, their octave of size, and being compact or not.
KINDS = 48
# How many blind places are tried for each kind.
_TRIALS = 200
# Ink that barely passed a threshold leaves strokes this thin, and breaks up.
_FAINT_PEN = 2.25
# Dust is this large however fine the pen.
_DUST_SIZE = 30.0
# Paper is grimy where 7 x 7 cells hold this many grains.
_GRIMY = 4


@inline
def _could_be_letter(blob: Blob) -> bool:
    return 5 <= height_of(blob) <= 400 and height_of(blob) >= 2.5 * thickness_of(blob)


@inline
def _is_in_word(page: Page, number: int) -> bool:
    """Whether two blobs of about its height stand beside it, level with its top or its foot."""
    blob = page.blobs[number]
    height = height_of(blob)
    middle = blob.top + height // 2
    first_found = OUTSIDE
    for run in runs_between(page, blob.left - 2 * height, blob.right + 2 * height, middle):
        found = number_of(page, run)
        other = page.blobs[found]
        if (
            other.tone == blob.tone
            and found != number
            and found != first_found
            and height < 2 * height_of(other) < 4 * height
            and 10 * min(abs(other.top - blob.top), abs(other.bottom - blob.bottom)) <= height
            and _could_be_letter(other)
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
        if screened[_cell_of(blob)] and max(width_of(blob), height_of(blob)) <= 8 * CELL:
            blob.role = KEPT
            continue
        thickness = thickness_of(blob)
        # A stroke lies on ground wider than itself; a table's cell does not.
        if blob.area < 5 or thickness >= thickness_of(page.blobs[blob.host]):
            continue
        extent = min(width_of(blob), height_of(blob), 64)
        if _could_be_letter(blob) and _is_in_word(page, number):
            blob.role = LETTER
            letters += 1
            extent = max(extent, min(3 * height_of(blob), 64))
        if is_long(blob) and extent >= 3 * thickness and not screened[_cell_of(blob)]:
            pens[min(int(thickness * BINS_PER_PIXEL), len(pens) - 1)] += (extent * blob.contrast) ** 2
    return letters


@inline
def _largest_speck(rules: Rules, scale: Scale) -> float:
    return rules.strength * max(rules.largest_speck * scale.pen**2, _DUST_SIZE)


@inline
def _count_grains(page: Page, scale: Scale, grains: Array) -> None:
    """Tell each blob how many grains lie around it. `grains` has three spare cells on every side."""
    for blob in page.blobs[1:]:
        if blob.role == OPEN and blob.size < 0.3 * scale.pen**2:
            row, column = _cell_of(blob)
            for y in range(row, row + 7):
                for x in range(column, column + 7):
                    grains[y, x] = min(grains[y, x] + 1, 255)
    for blob in page.blobs[1:]:
        row, column = _cell_of(blob)
        blob.grains_nearby = grains[row + 3, column + 3]


@inline
def _is_drawn(page: Page, blob: Blob, scale: Scale) -> bool:
    """Whether it is a line or a shape on some ground, rather than that ground."""
    return thickness_of(blob) < min(thickness_of(page.blobs[blob.host]), 6 * scale.pen)


@inline
def _depth_of_wall(page: Page, host: int, x: int, y: int, step_x: int, step_y: int, most: int) -> int:
    depth = 0
    while depth < most and number_at(page, x + depth * step_x, y + depth * step_y) == host:
        depth += 1
    return depth


@inline
def _is_counter(page: Page, blob: Blob, rules: Rules, scale: Scale) -> bool:
    """Whether strokes enclose the blob, as the eye of an "e". A pinhole lies within one stroke."""
    wall = thickness_of(page.blobs[blob.host])
    share = blob.area / (rules.strength * wall**2)
    if not 0.05 < share <= 0.45 or wall > 3 * scale.pen:
        return bool(share > 0.3)
    x, y, most = (blob.left + blob.right) // 2, (blob.top + blob.bottom) // 2, int(2 * wall) + 1
    across, down = width_of(blob), height_of(blob)
    for side in range(2):
        step = 2 * side - 1
        across += _depth_of_wall(page, blob.host, blob.right if side else blob.left - 1, y, step, 0, most)
        down += _depth_of_wall(page, blob.host, x, blob.bottom if side else blob.top - 1, 0, step, most)
    return bool(share > 0.15 and min(across, down) > 1.5 * wall)


@inline
def _is_flimsy(blob: Blob, rules: Rules, scale: Scale) -> bool:
    """Whether it is thin and lies in grime, of which it is then likely a part."""
    return bool(blob.grains_nearby >= _GRIMY and thickness_of(blob) < rules.thinnest_stroke * scale.pen)


@inline
def _role_by_shape(page: Page, blob: Blob, rules: Rules, scale: Scale) -> int:
    flimsy = _is_flimsy(blob, rules, scale)
    sturdy = not flimsy and (blob.grains_nearby < _GRIMY or blob.size >= 4 * rules.strength * scale.pen**2)
    if blob.size > _largest_speck(rules, scale) or (sturdy and is_long(blob)):
        return STROKE if _is_drawn(page, blob, scale) and not flimsy else KEPT
    if (scale.soft and blob.tone == 0) or _is_counter(page, blob, rules, scale):
        return KEPT
    return OPEN


@inline
def _solid_size(blob: Blob) -> float:
    """The blob's size; in grime, only that of a disc as thick as it is."""
    return float(min(3.2 * thickness_of(blob) ** 2, blob.size) if blob.grains_nearby >= _GRIMY else blob.size)


@inline
def _role_beside_stroke(blob: Blob, stroke: Blob, gap: Gap, rules: Rules, scale: Scale) -> int:
    """The role that one stroke would give the blob."""
    width = max(math.sqrt(blob.size), 2.0)
    reach = rules.reach * width
    pen = min(thickness_of(stroke), scale.pen)
    if stroke.grains_nearby >= _GRIMY and stroke.role != LETTER:
        pen = max(pen, 0.85 * scale.pen)
    smallest_dot = rules.strength * rules.smallest_dot * pen**2
    dots = blob.size * blob.contrast / (smallest_dot * stroke.contrast)
    distance = math.hypot(max(gap.across, 0), max(gap.down, 0))
    level = gap.down < 0

    on_baseline = level and stroke.role == LETTER and gap.foot <= width / 4 + 0.5
    close = gap.across <= 1.25 * reach if level else gap.across <= width and gap.down <= reach
    solid = _solid_size(blob) / blob.size
    as_dark = 5 * stroke.contrast >= 4 * blob.contrast
    if (close or on_baseline) and solid * dots >= 1 and as_dark and not _is_flimsy(stroke, rules, scale):
        return DOT
    if dots >= 0.5 and distance <= 1.25 * reach:
        return NEAR
    if dots >= 0.75 and (level or distance <= 2 * reach):
        return FAR
    return CHIP if max(gap.across, gap.down) <= 2 else DIRT


@inline
def _role_beside_fellow(blob: Blob, fellow: Blob, gap: Gap, rules: Rules, scale: Scale) -> int:
    """The role that another small blob would give it: as a dash of a winding line, or a bit of faint ink."""
    distance = max(gap.across, gap.down)
    if (
        blob.grains_nearby < _GRIMY
        and blob.size >= rules.strength * rules.smallest_dot * scale.pen**2
        and distance <= rules.reach * math.sqrt(blob.size)
        and are_alike(blob, fellow)
    ):
        return PAIRED
    return CHIP if scale.pen <= _FAINT_PEN and not scale.soft and distance <= 3 else DIRT


@inline
def _role_by_position(page: Page, number: int, left: int, top: int, rules: Rules, scale: Scale) -> int:
    """The best role that its neighbours give the blob, or would if its box were at `left` and `top`."""
    blob = page.blobs[number]
    right, bottom = left + width_of(blob), top + height_of(blob)
    reach = rules.reach * max(math.sqrt(blob.size), 2.0)
    role = DIRT
    for y in rows_between(page, top - int(2 * reach) - 1, bottom + int(2 * reach) + 1):
        down = max(top - y - 1, y - bottom)
        # Along a line of text, dots may stand a space or two from the nearest letter.
        sideways = int((5 if down < 0 else 2) * reach) + 1
        origin = position_of(page, 0, y)
        for run in runs_between(page, left - sideways, right + sideways, y):
            other = page.blobs[number_of(page, run)]
            # Faint show-through does not vouch for black dust.
            if other.tone != blob.tone or 5 * other.contrast < 3 * blob.contrast:
                continue
            start, end = start_of(page.runs, run) - origin, start_of(page.runs, run + 1) - origin
            gap = Gap(max(left - end, start - right), down, abs(other.bottom - bottom))
            if other.role == LETTER or other.role == STROKE:
                role = min(role, _role_beside_stroke(blob, other, gap, rules, scale))
            elif other.role != KEPT and number_of(page, run) != number:
                role = min(role, _role_beside_fellow(blob, other, gap, rules, scale))
        if role == DOT:
            break
    return role


@inline
def _is_beside_dot(page: Page, blob: Blob, rules: Rules) -> bool:
    """Whether a dot of its size lies level with it or straight above or below: an ellipsis, a colon."""
    reach = int(2 * rules.reach * math.sqrt(blob.size)) + 1
    for y in rows_between(page, blob.top - reach, blob.bottom + reach):
        across = reach if blob.top <= y < blob.bottom else 0
        for run in runs_between(page, blob.left - across, blob.right + across, y):
            other = page.blobs[number_of(page, run)]
            if (
                other.role == DOT
                and other.tone == blob.tone
                and 0.7 * other.size <= blob.size <= other.size / 0.7
            ):
                return True
    return False


@inline
def _kind_of(blob: Blob) -> int:
    octave = min(int(math.log2(blob.size + 0.5)), KINDS // 4 - 1)
    return int(4 * octave + 2 * (float(blob.crossings) ** 2 <= 5.5 * blob.area) + blob.tone)


@inline
def _try_elsewhere(page: Page, number: int, trial: int, rules: Rules, scale: Scale) -> int:
    """The role that the blob would have at a place picked blindly, or OPEN if that is not on its ground."""
    # Multiples of these two numbers spread evenly over a square.
    x, y = int(trial * 0.7548776662 % 1 * page.runs.width), int(trial * 0.5698402910 % 1 * page.runs.height)
    if page.blobs[number_at(page, x, y)].tone == page.blobs[number].tone:
        return OPEN
    return _role_by_position(page, number, x, y, rules, scale)


@kernel
def judge_blobs(page: Page, rules: Rules, scale: Scale, grains: Array, by_chance: Array) -> None:
    """Give every blob its role and kind. Count, by kind, the roles that dirt scattered blindly would get."""
    blobs = page.blobs
    _count_grains(page, scale, grains)
    for blob in blobs[1:]:
        if blob.role == OPEN:
            blob.role = _role_by_shape(page, blob, rules, scale)
    for number in range(1, len(blobs)):
        blob = blobs[number]
        if blob.role == OPEN:
            blob.kind = _kind_of(blob)
            blob.role = _role_by_position(page, number, blob.left, blob.top, rules, scale)
            for _ in range(8 if blob.role == DIRT and by_chance[blob.kind].sum() < _TRIALS else 0):
                role = _try_elsewhere(page, number, by_chance[blob.kind].sum() + 1, rules, scale)
                by_chance[blob.kind, role] += 1
    for number in range(1, len(blobs)):
        blob = blobs[number]
        if blob.role >= NEAR:
            mark_row(page, number, IN_ROW)
        if blob.role >= NEAR and _solid_size(blob) >= 0.5 * scale.pen**2 and _is_beside_dot(page, blob, rules):
            blob.role = DOT
