"""The merge against AutoTrace's own C code, which differs from its description in three known ways."""

import itertools

import numpy as np
import pytest

from tests.assertions import assert_identical
from tests.autotrace_peer import autotrace_despeckle
from tests.filters.pictures import blotches
from unspeckle._despeckle.despeckle import Pass, run_passes
from unspeckle._picture.checks import check_picture


def autotrace_passes(level, tightness, noise_removal):
    """Its sizes are exclusive, its slope is derived, and its arguments are float32."""
    tightness, noise_removal = float(np.float32(tightness)), float(np.float32(noise_removal))
    slope = (noise_removal * (1 + tightness * level) - 1) / level
    return [Pass(2**k - 1, int(255 * noise_removal / (1 + slope * k))) for k in range(1, level)]


def palette_without_ties(rng, channels):
    while True:
        palette = rng.integers(256, size=(rng.integers(2, 7), channels))
        distances = [((one - other) ** 2).sum() for one, other in itertools.combinations(palette, 2)]
        if len({0, *distances}) > len(distances):
            return palette.astype(np.uint8)


@pytest.mark.parametrize("seed", range(100))
def test_equals_autotrace_when_fed_its_passes(seed):
    rng = np.random.default_rng(seed)
    palette = palette_without_ties(rng, rng.choice([1, 3]))
    image = palette[blotches(rng, len(palette), (40, 70))].squeeze()
    settings = int(rng.integers(2, 8)), rng.choice([0, 0.5, 2]), rng.choice([1, 0.99, 0.6])
    ours = run_passes(check_picture(image), autotrace_passes(*settings), connectivity=4)
    assert_identical(ours.squeeze(), autotrace_despeckle(image, *settings))
