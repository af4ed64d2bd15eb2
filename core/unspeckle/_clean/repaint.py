"""Paint over dirt with copies of the paper beside it, so that no new colour or index appears."""

from typing import NamedTuple

from unspeckle._clean.page import Blob, Page, number_of, position_of, rows_between, runs_between
from unspeckle._compiled.bits import copy_pixel
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.runs import start_of
from unspeckle.arrays import Array


class Canvas(NamedTuple):
    # The bytes of the picture, and of a copy to paint on.
    source: Array
    target: Array
    # Bytes per pixel.
    depth: int


@inline
def paint_pixel(canvas: Canvas, donor: int, pixel: int) -> None:
    copy_pixel(canvas.source, donor, canvas.target, pixel, canvas.depth)


@inline
def _pixel_beside(page: Page, blob: Blob, left: int, right: int, y: int) -> int:
    """The index of a pixel that touches the blob, of which `left:right` of row `y` is a run."""
    width = page.runs.width
    if left > 0:
        return y * width + left - 1
    if right < width:
        return y * width + right
    return int((blob.top - 1 if blob.top else min(blob.bottom, page.runs.height - 1)) * width)


@kernel
def repaint_hard(page: Page, dirt: Array, canvas: Canvas) -> None:
    """Give the blobs numbered in `dirt` the other of a picture's two tones."""
    for number in dirt:
        blob = page.blobs[number]
        for y in rows_between(page, blob.top, blob.bottom):
            origin = position_of(page, 0, y)
            for run in runs_between(page, blob.left, blob.right, y):
                if number_of(page, run) == number:
                    left, right = start_of(page.runs, run) - origin, start_of(page.runs, run + 1) - origin
                    donor = _pixel_beside(page, blob, left, right, y)
                    for x in range(left, right):
                        paint_pixel(canvas, donor, y * page.runs.width + x)
