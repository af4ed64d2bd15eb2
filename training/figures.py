"""Blocks that are drawn rather than written. All their dots are meant."""

import cv2
import numpy as np

from training import pictures
from training.prose import number


def chart(pen):
    chance = pen.chance
    pen.restyle("latin")
    width = pen.pt * chance.scale(0.3, 1.3)
    left, right, top, bottom = 3 * pen.size, pen.width - pen.size, pen.size, pen.height - 2.2 * pen.size
    pen.box(left, top, right, bottom, width) if chance.odds(0.5) else pen.line(
        [(left, top), (left, bottom), (right, bottom)], width
    )
    grid = chance.odds(0.25) and chance.getstate()
    for share in np.linspace(0.05, 0.95, chance.choice([0, 3, 4, 5, 5, 6, 8])):
        x, y = left + share * (right - left), top + share * (bottom - top)
        pen.line([(x, bottom), (x, bottom + pen.size / 3)], width)
        pen.line([(left - pen.size / 3, y), (left, y)], width)
        pen.write(x - pen.size / 2, bottom + 1.5 * pen.size, f"{share:.1f}")
        pen.write(left - pen.size / 2, y + pen.size / 3, f"{9 - 9 * share:.1f}", right=True)
        for ends in ([(x, top), (x, bottom)], [(left, y), (right, y)]) if grid else ():
            chance.setstate(grid)
            pen.broken_line(ends, 0.6 * width)
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        count = int(chance.choice([chance.scale(10, 40), chance.scale(20, 500)]))
        across = chance.choice(
            [chance.many.random(count), np.linspace(0, 1, count), chance.many.normal(0.5, 0.17, count)]
        )
        trend = (
            0.5
            + chance.uniform(-0.7, 0.7) * (across - 0.5)
            + chance.choice([0, 0.2]) * np.sin(across * chance.uniform(2, 12))
        )
        spread = chance.many.normal(0, chance.scale(0.01, 0.3), count) * chance.choice([1, 1, 2 * across])
        down = chance.many.random(count) if chance.odds(0.25) else trend + spread
        points = np.array([left + across * (right - left), top + down * (bottom - top)]).T
        radius, shape = max(pen.pt * chance.scale(0.45, 2.5), 1), chance.choice("oooooo+sdc")
        for point in points[(abs(across - 0.5) < 0.48) & (abs(down - 0.5) < 0.48)]:
            _marker(pen, point, radius, shape)
        if chance.odds(0.3):
            curve = np.array([left + across * (right - left), top + trend * (bottom - top)]).T[
                across.argsort()
            ]
            chance.choice([pen.line, pen.broken_line])(curve, width)


def _marker(pen, point, radius, shape):
    if shape in "oc":
        pen.dot(*point, radius)
        if shape == "c" and radius > 3:
            pen.dot(*point, 0.6 * radius, 255)
    elif shape == "+":
        for reach in np.eye(2) * 1.5 * radius:
            pen.line([point - reach, point + reach], radius / 3)
    else:
        corners = (
            [(-1, -1), (1, -1), (1, 1), (-1, 1)]
            if shape == "s"
            else [(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)]
        )
        pen.fill(point + radius * np.array(corners))


def technical_drawing(pen):
    chance = pen.chance
    pen.restyle("latin")
    thick, thin = pen.pt * chance.uniform(0.6, 1.6), pen.pt * chance.scale(0.2, 0.7)
    for _ in range(chance.randint(2, 9)):
        centre, radius = pen.place(), pen.pt * chance.scale(8, 80)
        draw = chance.choice([pen.line, pen.line, pen.broken_line])
        if chance.odds(0.5):
            draw(pen.outline(centre, radius), thick)
        else:
            draw(centre + radius * np.array([(-1, -0.6), (1, -0.6), (1, 0.6), (-1, 0.6), (-1, -0.6)]), thick)
        for reach in np.eye(2)[: chance.randint(1, 2)] * radius * chance.uniform(1.2, 3):
            pen.broken_line([centre - reach, centre + reach], thin)
        pen.write(*pen.place(), number(chance), angle=chance.choice([0, 0, 90, chance.uniform(-60, 60)]))
        if chance.odds(0.4):
            pen.line([centre, pen.place()], thin)
        for angle in np.linspace(0, 6.283, chance.randint(5, 30), endpoint=False) if chance.odds(0.2) else ():
            pen.dot(*(centre + 0.8 * radius * np.array([np.cos(angle), np.sin(angle)])), thick)


