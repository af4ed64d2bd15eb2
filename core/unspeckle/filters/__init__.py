"""Filters: they check their input, convert it for the kernels and compose the result."""
