"""The plug-in in real GIMP against GIMP's Despeckle, and the worker's answers to the preview."""

import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.speed.command import compile_bytecode
from benchmarks.speed.inputs import A4, grey_page, read_pages, tiled
from benchmarks.speed.measure import race, row, start_table
from tests.gimp.harness import Gimp
from tests.gimp.loaded import Loaded
from unspeckle import clean

FILTERS = ("clean", "despeckle", "mask")
# Each call gets a fresh layer, and starts a fresh worker.
SCRIPT = """
import json, time
from tests.gimp.inside import add_layer, call, new_image

def gimps_despeckle(image, layers):
    procedure = Gimp.get_pdb().lookup_procedure("plug-in-despeckle")
    config = procedure.create_config()
    config.set_property("run-mode", Gimp.RunMode.NONINTERACTIVE)
    config.set_property("image", image)
    config.set_core_object_array("drawables", layers)
    assert procedure.run(config).index(0) == Gimp.PDBStatusType.SUCCESS

times = {{}}
for name in ["gimp", *{filters}] * {turns}:
    image = new_image({width}, {height}, *{kind})
    layers = [add_layer(image, open("pixels", "rb").read())]
    start = time.perf_counter()
    answer = gimps_despeckle(image, layers) if name == "gimp" else call(name, image, layers)
    times.setdefault(name, []).append(1000 * (time.perf_counter() - start))
    assert "error" not in (answer or ()), answer
    image.delete()
print(json.dumps([min(taken) for taken in times.values()]))
"""


def gimp(data):
    compile_bytecode()
    grey = grey_page(data)
    pictures = {
        "grey A4": grey,
        "bilevel A4": tiled(read_pages(data)["article-g4"], A4) * np.uint8(255),
        "colour A4, 600 dpi, 16 bits": _deep_colour(grey),
        "grey 800 x 600": grey[1000:1600, 800:1600],
    }
    start_table(
        "In GIMP, the whole call",
        *("Layer", "GIMP's Despeckle, ms", *(f"{name}, ms" for name in FILTERS), "clean: ratio"),
        *("clean in the library, ms", "its ratio"),
    )
    with tempfile.TemporaryDirectory() as folder:
        program = Gimp(folder)
        for name, pixels in pictures.items():
            Path(folder, "pixels").write_bytes(pixels.tobytes())
            deep = pixels.dtype == np.uint16
            layer = {
                "width": pixels.shape[1],
                "height": len(pixels),
                "kind": ("RGB", "U16_NON_LINEAR") * deep,
            }
            printed = program.run_script(SCRIPT.format(filters=FILTERS, turns=2 if deep else 5, **layer))
            theirs, *times = json.loads(next(line for line in printed.splitlines() if line.startswith("[")))
            (library,) = race(lambda pixels=pixels: clean(pixels))
            row(name, theirs, *times, theirs / times[0], library, theirs / library)
    start_table(
        "A preview of 800 x 600, from the worker", "Layer", "Filter", "After a slider, ms", "After a pan, ms"
    )
    for (name, pixels), job in itertools.product([*pictures.items()][:3], FILTERS):
        row(name, job, *_time_preview(pixels, job))


def _deep_colour(grey):
    """The page at twice the resolution, on cream paper, with a scanner's noise in every channel."""
    enlarged = np.asarray(
        Image.fromarray(grey).resize(np.multiply(grey.shape[::-1], 2).tolist(), Image.BILINEAR)
    )
    noise = np.random.default_rng(0).integers(0, 1000, (*enlarged.shape, 3), np.uint16)
    return enlarged[..., None] * np.array([252, 245, 220], np.uint16) + noise


def _time_preview(pixels, name):
    loaded = Loaded(pixels)
    setting = {"clean": "strength", "despeckle": "adaptive_tightness", "mask": "curvature"}[name]
    nudges, settings = itertools.count(), {setting: 1.0}

    def preview(*, slide):
        settings[setting] += 0.001 * slide
        loaded.frame(name, "changes", (next(nudges), 900, 800, 600), **settings)

    return race(lambda: preview(slide=True), lambda: preview(slide=False))
