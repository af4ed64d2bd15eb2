"""Despeckle by region, after AutoTrace's description by David Bartold and Martin Weber."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._compiled.runs import find_runs, flat_bytes, withdraw_runs
from unspeckle._despeckle.colour_numbers import number_by_colour, number_by_label
from unspeckle._despeckle.painting import paint_runs
from unspeckle._despeckle.passes import start_merge
from unspeckle._despeckle.scheduling import schedule_passes
from unspeckle._picture.checks import Picture, check_picture, full_scale, no_full_scale
from unspeckle._picture.where import check_where, confine
from unspeckle.arrays import Array
from unspeckle.parameters import (
    ADAPTIVE_TIGHTNESS,
    CONNECTIVITY,
    DESPECKLE_MAX_SIZE,
    LABELS,
    LEVEL,
    NOISE_REMOVAL,
)


class Pass(NamedTuple):
    # The most pixels that a speck has.
    largest: int
    # The greatest distance, 0 to 255, to the colour that it may take.
    tolerance: int


def despeckle(
    image: ArrayLike,
    *,
    level: int = LEVEL.default,
    adaptive_tightness: float = ADAPTIVE_TIGHTNESS.default,
    noise_removal: float = NOISE_REMOVAL.default,
    connectivity: int = CONNECTIVITY.default,
    labels: bool = LABELS.default,
    max_size: int = DESPECKLE_MAX_SIZE.default,
    ignore: ArrayLike | None = None,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
) -> Array:
    """Merge the small regions of a flat-colour picture into their most similar neighbour.

    It is for black and white, indexed art, maps and label maps. It hardens soft edges and
    posterises photographs: use `clean` for scans.

    Parameters
    ----------
    image : (height, width) or (height, width, 1 to 4) array of bools, integers or floats
        Masked pixels, and those with a NaN, neither change nor spread. A Pillow image brings its palette.
    level : 0 to 20
        Regions of up to ``2 ** (level - 1)`` pixels go.
    adaptive_tightness : 0 to 8
        The higher, the closer in colour a larger speck must be to its neighbour.
    noise_removal : 0 to 1
        How far in colour a speck may be from its neighbour; 1 is any distance.
    connectivity : 8 or 4
        With 8, pixels that touch at a corner belong together.
    labels : bool
        Values name classes: a speck joins the one with which it shares the longest border.
        Colour distance, and so tightness and noise removal, play no part.
    max_size : 0 to 1,000,000
        Above 0, regions of up to exactly this many pixels go, and `level` plays no part.
    ignore : a value or colour, or a list of them, optional
        It means "no data": such pixels neither change nor spread.
    palette : (colours, 3 or 4) array of 0 to 255, optional
        The image holds indices into it.
    alpha : bool, optional
        Whether the last channel is alpha; by default it is, of 2 or 4. False with 4 means CMYK.
    linear : bool
        Samples are linear light.
    where : (height, width) array, optional
        Only pixels where it is not zero change. Floats from 0 to 1 blend.

    Returns
    -------
    A new array of the image's shape and dtype.

    Examples
    --------
    >>> despeckle([[0, 0, 0, 9], [0, 7, 0, 9], [0, 0, 0, 9]], level=1)
    array([[0, 0, 0, 9],
           [0, 0, 0, 9],
           [0, 0, 0, 9]])
    """
    passes = plan_passes(level, adaptive_tightness, noise_removal, max_size)
    connectivity, labels = CONNECTIVITY.check(connectivity), LABELS.check(labels)
    picture = check_picture(image, palette, alpha, linear, ignore)
    coverage = check_where(where, picture)
    if labels:
        picture = picture._replace(palette=None)
    result = run_passes(picture, passes, connectivity=connectivity, labels=labels)
    return picture.as_given(
        result if coverage is None else confine(result, picture, coverage, blend=not labels)
    )


def plan_passes(
    level: int, adaptive_tightness: float, noise_removal: float, max_size: int = 0
) -> Sequence[Pass]:
    """Return what each pass of these settings removes."""
    tightness, removal = ADAPTIVE_TIGHTNESS.check(adaptive_tightness), NOISE_REMOVAL.check(noise_removal)
    by_level = 2 ** LEVEL.check(level) // 2
    return _passes(DESPECKLE_MAX_SIZE.check(max_size) or by_level, tightness, removal)


@functools.lru_cache
def _passes(largest: int, tightness: float, removal: float) -> tuple[Pass, ...]:
    count = (largest - 1).bit_length() + 1 if largest else 0
    return tuple(Pass(min(2**k, largest), int(255 * removal / (1 + tightness * k))) for k in range(count))


def run_passes(picture: Picture, passes: Sequence[Pass], *, connectivity: int, labels: bool = False) -> Array:
    """Return the picture's pixels after any list of passes. passes.py has the steps of one."""
    pixels = picture.pixels
    unknown_white = picture.palette is None and full_scale(pixels.dtype) is None
    if unknown_white and not labels and any(tolerance < 255 for _, tolerance in passes):
        raise no_full_scale(pixels.dtype, "adaptive_tightness above 0 or noise_removal below 1")
    if not passes or not pixels.size:
        return pixels.copy()
    # A column has the same raster order as a row, and as a row it needs no margin for each pixel.
    laid_out = pixels.reshape(1, -1, pixels.shape[2]) if pixels.shape[1] == 1 else pixels
    runs = find_runs(laid_out, picture.withheld)
    scale = number_by_label(picture, runs) if labels else number_by_colour(picture, runs)
    if picture.withheld is not None:
        withdraw_runs(runs, flat_bytes(picture.withheld)[0])
    merge = start_merge(runs, scale.metric, max(passes).largest, connectivity)
    schedule_passes(merge, np.array([(size, scale.limit(tolerance)) for size, tolerance in passes], float))
    return paint_runs(pixels, runs, merge.recoloured, merge.source)