def dotted_lines(pen):
    """Straight, round and winding, with nothing else to show that they are meant."""
    chance = pen.chance
    for _ in range(chance.randint(1, 5)):
        ring = pen.outline(pen.place(), pen.pt * chance.scale(8, 60))
        points = chance.choice(
            [[pen.place(), pen.place()]] * 2 + [ring, pen.wander(pen.width, chance.scale(0.02, 0.4))]
        )
        pen.broken_line(points, pen.pt * chance.scale(0.4, 1.6), longest=chance.choice([4, 8, 25]))


def solids(pen):
    """Thick rules and black boxes."""
    chance = pen.chance
    for _ in range(chance.randint(1, 3)):
        (x, y), (other, _) = pen.place(), pen.place()
        pen.line([(x, y), (other, y)], pen.pt * chance.scale(1.5, 20))


def stipple(pen):
    """Shapes shaded with dots of one pen: a pebble, sand on a map, concrete in a section."""
    chance = pen.chance
    radius, vary = pen.pt * chance.scale(0.2, 0.8), chance.choice([0, 0.1, 0.2, 0.35])
    for _ in range(chance.choice([1, 1, 2, 3])):
        centre = (pen.place() + 2 * np.array([pen.width, pen.height])) / 5
        reach = min(pen.width, pen.height) * chance.uniform(0.25, 0.5)
        edge = pen.outline(centre, reach, chance.choice([0, 0.15, 0.3]), chance.uniform(0.6, 1.2))
        pen.fill(edge, 255)
        if chance.odds(0.95):
            pen.line(edge, pen.pt * chance.uniform(0.4, 1.5))
        count = min(int(chance.scale(0.02, 0.3) * (reach / max(radius, 0.7)) ** 2), 5000)
        points = chance.many.uniform(-1.5, 1.5, (count, 2))
        light = chance.many.normal(0, 0.5, 2)
        shade = chance.choice(
            [np.hypot(*(points - light).T) / 1.6, (points @ light + 1) / 2, np.full(count, 0.7)]
        )
        contour = edge.astype(np.float32)
        for point in (
            centre + reach * points[chance.many.random(count) < shade.clip(0) ** chance.uniform(1, 3)]
        ):
            if cv2.pointPolygonTest(contour, tuple(point), False) > 0:
                pen.dot(*point, radius * np.exp(chance.gauss(0, vary)))
    if chance.odds(0.5):
        pen.write(pen.width / 4, pen.height - pen.size / 2, pen.prose.line(18))


def cartoon(pen):
    chance = pen.chance
    for _ in range(chance.randint(1, 7)):
        centre, radius = pen.place(), pen.pt * chance.scale(7, 70)
        width = max(radius * chance.uniform(0.015, 0.06), 1)
        head = pen.outline(centre, radius, chance.uniform(0, 0.12), chance.uniform(0.9, 1.3))
        pen.fill(head, chance.choice([255, 255, 255, chance.randint(130, 240)]))
        pen.line(head, width)
        apart, pupil, white = (
            chance.uniform(0.18, 0.45),
            radius * chance.scale(0.025, 0.12),
            chance.choice([0, 2.5, 4]),
        )
        gaze, glint, freckles = chance.many.normal(0, 0.4, 2), chance.odds(0.4), chance.choice([0, 0, 3, 5])
        for side in -1, 1:
            eye = centre + radius * np.array([side * apart, -0.2])
            if white:
                pen.fill(pen.outline(eye, white * pupil), 255)
                pen.line(pen.outline(eye, white * pupil), 0.7 * width)
            pen.dot(*(eye + gaze * pupil), pupil)
            if glint:
                pen.dot(*(eye + (gaze - 0.3) * pupil), 0.3 * pupil, 255)
            pen.dot(*(centre + radius * np.array([0.06 * side, 0.12])), 0.6 * width)
            for offset in chance.many.normal(0, 0.07, (freckles, 2)):
                pen.dot(*(centre + radius * (offset + np.array([0.5 * side, 0.2]))), 0.5 * width)
        pen.line(pen.outline(centre, 0.55 * radius)[10:36], width)
        for button in range(chance.choice([0, 3])):
            pen.dot(centre[0], centre[1] + radius * (1.6 + 0.35 * button), pupil)
        for _ in range(chance.randint(0, 4)):
            pen.line(pen.wander(3 * radius, 0.15), width)


