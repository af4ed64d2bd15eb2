"""Finding the GIMPs on this machine, and starting one without a window."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from unspeckle.install.folders import FLATPAK_ID, Kind, moved_profile, profile_parents

# A first start loads every plug-in, which is slow under a virus scanner.
START_SECONDS = 180
# The console program comes first: GIMP 3.0's main one needs a display even to show nothing.
PROGRAMS = ("gimp-console", "gimp")
# GIMP makes these only along with the profile, and cannot save a brush or a palette without them.
PROFILE_FOLDERS = ("brushes", "dynamics", "gradients", "palettes", "patterns", "tool-presets", "tmp")


class Gimp(NamedTuple):
    # Without the patch number, as its profile is named.
    version: str
    kind: Kind = Kind.NATIVE
    # Empty if it is not ours to start.
    command: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"GIMP {self.version}" + ("" if self.kind is Kind.NATIVE else f" ({self.kind})")

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    def possible_profiles(self) -> list[Path]:
        moved = moved_profile(self.major)
        return [moved] if moved else [parent / self.version for parent in profile_parents(self.kind)]

    def profiles(self) -> list[Path]:
        """Empty if this GIMP was never started."""
        return [profile for profile in self.possible_profiles() if profile.is_dir()]

    def start_and_quit(self) -> str:
        """Let GIMP make its profile and load its plug-ins, which it lists in `pluginrc`. Return its log."""
        if not self.command:
            return ""
        quiet = ("--new-instance", "--no-interface", "--no-fonts", "--verbose")
        quitting = ("--batch", "(gimp-quit 0)") if self.major == 2 else ("--quit",)
        return _output(*self.command, *quiet, *quitting)


def find_gimps() -> list[Gimp]:
    """Every GIMP found, one per kind and version."""
    found: dict[tuple[str, Kind], Gimp] = {}
    for kind, command in _commands():
        if version := re.search(r"GNU.* (\d+\.\d+)\.\d", _output(*command, "--version")):
            found.setdefault((version[1], kind), Gimp(version[1], kind, command))
    if sys.platform == "win32":
        from unspeckle.install.windows import store_versions

        # It offers no console program, and its main one would answer in a window of its own.
        found |= {(name, Kind.STORE): Gimp(name, Kind.STORE) for name in store_versions()}
    # A file that was merely downloaded is never run: its name tells the version.
    for place in ("Applications", "AppImages", "Desktop", "Downloads", ".local/bin"):
        for path in sorted((Path.home() / place).glob("*.AppImage")):
            if version := re.match(r"gimp\D*(\d+\.\d+)", path.name, re.IGNORECASE):
                found.setdefault((version[1], Kind.APPIMAGE), Gimp(version[1], Kind.APPIMAGE))
    return list(found.values())


def make_first_profile(gimp: Gimp) -> None:
    """Give a GIMP that was never started its profile, unless that would cost the user their settings.

    GIMP takes over an older version's settings only if it finds no profile, so it should make its own.
    """
    if gimp.profiles():
        return
    gimp.start_and_quit()
    others = [profile for parent in profile_parents(gimp.kind) for profile in parent.glob("[0-9].*")]
    if not gimp.profiles() and not others:
        for name in PROFILE_FOLDERS:
            (gimp.possible_profiles()[0] / name).mkdir(parents=True)


def in_flatpak(program: str) -> tuple[str, ...]:
    """The command that runs a program in GIMP's sandbox."""
    return (shutil.which("flatpak") or "flatpak", "run", f"--command={program}", FLATPAK_ID)


def _commands() -> Iterator[tuple[Kind, tuple[str, ...]]]:
    # Several names usually lead to one program. A snap's link leads to the `snap` launcher.
    for target, program in {program.resolve(): program for program in _programs()}.items():
        yield Kind.SNAP if target.name == "snap" else Kind.NATIVE, (str(program),)
    if FLATPAK_ID in _output("flatpak", "list", "--app", "--columns=application").split():
        for name in PROGRAMS:
            yield Kind.FLATPAK, in_flatpak(name)


def _programs() -> Iterator[Path]:
    if sys.platform == "win32":
        from unspeckle.install.windows import installed_folders

        parents = (Path(os.environ["PROGRAMFILES"]), Path(os.environ["LOCALAPPDATA"], "Programs"))
        homes = [*installed_folders(), *(home for parent in parents for home in parent.glob("GIMP*"))]
        for folder in [home / "bin" for home in homes] + list(map(Path, os.get_exec_path())):
            # The main program would answer in a window of its own.
            yield from sorted(folder.glob("gimp-console-*.*.exe"))
        return
    names = [name + suffix for name in PROGRAMS for suffix in ("", "-3.2", "-3.0", "-2.10")]
    yield from (Path(path) for path in map(shutil.which, names) if path)
    if sys.platform == "darwin":
        parents = (Path("/Applications"), Path.home() / "Applications")
        apps = [app for parent in parents for app in sorted(parent.glob("[Gg][Ii][Mm][Pp]*.app"))]
        apps += map(Path, _output("mdfind", "kMDItemCFBundleIdentifier == 'org.gimp.gimp*'").splitlines())
        yield from (app / "Contents/MacOS/gimp" for app in apps if app.suffix == ".app")


def _output(*command: str) -> str:
    """All that a command prints, in English, or why it could not be run."""
    try:
        return subprocess.run(
            command,
            env={**os.environ, "LANGUAGE": "en"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=START_SECONDS,
            encoding="utf-8",
            errors="replace",
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
