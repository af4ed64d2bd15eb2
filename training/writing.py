"""Blocks of text, each drawn by a function of a pen."""

import cv2
import numpy as np

from training.prose import number


def paragraph(pen):
    chance = pen.chance
    spacing, ragged = chance.choice([1.05, 1.2, 1.2, 1.5, chance.uniform(1, 2.6)]), chance.odds(0.5)
    for y in pen.baselines(spacing):
        share = chance.uniform(0.05, 0.9) if chance.odds(0.45 if ragged else 0.1) else 1
        pen.write(0, y, pen.prose.line(share * 1.9 * pen.width / pen.size) + chance.choice(["", "", "."]))


def mixed_sizes(pen):
    y = 0
    while y < pen.height:
        pen.restyle()
        size = max(pen.pt * pen.chance.choice([pen.chance.scale(14, 70), pen.chance.scale(4.5, 9)]), 7)
        for _ in range(pen.chance.randint(1, 2 if size > 14 * pen.pt else 6)):
            y += 1.12 * size
            pen.write(0, y, pen.prose.line(1.7 * pen.width / size), size)
        y += 0.3 * size


def form(pen):
    """Labels, a separator that may stand far from both, and values."""
    chance = pen.chance
    for left in np.arange(0, pen.width - 8 * pen.size, chance.uniform(16, 50) * pen.size):
        sign = chance.choice([":"] * 7 + ["-", "=", ".", ";", "*"])
        stop, after = left + chance.uniform(5, 15) * pen.size, chance.scale(0.5, 9) * pen.size
        aligned, blank = chance.odds(0.7), chance.choice([None, None, "_", ".", ". ", ""])
        for y in pen.baselines(chance.uniform(1.15, 2.6)):
            if chance.odds(0.12):
                continue
            end = pen.write(left, y, pen.prose.word()[:10])
            x = max(stop, end) if aligned else end + chance.scale(0.1, 3) * pen.size
            value = chance.choice([number(chance), pen.prose.word()]) if blank is None else blank * 14
            pen.write(pen.write(x, y, sign) + after, y, value)