def engraving(pen):
    """A picture cut in lines that swell and break, whose shadows keep small highlights."""
    chance = pen.chance
    tones = pictures.shading(pen)
    y, x = np.indices(tones.shape, np.float32, sparse=True)
    pitch, angle = max(pen.pt * chance.scale(0.9, 3.5), 3), chance.uniform(0, 3.2)
    bend = chance.field(tones.shape, 25 * pitch) * chance.uniform(0, 8)
    cuts = np.sin((x * np.float32(np.cos(angle)) + y * np.float32(np.sin(angle))) * (6.28 / pitch) + bend)
    if chance.odds(0.5):
        cuts = (
            cuts
            + np.sin((y * np.float32(np.cos(angle)) - x * np.float32(np.sin(angle))) * (6.28 / pitch) + bend)
        ) / 1.6
    rough = chance.field(tones.shape, pitch * chance.uniform(0.5, 1.5)) * chance.uniform(0.05, 0.5)
    pen.tones = np.where((tones > 128 + 100 * (cuts + rough)) | (tones > 250), 255, 0).astype(np.uint8)


def ornament(pen):
    """A woodcut or a black pattern: solid leaves, with flecks and veins cut into them."""
    chance = pen.chance
    cut = pen.pt * chance.scale(0.3, 1.2)
    for _ in range(chance.randint(3, 60)):
        centre, radius = (pen.place() + pen.place()) / 2, pen.pt * chance.scale(4, 30)
        leaf = pen.outline(centre, radius, chance.uniform(0.1, 0.5), chance.scale(0.5, 1.5))
        pen.fill(leaf)
        pen.line(leaf, cut * chance.choice([0, 1, 1.5]), 255)
        angle = chance.uniform(0, 3.2)
        for offset in chance.many.normal(0, 0.4 * radius, (chance.randint(0, 12), 2)):
            turn = angle + chance.gauss(0, 0.3)
            reach = cut * chance.scale(1, 9) * np.array([np.cos(turn), np.sin(turn)])
            side = np.array([-reach[1], reach[0]]) / np.hypot(*reach) * cut * chance.uniform(0.3, 0.9)
            pen.fill(centre + offset + np.array([reach, side, -reach, -side]), 255)


def faint_lines(pen):
    """Pale rules, arcs and pencil strokes, which a threshold leaves as rows of crumbs."""
    chance = pen.chance
    for _ in range(chance.randint(2, 9)):
        arc = pen.outline(pen.place(), pen.pt * chance.scale(6, 70))[: chance.randint(25, 90)]
        x, y = pen.place()
        points = chance.choice(
            [arc, arc, pen.wander(150 * pen.pt, 0.1), [(0, y), (pen.width, y)], [(x, 0), (x, pen.height)]]
        )
        chance.choice([pen.line, pen.line, pen.broken_line])(points, pen.pt * chance.scale(0.25, 1))
    cover = chance.field(pen.tones.shape, max(pen.pt * chance.scale(0.5, 2), 1.5))
    pen.tones = ~(~pen.tones * (chance.uniform(0.4, 0.9) + 0.3 * cover).clip(0, 1)).astype(np.uint8)
    for _ in range(chance.randint(0, 5)):
        pen.write(*pen.place(), pen.prose.line(12))


def screen(pen):
    """A halftone, a dithered picture or a flat tint."""
    pen.tones = _screened(pen, pictures.shading(pen))


