"""Jobs whose results must be the same everywhere, and the host's inputs and results for them."""

import shutil
import subprocess
import sys

import numpy as np
from PIL import Image

import unspeckle
from unspeckle.sample import make_sample

VARIABLE = "UNSPECKLE_TEST_HOST_RESULTS"
FILES = ("scan.png", "scan.tif", "scan.jpg", "scan.pdf")


def _pictures():
    grey = make_sample()
    random = np.random.default_rng(1)
    # Blots of every size and strength, so that many lie near the judge's threshold.
    for y, x, size, ink in random.integers([0, 0, 1, 20], [590, 890, 8, 220], (600, 4)):
        grey[y : y + size, x : x + size] = ink
    colour = (grey[..., None] * [1, 0.93, 0.8]).astype(np.uint8)
    return {
        "grey": grey,
        "bilevel": grey > 127,
        "colour": colour,
        "deep": colour.astype(np.uint16) * 257,
        "float": grey.astype(np.float32) / 255,
        "cut-out": np.dstack([colour, np.where(grey < 200, 255, 0).astype(np.uint8)]),
    }


FILTERS = {
    "clean": unspeckle.clean,
    "strong clean": lambda image: unspeckle.clean(image, strength=1.6),
    "probabilities": lambda image: unspeckle.find_specks(image)["probability"],
    "despeckle": unspeckle.despeckle,
    "denoise_mask": unspeckle.denoise_mask,
    "clean_selection": unspeckle.clean_selection,
}
KINDS = ("grey", "bilevel", "colour", "deep", "float", "cut-out")
JOBS = [(name, kind) for name in FILTERS for kind in (KINDS[:2] if name == "clean_selection" else KINDS)]


def clean_file(source, target):
    subprocess.check_output([sys.executable, "-m", "unspeckle", "clean", "--quiet", source, "-o", target])


def write(folder):
    """Inputs are handed over too, because drawing text may differ between platforms."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pictures = _pictures()
    results = {f"{name} {kind}": FILTERS[name](pictures[kind]) for name, kind in JOBS}
    np.savez(folder / "arrays.npz", **pictures, **results)
    for name in FILES:
        Image.fromarray(pictures["colour"]).save(folder / name)
        clean_file(folder / name, folder / f"cleaned {name}")
