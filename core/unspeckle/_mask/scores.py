"""Score masks against corrected copies."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Scores(NamedTuple):
    f_measure: float
    # In dB; infinite for a perfect match.
    psnr: float


def score_masks(
    masks: Sequence[ArrayLike],
    ideal_masks: Sequence[ArrayLike],
    *,
    ignore: Sequence[ArrayLike] | None = None,
) -> Scores:
    """Score the pooled pixels of masks that are non-zero on the foreground, leaving out those in `ignore`."""
    if len(masks) != len(ideal_masks) or (ignore is not None and len(ignore) != len(masks)):
        raise ValueError("each mask needs one ideal mask and, if there are any, one mask of pixels to ignore")
    found = wrong = counted = 0
    for number, pair in enumerate(zip(masks, ideal_masks, strict=True)):
        mask, ideal = (np.asarray(side, bool) for side in pair)
        scored = np.ones(mask.shape, bool) if ignore is None else ~np.asarray(ignore[number], bool)
        if not mask.shape == ideal.shape == scored.shape:
            raise ValueError(
                f"mask {number + 1} has the shape {mask.shape}: so must its ideal mask and ignored pixels"
            )
        for side in filter(np.ma.is_masked, pair):
            scored &= ~np.ma.getmaskarray(np.asanyarray(side))
        found += int(np.count_nonzero(mask & ideal & scored))
        wrong += int(np.count_nonzero((mask != ideal) & scored))
        counted += int(np.count_nonzero(scored))
    if not counted:
        raise ValueError("there is no pixel to score")
    if not wrong:
        return Scores(1.0, math.inf)
    return Scores(2 * found / (2 * found + wrong), 10 * math.log10(counted / wrong))
