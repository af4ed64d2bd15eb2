"""Why the menu entries would be missing or would not work, and what to do about it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unspeckle.install import plugin, trial
from unspeckle.install.folders import FLATPAK_ID, Kind, PluginFolder, is_supported
from unspeckle.install.programs import Gimp, in_flatpak
from unspeckle_hosts.client import Failure

REINSTALL = "Run `unspeckle gimp install`, then restart GIMP."
RERUN = "Run Unspeckle's installer again (install.cmd, install.command or ./install.sh)."
NO_PYGOBJECT = "No module named 'gi'"


class Problem(NamedTuple):
    cause: str
    cure: str


class Unchecked(NamedTuple):
    reason: str


Finding = Problem | Unchecked


def examine(gimps: list[Gimp], folders: list[PluginFolder]) -> Iterator[Finding]:
    """Everything that is wrong with these GIMPs, these plug-in folders and the worker."""
    if not gimps and not folders:
        yield Problem(
            "No GIMP was found.",
            "Install GIMP and start it once, then run `unspeckle gimp install`. For a GIMP in an unusual "
            "place, add --plugin-dir with a folder from its Edit > Preferences > Folders > Plug-ins.",
        )
    faults = [problem for folder in folders for problem in check_folder(folder)]
    yield from faults
    # A GIMP that passes over faulty files has nothing to add.
    sound = [] if faults else folders
    for gimp in gimps:
        yield from check_gimp(gimp, sound)
    if not any(gimp.command for gimp in gimps):
        yield Unchecked("No GIMP was started, so only the plug-in's files and the worker were checked.")
    started = {profile for gimp in gimps if gimp.command for profile in gimp.profiles()}
    for folder in sound:
        if folder.path.parent not in started:
            yield from check_last_start(folder)
    try:
        trial.clean_sample()
    except Failure as error:
        yield broken_worker(error)


def broken_worker(error: Exception) -> Problem:
    return Problem(
        f"The worker that runs the filters failed: {error}",
        f"{RERUN} If that does not help, first delete {sys.prefix}, provided that it holds only Unspeckle.",
    )


def check_folder(folder: PluginFolder) -> Iterator[Problem]:
    """What is wrong with the plug-in's files in one folder."""
    manifest = plugin.read_manifest(folder.path)
    entry = folder.path / plugin.FOLDER / plugin.ENTRY
    if not plugin.is_installed(folder.path):
        yield Problem(f"The plug-in is not in {folder.path}.", REINSTALL)
    elif manifest is None or not plugin.is_current(folder.path, gimp_major=folder.gimp_major):
        yield Problem(f"The plug-in in {folder.path} is damaged or from another release.", REINSTALL)
    elif not Path(manifest["python"]).exists():
        yield Problem(f"The plug-in in {folder.path} needs {manifest['python']}, which is gone.", REINSTALL)
    elif Path(manifest["python"]).parent != Path(sys.executable).parent:
        yield Problem(
            f"The plug-in in {folder.path} belongs to another installation, at {manifest['python']}.",
            f"To use this one instead: {REINSTALL}",
        )
    elif not os.access(entry, os.X_OK):
        yield Problem(
            f"{entry} is not executable, so GIMP skips it.",
            f"{REINSTALL} If its disk is mounted noexec, choose a folder on another with --plugin-dir.",
        )


def check_last_start(folder: PluginFolder) -> Iterator[Problem]:
    """For a GIMP that we cannot start: whether it has run since the install and passed the plug-in over."""
    listing = folder.path.parent / "pluginrc"
    manifest = folder.path / plugin.FOLDER / plugin.MANIFEST
    if listing.is_file() and manifest.is_file() and listing.stat().st_mtime > manifest.stat().st_mtime:
        name = f"The GIMP that uses {folder.path.parent}"
        yield from _check_listing(name, folder.gimp_major, [folder.path.parent], log="")


