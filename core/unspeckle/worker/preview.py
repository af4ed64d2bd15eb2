"""Draws a window on a drawable, at any scale, as 8-bit RGBA."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.changes import draw_changes
from unspeckle._picture.display import to_display
from unspeckle.worker import headers
from unspeckle.worker.drawable import Drawable, Places, as_list
from unspeckle.worker.effect import Effect, as_marks

Rgba = NDArray[np.uint8]
Background = int | Literal["dark", "light"]

# Wider than any screen.
MAX_WINDOW_SIDE = 1 << 14
# A shrunken pixel is the mean of at most this many samples each way; of fewer, if that would pass the budget.
SAMPLES, SAMPLE_BUDGET = 3, 6_000_000
# Transparency shows as GIMP's own checks do.
CHECK_SIZE, CHECK_TONES = 8, np.array([102, 153], np.uint8)
# The frame around the speck under review: how far off its lines are, and their colours.
FRAME = ((8, (255, 255, 255)), (9, (0, 0, 0)), (10, (0, 0, 0)), (11, (255, 255, 255)))


class _Span(NamedTuple):
    """What a window holds of the scaled picture, along one axis."""

    start: int
    stop: int
    scale: float
    # The picture's own.
    length: int

    def sources(self, samples: int = 1) -> Places:
        """The picture's pixels under evenly spaced points, so many to each pixel of the window."""
        points = (np.arange(self.start * samples, self.stop * samples) + 0.5) / (self.scale * samples)
        return np.minimum(points.astype(np.intp), self.length - 1)

    def targets(self, sources: Places) -> Places:
        """Where in the span these pixels of a shrunken picture land. That may be outside it."""
        return ((sources + 0.5) * self.scale).astype(np.intp) - self.start


def draw_window(
    request: headers.Header,
    drawable: Drawable,
    effect: Effect,
    background: Background,
    framed: tuple[int, int, int, int] | None,
) -> Rgba:
    """What lies beyond the picture is transparent. `framed` is a box of the picture, to be framed."""
    shown = headers.one_of(
        request, "view", {"result": effect.pixels, "original": drawable.pixels, "changes": None}
    )
    scale = headers.zoom(request, "scale")
    x, y, width, height = _window(request)
    down, across = (
        _Span(max(start, 0), min(start + size, int(np.ceil(length * scale))), scale, length)
        for start, size, length in ((y, height, drawable.height), (x, width, drawable.width))
    )
    window = np.zeros((height, width, 4), np.uint8)
    if down.start < down.stop and across.start < across.stop:
        part = window[down.start - y : down.stop - y, across.start - x : across.stop - x]
        if shown is not None:
            part[:] = _resampled(drawable, shown, down, across)
            _put_on_checks(part)
        else:
            draw = _shrunken_changes if scale < 1 else _enlarged_changes
            part[..., :3] = draw(drawable, effect, background, down, across)
        part[..., 3] = 255
    if framed:
        left, top, box_width, box_height = (round(length * scale) for length in framed)
        _draw_frame(window, left - x, top - y, box_width, box_height)
    return window


def _window(request: headers.Header) -> list[int]:
    values = headers.numbers(request, "window", -(2**31), 2**31)
    if len(values) != 4 or not all(0 < side <= MAX_WINDOW_SIDE for side in values[2:]):
        raise ValueError(f"window must be an x, a y, and a width and a height of 1 to {MAX_WINDOW_SIDE}")
    return values


def _resampled(drawable: Drawable, pixels: NDArray[Any], down: _Span, across: _Span) -> Rgba:
    area = (down.stop - down.start) * (across.stop - across.start)
    samples = min(int(np.ceil(1 / down.scale)), SAMPLES, max(int((SAMPLE_BUDGET / area) ** 0.5), 1))
    places = down.sources(samples)[:, None] * drawable.width + across.sources(samples)
    drawn = to_display(as_list(pixels).take(places, axis=0), **drawable.layout)
    if samples == 1:
        return drawn
    from PIL import Image

    # Weighing by an alpha that is not there would take most of the time.
    mode = "RGBA" if drawable.has_alpha else "RGBX"
    return np.asarray(Image.frombuffer(mode, drawn.shape[1::-1], drawn, "raw", mode, 0, 1).reduce(samples))


@lru_cache(maxsize=1)
def _shrunken_original(drawable: Drawable, down: _Span, across: _Span) -> Rgba:
    """Kept, as it stays the same while a slider moves."""
    return _resampled(drawable, drawable.pixels, down, across)


def _enlarged_changes(
    drawable: Drawable, effect: Effect, background: Background, down: _Span, across: _Span
) -> Rgba:
    rows, columns = down.sources(), across.sources()
    drawn = draw_changes(
        drawable.pixels,
        effect.pixels,
        window=(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]),
        doubtful=as_marks(drawable, effect.kept) if len(effect.kept) else None,
        background=background,
        **drawable.layout,
    )
    enlarged: Rgba = drawn.take(columns - columns[0], axis=1).take(rows - rows[0], axis=0)
    return enlarged


def _shrunken_changes(
    drawable: Drawable, effect: Effect, background: Background, down: _Span, across: _Span
) -> Rgba:
    """A changed pixel stands for its whole block, so that no speck drops out of the overview."""
    before = _shrunken_original(drawable, down, across).copy()
    height, width = before.shape[:2]
    after, kept = before.copy(), np.zeros((height, width), bool)

    def visible(places: Places) -> tuple[Places, Places]:
        rows, columns = np.divmod(places, drawable.width)
        rows, columns = down.targets(rows), across.targets(columns)
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return places[inside], (rows * width + columns)[inside]

    sources, targets = visible(effect.changed)
    old, new = (
        as_list(to_display(as_list(pixels)[None, sources], **drawable.layout))
        for pixels in (drawable.pixels, effect.pixels)
    )
    shows = (old != new).any(axis=1)
    as_list(before)[targets[shows]], as_list(after)[targets[shows]] = old[shows], new[shows]
    kept.reshape(-1)[visible(effect.kept)[1]] = True
    if not drawable.has_alpha:  # Or white would be drawn grey, to stand out from transparency.
        before, after = (np.ascontiguousarray(rgba[..., :3]) for rgba in (before, after))
    return draw_changes(before, after, doubtful=kept if kept.any() else None, background=background)


def _put_on_checks(rgba: Rgba) -> None:
    rows, columns = np.nonzero(rgba[..., 3] < 255)
    seen = rgba[rows, columns].astype(np.uint16)
    checks = CHECK_TONES[(rows // CHECK_SIZE + columns // CHECK_SIZE) % 2, None]
    rgba[rows, columns, :3] = (seen[:, :3] * seen[:, 3:] + checks * (255 - seen[:, 3:]) + 127) // 255


def _draw_frame(window: Rgba, x: int, y: int, width: int, height: int) -> None:
    for margin, colour in FRAME:
        left, top, right, bottom = x - margin, y - margin, x + width + margin, y + height + margin
        for line in (
            (top, top + 1, left, right),
            (bottom - 1, bottom, left, right),
            (top, bottom, left, left + 1),
            (top, bottom, right - 1, right),
        ):
            start, stop, first, last = np.maximum(line, 0)
            window[start:stop, first:last] = *colour, 255
