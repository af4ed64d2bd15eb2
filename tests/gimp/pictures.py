"""Small speckled pictures in any sample type."""

import numpy as np

HEIGHT, WIDTH = 150, 200


def speckled(seed, shape=(HEIGHT, WIDTH)):
    """True on ink: bars and a block, with specks and pinholes of 1 to 4 pixels."""
    rng = np.random.default_rng(seed)
    ink = np.zeros(shape, bool)
    for left in range(20, 90, 14):
        ink[20:60, left : left + 5] = True
    ink[80:120, 100:160] = True
    for y, x, height, width in rng.integers((2, 2, 1, 1), (shape[0] - 3, shape[1] - 3, 3, 3), (70, 4)):
        ink[y : y + height, x : x + width] = not ink[y, x]
    return ink


def scaled(fractions, dtype):
    """Values from 0 to 1 as samples."""
    dtype = np.dtype(dtype)
    return (fractions if dtype.kind == "f" else np.round(fractions * np.iinfo(dtype).max)).astype(dtype)


def painted(ink, channels, dtype, seed=0):
    """Dark on light. The tones use every bit of `dtype`, and so does a ramp along the bottom."""
    rng = np.random.default_rng(seed)
    pixels = np.where(ink[..., None], rng.uniform(0.01, 0.05, channels), rng.uniform(0.85, 0.95, channels))
    pixels[-12:] = np.linspace(0.8, 0.95, ink.shape[1])[:, None]
    if channels % 2 == 0:
        pixels[..., -1] = 1
        pixels[-40:-20, :60] = rng.random((20, 60, channels))  # Colours hidden under transparency.
        pixels[-40:-20, :60, -1] = 0
        pixels[-35, 55, -1], pixels[-45, 70, -1] = 1, 0  # A speck and a pinhole in alpha.
    return scaled(pixels if channels > 1 else pixels[..., 0], dtype)


def dusty_page():
    """Rows of strokes over a margin with lone specks, a hair and a blot that is too large to be a speck."""
    page = np.full((HEIGHT, WIDTH), 240, np.uint8)
    for top in (8, 34):
        for left in range(10, 190, 9):
            page[top : top + 18, left : left + 3] = 20
    for index, left in enumerate(range(12, 190, 22)):
        page[72 : 73 + index % 2, left : left + 1 + index % 3] = 20
    page[100 + np.arange(70) // 3, 15 + np.arange(70)] = 20
    page[100:135, 130:170] = 20
    return page


def cut_out():
    """RGBA: a disc with a soft edge, and the same with stray pixels, down to the faintest, around it."""
    subject = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    subject[...] = 200, 60, 20, 0
    subject[..., 3] = scaled(np.clip((50 - np.hypot(x - 100, y - 75)) / 2, 0, 1), "u1")
    strewn = subject.copy()
    for (y, x), opacity in {
        (10, 10): 255,
        (20, 170): 1,
        (130, 30): 90,
        (75, 154): 255,
        (140, 180): 8,
    }.items():
        strewn[y, x] = 240, 240, 235, opacity
    return subject, strewn


def disc(feather):
    """A selection, from 0 to 1, that cuts through the ink and the specks."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    inside = 70 - np.hypot(x - 90, y - 70)
    return np.clip(inside / feather, 0, 1) if feather else (inside > 0).astype(float)
