"""Compile or load kernels before they are needed, by running the filters on a small picture."""

import numpy as np

import unspeckle
from unspeckle._picture.changes import count_changes
from unspeckle.arrays import Array
from unspeckle.parameters import FILTERS


def preload(filter_name: str) -> None:
    """Load what this filter needs for an ordinary picture. Run it beside the reading of pixels."""
    grey = _speckled()
    for image in grey > 127, grey:
        count_changes(image, getattr(unspeckle, FILTERS[filter_name].function)(image))


def compile_kernels() -> None:
    """Compile every kernel into the disk cache."""
    from unspeckle._clean import Search
    from unspeckle._picture.checks import check_picture
    from unspeckle.files.formats import jpeg_patch

    grey = _speckled()
    unspeckle.height_field(grey)
    unspeckle.despeckle(grey, ignore=20)
    Search(check_picture(grey)).speck_at(50, 50)
    jpeg_patch.compile_kernels()
    colour = np.dstack([grey] * 3)
    on_transparency = np.dstack([np.zeros_like(grey), 240 - grey])
    for image in grey, grey > 127, colour, colour * np.uint16(257), on_transparency:
        for declared in FILTERS.values():
            count_changes(image, getattr(unspeckle, declared.function)(image))


def _speckled() -> Array:
    picture = np.full((64, 64), 240, np.uint8)
    picture[8:24, 8:40] = 20
    picture[24, 8:40] = 100
    picture[50, 50] = 20
    picture[14, 14] = 240
    return picture
