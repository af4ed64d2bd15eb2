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


def disc(feather):
    """A selection, from 0 to 1, that cuts through the ink and the specks."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    inside = 70 - np.hypot(x - 90, y - 70)
    return np.clip(inside / feather, 0, 1) if feather else (inside > 0).astype(float)