def dithered_ramp(pen):
    chance = pen.chance
    low, high = chance.choice([(0, 255), (-10, 265), (200, 255), (chance.uniform(225, 250),) * 2])
    tones = (low + (high - low) * chance.ramp(pen.tones.shape)).clip(0, 255).astype(np.uint8)
    pen.tones = pictures.dithered(tones, chance, ordered=chance.odds(0.15))


def shaded_bars(pen):
    """Text on tints, or screentone within outlines."""
    chance = pen.chance
    tint = _screened(pen, np.full(pen.tones.shape, 255 - chance.scale(5, 110), np.uint8))
    bars, tall = chance.odds(0.6), chance.uniform(0.8, 1.7) * pen.size
    shapes = [pen.outline(pen.place(), pen.pt * chance.scale(8, 70), 0.3) for _ in range(0 if bars else 4)]
    for y in pen.baselines(chance.uniform(2.5, 9)) if bars else ():
        shapes.append([(0, y - tall), (pen.width, y - tall), (pen.width, y + tall / 4), (0, y + tall / 4)])
    for shape in shapes:
        pen.fill(shape)
    pen.tones |= tint
    for shape in () if bars else shapes:
        pen.line(shape, pen.pt)
    for y in pen.baselines(chance.uniform(1.5, 3)) if bars else ():
        pen.write(pen.size, y, pen.prose.line(chance.uniform(4, 25)))


def _screened(pen, tones):
    chance = pen.chance
    kind = chance.weighted({"dots": 6, "diffused": 5, "ordered": 2, "grey": 1})
    if kind == "grey":
        return tones
    if kind == "dots":
        pitch = max(pen.pt * 72 / chance.scale(25, 150), 3)
        spots = pictures.spots(tones.shape, pitch, chance.choice([0.785, 0.785, 0, chance.random()]))
        return np.where((tones > 127.5 + 63.5 * spots), 255, 0).astype(np.uint8)
    dot = max(round(pen.pt * 72 / chance.choice([150, 300, 600, 600])), 1)
    small = pictures.dithered(np.ascontiguousarray(tones[::dot, ::dot]), chance, ordered=kind == "ordered")
    return small.repeat(dot, 0).repeat(dot, 1)[: len(tones), : tones.shape[1]]


