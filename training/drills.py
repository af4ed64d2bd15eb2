"""Small scenes that dwell on one hard kind each."""

import cv2
import numpy as np

from training import dirt, figures, pictures, writing
from training.pages import make_exercise
from training.scanner import Scanner, resample
from training.scenes import Scene, soiled


def marks(chance, material, data):
    """Dots that are meant, often with no dirt at all."""
    kinds = {
        figures.stipple: 7,
        figures.chart: 7,
        writing.leaders: 4,
        writing.footnotes: 5,
        figures.dithered_ramp: 3,
        figures.screen: 5,
        figures.music: 2,
        figures.dotted_lines: 2.5,
        writing.rubber_stamp: 1.5,
        figures.terrain: 2,
        writing.few_words: 2,
    }
    for _ in range(4):
        dpi, kind = chance.choice([150, 150, 200, 300, 300]), chance.weighted(kinds)
        zoom = 1 if kind is figures.dithered_ramp else chance.choice([1, 1 / 2, 1 / 2])
        page = make_exercise(chance, material, dpi / zoom, {kind: 1}, room=chance.uniform(1, 1.5))
        tones = resample(chance, page, zoom, straight=True)
        for bilevel in True, chance.odds(0.2):
            yield soiled(
                chance,
                data,
                tones,
                dpi,
                Scanner(chance, tones, perfect=chance.odds(0.8), bilevel=bilevel),
                "marks",
            )


def thin_print(chance, material, data):
    """Letters that crumble under the threshold, because they are thin or faded, on a dusty page."""
    faded = chance.odds(0.3)
    dpi, finer = (chance.uniform(200, 350), 2) if faded else (chance.uniform(130, 210), 3)
    kinds = {writing.paragraph: 3, writing.text_and_bars: 2, writing.leaders: 2.5, writing.form: 0.5}
    page = make_exercise(chance, material, finer * dpi, kinds, room=1.3 if faded else 2)
    for _ in range(3):
        tones = resample(chance, page[chance.randrange(3) :, chance.randrange(3) :], 1 / finer, straight=True)
        away = dirt.room_in(tones > 0.5)
        if faded:
            wear = chance.field(tones.shape, chance.uniform(1.5, 4)) + chance.field(tones.shape, dpi / 4)
            tones = 1 - (1 - tones) * (chance.uniform(0.6, 0.85) + chance.uniform(0.05, 0.15) * wear)
        free, count = away > dpi / 25.4 * chance.uniform(0.6, 1.2), int(chance.scale(15, 250))
        dust = dirt.dust(chance, tones.shape, dpi, count, free=free, sizes=(0.08, 0.28))
        spotless = np.uint8(255) * (tones > chance.uniform(0.33, 0.52))
        yield Scene("thin print", spotless * (dust < 0.3), spotless=spotless)


def twins(chance, material, data):
    """Specks of one size, finer than the pen: in a row, as a roller leaves them, or inside letters."""
    dpi = chance.choice([300, 300, 400, 600])
    tones = resample(
        chance,
        make_exercise(chance, material, 2 * dpi, {writing.text_and_bars: 1}, above=0),
        1 / 2,
        straight=True,
    )
    paper = np.pad(tones > 0.5, 1, constant_values=True).view(np.uint8)
    away, within = (dirt.room_in(side)[1:-1, 1:-1] for side in (paper, 1 - paper))
    ridges, middles = ((each == cv2.dilate(each, np.ones((5, 5)))) & (each > 0) for each in (within, away))
    if not ridges.any():
        return
    stroke = min(2 * np.median(within[ridges]), dpi / 70)
    bowls = middles & (cv2.connectedComponents(paper)[1][1:-1, 1:-1] > 1)
    for _ in range(4):
        radius = stroke * chance.uniform(0.2, 0.4)
        free = away > radius + 2
        if chance.odds(0.45):
            free &= bowls
        else:
            row = chance.choices(
                range(len(free)), (free & (away < dpi / 10)).sum(axis=1) * free.mean(axis=1) ** 8 + 1e-9
            )[0]
            free[:row] = free[row + 1 :] = False
        places, specks = np.argwhere(free), np.zeros(tones.shape, np.uint8)
        for y, x in chance.many.permutation(places)[: chance.randint(2, 8)] * 16 + chance.choice([0, 8]):
            cv2.circle(specks, (int(x), int(y)), round(16 * max(radius - 0.5, 0.2)), 255, -1, cv2.LINE_AA, 4)
        scanner = Scanner(chance, tones, perfect=True, bilevel=chance.odds(0.5))
        dirty = scanner.scan(tones * (1 - specks / np.float32(255)))
        yield Scene("few specks", dirty, spotless=scanner.scan(tones), salted=False)


