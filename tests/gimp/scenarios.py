"""What the tests have GIMP do. These run inside it, and take and return plain Python."""

import json
import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.gimp import inside, processes
from tests.gimp.inside import Gimp, add_channel, add_layer, add_mask, call, flattened, new_image, read, write

PROFILE = Path(os.environ["GIMP3_DIRECTORY"])
MANIFEST = PROFILE / "plug-ins/unspeckle/unspeckle.json"


def filter_images(cases):
    return {name: _filter_image(**case) for name, case in cases.items()}


def _filter_image(image, drawables, selection, name, settings, profile=None, inactive=()):
    image = new_image(**image)
    if profile:
        assert image.set_color_profile(getattr(Gimp.ColorProfile, profile)())
    made = []
    for kind, pixels, options in drawables:
        if kind == "mask":
            made.append(add_mask(made[-1], pixels))
        elif kind == "channel":
            made.append(add_channel(image, pixels))
        else:
            made.append(add_layer(image, pixels, **options))
            made[-1].set_lock_alpha(kind == "alpha-locked")
    for component in inactive:
        image.set_component_active(getattr(Gimp.ChannelType, component), False)
    if selection:
        write(image.get_selection(), selection)
    layers = image.get_selected_layers()
    answer = call(name, image, made, **settings)
    answer["drawables"] = [read(drawable) for drawable in made]
    answer["selection"] = read(image.get_selection())
    answer["selection bounds"] = tuple(Gimp.Selection.bounds(image)[1:])
    answer["kept its selected layers"] = image.get_selected_layers() == layers
    image.delete()
    return answer


def filter_stacks(cases):
    return {name: _filter_stack(**case) for name, case in cases.items()}


def _filter_stack(image, pixels, alpha, arrange, name, settings):
    """Filter a layer once the code `arrange` has put it in its surroundings. Describe the whole image."""

    def describe(layers):
        return {
            each.get_name(): describe(each.get_children()) if each.is_group() else read(each)
            for each in layers
        }

    image = new_image(**image)
    layer = add_layer(image, pixels, alpha=alpha)
    exec(arrange, {**vars(inside), "image": image, "layer": layer})
    image.set_selected_layers([layer])
    image.clean_all()
    images, before = Gimp.get_images(), flattened(image, alpha=True)
    answer = call(name, image, [layer], **settings)
    return answer | {
        "before": before,
        "shown": flattened(image, alpha=True),
        "layers": describe(image.get_layers()),
        "filters": len(layer.get_filters()),
        "selection": read(image.get_selection()),
        "is dirty": image.is_dirty(),
        "is tidy": Gimp.get_images() == images and image.get_selected_layers() == [layer],
    }


def describe_procedures(names):
    def describe(name):
        procedure = Gimp.get_pdb().lookup_procedure(f"plug-in-unspeckle-{name}")
        config = procedure.create_config()
        defaults = {each.name: config.get_property(each.name) for each in procedure.get_arguments()[3:]}
        return procedure.get_menu_paths(), procedure.get_menu_label(), defaults

    return {name: describe(name) for name in names}


def go_wrong(width, height, pixels):
    """Try everything that must leave the image alone. Return each answer, and whether it did."""
    image = new_image(width, height)

    def layer(name, parent=None):
        return add_layer(image, pixels, name=name, parent=parent)

    def group(name):
        made = Gimp.GroupLayer.new(image, name)
        image.insert_layer(made, None, 0)
        return made

    def attempt(drawables, name="despeckle", **settings):
        image.clean_all()
        before = [read(drawable) for drawable in drawables]
        answer = call(name, image, drawables, **settings)
        # Any step added to the undo history makes the image dirty.
        answer["untouched"] = not image.is_dirty() and [read(drawable) for drawable in drawables] == before
        return answer | {"no process left": processes.wait_for(_no_worker, "the worker to end")}

    plain, locked, open_group, locked_group = layer("plain"), layer("<b>100% é"), group("box"), group("safe")
    layer("in the box", open_group)
    inmate, mask = layer("in the safe", locked_group), add_mask(locked, pixels)
    locked.set_lock_content(True)
    locked_group.set_lock_content(True)
    text = Gimp.TextLayer.new(image, "i.e.", Gimp.context_get_font(), 12, Gimp.Unit.pixel())
    image.insert_layer(text, None, 0)
    answers = {
        "group": attempt([open_group]),
        "locked": attempt([locked]),
        "in a locked group": attempt([inmate]),
        "mask of a locked layer": attempt([mask]),
        "one of several locked": attempt([plain, locked]),
        "text": attempt([text]),
        "new layer for a mask": attempt([mask], output="layer"),
        "nothing selected": attempt([plain], "selection"),
        "bad setting": attempt([plain], connectivity=6),
        "nothing to change": attempt([plain], level=0),
        "nothing to select": attempt([plain], level=0, output="select"),
    }
    if hasattr(Gimp, "VectorLayer"):  # Since GIMP 3.2.
        path = Gimp.Path.new(image, "path")
        image.insert_path(path, None, 0)
        vector = Gimp.VectorLayer.new(image, path)
        image.insert_layer(vector, None, 0)
        answers["vector"] = attempt([vector])
        text.rasterize()
    else:
        text.invert(False)  # Any painting rasterizes it.
    answers["rasterized text"] = attempt([text], level=12)
    answers["new layer on locked"] = attempt([locked], output="layer")
    answers["select on locked"] = attempt([locked], output="select")
    Gimp.Selection.none(image)
    with _python("/nowhere/é/python"):
        answers["missing environment"] = attempt([plain])
    with _python("/usr/bin/python3"):
        answers["broken environment"] = attempt([plain])
    with _killing(processes.WORKER):
        answers["killed worker"] = attempt([plain])
    with _killing(processes.PLUG_IN):
        answers["killed plug-in"] = attempt([plain])
    answers["afterwards"] = attempt([plain])
    return answers


def _no_worker():
    return not processes.find(PROFILE, processes.WORKER)


@contextmanager
def _python(path):
    original = MANIFEST.read_text()
    MANIFEST.write_text(json.dumps(json.loads(original) | {"python": path}))
    try:
        yield
    finally:
        MANIFEST.write_text(original)


@contextmanager
def _killing(program):
    """Kill `program` during a call. The worker is held until then, so the call cannot finish first."""
    held, go = PROFILE / "held-python", PROFILE / "go"
    go.unlink(missing_ok=True)
    python = json.loads(MANIFEST.read_text())["python"]
    held.write_text(f'#!/bin/sh\nuntil [ -e "{go}" ]; do sleep 0.1; done\nexec "{python}" "$@"\n')
    held.chmod(0o755)

    def kill():
        processes.wait_for(lambda: not _no_worker(), "the worker to start")
        time.sleep(1)
        os.kill(min(processes.find(PROFILE, program)), signal.SIGKILL)
        go.touch()

    killer = threading.Thread(target=kill)
    killer.start()
    with _python(str(held)):
        yield
    killer.join()
