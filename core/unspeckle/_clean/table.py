"""The table of specks, and the decision which of them go."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unspeckle.arrays import Array

# The judge sees blobs of up to this many pixels: a blot of about 1.2 mm at 600 dpi.
LARGEST_CANDIDATE = 600

SPECK = np.dtype(
    [
        *((name, np.int32) for name in ("x", "y", "width", "height", "area")),
        ("light", np.bool_),
        ("remove", np.bool_),
        # The rest is not public. The blob is what can be reached from `seed`, a flat index, at `level`.
        ("in_opacity", np.bool_),
        ("level", np.uint8),
        ("probability", np.float32),
        ("seed", np.int32),
        ("spans", np.int32),
        # Depths, as `outlines` defines them.
        ("peak", np.uint8),
        ("ground", np.uint8),
        ("mean", np.uint8),
        ("grain", np.uint8),
        # How far an island's tone is from that of the whole subject.
        ("oddness", np.uint8),
        ("at_edge", np.bool_),
    ],
    align=True,
)

# At strength 1 a speck goes if these are the odds that it is dirt. Doubling the strength divides them by 8.
_ODDS = 4.0
# A decision is in doubt within this factor of those odds.
_DOUBTFUL_FACTOR = 20.0


def check_specks(specks: ArrayLike) -> Array:
    table = np.asarray(specks)
    if table.dtype.names != SPECK.names or table.ndim > 1:
        raise TypeError("specks must be the table that find_specks returns, or some of its rows")
    return np.ascontiguousarray(table, SPECK)


def threshold_of(strength: float) -> float:
    """The probability above which a speck goes."""
    return _ODDS / (_ODDS + strength * strength * strength)


def decide(specks: Array, *, strength: float, max_size: int, force_size: int, tone: str) -> Array:
    """Flag the specks that go at these settings."""
    condemned = specks["probability"] > np.float32(threshold_of(strength))
    goes: Array = (condemned | (specks["area"] <= force_size)) & _are_allowed(specks, max_size, tone)
    return goes


def _are_allowed(specks: Array, max_size: int, tone: str) -> Array:
    allowed = specks["area"] <= max_size if max_size else np.ones(len(specks), bool)
    return allowed if tone == "both" else allowed & (specks["light"] == (tone == "light"))


def doubt(
    specks: Array, *, strength: float, max_size: int = 0, force_size: int = 0, tone: str = "both"
) -> Array:
    """For each speck, 0 if the decision is sure, and up to 1 as its probability nears the threshold."""
    if not strength:
        return np.zeros(len(specks))
    probability = specks["probability"].astype(np.float64).clip(1e-12, 1 - 1e-12)
    distance = np.abs(np.log(probability / (1 - probability) * strength**3 / _ODDS))
    nearness: Array = np.maximum(1 - distance / math.log(_DOUBTFUL_FACTOR), 0)
    nearness[(specks["area"] <= force_size) | ~_are_allowed(specks, max_size, tone)] = 0
    return nearness


def is_doubtful(specks: Array, **settings: Any) -> Array:
    """Flag the specks that stay although they may well be dirt. The settings are those of `doubt`."""
    flags: Array = ~specks["remove"] & (doubt(specks, **settings) > 0)
    return flags
