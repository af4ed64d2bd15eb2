"""Every dtype and option against its plainest neighbour, and many frames on two threads."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.speed.inputs import grey_page, read_all, read_masks, read_pages, tiled
from benchmarks.speed.measure import race, row, start_table
from unspeckle import clean, denoise_mask, despeckle, height_field


def _encodings(image):
    """Yield an 8-bit picture in other types, each as (name, pixels, keywords)."""
    yield "uint16", image.astype(np.uint16) * 257, {}
    yield "uint32", image.astype(np.uint32) * 0x01010101, {}
    for dtype in "float16", "float32", "float64":
        yield dtype, (image / 255).astype(dtype), {}
    yield "linear uint8", image, {"linear": True}
    yield "linear float32", (image / 255).astype("float32") ** 2, {"linear": True}
    opaque = np.full(image.shape[:2], 255, np.uint8)
    yield "alpha", np.dstack([image, opaque]), {}
    yield (
        "where",
        image,
        {"where": np.broadcast_to(np.arange(image.shape[1]) < image.shape[1] // 2, opaque.shape)},
    )
    if image.ndim == 2:
        yield "RGB", np.dstack([image] * 3), {}
        yield "palette", image, {"palette": np.arange(256).repeat(3).reshape(256, 3)}
    else:
        yield "CMYK", np.dstack([~image, ~opaque]), {"alpha": False}


def corners(data):
    page = read_pages(data)["article-g4"] * np.uint8(255)
    art = read_all(data / "art", "RGB")
    mask = tiled(read_masks(data)["highway-vibe"], (1080, 1920))
    merges = [{"connectivity": 4}, {"labels": True}, {"adaptive_tightness": 1}, {"level": 20}]
    films = [{"border": "closed"}, {"level": 20}, {"hole_threshold": -1000}, {"spot_threshold": -1000}]
    jobs = [
        ("despeckle, a page", despeckle, page, merges),
        ("despeckle, a map", despeckle, art["map-baiona"], merges),
        ("despeckle, a photograph", despeckle, art["photo-coffee"], merges),
        ("denoise_mask, 1080p", denoise_mask, mask, films),
        ("clean, a bilevel page", clean, page, [{"strength": 3}]),
        ("clean, a grey page", clean, grey_page(data), [{"strength": 3}]),
    ]
    start_table("Corners: time over that of 8 bits at the defaults", "Job", "8 bits, ms", "Others")
    for title, function, image, options in jobs:
        cases = [*_encodings(image)]
        cases += [("{}={}".format(*next(iter(settings.items()))), image, settings) for settings in options]
        plain, *times = race(
            partial(function, image),
            *(partial(function, pixels, **settings) for _, pixels, settings in cases),
        )
        row(
            title,
            plain,
            ", ".join(f"{case[0]} {time / plain:.1f}" for case, time in zip(cases, times, strict=True)),
        )
    row("height_field, 1080p", *race(partial(height_field, mask)), "")


def threads(data):
    frames = [tiled(mask, (1080, 1920)) for mask in read_masks(data).values()] * 4
    pages = list(read_pages(data).values()) * 2
    start_table("Many frames", "Job", "One thread, ms", "Two threads, ms", "Gain")
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        for function, images in (denoise_mask, frames), (despeckle, pages), (clean, pages):
            alone, together = race(*(partial(_drain, pool, function, images) for pool in (one, two)), least=9)
            row(f"{function.__name__}, {len(images)} pictures", alone, together, alone / together)


def _drain(pool, function, images):
    return list(pool.map(lambda image: function(image).shape, images))
