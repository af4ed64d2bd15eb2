"""Clean Up Specks: candidates, views of them, a learned judge, a threshold, and repainting."""

from unspeckle._clean.cleaning import clean, find_specks, remove_specks
from unspeckle._clean.repaint import apply_repairs
from unspeckle._clean.review import list_repairs, mark_specks, speck_at
from unspeckle._clean.table import LARGEST_CANDIDATE, decide, doubt, is_doubtful

__all__ = [
    "LARGEST_CANDIDATE",
    "apply_repairs",
    "clean",
    "decide",
    "doubt",
    "find_specks",
    "is_doubtful",
    "list_repairs",
    "mark_specks",
    "remove_specks",
    "speck_at",
]
