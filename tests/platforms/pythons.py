"""Pythons of other platforms, from conda-forge, and the wheels that go into them."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

from tests.gimp.chroot import CACHE, CHECKOUT, Unavailable
from unspeckle.install import bootstrap

VERSION = bootstrap.FETCHED_PYTHON
DEPENDENCIES = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]


class Target(NamedTuple):
    """A platform, as conda, uv and pip name it."""

    conda: str
    uv: str
    pip: tuple[str, ...]


def _linux(conda, processor):
    tags = ("manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux2014")
    return Target(conda, f"{processor}-manylinux_2_28", tuple(f"{tag}_{processor}" for tag in tags))


WINDOWS = Target("win-64", "x86_64-pc-windows-msvc", ("win_amd64",))
LINUX = _linux("linux-64", "x86_64")
ARM = _linux("linux-aarch64", "aarch64")


def made_once(path, make):
    """Return `path`, having called `make(path)` unless an earlier call finished."""
    finished = path.with_name(f"{path.name}.finished")
    if not finished.exists():
        shutil.rmtree(path, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        make(path)
        finished.touch()
    return path


def bare_python(target, version=VERSION, *packages):
    """The folder of a self-contained Python that has no pip. Copy it before changing it."""

    def make(folder):
        if not shutil.which("micromamba"):
            raise Unavailable("other Pythons are fetched with micromamba, which is missing")
        create = ["micromamba", "create", "-qy", "--always-copy", "-c", "conda-forge", "-p", folder]
        subprocess.run(
            [*create, "--platform", target.conda, f"python={version}", *packages],
            check=True,
            env={**os.environ, "CONDA_OVERRIDE_GLIBC": "2.36"},
        )
        if target is WINDOWS:  # Wine would confuse this stray folder with `Lib`.
            shutil.rmtree(folder / "lib", ignore_errors=True)
        for pip in list(folder.glob("[Ll]ib/**/site-packages/pip")):
            shutil.rmtree(pip)

    return made_once(CACHE / "pythons" / f"{target.conda}-{version}", make)


def resolve(requirements, platform, version=VERSION):
    """The releases that have wheels for this platform, as uv names it. Raises if there are none."""
    options = ["--only-binary=:all:", f"--python-platform={platform}", f"--python-version={version}"]
    command = [find_uv_bin(), "pip", "compile", "-q", "--no-header", "--no-annotate", *options, "-"]
    return subprocess.check_output(command, input="\n".join(requirements), text=True).split()


def wheels(target):
    """A folder of all that building, running and testing the project needs."""
    requirements = [
        *DEPENDENCIES,
        "dask[array]",
        "distlib",
        "pytest",
        "setuptools",
        f"uv=={bootstrap.UV_VERSION}",
    ]

    def make(folder):
        # pip would read markers for the machine that it runs on, so uv chooses.
        options = [f"--python-version={VERSION}", *(f"--platform={tag}" for tag in target.pip)]
        download = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*download, *options, "-d", folder, *resolve(requirements, target.uv)], check=True)

    digest = hashlib.sha256(repr(requirements).encode()).hexdigest()[:8]
    return made_once(CACHE / "wheels" / f"{target.conda}-{digest}", make)


def python_for_tests(target, parent, *packages):
    """A Python in `parent` that has all those wheels. Return its folder and its site-packages."""
    site = "Lib/site-packages" if target is WINDOWS else f"lib/python{VERSION}/site-packages"

    def make(folder):
        shutil.copytree(bare_python(target, VERSION, *packages), folder, symlinks=True)
        options = [f"--python-platform={target.uv}", f"--python-version={VERSION}", "--link-mode=copy"]
        install = [find_uv_bin(), "pip", "install", "-q", "--python", sys.executable, "--no-deps", *options]
        subprocess.run([*install, "--target", folder / site, *wheels(target).glob("*.whl")], check=True)

    folder = made_once(parent / wheels(target).name, make)
    return folder, folder / site


def put_project_into(site):
    """Unpack the checkout's wheel over an earlier one. An installer would discard the compiled kernels."""
    for stale in [path for path in site.glob("unspeckle*/**/*") if path.is_file()]:
        if stale.suffix not in (".nbi", ".nbc"):
            stale.unlink()
    for emptied in site.glob("unspeckle-*.dist-info"):
        shutil.rmtree(emptied)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        bootstrap.copy_sources(str(source))
        subprocess.run(
            [find_uv_bin(), "build", "-q", "--wheel", "--python", sys.executable, source], check=True
        )
        (wheel,) = source.glob("dist/*.whl")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site)
