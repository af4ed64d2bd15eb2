import numpy as np
import pytest

from unspeckle import denoise_mask, tune_mask
from unspeckle._mask.scores import score_masks


def frame(seed):
    """A block cut by a gap too wide for the defaults, and a blob too large for them."""
    rng = np.random.default_rng(seed)
    ideal = np.zeros((90, 120), bool)
    top = rng.integers(5, 30)
    ideal[top : top + 50, 10:70] = True
    noisy = ideal ^ (rng.random(ideal.shape) < 0.02)
    noisy[:, 35:45] = False
    noisy[20:30, 100:110] = True
    return noisy, ideal


def test_tuned_settings_beat_the_defaults_on_another_frame():
    settings = tune_mask(*zip(frame(0), frame(1), strict=True))
    noisy, ideal = frame(2)
    assert score_masks([denoise_mask(noisy)], [ideal]).f_measure < 0.9
    assert score_masks([denoise_mask(noisy, **settings)], [ideal]).f_measure > 0.97


def test_a_dark_foreground_gives_the_same_settings():
    noisy, ideal = frame(0)
    assert tune_mask(~noisy, ~ideal, foreground="auto") == {**tune_mask(noisy, ideal), "foreground": "dark"}


def test_ignored_pixels_do_not_count():
    noisy, ideal = frame(0)
    settings = tune_mask(noisy, ideal, ignore=denoise_mask(noisy) != ideal)
    assert (settings["level"], settings["hole_threshold"], settings["spot_threshold"]) == (5, -10, -5)


def test_scores_are_pooled():
    scores = score_masks([[[1, 1, 0, 0]], [[1, 0, 0, 0, 0, 0]]], [[[1, 0, 0, 0]], [[1, 0, 0, 0, 0, 0]]])
    assert scores == pytest.approx((0.8, 10))


@pytest.mark.parametrize(
    ("noisy", "ideal", "message"),
    [
        ([], [], "at least one"),
        ([np.eye(3)] * 2, [np.eye(3)], "each mask needs"),
        (np.eye(3), np.eye(4), "shape"),
    ],
)
def test_examples_that_do_not_match_are_refused(noisy, ideal, message):
    with pytest.raises(ValueError, match=message):
        tune_mask(noisy, ideal)
