"""The frames and the words that the worker gives the dialog."""

import numpy as np
import pytest

import unspeckle
from tests.gimp.pictures import HEIGHT, WIDTH, disc, painted, scaled, speckled
from unspeckle._picture.changes import draw_changes
from unspeckle.sample import make_sample
from unspeckle.worker.session import Session
from unspeckle_hosts.host import describe_picture

BLACK_AND_WHITE = scaled(1.0 - speckled(1), "u1")
TWO_GREYS = BLACK_AND_WHITE // 2 + 50


class Loaded:
    def __init__(self, pixels, selection=None):
        self.session, self.shape = Session(), pixels.shape
        height, width, channels = np.atleast_3d(pixels).shape
        self.ask(
            "canvas",
            b"" if selection is None else selection.tobytes(),
            width=width,
            height=height,
            sample="u8",
        )
        self.ask("load", pixels.tobytes(), **describe_picture((width, height), (0, 0), channels, "u8"))

    def ask(self, request, payload=b"", **fields):
        header, payload = self.session.answer({"request": request, **fields}, payload)
        assert "error" not in header, header
        return header, np.frombuffer(payload, np.uint8)

    def frame(self, name, view, window, zoom=0):
        _, rgba = self.ask(
            "preview", filter=name, settings={}, view=view, zoom=zoom, window=list(map(int, window))
        )
        return rgba.reshape(window[3], window[2], 4)

    def words(self, name, **settings):
        return self.ask(
            "preview", filter=name, settings=settings, view="result", zoom=0, window=[0, 0, 1, 1]
        )[0]


@pytest.mark.parametrize("name", ["clean", "despeckle", "mask"])
@pytest.mark.parametrize("zoom", [0, 2])
def test_any_window_is_a_crop_of_what_ok_applies(name, zoom):
    before = painted(speckled(1), 3, "u1")
    loaded = Loaded(before, scaled(disc(30), "u1"))
    after = loaded.ask("apply", filter=name, settings={})[1].reshape(before.shape)
    rng = np.random.default_rng(0)
    for view, whole in {"original": before, "result": after, "changes": draw_changes(before, after)}.items():
        whole = whole.repeat(2**zoom, axis=0).repeat(2**zoom, axis=1)
        for _ in range(20):
            (top, bottom), (left, right) = (
                sorted(rng.choice(n + 1, 2, replace=False)) for n in whole.shape[:2]
            )
            frame = loaded.frame(name, view, (left, top, right - left, bottom - top), zoom)
            np.testing.assert_array_equal(frame[..., :3], whole[top:bottom, left:right])


@pytest.mark.parametrize("zoom", [-1, -2, -3])
def test_zoomed_out_the_page_fits_and_a_single_pixel_still_shows_as_a_change(zoom):
    page = np.full((403, 301), 255, np.uint8)
    page[:, :100], page[203, 205] = 0, 0
    window = (0, 0, -(-301 >> -zoom), -(-403 >> -zoom))
    loaded = Loaded(page)
    result, changes = (loaded.frame("despeckle", view, window, zoom) for view in ("result", "changes"))
    assert (result[:, : 100 >> -zoom, :3] == 0).all()
    assert (result[:, 104 >> -zoom :] == 255).all()
    assert np.ptp(changes[203 >> -zoom, 205 >> -zoom, :3]) > 100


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
        (TWO_GREYS, "clean", {"max_size": 9}, "up to 9 px"),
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
