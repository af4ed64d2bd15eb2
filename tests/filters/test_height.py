import numpy as np
import pytest

from tests import reference
from tests.assertions import assert_identical
from tests.filters.pictures import blotches
from unspeckle import denoise_mask, height_field, remove_holes, remove_spots

THRESHOLDS = [0, -1, -1.5, -2, -3, -5, -7.25, -10, -17, -30, -70, -300, -1000]


def random_mask(rng):
    shape = [rng.integers(1, 24, 2), (rng.integers(1, 9), rng.integers(60, 140))][int(rng.random() < 0.3)]
    mask = blotches(rng, rng.integers(2, 7), tuple(shape)) == 0
    return (mask.T if rng.random() < 0.5 else mask) ^ (rng.random() < 0.5)


def film_settings(rng):
    return {"curvature": rng.choice([1, 1, 0.3, 2.5]), "border": rng.choice(["open", "closed"])}


@pytest.mark.parametrize("seed", range(10))
def test_heights_equal_the_reference(seed):
    rng = np.random.default_rng(seed)
    mask, settings = random_mask(rng), film_settings(rng)
    expected = reference.height_field(mask, **settings).astype(float)
    np.testing.assert_allclose(height_field(mask, **settings), expected, rtol=1e-14)
    np.testing.assert_allclose(height_field(~mask, foreground="dark", **settings), expected, rtol=1e-14)


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize(("function", "value"), [(remove_holes, False), (remove_spots, True)])
def test_one_step_equals_the_reference(function, value, threshold):
    rng = np.random.default_rng(THRESHOLDS.index(threshold))
    for _ in range(12):
        mask = random_mask(rng)
        settings = {"threshold": threshold, "max_iterations": rng.choice([1, 2, 15]), **film_settings(rng)}
        assert_identical(function(mask, **settings), reference.flip(mask, value, **settings))


@pytest.mark.parametrize("seed", range(40))
def test_denoise_mask_equals_the_reference(seed):
    rng = np.random.default_rng(seed)
    mask = random_mask(rng)
    settings = {
        "level": rng.integers(4),
        "hole_threshold": rng.choice(THRESHOLDS[:9]),
        "spot_threshold": rng.choice(THRESHOLDS[:9]),
        "max_iterations": rng.choice([0, 2, 15]),
        "order": rng.choice(["holes-first", "spots-first"]),
        **film_settings(rng),
    }
    expected = reference.denoise_mask(mask, **settings)
    assert_identical(denoise_mask(mask, **settings), expected)
    assert_identical(denoise_mask(~mask, foreground="dark", **settings), ~expected)


@pytest.mark.parametrize("threshold", [-5, -10, -29, -62, -64, -150, -500])
@pytest.mark.parametrize("border", ["open", "closed"])
def test_later_rounds_miss_nothing_on_a_large_mask(threshold, border):
    rng = np.random.default_rng(-threshold)
    mask = expected = rng.random((150, 2100)) < 0.5 / -threshold
    for _ in range(8):
        expected = expected | (height_field(expected, border=border) > threshold)
    assert 0 < (expected != mask).sum() < (~mask).sum()
    assert_identical(remove_holes(mask, threshold=threshold, max_iterations=8, border=border), expected)


@pytest.mark.parametrize(("curvature", "height"), [(1, -9), (0.3, -2.7), (0.1, -0.9)])
def test_a_height_equal_to_the_threshold_does_not_flip(curvature, height):
    square = np.ones((5, 5), bool)
    settings = {"curvature": curvature, "max_iterations": 1}
    assert np.argwhere(remove_spots(square, threshold=height, **settings)).tolist() == [[2, 2]]
    assert not remove_spots(square, threshold=np.nextafter(height, -np.inf), **settings).any()


def test_runs_of_millions_of_pixels_do_not_overflow():
    # Both products in the middle row's height pass 2**63.
    strip = np.ones((3, 4_000_000), bool)
    assert remove_spots(strip, threshold=-1e12).sum() == 0
    kept = remove_spots(strip, threshold=-4.75, max_iterations=1)
    assert not kept[0].any()
    assert kept[1].sum() == pytest.approx(2_000_000, abs=10)
    assert kept[1, 2_000_000]


def test_a_closed_border_glues_an_object_to_the_edge():
    mask = np.zeros((40, 40), bool)
    mask[2:22, 10:30] = True
    assert denoise_mask(mask, border="closed")[0, 20]
    assert not denoise_mask(mask)[0, 20]
