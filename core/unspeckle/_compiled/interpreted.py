"""Run kernels as plain Python, for NUMBA_DISABLE_JIT=1.

Compiled, integers widen to 64 bits and wrap round there. Python's never wrap, and NumPy's do so at their own
width. So kernels get arrays whose elements are integers of the first kind.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


class Int64(int):
    def __new__(cls, number: Any) -> "Int64":
        return super().__new__(cls, (int(number) + 2**63) % 2**64 - 2**63)


def _wrapping(operator: Callable[..., Any]) -> Callable[..., Any]:
    def operate(*operands: Any) -> Any:
        result = operator(*(int(each) if isinstance(each, np.integer) else each for each in operands))
        return result if result is NotImplemented else Int64(result)

    return operate


_BINARY = ("add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor")
for _name in ("neg", "invert", *_BINARY, *(f"r{name}" for name in _BINARY)):
    setattr(Int64, f"__{_name}__", _wrapping(getattr(int, f"__{_name}__")))


class _KernelArray(np.ndarray[Any, np.dtype[Any]]):
    def __getitem__(self, index: Any) -> Any:
        return _for_kernel(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        # From an array, NumPy keeps the low bits of what does not fit.
        value = np.array(int(Int64(value))) if isinstance(value, int) else value
        super().__setitem__(index, value._fields if isinstance(value, _KernelRecord) else value)


class _KernelRecord:
    """A row of a structured array. Its fields are both items and attributes."""

    _fields: Any

    def __init__(self, row: np.void) -> None:
        vars(self)["_fields"] = np.asarray(row).view(_KernelArray)

    def __getitem__(self, name: str) -> Any:
        field = self._fields[name]
        return field if field.ndim else field[()]

    def __setitem__(self, name: str, value: Any) -> None:
        self._fields[name] = value

    __getattr__, __setattr__ = __getitem__, __setitem__


def _for_kernel(value: Any) -> Any:
    if isinstance(value, np.void):
        return _KernelRecord(value)
    if isinstance(value, np.ndarray):
        return value.view(_KernelArray)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_for_kernel, value))
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return Int64(value) if isinstance(value, int | np.integer) else value


def interpret(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that gives what `function` would if it were compiled."""
    return functools.wraps(function)(lambda *given: _for_kernel(function(*map(_for_kernel, given))))
