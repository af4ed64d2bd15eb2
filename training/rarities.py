"""Scenes of marks that pass for dirt, and that the other makers seldom show."""

import cv2
import numpy as np

from training import dirt, figures, pictures, writing
from training.pages import make_exercise
from training.pen import Pen
from training.scanner import Scanner, compress, resample
from training.scenes import Scene, soiled


def _with_dust_and_pinholes(chance, kind, paper, ink, dpi):
    """`paper` is what a threshold made of the `ink` that was meant."""
    away, within = (dirt.room_in(side) for side in (~ink, ink))
    free, count = away > dpi / 25.4 * chance.uniform(0.6, 1.5), int(chance.scale(2, 100)) * chance.odds(0.75)
    dust = dirt.dust(chance, ink.shape, dpi, count, free=free, sizes=(0.05, 0.3)) > 0.4
    solid, count = within > max(dpi / 100, 2.5), int(chance.scale(2, 60)) * chance.odds(0.6)
    holes = dirt.dust(chance, ink.shape, dpi, count, free=solid, sizes=(0.05, 0.25)) > 0.4
    return Scene(kind, np.uint8(255) * (paper & ~dust | holes), away < 2, within < 2, np.uint8(255) * paper)


def worn_type(chance, material, data):
    """Type struck through a ribbon, whose serifs fall into crumbs, and faint print beside heavy print."""
    ribbon = chance.odds(0.5)
    dpi = chance.uniform(400, 800) if ribbon else chance.uniform(220, 400)
    kinds = {writing.paragraph: 1} if ribbon else {writing.mixed_sizes: 1}
    page = make_exercise(chance, material, dpi, kinds, room=0.8 if ribbon else 1.4, above=0)
    tones = resample(chance, page, 1, straight=True)
    for _ in range(3):
        ink = cv2.GaussianBlur(1 - tones, (0, 0), dpi / 300 * chance.uniform(0.5, 1.2))
        weave = chance.noise(ink.shape, dpi / 400 * chance.uniform(0.7, 1.4)) * chance.uniform(0.08, 0.3)
        pressure = chance.uniform(0.1, 0.2) * chance.field(ink.shape, dpi / chance.uniform(4, 25))
        ink *= 1 + weave * (1 if ribbon else 0.4) + pressure * ribbon
        # The threshold leaves most of the ink, or nobody could tell its crumbs from dust.
        level = np.quantile(ink, 1 - chance.uniform(0.65, 0.9) * (tones < 0.5).mean())
        paper = ink <= min(level, chance.uniform(0.45, 0.65))
        yield _with_dust_and_pinholes(chance, "worn type", paper, tones < 0.6, dpi)._replace(ideal=tones)


def clogged_print(chance, material, data):
    """Heavy print at a low resolution, whose counters are as small as pinholes. It may have been enlarged."""
    dpi = chance.uniform(110, 220)
    kinds = {writing.table: 2, writing.few_words: 2, figures.music: 3, writing.text_and_bars: 2}
    page = make_exercise(chance, material, 3 * dpi, kinds, room=1.4)
    for _ in range(4):
        tones = resample(chance, page[chance.randrange(3) :, chance.randrange(3) :], 1 / 3, straight=True)
        paper = cv2.GaussianBlur(tones, (0, 0), chance.uniform(0.4, 0.9)) > chance.uniform(0.6, 0.85)
        scene, zoom = _with_dust_and_pinholes(chance, "clogged", paper, ~paper, dpi), chance.choice([1, 2, 2])
        yield Scene(scene.kind, *(each.repeat(zoom, 0).repeat(zoom, 1) for each in scene[1:5]))


def _short_dotted_lines(pen):
    chance = pen.chance
    for _ in range(chance.randint(3, 9)):
        start, radius = pen.place(), pen.pt * chance.scale(0.22, 0.7)
        heading = chance.choice([0, np.pi / 2, *chance.many.uniform(0, 2 * np.pi, 3)])
        step = radius * chance.uniform(3.5, 12) * np.array([np.cos(heading), np.sin(heading)])
        for count in range(chance.randint(6, 50)):
            pen.dot(*(start + count * step), radius)


def line_ends(chance, material, data):
    """The last dot of a dotted line has company on one side only, as a speck beside the line has."""
    for _ in range(3):
        dpi = chance.choice([150, 200, 300, 300, 400, 600])
        page = make_exercise(chance, material, 2 * dpi, {_short_dotted_lines: 1})
        tones = resample(chance, page, 1 / 2, straight=True)
        free = dirt.room_in(tones > 0.8) > dpi / 16
        for bilevel in True, False:
            specks = dirt.discs(chance, tones.shape, free, int(chance.scale(3, 40)), max(dpi / 110, 1.2))
            scanner = Scanner(chance, tones, perfect=True, bilevel=bilevel)
            dirty = scanner.scan(tones * (1 - specks))
            yield Scene("line ends", dirty, spotless=scanner.scan(tones), salted=False)


def wide_charts(chance, material, data):
    """A chart that fills a finely scanned page, so that its points are far from the axes and each other."""
    for _ in range(3):
        dpi = chance.choice([300, 400, 600, 600])
        pen = Pen(chance, material, chance.randint(1400, 2500), chance.randint(1000, 1700), dpi / 72)
        figures.chart(pen)
        tones = np.pad(pen.tones, chance.randint(20, 300), constant_values=255) / np.float32(255)
        scanner = Scanner(chance, tones, perfect=True, bilevel=chance.odds(0.6))
        spotless = scanner.scan(tones)
        yield Scene("wide chart", spotless, spotless=spotless)
        if chance.odds(0.4):
            yield soiled(chance, data, tones, dpi, scanner, "marks")


def glints(chance, material, data):
    """Highlights on glaze, in a photograph too busy to pass for paper; and gravel."""
    for _ in range(5):
        tones = np.float32(pictures.photograph(chance, material))
        if tones.std() < 35:
            shape = chance.randint(150, 400), chance.randint(150, 500)
            tones = chance.uniform(80, 180) + chance.field(shape, chance.scale(1, 4)) * chance.uniform(20, 55)
        else:
            spots = dirt.dust(chance, tones.shape, 300, int(chance.scale(2, 30)), sizes=(0.08, 0.45))
            spots = cv2.GaussianBlur(spots, (0, 0), chance.uniform(0.3, 0.9))
            tones += (255 - tones) * spots + chance.noise(tones.shape, 0.6)
        picture = tones.clip(0, 255).astype(np.uint8)
        picture = compress(picture, chance.randint(75, 95)) if chance.odds(0.4) else picture
        yield Scene("photograph", picture, spotless=picture)
