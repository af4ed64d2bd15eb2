"""Where each kind of GIMP keeps its settings and plug-ins.

A profile is the folder of one GIMP version's settings, such as ~/.config/GIMP/3.0.
"""

import json
import os
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import platformdirs

from unspeckle.install.plugin import is_installed, read_manifest

FLATPAK_ID = "org.gimp.GIMP"


class Kind(StrEnum):
    NATIVE = "native"
    APPIMAGE = "AppImage"
    FLATPAK = "Flatpak"
    SNAP = "Snap"
    STORE = "Microsoft Store"


class PluginFolder(NamedTuple):
    path: Path
    gimp_major: int


def is_supported(version: str) -> bool:
    return re.fullmatch(r"2\.10|3\.\d+", version) is not None


def data_folder() -> Path:
    """Unspeckle's own folder."""
    return platformdirs.user_data_path("unspeckle", appauthor=False)


def comparison_picture() -> Path:
    """Where the installer shows the sample before and after cleaning."""
    return data_folder() / "before-after.png"


def profile_parents(kind: Kind) -> list[Path]:
    """The folders in which this kind of GIMP may keep its profiles, the likeliest first."""
    home = Path.home()
    if sys.platform == "win32":
        # Windows may divert what a Store app writes to AppData into the app's own folder.
        diverted = Path(os.environ["LOCALAPPDATA"], "Packages").glob("GIMP.*/LocalCache/Roaming/GIMP")
        return [Path(os.environ["APPDATA"], "GIMP"), *(diverted if kind is Kind.STORE else ())]
    if sys.platform == "darwin":
        return [home / "Library/Application Support/GIMP"]
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "GIMP")
    # Depending on the release, a sandboxed GIMP shares the usual folder or has its own.
    if kind is Kind.FLATPAK:
        return [usual, home / ".var/app" / FLATPAK_ID / "config/GIMP"]
    if kind is Kind.SNAP:
        return [home / ".config/GIMP", home / "snap/gimp/current/.config/GIMP"]
    return [usual]


def moved_profile(gimp_major: int) -> Path | None:
    """The profile that GIMP2_DIRECTORY or GIMP3_DIRECTORY names. GIMP reads it as relative to home."""
    named = os.environ.get(f"GIMP{gimp_major}_DIRECTORY")
    return Path.home() / named if named else None


def find_plugin_folders() -> list[PluginFolder]:
    """The plug-in folder of every profile that exists, and the folders that --plugin-dir named earlier."""
    profiles = [
        (profile, int(profile.name[0]))
        for kind in Kind
        for parent in profile_parents(kind)
        for profile in sorted(parent.glob("*"))
        if is_supported(profile.name)
    ]
    profiles += [(profile, major) for major in (2, 3) if (profile := moved_profile(major))]
    folders = [PluginFolder(profile / "plug-ins", major) for profile, major in profiles if profile.is_dir()]
    folders += [named_folder(path) for path in _remembered() if is_installed(path)]
    distinct: dict[Path, PluginFolder] = {}
    for folder in folders:
        distinct.setdefault(folder.path.resolve(), folder)
    return list(distinct.values())


def named_folder(path: Path, gimp_major: int | None = None) -> PluginFolder:
    """A folder that the user named. Its GIMP version is told by its path, or by the plug-in already there."""
    path = path.expanduser().absolute()
    if gimp_major is None and is_supported(path.parent.name):
        gimp_major = int(path.parent.name[0])
    if gimp_major is None and (manifest := read_manifest(path)):
        gimp_major = manifest["gimp_major"]
    # GIMP 2.10's system-wide folder is gimp/2.0/plug-ins.
    return PluginFolder(path, gimp_major or (2 if path.parent.name == "2.0" else 3))


def remember(named: list[Path]) -> None:
    """Note folders that the user named, so that upgrades, `doctor` and `uninstall` find them again."""
    kept = sorted({str(path) for path in (*_remembered(), *named) if is_installed(path)})
    if kept:
        data_folder().mkdir(parents=True, exist_ok=True)
        _record().write_text(json.dumps(kept, indent=1), encoding="ascii")
    else:
        _record().unlink(missing_ok=True)


def _record() -> Path:
    return data_folder() / "plugin-dirs.json"


def _remembered() -> list[Path]:
    try:
        return [Path(path) for path in json.loads(_record().read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []
