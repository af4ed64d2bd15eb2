"""A dusty page of type, as `clean` expects one."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SHAPE = (301, 403)
# Row and column of each speck's corner, far from the type. One lies across the middle row.
SPECKS = ((149, 380), (230, 60), (255, 200), (285, 330))


def grey_scan(specks=SPECKS):
    image = Image.new("L", SHAPE[::-1], 235)
    text = "In spring, a tiny bird is singing.\nIt is raining; jump in, quickly!\n" * 3
    ImageDraw.Draw(image).text((12, 10), text, 25, ImageFont.load_default(22))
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


def assert_specks_are_gone(grey, tolerance=14):
    for row, column in SPECKS:
        around = grey[row - 8 : row + 10, column - 8 : column + 10].astype(int)
        assert abs(around - np.median(around)).max() <= tolerance
