"""The worst inputs, at two sizes."""

import math
from functools import partial

import numpy as np

from benchmarks.speed.inputs import read_pages, tiled
from benchmarks.speed.measure import number, race, row, start_table
from tests.filters import patterns
from tests.memory import extra_bytes_per_pixel
from unspeckle import clean, denoise_mask, despeckle


def worst(data):
    text, rng = read_pages(data)["article-g4"][1000:2000, 700:1700], np.random.default_rng(0)

    def square(make):
        return lambda pixels: make(math.isqrt(pixels))

    makers = {
        "colour noise": square(lambda side: rng.integers(256, size=(side, side, 3), dtype=np.uint8)),
        "checkerboard": square(patterns.checkerboard),
        "spiral": square(patterns.spiral),
        "comb": square(patterns.comb),
        "page, 1% noise": square(lambda side: tiled(text, (side, side)) ^ (rng.random((side, side)) < 0.01)),
        "1 x N noise": lambda pixels: rng.random((1, pixels)) < 0.5,
        "N x 1 noise": lambda pixels: rng.random((pixels, 1)) < 0.5,
    }
    start_table(
        "Worst inputs at 10 megapixels: ms, growth from 1 megapixel, bytes a pixel",
        *("Input", "despeckle, level 5", "height field alone", "clean"),
    )
    for name, make in makers.items():
        _measure_filters(name, make(10**6), make(10**7))
    _measure_filters("7693 x 5737 page, and a tenth", tiled(text, (1814, 2433)), tiled(text, (5737, 7693)))


def _measure_filters(name, *images):
    masks = [image if image.ndim == 2 else image[..., 0] > 127 for image in images]
    row(
        name,
        _measure(partial(despeckle, level=5), *images),
        _measure(partial(denoise_mask, level=0), *masks),
        _measure(clean, *images),
    )


def _measure(function, small, large):
    before, after = race(partial(function, small), partial(function, large))
    return f"{number(after)}, {after / before:.0f}x, {extra_bytes_per_pixel(function, large):.1f}"
