"""Generated pages. Lengths are in pixels at 300 dpi, where the type is 10 points and its pen 3.5 pixels."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WIDTH, HEIGHT = 1000, 700
LINES = ("It is in the fine print: jiggle it, and", "good old books look no worse. Is it 3.14?")
_DRAWN_AT = 1200


class Sheet:
    """Two lines of text, on baselines 80 and 150, and room below them."""

    def __init__(self, lines=LINES):
        self.zoom = _DRAWN_AT / 300
        self.image = Image.new("L", (round(WIDTH * self.zoom), round(HEIGHT * self.zoom)))
        self.pen = ImageDraw.Draw(self.image)
        for row, text in enumerate(lines):
            self.write(100, 80 + 70 * row, text)

    def write(self, x, y, text, size=42):
        """Return where the text ends."""
        font = ImageFont.load_default(size * self.zoom)
        self.pen.text((x * self.zoom, y * self.zoom), text, 255, font, "ls")
        return x + font.getlength(text) / self.zoom

    def dot(self, x, y, radius, ink=255):
        self.pen.circle((x * self.zoom, y * self.zoom), radius * self.zoom, ink)

    def line(self, points, width):
        self.pen.line(
            [(x * self.zoom, y * self.zoom) for x, y in points], 255, round(width * self.zoom), "curve"
        )

    def ink(self, dpi=300):
        """The share of each pixel that is ink, from 0 to 255."""
        return np.array(self.image.reduce(_DRAWN_AT // dpi))

    def grey(self, dpi=300):
        return 255 - self.ink(dpi)

    def bilevel(self, dpi=300):
        return self.ink(dpi) < 128


def accents(sheet):
    for letter, x in zip("eaoun", range(100, 400, 60), strict=True):
        sheet.write(x, 300, letter)
    sheet.line([(109, 272), (117, 264)], 3)
    sheet.line([(165, 272), (171, 265), (177, 272)], 3)
    for x in 227, 237, 286, 296:
        sheet.dot(x, 269, 2.4)
    sheet.line([(344, 271), (349, 267), (355, 271), (360, 267)], 2.5)


def punctuation(sheet):
    sheet.write(100, 300, 'Well... is it 0.5; or 7 : 3 ? "No!" - it\'s . . . so')
    sheet.write(500, 400, "-")


def persian_dots(sheet):
    for x in range(100, 800, 140):
        sheet.line([(x, 285), (x + 6, 300), (x + 90, 300), (x + 96, 270)], 4)
        sheet.dot(x + 20, 313, 2.6)
        for across, y in (52, 285), (61, 285), (56.5, 277):
            sheet.dot(x + across, y, 2.6)


def dot_leaders(sheet):
    for y, step in (300, 12), (360, 25), (420, 45):
        for x in range(round(sheet.write(100, y, "Index")) + 20, 800, step):
            sheet.dot(x, y - 2, 2.2)
        sheet.write(830, y, "17")


def music(sheet):
    for y in range(300, 385, 21):
        sheet.line([(60, y), (940, y)], 2)
    for x, y in zip(range(120, 900, 110), (321, 342, 363, 384, 352, 331, 373, 310), strict=True):
        sheet.dot(x, y, 11)
        sheet.line([(x + 10, y), (x + 10, y - 70)], 2.5)
        sheet.dot(x, y + (31 if y % 21 == 6 else 21), 3.5)


def dotted_lines(sheet):
    for along in range(0, 600, 10):
        sheet.dot(100 + along, 250, 1.3)
        sheet.dot(100 + 0.9 * along, 300 + 0.45 * along, 1.6)
    for angle in np.linspace(0, 2 * np.pi, 50, endpoint=False):
        sheet.dot(820 + 100 * np.cos(angle), 480 + 100 * np.sin(angle), 1.8)


def winding_dashes(sheet):
    turns = np.random.default_rng(1).uniform(-0.9, 0.9, 60)
    places = 100 + 400j + np.cumsum(np.repeat(6 * np.exp(1j * turns), 2))
    for start, end in places.reshape(-1, 2):
        sheet.line([(start.real, start.imag), (end.real, end.imag)], 3)


def hairlines(sheet):
    for end in (900, 250), (900, 400), (500, 650), (110, 650):
        sheet.line([(100 + end[0] / 20, 230 + end[1] / 20), end], 2)


def small_print(sheet):
    sheet.write(100, 330, "A Big Heading", 130)
    sheet.write(100, 400, "See page 68, line 4: a bee is in the big egg.", 24)


def chart(sheet):
    sheet.line([(100, 250), (100, 650), (900, 650)], 2)
    for x, y in np.random.default_rng(2).uniform((160, 260), (880, 600), (25, 2)):
        sheet.dot(x, y, 3.6)


MARKS = (
    accents,
    punctuation,
    persian_dots,
    dot_leaders,
    music,
    dotted_lines,
    winding_dashes,
    hairlines,
    small_print,
)


def in_margins(sheet):
    for x, y, radius in (
        (20, 30, 1),
        (40, 200, 2),
        (25, 520, 2.7),
        (975, 90, 1.5),
        (600, 685, 2.5),
        (970, 680, 1),
    ):
        sheet.dot(x, y, radius)


def between_lines(sheet):
    for x in 131, 207, 345, 421, 584:
        sheet.dot(x, 103, 1.2)


def inside_letters(sheet):
    for text in "g", "go", "good ", "good old b":
        sheet.dot(Sheet(()).write(100, 150, text) + 12.5, 139, 1.1)


def pinholes(sheet):
    for x in 233, 391, 612:
        sheet.dot(x, 191, 1.2, ink=0)


def with_bar():
    """A sheet with a thick rule for `pinholes`."""
    sheet = Sheet()
    sheet.line([(100, 191), (800, 191)], 9)
    return sheet


def dust(shape, free, count=80, seed=0):
    """The opacity of soft specks of radius 1 to 2, centred on `free` pixels and clear of one another."""
    random = np.random.default_rng(seed)
    opacity = np.zeros(shape)
    distance = np.hypot(*np.mgrid[-4:5, -4:5])
    for y, x in random.permutation(np.argwhere(free[10:-10, 10:-10]) + 10)[:count]:
        if not opacity[y - 10 : y + 11, x - 10 : x + 11].any():
            speck = (random.uniform(1.5, 2.5) - distance).clip(0, 1)
            opacity[y - 4 : y + 5, x - 4 : x + 5] = random.uniform(0.6, 0.95) * speck
    return opacity


def near(mask, reach):
    """The pixels within `reach` rows and columns of the mask."""
    return np.array(Image.fromarray(mask * np.uint8(255)).filter(ImageFilter.MaxFilter(2 * reach + 1))) > 0


def halftone(tones, pitch):
    y, x = np.indices(tones.shape) * (np.pi * np.sqrt(2) / pitch)
    return tones / 255 > 0.5 + (np.cos(x + y) + np.cos(x - y)) / 4


def diffused(tones):
    return np.array(Image.fromarray(tones).convert("1"))


def ordered(tones):
    matrix = np.zeros((1, 1))
    for _ in range(3):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    y, x = np.indices(tones.shape) % 8
    return tones > 4 * matrix[y, x] + 2


def clouds(seed, shape=(400, 600)):
    """Detail at every scale, as in a photograph."""
    random = np.random.default_rng(seed)
    layers = (
        np.sqrt(cell)
        * np.array(
            Image.fromarray(random.normal(size=(shape[0] // cell, shape[1] // cell)).astype("f4")).resize(
                shape[::-1], Image.Resampling.BICUBIC
            )
        )
        for cell in (1, 2, 4, 8, 16, 32, 64, 128)
    )
    return (128 + 3 * sum(layers)).clip(0, 255).astype(np.uint8)
