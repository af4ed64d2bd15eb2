"""What the GIMP 2.10 host uses of gimpfu."""

from collections.abc import Callable
from typing import Any

PF_DRAWABLE: int
PF_IMAGE: int
PF_RADIO: int
PF_SLIDER: int
PF_SPINNER: int
PF_TOGGLE: int

ALPHA_CHANNEL: int
BLUE_CHANNEL: int
GRAY_CHANNEL: int
GREEN_CHANNEL: int
INDEXED_CHANNEL: int
RED_CHANNEL: int

ADD_MASK_WHITE: int
LAYER_MODE_ERASE: int
LAYER_MODE_NORMAL: int
LAYER_MODE_NORMAL_LEGACY: int
MASK_DISCARD: int

class CancelError(RuntimeError): ...

def main() -> None: ...
def register(
    proc_name: str,
    blurb: str,
    help: str,
    author: str,
    copyright: str,
    date: str,
    label: str,
    imagetypes: str,
    params: list[tuple[Any, ...]],
    results: list[tuple[Any, ...]],
    function: Callable[..., None],
    menu: str | None = None,
    on_run: Callable[[], None] | None = None,
) -> None: ...
