"""Takes checked values out of a request."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.checks import MAX_PIXELS

Kind = TypeVar("Kind")
Request = dict[str, Any]

# babl's names for the types of samples.
SAMPLES = {"u8": "u1", "u16": "u2", "u32": "u4", "half": "f2", "float": "f4", "double": "f8"}


def field(request: Request, name: str, kind: type[Kind]) -> Kind:
    value = request.get(name)
    if type(value) is not kind:
        raise ValueError(f"the request needs {name!r}, of type {kind.__name__}")
    return value


def one_of(request: Request, name: str, options: Mapping[str, Kind]) -> Kind:
    if (value := field(request, name, str)) not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}")
    return options[value]


def number(request: Request, name: str, lowest: int, highest: int) -> int:
    if not lowest <= (value := field(request, name, int)) <= highest:
        raise ValueError(f"{name} must be from {lowest} to {highest}")
    return value


def numbers(request: Request, name: str, highest: int) -> list[int]:
    return [number({name: value}, name, 0, highest) for value in field(request, name, list)]


def shape(request: Request) -> tuple[int, int]:
    height, width = (number(request, name, 1, MAX_PIXELS) for name in ("height", "width"))
    if height * width > MAX_PIXELS:
        raise ValueError(f"the picture has more than {MAX_PIXELS:,} pixels")
    return height, width


def samples(request: Request, payload: bytes, channels: int = 1) -> NDArray[Any]:
    """The payload as (H, W), or as (H, W, channels) if there are several."""
    height, width = shape(request)
    dtype = np.dtype(one_of(request, "sample", SAMPLES))
    if len(payload) != (size := height * width * channels * dtype.itemsize):
        raise ValueError(f"expected {size} bytes of pixels, not {len(payload)}")
    return np.frombuffer(payload, dtype).reshape(
        (height, width, channels) if channels > 1 else (height, width)
    )
