"""Read masks, each with its ideal copy and the pixels to leave out."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import ArrayLike

from unspeckle._mask.thresholding import describe_mask
from unspeckle._picture.no_data import find_withheld
from unspeckle.arrays import Array
from unspeckle.cli.inputs import is_picture, list_folder
from unspeckle.files.as_shown import as_shown
from unspeckle.files.errors import ImageError
from unspeckle.files.masks import check_same_size, foreground_of, read_all_pages, read_area
from unspeckle.files.page import Page
from unspeckle.files.samples import with_channel_axis


class Pairs(NamedTuple):
    # All bool, and True on the foreground.
    masks: list[Array]
    ideals: list[Array]
    ignore: list[Array]
    foreground: str


def read_pairs(
    paths: tuple[Path, ...],
    ignore: ArrayLike | None,
    ignore_mask: Path | None,
    foreground: str,
    channel: str,
    max_pixels: int,
) -> Pairs:
    area = read_area(ignore_mask, max_pixels) if ignore_mask else None
    masks, ideals, left_out = [], [], []
    for mask_path, ideal_path in _match_files(paths):
        pages = read_all_pages(mask_path, max_pixels), read_all_pages(ideal_path, max_pixels)
        if len(pages[0]) != len(pages[1]):
            raise ImageError(f"{mask_path} and {ideal_path} differ in their number of pages")
        for mask, ideal in zip(*pages, strict=True):
            ignored = _has_value(ideal, ignore)
            check_same_size(str(ideal_path), ignored, as_shown(mask).pixels)
            if area is not None:
                check_same_size(str(ignore_mask), area, ignored)
            masks.append(mask)
            ideals.append(ideal)
            left_out.append(ignored if area is None else ignored | area)
    if foreground == "auto":
        # One choice for all, or a frame that an object fills would be scored inside out.
        choices = (
            describe_mask(p, foreground="auto", channel=channel, **layout)
            for p, layout in map(as_shown, ideals)
        )
        foreground = Counter(choice.foreground for choice in choices).most_common(1)[0][0]
    return Pairs(
        [foreground_of(page, foreground, channel) for page in masks],
        [foreground_of(page, foreground, channel) for page in ideals],
        left_out,
        foreground,
    )


def _match_files(paths: tuple[Path, ...]) -> Iterator[tuple[Path, Path]]:
    if len(paths) % 2:
        raise click.UsageError("paths come in pairs: a mask, then its ideal copy")
    for mask, ideal in zip(paths[::2], paths[1::2], strict=True):
        if mask.is_dir() != ideal.is_dir():
            raise click.UsageError(f"{mask} and {ideal} must both be files, or both folders")
        if not mask.is_dir():
            yield mask, ideal
            continue
        by_stem: dict[str, list[Path]] = {}
        for path in filter(is_picture, list_folder(mask)):
            by_stem.setdefault(path.stem, []).append(path)
        ideals = list(filter(is_picture, list_folder(ideal)))
        if not ideals:
            raise click.UsageError(f"there are no pictures in {ideal}")
        for path in ideals:
            if len(found := by_stem.get(path.stem, [])) != 1:
                raise click.UsageError(f"{mask} must hold one picture named {path.stem}, to go with {path}")
            yield found[0], path


def _has_value(page: Page, values: ArrayLike | None) -> Array:
    """By the grey that a pixel shows, whether the file stores it as grey, colour or an index."""
    pixels = with_channel_axis(as_shown(page, labels=True).pixels)
    colours = (
        pixels[..., : 3 if page.channels > 2 else 1]
        if page.palette is None
        else page.palette[pixels[..., 0], :3]
    )
    found = find_withheld(colours, None, values)
    return np.zeros(colours.shape[:2], bool) if found is None else found
