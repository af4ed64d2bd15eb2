"""Score `clean` beside its peers: python -m benchmarks.quality DATA_FOLDER"""

import functools
import itertools
import sys
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from unspeckle import clean
from unspeckle._clean.rules import Rules
from unspeckle._clean.specks import remove_specks
from unspeckle._mask.scores import score_masks
from unspeckle._picture.checks import check_picture

GOAL_LEFT, GOAL_LOST = 0.10, 0.01
CANDIDATES = {
    "smallest_dot": (0.5, 0.7, 0.9),
    "largest_speck": (4.0, 6.0, 9.0),
    "reach": (1.5, 2.0, 2.5),
    "thinnest_stroke": (0.5, 0.6, 0.7),
    "explained": (0.7, 1.0, 1.4),
}
# Dust is planted in windows of this radius, which do not overlap.
WINDOW = 6
DISTANCE = np.hypot(*np.mgrid[-WINDOW : WINDOW + 1, -WINDOW : WINDOW + 1])


class Document(NamedTuple):
    collection: str
    scan: np.ndarray
    # True on ink.
    noisy: np.ndarray
    truth: np.ndarray
    # Each pixel's number as dirt and as a mark, or 0.
    dirt: np.ndarray
    marks: np.ndarray


class Tally(NamedTuple):
    dirt: int
    left: int
    marks: int
    lost: int
    f_measure: float
    f_gain: float


def label(ink):
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    return numbers, statistics[:, cv2.CC_STAT_AREA]


def read_document(path):
    scan, noisy, truth = (
        np.array(Image.open(str(path).replace(".scan.", kind)).convert("L"))
        for kind in (".scan.", ".noisy.", ".truth.")
    )
    noisy, truth = noisy < 128, truth < 128
    blobs, areas = label(noisy)
    is_dirt = (areas <= 200) & (np.bincount(blobs[truth], minlength=len(areas)) == 0)
    marks, areas = label(truth)
    is_mark = (areas >= 6) & (areas <= 200) & (2 * np.bincount(marks[noisy], minlength=len(areas)) >= areas)
    return Document(
        path.name.split("-")[0], scan, noisy, truth, blobs * is_dirt[blobs], marks * is_mark[marks]
    )


def count_blobs(numbers):
    return np.count_nonzero(np.bincount(numbers, minlength=1)[1:])


def tally(document, method):
    ink = method(document.noisy)
    before, after = (score_masks([mask], [document.truth]).f_measure for mask in (document.noisy, ink))
    dirt, marks = (count_blobs(numbers[document.noisy]) for numbers in (document.dirt, document.marks))
    kept = count_blobs(document.marks[ink])
    return Tally(dirt, count_blobs(document.dirt[ink]), marks, marks - kept, after, after - before)


def pool(tallies):
    """The shares of dirt left and marks lost, the mean F-measure, and its worst change."""
    columns = Tally(*np.transpose(tallies))
    left, lost = columns.left.sum() / columns.dirt.sum(), columns.lost.sum() / columns.marks.sum()
    return left, lost, columns.f_measure.mean(), columns.f_gain.min()


def format_scores(tallies):
    return "{:.1%} | {:.2%} | {:.3f} | {:+.3f}".format(*pool(tallies))


def by_area(ink, largest):
    numbers, areas = label(ink)
    return ink & (areas > largest)[numbers]


def by_stroke_width(ink, factor):
    """The width is twice the median of the distance transform's ridge in blobs of over 60 pixels."""
    depth = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 5)
    ridge = by_area(ink, 60) & (depth >= cv2.dilate(depth, np.ones((3, 3))))
    return by_area(ink, factor * (2 * np.median(depth[ridge])) ** 2)


def by_rules(ink, rules):
    return remove_specks(check_picture(ink), rules)[..., 0]


METHODS = {
    "nothing": lambda ink: ink,
    "median 3 x 3": lambda ink: cv2.medianBlur(ink.view(np.uint8), 3) > 0,
    **{f"area up to {size} px": functools.partial(by_area, largest=size) for size in (4, 8, 16)},
    **{f"area up to {k} x (stroke width)²": functools.partial(by_stroke_width, factor=k) for k in (0.6, 1.0)},
    **{f"`clean`, strength {k}": functools.partial(clean, strength=k) for k in (0.5, 2)},
    "**`clean`**": clean,
}


