"""Masks that come from files: areas to protect or ignore, and examples to tune on."""

from pathlib import Path

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.as_shown import as_shown
from unspeckle.files.errors import ImageError
from unspeckle.files.opening import open_image, read_pages
from unspeckle.files.page import Page


def read_all_pages(path: Path, max_pixels: int) -> list[Page]:
    try:
        with open_image(path, max_pixels) as reader:
            return list(read_pages(reader))
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from error


def foreground_of(page: Page, foreground: str, channel: str = "auto") -> Array:
    from unspeckle._mask.thresholding import read_mask

    pixels, layout = as_shown(page)
    return read_mask(pixels, foreground=foreground, channel=channel, **layout)


def read_area(path: Path, max_pixels: int) -> Array:
    """True where the file is white, or, if it is painted on transparency, where it is painted."""
    pages = read_all_pages(path, max_pixels)
    if len(pages) > 1:
        raise ImageError(f"{path} has {len(pages)} pages; it must have one")
    return foreground_of(pages[0], "light")


def shrink_area(area: Array, reach: int) -> Array:
    """True where all is true within `reach` pixels."""
    for _ in "rows", "columns":
        padded = np.pad(area, ((reach, reach), (0, 0)), constant_values=True)
        area = np.transpose(
            np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=0).all(axis=2)
        )
    return area


def check_same_size(name: str, mask: Array, pixels: Array) -> None:
    if mask.shape != pixels.shape[:2]:
        sizes = (" x ".join(map(str, shape[::-1])) for shape in (mask.shape, pixels.shape[:2]))
        raise ImageError("{} is {} pixels, but the picture is {}".format(name, *sizes))
