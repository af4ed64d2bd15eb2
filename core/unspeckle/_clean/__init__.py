"""Clean Up Specks: candidates, views of them, a learned judge, a threshold, and repainting."""

from unspeckle._clean.cleaning import clean, find_specks, remove_specks
from unspeckle._clean.repaint import Repairs, apply_repairs
from unspeckle._clean.search import Search
from unspeckle._clean.table import LARGEST_CANDIDATE, decide, doubt, is_doubtful

__all__ = [
    "LARGEST_CANDIDATE",
    "Repairs",
    "Search",
    "apply_repairs",
    "clean",
    "decide",
    "doubt",
    "find_specks",
    "is_doubtful",
    "remove_specks",
]
