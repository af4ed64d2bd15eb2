"""Masked pixels, ignored values and NaN neither change nor give their colour."""

import numpy as np
import pytest

from tests.assertions import assert_identical
from tests.filters.pictures import blotches, speckled
from unspeckle import (
    clean,
    clean_selection,
    denoise_mask,
    despeckle,
    height_field,
    remove_holes,
    remove_spots,
    tune_mask,
)


def smooth_selection(mask, **options):
    return clean_selection(mask, smooth=True, **options)


IGNORING = [clean, despeckle, denoise_mask, clean_selection, smooth_selection]
FILTERS = [*IGNORING, remove_holes, remove_spots]


@pytest.mark.parametrize("function", FILTERS)
@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4"])
@pytest.mark.parametrize("grain", [1, 30])
def test_what_lies_under_a_mask_stays_and_plays_no_part(function, dtype, grain):
    rng = np.random.default_rng(0)
    image = speckled() // 2 + rng.integers(grain, size=(90, 130))
    mask = blotches(rng, 9, image.shape) == 0
    results = []
    for hidden in 0, 255, rng.integers(256, size=image.shape):
        given = np.ma.array(np.where(mask, hidden, image).astype(dtype), mask=mask, fill_value=7)
        result = function(given)
        assert (result.dtype, result.fill_value) == (dtype, 7)
        assert_identical(result.mask, mask)
        assert not np.shares_memory(result.mask, mask)
        assert_identical(result.data[mask], given.data[mask])
        results.append(result.compressed())
    assert (results[0] != image[~mask]).any()
    assert np.isin(results[0], image[~mask]).all()
    assert_identical(results[1], results[0])
    assert_identical(results[2], results[0])


@pytest.mark.parametrize("function", FILTERS)
@pytest.mark.parametrize("value", [0, 255])
def test_a_pixel_amid_no_data_stays(function, value):
    image = np.ma.masked_equal(np.full((60, 90), 9, np.uint8), 9)
    image[:, :15], image[:, 15:30], image[30, 60] = 0, 255, value
    assert_identical(function(image).data, image.data)


@pytest.mark.parametrize("function", [*FILTERS, height_field])
def test_a_mask_of_nothing_or_of_everything(function):
    result = function(np.ma.array(speckled()))
    assert not np.ma.is_masked(result)
    assert_identical(result.data, function(speckled()))
    assert function(np.ma.array(speckled(), mask=True)).mask.all()


@pytest.mark.parametrize("function", IGNORING)
@pytest.mark.parametrize("values", [[-9999.9], [-3.4028235e38, 0.5], [np.nan], [7, np.nan, -np.inf]])
def test_ignored_values_act_like_a_mask(function, values):
    image = (speckled() / 255).astype(np.float32)
    kinds = blotches(np.random.default_rng(1), 20, image.shape)
    for kind, value in enumerate(values):
        image[kinds == kind] = value
    expected = function(np.ma.array(image, mask=kinds < len(values))).data
    for same in values, set(values), np.array(values):
        assert_identical(function(image, ignore=same), expected)


def test_a_colour_is_ignored_where_all_of_its_channels_match():
    image = np.full((3, 7, 3), 200, np.uint8)
    image[1, 1::2] = (0, 0, 0), (0, 0, 9), (9, 9, 9)

    def kept(ignore):
        return (despeckle(image, ignore=ignore) == image).all(axis=2)[1, 1::2].tolist()

    assert kept(0) == [True, False, False]
    assert kept((0, 0, 9)) == [False, True, False]
    assert kept([0, 9]) == kept([[0], [9], [-1]]) == [True, False, True]
    assert kept([(0, 0, 9), (9, 9, 9)]) == [False, True, True]


def test_an_ignored_index_needs_no_colour():
    image = np.array([[0, 0, 0, 255], [0, 1, 0, 0]], np.uint8)
    assert despeckle(image, palette=[(0, 0, 0), (9, 9, 9)], ignore=255).tolist() == [[0, 0, 0, 255], [0] * 4]


def test_the_background_is_told_by_the_border_of_the_data():
    inner = np.full((40, 40), 255, np.uint8)
    inner[10:30, 10:19] = inner[10:30, 21:30] = 0
    image = np.ma.masked_equal(np.pad(inner, 3, constant_values=9), 9)
    image[0, 0] = 0
    assert denoise_mask(image, foreground="auto")[23, 23] == 0


def test_tuning_leaves_masked_pixels_out():
    ideal = np.zeros((40, 60), bool)
    ideal[10:30, 10:50] = True
    noisy = ideal.copy()
    noisy[10:30, 26:34] = False
    assert tune_mask(noisy, np.ma.array(ideal, mask=noisy != ideal)) == tune_mask(noisy, noisy)
