"""Scenes made from real documents with ground truth."""

import cv2
import numpy as np

from training import dirt, pictures, writing
from training.documents import list_documents, read_document
from training.pen import Pen
from training.scanner import Scanner, sauvola
from training.scenes import Scene, soiled


def draw_document(chance, data):
    """Return part of a real scan and its ink, at a new size and slant."""
    paths = list_documents(data)
    collections = [path.name.split("-")[0] for path in paths]
    # Each collection gets its turn, and the contests, which are the most varied, get more.
    shares = [(3 if "dibco" in name else 1) / collections.count(name) ** 0.7 for name in collections]
    scan, truth = read_document(chance.choices(paths, shares)[0])
    both = cv2.split(pictures.crop(chance, np.dstack([scan, np.uint8(255) * truth]), 1400, 1100))
    if chance.odds(0.8):
        zoom = chance.scale(0.55, 1.6) * chance.many.uniform(0.9, 1.1, 2)
        warp = np.array([[zoom[0], chance.gauss(0, 0.1), 0], [chance.gauss(0, 0.02), zoom[1], 0]])
        size = np.minimum(zoom * both[0].shape[::-1], (1400, 1100)).astype(int)
        both = [cv2.warpAffine(each, warp, size, borderMode=cv2.BORDER_REFLECT) for each in both]
    return both[0], both[1] > 127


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


def documents(chance, material, data):
    for _ in range(4):
        scan, truth = draw_document(chance, data)
        if chance.odds(0.25):
            scan, truth = _overprinted(chance, material, data, scan, truth)
        kind = chance.weighted({"thresholded": 14, "truth": 4, "grey": 4})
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
                "document grey",
                np.rint(scan * (1 - dust)).astype(np.uint8),
                distance < 3,
                None,
                scan,
                salted=False,
            )


def dusty_documents(chance, material, data):
    """Dark dust on the bare paper of real grey scans."""
    for _ in range(3):
        scan, truth = draw_document(chance, data)
        away = dirt.room_in(~truth & sauvola(scan))
        dust = dirt.discs(chance, scan.shape, away > 8, int(chance.scale(30, 250)), chance.uniform(1.6, 2.6))
        dusty = np.rint(scan * (1 - chance.uniform(0.8, 1) * dust)).astype(np.uint8)
        yield Scene("dusty document", dusty, spotless=scan, salted=False)
