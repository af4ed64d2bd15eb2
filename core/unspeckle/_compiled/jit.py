"""The decorators that compile every kernel.

Kernels cannot allocate: callers pass in results and scratch space. That spares inner loops all
reference counting. Each combination of argument types is compiled apart, writable and read-only
arrays included, so pass the caller's pixels through `frozen` and numbers as plain `int` or `float`.

With NUMBA_DISABLE_JIT=1 they run as Python, for debugging. So that they do the same there, write `not`
rather than `~` on a bool, and mask a number to fit before you cast it, as in `np.uint8(number & 255)`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from unspeckle._compiled.cache import KernelCache
from unspeckle._compiled.interpreted import interpret
from unspeckle.arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(vars(numba.config)["DISABLE_JIT"])
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    if INTERPRETED:
        return cast(Function, interpret(function))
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
