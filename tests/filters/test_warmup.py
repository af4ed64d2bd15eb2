"""After installation, nobody waits for the compiler."""

import importlib
import pkgutil
import subprocess
import sys

import numpy as np

import unspeckle
from tests.examples import ROOT
from tests.filters.pictures import flat_art
from unspeckle._compiled.cache import KernelCache
from unspeckle._picture.changes import draw_changes
from unspeckle.parameters import FILTERS
from unspeckle.sample import make_sample
from unspeckle.warmup import compile_kernels


def compiled_versions():
    # The installer has no kernels, and a module that only Windows can import.
    modules = [
        m for m in pkgutil.walk_packages(unspeckle.__path__, "unspeckle.") if ".install." not in m.name
    ]
    found = (value for module in modules for value in vars(importlib.import_module(module.name)).values())
    return {
        f"{value.__module__}.{value.__name__}": len(value.signatures)
        for value in found
        if isinstance(getattr(value, "_cache", None), KernelCache)
    }


def test_each_kernel_is_compiled_by_the_warm_up_and_serves_every_picture():
    # In this process, other tests have loaded kernels already.
    subprocess.run([sys.executable, "-m", "tests.filters.test_warmup"], cwd=ROOT, check=True)


if __name__ == "__main__":
    compile_kernels()
    assert set(compiled_versions().values()) == {1}, compiled_versions()
    rng = np.random.default_rng(0)
    pictures = [make_sample(), make_sample() > 127, np.asfortranarray(make_sample()), make_sample()[:, :1]]
    pictures += [flat_art(rng, dtype, channels) for dtype in ("u1", "u4", "f2") for channels in (1, 2, 3, 4)]
    for picture in pictures:
        picture.setflags(write=False)
        for declared in FILTERS.values():
            result = getattr(unspeckle, declared.function)(picture, where=np.ones(picture.shape[:2]))
            draw_changes(picture, result)
    assert set(compiled_versions().values()) == {1}, compiled_versions()
