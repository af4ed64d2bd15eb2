"""Draw one block of a page. Lengths are in pixels; `pt` is how many make a point."""

import functools

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.prose import SCRIPTS, Prose

_SUBPIXEL = 4


@functools.lru_cache(64)
def _font(path, size, shaped):
    engine = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=engine)


def _fixed(points):
    return np.rint(np.asarray(points, float) * (1 << _SUBPIXEL)).clip(-1e6, 1e6).astype(np.int32)


class Pen:
    def __init__(self, chance, material, width, height, pt):
        self.chance, self.material, self.width, self.height, self.pt = chance, material, width, height, pt
        self.tones = np.full((height, width), 255, np.uint8)
        self.restyle()

    def restyle(self, script=None):
        chance, fonts = self.chance, self.material.fonts
        script = script or chance.weighted({name: share for name, share in SCRIPTS.items() if name in fonts})
        self.prose = Prose(chance, self.material.words, script)
        self.font = chance.choice(chance.choices(fonts[script], [len(g) ** 0.5 for g in fonts[script]])[0])
        self.size = max(self.pt * chance.choice([chance.uniform(8, 12.5)] * 2 + [chance.scale(5, 22)]), 7)

    def lettering(self, text, size=None, width=None):
        """Return a line's ink, whose baseline is 1.3 sizes down, and its length."""
        size = max(round(size or self.size), 5)
        font = _font(self.font, size, self.prose.script not in ("latin", "accented", "cyrillic"))
        length = font.getlength(text)
        image = Image.new("L", (int(min(length + size, width or self.width)) + 1, 2 * size + 1))
        ImageDraw.Draw(image).text((size // 4, round(1.3 * size)), text, 255, font, "ls")
        return np.asarray(image), length

    def write(self, x, y, text, size=None, *, right=False, angle=0):
        """Write on the baseline `y`, and return where the text ends."""
        ink, length = self.lettering(text, size)
        x -= length * right
        if angle:
            ink = np.asarray(Image.fromarray(ink).rotate(angle, Image.Resampling.BILINEAR, expand=True))
        self.stamp(ink, x - len(ink) // 8, y - 0.65 * len(ink))
        return x + length

    def stamp(self, ink, x, y):
        x, y = int(x), int(y)
        ink = ink[max(-y, 0) : max(self.height - y, 0), max(-x, 0) : max(self.width - x, 0)]
        part = self.tones[max(y, 0) :, max(x, 0) :][: ink.shape[0], : ink.shape[1]]
        np.minimum(part, ~ink, out=part)

    def baselines(self, spacing):
        return np.arange(1.1 * self.size, self.height - 0.3 * self.size, spacing * self.size)

    def dot(self, x, y, radius, tone=0):
        centre, radius = tuple(_fixed((x, y)).tolist()), round(max(radius, 0.5) * (1 << _SUBPIXEL))
        cv2.circle(self.tones, centre, radius, tone, -1, cv2.LINE_8, _SUBPIXEL)

    def line(self, points, width, tone=0):
        cv2.polylines(self.tones, [_fixed(points)], False, tone, max(round(width), 1), cv2.LINE_8, _SUBPIXEL)

    def fill(self, points, tone=0):
        cv2.fillPoly(self.tones, [_fixed(points)], tone, cv2.LINE_8, _SUBPIXEL)

    def box(self, left, top, right, bottom, width):
        self.line([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], width)

    def place(self):
        return np.array([self.chance.uniform(0, self.width), self.chance.uniform(0, self.height)])

    def outline(self, centre, radius, wobble=0.0, squash=1.0):
        """The points of a circle, or of a closed wobbly curve."""
        angles = np.linspace(0, 2 * np.pi, 90)
        waves = sum(
            self.chance.gauss(0, wobble / n) * np.sin(n * angles + self.chance.uniform(0, 7))
            for n in range(1, 9)
        )
        return centre + (radius * np.exp(waves) * np.array([np.cos(angles), squash * np.sin(angles)])).T

    def wander(self, length, bend):
        """The points of an open curve."""
        turns = self.chance.uniform(0, 7) + np.cumsum(self.chance.many.normal(0, bend, 60))
        return self.place() + np.cumsum(np.array([np.cos(turns), np.sin(turns)]).T * length / 60, axis=0)

    def broken_line(self, points, width, longest=25):
        """Dotted, dashed or dash-dot."""
        chance, points, width = self.chance, np.asarray(points, float), max(width, 1)
        gap, dash = width * chance.scale(1.8, min(longest, 8)), width * chance.scale(1.5, longest)
        pattern = chance.choice([[0], [0], [dash], [width], [dash, 0], [dash, width], [dash, 0, 0]])
        along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
        position = 0
        while position < along[-1]:
            for length in pattern:
                steps = np.linspace(position, position + length, 4)
                part = np.array([np.interp(steps, along, points[:, axis]) for axis in (0, 1)]).T
                self.line(part, width) if length else self.dot(*part[0], 0.6 * width)
                position += length + gap