def leaders(pen):
    chance = pen.chance
    step, aligned = chance.scale(0.25, 6) * pen.size, chance.odds(0.7)
    dot, _ = pen.lettering(chance.choice(["."] * 9 + ["-", "..", ". ."]))
    right = pen.width * chance.uniform(0.6, 1)
    for row, y in enumerate(pen.baselines(chance.uniform(1.15, 2.4)), chance.randrange(20)):
        end = (
            pen.write(0, y, chance.choice(["", f"{row}. "]) + pen.prose.line(chance.uniform(3, 16)))
            + pen.size / 2
        )
        for x in np.arange(-(-end // step) * step if aligned else end, right - 2.5 * pen.size, step):
            pen.stamp(dot, x, y - 0.65 * len(dot))
        pen.write(right, y, str(chance.randrange(400)), right=True)


def table(pen):
    chance = pen.chance
    step, spacing = chance.uniform(4, 11) * pen.size, chance.uniform(1.1, 2.4)
    empty, share = (
        chance.choice(["-", "-", ".", "..", "...", ". .", '"', ",,", "*", ""]),
        chance.uniform(0, 0.6),
    )
    rule = pen.broken_line if chance.odds(0.3) else pen.line
    across, down, width = chance.odds(0.4), chance.odds(0.5), pen.pt * chance.scale(0.15, 1)
    for x in np.arange(step, pen.width, step):
        if down:
            rule([(x + pen.size / 2, 0), (x + pen.size / 2, pen.height)], width)
        for y in pen.baselines(spacing):
            if chance.odds(share):
                pen.write(x - step / 3, y, empty, right=True)
            else:
                pen.write(x, y, number(chance)[:7] if x > step else pen.prose.word()[:7], right=True)
    for y in pen.baselines(spacing) if across else ():
        rule([(0, y + 0.3 * pen.size), (pen.width, y + 0.3 * pen.size)], width)


def footnotes(pen):
    """Figures, some with a star or a dot after them, and dashes that stand alone."""
    chance = pen.chance
    pen.restyle("latin")
    radius, step = pen.size * chance.uniform(0.09, 0.2), pen.size * chance.uniform(4, 10)
    drawn, share, filled = chance.odds(0.6), chance.scale(0.02, 0.4), chance.choice([0.15, 1, 1])
    pitch, rise = radius * chance.uniform(2.5, 4.2), pen.size * chance.uniform(0.3, 0.6)
    for x in np.arange(4 * pen.size, pen.width - pen.size, step):
        if chance.odds(0.4):
            pen.line(
                [(x - 3.3 * pen.size, 0), (x - 3.3 * pen.size, pen.height)], pen.pt * chance.scale(0.3, 1)
            )
    for y in pen.baselines(chance.uniform(1, 1.8)):
        for x in np.arange(4 * pen.size, pen.width - pen.size, step):
            if chance.odds(0.06):
                pen.write(x - pen.size, y, "-")
            elif chance.odds(filled):
                pen.write(x, y, number(chance)[:5], right=True)
                stars = chance.odds(share) * chance.choice([1, 1, 2, 2, 3])
                for star in range(stars * drawn):
                    centre = np.array([x + (star + 0.6) * pitch, y - rise])
                    pen.fill(pen.outline(centre, radius, 0.1, chance.uniform(0.9, 1.25)))
                pen.write(x, y, "*" * stars * (not drawn))
    # Heavy inking turns a star into a blot.
    pen.tones = cv2.erode(pen.tones, np.ones((int(pen.size * chance.uniform(0, 0.08)) + 1,) * 2, np.uint8))


def lone_dashes(pen):
    """On bare paper, as in the empty cell of a table without rules."""
    pen.restyle("accented")
    for _ in range(pen.chance.randint(1, 3)):
        (x, y), room = pen.place().astype(int), int(1.5 * pen.size)
        if min(x, y) > room and pen.tones[y - room : y + room, x - room : x + room].min() == 255:
            pen.write(x, y, pen.chance.choice("----\u2013"))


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


def bullets(pen):
    chance = pen.chance
    radius, indent = pen.size * chance.scale(0.06, 0.25), pen.size * chance.scale(0.8, 3.5)
    for y in pen.baselines(chance.uniform(1.2, 2)):
        if chance.odds(0.6):
            pen.dot(pen.size / 2, y - 0.3 * pen.size, radius)
        pen.write(pen.size / 2 + indent, y, pen.prose.line(chance.uniform(5, 45)))


def folio(pen):
    """A page number, alone or between dashes or dots."""
    chance = pen.chance
    pen.restyle("accented")
    figure = chance.choice([str(chance.randrange(10)), str(chance.randrange(300)), "i", "ii", "vii"])
    sign, gap = chance.choice(["", "", "", "-", "-", "·", "·", ".", "—"]), " " * chance.randint(1, 2)
    text = f"{sign}{gap}{figure}{gap}{sign}" if sign else figure + chance.choice(["", "."])
    pen.write(
        pen.width * chance.uniform(0.1, 0.8),
        chance.uniform(min(pen.size, pen.height), pen.height - pen.size / 3),
        text,
    )


def few_words(pen):
    """A dedication, a page number, a row of dots between sections."""
    chance = pen.chance
    if chance.odds(0.5):
        folio(pen)
    for _ in range(chance.randint(1, 3)):
        dots = (" " * chance.randint(1, 5)).join("." * chance.randint(3, 5))
        digit = str(chance.randrange(30))
        texts = [
            pen.prose.line(12) + " " + dots,
            pen.prose.line(14),
            f"- {digit} -",
            f". {digit} .",
            digit,
            "i",
            "ii.",
        ]
        pen.write(
            *(pen.place() * (0.6, 0.8) + (0, pen.size)),
            chance.choice([*texts, texts[0], dots, "-", "*  *  *"]),
        )


def formulae(pen):
    chance = pen.chance
    pen.restyle("greek")
    for y in pen.baselines(chance.uniform(2, 3.5)):
        x = chance.uniform(0, 3) * pen.size
        for _ in range(chance.randint(3, 14)):
            start, x = x, pen.write(x, y, chance.choice("xyaijkn\u03b1βθf2"))
            kind = chance.randrange(7)
            if kind < 2:
                x = pen.write(
                    x,
                    y + (0.2 - 0.6 * kind) * pen.size,
                    chance.choice(["i", "j", "2", "'", "i,j"]),
                    0.65 * pen.size,
                )
            elif kind == 2:
                pen.dot((start + x) / 2, y - 0.85 * pen.size, 0.06 * pen.size)
            x = pen.write(
                x,
                y,
                chance.choice([" + ", " · ", " = ", " · · · ", ", . . . , ", " : ", " - ", " ÷ ", "   ."]),
            )


def dot_matrix(pen):
    """A pin printer: a tiny bitmap of the text, with a dot for each pixel."""
    chance = pen.chance
    pen.restyle("latin")
    pitch, size = max(pen.pt * chance.uniform(0.8, 2), 2.5), chance.randint(8, 13)
    radius, stretch, shake = (
        pitch * chance.uniform(0.22, 0.55),
        chance.uniform(0.7, 1.2),
        chance.choice([0, 0, 0.06]),
    )
    for top in np.arange(0, pen.height - size * pitch, size * pitch * chance.uniform(1.1, 2)):
        text = " ".join(
            chance.choice([number(chance), pen.prose.token(), " "]) for _ in range(chance.randint(2, 8))
        )
        ink, _ = pen.lettering(text, size, pen.width / pitch)
        for y, x in np.argwhere(ink > 0.42 * ink.max()):
            pen.dot(pitch * (x * stretch + chance.gauss(0, shake)), top + pitch * (y - size / 3), radius)


def handwriting(pen):
    """Looping strokes, with dots and dashes set loosely above and below them."""
    chance = pen.chance
    pen.size = height = pen.pt * chance.uniform(5, 14)
    width, slant, lift = pen.pt * chance.scale(0.35, 1.6), chance.uniform(-0.1, 0.7), chance.uniform(1.3, 3.2)
    loose, dotted, bold = chance.uniform(0.03, 0.35), chance.uniform(0.1, 0.4), chance.uniform(0.5, 1.3)
    for y in pen.baselines(chance.uniform(2.8, 5.5)) + 2 * height:
        x = chance.uniform(0, 2) * height
        while x < pen.width - 3 * height:
            count, step, loop = (
                chance.randint(2, 10),
                height * chance.uniform(0.5, 0.9),
                chance.uniform(-0.1, 0.3),
            )
            along = np.linspace(0, count, 14 * count, endpoint=False)
            tall = chance.many.choice([1, 1, 1, 1, 0.8, 2.2, -1.2], count)
            rise = tall[along.astype(int)] * height * (1 - np.cos(2 * np.pi * along)) / 2
            pen.line(
                np.array([x + step * (along + loop * np.sin(2 * np.pi * along)) + slant * rise, y - rise]).T,
                width,
            )
            for letter in np.flatnonzero((abs(tall - 1) < 0.3) & (chance.many.random(count) < dotted)):
                up = height * (lift + chance.gauss(0, loose))
                place = np.array(
                    [x + step * (letter + 0.5 + chance.gauss(0, 1.5 * loose)) + slant * up, y - up]
                )
                pen.dot(*place, width * bold * chance.uniform(0.8, 1.2))
                if chance.odds(0.3):
                    pen.line([place, place + width * chance.many.normal(0, 1.5, 2)], width)
            x += count * step + chance.uniform(0.3, 0.9) * height
            if chance.odds(0.25):
                pen.dot(x, y, width * bold)
            x += chance.uniform(0.4, 1.2) * height


def rubber_stamp(pen):
    """Faint, patchy letters at an angle, in a frame."""
    chance = pen.chance
    pen.restyle("latin")
    pen.size = pen.pt * chance.uniform(8, 18)
    centre, radius = np.array([pen.width, pen.height]) / 2, min(pen.width / 2, pen.height / 2, 5 * pen.size)
    for row in -1, 0, 1:
        pen.write(centre[0] - 0.8 * radius, centre[1] + 1.2 * row * pen.size, pen.prose.line(12)[:11].upper())
    for share in (0.98, 0.9)[: chance.randrange(3)]:
        pen.line(pen.outline(centre, share * radius, squash=0.7), pen.pt * 0.8)
    turn = cv2.getRotationMatrix2D(centre, chance.uniform(-30, 30), 1)
    ink = cv2.warpAffine(~pen.tones, turn, (pen.width, pen.height))
    cover = chance.field(ink.shape, max(pen.pt * 0.6, 1.5)) + 0.7 * chance.field(ink.shape, 3 * pen.size)
    pen.tones = ~(ink * (chance.uniform(0.35, 0.8) + 0.35 * cover).clip(0, 1)).astype(np.uint8)


def verse(pen):
    for row, y in enumerate(pen.baselines(1.35)):
        if row % 5 < 4:
            text = pen.prose.line(pen.chance.uniform(10, 26)) + pen.chance.choice([",", ";", ".", "!", " :"])
            pen.write((pen.width + pen.lettering(text)[1]) / 2, y, text, right=True)


def timetable(pen):
    chance = pen.chance
    for y in pen.baselines(1.3):
        pen.write(0, y, (pen.prose.word() + " . . . . . .")[:14])
        for x in np.arange(9 * pen.size, pen.width - 3 * pen.size, 3.4 * pen.size):
            pen.write(
                x, y, "..." if chance.odds(0.3) else f"{chance.randrange(24)}.{chance.randrange(60):02}"
            )


def bibliography(pen):
    pen.restyle("accented")
    for y in pen.baselines(1.25):
        initials = ". ".join(pen.chance.sample("ABEHJKLMRT", 2))
        pen.write(
            0, y, f"[{int(y) % 40}] {initials}. {pen.prose.line(20)}: vol. ii, pp. {number(pen.chance)}."
        )
