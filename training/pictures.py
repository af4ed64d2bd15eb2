"""Pictures from the material: photographs, clip art, pixel art, skies, and pages of manuals."""

import functools
import gzip

import cv2
import numpy as np
import pypdfium2
from PIL import Image


@functools.lru_cache(600)
def _photograph(path):
    image = Image.open(path)
    image.draft("L", (1200, 1200))
    image.thumbnail((1600, 1600))
    return np.asarray(image.convert("L"))


def crop(chance, tones, width, height):
    top, left = (
        chance.randint(0, max(have - want, 0))
        for have, want in zip(tones.shape, (height, width), strict=False)
    )
    return np.ascontiguousarray(tones[top : top + height, left : left + width])


def resized(tones, width, height):
    shrinks = width < tones.shape[1]
    return cv2.resize(
        tones,
        (max(int(width), 3), max(int(height), 3)),
        interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC,
    )


def photograph(chance, material):
    tones = _photograph(chance.choice(material.photographs))
    zoom = chance.choice([1, chance.uniform(0.3, 1)])
    return crop(chance, resized(tones, zoom * tones.shape[1], zoom * len(tones)), 900, 700)


def drawing(chance, material, side):
    """Clip art as RGBA, about `side` pixels across."""
    while True:
        image = Image.open(chance.choice(material.drawings))
        if 60 < min(image.size) <= max(image.size) < 1600:
            zoom = min(side / max(image.size), 2)
            size = [max(int(n * zoom), 8) for n in image.size]
            return image.convert("RGBA").resize(size, Image.Resampling.BILINEAR)


def flattened(image, paper=255):
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, (paper,) * 3), image).convert("L"))


def shading(pen):
    """Smooth tones to make a screen or an engraving of."""
    chance, shape = pen.chance, pen.tones.shape
    kind = chance.weighted({"photograph": 5, "clouds": 2, "ramp": 1.5, "tint": 1.5})
    if kind == "photograph" and pen.material.photographs:
        tones = cv2.equalizeHist(photograph(chance, pen.material))
        return cv2.convertScaleAbs(resized(tones, pen.width, pen.height), alpha=chance.uniform(0.9, 1.3))
    if kind == "tint":
        return np.full(shape, chance.choice([255 - chance.scale(4, 120), chance.uniform(10, 240)]), np.uint8)
    tones = (
        255 * chance.ramp(shape)
        if kind == "ramp"
        else 140 + 70 * chance.field(shape, pen.pt * chance.uniform(15, 80))
    )
    return tones.clip(0, 255).astype(np.uint8)


