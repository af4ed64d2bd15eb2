"""A generated dirty scan, for trying the filters without a picture of one's own."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WIDTH, HEIGHT = 900, 600
# Everything is drawn this many times too large and then reduced, which gives soft edges.
_ZOOM = 3
_INK = 35

_PARAGRAPH = (
    "It is tiny, it is quick, and it sings",
    "in winter. Is it in the ivy? Listen:",
    "its trill lasts 5.2 s, give or take.",
)
_CONTENTS = (("Finding it", "3"), ("Nesting sites", "17"), ("Winter diet", "42"), ("Migration", "58"))


def make_sample() -> NDArray[np.uint8]:
    """Return a dusty grey scan of a printed page, 600 rows by 900 columns, the same at every call."""
    random = np.random.default_rng(7)
    sheet = Image.new("L", (WIDTH * _ZOOM, HEIGHT * _ZOOM))
    pen = ImageDraw.Draw(sheet)
    _draw_text(pen)
    _draw_twig(pen)
    _draw_dust(pen, np.asarray(sheet.reduce(_ZOOM).filter(ImageFilter.BoxBlur(8))) == 0, random)
    ink = np.asarray(sheet.filter(ImageFilter.GaussianBlur(1)).reduce(_ZOOM)) / 255

    y, x = np.mgrid[:HEIGHT, :WIDTH]
    paper = 243 - 22 * np.exp(-x / 90) - 8 * y / HEIGHT
    scan = paper + (_INK - paper) * ink + random.normal(0, 1.5, ink.shape)
    return np.asarray(scan.round().clip(0, 255), np.uint8)


def _write(pen: ImageDraw.ImageDraw, x: float, y: float, text: str, size: int, anchor: str = "ls") -> float:
    """Write `text` on the baseline `y`, and return its width."""
    font = ImageFont.load_default(size * _ZOOM)
    pen.text((x * _ZOOM, y * _ZOOM), text, 255, font, anchor)
    return font.getlength(text) / _ZOOM


def _line(pen: ImageDraw.ImageDraw, points: list[complex], width: float) -> None:
    corners = [(point.real * _ZOOM, point.imag * _ZOOM) for point in points]
    pen.line(corners, 255, round(width * _ZOOM), "curve")


def _dot(pen: ImageDraw.ImageDraw, centre: complex, radius: float, ink: int = 255) -> None:
    pen.circle((centre.real * _ZOOM, centre.imag * _ZOOM), radius * _ZOOM, ink)


def _draw_text(pen: ImageDraw.ImageDraw) -> None:
    _write(pen, 70, 105, "A Field Guide to the Wren", 56)
    _line(pen, [70 + 130j, 830 + 130j], 1.7)
    for row, text in enumerate(_PARAGRAPH):
        _write(pen, 70, 190 + 44 * row, text, 32)
    for row, (title, page) in enumerate(_CONTENTS):
        y = 350 + 44 * row
        title_end = 70 + _write(pen, 70, y, title, 32)
        _write(pen, 530, y, page, 32, "rs")
        for left in range(476, round(title_end) + 10, -14):
            _dot(pen, complex(left, y - 2), 2)

    # The built-in font has no accented letters, so their accents are drawn.
    x = 70 + _write(pen, 70, 548, "Zaunk", 32)
    x += _write(pen, x, 548, "o", 32)
    _dot(pen, x - 13 + 526j, 2)
    _dot(pen, x - 6 + 526j, 2)
    x += _write(pen, x, 548, "nig, carri", 32)
    x += _write(pen, x, 548, "c", 32)
    _line(pen, [x - 8 + 547j, x - 6 + 553j, x - 11 + 555j], 2)
    _write(pen, x, 548, "a, scricciolo.", 32)


def _draw_twig(pen: ImageDraw.ImageDraw) -> None:
    along = np.linspace(0, 1, 61)
    stem = 690 + 550j + 55 * along**2 - 290j * along
    _line(pen, list(stem), 3.4)
    for index, turn in ((10, 1), (17, -1), (27, 0.95), (34, -0.9), (44, 0.8), (50, -0.75), (60, 0)):
        reach = (stem[index] - stem[index - 1]) * np.exp(1j * turn)
        reach *= (125 - 0.6 * index) / abs(reach)
        outline = 0.22j * np.sin(np.pi * along) ** 1.3
        for side in (1, -1):
            _line(pen, list(stem[index] + reach * (along + side * outline)), 2.4)
            for start in (12, 21, 30, 39):
                vein = np.array([along[start], along[start + 9] + side * outline[start + 9]])
                _line(pen, list(stem[index] + reach * vein), 1)
        _line(pen, [stem[index], stem[index] + reach], 1.4)


def _draw_dust(pen: ImageDraw.ImageDraw, bare: NDArray[np.bool_], random: np.random.Generator) -> None:
    for place in random.choice(np.flatnonzero(bare), 420, replace=False):
        y, x = divmod(int(place), WIDTH)
        _dot(pen, complex(x, y), random.uniform(0.7, 1.6), int(random.integers(130, 256)))
