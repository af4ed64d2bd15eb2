"""Assertions on images that all tests share."""

import numpy as np


def assert_identical(actual, expected):
    """Same shape, same dtype and the same bits, those of NaNs and of minus zero included."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(actual, expected)
    assert actual.dtype == bool or actual.tobytes() == expected.tobytes()
