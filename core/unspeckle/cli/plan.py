"""Decide where every input goes, and refuse a batch that would lose a file, before any work."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from unspeckle.cli.inputs import is_picture, list_folder, sniff
from unspeckle.cli.request import STANDARD_STREAM, Request
from unspeckle.files.errors import ImageError
from unspeckle.files.formats import registry as formats
from unspeckle.files.formats.registry import Format
from unspeckle.files.opening import open_image
from unspeckle.files.process import changes_paths
from unspeckle.parameters import CLEAN, Filter


class Task(NamedTuple):
    # None is standard input.
    source: Path | None
    # None is standard output, or nowhere.
    output: Path | None
    changes: Path | None
    done_before: bool = False


class Plan(NamedTuple):
    tasks: list[Task]
    format: Format | None
    # What the input folders hold besides pictures.
    strays: list[Path]


def make_plan(declared: Filter, request: Request) -> Plan:
    output = None if request.output in (None, STANDARD_STREAM) else _Place.of(request.output, request)
    changes = None if request.changes is None else _Place.of(request.changes, request)
    if changes and not changes.is_folder and formats.format_by_suffix(changes.path) is not formats.PNG:
        raise click.UsageError("--changes writes PNG; name a .png file or a folder")
    format = formats.named_format(request.format, output.path if output and not output.is_folder else None)
    strays: list[Path] = []
    tasks = []
    ours = frozenset(os.path.realpath(place.path) for place in (output, changes) if place)
    takes_pdf = declared is CLEAN and format in (None, formats.PDF)
    inputs = list(_find_inputs(request, ours, strays, takes_pdf))
    changes_names = _changes_names([name for _, name in inputs])
    for source, name in inputs:
        if output and output.is_folder:
            destination: Path | None = output.path / _output_name(source, name, format, declared, request)
        else:
            destination = output.path if output else source if request.in_place else None
        picture = changes and (changes.path / changes_names[name] if changes.is_folder else changes.path)
        done = bool(request.skip_existing and destination and destination.is_file())
        tasks.append(Task(source, destination, picture, done))
    if not tasks:
        hint = "; pass --recursive for subfolders" if any(stray.is_dir() for stray in strays) else ""
        raise click.UsageError(f"there are no pictures in {', '.join(request.inputs)}{hint}")
    _check_outputs(tasks, declared, request)
    return Plan(tasks, format, strays)


class _Place(NamedTuple):
    path: Path
    is_folder: bool

    @classmethod
    def of(cls, text: str | None, request: Request) -> "_Place":
        path = Path(text or "")
        named_as_folder = str(text).endswith(("/", os.sep))
        if path.is_dir() or named_as_folder:
            is_folder = True
        elif path.exists() or formats.format_by_suffix(path):
            is_folder = False
        else:
            is_folder = request.is_batch or not (path.suffix or STANDARD_STREAM in request.inputs)
        if (request.is_batch and not is_folder) or (is_folder and path.exists() and not path.is_dir()):
            raise click.UsageError(f"{text} is a file, but a folder is needed here")
        if is_folder and STANDARD_STREAM in request.inputs:
            raise click.UsageError(f"standard input has no name to use in the folder {text}; name a file")
        return cls(path, is_folder)


def _find_inputs(
    request: Request, ours: frozenset[str], strays: list[Path], takes_pdf: bool
) -> Iterator[tuple[Path | None, Path]]:
    """Each input, with the name it has below an output folder. One that is named twice comes once."""
    seen = set()
    for text in request.inputs:
        if text == STANDARD_STREAM:
            yield None, Path(text)
            continue
        given = Path(text)
        for path in list_folder(given, request.recursive, ours) if given.is_dir() else [given]:
            name = Path(path.name) if path is given else path.relative_to(given)
            identity = os.path.realpath(path), None if request.in_place else name
            if path is not given and not is_picture(path, or_pdf=takes_pdf):
                strays.append(path)
            elif identity not in seen:
                seen.add(identity)
                yield path, name


def _output_name(
    source: Path | None, name: Path, named: Format | None, declared: Filter, request: Request
) -> Path:
    """A file keeps its name, right or wrong, as long as it keeps its format."""
    found = sniff(source) if source else None
    format = named or found
    if source and not named and found is formats.JPEG:
        format = _peek(source, declared, request)[0]
    if format is None or (format is found and not named) or formats.format_by_suffix(name) is format:
        return name
    stem = name.stem if formats.format_by_suffix(name) else name.name
    return name.with_name(stem + format.suffixes[0])


def _changes_names(names: list[Path]) -> dict[Path, Path]:
    """A picture's extension is left out, unless it is all that tells two inputs apart."""
    short = {name: name.with_suffix("") if formats.format_by_suffix(name) else name for name in names}
    uses = Counter(str(stem).casefold() for stem in short.values())
    return {
        name: Path(f"{stem if uses[str(stem).casefold()] == 1 else name}.changes.png")
        for name, stem in short.items()
    }


def _peek(source: Path | None, declared: Filter, request: Request) -> tuple[Format | None, int]:
    """The default format and the page count. A file that will not open is reported when its turn comes."""
    try:
        if source and source.is_file():
            with open_image(source, request.max_pixels) as reader:
                return reader.default_format(declared), reader.count
    except (ImageError, OSError):
        pass
    return None, 1


def _identity(path: Path) -> str:
    """Equal for two paths that lead to one file, whether or not it exists yet."""
    real = os.path.realpath(path)
    return unicodedata.normalize("NFC", real).casefold() if sys.platform in ("darwin", "win32") else real


def _check_outputs(tasks: list[Task], declared: Filter, request: Request) -> None:
    read = {_identity(path) for path in (request.protect, *(task.source for task in tasks)) if path}
    claimed: dict[str, Task] = {}
    for task in tasks:
        paths = [] if request.in_place or task.output is None else [task.output]
        if task.changes:
            paths += changes_paths(task.changes, _peek(task.source, declared, request)[1])
        for path in paths:
            identity = _identity(path)
            if identity in claimed:
                raise click.UsageError(
                    f"{claimed[identity].source} and {task.source} would both be written to {path}"
                )
            claimed[identity] = task
            if identity in read:
                raise click.UsageError(f"{path} is an input; only --in-place replaces inputs")
            if os.path.lexists(path) and not (request.overwrite or request.skip_existing):
                raise click.UsageError(f"{path} exists; pass --overwrite, or --skip-existing to resume")
