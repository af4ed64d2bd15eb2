"""Weigh a filter's memory, for the tests and the benchmark."""

import tracemalloc


def extra_bytes_per_pixel(function, image, **settings):
    """The peak of all that a filter allocates, touched or not, less its result."""
    function(image[:9, :9], **settings)  # Loading the kernels is no part of it.
    tracemalloc.start()
    result = function(image, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - result.nbytes) / (image.shape[0] * image.shape[1])
