"""What all kernels share: Numba's set-up, bits, runs, regions and threads."""
