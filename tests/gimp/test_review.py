"""Overruling single specks: in the worker alone, and with the mouse and the keys in a real dialog."""

import numpy as np
import pytest

import unspeckle
from tests.gimp.loaded import Loaded
from tests.gimp.pictures import cut_out, disc, dusty_page, painted, scaled, speckled
from unspeckle._clean import doubt, is_doubtful
from unspeckle._picture.changes import DOUBTFUL, REMOVED
from unspeckle.parameters import CLEAN
from unspeckle.sample import make_sample

PAGE = dusty_page()
BLOT, HAIR = (150, 120), (45, 110)
# Corners around the first four of the lone specks.
CORNERS = (4, 62, 90, 84)
# With this the lone specks go, whatever the judge thinks of them.
FORCED = {"force_size": 6}
# The dialog opens a picture of PAGE's size at this zoom.
ZOOM = 2


@pytest.fixture
def specks():
    return unspeckle.find_specks(PAGE, **FORCED)


def lone(specks):
    """The rows of the lone specks that go, from the left."""
    rows = np.flatnonzero((specks["y"] == 72) & specks["remove"])
    return rows[np.argsort(specks["x"][rows])]


def corner(speck):
    return int(speck["x"]), int(speck["y"])


def within_corners(specks):
    return (specks["y"] == 72) & (specks["x"] < CORNERS[2])


def tour(specks):
    rows = np.flatnonzero(specks["remove"] | is_doubtful(specks, strength=1.0, **FORCED))
    return rows[np.argsort(-doubt(specks, strength=1.0, **FORCED)[rows], kind="stable")]


def click(loaded, point, zoom=1.0, **settings):
    loaded.act("click", settings, point=[place + 0.5 for place in point], zoom=zoom)


@pytest.mark.parametrize(
    ("pixels", "locked"),
    [
        (make_sample()[:300, :400].copy(), []),
        (painted(speckled(1), 4, "u2"), []),
        (painted(speckled(2), 3, "f4"), [1]),
        (cut_out()[1], []),
        (cut_out()[1], [3]),
    ],
    ids=["scan", "deep, with alpha", "channel off", "cut-out", "alpha locked"],
)
def test_left_alone_a_review_gives_what_a_script_gets_after_any_slider(pixels, locked):
    rng = np.random.default_rng(0)
    selection = np.resize(scaled(disc(40), "u1"), pixels.shape[:2])
    for where in (None, selection):
        watched = Loaded(pixels, where, locked=locked)
        for _ in range(8):
            settings = {
                "strength": float(rng.choice([0, 0.5, 1, 3])),
                "max_size": int(rng.choice([0, 0, 3])),
                "force_size": int(rng.choice([0, 0, 2, 5000])),
                "tone": str(rng.choice(["both", "both", "dark", "light"])),
            }
            counted = watched.words("clean", **settings)["pixels"]
            expected = Loaded(pixels, where, locked=locked).result("clean", **settings)
            np.testing.assert_array_equal(watched.result("clean", **settings), expected)
            assert counted == np.atleast_3d(expected != pixels).any(axis=2).sum()


def test_a_click_keeps_a_speck_in_the_third_colour_and_another_removes_it_again(specks):
    loaded, row = Loaded(PAGE, settings=FORCED), lone(specks)[0]
    x, y = corner(specks[row])
    click(loaded, (x + 4, y - 3))  # Within its ring.
    specks["remove"][row] = False
    np.testing.assert_array_equal(loaded.result("clean"), unspeckle.remove_specks(PAGE, specks))
    assert tuple(loaded.frame("clean", "changes")[y, x]) == DOUBTFUL
    click(loaded, (x, y))
    np.testing.assert_array_equal(loaded.result("clean"), unspeckle.clean(PAGE, **FORCED))
    assert tuple(loaded.frame("clean", "changes")[y, x]) == REMOVED


def test_the_doubtful_specks_that_stay_are_shown():
    page = make_sample()
    shown = 0
    for strength in (0.1, 0.3, 1.0):
        specks = unspeckle.find_specks(page, strength=strength)
        is_marked = (Loaded(page).frame("clean", "changes", strength=strength) == DOUBTFUL).all(axis=2)
        for speck in specks[is_doubtful(specks, strength=strength)]:
            shown += is_marked[speck["y"] :, speck["x"] :][: speck["height"], : speck["width"]].any()
    assert shown


@pytest.mark.parametrize(("point", "part"), [(BLOT, np.s_[100:135, 130:170]), (HAIR, np.s_[100:125, 15:85])])
def test_a_click_removes_a_blot_or_a_hair_and_undo_brings_it_back(point, part):
    loaded, expected = Loaded(PAGE, settings=FORCED), unspeckle.clean(PAGE, strength=0, **FORCED)
    expected[part] = 240
    click(loaded, point, strength=0.0)
    np.testing.assert_array_equal(loaded.result("clean", strength=0.0), expected)
    loaded.act("undo")
    np.testing.assert_array_equal(loaded.result("clean"), unspeckle.clean(PAGE, **FORCED))


@pytest.mark.parametrize("point", [(105, 140), (-30, 20), (400, 400)])
def test_a_click_on_bare_paper_or_beside_the_picture_does_nothing(point):
    loaded = Loaded(PAGE, settings=FORCED)
    click(loaded, point)
    assert not loaded.words("clean")["review"]["can_undo"]


