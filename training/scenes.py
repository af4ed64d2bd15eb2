"""Pictures whose dirt is known: generated scans, real documents, art and cut-outs."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from training import dirt, pictures, writing
from training.documents import list_documents, read_document, real_dirt
from training.pages import make_exercise, make_page
from training.pen import Pen
from training.scanner import Scanner, compress, resample, sauvola

# Kinds of picture that never have dirt, with their shares.
ART = {"photograph": 8, "halftone": 3, "pixel art": 7, "dithered": 2.5, "sky": 1.5}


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
    makers = {_scans: 27, _digital_pages: 18, _exercises: 24, _documents: 17, _art: 11, cut_outs: 4}
    return chance.weighted(makers)(chance, material, data)


def soiled(chance, data, page, dpi, scanner, kind):
    """Scan a page, mostly with dirt on it."""
    spotless = picture = scanner.scan(page)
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
        yield soiled(chance, data, tones, dpi * zoom, scanner, "scan")


def _digital_pages(chance, material, data):
    """Drawn at their own resolution, so that hinting, dithering and one-pixel dots stay crisp."""
    dpi = chance.choice([75, 96, 100, 120, 150, 150, 200, 200, 300, 300, 300, 600])
    width, height = (int(min(dpi * chance.uniform(3, 7), chance.uniform(1000, 1600))) for _ in range(2))
    page = make_page(chance, material, width, height, dpi)
    for bilevel in True, False, chance.odds(0.7):
        tones = resample(chance, page, 1, straight=True)
        yield soiled(
            chance, data, tones, dpi, Scanner(chance, tones, perfect=True, bilevel=bilevel), "digital"
        )


def _exercises(chance, material, data):
    """Small pages are quick to make, so the hard kinds can come in many more variations."""
    for _ in range(5):
        dpi, zoom = chance.choice([100, 150, 150, 200, 300, 300, 300, 600]), chance.choice([1, 1 / 2])
        tones = resample(chance, make_exercise(chance, material, dpi / zoom), zoom, straight=True)
        for bilevel in True, chance.odds(0.1):
            scanner = Scanner(chance, tones, perfect=chance.odds(0.75), bilevel=bilevel)
            yield soiled(chance, data, tones, dpi, scanner, "exercise")


def draw_document(chance, data):
    """Return part of a real scan and its ink, at a new size and slant."""
    paths = list_documents(data)
    collections = [path.name.split("-")[0] for path in paths]
    # Each collection gets its turn, and the contests, which are the most varied, get more.
    shares = [(3 if "dibco" in name else 1) / collections.count(name) ** 0.7 for name in collections]
    scan, truth = read_document(chance.choices(paths, shares)[0])
    both = pictures.crop(chance, np.dstack([scan, np.uint8(255) * truth]), 1400, 1100)
    if chance.odds(0.8):
        zoom = chance.scale(0.6, 1.6) * chance.many.uniform(0.9, 1.1, 2)
        warp = np.array([[zoom[0], chance.gauss(0, 0.1), 0], [chance.gauss(0, 0.02), zoom[1], 0]])
        size = np.minimum(zoom * both.shape[1::-1], (1400, 1100)).astype(int)
        both = cv2.warpAffine(both, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    both = both[:, :: chance.choice([1, 1, -1])]
    return np.ascontiguousarray(both[..., 0]), both[..., 1] > 127


def _overprinted(chance, material, data, scan, truth):
    """Put other writing on a real sheet. Its own ink goes, or stays faintly, as if it showed through."""
    paper = cv2.medianBlur(scan[::2, ::2], 21).repeat(2, 0).repeat(2, 1)[: len(scan), : scan.shape[1]]
    inked = cv2.dilate(truth.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    sheet = np.where(
        inked, paper + (scan - paper.astype(np.float32)) * chance.choice([0, chance.uniform(0.15, 0.5)]), scan
    )
    if chance.odds(0.5):
        other, ink = draw_document(chance, data)
        tones = np.where(
            cv2.dilate(ink.view(np.uint8), np.ones((5, 5), np.uint8)),
            other / np.float32(np.median(other) + 1),
            1,
        )
    else:
        pen = Pen(chance, material, scan.shape[1], len(scan), chance.uniform(3, 6))
        chance.choice([writing.paragraph] * 4 + [writing.handwriting, writing.table, writing.leaders])(pen)
        ink = pen.tones < 128
        fading = (0.7 + chance.uniform(0.03, 0.15) * chance.field(scan.shape, chance.scale(3, 40))).clip(0, 1)
        tones = 1 - cv2.GaussianBlur(~pen.tones / np.float32(255), (0, 0), chance.uniform(0.5, 1.2)) * fading
    common = np.s_[: min(len(scan), len(ink)), : min(scan.shape[1], ink.shape[1])]
    return cv2.convertScaleAbs(sheet[:, ::-1][common] * tones[common]), ink[common]


def _documents(chance, material, data):
    for _ in range(4):
        scan, truth = draw_document(chance, data)
        if chance.odds(0.25):
            scan, truth = _overprinted(chance, material, data, scan, truth)
        kind = chance.weighted({"thresholded": 14, "truth": 2.5, "grey": 5.5})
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
                yield soiled(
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
                int(chance.scale(20, 400)) * chance.odds(0.7),
                free=distance > chance.choice([0, 8, 8]),
                sizes=(0.12, 0.4),
            )
            dust = cv2.GaussianBlur(dust, (0, 0), chance.uniform(0.2, 0.8)) * chance.uniform(0.6, 1)
            yield Scene(
                "document grey", np.rint(scan * (1 - dust)).astype(np.uint8), distance < 3, None, scan
            )


def _art(chance, material, data):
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


def cut_outs(chance, material, data):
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
                pictures.flattened(Image.fromarray(art).convert("RGBA"), paper), chance.randint(30, 92)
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
            meant = (art[..., 1] > 150) & (cv2.absdiff(art[..., 0], paper) > 60)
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
