"""Draws a window of the preview, at a scale of 2 ** zoom, as 8-bit RGBA."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.changes import FILLED, REMOVED, changed_pixels, draw_changes
from unspeckle._picture.checks import MAX_PIXELS
from unspeckle._picture.display import to_display
from unspeckle.worker import fields
from unspeckle.worker.picture import Picture

LEGEND = {"removed": REMOVED, "filled": FILLED}
MAX_ZOOM = 3
# Wider than any screen.
MAX_SIDE = 1 << 14
# A shrunken pixel is the mean of at most this many samples each way.
SAMPLES = 4


class Window(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def draw(request: fields.Request, picture: Picture, result: NDArray[Any]) -> NDArray[np.uint8]:
    shown = fields.one_of(request, "view", {"result": result, "original": picture.pixels, "changes": None})
    zoom = fields.number(request, "zoom", -MAX_ZOOM, MAX_ZOOM)
    enlarge, shrink = 1 << max(zoom, 0), 1 << max(-zoom, 0)
    wanted = _window(request, *(-(-length * enlarge // shrink) for length in result.shape[:2]))
    # The same stretch before it is enlarged, in whole pixels.
    (x, left), (y, top) = divmod(wanted.x, enlarge), divmod(wanted.y, enlarge)
    window = Window(x, y, -(-(left + wanted.width) // enlarge), -(-(top + wanted.height) // enlarge))
    drawn = (
        _changes(picture, result, window, shrink) if shown is None else _plain(picture, shown, window, shrink)
    )
    if enlarge > 1:
        drawn = drawn.repeat(enlarge, axis=1).repeat(enlarge, axis=0)
    return drawn[top : top + wanted.height, left : left + wanted.width]


def _window(request: fields.Request, height: int, width: int) -> Window:
    values = fields.numbers(request, "window", MAX_PIXELS)
    if len(values) == len(Window._fields):
        window = Window(*values)
        if 0 < window.width <= min(width - window.x, MAX_SIDE) and 0 < window.height <= min(
            height - window.y, MAX_SIDE
        ):
            return window
    raise ValueError("window must be an x, a y, a width and a height that lie in the picture")


def _plain(picture: Picture, pixels: NDArray[Any], window: Window, shrink: int) -> NDArray[np.uint8]:
    x, y, width, height = (length * shrink for length in window)
    step = max(shrink // SAMPLES, 1)
    drawn = to_display(pixels[y : y + height : step, x : x + width : step], **picture.layout)
    if shrink == 1:
        return drawn
    from PIL import Image

    return np.asarray(Image.fromarray(drawn).reduce(shrink // step))


def _changes(picture: Picture, result: NDArray[Any], window: Window, shrink: int) -> NDArray[np.uint8]:
    before, after = picture.pixels, result
    if shrink > 1:
        # A changed pixel stands for its whole block, so that no speck drops out of the overview.
        rows, columns = np.divmod(np.flatnonzero(changed_pixels(before, after)), before.shape[1])
        before, after = (pixels[::shrink, ::shrink].copy() for pixels in (before, after))
        before[rows // shrink, columns // shrink] = picture.pixels[rows, columns]
        after[rows // shrink, columns // shrink] = result[rows, columns]
    return to_display(draw_changes(before, after, window=window, **picture.layout))
