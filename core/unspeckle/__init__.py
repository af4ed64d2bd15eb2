"""Remove specks and holes from scans, line art, flat-colour art and masks.

Names load on first use, so that importing the package costs neither NumPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unspeckle._clean import clean as clean
    from unspeckle._despeckle.despeckle import despeckle as despeckle
    from unspeckle._mask.denoise import denoise_mask as denoise_mask
    from unspeckle._mask.denoise import height_field as height_field
    from unspeckle._mask.denoise import remove_holes as remove_holes
    from unspeckle._mask.denoise import remove_spots as remove_spots
    from unspeckle._mask.selection import clean_selection as clean_selection
    from unspeckle._mask.tuning import tune_mask as tune_mask
    from unspeckle.files.filter_file import filter_file as filter_file

_MODULES = {
    "clean": "_clean",
    "filter_file": "files.filter_file",
    "clean_selection": "_mask.selection",
    "denoise_mask": "_mask.denoise",
    "despeckle": "_despeckle.despeckle",
    "height_field": "_mask.denoise",
    "remove_holes": "_mask.denoise",
    "remove_spots": "_mask.denoise",
    "tune_mask": "_mask.tuning",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
