"""Takes checked values out of a request's header."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.checks import MAX_PIXELS, MAX_SIDE

_Checked = TypeVar("_Checked")
Header = dict[str, Any]

# Well above the dialog's highest zoom on the finest screen.
MAX_SCALE = 64
# babl's names for the types of samples.
SAMPLES = {"u8": "u1", "u16": "u2", "u32": "u4", "half": "f2", "float": "f4", "double": "f8"}


def field(request: Header, name: str, kind: type[_Checked]) -> _Checked:
    value = request.get(name)
    if type(value) is not kind:
        raise ValueError(f"the request needs {name!r}, of type {kind.__name__}")
    return value


def one_of(request: Header, name: str, options: Mapping[str, _Checked]) -> _Checked:
    if (value := field(request, name, str)) not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}")
    return options[value]


def number(request: Header, name: str, lowest: int, highest: int) -> int:
    if not lowest <= (value := field(request, name, int)) <= highest:
        raise ValueError(f"{name} must be from {lowest} to {highest}")
    return value


def numbers(request: Header, name: str, lowest: int, highest: int) -> list[int]:
    return [number({name: value}, name, lowest, highest) for value in field(request, name, list)]


def zoom(request: Header, name: str) -> float:
    if not 1 / MAX_SIDE <= (value := field(request, name, float)) <= MAX_SCALE:
        raise ValueError(f"{name} must be above 0 and at most {MAX_SCALE}")
    return value


def coordinates(request: Header, name: str, count: int) -> list[float]:
    values = field(request, name, list)
    if len(values) != count or not all(type(value) is float and abs(value) < 1e12 for value in values):
        raise ValueError(f"{name} must be {count} coordinates")
    return values


def shape(request: Header) -> tuple[int, int]:
    height, width = (number(request, name, 1, MAX_PIXELS) for name in ("height", "width"))
    if height * width > MAX_PIXELS:
        raise ValueError(f"the picture has more than {MAX_PIXELS:,} pixels")
    return height, width


def samples(request: Header, payload: bytes, channels: int = 1) -> NDArray[Any]:
    """The payload as (H, W), or as (H, W, channels) if there are several."""
    height, width = shape(request)
    dtype = np.dtype(one_of(request, "sample", SAMPLES))
    if len(payload) != (size := height * width * channels * dtype.itemsize):
        raise ValueError(f"expected {size} bytes of pixels, not {len(payload)}")
    return np.frombuffer(payload, dtype).reshape(
        (height, width, channels) if channels > 1 else (height, width)
    )
