"""The worst inputs, at two sizes."""

import math
from functools import partial

import numpy as np

from benchmarks.speed.inputs import read_pages, tiled
from benchmarks.speed.measure import extra_bytes_per_pixel, number, race, row, start_table
from tests.filters import patterns
from unspeckle import clean, denoise_mask, despeckle


def worst(data):
    page, rng = read_pages(data)["article-g4"], np.random.default_rng(0)

    def square(make):
        return lambda pixels: make(math.isqrt(pixels))

    makers = {
        "colour noise": square(lambda side: rng.integers(256, size=(side, side, 3), dtype=np.uint8)),
        "checkerboard": square(patterns.checkerboard),
        "spiral": square(patterns.spiral),
        "comb": square(patterns.comb),
        "page, 1% noise": square(
            lambda side: tiled(page[1000:2000, 700:1700], (side, side)) ^ (rng.random((side, side)) < 0.01)
        ),
        "1 x N noise": lambda pixels: rng.random((1, pixels)) < 0.5,
        "N x 1 noise": lambda pixels: rng.random((pixels, 1)) < 0.5,
    }
    filters = [partial(despeckle, level=5), partial(denoise_mask, level=0), clean]
    start_table(
        "Worst inputs at 10 megapixels: ms, growth from 1 megapixel, bytes a pixel",
        *("Input", "despeckle, level 5", "height field alone", "clean"),
    )
    for name, make in makers.items():
        small, large = make(10**6), make(10**7)
        row(name, *(_measure(function, small, large) for function in filters))
    large = tiled(page, (5737, 7693))
    row(
        "7693 x 5737 page, growth from a tenth",
        *(_measure(function, large[:574], large) for function in filters),
    )


def _measure(function, small, large):
    before, after = race(partial(function, small), partial(function, large))
    return f"{number(after)}, {after / before:.0f}x, {extra_bytes_per_pixel(function, large):.1f}"
