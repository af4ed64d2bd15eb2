import numpy as np
import pytest

from tests.assertions import assert_identical
from tests.filters.pictures import flat_art
from unspeckle._picture.changes import DOUBTFUL, FILLED, REMOVED, changed_pixels, count_changes, draw_changes
from unspeckle._picture.display import to_display


def page_before_and_after():
    after = np.full((60, 80), 255, np.uint8)
    after[30:50, 40:70] = 0
    before = after.copy()
    before[10, 10] = before[11, 11] = 0
    before[40, 55] = 255
    return before, after


def test_specks_hold_together_by_corners():
    assert count_changes(*page_before_and_after()) == (2, 3)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_a_change_in_any_channel_counts(dtype, channels):
    rng = np.random.default_rng(channels)
    before = rng.integers(9, size=(13, 37, channels)).astype(dtype)
    after = before + (rng.random(before.shape) < 0.1).astype(dtype)
    assert_identical(changed_pixels(before, after), (before != after).any(axis=2))


@pytest.mark.parametrize("negative", [0, 255])
def test_removed_and_filled_are_told_apart_on_either_paper(negative):
    drawing = draw_changes(*(image ^ negative for image in page_before_and_after()))
    assert (tuple(drawing[10, 10]), tuple(drawing[40, 55])) == (REMOVED, FILLED)
    ring, inside = drawing[40, 61].astype(int), drawing[40, 58]
    assert ring[2] > ring[0] + 100
    assert len(set(inside)) == 1


@pytest.mark.parametrize(("background", "negative"), [("dark", 0), ("light", 255)])
def test_a_named_background_counts_however_little_of_it_there_is(background, negative):
    drawing = draw_changes(*(image ^ negative for image in page_before_and_after()), background=background)
    assert (tuple(drawing[10, 10]), tuple(drawing[40, 55])) == (FILLED, REMOVED)


def test_doubtful_pixels_are_ringed_in_their_own_colour():
    doubtful = np.zeros((60, 80), bool)
    doubtful[10, 50] = True
    drawing = draw_changes(*page_before_and_after(), doubtful=doubtful)
    assert (tuple(drawing[10, 50]), tuple(drawing[10, 10])) == (DOUBTFUL, REMOVED)
    assert drawing[10, 56].argmax() == 1
    part = draw_changes(*page_before_and_after(), doubtful=doubtful, window=(53, 8, 9, 9))
    assert_identical(part, drawing[8:17, 53:62])


@pytest.mark.parametrize("window", [(0, 0, 9, 9), (14, 3, 39, 40), (58, 38, 22, 22), (3, 3, 1, 1)])
def test_a_window_is_a_crop_of_the_whole(window):
    x, y, width, height = window
    whole = draw_changes(*page_before_and_after())
    assert_identical(
        draw_changes(*page_before_and_after(), window=window), whole[y : y + height, x : x + width]
    )


def test_every_encoding_looks_the_same():
    image = flat_art(np.random.default_rng(4), np.uint8, 4)
    light = image / 255
    light[..., :3] = np.where(image > 10, ((light + 0.055) / 1.055) ** 2.4, light / 12.92)[..., :3]
    for same in image, image.astype(np.uint16) * 257, image.astype(np.uint32) * 0x01010101, image / 255:
        assert_identical(to_display(same), image)
    assert_identical(to_display(light, linear=True), image)
    cmyk = np.dstack([~image[..., :3], np.zeros_like(image[..., 0])])
    assert_identical(to_display(cmyk, alpha=False), to_display(image[..., :3]))
