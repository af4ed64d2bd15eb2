"""Scenes for the last rounds, which dwell on the kinds that the rounds before them leave weakest."""

import cv2
import numpy as np

from training import dirt, figures, pictures, writing
from training.pages import make_exercise
from training.prose import number
from training.scanner import Scanner, resample, sauvola
from training.scenes import Scene, cut_outs, draw_document, make_scenes, soiled


def footnotes(pen):
    """Figures, some with a star or a dot after them, and dashes that stand alone."""
    chance = pen.chance
    pen.restyle("latin")
    radius, step = pen.size * chance.uniform(0.1, 0.2), pen.size * chance.uniform(5, 12)
    drawn, share, filled = chance.odds(0.6), chance.scale(0.04, 0.4), chance.choice([0.15, 1, 1])
    for y in pen.baselines(chance.uniform(1.1, 1.8)):
        for x in np.arange(4 * pen.size, pen.width - pen.size, step):
            if chance.odds(0.04):
                pen.write(x - pen.size, y, "-")
            elif chance.odds(filled):
                pen.write(x, y, number(chance)[:5], right=True)
                if chance.odds(share) and drawn:
                    pen.fill(pen.outline(np.array([x + 0.35 * pen.size, y - 0.45 * pen.size]), radius, 0.08))
                elif chance.odds(share):
                    pen.write(x, y, "*")


def text_and_bars(pen):
    pen.restyle("latin")
    spacing = pen.chance.uniform(1.3, 2)
    for y in pen.baselines(spacing)[: pen.chance.randint(2, 12)]:
        if pen.chance.odds(0.25):
            pen.line(
                [(0, y - pen.size / 3), (pen.width, y - pen.size / 3)], pen.pt * pen.chance.scale(1.6, 6)
            )
        else:
            pen.write(0, y, pen.prose.line(1.7 * pen.width / pen.size))


def dithered_ramp(pen):
    chance = pen.chance
    low, high = chance.choice([(0, 255), (-10, 265), (200, 255), (chance.uniform(225, 250),) * 2])
    tones = (low + (high - low) * chance.ramp(pen.tones.shape)).clip(0, 255).astype(np.uint8)
    pen.tones = pictures.dithered(tones, chance, ordered=chance.odds(0.15))


def _marks(chance, material, data):
    """Dots that are meant, often with no dirt at all."""
    kinds = {
        figures.stipple: 7,
        figures.chart: 6,
        writing.leaders: 4,
        footnotes: 4,
        dithered_ramp: 3,
        figures.screen: 1,
        figures.terrain: 1,
        writing.few_words: 1,
    }
    for _ in range(4):
        dpi, kind = chance.choice([150, 150, 200, 300, 300]), chance.weighted(kinds)
        zoom = 1 if kind is dithered_ramp else chance.choice([1, 1 / 2, 1 / 2])
        page = make_exercise(chance, material, dpi / zoom, {kind: 1}, room=chance.uniform(1, 1.5))
        tones = resample(chance, page, zoom, straight=True)
        for bilevel in True, chance.odds(0.2):
            yield soiled(
                chance,
                data,
                tones,
                dpi,
                Scanner(chance, tones, perfect=chance.odds(0.8), bilevel=bilevel),
                "exercise",
            )


def _thin_print(chance, material, data):
    """Letters that crumble under the threshold, on a dusty page."""
    dpi = chance.uniform(130, 210)
    page = make_exercise(
        chance, material, 3 * dpi, {writing.paragraph: 3, text_and_bars: 2, writing.leaders: 1}, room=2
    )
    for _ in range(3):
        tones = resample(chance, page[chance.randrange(3) :, chance.randrange(3) :], 1 / 3, straight=True)
        paper = tones > chance.uniform(0.33, 0.52)
        free = cv2.distanceTransform(paper.view(np.uint8), cv2.DIST_L2, 3) > dpi / 25.4 * chance.uniform(
            0.6, 1.2
        )
        dust = dirt.dust(chance, tones.shape, dpi, chance.randint(30, 200), free=free, sizes=(0.08, 0.28))
        spotless = np.uint8(255) * paper
        yield Scene("exercise bilevel", spotless * (dust < 0.3), spotless=spotless)


def _few_specks(chance, material, data):
    """A handful of specks or pinholes on a crisp page, which may be grey and sharpened."""
    dpi = chance.choice([200, 300, 300, 600])
    tones = resample(
        chance,
        make_exercise(chance, material, 2 * dpi, {text_and_bars: 3, writing.form: 1}),
        1 / 2,
        straight=True,
    )
    away, within = (
        cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 3) for side in (tones > 0.5, tones < 0.5)
    )
    for _ in range(4):
        scanner = Scanner(chance, tones, perfect=True, bilevel=chance.odds(0.4))
        if not scanner.bilevel and chance.odds(0.6):
            scanner.paper, scanner.blur = chance.uniform(160, 235), chance.uniform(0.3, 0.8)
            scanner.sharpen, scanner.radius = chance.uniform(0.8, 2.5), chance.uniform(1, 2.5)
        far = chance.odds(0.55)
        free = away > dpi / 8 if far else (away > dpi / 50) & (away < dpi / 10)
        dark = dirt.dust(
            chance, tones.shape, dpi, chance.randint(1, 9), free=free, sizes=(0.12, 0.55 if far else 0.24)
        )
        light = dirt.dust(
            chance, tones.shape, dpi, chance.randint(1, 6), free=within > dpi / 90, sizes=(0.1, 0.26)
        )
        yield Scene(
            "exercise", scanner.scan((tones + (1 - tones) * light) * (1 - dark)), spotless=scanner.scan(tones)
        )


