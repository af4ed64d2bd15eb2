"""In real GIMP 2.10, every filter gives the API's pixels and changes nothing else."""

import numpy as np
import pytest

import unspeckle
from tests.gimp2.driver import Case
from unspeckle._picture.changes import changed_pixels
from unspeckle.parameters import FILTERS
from unspeckle.sample import make_sample

# Taller than a strip and wider than a tile, and a multiple of neither.
SHAPE = (270, 141)
# Two entries are equal, so that a trip through RGB would change indices.
PALETTE = np.array([[250, 250, 250], [10, 10, 10], [200, 30, 30], [200, 30, 30]], np.uint8)


def in_type(fractions, dtype):
    dtype = np.dtype(dtype)
    return (fractions if dtype.kind == "f" else np.rint(fractions * np.iinfo(dtype).max)).astype(dtype)


def specked_indices():
    random = np.random.default_rng(1)
    blocks = random.integers(0, 4, (9, 5)).repeat(30, 0).repeat(30, 1)[:, : SHAPE[1]]
    return np.where(random.random(SHAPE) < 0.02, random.integers(0, 4, SHAPE), blocks).astype(np.uint8)


def specked(dtype="u1", channels=3):
    """Flat colours that use every bit of their type, with specks. One is transparent, if there is alpha."""
    colours = np.random.default_rng(2).uniform(0.05, 0.95, (4, channels))
    if channels % 2 == 0:
        colours[:3, -1] = 0, 1, 1
    pixels = in_type(colours, dtype)[specked_indices()]
    return pixels[..., 0] if channels == 1 else pixels


def ragged_mask(dtype="u1"):
    return in_type((specked_indices() == 1).astype(float), dtype)


def feathered(dtype="u1", shape=SHAPE):
    return in_type(np.broadcast_to(np.linspace(-0.7, 1.7, shape[1]).clip(0, 1), shape), dtype)


def from_api(case, selection=None):
    selection = case.selection if selection is None else selection
    where = None
    if selection is not None:
        full = 1 if selection.dtype.kind == "f" else np.iinfo(selection.dtype).max
        where = selection.astype(np.float32) / np.float32(full)
    function = getattr(unspeckle, FILTERS[case.filter].function)
    linear = case.linear and case.arrange not in ("mask", "channel")
    return function(case.pixels, **(case.settings or {}), palette=case.palette, linear=linear, where=where)


INDEXED_ALPHA = np.dstack([specked_indices(), np.where(specked_indices() == 0, 0, 255).astype(np.uint8)])
TYPES = ("u1", "u2", "u4", "f2", "f4", "f8")
LIMITED = {"noise_removal": 0.4}
APPLIED = {
    **{f"{channels} channels": Case(specked("u1", channels)) for channels in (1, 2, 3, 4)},
    **{f"{dtype}, linear": Case(specked(dtype), settings=LIMITED, linear=True) for dtype in TYPES},
    **{f"{dtype}, feathered": Case(specked(dtype, 4), selection=feathered(dtype)) for dtype in TYPES},
    "indexed": Case(specked_indices(), palette=PALETTE),
    "indexed, alpha, feathered": Case(INDEXED_ALPHA, palette=PALETTE, selection=feathered()),
    "layer mask": Case(specked("u2", 1), settings=LIMITED, arrange="mask"),
    "channel, feathered": Case(specked("u1", 1), arrange="channel", selection=feathered()),
    "floating": Case(specked(), arrange="floating"),
    "despeckle's settings": Case(specked(), settings={"level": 2, "connectivity": 4, "labels": True}),
    "mask": Case(ragged_mask(), "mask"),
    "mask's settings": Case(
        ragged_mask(),
        "mask",
        {"spot_threshold": -90.5, "order": "spots-first", "foreground": "dark", "border": "closed"},
    ),
    "clean": Case(make_sample(), "clean"),
    "clean's settings": Case(make_sample(), "clean", {"strength": 0.0, "force_size": 9, "tone": "dark"}),
    "despeckle's size": Case(specked(), settings={"level": 9, "max_size": 1}),
}
REFUSED = {
    "Group": Case(specked(), arrange="group"),
    'pixels of "Café 100%s" are locked': Case(specked(), arrange="locked"),
    "any group that it is in": Case(specked(), arrange="in_locked_group"),
    'mask" are locked': Case(specked("u1", 1), arrange="mask_of_locked"),
    "text layer": Case(specked(), arrange="text"),
    "level must be a whole number from 0 to 20": Case(specked(), settings={"level": 99}),
    "connectivity must be one of: 8, 4": Case(specked(), settings={"connectivity": 6}),
    "no layer can be put over it": Case(specked("u1", 1), output="layer", arrange="channel"),
    "Nothing is selected": Case(specked(), "selection"),
}
LAYERED = {
    "opaque": Case(specked("u2"), offsets=(9, -5)),
    "with transparency": Case(specked("u1", 4), selection=feathered()),
    "blended": Case(specked(), arrange="blended"),
}
OTHERS = {
    **{f"{name}, applied": case for name, case in LAYERED.items()},
    **{f"{name}, on a layer": case._replace(output="layer") for name, case in LAYERED.items()},
    "offset": Case(specked(), selection=feathered(shape=(200, 200)), offsets=(90, -20)),
    "alpha locked": Case(specked("u2", 4), arrange="alpha_locked"),
    "green off": Case(specked(), arrange="green_off"),
    "select": Case(specked("u2"), output="select", arrange="locked"),
    "clean selection": Case(specked("u2"), "selection", {"hole_size": 0}, selection=ragged_mask("u2")),
    "nothing to do": Case(specked(), settings={"level": 0}, selection=feathered()),
}


