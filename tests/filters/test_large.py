"""Inputs that are too large for the reference, or hard on the data structures."""

import multiprocessing
import tracemalloc

import numpy as np
import pytest

from tests import reference
from tests.assertions import assert_identical
from tests.filters import patterns
from tests.filters.pictures import blotches, despeckle_settings, flat_art
from tests.memory import extra_bytes_per_pixel
from unspeckle import denoise_mask, despeckle
from unspeckle._compiled import threads
from unspeckle._despeckle import scheduling
from unspeckle._despeckle.scheduling import run_staggered

PATTERNS = [patterns.checkerboard, patterns.comb, patterns.spiral]


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("connectivity", [4, 8])
def test_hard_patterns_equal_the_reference(pattern, connectivity):
    image = pattern(21)
    settings = {"level": 9, "connectivity": connectivity}
    assert_identical(despeckle(image, **settings), reference.despeckle(image, **settings))
    assert_identical(denoise_mask(image, level=0), reference.denoise_mask(image, level=0))


def test_a_spiral_of_millions_of_pixels_is_two_regions():
    image = patterns.spiral(2001)
    assert_identical(despeckle(image, level=20, connectivity=4), image)


def test_a_row_and_a_column_of_millions_give_one_result():
    row = np.random.default_rng(0).random((1, 2_000_000)) < 0.5
    assert_identical(despeckle(row.T), despeckle(row).T)
    assert_identical(
        denoise_mask(row.T, level=0, border="closed"), denoise_mask(row, level=0, border="closed").T
    )


@pytest.mark.parametrize("seed", range(24))
def test_two_threads_give_the_result_of_one(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    image = (blotches(rng, rng.choice([2, 5, 256]), (2500, rng.integers(3, 90))) * 51).astype(np.uint8)
    settings = {**despeckle_settings(rng), "labels": seed % 4 == 0}
    monkeypatch.setattr(scheduling, "_SPECK_WORK", 0)
    expected, calls = despeckle(image, **settings), []

    def run_tightly(passes, strips, work):
        """Every pass as close behind the one before as the threads can ever get."""
        for step in range(strips + 2 * passes):
            for number in range(passes):
                if 0 <= step - 2 * number < strips:
                    work(number, step - 2 * number)

    monkeypatch.setattr(scheduling, "_SPECK_WORK", 10**9)
    monkeypatch.setattr(scheduling, "_MOST_STRIPS", 1000)
    monkeypatch.setattr(scheduling, "_FEWEST_STRIPS", 2)
    for run in run_staggered, run_tightly:
        monkeypatch.setattr(scheduling, "run_staggered", lambda *given, run=run: calls.append(run(*given)))
        assert_identical(despeckle(image, **settings), expected)
    assert len(calls) == 2


@pytest.mark.parametrize("seed", range(30))
def test_two_halves_give_the_result_of_the_whole(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    image, settings = flat_art(rng, np.float32, rng.choice([1, 4])), despeckle_settings(rng)
    image[rng.random(image.shape) < 0.05] = np.nan
    mask = blotches(rng, 2, (60, 90))
    expected = despeckle(image, **settings), denoise_mask(mask, level=seed % 3)
    monkeypatch.setattr(threads, "_LEAST_WORK", 1)
    assert_identical(despeckle(image, **settings), expected[0])
    assert_identical(denoise_mask(mask, level=seed % 3), expected[1])


def despeckle_and_measure_what_is_left(image):
    tracemalloc.start()
    for _ in range(10):
        despeckle(image)
    return tracemalloc.get_traced_memory()[0], despeckle(image)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_neither_waits_nor_leaks():
    image = np.random.default_rng(0).random((700, 700)) < 0.3
    expected = despeckle(image)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        left, result = pool.apply_async(despeckle_and_measure_what_is_left, [image]).get(timeout=60)
    assert_identical(result, expected)
    # A call takes 10 bytes a pixel, and the helper may not have let go of the last one yet.
    assert left < 25 * image.size


@pytest.mark.parametrize("failing_pass", [0, 1])
def test_an_error_in_either_thread_ends_both(failing_pass):
    def work(number, strip):
        if (number, strip) == (failing_pass, 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_staggered(4, 10, work)


def test_memory_stays_within_its_stated_bounds():
    rng = np.random.default_rng(0)
    page = (rng.random((500, 150)) < 0.3).repeat(3, 0).repeat(8, 1) ^ (rng.random((1500, 1200)) < 0.001)
    assert extra_bytes_per_pixel(despeckle, page, level=5) <= 2
    assert extra_bytes_per_pixel(despeckle, rng.integers(256, size=(700, 700, 4), dtype=np.uint8)) <= 24
    for shape in (1000, 1000), (1, 10**6), (10**6, 1):
        assert extra_bytes_per_pixel(denoise_mask, rng.random(shape) < 0.5, level=0) <= 2
