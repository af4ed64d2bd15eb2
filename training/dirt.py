"""Dirt to plant on a page, as its opacity from 0 to 1."""

import cv2
import numpy as np

from training import pictures

_FINE = 3
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)


def room_in(mask):
    """How far each pixel of the mask is from its edge."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)


def dust(chance, shape, dpi, count, *, free=None, sizes=None):
    """Specks, blots and fibres. `sizes` is the least and greatest width in mm, `free` where they may lie."""
    if sizes is None:
        least = chance.scale(0.04, 0.22) if count > 25 else chance.scale(0.06, 0.5)
        sizes = least, least * chance.uniform(1.6, 5 if count < 300 else 3)
    opacity = np.zeros(shape, np.float32)
    faint, ragged, hard = chance.choice([1, 1, 0.7, 0.35]), chance.choice([0, 0.15, 0.3]), chance.odds(0.3)
    skew = chance.choice([1, 2])
    # Shapes are drawn once and stamped many times.
    stamps = []
    for _ in range(min(count, 30)):
        width = max((sizes[0] + (sizes[1] - sizes[0]) * chance.random() ** skew) * dpi / 25.4, 1)
        stamp = _speck(chance, min(width, 26), ragged)
        stamps.append((stamp >= min(0.5, stamp.max())).astype(np.float32) if hard else stamp)
    # Enough tries to hit a small free area, and too few to riddle it.
    tries = count if free is None else max(min(opacity.size // 150, 10_000), 4 * count)
    places = chance.many.random((tries, 2)) * shape
    if free is not None:
        rows, columns = places.astype(int).T
        places = places[chance.many.random(len(places)) < free[rows, columns]]
    for index, (y, x) in enumerate(places[:count].astype(int).tolist()):
        stamp = stamps[index % len(stamps)]
        part = opacity[max(y - len(stamp) // 2, 0) :, max(x - len(stamp) // 2, 0) :][
            : len(stamp), : len(stamp)
        ]
        np.maximum(part, stamp[: part.shape[0], : part.shape[1]] * chance.uniform(faint, 1), out=part)
    return opacity


def _speck(chance, width, ragged):
    side = 2 * int(width) + 3
    fine = np.zeros((side * _FINE, side * _FINE), np.uint8)
    stretch = 1 + max(ragged, 0.08) * chance.choice([0, 1, 2, 6])
    radii = width / 2 * np.exp(chance.many.normal(0, ragged, 12)).clip(0.4, 1.6)
    edge = (
        radii
        * (np.cos(_ANGLES) * stretch**0.5 + 1j * np.sin(_ANGLES) / stretch**0.5)
        * np.exp(1j * chance.uniform(0, 3.2))
    )
    centre = side / 2 + (chance.many.uniform(-0.5, 0.5, 2) if width > 1.5 else 0) - 0.5 / _FINE
    corners = (np.array([edge.real, edge.imag]).T * (1 - 0.25 / width) + centre) * _FINE * 16
    cv2.fillPoly(fine, [np.rint(corners).astype(np.int32)], 255, shift=4)
    return cv2.resize(fine, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)


def discs(chance, shape, free, count, largest):
    """Perfectly round specks, as printed dots are."""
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


def patchiness(chance, shape):
    """Where dirt gathers, from 0 to 1: everywhere, towards one side, or in patches."""
    kind = chance.weighted({"even": 5, "gutter": 2.5, "patches": 2})
    if kind == "even":
        return np.ones(shape, np.float32)
    if kind == "gutter":
        return chance.ramp(shape) ** np.float32(chance.scale(1, 8))
    return (chance.field(shape, chance.scale(80, 500)) * 0.5 + 0.1).clip(0.1, 1) ** 2


def grain(chance, shape, most):
    """Single pixels or toner in clumps, over up to that share of the page."""
    share = chance.scale(3e-4, most) * patchiness(chance, shape)
    if chance.odds(0.55):
        return (chance.many.random(shape, np.float32) < share).astype(np.float32)
    # About the value that a normal variable exceeds with that probability.
    limit = np.sqrt(-2 * np.log(share + 1e-9)) - 0.7
    return (chance.noise(shape, chance.uniform(0.4, 1.3)) > limit).astype(np.float32)


def soil(chance, page, dpi, grime):
    """Return the opacities of dark dirt and of light dirt. `grime` returns a layer of real dirt."""
    shape, megapixels = page.shape, page.size / 1e6
    dark, light = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for _ in range(chance.choice([1, 1, 1, 2])):
        kind = chance.weighted(
            {
                "dust": 10,
                "few": 4,
                "among letters": 2,
                "blots": 2,
                "clear of ink": 8,
                "grain": 3,
                "real": 2,
                "foxing": 1,
            }
        )
        count = int(megapixels * chance.scale(15, 3000)) + 3
        if kind == "grain":
            layer = grain(chance, shape, 0.1)
            if chance.odds(0.6):
                light = np.maximum(
                    light, grain(chance, shape, 0.1) if chance.odds(0.3) else layer[::-1, ::-1]
                )
        elif kind == "real":
            layer = np.zeros(shape, np.float32)
            cut = pictures.crop(chance, grime(chance), shape[1], shape[0])
            layer[: len(cut), : cut.shape[1]] = cut
        elif kind == "foxing":
            layer = dust(chance, shape, dpi, min(count, 150), sizes=(0.2, 1))
            layer = cv2.GaussianBlur(layer, (0, 0), dpi / 300) * chance.uniform(0.25, 0.6)
        else:
            free = patchiness(chance, shape)
            if kind != "dust":
                distance = cv2.distanceTransform(
                    (abs(page - np.median(page[::8, ::8])) < 0.3).view(np.uint8), cv2.DIST_L1, 3
                )
                free = distance > dpi / 25.4 * chance.choice([0.3, 1, 1, 3])
            count = chance.randint(1, 14) if kind == "few" else min(count, 300) if kind != "dust" else count
            sizes = None
            if kind == "among letters":
                count, sizes = chance.randint(3, 60), (0.06, chance.uniform(0.12, 0.24))
                free = (distance > 2) & (distance < dpi / 12)
            elif kind == "blots":
                count, sizes = chance.randint(1, 20), (chance.uniform(0.15, 0.6), chance.uniform(0.8, 1.8))
                free = distance > dpi / 25.4 * chance.uniform(2, 6)
            layer = dust(chance, shape, dpi, count, free=free, sizes=sizes)
        dark = np.maximum(dark, layer)
    if chance.odds(0.4):
        solid = cv2.blur(page, (5, 5)) < chance.choice([0.1, 0.1, 0.5])
        light = np.maximum(
            light,
            dust(
                chance,
                shape,
                dpi,
                int(megapixels * chance.scale(3, 300)) + 3,
                free=solid,
                sizes=(0.05, chance.uniform(0.1, 0.3)),
            ),
        )
    return dark, light
