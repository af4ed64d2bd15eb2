"""What every filter promises: about arrays, errors, threads and start-up."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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
)
from unspeckle._compiled.runs import find_runs, mark_runs

DIALOG_FILTERS = [clean, clean_selection, denoise_mask, despeckle]
FILTERS = [*DIALOG_FILTERS, remove_holes, remove_spots]
each_filter = pytest.mark.parametrize("function", FILTERS)


@each_filter
def test_the_layout_in_memory_does_not_matter(function):
    image = speckled()
    expected = function(image)
    assert (expected != image).any()
    assert_identical(image, speckled())
    read_only = np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape)
    for same in np.asfortranarray(image), image.repeat(2, 1)[:, ::2], image[::-1].copy()[::-1], read_only:
        assert_identical(function(same), expected)
    assert_identical(function(image[..., None]), expected[..., None])
    # Arithmetic gives native bytes, so the swap comes last; and the two bytes of a sample differ.
    deep, deep_expected = ((side * np.uint16(256)).astype(">u2") for side in (image, expected))
    assert_identical(function(deep), deep_expected)
    assert_identical(function((image / 255).astype(">f4")), (expected / 255).astype(">f4"))


@each_filter
def test_bools_may_hold_any_non_zero_byte(function):
    # Pillow's hold 255.
    image = speckled()
    assert_identical(function(image.view(bool)).view(np.uint8) != 0, function(image != 0))


@each_filter
@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0, 3), (1, 1), (1, 1, 4), (1, 200), (200, 1), (2, 64)])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_tiny_and_empty_images_come_back_new_and_in_shape(function, shape, dtype):
    image = (np.random.default_rng(0).random(shape) < 0.3).astype(dtype)
    result = function(image)
    assert (result.shape, result.dtype) == (shape, dtype)
    assert result.flags.writeable
    assert not np.shares_memory(result, image)


@each_filter
@pytest.mark.parametrize(
    ("image", "error", "message"),
    [
        (np.zeros(5), ValueError, r"shape \(height, width\)"),
        (np.zeros((5, 5, 5)), ValueError, "1 to 4"),
        (np.zeros((5, 5), complex), TypeError, "bools, integers or floats"),
        ("scan.png", TypeError, "bools, integers or floats"),
        (np.broadcast_to(False, (50_000, 50_000)), ValueError, "2,000,000,000 pixels"),
    ],
)
def test_a_bad_image_is_refused(function, image, error, message):
    with pytest.raises(error, match=message):
        function(image)


@pytest.mark.parametrize(
    ("function", "settings", "message"),
    [
        (despeckle, {"level": 99}, "level must be a whole number from 0 to 20"),
        (despeckle, {"level": 2.5}, "whole number"),
        (despeckle, {"level": True}, "whole number"),
        (despeckle, {"noise_removal": np.nan}, "from 0 to 1"),
        (despeckle, {"adaptive_tightness": "1"}, "from 0 to 8"),
        (despeckle, {"connectivity": 6}, "one of 8, 4"),
        (despeckle, {"max_size": -1}, "max_size must be a whole number from 0"),
        (despeckle, {"ignore": "nan"}, "ignore must be a number"),
        (denoise_mask, {"ignore": [[1, 2]]}, "ignore must be a number"),
        (despeckle, {"alpha": True}, "2 or 4 channels"),
        (despeckle, {"palette": [(0, 0, 0)]}, "indices must be 0 to 0"),
        (despeckle, {"palette": np.zeros((256, 3))}, "whole numbers from 0 to 255"),
        (despeckle, {"where": np.ones((2, 2))}, r"shape \(90, 130\)"),
        (denoise_mask, {"hole_threshold": 10}, "hole_threshold must be a number from -.* to 0"),
        (denoise_mask, {"curvature": 0}, "curvature must be"),
        (denoise_mask, {"foreground": "white"}, "'auto', 'light', 'dark'"),
        (denoise_mask, {"max_iterations": -1}, "from 0 to"),
        (remove_spots, {"threshold": np.nan}, "^threshold must be"),
        (height_field, {"border": None}, "'open', 'closed'"),
    ],
)
def test_a_bad_setting_says_what_is_allowed(function, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(speckled(), **settings)


def test_int64_works_until_the_tolerance_matters():
    image = speckled().astype(np.int64)
    assert_identical(despeckle(image), despeckle(speckled()).astype(np.int64))
    with pytest.raises(TypeError, match="astype"):
        despeckle(image, noise_removal=0.5)


@pytest.mark.parametrize("function", DIALOG_FILTERS)
def test_where_confines_changes_but_not_measurement(function):
    image = speckled()
    where = blotches(np.random.default_rng(1), 2, image.shape) == 1
    expected = np.where(where, function(image), image)
    for same in where, where * np.uint8(255), where.astype(np.float32), np.asfortranarray(where):
        assert_identical(function(image, where=same), expected)


def test_partial_coverage_blends_without_showing_hidden_colour():
    image = np.full((3, 3, 4), (0, 0, 200, 255), np.uint8)
    image[1, 1] = (255, 0, 0, 0)
    half = np.full((3, 3), 0.5)
    assert despeckle(image, where=half)[1, 1].tolist() == [0, 0, 200, 128]
    assert despeckle(image[..., :3], where=half)[1, 1].tolist() == [128, 0, 100]
    assert despeckle(image[..., 0], labels=True, where=half)[1, 1] == 0
    assert despeckle(image[..., 0], labels=True, where=half - 0.01)[1, 1] == 255


@each_filter
def test_filters_can_be_pickled_and_shared_by_threads(function):
    images = [np.tile(speckled(seed), (3, 3)) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(pickle.loads(pickle.dumps(function)), images))
    for image, result in zip(images, results, strict=True):
        assert_identical(result, function(image))


def test_importing_the_package_loads_no_numba():
    code = "import sys, unspeckle; print(sorted({'numba', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.skipif(
    os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="belongs to the run with bounds checking"
)
def test_bounds_checking_reaches_the_kernels():
    with pytest.raises(IndexError):
        mark_runs(find_runs(speckled()), np.array([10**6]), np.zeros(1, bool))
