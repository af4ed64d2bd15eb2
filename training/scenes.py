"""Pictures whose dirt is known: generated scans, real documents, art and cut-outs."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from training import dirt, pictures, writing
from training.documents import list_documents, read_document, real_dirt
from training.pages import make_page
from training.pen import Pen
from training.scanner import Scanner, compress, resample, sauvola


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


def make_scenes(chance, material, data):
    makers = {_scans: 46, _digital_pages: 18, _documents: 16, _art: 14, _cut_outs: 6}
    return chance.weighted(makers)(chance, material, data)


def _soiled(chance, data, page, dpi, scanner, kind):
    """Scan a page, mostly with dirt on it."""
    spotless = picture = scanner.scan(page)
    if chance.odds(0.66):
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
        return Scene(kind + " grey", picture, spotless=spotless, reversible=writes)
    # What the threshold makes of grain on bare paper, or in solid ink, is dirt too.
    ideal = scanner.focus(page)
    return Scene(kind + " bilevel", picture, ideal < 0.94, ideal > 0.06, spotless, writes)


def _scans(chance, material, data):
    dpi = chance.choice([400, 500, 600, 600, 600, 800, 1200]) * chance.uniform(0.9, 1.1)
    page = make_page(chance, material, chance.randint(1700, 2800), chance.randint(1400, 2400), dpi)
    for _ in range(4):
        zoom = 1 / chance.choice([2, 2, 2, 2, 3, 3, 4, 4, 6 if dpi > 500 else 5])
        perfect = chance.odds(0.3)
        tones = resample(chance, page, zoom, straight=perfect)
        scanner = Scanner(chance, tones, perfect=perfect, bilevel=chance.odds(0.55))
        yield _soiled(chance, data, tones, dpi * zoom, scanner, "scan")


def _digital_pages(chance, material, data):
    """Drawn at their own resolution, so that hinting, dithering and one-pixel dots stay crisp."""
    dpi = chance.choice([75, 96, 100, 120, 150, 150, 200, 200, 300, 300, 300, 600])
    width, height = (int(min(dpi * chance.uniform(3, 7), chance.uniform(1000, 1600))) for _ in range(2))
    page = make_page(chance, material, width, height, dpi)
    for bilevel in True, False, chance.odds(0.7):
        tones = resample(chance, page, 1, straight=True)
        yield _soiled(
            chance, data, tones, dpi, Scanner(chance, tones, perfect=True, bilevel=bilevel), "digital"
        )


def _documents(chance, material, data):
    paths = list_documents(data)
    collections = [path.name.split("-")[0] for path in paths]
    # Each collection gets its turn, and the contests, which are the most varied, get more.
    shares = [(2.5 if "dibco" in name else 1) / collections.count(name) ** 0.7 for name in collections]
    for path in chance.choices(paths, shares, k=4):
        scan, truth = read_document(path)
        both = pictures.crop(chance, np.dstack([scan, np.uint8(255) * truth]), 1400, 1100)
        zoom = chance.choice([1, chance.scale(0.6, 1.5)])
        both = (
            pictures.resized(both, both.shape[1] * zoom * chance.uniform(0.9, 1.1), len(both) * zoom)
            if zoom != 1
            else both
        )
        both = both[:, :: chance.choice([1, 1, -1])]
        scan, truth = np.ascontiguousarray(both[..., 0]), both[..., 1] > 127
        kind = chance.weighted({"thresholded": 13, "truth": 3, "grey": 4})
        if kind == "thresholded":
            scan = cv2.convertScaleAbs(scan + chance.choice([0, 0, 0, 4]) * chance.noise(scan.shape, 0.5))
            window, k = chance.choice([(25, 0.2), (chance.randrange(15, 61, 2), chance.uniform(0.08, 0.3))])
            paper = (
                sauvola(scan, window, k)
                if chance.odds(0.92)
                else scan > cv2.threshold(scan, 0, 1, cv2.THRESH_OTSU)[0]
            )
            yield Scene("document thresholded", np.uint8(255) * paper, truth, ~truth)
        elif kind == "truth":
            page = (~truth).astype(np.float32)
            if chance.odds(0.6):
                yield Scene("document truth", np.uint8(255) * ~truth, truth, ~truth)
            else:
                yield _soiled(
                    chance,
                    data,
                    page,
                    300,
                    Scanner(chance, page, perfect=True, bilevel=True),
                    "document truth",
                )
        else:
            distance = cv2.distanceTransform((~truth).view(np.uint8), cv2.DIST_L1, 3)
            dust = dirt.dust(
                chance,
                scan.shape,
                300,
                int(chance.scale(10, 400)) * chance.odds(0.7),
                free=distance > chance.choice([0, 8]),
                sizes=(0.12, 0.4),
            )
            dust = cv2.GaussianBlur(dust, (0, 0), chance.uniform(0.2, 0.8)) * chance.uniform(0.6, 1)
            yield Scene(
                "document grey", np.rint(scan * (1 - dust)).astype(np.uint8), distance < 3, None, scan
            )


def _art(chance, material, data):
    for _ in range(5):
        kind = chance.weighted({"photograph": 8, "pixel art": 5, "drawing": 5, "dithered": 2, "sky": 1.5})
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
        if kind == "drawing":
            page = tones / np.float32(255)
            scanner = Scanner(chance, page, perfect=chance.odds(0.7), bilevel=chance.odds(0.25))
            yield _soiled(chance, data, page, 150, scanner, kind)
        else:
            yield Scene(kind, tones, spotless=tones, reversible=kind != "sky")


def _cut_outs(chance, material, data):
    """Art on transparency: as drawn, with dust, or with its background deleted by colour."""
    for _ in range(5):
        kind = chance.weighted({"deleted": 5, "drawing": 2, "writing": 4, "sprite": 1})
        if kind == "writing" or (kind == "deleted" and chance.odds(0.2)):
            pen = Pen(
                chance, material, chance.randint(300, 1000), chance.randint(200, 700), chance.scale(1.3, 5)
            )
            ink = ~make_page(chance, material, pen.width, pen.height, 72 * pen.pt)
            if chance.odds(0.3):
                writing.mixed_sizes(pen)
                ink = ~pen.tones
            art = np.dstack([np.full_like(ink, chance.choice([0, 0, 0, 255, chance.randrange(200)])), ink])
        elif kind == "sprite":
            art = np.array(Image.open(chance.choice(material.sprites)).convert("RGBA").convert("LA"))[
                :400, :400
            ]
        else:
            art = np.array(pictures.drawing(chance, material, chance.scale(60, 700)).convert("LA"))
        art = np.pad(art, [[chance.choice([2, 10, 40])] * 2] * 2 + [[0, 0]])
        picture = art.copy()
        if kind == "deleted":
            paper = 255 if art[..., 0].max() < 255 or chance.odds(0.8) else chance.choice([0, 150])
            tones = compress(
                pictures.flattened(Image.fromarray(art).convert("RGBA"), paper), chance.randint(40, 92)
            )
            # Colour adds its own ringing to that of the tone.
            ringing = (
                cv2.blur(cv2.absdiff(tones, paper).clip(0, 8), (5, 5))
                * chance.uniform(0, 0.5)
                * chance.noise(tones.shape, 0.8)
            )
            difference, limit = abs(cv2.absdiff(tones, paper) + ringing), chance.uniform(4, 22)
            opacity = (
                difference > limit
                if chance.odds(0.4)
                else (3 * difference / limit * 2 / 3 - 2 * chance.choice([1, 1.3])).clip(0, 1)
            )
            picture = np.dstack([tones, np.rint(255 * opacity).astype(np.uint8)])
            meant = (art[..., 1] > 100) & (cv2.absdiff(art[..., 0], paper) > 40)
            yield Scene("cut-out", picture, meant, np.ones_like(meant))
            continue
        if kind != "sprite" and chance.odds(0.65):
            strays = dirt.dust(
                chance, art.shape[:2], 200, int(chance.scale(1, 150)), sizes=(0.05, chance.uniform(0.1, 0.5))
            )
            strays = np.ceil(
                strays * chance.choice([255, 255, chance.scale(1, 255), chance.scale(1, 12)])
            ).astype(np.uint8)
            picture[..., 1] = np.maximum(art[..., 1], strays)
            if kind != "writing" or chance.odds(0.3):
                picture[..., 0][art[..., 1] == 0] = chance.randrange(256)
        yield Scene("on transparency", picture, art[..., 1] > 0, np.ones(art.shape[:2], bool))
