"""The project as a user gets it, and ways to spare an installation of it from compiling."""

import shutil
from pathlib import Path

import unspeckle
from unspeckle.install import bootstrap
from unspeckle.warmup import compile_kernels

CHECKOUT = Path(__file__).resolve().parents[2]


def copy_project(folder):
    folder.mkdir(parents=True)
    for source in (CHECKOUT / name for name in bootstrap.SOURCES):
        if source.is_dir():
            shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, folder)
    for launcher in CHECKOUT.glob("*install.*"):
        shutil.copy(launcher, folder)
    return folder


def lend_kernels(site_packages, lender=None):
    """Put compiled kernels where an installation will look for them: those of this Python by default."""
    if lender is None:
        compile_kernels()
        lender = Path(unspeckle.__file__).parents[1]
    for path in lender.glob("unspeckle/**/*.nb[ic]"):
        copy = site_packages / path.relative_to(lender)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
