"""The height-field filter for masks, by Huang Qiubo, Zhong Zhengxiang and Su Houqin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._despeckle.despeckle import despeckle
from unspeckle._mask.heights import OPEN_REACH, measure_heights, plan_sag_limit
from unspeckle._mask.packed_mask import invert, pack_mask, unpack_mask
from unspeckle._mask.rounds import make_agenda, run_rounds
from unspeckle._mask.thresholding import threshold_mask, write_back
from unspeckle._picture.checks import check_picture
from unspeckle._picture.where import check_where, confine
from unspeckle.arrays import Array
from unspeckle.parameters import (
    BORDER,
    CHANNEL,
    CURVATURE,
    HOLE_THRESHOLD,
    MASK_LEVEL,
    MAX_ITERATIONS,
    ORDER,
    SPOT_THRESHOLD,
)


class _Step(NamedTuple):
    # Whether light pixels turn dark, or dark ones light.
    from_light: bool
    threshold: float
    # How far the runs of those pixels go on beyond the border.
    reach: int


def denoise_mask(
    mask: ArrayLike,
    *,
    level: int = MASK_LEVEL.default,
    hole_threshold: float = HOLE_THRESHOLD.default,
    spot_threshold: float = SPOT_THRESHOLD.default,
    max_iterations: int = MAX_ITERATIONS.default,
    curvature: float = CURVATURE.default,
    order: str = ORDER.default,
    border: str = BORDER.default,
    foreground: str = "light",
    channel: str = CHANNEL.default,
    ignore: ArrayLike | None = None,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
) -> Array:
    """Mend a broken mask of solid objects: drop specks, close holes and gaps, then remove thin spots.

    It cuts off thin parts and sharp points, so it is not for text or a careful cut-out.

    Parameters
    ----------
    mask : array
        Bool, 0/1 and 0/255 mean the same. A soft, grey or colour picture is judged by a thresholded
        copy; what flips, with its halo, is repainted from the pixels next to it.
    level : 0 to 20
        Regions of up to ``2 ** (level - 1)`` pixels go first.
    hole_threshold, spot_threshold : 0 or negative
        Background pixels, and foreground ones, flip if they are higher than this. 0 flips none.
    max_iterations : int
        The most rounds for holes, and for spots.
    curvature : positive
        Scales all heights.
    order : "holes-first" or "spots-first"
    border : "open" or "closed"
        With "open", the background goes on beyond the picture's edge.
    foreground : "light", "dark" or "auto"
        With "auto", the tone that holds most of the border is the background.
    channel : "auto", "tone" or "alpha"
        With "auto", alpha is the mask if it lies on both sides of one half.
    ignore, palette, alpha, linear, where
        As in `despeckle`.

    Returns
    -------
    A new array of the mask's shape and dtype, with its values.

    Examples
    --------
    >>> mask = np.zeros((30, 30), bool)
    >>> mask[5:25, 5:14] = mask[5:25, 16:25] = mask[0, 0] = True
    >>> result = denoise_mask(mask)
    >>> bool(result[15, 15]), bool(result[0, 0])
    (True, False)
    """
    level = MASK_LEVEL.check(level)
    holes, spots = HOLE_THRESHOLD.check(hole_threshold), SPOT_THRESHOLD.check(spot_threshold)
    rounds, curvature = MAX_ITERATIONS.check(max_iterations), CURVATURE.check(curvature)
    reach, holes_first = _reach_of(border), ORDER.check(order) == "holes-first"
    picture = check_picture(mask, palette, alpha, linear, ignore)
    coverage = check_where(where, picture)
    read = threshold_mask(picture, foreground, channel)
    if not picture.pixels.size:
        return picture.as_given(picture.pixels.copy())
    light, no_data = read.light, read.picture.withheld
    if level:
        specked = light if no_data is None else np.ma.MaskedArray(light, no_data)
        light = np.asarray(despeckle(specked, level=level, connectivity=4))
    light_objects = read.choice.foreground == "light"
    fill_holes, drop_spots = _Step(not light_objects, holes, reach), _Step(light_objects, spots, 0)
    steps = [fill_holes, drop_spots] if holes_first else [drop_spots, fill_holes]
    result = light if level else np.empty_like(light)
    # No data changes sides between the steps. Without any, the mask can stay packed.
    for together in [steps] if no_data is None else [steps[:1], steps[1:]]:
        light = read.with_no_data_as(together[0].from_light, light)
        light = _flip(light, together, curvature, rounds, read.on, result)
    return picture.as_given(confine(write_back(read, result, picture), picture, coverage))


def remove_holes(
    mask: ArrayLike,
    *,
    threshold: float = HOLE_THRESHOLD.default,
    max_iterations: int = MAX_ITERATIONS.default,
    curvature: float = CURVATURE.default,
    border: str = BORDER.default,
    foreground: str = "light",
) -> Array:
    """Turn the background pixels that are higher than `threshold` into foreground, round after round.

    This is one step of `denoise_mask`, which explains the parameters.

    >>> remove_holes([[1, 1, 1], [1, 0, 1], [1, 1, 1]]).tolist()
    [[1, 1, 1], [1, 1, 1], [1, 1, 1]]
    """
    return denoise_mask(
        mask,
        level=0,
        hole_threshold=HOLE_THRESHOLD._replace(name="threshold").check(threshold),
        spot_threshold=0.0,
        max_iterations=max_iterations,
        curvature=curvature,
        border=border,
        foreground=foreground,
    )


def remove_spots(
    mask: ArrayLike,
    *,
    threshold: float = SPOT_THRESHOLD.default,
    max_iterations: int = MAX_ITERATIONS.default,
    curvature: float = CURVATURE.default,
    border: str = BORDER.default,
    foreground: str = "light",
) -> Array:
    """Turn the foreground pixels that are higher than `threshold` into background, round after round.

    This is one step of `denoise_mask`, which explains the parameters.

    >>> remove_spots([[0, 0, 0], [0, 255, 0], [0, 0, 0]]).tolist()
    [[0, 0, 0], [0, 0, 0], [0, 0, 0]]
    """
    return denoise_mask(
        mask,
        level=0,
        hole_threshold=0.0,
        spot_threshold=SPOT_THRESHOLD._replace(name="threshold").check(threshold),
        max_iterations=max_iterations,
        curvature=curvature,
        border=border,
        foreground=foreground,
    )


def height_field(
    mask: ArrayLike,
    *,
    curvature: float = CURVATURE.default,
    border: str = BORDER.default,
    foreground: str = "light",
) -> Array:
    """Return the height of every pixel as (H, W) float64: the longer its two runs, the lower.

    `denoise_mask` explains the parameters.

    >>> height_field([[1, 1, 1], [1, 1, 1], [1, 1, 1]])
    array([[-3. , -3.5, -3. ],
           [-3.5, -4. , -3.5],
           [-3. , -3.5, -3. ]])
    """
    curvature, reach = CURVATURE.check(curvature), _reach_of(border)
    read = threshold_mask(check_picture(mask), foreground, CHANNEL.default)
    heights = np.empty(read.light.shape)
    if heights.size:
        for tone in "light", "dark":
            rows, columns = pack_mask(read.with_no_data_as(tone == "light", read.light))
            if tone == "dark":
                invert(rows, columns)
            measure_heights(rows, columns, 0 if tone == read.choice.foreground else reach, curvature, heights)
    if read.picture.masked is None:
        return heights
    return np.ma.MaskedArray(heights, read.picture.withheld is not None and read.picture.withheld.copy())


def _reach_of(border: str) -> int:
    return OPEN_REACH if BORDER.check(border) == "open" else 0


def _flip(
    light: Array, steps: Sequence[_Step], curvature: float, rounds: int, on: int, result: Array
) -> Array:
    """Run the rounds of each step on `light`. Fill and return `result`, which may be the same array."""
    rows, columns = pack_mask(light)
    row_agenda, column_agenda = make_agenda(rows), make_agenda(columns)
    light_is_set = True
    for from_light, threshold, reach in steps:
        if from_light != light_is_set:
            invert(rows, columns)
            light_is_set = from_light
        run_rounds(row_agenda, column_agenda, plan_sag_limit(threshold, curvature), reach, rounds)
    unpack_mask(rows, *((0, on) if light_is_set else (on, 0)), result.reshape(-1))
    return result
