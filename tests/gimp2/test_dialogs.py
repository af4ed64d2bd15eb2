"""gimpfu's dialogs, opened from the menus of real GIMP 2.10. PyGTK is stood in for: see pygtk_on_gi/."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import unspeckle
from tests.gimp.desktop import MAIN_WINDOW, Desktop, open_screen
from tests.gimp.processes import wait_for
from tests.gimp2.driver import Case, encode
from unspeckle.parameters import FILTERS, SELECTION
from unspeckle.sample import make_sample

PIXELS = make_sample()
# Ragged, and soft where the ink is.
SELECTED = 255 - np.where(PIXELS > 170, 255, PIXELS).astype(np.uint8)


@pytest.fixture(scope="module")
def desktop(gimp2):
    shown = encode(Case(PIXELS, selection=SELECTED))
    with open_screen(gimp2.home) as (display, start):
        variables = {"DISPLAY": display, "PYTHONPATH": Path(__file__).with_name("pygtk_on_gi")}
        start(gimp2.command("gimp", "show", shown, binds=["/tmp/.X11-unix"], **variables))
        opened = Desktop(display)
        wait_for((gimp2.home / "shown").exists, "the picture")
        opened.focus(MAIN_WINDOW)
        opened.press("ctrl+t")  # With marching ants the screen would never settle.
        yield opened


@pytest.mark.parametrize("declared", FILTERS.values(), ids=FILTERS)
def test_ok_applies_the_defaults_in_one_undo_step(gimp2, desktop, declared):
    def shows(pixels, selection):
        return lambda: (gimp2.home / "shown").read_bytes() == pixels.tobytes() + selection.tobytes()

    defaults = {parameter.name: parameter.default for parameter in declared.parameters}
    function = partial(getattr(unspeckle, declared.function), **defaults)
    if declared is SELECTION:
        is_applied = shows(PIXELS, function(SELECTED))
    else:
        is_applied = shows(function(PIXELS, where=SELECTED / np.float32(255)), SELECTED)
    assert not is_applied()

    desktop.focus(MAIN_WINDOW)
    desktop.press("slash")
    desktop.focus("^Search Actions$")
    desktop.xdotool("type", declared.title)
    desktop.settle()
    desktop.press("Return")
    desktop.focus(f"^plug-in-unspeckle-{declared.name}$")
    desktop.press("alt+o")
    wait_for(is_applied, "the filter's result")

    desktop.focus(MAIN_WINDOW)
    desktop.settle()
    desktop.press("ctrl+z")
    wait_for(shows(PIXELS, SELECTED), "the original")
