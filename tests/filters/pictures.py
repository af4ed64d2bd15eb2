"""Seeded random pictures with regions of many sizes."""

import numpy as np


def blotches(rng, values, shape=None):
    """Whole numbers below `values`, in patches sprinkled with noise. Some rows cross a 64-pixel word."""
    if shape is None:
        shape = (
            (rng.integers(1, 15), rng.integers(1, 15)) if rng.random() < 0.8 else (4, rng.integers(60, 135))
        )
    tall, wide = rng.integers(1, 5, 2)
    coarse = rng.integers(values, size=(shape[0] // tall + 1, shape[1] // wide + 1))
    patches = coarse.repeat(tall, 0).repeat(wide, 1)[: shape[0], : shape[1]]
    return np.where(
        rng.random(shape) < rng.choice([0.03, 0.15, 0.6]), rng.integers(values, size=shape), patches
    )


def speckled(seed=0):
    image = np.full((90, 130), 255, np.uint8)
    image[20:70:12, 10:120] = image[21:70:12, 10:120] = image[22:70:12, 10:120] = image[30:60, 40:46] = 0
    image[np.random.default_rng(seed).random(image.shape) < 0.004] ^= 255
    return image


def flat_art(rng, dtype, channels, alpha=None):
    """A few colours, made of few sample values so that distances tie. With alpha, some are transparent."""
    dtype = np.dtype(dtype)
    if dtype.kind == "u":
        white = np.iinfo(dtype).max
        samples = np.array([0, white, *rng.integers(white, size=3)], dtype)
    else:
        samples = np.array([0, 1, *rng.integers(257, size=3) / 256]).astype(dtype)
    colours = rng.choice(samples, (rng.integers(2, 12), channels))
    if channels in (2, 4) and alpha is not False:
        colours[rng.random(len(colours)) < 0.3, -1] = 0
    image = colours[blotches(rng, len(colours))]
    return image[..., 0] if channels == 1 else image


def despeckle_settings(rng):
    return {
        "level": int(rng.integers(1, 7)),
        "adaptive_tightness": rng.choice([0, 0, 0.3, 2]),
        "noise_removal": rng.choice([1, 1, 0.6, 0.2]),
        "connectivity": rng.choice([4, 8]),
    }