def print_documents(documents):
    print("| Method | Dirt left | Marks lost | Mean F | Worst change of F |\n| --- | --- | --- | --- | --- |")
    for name, method in METHODS.items():
        print(f"| {name} | {format_scores([tally(document, method) for document in documents])} |")


def print_left_out(documents):
    """Fit the rules on all collections but one, and score them on that one."""
    tallies = {}
    for values in itertools.product(*CANDIDATES.values()):
        method = functools.partial(by_rules, rules=Rules(**dict(zip(CANDIDATES, values, strict=True))))
        tallies[values] = np.array([tally(document, method) for document in documents])
    collections = np.array([document.collection for document in documents])
    print(f"\nFitted, in this order: {', '.join(CANDIDATES)}\n")
    print("| Left out | Fitted on the rest | Dirt left | Marks lost | Mean F | Worst change of F |")
    print("| --- " * 6 + "|")
    unseen = []
    for collection in np.unique(collections):
        costs = {}
        for values, rows in tallies.items():
            left, lost, *_ = pool(rows[collections != collection])
            costs[values] = left / GOAL_LEFT + lost / GOAL_LOST
        best = min(costs, key=costs.get)
        rows = tallies[best][collections == collection]
        unseen.extend(rows)
        print(f"| {collection} | {', '.join(map(str, best))} | {format_scores(rows)} |")
    print(f"| pooled | | {format_scores(unseen)} |")


def disc(radius):
    return (radius + 0.5 - DISTANCE).clip(0, 1)


def blurred_disc(radius):
    return cv2.GaussianBlur(disc(radius), (0, 0), 0.7)


def plant_dust(scan, bare, profile, random):
    """Return the scan with up to 150 specks on `bare` pixels, and the window around each."""
    dusty, taken, windows = scan.astype(float), np.zeros(scan.shape, bool), []
    for y, x in random.choice(np.argwhere(bare[WINDOW:-WINDOW, WINDOW:-WINDOW]), 150):
        window = np.s_[y : y + len(DISTANCE), x : x + len(DISTANCE)]
        if not taken[window].any():
            taken[window] = True
            dusty[window] *= 1 - random.uniform(0.6, 0.95) * profile(random.uniform(1, 2))
            windows.append(window)
    return np.rint(dusty).astype(np.uint8), windows


def score_dust(documents, method, profile, stains_too):
    random = np.random.default_rng(0)
    specks, ink, pixels = [], [], []
    for document in documents:
        paper = ~(document.truth | document.noisy) if not stains_too else ~document.truth
        bare = cv2.distanceTransform(paper.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > 8
        dusty, windows = plant_dust(document.scan, bare, profile, random)
        result = method(dusty)
        before, after = (np.abs(picture.astype(int) - document.scan) for picture in (dusty, result))
        specks += [[(after[w] ** k).sum() <= (before[w] ** k).sum() / 4 for k in (1, 2)] for w in windows]
        ink.append((result != dusty)[document.truth])
        pixels.append((result != dusty).ravel())
    return *np.mean(specks, axis=0), np.concatenate(ink).mean(), np.concatenate(pixels).mean()


def print_dust(documents):
    print("\n| Method | Dust | Specks gone | By squared error | Ink changed | All pixels changed |")
    print("| --- " * 6 + "|")
    for name, method, dust, profile, stains_too in (
        ("median 3 x 3", lambda scan: cv2.medianBlur(scan, 3), "on bare paper", disc, False),
        ("median 7 x 7", lambda scan: cv2.medianBlur(scan, 7), "on bare paper", disc, False),
        ("**`clean`**", clean, "on bare paper", disc, False),
        ("`clean`", clean, "blurred, on bare paper", blurred_disc, False),
        ("`clean`", clean, "on stains and show-through too", disc, True),
    ):
        scores = score_dust(documents, method, profile, stains_too)
        print("| {} | {} | {:.1%} | {:.1%} | {:.2%} | {:.2%} |".format(name, dust, *scores))


def main(data):
    documents = [read_document(path) for path in sorted(Path(data, "documents").glob("*.scan.png"))]
    print_documents(documents)
    print_dust(documents)
    print_left_out(documents)


if __name__ == "__main__":
    main(sys.argv[1])
