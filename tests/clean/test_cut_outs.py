"""`clean` on what is left when a background is deleted by colour."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.assertions import assert_identical
from tests.clean.sheets import Sheet, near
from unspeckle import clean
from unspeckle._picture.blobs import find_blobs


def cut_out(quality, soft):
    """A logo on white, saved as JPEG, with the white deleted at a threshold of 10."""
    logo = Image.new("RGB", (960, 800), "white")
    pen = ImageDraw.Draw(logo)
    pen.regular_polygon((480, 420, 300), 5, 10, fill=(220, 40, 30), outline="black", width=14)
    pen.ellipse((560, 90, 860, 390), fill=(250, 200, 30), outline="black", width=14)
    file = io.BytesIO()
    logo.reduce(4).save(file, "JPEG", quality=quality)
    colours = np.array(Image.open(file))
    distance = (255 - colours).max(axis=2) / 10
    opacity = (2 * distance - 2).clip(0, 1) if soft else distance > 1
    return np.dstack([colours, np.rint(255 * opacity).astype(np.uint8)])


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("quality", [60, 85])
def test_islands_go_and_the_subject_stays_bit_for_bit(quality, soft):
    picture = cut_out(quality, soft)
    blobs = find_blobs(picture[..., 3] > 0, connectivity=8)
    subject = blobs.pixels_of(blobs.areas() == blobs.areas().max())
    assert blobs.number > 20
    cleaned = clean(picture)
    assert_identical(cleaned[subject], picture[subject])
    assert_identical(cleaned[..., 3] > 0, subject)


@pytest.mark.parametrize("alpha", [1, 40, 255])
def test_text_on_transparency_keeps_its_dots_and_loses_stray_pixels(alpha):
    ink = Sheet().ink()[:260]
    text = np.dstack([np.zeros_like(ink), ink])
    strays = (np.random.default_rng(0).random(ink.shape) < 2e-4) & ~near(ink > 0, 8)
    dirty = text.copy()
    dirty[strays, 1] = alpha
    assert_identical(clean(text), text)
    assert_identical(clean(dirty), text)
