"""The dialogs in a GIMP with windows, worked as a user would and judged by what is on the screen."""

import os
import signal

import numpy as np
import pytest
from PIL import Image

import unspeckle
from tests.gimp import processes
from tests.gimp.desktop import MAIN_WINDOW, open_desktop
from tests.gimp.pictures import disc, painted, scaled, speckled
from tests.gimp.processes import wait_for
from unspeckle._picture.changes import draw_changes

SCAN = painted(speckled(1), 1, "u1")


@pytest.fixture(scope="module")
def desktop(gimp):
    with open_desktop(gimp) as desktop:
        yield desktop


@pytest.fixture(autouse=True)
def close_what_a_failure_left_open(gimp, desktop, tmp_path):
    yield
    for process in processes.find(gimp.profile, processes.PLUG_IN):
        Image.fromarray(desktop.screen()).save(tmp_path / "screen.png")
        os.kill(process, signal.SIGKILL)


def wait_for_preview(desktop, pixels, scale=2):
    """A picture of SCAN's size starts at twice its size."""
    enlarged = pixels.repeat(scale, axis=0).repeat(scale, axis=1)
    return wait_for(lambda: desktop.locate(enlarged), "the preview", 60)


def wait_for_pixels(desktop, drawable, pixels):
    wait_for(
        lambda: desktop.run(f"answer = read({drawable})") == pixels.tobytes(), f"the pixels of {drawable}", 60
    )


def wait_for_the_end(gimp):
    for program in (processes.PLUG_IN, processes.WORKER):
        wait_for(lambda program=program: not processes.find(gimp.profile, program), f"{program} to end")


def undo(desktop):
    desktop.focus(MAIN_WINDOW)
    desktop.press("ctrl+z")


def test_from_the_filters_menu_through_every_view_to_ok_and_undo(gimp, desktop):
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
    for key, view in (("alt+n", draw_changes(SCAN, expected)), ("alt+g", SCAN), ("alt+u", expected)):
        desktop.press(key)
        wait_for_preview(desktop, view)
    desktop.press("alt+o")
    wait_for_the_end(gimp)
    wait_for_pixels(desktop, "layer", expected)
    wait_for_pixels(desktop, "image.get_selection()", selection)
    undo(desktop)
    wait_for_pixels(desktop, "layer", SCAN)
    wait_for_pixels(desktop, "image.get_selection()", selection)
    assert not desktop.run("answer = image.is_dirty()")
    desktop.press("ctrl+f")  # Repeat Last.
    wait_for_pixels(desktop, "layer", expected)
    wait_for_the_end(gimp)


def test_the_preview_follows_the_settings_and_the_image_and_cancel_leaves_no_trace(gimp, desktop):
    desktop.show(SCAN)
    desktop.open_dialog("Despeckle by Region")
    wait_for_preview(desktop, unspeckle.despeckle(SCAN))
    desktop.press("alt+e", "Down", "Down")
    wait_for_preview(desktop, unspeckle.despeckle(SCAN, level=1))
    desktop.focus(MAIN_WINDOW)
    repainted = painted(speckled(2, (130, 170)), 1, "u1")
    desktop.run(
        "layer.resize(170, 130, 0, 0); write(layer, pixels); image.clean_all()", pixels=repainted.tobytes()
    )
    desktop.focus("^Despeckle by Region$")
    wait_for_preview(desktop, unspeckle.despeckle(repainted, level=1))
    desktop.press("Escape")
    wait_for_the_end(gimp)
    assert desktop.run("answer = read(layer), image.is_dirty()") == (repainted.tobytes(), False)


def test_dragging_pans_and_the_wheel_zooms(gimp, desktop):
    page = np.full((1500, 1500), 200, np.uint8)
    page[700:850, 700:900] = SCAN
    landmark = unspeckle.denoise_mask(page, foreground="auto")[770:830, 790:870]
    desktop.show(page)
    dialog = desktop.open_dialog("Denoise Mask")
    desktop.xdotool("windowmove", dialog, 20, 40)
    desktop.settle(dialog)
    x, y = wait_for_preview(desktop, landmark, 1)
    desktop.xdotool(
        "mousemove", x, y, "mousedown", 1, "mousemove", x - 60, y - 25, "sleep", 0.2, "mouseup", 1
    )
    wait_for(lambda: desktop.locate(landmark) == (x - 60, y - 25), "the picture to move", 60)
    desktop.xdotool("keydown", "ctrl", "click", 4, "keyup", "ctrl")
    wait_for_preview(desktop, landmark, 2)
    desktop.press("Escape")
    wait_for_the_end(gimp)


def test_each_of_several_layers_can_be_previewed_and_all_change_in_one_step(gimp, desktop):
    upper = painted(speckled(2), 1, "u1")
    desktop.show(SCAN)
    desktop.run(
        "upper = add_layer(image, pixels, name='<b>_&', offsets=(-50, 30))\n"
        "image.set_selected_layers([upper, layer])",
        pixels=upper.tobytes(),
    )
    desktop.open_dialog("Clean Up Specks")
    wait_for_preview(desktop, unspeckle.clean(SCAN))
    desktop.press("alt+v", "Down")
    wait_for_preview(desktop, unspeckle.clean(upper))
    desktop.press("alt+o")
    wait_for_the_end(gimp)
    wait_for_pixels(desktop, "upper", unspeckle.clean(upper))
    wait_for_pixels(desktop, "layer", unspeckle.clean(SCAN))
    undo(desktop)
    wait_for_pixels(desktop, "upper", upper)
    wait_for_pixels(desktop, "layer", SCAN)


def test_clean_selection_is_one_undo_step(gimp, desktop):
    ragged = scaled(speckled(1).astype(float), "u1")
    expected = unspeckle.clean_selection(ragged)
    desktop.show(SCAN)
    desktop.run("write(image.get_selection(), selection)", selection=ragged.tobytes())
    desktop.open_dialog("Clean Selection")
    wait_for_preview(desktop, expected)
    desktop.press("alt+o")
    wait_for_the_end(gimp)
    wait_for_pixels(desktop, "image.get_selection()", expected)
    undo(desktop)
    wait_for_pixels(desktop, "image.get_selection()", ragged)


def test_with_a_stalled_worker_the_dialog_answers_and_the_progress_bar_cancels(gimp, desktop):
    desktop.show(SCAN)
    desktop.open_dialog("Despeckle by Region")
    (worker,) = processes.find(gimp.profile, processes.WORKER)
    os.kill(worker, signal.SIGSTOP)
    try:
        desktop.press("alt+e", "Up", "alt+n", "alt+o")
        wait_for(lambda: not desktop.find("^Despeckle by Region$"), "the dialog to close")
        _, _, right, bottom = desktop.bounds(desktop.focus(MAIN_WINDOW))

        def click_cancel():
            desktop.xdotool("mousemove", right - 290, bottom - 18, "click", 1, "sleep", 0.5)
            return not processes.find(gimp.profile, processes.PLUG_IN)

        wait_for(click_cancel, "Cancel to end the plug-in", 30)
    finally:
        os.kill(worker, signal.SIGCONT)
    wait_for_the_end(gimp)
    assert desktop.run("answer = read(layer), image.is_dirty()") == (SCAN.tobytes(), False)
    assert not desktop.find("GIMP Message")
