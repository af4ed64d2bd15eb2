"""Generated and born-digital pages, from fonts, manuals and kinds of layout that the weights never saw."""

import cv2
import numpy as np

from benchmarks.quality.scores import METHODS, as_page, dirt_left, marks_lost, mean_left, pooled
from benchmarks.speed.measure import row, start_table
from training import dirt, figures, pages, pictures, writing
from training.chance import Chance
from training.material import load
from training.pen import Pen

_PAGES = 120
_FAMILIAR = (
    *(
        writing.paragraph,
        writing.mixed_sizes,
        writing.form,
        writing.leaders,
        writing.table,
        writing.few_words,
    ),
    *(figures.chart, figures.technical_drawing),
)


def make_pages(material, seed="set aside"):
    """Yield 4.5 x 3 inches of a page, spotless and dusty, by turns black-and-white and grey."""
    for number in range(_PAGES):
        chance, dpi = Chance((seed, number)), (150, 200, 300, 300, 600)[number % 5]
        width, height, pt = 9 * dpi, 6 * dpi, 2 * dpi / 72
        if number % 3 == 0:
            page = pictures.manual_page(chance, material, width, height, pt)
        else:
            pen = Pen(chance, material, width - dpi, height - dpi, pt)
            chance.choice(_FAMILIAR if number % 3 == 1 else list(pages.HELD_OUT))(pen)
            page = np.pad(pen.tones, dpi // 2, constant_values=255)
        page = cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        page = page if number % 2 else as_page(page < 128)
        free = dirt.room_in(page > 250) > 1.15 * dpi / 25.4
        dust = dirt.dust(chance, page.shape, dpi, 100, free=free, sizes=(0.08, 0.25))
        # The dust is black: all of it on a black-and-white page, and its core on a grey one.
        yield page, np.where(dust > 0.3 * dust.max(), np.uint8(0), page)


def score(pairs, method):
    spotless, letters, lost, left = [], 0, [], []
    for page, dusty in pairs:
        truth, result = page < 128, method(page)
        spotless.append(marks_lost(truth, truth, page, result))
        letters += len(marks_lost(truth, truth, page, result, 201, page.size)[1])
        result = method(dusty)
        lost.append(marks_lost(truth, truth, dusty, result))
        left.append(dirt_left(dusty < 128, truth, result))
    largest = max(areas.max(initial=0) for _, areas in spotless)
    return (
        pooled(spotless),
        f"{largest} px" if not letters else f"{letters} over 200 px",
        pooled(lost),
        mean_left(left),
    )


def report(data, work):
    pairs = list(make_pages(load(work / "material", held_out=True)))
    columns = "Spotless: lost", "Spotless: largest loss", "Dusty: lost", "Dusty: dirt left"
    start_table(f"{len(pairs)} generated and born-digital pages", "Method", *columns)
    for name, method in METHODS.items():
        row(name, *score(pairs, method))
