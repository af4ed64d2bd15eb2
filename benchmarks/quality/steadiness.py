"""Whether a margin, or taking the negative, changes how many specks go."""

import numpy as np
from PIL import Image

from benchmarks.speed.measure import row, start_table
from unspeckle import find_specks


def _count(page):
    return int(find_specks(page)["remove"].sum())


def report(data, work):
    paths = [
        *data.glob("pages/*"),
        *data.glob("scans/*"),
        *data.glob("books/*.tif"),
        *data.glob("documents/*.noisy.png"),
    ]
    changes = {"A margin of 1, 2 or 5 pixels": [], "The negative": []}
    for path in sorted(paths):
        page = np.array(Image.open(path).convert("L"))
        if (count := _count(page)) >= 30:
            margins = [np.pad(page, width, constant_values=int(np.median(page))) for width in (1, 2, 5)]
            for found, variants in zip(changes.values(), (margins, [~page]), strict=True):
                found.append(max(abs(_count(variant) / count - 1) for variant in variants))
    start_table(
        "Change in the count of specks, on real pages with 30 or more",
        "",
        "Pages",
        "Median",
        "Worst",
        "Over 10%",
    )
    for name, found in changes.items():
        row(
            name,
            len(found),
            f"{np.median(found):.1%}",
            f"{max(found):.1%}",
            sum(change >= 0.1 for change in found),
        )
