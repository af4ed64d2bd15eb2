"""A dusty page of type, as `clean` expects one."""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import unspeckle

# By size alone, so that what is tested here does not depend on the judge's weights.
BY_SIZE = {"strength": 0, "force_size": 6}
clean, filter_file = partial(unspeckle.clean, **BY_SIZE), partial(unspeckle.filter_file, **BY_SIZE)

SHAPE = (301, 403)
# Row and column of each speck's corner, far from the type. One lies across the middle row.
SPECKS = ((149, 380), (230, 60), (255, 200), (285, 330))


def grey_scan(specks=SPECKS):
    image = Image.new("L", SHAPE[::-1], 235)
    text = "Hungry young crows hunt on top\nof lofty trucks or by dusty docks\n" * 3
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1"
    draw.text((12, 10), text, 25, ImageFont.load_default(22))
    pixels = np.array(image)
    for row, column in specks:
        pixels[row : row + 2, column : column + 2] = 25
    return pixels


def colour_scan():
    pixels = np.rint(grey_scan()[..., None] * [1, 0.95, 0.85]).astype(np.uint8)
    pixels[255:257, 200:202] = 120, 10, 10
    return pixels


def bilevel_scan(specks=SPECKS):
    return grey_scan(specks) > 127


def assert_specks_are_gone(grey):
    for row, column in SPECKS:
        around = grey[row - 8 : row + 10, column - 8 : column + 10].astype(int)
        assert abs(around - np.median(around)).max() <= 14