def check_gimp(gimp: Gimp, folders: list[PluginFolder]) -> Iterator[Finding]:
    """Start this GIMP and see whether it loads the plug-in from any of `folders`."""
    if not is_supported(gimp.version):
        yield Problem(f"{gimp} is not supported.", "Install GIMP 3 from https://www.gimp.org/downloads/.")
        return
    if not gimp.profiles():
        yield Problem(
            f"{gimp} has never been started, so it has no plug-in folder yet.",
            f"Start it once and close it. {REINSTALL}",
        )
        return
    if gimp.kind is Kind.FLATPAK:
        yield from check_flatpak(gimp)
    if gimp.kind is Kind.SNAP:
        yield from check_snap(gimp, Path(sys.executable))
    installed = [
        folder for folder in folders if folder.gimp_major == gimp.major and plugin.is_installed(folder.path)
    ]
    if gimp.command and installed:
        for folder in installed:
            # GIMP would otherwise trust what it remembers of an unchanged plug-in.
            with suppress(OSError):
                os.utime(folder.path / plugin.FOLDER / plugin.ENTRY)
        log = gimp.start_and_quit()
        if "EXIT: gimp_exit" in log:
            yield from _check_listing(str(gimp), gimp.major, gimp.profiles(), log=log)
        elif "cannot open display" in log:
            yield Unchecked(f"{gimp} needs a display to start, so its menus were not checked.")
        else:
            last_line = log.strip().rpartition("\n")[2]
            yield Problem(
                f"{gimp} could not be started to check the plug-in. {last_line}",
                "Start it yourself and look under Filters > Enhance.",
            )


def check_flatpak(gimp: Gimp) -> Iterator[Problem]:
    """Clean the sample with a worker that is started inside GIMP's sandbox."""
    try:
        trial.clean_sample(in_flatpak("env"))
    except Failure as error:
        yield Problem(
            f"The worker that runs the filters failed in the sandbox of {gimp}: {error}",
            f"{RERUN} It fetches a self-contained Python into your home folder, which the sandbox must "
            f"be allowed to read: `flatpak override --user --filesystem=home {FLATPAK_ID}`.",
        )


def check_snap(gimp: Gimp, python: Path) -> Iterator[Problem]:
    """Whether a Snap can see `python`: the link in the environment, and what it leads to."""
    home = Path.home().resolve()
    for path in (python.resolve(), python.parent.resolve()):
        if not path.is_relative_to(home) or path.relative_to(home).parts[0].startswith("."):
            yield Problem(
                f"{gimp} runs in a sandbox that cannot see {path}, so the filters will not start.",
                f"{RERUN} It fetches a self-contained Python into ~/Unspeckle.",
            )
            return


def _check_listing(name: str, gimp_major: int, profiles: list[Path], *, log: str) -> Iterator[Problem]:
    """Look for our procedures among those that GIMP listed at its last start, and explain their absence."""
    listings = [profile / "pluginrc" for profile in profiles]
    listed = b"".join(listing.read_bytes() for listing in listings if listing.is_file())
    if b'"plug-in-unspeckle-' in listed:
        return
    # GIMP's own batch interpreter for Python is listed if Python plug-ins have ever worked.
    if b'"python-fu-eval"' not in listed or NO_PYGOBJECT in log:
        yield _missing_python(name, gimp_major, log)
    elif log and plugin.ENTRY not in log:
        yield Problem(
            f"{name} does not look in the folder that holds the plug-in.",
            "Add that folder under Edit > Preferences > Folders > Plug-ins, or install into one listed "
            "there with `unspeckle gimp install --plugin-dir FOLDER`.",
        )
    else:
        errors = [line for line in log.splitlines() if "Error" in line]
        yield Problem(
            f"{name} did not load the plug-in. {' '.join(errors[-1:])}".strip(),
            f"{REINSTALL} If that does not help, start GIMP from a terminal with --verbose to see why.",
        )


def _missing_python(name: str, gimp_major: int, log: str) -> Problem:
    if gimp_major == 2:
        return Problem(
            f"{name} has no Python support, so it cannot show the filters. "
            "Debian 11 and 12, among others, ship GIMP 2.10 that way.",
            "Install GIMP 3 (https://www.gimp.org/downloads/), or the gimp-python package if your system "
            "has one. The unspeckle command works without GIMP.",
        )
    packages = "python3-gi and gir1.2-gimp-3.0 on Debian and Ubuntu, python-gobject on Arch"
    if NO_PYGOBJECT in log:
        return Problem(
            f"{name} runs plug-ins with the first python3 on the PATH, {shutil.which('python3')}, "
            "which has no PyGObject.",
            "If that is a conda, pyenv or virtual environment, start GIMP from the desktop's menu or from "
            f"a shell without it. Otherwise install {packages}.",
        )
    return Problem(
        f"{name} has no working Python support.",
        f"Install {packages}. On Windows, run GIMP's installer again with Python support ticked.",
    )
