"""Fit the settings of `denoise_mask` to corrected examples."""

import functools
import itertools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._mask.denoise import denoise_mask
from unspeckle._mask.scores import score_masks
from unspeckle._mask.thresholding import describe_mask, read_mask
from unspeckle.arrays import Array
from unspeckle.cores import available_cores
from unspeckle.parameters import BORDER, HOLE_THRESHOLD, MASK_LEVEL, ORDER, SPOT_THRESHOLD


class _Settings(NamedTuple):
    level: int = MASK_LEVEL.default
    hole_threshold: float = HOLE_THRESHOLD.default
    spot_threshold: float = SPOT_THRESHOLD.default
    order: str = ORDER.default
    border: str = BORDER.default


_THRESHOLDS = (0.0, -2.0, -3.0, -5.0, -7.0, -10.0, -15.0, -25.0, -40.0, -60.0, -100.0, -160.0, -250.0, -400.0)
_VALUES: dict[str, Sequence[Any]] = {
    "hole_threshold": _THRESHOLDS,
    "spot_threshold": _THRESHOLDS,
    "level": range(14),
    "border": [value for value, _ in BORDER.choices],
}


def tune_mask(
    noisy_masks: Sequence[ArrayLike] | Array,
    ideal_masks: Sequence[ArrayLike] | Array,
    *,
    ignore: Sequence[ArrayLike] | Array | None = None,
    foreground: str = "light",
) -> dict[str, Any]:
    """Find the settings with which `denoise_mask` brings noisy masks closest to their corrected copies.

    Parameters
    ----------
    noisy_masks, ideal_masks : a list of masks each, or one (height, width) array each
    ignore : likewise, optional
        Pixels where it is not zero, and masked ones, are left out of the score: the pooled F-measure.
    foreground : "light", "dark" or "auto"
        "auto" is decided on the first ideal mask.

    Returns
    -------
    Keywords for `denoise_mask`. On these masks they score no worse than the defaults.

    Examples
    --------
    >>> ideal = np.zeros((40, 60), bool)
    >>> ideal[10:30, 10:50] = True
    >>> noisy = ideal.copy()
    >>> noisy[10:30, 26:34] = False
    >>> tune_mask(noisy, ideal)["hole_threshold"] < -10
    True
    """
    noisy, ideal = _as_list(noisy_masks), _as_list(ideal_masks)
    ignored = None if ignore is None else _as_list(ignore)
    if not ideal:
        raise ValueError("tuning needs at least one noisy mask and its corrected copy")
    foreground = describe_mask(ideal[0], foreground=foreground).foreground
    noisy, ideal = ([read_mask(mask, foreground=foreground) for mask in masks] for masks in (noisy, ideal))

    @functools.cache
    def score(settings: _Settings) -> float:
        results = [denoise_mask(mask, **settings._asdict()) for mask in noisy]
        return score_masks(results, ideal, ignore=ignored).f_measure

    with ThreadPoolExecutor(available_cores()) as pool:

        def best_of(candidates: Sequence[_Settings]) -> _Settings:
            # Of equals, the first: a setting changes only if that gains something.
            return candidates[int(np.argmax(list(pool.map(score, candidates))))]

        best = best_of([_search(_Settings(order=order), best_of) for order, _ in ORDER.choices])
    return {**best._asdict(), "foreground": foreground}


def _as_list(masks: Sequence[ArrayLike] | Array) -> Sequence[ArrayLike]:
    return [masks] if isinstance(masks, np.ndarray) and masks.ndim == 2 else list(masks)


def _search(settings: _Settings, best_of: Callable[[Sequence[_Settings]], _Settings]) -> _Settings:
    """Start from the best of a coarse grid, then improve one setting at a time."""
    coarse = itertools.product(_THRESHOLDS[1::3], repeat=2)
    grid = [settings._replace(hole_threshold=holes, spot_threshold=spots) for holes, spots in coarse]
    best, previous = best_of([settings, *grid]), None
    while best != previous:
        previous = best
        for name, values in _VALUES.items():
            best = best_of([best, *(best._replace(**{name: value}) for value in values)])
    return best
