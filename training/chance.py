"""Seeded random choices, in the forms that the generator needs."""

import functools
import math
import random

import cv2
import numpy as np

_BANK = 2048


@functools.cache
def _noise_bank():
    return np.random.default_rng(0).standard_normal((_BANK, _BANK), np.float32)


class Chance(random.Random):
    def __init__(self, seed):
        super().__init__(str(seed))
        self.many = np.random.default_rng(self.getrandbits(63))

    def odds(self, probability):
        return self.random() < probability

    def scale(self, low, high):
        """A number whose logarithm is uniform."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def weighted(self, weights):
        return self.choices(list(weights), list(weights.values()))[0]

    def noise(self, shape, blur=0.0):
        """Gaussian noise of deviation 1. Cutting it from a bank is many times faster than drawing it."""
        tiled = (
            np.tile(_noise_bank(), [-(-n // _BANK) for n in shape]) if max(shape) > _BANK else _noise_bank()
        )
        top, left = (self.randint(0, tiled.shape[axis] - shape[axis]) for axis in (0, 1))
        noise = tiled[top : top + shape[0], left : left + shape[1]]
        if blur < 0.3:
            return noise
        noise = cv2.GaussianBlur(noise, (0, 0), blur)
        return noise / (noise[:64].std() + 1e-6)

    def field(self, shape, size):
        """Smooth noise of deviation about 1, with features of `size` pixels."""
        coarse = self.noise([int(n / size) + 2 for n in shape])
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)

    def ramp(self, shape):
        """From 0 to 1 along one side."""
        axis = self.randrange(2)
        steps = np.linspace(0, 1, shape[axis], dtype=np.float32)[:: self.choice([1, -1])]
        return np.broadcast_to(steps if axis else steps[:, None], shape)
