"""The library's file-to-file call."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unspeckle.cores import available_cores
from unspeckle.files.formats import registry as formats
from unspeckle.files.formats.registry import DEFAULT_MAX_PIXELS
from unspeckle.files.masks import read_area
from unspeckle.files.process import process
from unspeckle.files.recipe import FileReport, Recipe
from unspeckle.parameters import CLEAN, DESPECKLE, MASK, Filter

FILE_FILTERS = {declared.name: declared for declared in (CLEAN, DESPECKLE, MASK)}


def filter_file(
    source: str | os.PathLike[str],
    destination: str | os.PathLike[str] | None = None,
    *,
    filter: str = "clean",
    format: str | None = None,
    overwrite: bool = False,
    in_place: bool = False,
    dry_run: bool = False,
    changes: str | os.PathLike[str] | None = None,
    protect: str | os.PathLike[str] | ArrayLike | None = None,
    max_pixels: int = DEFAULT_MAX_PIXELS,
    **settings: Any,
) -> FileReport:
    """Filter every page or frame of an image file, and keep all else in it.

    Args:
        source: A PNG, TIFF, BMP, GIF, PNM, WebP or JPEG file; for "clean", also a PDF.
        destination: The file to write. Its extension names the format. Leave it out with `in_place`.
        filter: "clean", "despeckle" or "mask".
        format: A format such as "png", whatever the extension.
        overwrite: Whether `destination` and `changes` may replace existing files.
        in_place: Replace `source`. A lossy one is refused, except a JPEG by "clean".
        dry_run: Count, and write nothing but `changes`.
        changes: A PNG file for a picture of what was removed and filled. Pages are numbered.
        protect: A mask file, or an (H, W) array, that is white or true where nothing may change.
        max_pixels: Refuse a larger page before decoding it.
        settings: The filter's own keywords, such as `level=4`. Every filter takes `ignore`.

    Raises:
        ValueError: The file is damaged, or cannot be written as asked. Nothing was written.
        OSError: It cannot be opened, or the disk is full.
    """
    if filter not in FILE_FILTERS:
        raise ValueError(f"filter must be one of {', '.join(map(repr, FILE_FILTERS))}, not {filter!r}")
    if (destination is not None) == in_place and (in_place or not dry_run):
        raise ValueError("give either a destination or in_place=True")
    if in_place and format:
        raise ValueError("in_place=True keeps the file's format, so it cannot be used with format")
    output = None if destination is None else Path(destination)
    if isinstance(protect, str | os.PathLike):
        protect = read_area(Path(protect), max_pixels)
    recipe = Recipe(
        FILE_FILTERS[filter],
        _check_settings(FILE_FILTERS[filter], settings),
        formats.named_format(format, output),
        overwrite,
        in_place,
        dry_run,
        None if protect is None else ~np.asarray(protect, bool),
        max_pixels=max_pixels,
        threads=available_cores(),
    )
    return process(recipe, Path(source), output, None if changes is None else Path(changes))


def _check_settings(declared: Filter, settings: dict[str, Any]) -> dict[str, Any]:
    """Before the file is opened, so that it is not blamed for them."""
    known = {parameter.name: parameter.check for parameter in declared.parameters}
    if unknown := settings.keys() - known.keys() - {"ignore"}:
        raise TypeError(f"{declared.name} has no setting {min(unknown)!r}; it has {', '.join(known)}")
    return {name: known[name](value) if name in known else value for name, value in settings.items()}
