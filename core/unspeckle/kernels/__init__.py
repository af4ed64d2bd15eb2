"""Numba kernels: plain arrays in and out, with no checks."""
