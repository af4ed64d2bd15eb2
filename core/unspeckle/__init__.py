"""Remove specks and holes from scans, line art, flat-colour art and masks.

Names load on first use, so that importing the package costs neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unspeckle.files.process import filter_file as filter_file
    from unspeckle.filters.clean import clean as clean
    from unspeckle.filters.despeckle import despeckle as despeckle

_MODULES = {
    "clean": "filters.clean",
    "filter_file": "files.process",
    "despeckle": "filters.despeckle",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
