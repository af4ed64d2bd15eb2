"""Live filters, cut-outs and the output "New layer", from scripts, judged by what the image then shows."""

import numpy as np
import pytest

import unspeckle
from tests.gimp.loaded import Loaded
from tests.gimp.pictures import HEIGHT, WIDTH, cut_out, disc, painted, scaled, speckled

SCAN = painted(speckled(1), 1, "u1")
# Too faint to be dirt, until a threshold makes it black and white.
FAINT, THRESHOLDED = 114 + SCAN // 64, np.uint8(255) * (SCAN > 127)
THRESHOLD = "add_threshold(layer, 116)\n"
SUBJECT, STREWN = cut_out()
SELECTION = scaled(disc(0), "u1")
SELECT = f"write(image.get_selection(), {SELECTION.tobytes()!r})\n"
BACKDROP = "image.lower_item_to_bottom(add_layer(image, bytes([30, 160, 90]) * 30_000, name='below'))\n"
NAMES = ("clean", "despeckle", "mask")


def case(pixels, arrange="", name="clean", image=None, **settings):
    channels = np.atleast_3d(pixels).shape[2]
    return {
        "image": {
            "width": WIDTH,
            "height": HEIGHT,
            "base": "RGB" if channels > 2 else "GRAY",
            **(image or {}),
        },
        "pixels": pixels.tobytes(),
        "alpha": channels % 2 == 0,
        "arrange": arrange,
        "name": name,
        "settings": settings,
    }


COLOUR = painted(speckled(1), 3, "u1")
# Each is filtered twice: in place, and onto a new layer.
ARRANGEMENTS = {
    "plain": (COLOUR, BACKDROP),
    "deep": (painted(speckled(1), 3, "u2"), "", "clean", {"precision": "U16_NON_LINEAR"}),
    "indexed": (
        speckled(1).view("u1"),
        "",
        "despeckle",
        {"base": "INDEXED", "palette": [(9, 9, 9), (200, 9, 9)]},
    ),
    "offset, with a selection": (COLOUR, BACKDROP + SELECT + "layer.set_offsets(30, -20)"),
    "multiplied": (COLOUR, BACKDROP + "layer.set_mode(Gimp.LayerMode.MULTIPLY)"),
    "translucent": (COLOUR, BACKDROP + "layer.set_opacity(60)"),
    "masked": (
        COLOUR,
        BACKDROP + f"add_mask(layer, {scaled(disc(60), 'u1').tobytes()!r}); layer.set_offsets(9, 5)",
    ),
    "cut-out": (STREWN, BACKDROP),
    "feathered, with alpha": (
        painted(speckled(1), 4, "u1"),
        BACKDROP + f"write(image.get_selection(), {scaled(disc(90), 'u1').tobytes()!r})",
        "despeckle",
    ),
}
CASES = {
    **{f"live {name}": case(FAINT, THRESHOLD, name) for name in NAMES},
    "live, merged": case(FAINT, THRESHOLD + SELECT, merge_filters=True),
    "live, selecting": case(FAINT, THRESHOLD, output="select"),
    "live, nothing to do": case(FAINT, THRESHOLD, strength=0.0, merge_filters=True),
    "live, hidden": case(SCAN, "add_threshold(layer, 116).set_visible(False)"),
    "live, in a locked group": case(
        FAINT,
        THRESHOLD + "group = Gimp.GroupLayer.new(image, 'box'); image.insert_layer(group, None, 0)\n"
        "image.reorder_item(layer, group, 0); group.set_lock_content(True)",
    ),
    **{
        f"shadow, merged: {merge}": case(
            STREWN, "add_filter(layer, 'gegl:dropshadow', opacity=0.0)", merge_filters=merge
        )
        for merge in (False, True)
    },
    **{
        f"{name}: {output}": case(*arrangement, output=output)
        for name, arrangement in ARRANGEMENTS.items()
        for output in ("apply", "layer")
    },
}


