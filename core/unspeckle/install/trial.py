"""Cleaning a generated scan the way GIMP would, through the worker."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from unspeckle.parameters import CLEAN
from unspeckle.sample import make_sample
from unspeckle_hosts.client import Failure, Worker
from unspeckle_hosts.host import describe_picture

Grey = NDArray[np.uint8]
# Long enough for a slow machine to compile the filter, if that is still to do.
ANSWER_SECONDS = 300


def clean_sample(launcher: Sequence[str] = ()) -> tuple[Grey, Grey]:
    """Return the sample before and after Clean Up Specks, or raise a Failure. See `Worker` for `launcher`."""
    before = make_sample()
    worker = Worker(sys.executable, timeout=ANSWER_SECONDS, launcher=launcher)
    try:
        worker.load(describe_picture(before.shape[::-1], (0, 0), 1, "u8"), [before.tobytes()])
        _, pixels = worker.apply(CLEAN.name, {})
    finally:
        worker.close()
    if not pixels:
        raise Failure("It left the sample's specks in place.")
    return before, np.frombuffer(pixels, np.uint8).reshape(before.shape)


def save_comparison(before: Grey, after: Grey, path: Path) -> None:
    """Save the two side by side."""
    framed = [ImageOps.expand(Image.fromarray(picture), border=8, fill=96) for picture in (before, after)]
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.hstack([np.asarray(picture) for picture in framed])).save(path)
