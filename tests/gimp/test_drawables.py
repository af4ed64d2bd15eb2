"""Every kind of drawable, at every precision, with and without a selection, gives the API's pixels."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import unspeckle
from tests.gimp.pictures import HEIGHT, WIDTH, disc, painted, scaled, speckled
from unspeckle.parameters import FILTERS

DTYPES = {"U8": "u1", "U16": "u2", "U32": "u4", "HALF": "f2", "FLOAT": "f4", "DOUBLE": "f8"}
SELECTIONS = {"unselected": None, "hard": disc(0), "feathered": disc(40)}
SETTINGS = {
    "clean": {"strength": 1.5},
    "despeckle": {"level": 4, "connectivity": 4},
    "mask": {"hole_threshold": -6.0, "order": "spots-first", "channel": "tone"},
}
# Two entries are equal, so a detour through colours would change indices.
PALETTE = [(240, 235, 220), (10, 20, 30), (240, 235, 220), (200, 30, 30)]
MARGIN = 40


class Drawable(NamedTuple):
    kind: str
    pixels: np.ndarray
    offsets: tuple[int, int] = (0, 0)


class Case:
    """One image, and one call on all its drawables at once."""

    def __init__(self, base, precision, selection, name, settings=None, drawables=None, **extras):
        self.base, self.precision, self.name, self.extras = base, precision, name, extras
        self.settings = SETTINGS[name] if settings is None else settings
        self.dtype = np.dtype(DTYPES[precision.split("_")[0]])
        self.selection = None if selection is None else scaled(selection, self.dtype)
        self.drawables = drawables or self._one_of_each_kind()

    def _one_of_each_kind(self):
        plain, overhanging = speckled(1), speckled(2, (HEIGHT + 10, WIDTH - 20))
        if self.base == "INDEXED":
            layers = [ink + np.uint8(2) * (np.arange(ink.shape[1]) > 120) for ink in (plain, overhanging)]
            layers[1] = np.dstack([layers[1], painted(overhanging, 2, "u1")[..., 1]])
        else:
            channels = 3 if self.base == "RGB" else 1
            layers = [painted(plain, channels, self.dtype), painted(overhanging, channels + 1, self.dtype)]
        return [
            Drawable("layer", layers[0]),
            Drawable("layer", layers[1], (31, -17)),
            Drawable("mask", painted(speckled(3, overhanging.shape), 1, self.dtype), (31, -17)),
            Drawable("channel", painted(~speckled(4), 1, self.dtype)),
        ]

    def for_gimp(self):
        def described(kind, pixels, offsets):
            alpha = pixels.ndim == 3 and pixels.shape[2] % 2 == 0
            return kind, pixels.tobytes(), {"size": pixels.shape[1::-1], "offsets": offsets, "alpha": alpha}

        image = {"width": WIDTH, "height": HEIGHT, "base": self.base, "precision": self.precision}
        return {
            "image": image | {"palette": PALETTE if self.base == "INDEXED" else ()},
            "drawables": [described(*drawable) for drawable in self.drawables],
            "selection": None if self.selection is None else self.selection.tobytes(),
            "name": self.name,
            "settings": self.settings,
            **self.extras,
        }

    def expected(self, drawable):
        keywords = {name: value for name, value in self.settings.items() if name != "output"}
        is_layer = drawable.kind not in ("mask", "channel")
        if self.name == "mask":
            keywords["foreground"] = "auto" if is_layer else "light"
        if is_layer:
            keywords["linear"] = self.precision.endswith("LINEAR") and "NON" not in self.precision
            keywords["palette"] = np.uint8(PALETTE) if self.base == "INDEXED" else None
        if self.selection is not None:
            full = scaled(np.ones(1), self.dtype).astype("f4")
            keywords["where"] = under(np.pad(self.selection.astype("f4") / full, MARGIN), drawable)
        return getattr(unspeckle, FILTERS[self.name].function)(drawable.pixels, **keywords)


def under(padded_canvas, drawable):
    (x, y), (height, width) = drawable.offsets, drawable.pixels.shape[:2]
    return padded_canvas[MARGIN + y :, MARGIN + x :][:height, :width]


def differs(before, after):
    return np.atleast_3d(before != after).any(axis=2)


def make_matrix():
    precisions = [f"{bits}_{curve}" for bits, curve in product(list(DTYPES)[:-1], ("NON_LINEAR", "LINEAR"))]
    images = [*product(("RGB", "GRAY"), precisions), ("INDEXED", "U8_NON_LINEAR")]
    cases = {}
    # Each image meets each selection and each filter; which with which turns from image to image.
    for (turn, image), (index, selection) in product(enumerate(images), enumerate(SELECTIONS)):
        name = list(SETTINGS)[(turn + index) % len(SETTINGS)]
        cases["-".join((*image, selection, name))] = Case(*image, SELECTIONS[selection], name)
    return cases | {
        "adobe-rgb": Case("RGB", "U8_NON_LINEAR", disc(40), "despeckle", profile="new_rgb_adobe"),
        "grey-lab-curve": Case("GRAY", "U16_NON_LINEAR", None, "clean", profile="new_d50_gray_lab_trc"),
        "perceptual": Case("RGB", "FLOAT_PERCEPTUAL", disc(40), "despeckle"),
        "double": Case("RGB", "DOUBLE_LINEAR", disc(40), "despeckle"),
        "labels": Case("INDEXED", "U8_NON_LINEAR", None, "despeckle", {"labels": True}),
    }


def faint_specks(linear):
    """On near black, specks 19 and 45 of 255 lighter. In linear light, both differences are under 12."""
    grey = np.full((HEIGHT, WIDTH), 15 / 255)
    grey[10, 10], grey[20, 20] = 34 / 255, 60 / 255
    return [Drawable("layer", scaled(((grey + 0.055) / 1.055) ** 2.4 if linear else grey, "u2"))]


def specks_on_transparency():
    pixels = np.zeros((HEIGHT, WIDTH, 4), "u1")
    pixels[50:, :] = 200, 200, 200, 255
    pixels[10, 10] = pixels[90, 90] = 250, 10, 10, 255
    return pixels


def ragged_selection():
    soft = disc(8)
    soft[70, 150:185] = 1  # A hair.
    return soft, np.where(np.pad(np.ones((2, 2), bool), ((5, HEIGHT - 7), (190, WIDTH - 192))), 1, soft)


MATRIX = make_matrix()
SELECTING = {
    f"select-{selection}": Case("RGB", precision, SELECTIONS[selection], "despeckle", {"output": "select"})
    for selection, precision in zip(SELECTIONS, ("U8_NON_LINEAR", "U16_LINEAR", "FLOAT_LINEAR"), strict=True)
}
CLEANING_SELECTION = {
    f"selection-{precision}": Case("GRAY", precision, ragged_selection()[1], "selection", {})
    for precision in ("U8_NON_LINEAR", "U16_NON_LINEAR", "FLOAT_LINEAR")
}
OTHERS = {
    **{
        curve: Case(
            "GRAY", f"U16_{curve}", None, "despeckle", {"noise_removal": 0.1}, faint_specks(curve == "LINEAR")
        )
        for curve in ("LINEAR", "NON_LINEAR")
    },
    "alpha-locked": Case(
        "RGB", "U8_NON_LINEAR", None, "despeckle", {}, [Drawable("alpha-locked", specks_on_transparency())]
    ),
    "red-off": Case("RGB", "U32_NON_LINEAR", None, "despeckle", inactive=["RED"]),
    "auto": Case("GRAY", "U8_NON_LINEAR", None, "mask"),
}
CASES = MATRIX | SELECTING | CLEANING_SELECTION | OTHERS


@pytest.fixture(scope="module")
def answers(gimp):
    return gimp.call("filter_images", {name: case.for_gimp() for name, case in CASES.items()})


@pytest.fixture
def outcome(answers):
    def read(name):
        """The case, GIMP's answer, the drawables' pixels and the selection."""
        case, answer = CASES[name], answers[name]
        assert "error" not in answer, answer["error"]
        pixels = [
            np.frombuffer(raw, case.dtype).reshape(drawable.pixels.shape)
            for raw, drawable in zip(answer["drawables"], case.drawables, strict=True)
        ]
        return case, answer, pixels, np.frombuffer(answer["selection"], case.dtype).reshape(HEIGHT, WIDTH)

    return read


@pytest.mark.parametrize("name", MATRIX)
def test_gives_the_apis_pixels(outcome, name):
    case, answer, results, selection = outcome(name)
    changed = 0
    for drawable, result in zip(case.drawables, results, strict=True):
        np.testing.assert_array_equal(result, case.expected(drawable), err_msg=drawable.kind)
        changed += differs(drawable.pixels, result).sum()
    assert answer["pixels"] == changed > 0
    np.testing.assert_array_equal(selection, 0 if case.selection is None else case.selection)
    assert answer["selection bounds"][0] == (case.selection is not None)
    assert answer["kept its selected layers"]


@pytest.mark.parametrize("name", SELECTING)
def test_selects_what_would_change_and_changes_nothing(outcome, name):
    case, _, results, selection = outcome(name)
    changed = np.pad(np.zeros((HEIGHT, WIDTH), bool), MARGIN)
    for drawable, result in zip(case.drawables, results, strict=True):
        np.testing.assert_array_equal(result, drawable.pixels)
        under(changed, drawable)[:] |= differs(drawable.pixels, case.expected(drawable))
    amount = 255 if case.selection is None else case.selection
    assert changed.any()
    np.testing.assert_array_equal(selection, changed[MARGIN:-MARGIN, MARGIN:-MARGIN] * amount)


@pytest.mark.parametrize("name", CLEANING_SELECTION)
def test_a_soft_disc_with_a_hair_loses_only_the_far_island(outcome, name):
    case, answer, results, selection = outcome(name)
    np.testing.assert_array_equal(selection, scaled(ragged_selection()[0], case.dtype))
    np.testing.assert_array_equal(results[0], case.drawables[0].pixels)
    assert answer["selection bounds"][3] == 185


@pytest.mark.parametrize("curve", ["LINEAR", "NON_LINEAR"])
def test_the_colour_limit_means_the_same_in_linear_light(outcome, curve):
    case, _, results, _ = outcome(curve)
    assert np.argwhere(results[0] != case.drawables[0].pixels).tolist() == [[10, 10]]


def test_locked_alpha_keeps_specks_on_transparency_as_they_are(outcome):
    case, answer, results, _ = outcome("alpha-locked")
    assert np.argwhere(differs(results[0], case.drawables[0].pixels)).tolist() == [[90, 90]]
    assert answer["pixels"] == 1
    assert "Alpha is locked" in answer["report"]


def test_a_channel_that_is_switched_off_stays(outcome):
    case, _, results, _ = outcome("red-off")
    expected = case.expected(case.drawables[0])
    expected[..., 0] = case.drawables[0].pixels[..., 0]
    np.testing.assert_array_equal(results[0], expected)


def test_reports_the_foreground_which_is_light_in_masks(outcome):
    lines = outcome("auto")[1]["report"].splitlines()
    assert [line.split()[-2] for line in lines] == ["dark", "dark", "light", "light"]
