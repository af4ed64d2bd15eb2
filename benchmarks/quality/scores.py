"""Marks lost and dirt left, and the rivals. Pictures are 8-bit grey; masks are True on ink."""

import functools
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from unspeckle import clean


def label(ink):
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink).view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return numbers, areas


def as_page(ink):
    return np.uint8(255) * ~ink


def marks_lost(truth, present, before, after, least=6, most=200):
    """Return how many marks there are, and the areas of those of which over half became lighter."""
    numbers, areas = label(truth)
    shown = np.bincount(numbers[present], minlength=len(areas))
    is_mark = (areas >= least) & (areas <= most) & (2 * shown >= areas)
    lightened = np.bincount(numbers[present & (after.astype(int) - before > 20)], minlength=len(areas))
    return is_mark.sum(), areas[is_mark & (2 * lightened > shown)]


def dirt_left(noisy, truth, after):
    """Return how many blobs hold no true ink, and how many of those still have a dark pixel."""
    numbers, areas = label(noisy)
    is_dirt = (areas > 0) & (areas <= 200) & (np.bincount(numbers[truth], minlength=len(areas)) == 0)
    return is_dirt.sum(), (is_dirt & (np.bincount(numbers[after < 128], minlength=len(areas)) > 0)).sum()


def pooled(losses):
    marks, lost = sum(count for count, _ in losses), sum(len(areas) for _, areas in losses)
    return f"{lost / marks:.2%} ({lost} of {marks:,})"


def mean_left(counts):
    return f"{np.mean([left / dirt for dirt, left in counts if dirt >= 10]):.1%}"


def by_area(page, largest):
    numbers, areas = label(page < 128)
    return np.where(((areas > 0) & (areas <= largest))[numbers], np.uint8(np.median(page)), page)


def median(page):
    return cv2.medianBlur(page, 3)


def unpaper(page):
    """Its noise filter, and nothing else."""
    others = (
        "blackfilter blurfilter grayfilter mask-scan mask-center deskew wipe border border-scan border-align"
    )
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "in.pgm"), Path(folder, "out.pgm")
        Image.fromarray(page).save(given)
        options = [f"--no-{name}" for name in others.split()]
        subprocess.run(
            ["unpaper", "--layout", "none", *options, given, result], check=True, capture_output=True
        )
        return np.array(Image.open(result).convert("L"))


METHODS = {
    "**`clean`**": clean,
    **{f"`clean`, strength {k}": functools.partial(clean, strength=k) for k in (0.5, 2)},
    **{f"area up to {size} px": functools.partial(by_area, largest=size) for size in (4, 8)},
    "unpaper's noise filter": unpaper,
}