def dithered(tones, chance, *, ordered):
    if not ordered:
        return np.asarray(Image.fromarray(tones).convert("1").convert("L"))
    matrix = np.zeros((1, 1))
    for _ in range(chance.randint(1, 3)):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    limits = np.tile(
        ((matrix + 0.5) * 255 / matrix.size).astype(np.uint8), [n // len(matrix) + 1 for n in tones.shape]
    )
    return np.uint8(255) * (tones > limits[: len(tones), : tones.shape[1]])


def spots(shape, pitch, angle):
    """A halftone screen, from -2 to 2."""
    y, x = np.indices(shape, np.float32, sparse=True)
    along, across = (np.float32(6.283 / pitch * turn(angle)) for turn in (np.cos, np.sin))
    return np.cos(x * along + y * across) + np.cos(y * along - x * across)


def scanned_halftone(chance, tones):
    """A screen about as fine as the scanner's pixels, which the threshold breaks into ragged dots."""
    zoom = min(chance.uniform(1, 3), 1300 / max(tones.shape))
    tones = resized(cv2.equalizeHist(tones), zoom * tones.shape[1], zoom * len(tones)) / np.float32(255)
    pitch, angle = chance.scale(1.8, 5), chance.choice([0.785, chance.random()]) + chance.gauss(0, 0.02)
    screen = chance.uniform(0.15, 0.5) * spots(tones.shape, pitch, angle)
    low, high = chance.uniform(-1.3, -0.5), chance.uniform(0.4, 1.6)
    grain = chance.uniform(0.05, 0.35) * chance.noise(tones.shape, chance.uniform(0, 0.7))
    if chance.odds(0.6):
        # A scanner's moire draws the dots out into streaks.
        streak = np.zeros((5, 5), np.float32)
        cv2.line(streak, (0, chance.randrange(5)), (chance.randint(1, 4), 2), 1.0)
        grain += cv2.filter2D(np.array(chance.noise(tones.shape)), -1, streak) * chance.uniform(0.05, 0.2)
    page = np.uint8(255) * (low + (high - low) * tones ** chance.scale(0.5, 2) + screen + grain > 0)
    return np.pad(page, chance.choice([0, 60]), constant_values=255)


def photograph_block(pen):
    pen.tones = resized(photograph(pen.chance, pen.material), pen.width, pen.height)


def drawing_block(pen):
    for _ in range(pen.chance.randint(1, 3)):
        tones = flattened(drawing(pen.chance, pen.material, min(pen.width, pen.height)))
        pen.stamp(~tones, *(pen.place() * (1 - np.divide(tones.shape[::-1], (pen.width, pen.height)))))


def manual_page(chance, material, width, height, pt):
    paths = chance.choice(material.manuals)
    path = chance.choices(paths, [path.stat().st_size ** 0.5 for path in paths])[0]
    with pypdfium2.PdfDocument(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path
    ) as document:
        page = document[chance.randrange(len(document))]
        spare = [
            max(have - want / pt, 0) for have, want in zip(page.get_size(), (width, height), strict=True)
        ]
        left, bottom = (chance.triangular(0, room) for room in spare)
        view = page.render(pt, crop=(left, bottom, spare[0] - left, spare[1] - bottom), grayscale=True)
        return view.to_numpy().reshape(view.height, view.width).copy()


def pixel_art(chance, material):
    """Sprites on a plain ground or on tiles, or a town with lit windows; at 1 to 4 pixels to the dot."""
    width, height = (int(chance.scale(20, 300)) for _ in range(2))
    scene = Image.new(
        "RGBA", (width, height), (*chance.choice([[255] * 3, [chance.randrange(256)] * 3]), 255)
    )
    if chance.odds(0.35):
        tones, tone, wall = np.array(scene.convert("L")), chance.randrange(256), chance.choice([0, 40, 200])
        for _ in range(chance.randint(2, width // 4)):
            x, top, across, step = (
                chance.randrange(width),
                chance.randrange(height),
                chance.randint(4, 14),
                chance.randint(2, 4),
            )
            tones[top:, x : x + across] = chance.choice([wall, wall, chance.randrange(256)])
            windows = tones[top + 1 :: step, x + 1 : x + across - 1 : step]
            windows[chance.many.random(windows.shape) < chance.scale(0.08, 1.3)] = tone
        scene = Image.fromarray(tones).convert("RGBA")
    else:
        for _ in range(chance.randint(1, 1 + width * height // 1500)):
            sprite = Image.open(chance.choice(material.sprites)).convert("RGBA")
            scene.alpha_composite(
                sprite, (chance.randrange(width // 32 + 1) * 30, chance.randrange(height // 32 + 1) * 30)
            )
    zoom = chance.choice([1, 1, 1, 2, 3, 4])
    return np.asarray(scene.convert("L")).repeat(zoom, 0).repeat(zoom, 1)


def night_sky(chance):
    shape = chance.randint(250, 800), chance.randint(300, 900)
    sky = (
        chance.uniform(2, 50)
        + chance.uniform(0, 8) * chance.field(shape, 150)
        + chance.uniform(0, 30) * chance.ramp(shape)
    )
    count, stars = int(chance.scale(40, 4000)), np.zeros(shape, np.float32)
    stars[chance.many.integers(shape[0], size=count), chance.many.integers(shape[1], size=count)] = (
        chance.scale(60, 900) * (1 + chance.many.pareto(chance.uniform(1.2, 6), count))
    )
    sky += cv2.GaussianBlur(stars, (0, 0), chance.uniform(0.5, 1.4)) + chance.uniform(0.5, 4) * chance.noise(
        shape, 0.6
    )
    return sky.clip(0, 255).astype(np.uint8)
