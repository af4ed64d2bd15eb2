"""Turn a page into what a scanner, a fax or a program would save."""

import cv2
import numpy as np


def sauvola(tones, window=25, k=0.2):
    """Return True on paper."""
    tones = tones.astype(np.float32)
    mean, square = (cv2.blur(values, (window, window)) for values in (tones, tones * tones))
    return tones > mean * (1 + k * (np.sqrt(np.maximum(square - mean * mean, 0)) / 128 - 1))


def compress(tones, quality):
    return cv2.imdecode(
        cv2.imencode(".jpg", tones, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_UNCHANGED
    )


def resample(chance, page, zoom, *, straight):
    """Shrink a page, and now and then skew it, turn it or lay it on a dark lid. Return floats from 0 to 1."""
    squash = 0.5 if not straight and chance.odds(0.05) else 1
    # Whole blocks of pixels shrink many times faster.
    block = round(1 / zoom / squash)
    page = page[: len(page) // block * block, : page.shape[1] // block * block]
    tones = cv2.resize(page, None, fx=zoom, fy=zoom * squash, interpolation=cv2.INTER_AREA)
    if squash < 1 and chance.odds(0.6):
        tones = tones.repeat(2, axis=0)
    lid = 255
    if chance.odds(0.1):
        lid = chance.choice([0, 0, 30, 110])
        widths = (chance.choice([0, chance.randint(4, 120)]) for _ in range(4))
        tones = cv2.copyMakeBorder(tones, *widths, cv2.BORDER_CONSTANT, value=lid)
    if not straight and chance.odds(0.5):
        turn = cv2.getRotationMatrix2D(
            (tones.shape[1] / 2, len(tones) / 2), chance.gauss(0, chance.choice([0.5, 2])), 1
        )
        tones = cv2.warpAffine(tones, turn, tones.shape[::-1], flags=cv2.INTER_LINEAR, borderValue=lid)
    if chance.odds(0.08):
        tones = np.rot90(tones, chance.randint(1, 3))
    return np.ascontiguousarray(tones) / np.float32(255)


class Scanner:
    """One set of faults, which can be given to a page with and without its dirt."""

    def __init__(self, chance, page, *, perfect, bilevel):
        shape = page.shape
        self.bilevel, self.blur, self.sharpen, self.quality, self.window = bilevel, 0, 0, 0, 0
        self.ink, self.paper, self.noise, self.light = 0, 255, 0, 1
        self.threshold = chance.choice([127.5, chance.uniform(80, 170)])
        if perfect:
            self.quality = chance.randint(40, 95) * (not bilevel and chance.odds(0.15))
            if chance.odds(0.3) and not bilevel:
                self.paper = self.paper * chance.uniform(0.6, 1)
                self.sharpen, self.radius = (
                    chance.choice([0, *[chance.uniform(0.5, 3)] * 3]),
                    chance.uniform(0.8, 2.5),
                )
            return
        self.blur = chance.choice(
            [0, chance.uniform(0.3, 0.8), chance.uniform(0.3, 0.8), chance.uniform(0.6, 1.4)]
        )
        self.paper = chance.choice([chance.uniform(215, 270), chance.uniform(140, 250)])
        self.ink = chance.uniform(0, 0.3 if chance.odds(0.85) else 0.65) * self.paper
        self.threshold = self.ink + (self.paper - self.ink) * chance.triangular(0.3, 0.75, 0.52)
        deviation = chance.scale(4, 24) if bilevel else chance.choice([0, *[chance.scale(1, 10)] * 6])
        self.noise = chance.noise(shape, chance.uniform(0, 1.2)) * np.float32(deviation)
        if chance.odds(0.4):
            shade = chance.ramp(shape) ** 3 * chance.uniform(0, 0.35) + chance.field(
                shape, chance.scale(30, 400)
            ) * chance.uniform(0, 0.05)
            self.light = 1 - shade
        if chance.odds(0.12) and not bilevel:
            verso = cv2.GaussianBlur(page[:, ::-1], (0, 0), chance.uniform(1, 2.5))
            self.light = self.light * (1 - chance.uniform(0.04, 0.18) * (1 - verso))
        self.sharpen, self.radius = chance.odds(0.25) * chance.uniform(0.5, 3), chance.uniform(0.8, 2.5)
        self.quality = chance.randint(35, 95) * chance.odds(0.15 if bilevel else 0.5)
        self.window = chance.choice([15, 25, 25, 51]) * (chance.odds(0.2) and page.mean() > 0.8)

    def focus(self, page):
        return cv2.GaussianBlur(page, (0, 0), self.blur) if self.blur else page

    def scan(self, page):
        tones = (self.ink + (self.paper - self.ink) * self.focus(page)) * self.light + self.noise
        if self.sharpen:
            tones = cv2.addWeighted(
                tones, 1 + self.sharpen, cv2.GaussianBlur(tones, (0, 0), self.radius), -self.sharpen, 0
            )
        tones = cv2.convertScaleAbs(np.maximum(tones, 0))
        if self.quality:
            tones = compress(tones, self.quality)
        if not self.bilevel:
            return tones
        return np.uint8(255) * (sauvola(tones, self.window) if self.window else tones > self.threshold)
