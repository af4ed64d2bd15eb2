"""Generated pictures whose dirt is known: scans, born-digital pages and art."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from training import dirt, pictures
from training.documents import list_documents, real_dirt
from training.pages import make_exercise, make_page
from training.scanner import Scanner, resample

# Kinds of picture that never have dirt, with their shares.
ART = {"photograph": 8, "halftone": 5, "pixel art": 7, "dithered": 2.5, "sky": 1.5}


class Scene(NamedTuple):
    kind: str
    picture: np.ndarray
    # The pixels that a dark blob, and a light one, may not hold and still be dirt.
    meant_dark: np.ndarray | None = None
    meant_light: np.ndarray | None = None
    # The picture without its planted dirt. A blob that is not there is dirt, whatever the two above say.
    spotless: np.ndarray | None = None
    # Whether its negative is as likely a picture as it is.
    reversible: bool = True
    # Whether it may have light dirt. If not, a new light blob is the halo of a dark one.
    salted: bool = True
    # The tones, from 0 to 1, that a threshold was put to.
    ideal: np.ndarray | None = None


def soiled(chance, data, page, dpi, scanner, kind):
    """Scan a page, mostly with dirt on it."""
    spotless = picture = scanner.scan(page)
    light = 0
    if chance.odds(0.62):
        dark, light = dirt.soil(
            chance, page, dpi, lambda chance: real_dirt(chance.choice(list_documents(data)))
        )
        if chance.odds(0.3):
            # Dirt from the sensor or the line is not blurred with the page.
            picture = (spotless * (1 - dark) + (255 - spotless) * light).clip(0, 255).astype(np.uint8)
            picture = np.uint8(255) * (picture > 127) if scanner.bilevel else picture
        else:
            picture = scanner.scan((page + (1 - page) * light) * (1 - dark))
    writes = bool(page.std() > 0.02)
    if not scanner.bilevel:
        return Scene(kind + " grey", picture, spotless=spotless, reversible=writes, salted=np.any(light))
    # What the threshold makes of grain on any even ground is dirt too.
    ideal, around = scanner.focus(page), np.ones((9, 9), np.uint8)
    meant = ideal < cv2.dilate(ideal, around) - 0.06, ideal > cv2.erode(ideal, around) + 0.08
    return Scene(kind + " bilevel", picture, *meant, spotless, writes, ideal=ideal)


def with_snippets(chance, scene):
    """Yield the scene, and now and then a small cutting of it, as people make to try a filter."""
    yield scene
    if (
        scene.kind not in ART
        and "document" not in scene.kind
        and scene.picture.ndim == 2
        and chance.odds(0.15)
    ):
        sides = int(chance.scale(50, 300)), int(chance.scale(90, 450))
        starts = (
            chance.randint(0, max(have - side, 0))
            for have, side in zip(scene.picture.shape, sides, strict=False)
        )
        box = tuple(slice(start, start + side) for start, side in zip(starts, sides, strict=True))
        cut = Scene(*(each[box].copy() if isinstance(each, np.ndarray) else each for each in scene))
        yield cut._replace(kind="snippet")


def scans(chance, material, data):
    dpi = chance.choice([400, 500, 600, 600, 600, 800, 1200]) * chance.uniform(0.9, 1.1)
    page = make_page(chance, material, chance.randint(1700, 2800), chance.randint(1400, 2400), dpi)
    for _ in range(4):
        zoom = 1 / chance.choice([2, 2, 2, 2, 3, 3, 4, 4, 6 if dpi > 500 else 5])
        perfect = chance.odds(0.3)
        tones = resample(chance, page, zoom, straight=perfect)
        scanner = Scanner(chance, tones, perfect=perfect, bilevel=chance.odds(0.55))
        yield soiled(chance, data, tones, dpi * zoom, scanner, "scan")


def digital_pages(chance, material, data):
    """Drawn at their own resolution, so that hinting, dithering and one-pixel dots stay crisp."""
    dpi = chance.choice([75, 96, 100, 120, 150, 150, 200, 200, 300, 300, 300, 600])
    width, height = (int(min(dpi * chance.uniform(3, 7), chance.uniform(1000, 1600))) for _ in range(2))
    page = make_page(chance, material, width, height, dpi)
    for bilevel in True, False, chance.odds(0.7):
        tones = resample(chance, page, 1, straight=True)
        yield soiled(
            chance, data, tones, dpi, Scanner(chance, tones, perfect=True, bilevel=bilevel), "digital"
        )


def exercises(chance, material, data):
    """Small pages are quick to make, so the hard kinds can come in many more variations."""
    for _ in range(5):
        dpi, zoom = chance.choice([100, 150, 150, 200, 300, 300, 300, 600]), chance.choice([1, 1 / 2])
        tones = resample(chance, make_exercise(chance, material, dpi / zoom), zoom, straight=True)
        for bilevel in True, chance.odds(0.1):
            scanner = Scanner(chance, tones, perfect=chance.odds(0.75), bilevel=bilevel)
            yield soiled(chance, data, tones, dpi, scanner, "exercise")


def art(chance, material, data):
    for _ in range(5):
        kind = chance.weighted({**ART, "drawing": 5})
        if kind == "pixel art":
            tones = pictures.pixel_art(chance, material)
        elif kind == "sky":
            tones = pictures.night_sky(chance)
        elif kind == "drawing" or (kind == "dithered" and chance.odds(0.4)):
            tones = pictures.flattened(pictures.drawing(chance, material, chance.scale(100, 900)))
        else:
            tones = pictures.photograph(chance, material)
        if kind == "dithered":
            colours = Image.fromarray(tones).convert("RGB").quantize(chance.choice([2, 3, 4, 8]))
            tones = np.asarray(Image.fromarray(tones).convert("RGB").quantize(palette=colours).convert("L"))
        if kind == "halftone":
            tones = pictures.scanned_halftone(chance, tones)
        if kind == "drawing" and max(tones.shape) > 350:
            page = tones / np.float32(255)
            scanner = Scanner(chance, page, perfect=chance.odds(0.7), bilevel=chance.odds(0.25))
            yield soiled(chance, data, page, 150, scanner, kind)
        else:
            yield Scene(kind, tones, spotless=tones, reversible=kind != "sky")
