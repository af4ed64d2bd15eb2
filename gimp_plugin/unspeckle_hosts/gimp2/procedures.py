"""Registers the filters with gimpfu, which builds their dialogs, and runs them."""

import sys

import gimp
import gimpfu
from gimp import pdb

from .. import host
from ..client import Failure, Worker
from . import drawables
from .repair_layers import add_repairs

MYPY = False
if MYPY:
    from typing import Any

    from ..host import Declared

SLIDER_STEP = 0.01


def serve(setup):
    # type: (dict[str, Any]) -> None
    # Python 2 starts programs by a name in bytes, whatever the locale says.
    python = setup["python"].encode("mbcs" if sys.platform == "win32" else "utf-8")
    # Started now, it loads while the dialog is open.
    worker = Worker(python) if "-run" in sys.argv else None
    for declared in setup["filters"]:
        _register(declared, worker)
    gimpfu.main()


def _register(declared, worker):
    # type: (Declared, Worker | None) -> None
    arguments = host.arguments(declared)

    def run(image, drawable, *values):
        # type: (gimp.Image, gimp.Drawable, *Any) -> None
        assert worker is not None
        try:
            settings = {each["name"]: _setting(each, value) for each, value in zip(arguments, values)}
            _run(worker, declared, image, drawable, settings)
        except Failure as failure:
            message = _utf8(failure.args[0])
            gimp.message(message)
            # The one exception that closes the dialog without a traceback. It fails a script's call too.
            raise gimpfu.CancelError(message)
        finally:
            worker.close()

    gimpfu.register(
        _utf8(host.procedure_name(declared)),
        _utf8(declared["purpose"]),
        _utf8("\n".join("%s: %s" % (host.argument_name(each), each["help"]) for each in arguments)),
        "Unspeckle",
        "Unspeckle",
        "",
        _utf8(declared["title"]) + "...",
        "*",
        [(gimpfu.PF_IMAGE, "image", "Image", None), (gimpfu.PF_DRAWABLE, "drawable", "Drawable", None)]
        + [_control(each) for each in arguments],
        [],
        run,
        menu=host.menu_path(declared),
    )


def _control(parameter):
    # type: (Declared) -> tuple[Any, ...]
    """A parameter as gimpfu declares it."""
    names = (host.argument_name(parameter), _utf8(parameter["label"]))
    default = parameter["default"]
    if parameter["choices"]:
        buttons = tuple((_utf8(label), str(value)) for value, label in parameter["choices"])
        return (gimpfu.PF_RADIO,) + names + (str(default), buttons)
    if isinstance(default, bool):
        return (gimpfu.PF_TOGGLE,) + names + (default,)
    limits = (parameter["minimum"], parameter["maximum"])
    if isinstance(default, int):
        return (gimpfu.PF_SPINNER,) + names + (default, limits + (1,))
    low, high = parameter["slider"] or limits
    return (gimpfu.PF_SLIDER,) + names + (default, (low, high, 0.5 if high - low > 100 else SLIDER_STEP))


def _setting(parameter, value):
    # type: (Declared, Any) -> Any
    """A value from gimpfu, whose radio buttons give text and whose spinners give floats, in its own type."""
    if not parameter["choices"]:
        return type(parameter["default"])(value)
    allowed = [choice for choice, _ in parameter["choices"]]
    for choice in allowed:
        if str(choice) == value:
            return choice
    raise Failure("%s must be one of: %s." % (host.argument_name(parameter), ", ".join(map(str, allowed))))


def _run(worker, declared, image, drawable, settings):
    # type: (Worker, Declared, gimp.Image, gimp.Drawable, dict[str, Any]) -> None
    name = declared["name"]
    output = settings.pop("output", "apply")
    selected = not pdb.gimp_selection_is_empty(image)
    if name == host.SELECTION:
        if not selected:
            raise Failure(host.NO_SELECTION)
        drawable = image.selection
    else:
        drawables.check(drawable, output)

    worker.prepare(name)
    gimp.progress_init(_utf8(declared["title"]))
    worker.on_wait = pdb.gimp_progress_pulse
    selection = []  # type: list[bytes]
    if name != host.SELECTION:
        selection = drawables.read(image.selection) if selected else []
        worker.set_selection(image.width, image.height, drawables.sample(image.selection), selection)
    worker.load(drawables.describe(drawable), drawables.read(drawable))
    summary, pixels = worker.apply(name, settings, output)
    pdb.gimp_progress_end()

    # Cancel ends this process on the spot, so nothing is changed until the progress bar has gone.
    # With nothing to select the old selection stays: an empty one means "everything" to the next filter.
    if not summary["pixels"]:
        gimp.message(_utf8(summary["report"]))
        return
    with drawables.one_undo_step(image, [] if output == "select" else selection):
        if output == "layer":
            add_repairs(drawable, summary["layers"], pixels)
        else:
            drawables.write(image.selection if output == "select" else drawable, pixels)
    gimp.displays_flush()


def _utf8(text):
    # type: (Any) -> Any
    """Text as GIMP takes it from Python 2."""
    return text if isinstance(text, bytes) else text.encode("utf-8")
