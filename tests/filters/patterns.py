"""Square bool patterns that are hard on region and run algorithms."""

import numpy as np


def checkerboard(side):
    return np.add.outer(np.arange(side), np.arange(side)) % 2 == 0


def comb(side):
    """Teeth that turn out to be one region only in the last row."""
    pattern = np.zeros((side, side), bool)
    pattern[:, ::2] = pattern[-1] = True
    return pattern


def spiral(side):
    """One line, a pixel wide, wound up from the top left corner."""
    inset = np.minimum(np.arange(side), np.arange(side)[::-1])
    pattern = np.minimum.outer(inset, inset) % 2 == 0
    diagonal = np.arange((side - 1) // 2)
    pattern[diagonal + 1, diagonal] ^= True
    return pattern
