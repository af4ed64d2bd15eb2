"""What the judge is told about the blobs around a candidate."""

import numba
import numpy as np
import pytest

from unspeckle._clean.neighbours import SOUGHT, describe_neighbours, register_specks
from unspeckle._clean.table import SPECK
from unspeckle._clean.views import NEIGHBOURS, TRAITS

OPPOSITE, BEYOND, VERDICT = 3, 4, 7


@numba.njit
def _describe_all(register, specks, verdicts):
    traits = np.empty((len(specks), NEIGHBOURS * TRAITS), np.int16)
    for row in range(len(specks)):
        describe_neighbours(register, specks, verdicts, row, np.empty((3, SOUGHT + 1), np.int64), traits[row])
    return traits


def describe(specks, side):
    """Each blob's verdict is set so that its trait is one more than its row."""
    verdicts = 16 * np.arange(1, len(specks) + 1, dtype=np.int32)
    traits = _describe_all(register_specks(specks, side, side), specks, verdicts)
    return traits.reshape(-1, NEIGHBOURS, TRAITS)


def squares(x, y, side=2, light=False):
    specks = np.zeros(len(x), SPECK)
    specks["x"], specks["y"], specks["width"], specks["height"] = x, y, side, side
    specks["area"], specks["light"] = np.square(side), light
    return specks


def scattered(side):
    random = np.random.default_rng(side)
    x, y = random.integers(side - 4, size=(2, 120))
    return squares(x, y, random.integers(1, 6, 120), random.random(120) < 0.3)


@pytest.mark.parametrize("side", [20, 64, 300, 2000])
def test_the_nearest_like_blobs_are_found(side):
    specks = scattered(side)
    middles = np.array([specks["x"] + specks["width"] / 2, specks["y"] + specks["height"] / 2]).T
    for row, traits in enumerate(describe(specks, side)):
        squared, areas = np.square(middles - middles[row]).sum(axis=1), specks["area"]
        alike = (specks["light"] == specks["light"][row]) & (squared <= 256**2)
        alike &= np.maximum(areas, areas[row]) <= 3 * np.minimum(areas, areas[row]) + 1
        expected = [each for each in squared.argsort(kind="stable") if alike[each] and each != row]
        assert [trait - 1 for trait in traits[:, VERDICT] if trait] == expected[:NEIGHBOURS]


@pytest.mark.parametrize("side", [64, 300])
def test_a_mirroring_and_a_margin_change_nothing(side):
    specks = scattered(side)
    moved = specks.copy()
    moved["x"], moved["y"] = side - specks["x"] - specks["width"], specks["y"] + 7
    assert (describe(moved, side + 7) == describe(specks, side)).all()


def test_a_leader_keeps_the_rhythm_and_a_speck_among_leaders_does_not():
    first, second, *_, speck = describe(squares([10, 30, 50, 70, 90, 77], [10] * 6), 100)[:, 0]
    assert min(first[BEYOND], second[OPPOSITE]) > 3 * max(speck[OPPOSITE], speck[BEYOND], first[OPPOSITE])
