"""Tesseract's character error rate on degraded text in held-out fonts, and on old books."""

import io
import os
import subprocess
import textwrap
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.quality.scores import as_page, median, unpaper
from benchmarks.speed.measure import row, start_table
from training import dirt
from training.chance import Chance
from training.material import load
from training.scanner import compress
from unspeckle import clean

_FONTS = "LiberationSerif-Regular", "LiberationSans-Regular", "LinLibertine_R"
_METHODS = {
    "Nothing": lambda page: page,
    "`clean`": clean,
    "unpaper's noise filter": unpaper,
    "Median 3 x 3": median,
}


def _dusty(page, chance, per_megapixel):
    return page * (
        1 - dirt.dust(chance, page.shape, 300, round(per_megapixel * page.size / 1e6), sizes=(0.08, 0.35))
    )


def _salted(page, chance, share):
    return as_page((page < 128) ^ (chance.many.random(page.shape) < share))


def _toner(page, chance):
    towards_gutter = np.linspace(1, 0, page.shape[1]) ** 3
    return as_page((page < 128) | (chance.noise(page.shape, 0.7) > 3.4 - 2 * towards_gutter))


def _fax(page, chance):
    small = cv2.resize(page, None, fx=2 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return _salted(small - 20.0, chance, 0.004).repeat(2, axis=0)


def _grey_jpeg(page, chance):
    tones = (
        35 + 0.75 * cv2.GaussianBlur(_dusty(page, chance, 1200), (0, 0), 0.7) + 4 * chance.noise(page.shape)
    )
    return compress(tones.clip(0, 255).astype(np.uint8), 70)


_DEGRADATIONS = {
    "Dust, 300 specks a megapixel": lambda page, chance: as_page(_dusty(page, chance, 300) < 128),
    "Dust, 2,500 a megapixel": lambda page, chance: as_page(_dusty(page, chance, 2500) < 128),
    "Salt and pepper, 2%": lambda page, chance: _salted(page, chance, 0.02),
    "Salt and pepper, 8%": lambda page, chance: _salted(page, chance, 0.08),
    "Toner grain that thickens towards the gutter": _toner,
    "Fax, 200 x 100 dpi": _fax,
    "Dusty grey JPEG": _grey_jpeg,
}


def _typeset(text, font):
    """11 points at 300 dpi."""
    page = Image.new("L", (1700, 1000), 255)
    ImageDraw.Draw(page).text((110, 80), text, 0, ImageFont.truetype(font, 46), spacing=16)
    return np.array(page)


def _errors(page, text):
    """The edit distance of what Tesseract reads, with all white space taken as one blank."""
    picture = io.BytesIO()
    Image.fromarray(page).save(picture, "PPM")
    command = ["tesseract", "-", "-", "--dpi", "300"]
    one_thread = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    output = subprocess.run(
        command, input=picture.getvalue(), capture_output=True, check=True, env=one_thread
    ).stdout
    read, meant = (np.array([ord(c) for c in " ".join(words.split())]) for words in (output.decode(), text))
    steps = distances = np.arange(len(meant) + 1)
    for letter in read:
        best = np.append(distances[0] + 1, np.minimum(distances[1:] + 1, distances[:-1] + (meant != letter)))
        distances = np.minimum.accumulate(best - steps) + steps
    return min(distances[-1], len(meant)), len(meant)


def make_rows(data, work):
    """For each row of the table, its pages with their texts."""
    books = [
        (np.array(Image.open(path).convert("L")), path.with_suffix(".txt").read_text())
        for path in sorted(data.glob("books/*.tif"))
    ]
    fonts = [
        path
        for group in load(work / "material", held_out=True).fonts["latin"]
        for path in group
        if path.stem in _FONTS
    ]
    texts = ["\n".join(textwrap.wrap(text.encode("ascii", "ignore").decode(), 66)[1:15]) for _, text in books]
    pages = [
        (_typeset(text, font), text) for font, text in zip(fonts, sorted(texts, key=len)[::-1], strict=False)
    ]
    rows = {
        name: [(degrade(page, Chance((name, text))), text) for page, text in pages]
        for name, degrade in _DEGRADATIONS.items()
    }
    return {**rows, "Old books": books}


def error_rate(pages, method):
    with ThreadPoolExecutor(2) as pool:
        wrong, letters = np.sum(list(pool.map(lambda pair: _errors(method(pair[0]), pair[1]), pages)), axis=0)
    return f"{100 * wrong / letters:.1f}"


def report(data, work):
    start_table("Tesseract's character error rate, %", "Pages", *_METHODS)
    for name, pages in make_rows(data, work).items():
        row(name, *(error_rate(pages, method) for method in _METHODS.values()))
