"""The files beside a map that say where it lies, and that do not follow it to a new name."""

import os
from collections.abc import Iterator
from pathlib import Path

from unspeckle.files.formats.registry import format_by_suffix


def sidecar_notes(source: Path, destination: Path | None) -> Iterator[str]:
    """`destination` is None for a stream."""
    there = set(_find_sidecars(destination)) if destination else set()
    for kind in _find_sidecars(source):
        if kind not in there:
            yield f"its {kind} stays behind; copy it beside the result, and name it to match"


def _find_sidecars(picture: Path) -> Iterator[str]:
    suffix, stem = picture.suffix.lower(), os.path.splitext(picture)[0]
    format = format_by_suffix(picture)
    # Such as .tfw and .tifw for .tif.
    short = {f"{each[:2]}{each[-1]}w" for each in (format.suffixes if format else (suffix or ".",))}
    places = {
        "world file": (stem, {*short, f"{suffix}w", ".wld"}),
        ".prj file": (stem, {".prj"}),
        ".aux.xml file": (str(picture), {".aux.xml"}),
    }
    for kind, (start, endings) in places.items():
        if any(os.path.isfile(start + case) for ending in endings for case in (ending, ending.upper())):
            yield kind
