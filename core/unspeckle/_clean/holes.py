"""Tell pinholes from the counters of letters and the highlights of drawings."""

from unspeckle._clean.page import Blob, Page, height_of, number_at, thickness_of, width_of
from unspeckle._clean.rules import LETTER, Rules, Scale
from unspeckle._clean.strokes import is_drawn, room_in
from unspeckle._compiled.jit import inline

# A pinhole is this large however fine the pen.
_PINHOLE_SIZE = 12.0


@inline
def is_counter(page: Page, blob: Blob, rules: Rules, scale: Scale) -> bool:
    """Whether the blob is too large, for the blob that it lies in, to be a flaw in it."""
    host = page.blobs[blob.host]
    largest = 0.35 * room_in(page, host) ** 2
    if is_drawn(page, host) and thickness_of(host) < 12 * scale.pen:
        largest = min(largest, max(0.6 * scale.pen**2, _PINHOLE_SIZE))
    return bool(blob.size > rules.strength * largest)


@inline
def is_flaw_in_counter(page: Page, blob: Blob, scale: Scale) -> bool:
    """Whether it lies inside a letter, and is smaller than the dot in a zero would be."""
    counter = page.blobs[blob.host]
    letter = page.blobs[counter.host]
    return bool(letter.role == LETTER and letter.top < counter.top and blob.size + 1 < 0.7 * scale.pen**2)


@inline
def _wall(page: Page, host: int, x: int, y: int, step_x: int, step_y: int, most: int) -> int:
    depth = 0
    while depth < most and number_at(page, x + depth * step_x, y + depth * step_y) == host:
        depth += 1
    return depth


@inline
def is_in_loop(page: Page, blob: Blob) -> bool:
    """Whether a stroke winds around the blob. A pinhole lies within one stroke, or in a solid area."""
    host = page.blobs[blob.host]
    stroke = thickness_of(host)
    if 50 * blob.size < stroke**2 or not is_drawn(page, host):
        return False
    x, y, most = (blob.left + blob.right) // 2, (blob.top + blob.bottom) // 2, int(1.5 * stroke) + 1
    across, down, deep_walls = width_of(blob), height_of(blob), 0
    for step in (-1, 1):
        beside = _wall(page, blob.host, blob.right if step > 0 else blob.left - 1, y, step, 0, most)
        above = _wall(page, blob.host, x, blob.bottom if step > 0 else blob.top - 1, 0, step, most)
        across, down = across + beside, down + above
        deep_walls += (beside == most) + (above == most)
    return min(across, down) > 1.5 * stroke and deep_walls <= 2
