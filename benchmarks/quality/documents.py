"""Real documents from the collections that the weights never saw."""

import cv2
import numpy as np

from benchmarks.quality.scores import METHODS, as_page, dirt_left, marks_lost, mean_left, pooled
from benchmarks.speed.measure import row, start_table
from training.documents import list_documents, read_document
from training.scanner import sauvola

# Dust is planted in windows of this radius, which do not overlap.
_WINDOW = 6
_DISTANCE = np.hypot(*np.mgrid[-_WINDOW : _WINDOW + 1, -_WINDOW : _WINDOW + 1])


def plant_dust(scan, bare, random):
    """Return the scan with up to 150 soft discs on `bare` pixels, and the window around each."""
    dusty, taken, windows = scan.astype(float), np.zeros(scan.shape, bool), []
    for y, x in random.choice(np.argwhere(bare[_WINDOW:-_WINDOW, _WINDOW:-_WINDOW]), 150):
        window = np.s_[y : y + len(_DISTANCE), x : x + len(_DISTANCE)]
        if not taken[window].any():
            taken[window] = True
            dusty[window] *= 1 - random.uniform(0.6, 0.95) * (random.uniform(1, 2) + 0.5 - _DISTANCE).clip(
                0, 1
            )
            windows.append(window)
    return np.rint(dusty).astype(np.uint8), windows


def score(documents, method):
    random = np.random.default_rng(0)
    spotless, lost, left, grey, gone = [], [], [], [], []
    for scan, truth in documents:
        spotless.append(marks_lost(truth, truth, as_page(truth), method(as_page(truth))))
        noisy = ~sauvola(scan)
        result = method(as_page(noisy))
        lost.append(marks_lost(truth, noisy, as_page(noisy), result))
        left.append(dirt_left(noisy, truth, result))
        grey.append(marks_lost(truth, truth, scan, method(scan)))
        bare = (
            cv2.distanceTransform((~(truth | noisy)).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > 8
        )
        dusty, windows = plant_dust(scan, bare, random)
        before, after = (np.abs(picture.astype(int) - scan) for picture in (dusty, method(dusty)))
        gone += [after[window].sum() <= before[window].sum() / 4 for window in windows]
    return pooled(spotless), pooled(lost), mean_left(left), pooled(grey), f"{np.mean(gone):.1%}"


def report(data, work):
    documents = [read_document(path) for path in list_documents(data, held_out=True)]
    columns = "Spotless: lost", "Thresholded: lost", "Thresholded: dirt left", "Grey: lost", "Grey: dust gone"
    start_table(f"{len(documents)} real documents", "Method", *columns)
    for name, method in METHODS.items():
        row(name, *score(documents, method))
