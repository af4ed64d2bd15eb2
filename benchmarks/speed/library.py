"""The library against its peers."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.speed.inputs import read_all, read_masks, read_pages, tiled
from benchmarks.speed.measure import race, row, start_table, summarise
from tests.autotrace_peer import autotrace_despeckle
from tests.memory import extra_bytes_per_pixel
from unspeckle import clean, denoise_mask, despeckle

PAPER = {"level": 0, "border": "closed"}


def pages(data):
    start_table(
        "Bilevel pages against Leptonica's area filter",
        *("Page", "Leptonica 4, ms", "despeckle 4, ms", "Leptonica 8, ms", "despeckle 8, ms", "clean, ms"),
        "despeckle, bytes a pixel",
    )
    ratios = []
    for name, page in read_pages(data).items():
        with peers.leptonica_area_filter(~page, 4) as by_4, peers.leptonica_area_filter(~page, 8) as by_8:
            ours = partial(despeckle, page, level=5)
            times = race(by_4, partial(ours, connectivity=4), by_8, ours, partial(clean, page))
        ratios.append((times[0] / times[1], times[2] / times[3], min(times[0], times[2]) / times[4]))
        row(name, *times, extra_bytes_per_pixel(despeckle, page, level=5))
    for name, column in zip(["despeckle 4", "despeckle 8", "clean"], zip(*ratios, strict=True), strict=True):
        summarise(name, column)


def art(data):
    start_table(
        "Art as RGB, level 4, against AutoTrace",
        "Picture",
        "AutoTrace, ms",
        "despeckle 4, ms",
        "despeckle 8, ms",
    )
    ratios = []
    for name, image in read_all(data / "art", "RGB").items():
        ours = partial(despeckle, image, level=4)
        # AutoTrace's level 5 removes the sizes of our level 4.
        times = race(partial(autotrace_despeckle, image, 5), partial(ours, connectivity=4), ours)
        ratios.append((times[0] / times[1], times[0] / times[2]))
        row(name, *times)
    for name, column in zip(["despeckle 4", "despeckle 8"], zip(*ratios, strict=True), strict=True):
        summarise(name, column)


def paper(data):
    start_table("The paper's experiment at 1080p", "Mask", "OpenCV close + open, ms", "denoise_mask, ms")
    masks = {name: tiled(mask, (1080, 1920)) for name, mask in read_masks(data).items()}
    ratios = []
    for name, mask in masks.items():
        theirs, ours = race(
            partial(peers.close_and_open, mask), partial(denoise_mask, mask, **PAPER), seconds=0.2
        )
        ratios.append(theirs / ours)
        row(name, theirs, ours)
    summarise("Against OpenCV", ratios)
    densest = max(masks.values(), key=lambda mask: np.count_nonzero(np.diff(mask))) > 0
    assert (peers.numpy_paper_experiment(densest) == denoise_mask(densest, **PAPER)).all()
    theirs, ours = race(
        partial(peers.numpy_paper_experiment, densest), partial(denoise_mask, densest, **PAPER)
    )
    print(f"\nOn the densest: NumPy {theirs:,.0f} ms, denoise_mask {ours:.1f} ms, {theirs / ours:.0f}x.")


def masks(data):
    def opencv(mask):
        return peers.close_and_open(peers.opencv_area_filter(mask))

    for shape in (240, 320), (1080, 1920):
        title = f"Masks of {shape[1]} x {shape[0]} at the defaults"
        start_table(title, "Mask", "OpenCV area filter, close + open, ms", "denoise_mask, ms")
        ratios = []
        for name, frame in read_masks(data).items():
            mask = tiled(frame, shape)
            theirs, ours = race(partial(opencv, mask), partial(denoise_mask, mask), seconds=0.2)
            ratios.append(theirs / ours)
            row(name, theirs, ours)
        summarise("Against OpenCV", ratios)