def lookalikes(chance, material, data):
    """Lone dashes beside dust, and slivers of paper beside pinholes."""
    for _ in range(4):
        dashes = chance.odds(0.65)
        dpi = chance.choice([120, 150, 150, 200, 300] if dashes else [300, 400, 600])
        kinds = {writing.lone_dashes if dashes else figures.beads: 1}
        page = make_exercise(chance, material, 2 * dpi, kinds, room=1 if dashes else 0.8, above=dashes)
        tones = resample(chance, page, 1 / 2, straight=True)
        away = dirt.room_in((tones > 0.5) == dashes)
        free, sizes = (away > dpi / 25, (0.1, 0.45)) if dashes else (away > dpi / 120, (0.08, 0.2))
        for bilevel in True, False:
            count = int(chance.scale(2, 40 if dashes else 6)) * chance.odds(0.7)
            specks = dirt.dust(chance, tones.shape, dpi, count, free=free, sizes=sizes)
            scanner = Scanner(chance, tones, perfect=True, bilevel=bilevel)
            dirty = scanner.scan(tones + ((not dashes) - tones) * specks)
            yield Scene("lookalikes", dirty, spotless=scanner.scan(tones), salted=not dashes)


def few_specks(chance, material, data):
    """A handful of specks or pinholes on a crisp page, which may be grey, sharpened, or part reversed."""
    dpi = chance.choice([200, 300, 300, 600, 600])
    kinds = {writing.text_and_bars: 6, writing.form: 2, figures.screen: 1.5, figures.music: 0.5}
    tones = resample(chance, make_exercise(chance, material, 2 * dpi, kinds), 1 / 2, straight=True)
    away, within = (dirt.room_in(side) for side in (tones > 0.5, tones < 0.5))
    for _ in range(4):
        scanner = Scanner(chance, tones, perfect=True, bilevel=chance.odds(0.4))
        if not scanner.bilevel and chance.odds(0.6):
            scanner.paper, scanner.blur = chance.uniform(160, 235), chance.uniform(0.3, 0.8)
            scanner.sharpen, scanner.radius = chance.uniform(0.6, 2.5), chance.uniform(1, 2.5)
        far = chance.odds(0.5)
        free = away > dpi / 8 if far else (away > dpi / 70) & (away < dpi / chance.choice([10, 20]))
        if not far and chance.odds(0.25):
            # Within the bowls of letters.
            free = (
                cv2.connectedComponents(np.pad(np.uint8(tones > 0.5), 1, constant_values=1))[1][1:-1, 1:-1]
                > 1
            ) & (away > dpi / 90)
        dark = dirt.dust(
            chance, tones.shape, dpi, chance.randint(1, 9), free=free, sizes=(0.12, 0.6 if far else 0.24)
        )
        light = dirt.dust(
            chance, tones.shape, dpi, chance.randint(1, 6), free=within > dpi / 90, sizes=(0.1, 0.26)
        )
        pair = (tones + (1 - tones) * light) * (1 - dark), tones.copy()
        panel = tuple(
            slice(int(n * chance.uniform(0, 0.45)), int(n * chance.uniform(0.7, 1))) for n in tones.shape
        )
        for each in pair if chance.odds(0.15) else ():
            each[panel] = 1 - each[panel]
        yield Scene("few specks", scanner.scan(pair[0]), spotless=scanner.scan(pair[1]))


