"""The decorators that compile every kernel.

Kernels cannot allocate: callers pass in results and scratch space. That spares inner loops all
reference counting. Each combination of argument types is compiled apart, writable and read-only
arrays included, so pass the caller's pixels through `frozen` and numbers as plain `int` or `float`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from unspeckle._compiled.cache import KernelCache
from unspeckle.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function into the kernels that call it. Python must not call it."""
    return cast(Function, numba.njit(forceinline=True, **_INNER_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Like `inline`, for a function too large to copy to each place that calls it."""
    return cast(Function, numba.njit(**_INNER_OPTIONS)(function))


def frozen(array: Array) -> Array:
    """Return a read-only view, so that writable and read-only input share one compiled kernel."""
    view = array.view()
    view.setflags(write=False)
    return view
