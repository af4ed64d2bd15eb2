"""The frames and the words that the worker gives the dialog."""

import numpy as np
import pytest

import unspeckle
from tests.gimp.loaded import Loaded
from tests.gimp.pictures import HEIGHT, WIDTH, disc, painted, scaled, speckled
from unspeckle._picture.changes import FILLED, REMOVED
from unspeckle.sample import make_sample

BLACK_AND_WHITE = scaled(1.0 - speckled(1), "u1")
TWO_GREYS = BLACK_AND_WHITE // 2 + 50


@pytest.mark.parametrize("name", ["clean", "despeckle", "mask"])
@pytest.mark.parametrize("scale", [1, 3])
def test_any_window_is_a_crop_of_what_ok_applies(name, scale):
    before = painted(speckled(1), 3, "u1")
    loaded = Loaded(before, scaled(disc(30), "u1"))
    views = {"original": before, "result": loaded.result(name), "changes": loaded.frame(name, "changes")}
    rng = np.random.default_rng(0)
    for view, whole in views.items():
        # A window may reach beyond the picture.
        whole = np.pad(whole.repeat(scale, axis=0).repeat(scale, axis=1), ((40, 40), (40, 40), (0, 0)))
        for _ in range(20):
            (top, bottom), (left, right) = (
                sorted(rng.choice(n + 1, 2, replace=False)) for n in whole.shape[:2]
            )
            frame = loaded.frame(name, view, (left - 40, top - 40, right - left, bottom - top), scale)
            np.testing.assert_array_equal(frame, whole[top:bottom, left:right])


@pytest.mark.parametrize("scale", [0.9, 0.5, 0.37, 0.02])
def test_zoomed_out_a_single_pixel_still_shows_as_a_change(scale):
    page = np.full((1403, 1301), 255, np.uint8)
    page[:, :400], page[703, 905] = 0, 0
    loaded, window = Loaded(page), (0, 0, 1301 * scale, 1403 * scale)
    result, changes = (loaded.frame("despeckle", view, window, scale) for view in ("result", "changes"))
    assert (result[:, : int(400 * scale)] == 0).all()
    assert (result[:, int(400 * scale) + 1 :] == 255).all()
    assert tuple(changes[int(703.5 * scale), int(905.5 * scale)]) == REMOVED


@pytest.mark.parametrize("name", ["selection", "mask"])
@pytest.mark.parametrize("scale", [1, 0.5])
@pytest.mark.parametrize("selected_columns", [40, 160], ids=["an object", "the background"])
def test_in_a_mask_holes_show_as_filled_and_islands_as_removed(name, scale, selected_columns):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[:, :selected_columns], mask[50, 20], mask[50, 180] = 255, 0, 255
    changes = Loaded(mask, is_mask=True).frame(name, "changes", scale=scale)
    assert [tuple(changes[int(50 * scale), int(x * scale)]) for x in (20, 180)] == [FILLED, REMOVED]


def test_transparency_shows_as_checks():
    pixels = np.zeros((16, 16, 2), np.uint8)
    pixels[0, :3] = (255, 255), (255, 51), (255, 0)
    assert Loaded(pixels).frame("clean", "original")[0, [0, 1, 2, 8], 0].tolist() == [255, 133, 102, 153]


@pytest.mark.parametrize(
    ("pixels", "name", "settings", "words"),
    [
        (BLACK_AND_WHITE, "despeckle", {"level": 5}, "up to 16 px, whatever their colour"),
        (BLACK_AND_WHITE, "despeckle", {"level": 5, "adaptive_tightness": 0.1}, "only 1 px, not 16"),
        (BLACK_AND_WHITE, "despeckle", {"noise_removal": 0.99}, "removes nothing"),
        (TWO_GREYS, "despeckle", {"noise_removal": 0.6}, "up to 4 px if within 60%"),
        (
            TWO_GREYS,
            "despeckle",
            {"adaptive_tightness": 0.5},
            "within 50% of a colour next to them, and those of 1 px",
        ),
        (TWO_GREYS, "despeckle", {"level": 0}, "level is 0"),
        (TWO_GREYS, "clean", {"max_size": 9}, "more than 9 px"),
        (
            TWO_GREYS,
            "clean",
            {"max_size": 9, "force_size": 20, "tone": "dark"},
            "All dark specks of up to 9 px",
        ),
        (TWO_GREYS, "despeckle", {"max_size": 11}, "up to 11 px"),
        (TWO_GREYS, "mask", {}, "The objects are the dark parts"),
        (np.dstack([TWO_GREYS, ~BLACK_AND_WHITE]), "mask", {}, "The objects are the opaque parts"),
        (TWO_GREYS, "selection", {"hole_size": 0, "smooth": True}, "up to 16 px and smooths"),
    ],
)
def test_explains_what_the_settings_come_to(pixels, name, settings, words):
    assert words in Loaded(pixels).words(name, **settings)["explanation"]


@pytest.mark.parametrize("threshold", [-1.5, -4.0, -5.0, -10.0, -100.0])
def test_a_long_gap_of_the_stated_width_closes_and_a_much_wider_one_does_not(threshold):
    def closes(width):
        bars = np.pad(np.zeros((2000, width), bool), ((0, 0), (5, 5)), constant_values=True)
        return unspeckle.remove_holes(bars, threshold=threshold)[1000].all()

    explanation = Loaded(TWO_GREYS).words("mask", hole_threshold=threshold)["explanation"]
    stated = int(explanation.split("closes gaps up to ")[1].split()[0])
    assert closes(stated)
    assert not closes(stated * 3 // 2 + 1)


def test_counts_specks_and_pixels():
    page = np.full((HEIGHT, WIDTH), 255, np.uint8)
    page[5, 5] = page[20:22, 20:22] = 0
    counts = [Loaded(page).words("despeckle", level=level)["counts"] for level in (0, 1, 3)]
    assert counts == [
        "Nothing changes.",
        "1 speck changes, 1 pixel in all.",
        "2 specks change, 5 pixels in all.",
    ]


def test_despeckle_names_the_filter_that_fits_smooth_tones_and_halftone():
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    halftone = np.where((x > 120) & (x % 5 < 2) & (y % 5 < 2), 0, BLACK_AND_WHITE)
    assert "posterises. Use Clean Up Specks" in Loaded(make_sample()).words("despeckle")["warning"]
    assert "halftone" in Loaded(halftone).words("despeckle")["warning"]
    assert not Loaded(BLACK_AND_WHITE).words("despeckle")["warning"]
    assert not Loaded(make_sample()).words("clean")["warning"]