@pytest.fixture(scope="module")
def outcomes(gimp2):
    return gimp2.run({**APPLIED, **REFUSED, **OTHERS})


def assert_only_pixels_changed(case, outcome, expected):
    assert not outcome.failed, outcome.messages
    assert not np.array_equal(expected, case.pixels)
    np.testing.assert_array_equal(outcome.pixels, expected)
    np.testing.assert_array_equal(outcome.selection, 0 if case.selection is None else case.selection)
    assert outcome.surroundings[0] == outcome.surroundings[1]


@pytest.mark.parametrize("name", APPLIED)
def test_gives_the_pixels_of_the_api(outcomes, name):
    assert_only_pixels_changed(APPLIED[name], outcomes[name], from_api(APPLIED[name]))


@pytest.mark.parametrize("message", REFUSED)
def test_refuses_with_a_message_and_changes_nothing(outcomes, message):
    outcome = outcomes[message]
    assert outcome.failed
    assert message in outcome.messages
    assert not outcome.dirty
    assert outcome.surroundings[0] == outcome.surroundings[1]


def test_selection_is_placed_by_the_offsets_of_a_layer_that_hangs_over_the_canvas(outcomes):
    case = OTHERS["offset"]
    on_layer = np.zeros(SHAPE, np.uint8)
    on_layer[20:220, :110] = case.selection[:, 90:]
    assert_only_pixels_changed(case, outcomes["offset"], from_api(case, on_layer))


def test_locked_alpha_keeps_the_specks_whose_alpha_would_change(outcomes):
    case = OTHERS["alpha locked"]
    unlocked = from_api(case)
    expected = np.where(unlocked[..., 3:] == case.pixels[..., 3:], unlocked, case.pixels)
    assert not np.array_equal(expected, unlocked)
    assert_only_pixels_changed(case, outcomes["alpha locked"], expected)


def test_a_channel_that_is_switched_off_is_kept(outcomes):
    case = OTHERS["green off"]
    expected = from_api(case)
    expected[..., 1] = case.pixels[..., 1]
    assert_only_pixels_changed(case, outcomes["green off"], expected)


def test_select_marks_what_would_change_even_on_a_locked_layer(outcomes):
    case, outcome = OTHERS["select"], outcomes["select"]
    np.testing.assert_array_equal(outcome.pixels, case.pixels)
    np.testing.assert_array_equal(outcome.selection, changed_pixels(case.pixels, from_api(case)) * 65535)


@pytest.mark.parametrize("name", LAYERED)
def test_a_new_layer_looks_as_applying_would_and_leaves_the_pixels_alone(outcomes, name):
    applied, layered = outcomes[f"{name}, applied"], outcomes[f"{name}, on a layer"]
    assert not np.array_equal(applied.pixels, LAYERED[name].pixels)
    np.testing.assert_array_equal(layered.pixels, LAYERED[name].pixels)
    np.testing.assert_array_equal(layered.selection, applied.selection)
    assert layered.shown == applied.shown


def test_clean_selection_changes_only_the_selection(outcomes):
    case, outcome = OTHERS["clean selection"], outcomes["clean selection"]
    expected = unspeckle.clean_selection(case.selection, hole_size=0)
    assert not np.array_equal(expected, case.selection)
    np.testing.assert_array_equal(outcome.selection, expected)
    np.testing.assert_array_equal(outcome.pixels, case.pixels)


def test_no_change_is_said_and_leaves_no_undo_step(outcomes):
    assert not outcomes["nothing to do"].failed
    assert not outcomes["nothing to do"].dirty
    assert "Nothing changes" in outcomes["nothing to do"].messages


def test_a_missing_environment_is_explained(gimp2):
    python = gimp2.home / "python"
    moved = python.rename(gimp2.home / "moved")
    try:
        outcome = gimp2.run({"": Case(specked())})[""]
    finally:
        moved.rename(python)
    assert outcome.failed
    assert not outcome.dirty
    assert str(python) in outcome.messages
    assert "unspeckle gimp doctor" in outcome.messages


def test_the_first_releases_arguments_keep_their_places(gimp2):
    registered, _ = gimp2.call("argument_names", [f"plug-in-unspeckle-{name}" for name in FILTERS])
    assert [" ".join(names[3:]) for names in registered] == [
        "strength max-size output force-size tone",
        "level adaptive-tightness noise-removal connectivity labels output max-size",
        "hole-threshold spot-threshold max-iterations level order foreground channel curvature border output",
        "island-size hole-size smooth",
    ]