def test_choices_outlast_sliders_a_look_at_another_layer_and_painting_elsewhere(specks):
    loaded, (x, y) = Loaded(PAGE, settings=FORCED), corner(specks[lone(specks)[0]])
    click(loaded, (x, y))
    click(loaded, BLOT)
    loaded.load(PAGE.copy(), identity=2)
    np.testing.assert_array_equal(loaded.result("clean"), unspeckle.clean(PAGE, **FORCED))
    repainted = PAGE.copy()
    repainted[2, 2] = 20
    loaded.load(repainted)
    for settings in ({"strength": 3.0}, {"strength": 0.0}, {"force_size": 5000}, {"max_size": 1}):
        result = loaded.result("clean", **settings)
        assert (result[y, x], result[BLOT[::-1]]) == (20, 240)


def test_only_selected_specks_are_toured_or_overruled():
    selection = np.zeros_like(PAGE)
    selection[60:90, :45] = 255
    loaded = Loaded(PAGE, selection)
    click(loaded, BLOT)
    loaded.act("drag", corners=[0.0, 0.0, 200.0, 150.0], remove=True)
    np.testing.assert_array_equal(loaded.result("clean"), np.where(selection, 240, PAGE))
    assert loaded.words("clean", force_size=9)["review"]["length"] == 2


def test_the_tour_goes_from_the_least_sure_and_stops_at_its_ends(specks):
    loaded, rows = Loaded(PAGE, settings=FORCED), tour(specks)
    middles = [
        [x + width / 2, y + height / 2] for x, y, width, height in specks[["x", "y", "width", "height"]][rows]
    ]
    assert [loaded.act("step", by=1)["look_at"] for _ in range(len(rows) + 1)] == [*middles, middles[-1]]
    assert [loaded.act("step", by=-1)["look_at"] for _ in rows] == [*middles[-2::-1], middles[0]]


def test_with_nothing_to_review_the_keys_do_nothing():
    loaded = Loaded(np.full((30, 30), 200, np.uint8))
    assert [loaded.act("step", by=1), loaded.act("flip"), loaded.act("undo")] == [{}] * 3
    assert loaded.words("clean")["review"] == {"place": 0, "length": 0, "is_kept": False, "can_undo": False}


def open_review(desktop):
    """Open the dialog on PAGE, showing the result. Return where a pixel of the page is on the screen."""
    saved = desktop.gimp.profile / "plug-in-settings"
    saved.mkdir(exist_ok=True)
    (saved / "GimpProcedureConfigRun-plug-in-unspeckle-clean.last").write_text(
        f"(force-size {FORCED['force_size']})"
    )
    desktop.show(PAGE)
    desktop.open_dialog(CLEAN.title)
    origin = desktop.wait_to_see(Loaded(PAGE, settings=FORCED).frame("clean", "changes"), ZOOM)
    desktop.press("alt+u")
    return lambda point: origin + np.multiply(point, ZOOM)


def press_ok_and_undo(desktop, expected):
    desktop.press("alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("layer", expected)
    desktop.undo()
    desktop.wait_for_pixels("layer", PAGE)
    assert not desktop.run("answer = image.is_dirty()")


def test_in_gimp_clicks_survive_the_slider_and_ok_applies_what_is_shown(desktop, specks):
    on_screen, kept = open_review(desktop), specks[lone(specks)[1]]
    for point in (corner(kept), BLOT):
        desktop.xdotool("mousemove", *on_screen(point), "click", 1)
    desktop.press("alt+t", "Up", "Up")
    stronger = unspeckle.find_specks(PAGE, strength=1.1, **FORCED)
    stronger["remove"] &= (stronger["x"] != kept["x"]) | (stronger["y"] != kept["y"])
    expected = unspeckle.remove_specks(PAGE, stronger)
    expected[100:135, 130:170] = 240
    desktop.wait_to_see(expected, ZOOM)
    press_ok_and_undo(desktop, expected)


def test_in_gimp_a_drag_keeps_many_and_with_shift_removes_many(desktop, specks):
    on_screen = open_review(desktop)
    desktop.drag(on_screen(CORNERS[2:]), on_screen(CORNERS[:2]))
    specks["remove"][within_corners(specks)] = False
    kept = unspeckle.remove_specks(PAGE, specks)
    desktop.wait_to_see(kept, ZOOM)
    desktop.xdotool("keydown", "shift")
    desktop.drag(on_screen((4, 62)), on_screen((196, 84)))
    desktop.xdotool("keyup", "shift")
    specks["remove"][specks["y"] == 72] = True
    desktop.wait_to_see(unspeckle.remove_specks(PAGE, specks), ZOOM)
    desktop.press("ctrl+z")
    press_ok_and_undo(desktop, kept)


def test_in_gimp_the_keys_step_through_the_specks_and_overrule_them(desktop, specks):
    open_review(desktop)
    desktop.press("Next", "space", "Next", "alt+x", "Next", "Prior", "alt+k", "alt+v")
    specks["remove"][tour(specks)[[0, 2]]] ^= True
    press_ok_and_undo(desktop, unspeckle.remove_specks(PAGE, specks))
