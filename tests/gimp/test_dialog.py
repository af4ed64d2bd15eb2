"""The dialogs in a GIMP with windows, worked as a user would and judged by what is on the screen."""

import os
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import unspeckle
from tests.gimp import processes
from tests.gimp.desktop import MAIN_WINDOW, open_desktop
from tests.gimp.harness import Gimp
from tests.gimp.loaded import Loaded
from tests.gimp.pictures import disc, painted, scaled, speckled
from tests.gimp.processes import wait_for
from unspeckle.parameters import FILTERS, SELECTION
from unspeckle.sample import make_sample

SCAN = painted(speckled(1), 1, "u1")
# A picture of that size opens at this zoom.
ZOOM = 2
OUTPUT_KEY, MERGE_KEY = "alt+p", "alt+m"


def test_from_the_filters_menu_through_every_view_to_ok_and_undo(desktop):
    selection = scaled(disc(30), "u1")
    expected = unspeckle.clean(SCAN, where=selection / np.float32(255))
    assert (expected != SCAN).any()
    desktop.show(SCAN)
    desktop.run("write(image.get_selection(), selection)", selection=selection.tobytes())
    desktop.focus(MAIN_WINDOW)
    desktop.xdotool("mousemove", 0, 0, "sleep", 1)
    desktop.press(
        "alt+r", "h", "End", *["Up"] * 5, "Return"
    )  # Filters, Enhance, the sixth entry from the end.
    desktop.focus("^Clean Up Specks$")
    changes = Loaded(SCAN, selection).frame("clean", "changes")
    desktop.wait_to_see(changes, ZOOM)
    for key, view in (("alt+g", SCAN), ("alt+n", changes), ("alt+u", expected)):
        desktop.press(key)
        desktop.wait_to_see(view, ZOOM)
    desktop.press("alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("layer", expected)
    desktop.wait_for_pixels("image.get_selection()", selection)
    desktop.undo()
    desktop.wait_for_pixels("layer", SCAN)
    desktop.wait_for_pixels("image.get_selection()", selection)
    assert not desktop.run("answer = image.is_dirty()")
    desktop.press("ctrl+f")  # Repeat Last.
    desktop.wait_for_pixels("layer", expected)
    desktop.wait_for_the_end()


def test_the_preview_follows_the_settings_and_the_image_and_cancel_leaves_no_trace(desktop):
    desktop.show(SCAN)
    desktop.open_dialog("Despeckle by Region")
    desktop.wait_to_see(unspeckle.despeckle(SCAN), ZOOM)
    desktop.press("alt+e", "Down", "Down")
    desktop.wait_to_see(unspeckle.despeckle(SCAN, level=1), ZOOM)
    desktop.focus(MAIN_WINDOW)
    repainted = painted(speckled(2, (130, 170)), 1, "u1")
    desktop.run(
        "layer.resize(170, 130, 0, 0); write(layer, pixels); image.clean_all()", pixels=repainted.tobytes()
    )
    desktop.focus("^Despeckle by Region$")
    desktop.wait_to_see(unspeckle.despeckle(repainted, level=1), ZOOM)
    desktop.press("Escape")
    desktop.wait_for_the_end()
    assert desktop.run("answer = read(layer), image.is_dirty()") == (repainted.tobytes(), False)


def test_it_opens_on_the_changes_and_pans_and_zooms_about_the_pointer(desktop):
    page = np.full((2500, 2000), 200, np.uint8)
    page[1700:1850, 500:700] = SCAN
    landmark = unspeckle.denoise_mask(page, foreground="auto")[1770:1830, 590:670]
    desktop.show(page)
    desktop.settle(desktop.open_dialog("Denoise Mask"))
    corner = desktop.wait_to_see(landmark)
    moved = corner - (160, 125)
    desktop.drag(corner, moved)
    wait_for(lambda: desktop.locate(landmark) == tuple(moved), "the picture to move", 60)
    desktop.xdotool("keydown", "ctrl", "click", 4, "keyup", "ctrl")
    assert abs(desktop.wait_to_see(landmark, 2) - moved).max() <= 1
    desktop.press("Escape")
    desktop.wait_for_the_end()


def test_ok_need_not_wait_for_the_preview(desktop):
    page = np.full((20_000, 2000), 200, np.uint8)
    page[:150, :200] = SCAN
    desktop.show(page)
    desktop.open_dialog("Clean Up Specks")
    desktop.press("alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("layer", unspeckle.clean(page))


def test_a_page_of_any_size_can_be_fitted_whole(desktop):
    page = np.full((9000, 900, 3), 255, np.uint8)
    page[:200], page[-200:] = (1, 201, 99), (201, 1, 99)

    def rows_of(colour):
        return np.flatnonzero((desktop.screen()[top:bottom, left:right] == colour).all(axis=2).any(axis=1))

    desktop.show(page)
    left, top, right, bottom = desktop.bounds(desktop.open_dialog("Despeckle by Region"))
    desktop.press("ctrl+0")
    wait_for(lambda: len(rows_of(page[0, 0])) and len(rows_of(page[-1, 0])), "both ends of the page", 60)
    assert rows_of(page[-1, 0])[-1] - rows_of(page[0, 0])[0] > 450
    desktop.press("Escape")
    desktop.wait_for_the_end()


def test_the_preview_uses_every_pixel_of_a_hidpi_screen(gimp, tmp_path):
    page = np.full((1200, 1600), 200, np.uint8)
    page[500:650, 700:900] = SCAN
    with open_desktop(Gimp(tmp_path, environment={"GDK_SCALE": 2}), size="2200x1400") as desktop:
        desktop.show(page)
        desktop.open_dialog("Clean Up Specks")
        desktop.press("alt+g")
        corner = desktop.wait_to_see(SCAN, 2)
        desktop.xdotool("mousemove", *corner, "keydown", "ctrl", "click", 5, "keyup", "ctrl")
        corner = desktop.wait_to_see(SCAN)
        specks = unspeckle.find_specks(page)
        speck = specks[specks["remove"]][0]
        desktop.xdotool("mousemove", *np.add(corner, (speck["x"] - 700, speck["y"] - 500)), "click", 1)
        desktop.press("alt+o")
        specks["remove"] &= specks != speck
        desktop.wait_for_pixels("layer", unspeckle.remove_specks(page, specks))


@pytest.mark.parametrize("key", ["F1", "alt+h"])
def test_help_opens_the_manuals_page(desktop, key):
    home = desktop.gimp.folder
    opened = home / "opened"
    opened.unlink(missing_ok=True)
    (home / ".local/share/applications").mkdir(parents=True, exist_ok=True)
    (home / ".local/share/applications/browser.desktop").write_text(
        f"[Desktop Entry]\nType=Application\nName=Browser\nExec=ln -s %f {opened}\n"
    )
    (home / ".local/share/applications/mimeapps.list").write_text(
        "[Default Applications]\ntext/html=browser.desktop\n"
    )
    desktop.show(SCAN)
    desktop.open_dialog("Clean Up Specks")
    desktop.press(key)
    wait_for(opened.exists, "the browser", 60)
    page = opened.read_text()
    assert "<title>Unspeckle in GIMP</title>" in page
    assert all(
        (opened.resolve().parent / link).is_file() for link in re.findall('(?:src|href)="([^#"]+)', page)
    )
    desktop.focus("^Clean Up Specks$")
    desktop.press("Escape")
    desktop.wait_for_the_end()


def test_on_a_locked_layer_ok_waits_for_an_output_that_changes_no_pixel(desktop):
    desktop.show(SCAN)
    desktop.run("layer.set_lock_content(True)")
    desktop.open_dialog("Clean Up Specks")
    desktop.press("alt+u", "alt+o")
    desktop.wait_to_see(unspeckle.clean(SCAN), ZOOM)
    desktop.press("alt+a", OUTPUT_KEY, "Down", "alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("image.get_selection()", (unspeckle.clean(SCAN) != SCAN) * np.uint8(255))


@pytest.mark.parametrize("merge", [False, True])
def test_a_live_filter_shows_in_the_preview_and_the_result_is_one_undo_step(desktop, merge):
    faint, shown = 100 + SCAN // 8, np.uint8(255) * (SCAN > 127)
    desktop.show(faint)
    desktop.run("add_threshold(layer, 116); image.clean_all()")
    desktop.open_dialog("Clean Up Specks")
    desktop.press("alt+g")
    desktop.wait_to_see(shown, ZOOM)
    desktop.press(*[MERGE_KEY] * merge, "alt+o")
    desktop.wait_for_the_end()
    look = "answer = flattened(image), len(image.get_layers()), len(layer.get_filters())"
    assert desktop.run(look) == (unspeckle.clean(shown).tobytes(), 2 - merge, 1 - merge)
    desktop.undo()
    wait_for(lambda: desktop.run(look) == (shown.tobytes(), 1, 1), "the undoing", 60)
    assert desktop.run("answer = read(layer), image.is_dirty()") == (faint.tobytes(), False)


def test_each_of_several_layers_can_be_previewed_and_all_change_in_one_step(desktop):
    upper = painted(speckled(2), 1, "u1")
    desktop.show(SCAN)
    desktop.run(
        "upper = add_layer(image, pixels, name='<b>_&', offsets=(-50, 30))\n"
        "image.set_selected_layers([upper, layer])",
        pixels=upper.tobytes(),
    )
    desktop.open_dialog("Clean Up Specks")
    desktop.press("alt+u")
    desktop.wait_to_see(unspeckle.clean(SCAN), ZOOM)
    desktop.press("alt+y", "Down")
    desktop.wait_to_see(unspeckle.clean(upper), ZOOM)
    desktop.press("alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("upper", unspeckle.clean(upper))
    desktop.wait_for_pixels("layer", unspeckle.clean(SCAN))
    desktop.undo()
    desktop.wait_for_pixels("upper", upper)
    desktop.wait_for_pixels("layer", SCAN)


def test_clean_selection_is_one_undo_step(desktop):
    ragged = scaled(speckled(1).astype(float), "u1")
    expected = unspeckle.clean_selection(ragged)
    desktop.show(SCAN)
    desktop.run("write(image.get_selection(), selection)", selection=ragged.tobytes())
    desktop.open_dialog("Clean Selection")
    desktop.wait_to_see(expected, ZOOM)
    desktop.press("alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels("image.get_selection()", expected)
    desktop.undo()
    desktop.wait_for_pixels("image.get_selection()", ragged)


def test_with_a_stalled_worker_the_dialog_answers_and_the_progress_bar_cancels(desktop):
    desktop.show(SCAN)
    desktop.open_dialog("Despeckle by Region")
    (worker,) = processes.find(desktop.gimp.profile, processes.WORKER)
    os.kill(worker, signal.SIGSTOP)
    try:
        desktop.press("alt+e", "Up", "alt+n", "alt+o")
        wait_for(lambda: not desktop.find("^Despeckle by Region$"), "the dialog to close")
        _, _, right, bottom = desktop.bounds(desktop.focus(MAIN_WINDOW))

        def click_cancel():
            desktop.xdotool("mousemove", right - 290, bottom - 18, "click", 1, "sleep", 0.5)
            return not processes.find(desktop.gimp.profile, processes.PLUG_IN)

        wait_for(click_cancel, "Cancel to end the plug-in", 30)
    finally:
        os.kill(worker, signal.SIGCONT)
    desktop.wait_for_the_end()
    assert desktop.run("answer = read(layer), image.is_dirty()") == (SCAN.tobytes(), False)
    assert not desktop.find("GIMP Message")


@pytest.mark.parametrize(
    ("name", "keys", "meaning"),
    [
        ("clean", [], {"strength": 1, "max_size": 0}),
        ("clean", ["alt+a", "alt+l"], {"strength": 2.5, "max_size": 0}),
        ("selection", [], {"island_size": 16, "hole_size": 16, "smooth": False}),
    ],
    ids=["last used", "saved", "last used on a selection"],
)
def test_settings_of_the_first_release_load_with_the_same_meaning(desktop, name, keys, meaning):
    page, declared = make_sample(), FILTERS[name]
    drawable = "image.get_selection()" if declared is SELECTION else "layer"
    shutil.copytree(
        Path(__file__).with_name("released"), desktop.gimp.profile / "plug-in-settings", dirs_exist_ok=True
    )
    desktop.show(page)
    desktop.run(f"write({drawable}, read(layer))")
    desktop.open_dialog(declared.title)
    desktop.press(*keys, "alt+o")
    desktop.wait_for_the_end()
    desktop.wait_for_pixels(drawable, getattr(unspeckle, declared.function)(page, **meaning))
    # Where they are the defaults, only this shows that GIMP could read them.
    assert "values from disk failed" not in (desktop.gimp.folder / "desktop.log").read_text()
