"""The plug-in's folder: which files it holds, writing them and removing them."""

import json
import re
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from unspeckle.install.manual import manual_files
from unspeckle.parameters import FILTERS

# GIMP loads a plug-in only from a file named like its folder.
FOLDER = "unspeckle"
ENTRY = "unspeckle.py"
MANIFEST = "unspeckle.json"
PACKAGE = "unspeckle_hosts"


def host_files(gimp_major: int) -> dict[str, bytes]:
    """The modules and help pages of the plug-in for GIMP 2 or 3, by their path in its folder."""
    host = f"{PACKAGE}/gimp{gimp_major}"
    modules = {
        # A Windows checkout may have added carriage returns, which break the #! line.
        f"{package}/{module.name}": module.read_bytes().replace(b"\r\n", b"\n")
        for package, folder in ((PACKAGE, files(PACKAGE)), (host, files(PACKAGE) / f"gimp{gimp_major}"))
        for module in folder.iterdir()
        if module.name.endswith(".py")
    }
    modules[ENTRY] = modules.pop(f"{host}/entry.py")
    return modules | manual_files() if gimp_major == 3 else modules


def describe_filters() -> list[dict[str, Any]]:
    """The declaration of every filter, for hosts that cannot import it."""
    return [
        {**declared._asdict(), "parameters": [parameter._asdict() for parameter in declared.parameters]}
        for declared in FILTERS.values()
    ]


def write_plugin(plugin_dir: Path, *, gimp_major: int) -> Path:
    """Write the plug-in, tied to this Python, into a plug-ins folder. Return the folder made there."""
    folder = plugin_dir / FOLDER
    modules = host_files(gimp_major)
    ours = _our_files(plugin_dir)
    for name in modules.keys() - ours:
        if (folder / name).exists():
            raise FileExistsError(f"{folder / name} was not written by this installer. Move it away first.")
    folder.mkdir(parents=True, exist_ok=True)
    _remove(folder, ours)
    # The manifest goes first, so that an interrupted install can be repeated or removed.
    manifest = {
        # Not resolved: it is the link's place that tells Python which environment it is in.
        "python": sys.executable,
        "gimp_major": gimp_major,
        "files": sorted(modules),
        "filters": describe_filters(),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="ascii")
    for name, source in modules.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source)
    (folder / ENTRY).chmod(0o755)
    return folder


def remove_plugin(plugin_dir: Path) -> bool:
    """Remove what `write_plugin` wrote and nothing else. Return whether there was anything."""
    if not is_installed(plugin_dir):
        return False
    folder = plugin_dir / FOLDER
    _remove(folder, _our_files(plugin_dir))
    (folder / MANIFEST).unlink()
    _remove_if_empty(folder)
    return True


def is_installed(plugin_dir: Path) -> bool:
    return (plugin_dir / FOLDER / MANIFEST).is_file()


def read_manifest(plugin_dir: Path) -> dict[str, Any] | None:
    """What was recorded at installation, or None if that is missing or damaged."""
    try:
        manifest = json.loads((plugin_dir / FOLDER / MANIFEST).read_bytes())
        return {key: manifest[key] for key in ("python", "gimp_major", "files", "filters")}
    except (OSError, ValueError, KeyError, TypeError):
        return None


def is_current(plugin_dir: Path, *, gimp_major: int) -> bool:
    """Whether the modules and the declaration there are complete and those of this release."""
    manifest = read_manifest(plugin_dir)
    folder = plugin_dir / FOLDER
    return (
        manifest is not None
        and json.dumps(manifest["filters"]) == json.dumps(describe_filters())
        and all(
            (folder / name).is_file() and (folder / name).read_bytes() == source
            for name, source in host_files(gimp_major).items()
        )
    )


def _our_files(plugin_dir: Path) -> set[str]:
    if manifest := read_manifest(plugin_dir):
        return {name for name in manifest["files"] if re.fullmatch(r"(\w+/)*[\w-]+\.\w+", name)}
    return {*host_files(2), *host_files(3)} if is_installed(plugin_dir) else set()


def _remove(folder: Path, names: set[str]) -> None:
    """Remove files, their bytecode, and the subfolders that this empties."""
    for name in names:
        module = folder / name
        # Python 2 leaves bytecode beside a module, Python 3 in a folder of its own.
        cache = module.parent / "__pycache__"
        for path in (module, module.with_suffix(".pyc"), *cache.glob(f"{module.stem}.*.pyc")):
            path.unlink(missing_ok=True)
        _remove_if_empty(cache)
        for parent in Path(name).parents[:-1]:
            _remove_if_empty(folder / parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
