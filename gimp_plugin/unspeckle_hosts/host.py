"""What both GIMP hosts know and say, apart from GIMP's own API. Runs on Python 2.7 and 3."""

import json
import os

from .client import Failure

MYPY = False
if MYPY:
    from collections.abc import Sequence
    from typing import Any

    # A Filter or a Parameter of unspeckle.parameters, as the installer wrote it.
    Declared = dict[str, Any]

# The manual's folder, beside the plug-in's script, and the name of its page for GIMP.
HELP_FOLDER = "help"
HELP_ID = "unspeckle"
# The filter that works on the selection itself, not on drawables.
SELECTION = "selection"
OUTPUT = {
    "name": "output",
    "default": "apply",
    "label": "Output",
    "help": "New layer holds only the repairs, so that a mistake can be erased later. "
    "Select changes no pixel.",
    "choices": [
        ["apply", "Apply the changes"],
        ["select", "Select what would change"],
        ["layer", "New layer"],
    ],
    "advanced": True,
}  # type: Declared
# Scripts may pass arguments by position, so settings that are added to a filter come after its output.
OUTPUT_POSITION = {"clean": 2, "despeckle": 5, "mask": 9}
REFUSALS = {
    "group": '"%s" is a layer group. Select the layers in it, or merge the group first.',
    "locked": 'The pixels of "%s" are locked. Unlock it, and any group that it is in, '
    "or choose another output.",
    "text": '"%s" is a text layer and would stop being editable. '
    "To clean it anyway, discard its text information (rasterize it) first.",
    "generated": '"%s" is a link or vector layer. To clean it, rasterize it first.',
    "no layer": '"%s" is a mask, a channel or a floating selection, so no layer can be put over it. '
    "Apply the changes to it instead, and merge any live filters.",
}
# What the output "layer" adds to the image, named after the user's layer.
NEW_NAMES = {"paint": "%s, repairs", "erase": "%s, erased specks", "group": "%s, cleaned"}
NO_SELECTION = "Nothing is selected. Make a selection first, for instance with Select by Color."


def installed(name):
    # type: (str) -> str
    """The path of something that the installer put beside the plug-in's script."""
    return os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), name)


def read_setup():
    # type: () -> dict[str, Any]
    """The "python" that runs the worker, and the declared "filters"."""
    with open(installed("unspeckle.json"), "rb") as file:
        setup = json.loads(file.read().decode("utf-8"))  # type: dict[str, Any]
    return setup


def procedure_name(declared):
    # type: (Declared) -> str
    return "plug-in-unspeckle-%s" % declared["name"]


def menu_path(declared):
    # type: (Declared) -> str
    return "<Image>/Select" if declared["name"] == SELECTION else "<Image>/Filters/Enhance"


def arguments(declared):
    # type: (Declared) -> list[Declared]
    """The procedure's arguments: the filter's parameters, and the output where there is a choice."""
    parameters = list(declared["parameters"])
    if declared["name"] != SELECTION:
        parameters.insert(OUTPUT_POSITION[declared["name"]], OUTPUT)
    return parameters


def argument_name(parameter):
    # type: (Declared) -> str
    return str(parameter["name"]).replace("_", "-")


def refusal(reason, name):
    # type: (str, str) -> Failure
    """The error for a drawable called `name` that cannot be filtered, for a reason in REFUSALS."""
    return Failure(REFUSALS[reason] % name)


def describe_picture(size, offsets, channels, sample, linear=False, palette=b"", is_mask=False, locked=()):
    # type: (Sequence[int], Sequence[int], int, str, bool, bytes, bool, Sequence[int]) -> dict[str, Any]
    """Describe a drawable for `Worker.load`.

    `sample` is babl's name: u8, u16, u32, half, float or double. `palette` is RGB bytes. `is_mask` is for
    layer masks, channels and the selection. `locked` lists the channels that GIMP will not write.
    """
    return {
        "width": size[0],
        "height": size[1],
        "x": offsets[0],
        "y": offsets[1],
        "channels": channels,
        "sample": sample,
        "linear": linear,
        "palette": list(bytearray(palette)),
        "is_mask": is_mask,
        "locked": list(locked),
    }