def strays(chance, material, data):
    """Round specks far from any ink, on paper and on transparency; and noise that riddles the strokes."""
    dpi = chance.choice([150, 300, 300, 600, 600])
    kinds = {
        writing.text_and_bars: 4,
        writing.leaders: 3,
        writing.form: 1,
        figures.shaded_bars: 0.5,
        figures.dotted_lines: 1,
        figures.music: 0.5,
        figures.screen: 1,
        writing.mixed_sizes: 1,
    }
    tones = resample(chance, make_exercise(chance, material, 2 * dpi, kinds), 1 / 2, straight=True)
    spotless = np.rint(255 * tones).astype(np.uint8)
    away = dirt.room_in(spotless > 250)
    bilevel = np.uint8(255) * (spotless > 127)
    for kind in "bilevel", "transparent", "grey", chance.choice(["transparent", "bilevel", "noise"]):
        count, free = int(chance.scale(2, 120)), away > dpi / chance.uniform(5, 14)
        specks = dirt.discs(chance, tones.shape, free, count, max(dpi * chance.uniform(0.004, 0.011), 1.2))
        dirty = np.rint(spotless * (1 - specks)).astype(np.uint8)
        if kind == "transparent":
            colour = np.full_like(dirty, chance.choice([0, 255, chance.randrange(256)]))
            yield Scene("on transparency", np.dstack([colour, ~dirty]), spotless < 255)
        elif kind == "grey":
            scanner = Scanner(chance, tones, perfect=chance.odds(0.6), bilevel=False)
            yield Scene(
                "strays", scanner.scan(tones * (1 - specks)), spotless=scanner.scan(tones), salted=False
            )
        else:
            flips = (
                chance.many.random(tones.shape, np.float32) < chance.scale(1e-3, 0.08)
                if kind == "noise"
                else specks > 0.4
            )
            yield Scene("strays", bilevel ^ np.uint8(255) * flips, spotless=bilevel)


def sprites(chance, material, data):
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
    for _ in range(3):
        sky = pictures.night_sky(chance)
        if chance.odds(0.5):
            stars = dirt.discs(
                chance, sky.shape, sky >= 0, int(chance.scale(30, 400)), chance.uniform(1.2, 3)
            )
            sky = cv2.convertScaleAbs(cv2.medianBlur(sky, 21) + chance.uniform(120, 250) * stars)
        yield Scene("sky", sky, spotless=sky, reversible=False)


def dirty_text(chance, material, data):
    """Plain text with dirt anywhere, between the letters too: dust, noise, a fax's line errors."""
    dpi = chance.choice([150, 200, 200, 300, 300, 300, 400])
    kinds = {writing.paragraph: 6, writing.text_and_bars: 1, writing.mixed_sizes: 1, writing.table: 1}
    page = make_exercise(chance, material, 2 * dpi, kinds, room=1.3)
    for _ in range(5):
        kind = chance.weighted({"dust": 3, "grey dust": 3, "noise": 2.5, "fax": 2.5})
        lines = 2 if kind == "fax" else 1
        tones = cv2.resize(page, None, fx=0.5, fy=0.5 / lines, interpolation=cv2.INTER_AREA)
        if kind in ("noise", "fax"):
            spotless = np.uint8(255) * (tones > chance.uniform(110, 165))
            flips = chance.many.random(tones.shape, np.float32) < chance.scale(5e-4, 0.1 / lines**3)
            pair = spotless ^ np.uint8(255) * flips, spotless
        else:
            count, sizes = int(tones.size * chance.scale(1e-4, 3e-3)), (0.06, chance.uniform(0.2, 0.45))
            pair = tones * (1 - dirt.dust(chance, tones.shape, dpi, count, sizes=sizes)), np.float32(tones)
            if kind == "dust":
                pair = [np.uint8(255) * (each > 127) for each in pair]
            else:
                scanner = Scanner(chance, tones / np.float32(255), perfect=False, bilevel=False)
                pair = [scanner.scan(each / 255) for each in pair]
        stretch = chance.choice([1, lines, lines])
        picture, spotless = (each.repeat(stretch, axis=0) for each in pair)
        yield Scene("dirty text", picture, spotless=spotless, salted=kind in ("noise", "fax"))