def make_revision(chance, material, data):
    makers = {_marks: 36, _thin_print: 14, _few_specks: 24, cut_outs: 10, make_scenes: 16}
    return chance.weighted(makers)(chance, material, data)


def _round_specks(chance, shape, free, count, largest):
    """Perfect discs, which the rest of the dirt never is and printed dots often are."""
    fine, places = np.zeros((3 * shape[0], 3 * shape[1]), np.uint8), np.argwhere(free[::3, ::3]) * 9
    faint = chance.choice([255, 150])
    for y, x in (
        chance.many.choice(places, count) + chance.many.integers(3, size=(count, 2)) if len(places) else ()
    ):
        cv2.circle(
            fine,
            (int(x), int(y)),
            round(3 * chance.uniform(0.4, 1) * largest),
            chance.randint(faint, 255),
            -1,
        )
    return cv2.resize(fine, shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)


def _strays(chance, material, data):
    """Round specks far from any ink, on paper and on transparency; and noise that riddles the strokes."""
    dpi = chance.choice([150, 300, 300, 600])
    kinds = {
        text_and_bars: 4,
        writing.leaders: 2,
        writing.form: 1,
        figures.shaded_bars: 0.5,
        figures.dotted_lines: 0.5,
    }
    tones = resample(chance, make_exercise(chance, material, 2 * dpi, kinds), 1 / 2, straight=True)
    spotless = np.rint(255 * tones).astype(np.uint8)
    away = cv2.distanceTransform((spotless > 250).view(np.uint8), cv2.DIST_L2, 3)
    bilevel = np.uint8(255) * (spotless > 127)
    for kind in "bilevel", "transparent", "transparent", chance.choice(["grey", "noise"]):
        count, free = int(chance.scale(1.5, 90)), away > dpi / chance.uniform(5, 14)
        specks = _round_specks(chance, tones.shape, free, count, max(dpi * chance.uniform(0.004, 0.011), 1.2))
        dirty = np.rint(spotless * (1 - specks)).astype(np.uint8)
        if kind == "transparent":
            colour = np.full_like(dirty, chance.choice([0, 255, chance.randrange(256)]))
            yield Scene(
                "on transparency", np.dstack([colour, ~dirty]), spotless < 255, np.ones(tones.shape, bool)
            )
        elif kind == "grey":
            yield Scene("exercise", dirty, spotless=spotless)
        else:
            flips = (
                chance.many.random(tones.shape, np.float32) < chance.scale(1e-3, 0.08)
                if kind == "noise"
                else specks > 0.4
            )
            yield Scene("exercise", bilevel ^ np.uint8(255) * flips, spotless=bilevel)


def _sprites(chance, material, data):
    """Pixel art with eyes of one pixel, and skies."""
    for _ in range(8):
        shape = chance.randint(40, 160), chance.randint(40, 200)
        tones = np.full(shape, chance.randrange(256), np.uint8)
        tones[chance.randint(shape[0] // 2, shape[0]) :] = chance.randrange(256)
        for _ in range(chance.randint(1, 3)):
            top, left = chance.randrange(shape[0] - 30), chance.randrange(shape[1] - 30)
            body, line = (
                tones[top:, left:][: chance.randint(14, 40), : chance.randint(9, 28)],
                chance.randrange(50),
            )
            body[:] = line
            body[1:-1, 1:-1] = chance.randint(120, 250)
            eyes, middle, apart = (
                chance.randint(3, len(body) // 2),
                body.shape[1] // 2,
                chance.randint(1, body.shape[1] // 4),
            )
            body[eyes, [middle - apart, middle + apart]] = body[
                eyes + chance.randint(2, 6), middle - 1 : middle + apart
            ] = line
        yield Scene("pixel art", tones, spotless=tones)
    sky = pictures.night_sky(chance)
    yield Scene("sky", sky, spotless=sky, reversible=False)


def _dusty_scans(chance, material, data):
    """Dark dust on the bare paper of real grey scans."""
    for _ in range(3):
        scan, truth = draw_document(chance, data)
        away = cv2.distanceTransform((~truth & sauvola(scan)).view(np.uint8), cv2.DIST_L2, 3)
        dust = _round_specks(
            chance, scan.shape, away > 8, int(chance.scale(30, 250)), chance.uniform(1.6, 2.6)
        )
        dusty = np.rint(scan * (1 - chance.uniform(0.8, 1) * dust)).astype(np.uint8)
        yield Scene("dusty document", dusty, spotless=scan)


def make_second_revision(chance, material, data):
    makers = {_strays: 36, _sprites: 8, cut_outs: 22, _marks: 14, _few_specks: 10, _dusty_scans: 14}
    return chance.weighted(makers)(chance, material, data)
