"""Which files the inputs stand for."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from unspeckle.files.formats.registry import HEAD_SIZE, PDF, Format, format_by_suffix, identify


def expand_wildcards(texts: Iterable[str]) -> tuple[str, ...]:
    """What Windows' shells leave to the program. Brackets are plain letters there, and common in names."""
    paths = []
    for text in texts:
        pattern = os.path.expanduser(text).replace("[", "[[]")
        paths += [text] if os.path.lexists(text) else sorted(glob.glob(pattern, recursive=True)) or [text]
    return tuple(paths)


def sniff(path: Path) -> Format | None:
    """None also for what cannot be read, which is reported when its turn comes, and for pipes."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return identify(file.read(HEAD_SIZE))
    except OSError:
        pass
    return None


def is_picture(path: Path, *, or_pdf: bool = False) -> bool:
    """One with a picture's name but other content counts: it is more likely damaged than stray."""
    format = None if path.is_dir() else sniff(path) or format_by_suffix(path)
    return format is not None and (or_pdf or format is not PDF)


def list_folder(
    folder: Path, recursive: bool = False, leave_out: frozenset[str] = frozenset()
) -> Iterator[Path]:
    """Hidden files, such as the ._ companions that macOS leaves, are no part of it."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or (path.is_dir() and os.path.realpath(path) in leave_out):
            continue
        if recursive and path.is_dir() and not path.is_symlink():
            yield from list_folder(path, recursive, leave_out)
        else:
            yield path
