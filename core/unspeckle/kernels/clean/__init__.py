"""The kernels of Clean Up Specks."""