@pytest.fixture(scope="module")
def answers(gimp):
    answers = gimp.call("filter_stacks", CASES)
    assert not {name: answer["error"] for name, answer in answers.items() if "error" in answer}
    assert all(answer["is tidy"] for answer in answers.values())
    return answers


def as_pixels(raw):
    return np.frombuffer(raw, np.uint8).reshape(HEIGHT, WIDTH, -1)


@pytest.mark.parametrize("name", NAMES)
def test_under_a_live_filter_the_repairs_go_on_a_new_layer(answers, name):
    answer, expected = answers[f"live {name}"], Loaded(THRESHOLDED).result(name)
    assert (expected != THRESHOLDED).any()
    np.testing.assert_array_equal(as_pixels(answer["shown"])[..., 0], expected)
    assert list(answer["layers"]) == ["scan, repairs", "scan"]
    assert (answer["layers"]["scan"], answer["filters"]) == (FAINT.tobytes(), 1)
    opacity = as_pixels(answer["layers"]["scan, repairs"])[..., 1]
    np.testing.assert_array_equal(opacity, 255 * (expected != THRESHOLDED))


def test_live_filters_are_merged_on_request_and_beyond_the_selection(answers):
    answer = answers["live, merged"]
    assert answer["layers"] == {"scan": unspeckle.clean(THRESHOLDED, where=SELECTION > 0).tobytes()}
    assert (answer["filters"], answer["selection"]) == (0, SELECTION.tobytes())


def test_selecting_goes_by_what_a_live_filter_shows(answers):
    answer = answers["live, selecting"]
    np.testing.assert_array_equal(
        as_pixels(answer["selection"])[..., 0] > 0, unspeckle.clean(THRESHOLDED) != THRESHOLDED
    )
    assert (answer["layers"], answer["filters"]) == ({"scan": FAINT.tobytes()}, 1)


def test_with_nothing_to_change_nothing_is_merged(answers):
    answer = answers["live, nothing to do"]
    assert (answer["filters"], answer["is dirty"]) == (1, False)


def test_a_hidden_live_filter_is_left_out_and_left_alone(answers):
    answer = answers["live, hidden"]
    assert (answer["layers"], answer["filters"]) == ({"scan": unspeckle.clean(SCAN).tobytes()}, 1)


def test_the_new_layer_goes_in_the_layers_own_group(answers):
    answer = answers["live, in a locked group"]
    assert list(answer["layers"]["box"]) == ["scan, repairs", "scan"]
    assert answer["shown"] == answers["live clean"]["shown"]


@pytest.mark.parametrize("merge", [False, True])
def test_a_live_filter_that_enlarges_the_layer_shifts_nothing(answers, merge):
    np.testing.assert_array_equal(
        as_pixels(answers[f"shadow, merged: {merge}"]["shown"])[..., 3], SUBJECT[..., 3]
    )


def test_a_cut_out_loses_its_stray_pixels_and_keeps_its_soft_edge(answers):
    result, is_subject = as_pixels(answers["cut-out: apply"]["layers"]["scan"]), SUBJECT[..., 3] > 0
    np.testing.assert_array_equal(result[..., 3], SUBJECT[..., 3])
    np.testing.assert_array_equal(result[is_subject], SUBJECT[is_subject])


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_a_new_layer_looks_as_applying_would_and_leaves_the_pixels_alone(answers, name):
    applied, layered = answers[f"{name}: apply"], answers[f"{name}: layer"]
    assert layered["shown"] == applied["shown"] != applied["before"]
    assert layered["selection"] == applied["selection"]
    assert (
        layered["layers"].get("scan, cleaned", layered["layers"])["scan"] == ARRANGEMENTS[name][0].tobytes()
    )


def test_specks_on_transparency_are_erased_within_a_group(answers):
    layers = answers["cut-out: layer"]["layers"]
    assert list(layers) == ["scan, cleaned", "below"]
    assert list(layers["scan, cleaned"]) == ["scan, erased specks", "scan"]
    erased = as_pixels(layers["scan, cleaned"]["scan, erased specks"])[..., 3] > 0
    np.testing.assert_array_equal(erased, STREWN[..., 3] != SUBJECT[..., 3])
