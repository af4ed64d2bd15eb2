"""Real documents with ground truth, from `documents/` and `documents-extra/` of the data folder."""

import functools
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from training.scanner import sauvola

# Collections that the weights never see.
HELD_OUT = ("dibco2011", "nabuco")


class Document(NamedTuple):
    scan: np.ndarray
    # True on ink.
    truth: np.ndarray


@functools.cache
def list_documents(data, held_out=False):
    paths = sorted(data.glob("documents*/*.scan.*"))
    return [path for path in paths if path.name.startswith(HELD_OUT) == held_out]


@functools.cache
def read_document(path):
    truth = path.with_name(path.name.split(".")[0] + ".truth.png")
    return Document(np.array(Image.open(path).convert("L")), np.array(Image.open(truth).convert("L")) < 128)


@functools.cache
def real_dirt(path):
    """Flag the small blobs of the thresholded scan that hold no true ink."""
    scan, truth = read_document(path)
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats((~sauvola(scan)).view(np.uint8))
    is_dirt = (statistics[:, cv2.CC_STAT_AREA] <= 80) & (
        np.bincount(numbers[truth], minlength=len(statistics)) == 0
    )
    is_dirt[0] = False
    return is_dirt[numbers]
