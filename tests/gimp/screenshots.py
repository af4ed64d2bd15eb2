"""Retakes the manual's screenshots, on generated pictures: `python -m tests.gimp.screenshots`."""

import tempfile

import numpy as np
from PIL import Image, ImageDraw

from tests.gimp.chroot import CHECKOUT
from tests.gimp.desktop import open_desktop
from tests.gimp.harness import Gimp
from unspeckle.install.trial import clean_sample, save_comparison
from unspeckle.parameters import CLEAN, DESPECKLE, MASK, SELECTION
from unspeckle.sample import make_sample
from unspeckle.warmup import compile_kernels

SIZE = 640, 470
TITLE_BAR = 20


def sprinkled(pixels, colours, count, largest):
    rng = np.random.default_rng(3)
    picture = Image.fromarray(pixels)
    draw = ImageDraw.Draw(picture)
    for x, y in rng.integers(0, SIZE, (count, 2)):
        width, height = rng.integers(0, largest, 2)
        draw.rounded_rectangle((x, y, x + width, y + height), 1, fill=colours[rng.integers(len(colours))])
    return np.asarray(picture)


def landscape():
    sky, sun, far, near, sea, hull, sail = colours = [
        "#bfe3f2",
        "#f7c548",
        "#7fa6b8",
        "#4f8a5b",
        "#2f6f9f",
        "#8c3b2e",
        "#fdf8ec",
    ]
    picture = Image.new("RGB", SIZE, sky)
    draw = ImageDraw.Draw(picture)
    draw.circle((540, 150), 55, sun)
    draw.polygon([(0, 330), (190, 130), (300, 250), (370, 190), (540, 350), (0, 350)], far)
    draw.ellipse((-200, 270, 330, 520), near)
    draw.rectangle((0, 350, *SIZE), sea)
    draw.polygon([(390, 410), (560, 410), (530, 445), (415, 445)], hull)
    draw.polygon([(478, 250), (478, 402), (550, 402)], sail)
    draw.polygon([(470, 280), (470, 402), (405, 402)], sail)
    return sprinkled(np.asarray(picture), colours, 260, 2)


def silhouettes(count, largest):
    picture = Image.new("L", SIZE)
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((110, 290, 440, 380), 30, 255)
    draw.polygon([(170, 295), (215, 220), (335, 220), (390, 295)], 255)
    for centre, radius in (((185, 385), 36), ((365, 385), 36), ((550, 150), 28)):
        draw.circle(centre, radius, 255)
    draw.rounded_rectangle((518, 180, 582, 310), 20, 255)
    for limb in ((535, 300, 515, 420), (565, 300, 595, 420), (525, 195, 485, 285), (575, 195, 615, 280)):
        draw.line(limb, 255, 24)
    return sprinkled(np.asarray(picture), [0, 0, 255], count, largest)


def main():
    compile_kernels()
    comparison = CHECKOUT / "docs/images/before-after.png"
    save_comparison(*clean_sample(), comparison)
    Image.open(comparison).quantize(32, dither=Image.Dither.NONE).save(comparison, optimize=True)
    with tempfile.TemporaryDirectory() as folder, open_desktop(Gimp(folder)) as desktop:
        for declared, pixels, keys in (
            (CLEAN, make_sample(), ["Next"]),
            (DESPECKLE, landscape(), ["alt+g"]),
            (MASK, silhouettes(900, 6), ["alt+g"]),
            (SELECTION, silhouettes(220, 4), ["alt+n"]),
        ):
            desktop.show(pixels)
            if declared is SELECTION:
                desktop.run("write(image.get_selection(), read(layer))")
            dialog = desktop.open_dialog(declared.title)
            desktop.settle(dialog)
            left, top, right, bottom = desktop.bounds(dialog)
            desktop.press(*keys)
            desktop.xdotool("mousemove", 0, 0, "sleep", 2)
            desktop.settle(dialog)
            shot = Image.fromarray(desktop.screen()[top - TITLE_BAR : bottom, left:right])
            shot = shot.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            shot.save(CHECKOUT / f"docs/images/{declared.name}-dialog.png", optimize=True)
            desktop.press("Escape")


if __name__ == "__main__":
    main()