def terrain(pen):
    """A map: coasts, islets, borders, towns and names at all angles."""
    chance = pen.chance
    size = pen.pt * chance.uniform(40, 120)
    height = sum(
        chance.field(pen.tones.shape, max(size / 3**n, 2)) * chance.uniform(0.25, 0.45) ** n for n in range(4)
    )
    land = (height > chance.uniform(-0.6, 0.6)).astype(np.uint8)
    pen.tones = np.array(
        [chance.choice([255, chance.randint(120, 230)]), chance.randint(215, 255)], np.uint8
    )[land]
    if chance.odds(0.7):
        coasts, _ = cv2.findContours(land, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(
            pen.tones, coasts, -1, chance.randint(0, 100), max(round(pen.pt * chance.uniform(0.2, 0.7)), 1)
        )
    for _ in range(chance.randint(2, 10)):
        chance.choice([pen.line, pen.broken_line])(
            pen.wander(4 * size, chance.uniform(0.05, 0.4)), pen.pt * chance.scale(0.3, 1)
        )
    radius = pen.pt * chance.uniform(0.6, 1.8)
    for _ in range(chance.randint(4, 30)):
        town = pen.place()
        _marker(pen, town, radius, chance.choice("oooocs"))
        x, y = town + pen.size * np.array([chance.uniform(0.3, 0.8), chance.uniform(-0.4, 0.7)])
        pen.write(
            x,
            y,
            pen.prose.word(),
            pen.size * chance.uniform(0.6, 1),
            angle=chance.odds(0.2) * chance.uniform(-60, 60),
        )


def music(pen):
    """Staves with dotted notes, staccato and broken slurs."""
    chance = pen.chance
    gap = pen.pt * chance.uniform(4, 7)
    for top in np.arange(4 * gap, pen.height - 6 * gap, gap * chance.uniform(10, 14)):
        for line in range(5):
            pen.line([(0, top + line * gap), (pen.width, top + line * gap)], 0.12 * gap)
        for x in np.arange(2 * gap, pen.width, gap * chance.uniform(2.5, 6)):
            step, side = chance.randint(-2, 10), chance.choice([-1, 1])
            head = np.array([x, top + step * gap / 2])
            pen.fill(pen.outline(head, 0.62 * gap, squash=0.8))
            pen.line(
                [head - (0.58 * gap * side, 0), head - (0.58 * gap * side, -3.5 * gap * side)], 0.13 * gap
            )
            space = head[1] - gap / 2 * (step % 2 == 0)
            kind = chance.randrange(7)
            if kind < 2:
                pen.dot(
                    x + 1.2 * gap * kind,
                    space - side * gap * (1 - kind) * chance.choice([1, 1.5, 2, 2]),
                    0.2 * gap,
                )
            elif kind == 2:
                along = np.linspace(0, 1, 20)
                arc = (
                    head
                    + gap * np.array([chance.uniform(3, 6) * along, -side * (1 + np.sin(np.pi * along))]).T
                )
                pen.broken_line(arc, 0.14 * gap, longest=4)
            elif kind == 3:
                pen.write(
                    x, top - 1.5 * gap, chance.choice(["(+)", "tr.", "3", "p", "rit. . . ."]), 1.8 * gap
                )


def beads(pen):
    """Discs that graze lines, and so shut in slivers of paper."""
    chance = pen.chance
    radius = pen.pt * chance.uniform(1.5, 4.5)
    gap, width = radius * chance.uniform(1.7, 2.2), radius * chance.uniform(0.12, 0.3)
    offset, squash = radius * chance.uniform(0.8, 1.1), chance.choice([1, chance.uniform(0.7, 1)])
    for top in np.arange(4 * gap, pen.height - 5 * gap, 10 * gap):
        for line in range(5):
            pen.line([(0, top + line * gap), (pen.width, top + line * gap)], width)
        for x in np.arange(2 * gap, pen.width, gap * chance.uniform(3, 8)):
            y = top + chance.randint(-1, 9) * gap / 2
            pen.fill(pen.outline(np.array([x, y]), radius, squash=squash))
            pen.line([(x + offset, y), (x + offset, y - 3.5 * gap)], 1.2 * width)


def dot_pattern(pen):
    """Dotted paper, Braille, a bar code of squares."""
    chance = pen.chance
    kind, radius = chance.choice(["grid", "grid", "braille", "code"]), pen.pt * chance.scale(0.3, 1.5)
    if kind == "code":
        side = min(max(round(2 * radius), 2), min(pen.width, pen.height) // 30 + 1)
        pen.stamp(
            (255 * (chance.many.random((29, 29)) < 0.5)).astype(np.uint8).repeat(side, 0).repeat(side, 1),
            0,
            0,
        )
        return
    step = max(radius * (chance.scale(5, 30) if kind == "grid" else 3.6), 5, pen.width / 90)
    for row, y in enumerate(np.arange(step, pen.height, step)):
        for column, x in enumerate(np.arange(step, pen.width, step)):
            if kind == "grid" or (row % 5 < 3 and column % 3 < 2 and chance.odds(0.5)):
                pen.dot(x, y, radius, 0)
    for _ in range(chance.choice([0, 5]) * (kind == "grid")):
        pen.write(*pen.place(), pen.prose.line(15), 1.5 * pen.size)


def flow_chart(pen):
    chance, last = pen.chance, pen.place()
    for _ in range(8):
        x, y = pen.place()
        end = pen.write(x, y, pen.prose.line(8) + chance.choice("?.:"))
        pen.box(x - pen.size / 2, y - 1.3 * pen.size, end + pen.size / 2, y + 0.6 * pen.size, pen.pt * 0.7)
        pen.broken_line([last, (x - pen.size / 2, last[1]), (x - pen.size / 2, y)], pen.pt * 0.7)
        last = end + pen.size / 2, y
