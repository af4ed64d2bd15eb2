"""Scenes on transparency: art as drawn, with dust, or with its background deleted by colour."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from training import dirt, pictures, writing
from training.pages import make_page
from training.pen import Pen
from training.scanner import compress
from training.scenes import Scene


def _colour(chance):
    return tuple(chance.choice([0, 40, 220, 250, chance.randrange(256)]) for _ in range(3))


def _lettering(chance, material):
    pen = Pen(chance, material, chance.randint(300, 1000), chance.randint(200, 700), chance.scale(1.3, 5))
    if chance.odds(0.3):
        writing.mixed_sizes(pen)
    else:
        pen.tones = make_page(chance, material, pen.width, pen.height, 72 * pen.pt)
    art = np.empty((*pen.tones.shape, 4), np.uint8)
    art[..., :3], art[..., 3] = chance.choice([(0, 0, 0), (0, 0, 0), _colour(chance)]), ~pen.tones
    return art


def _logo(chance, material):
    side = int(chance.scale(100, 500))
    image = Image.new("RGBA", (2 * side, 2 * side))
    outline, width = chance.choice([None, "black", "black"]), chance.randint(2, 12)
    for _ in range(chance.randint(1, 5)):
        circle = *chance.many.uniform(0.5 * side, 1.5 * side, 2), chance.uniform(0.15, 0.6) * side
        corners, turn = chance.choice([3, 4, 5, 6, 60, 60]), chance.uniform(0, 90)
        ImageDraw.Draw(image).regular_polygon(circle, corners, turn, _colour(chance), outline, width)
    return np.array(image.reduce(2))


def _drawing(chance, material):
    return np.array(pictures.drawing(chance, material, chance.scale(60, 700)))


def _sprite(chance, material):
    return np.array(Image.open(chance.choice(material.sprites)).convert("RGBA"))[:400, :400]


def _with_margin(chance, art):
    return np.pad(art, [[chance.choice([2, 10, 40])] * 2] * 2 + [[0, 0]])


def deleted_backgrounds(chance, material, data):
    """A magic wand on a JPEG leaves islands of its ringing."""
    for _ in range(5):
        art = _with_margin(chance, chance.weighted({_drawing: 5, _logo: 3, _lettering: 2})(chance, material))
        paper = chance.choice([(255, 255, 255)] * 6 + [(0, 0, 0), _colour(chance)])
        ground = Image.new("RGBA", art.shape[1::-1], paper)
        flat = np.array(Image.alpha_composite(ground, Image.fromarray(art)).convert("RGB"))
        colours = np.ascontiguousarray(compress(flat[..., ::-1], chance.randint(35, 92))[..., ::-1])
        meant, found = (
            np.maximum.reduce(cv2.split(cv2.absdiff(each, (*paper, 0)))) for each in (flat, colours)
        )
        beyond = found / np.float32(chance.uniform(5, 22)) - chance.choice([1, 1, 1.3])
        opacity = beyond > 0 if chance.odds(0.5) else (2 * beyond).clip(0, 1)
        picture = np.dstack([colours, np.rint(255 * opacity).astype(np.uint8)])
        yield Scene("cut-out", picture, (art[..., 3] > 120) & (meant > 50))


def on_transparency(chance, material, data):
    for _ in range(5):
        draw = chance.weighted({_lettering: 4, _drawing: 2, _sprite: 1})
        art = _with_margin(chance, draw(chance, material))
        picture = art.copy()
        if draw is not _sprite and chance.odds(0.65):
            sizes = 0.05, chance.uniform(0.1, 0.6)
            strays = dirt.dust(chance, art.shape[:2], 200, int(chance.scale(1, 150)), sizes=sizes)
            strays = np.ceil(strays * chance.choice([255, 255, chance.scale(1, 255), chance.scale(1, 12)]))
            picture[..., 3] = np.maximum(art[..., 3], strays)
            if draw is _drawing or chance.odds(0.3):
                picture[art[..., 3] == 0, :3] = _colour(chance)
        yield Scene("on transparency", picture, art[..., 3] > 0)
