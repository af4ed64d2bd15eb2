"""Remove specks and holes from scans, line art, flat-colour art and masks.

Names load on first use, so that importing the package costs neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unspeckle.files.call import filter_file as filter_file
    from unspeckle.filters.clean import clean as clean
    from unspeckle.filters.despeckle import despeckle as despeckle
    from unspeckle.filters.height import denoise_mask as denoise_mask
    from unspeckle.filters.height import height_field as height_field
    from unspeckle.filters.height import remove_holes as remove_holes
    from unspeckle.filters.height import remove_spots as remove_spots
    from unspeckle.filters.selection import clean_selection as clean_selection
    from unspeckle.filters.tune import tune_mask as tune_mask

_MODULES = {
    "clean": "filters.clean",
    "filter_file": "files.call",
    "clean_selection": "filters.selection",
    "denoise_mask": "filters.height",
    "despeckle": "filters.despeckle",
    "height_field": "filters.height",
    "remove_holes": "filters.height",
    "remove_spots": "filters.height",
    "tune_mask": "filters.tune",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
