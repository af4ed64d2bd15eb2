"""`clean` on every kind of picture, and its settings."""

import numpy as np
import pytest

from tests.assertions import assert_identical
from tests.clean import sheets
from tests.clean.sheets import Sheet, near
from unspeckle import clean


@pytest.fixture(scope="module")
def ink():
    sheet = Sheet()
    sheets.dot_leaders(sheet)
    return sheet.ink()[:460] / 255


@pytest.fixture(scope="module")
def dust(ink):
    return sheets.dust(ink.shape, ~near(ink > 0, 22))


@pytest.fixture(scope="module")
def page(ink):
    return np.rint(255 * (1 - ink)).astype(np.uint8)


@pytest.fixture(scope="module")
def dirty(page, dust):
    return np.rint(page * (1 - dust)).astype(np.uint8)


@pytest.mark.parametrize("tint", [(1,), (1, 0.9, 0.7)], ids=["grey", "colour"])
def test_dust_goes_from_uneven_grainy_paper_and_nothing_else_changes(ink, dust, tint):
    y, x = np.indices(ink.shape)
    paper = 235 - 90 * np.exp(-x / 200) - y / 20 + np.random.default_rng(0).normal(0, 3, ink.shape)
    scan = ((paper * (1 - 0.85 * ink))[..., None] * tint).astype(np.uint8)
    dusty = (scan * (1 - dust[..., None])).astype(np.uint8)
    cleaned = clean(dusty)
    away = ~near(dust > 0, 2)
    assert_identical(cleaned[away], dusty[away])
    assert np.abs(cleaned.astype(int) - scan).max() < 25


@pytest.mark.parametrize("colour", [(0, 0, 0), (200, 30, 30), (255, 255, 255)])
def test_line_art_on_transparency(ink, dust, colour):
    art = np.empty((*ink.shape, 4), np.uint8)
    art[..., :3], art[..., 3] = colour, 255 * ink
    dusty = art.copy()
    dusty[..., 3] = 255 * np.maximum(ink, dust)
    assert_identical(clean(dusty)[dust == 0], art[dust == 0])
    assert_identical(clean(dusty), art)


def test_what_transparent_pixels_hide_is_no_dirt(page):
    art = np.dstack([np.random.default_rng(0).integers(256, size=page.shape, dtype=np.uint8), 255 - page])
    art[page < 255, 0] = 0
    assert_identical(clean(art), art)


def test_indices_go_by_their_colours(page, dirty):
    index_of = np.random.default_rng(0).permutation(256).astype(np.uint8)
    palette = np.argsort(index_of)[:, None].repeat(3, axis=1)
    assert_identical(clean(index_of[dirty], palette=palette), index_of[page])


ENCODINGS = {
    "uint8": lambda grey: grey,
    "uint16": lambda grey: grey * np.uint16(257),
    "big-endian": lambda grey: (grey * np.uint16(257)).astype(">u2"),
    "uint32": lambda grey: grey * np.uint32(0x01010101),
    "float16": lambda grey: (grey / 255).astype("f2"),
    "float32": lambda grey: (grey / 255).astype("f4"),
    "float64": lambda grey: grey / 255,
    "one channel": lambda grey: grey[..., None],
    "grey and alpha": lambda grey: np.dstack([grey, np.full_like(grey, 255)]),
    "RGB": lambda grey: np.dstack([grey] * 3),
    "RGBA": lambda grey: np.dstack([grey] * 3 + [np.full_like(grey, 255)]),
    "strided": lambda grey: np.asfortranarray(grey),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_every_encoding_gives_the_same(encode, page, dirty):
    assert_identical(clean(encode(dirty)), encode(page))
    noisy = (page > 127) ^ (np.random.default_rng(0).random(page.shape) < 0.01)
    assert_identical(clean(encode(noisy * np.uint8(255))), encode(clean(noisy) * np.uint8(255)))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i4", "i8", "u8"])
def test_two_values_may_be_any_integers(dtype, dirty):
    expected = clean(dirty > 127)
    assert (expected != (dirty > 127)).any()
    assert_identical(clean((dirty > 127).astype(dtype)), expected.astype(dtype))


def test_cmyk_and_linear_light(page, dirty):
    cmyk = [np.dstack([np.zeros_like(grey)] * 3 + [255 - grey]) for grey in (dirty, page)]
    assert_identical(clean(cmyk[0], alpha=False), cmyk[1])
    assert_identical(clean((dirty / 255) ** 2.2, linear=True), (page / 255) ** 2.2)


def test_a_nan_is_neither_painted_nor_spread(page, dirty):
    picture, expected = dirty / 255, page / 255
    picture[5, 5] = expected[5, 5] = np.nan
    assert_identical(clean(picture), expected)
    pinhole = np.full((40, 40), np.nan)
    pinhole[20, 20] = 1
    assert_identical(clean(pinhole), pinhole)


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0, 3), (1, 1), (1, 300), (300, 1), (2, 300, 4)])
def test_pictures_too_thin_for_a_speck_come_back_as_copies(shape):
    picture = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert_identical(clean(picture), picture)
    assert not np.shares_memory(clean(picture), picture)


@pytest.mark.parametrize("seed", range(60))
def test_random_pictures_get_no_new_colour_and_are_not_written_to(seed):
    random = np.random.default_rng(seed)
    shape = random.choice([3, 4, 15, 16, 17, 36, 63, 64, 65, 130], 2)
    colours = random.integers(256, size=random.choice([2, 3, 40]), dtype=np.uint8)
    picture = np.where(random.random(shape) < random.random() ** 3, random.choice(colours, shape), colours[0])
    picture.setflags(write=False)
    cleaned = clean(picture, strength=random.uniform(0.1, 3))
    assert cleaned.shape == picture.shape
    assert np.isin(cleaned, picture).all()


def test_where_confines_and_blends(page, dirty):
    left = np.indices(page.shape)[1] < 500
    assert_identical(clean(dirty, where=left), np.where(left, page, dirty))
    assert_identical(clean(dirty, where=np.full(page.shape, 0.5)), np.rint(page / 2 + dirty / 2).astype("u1"))


def test_max_size_spares_larger_specks(page):
    blotted = page > 127
    blotted[20:23, 960:963] = False
    assert_identical(clean(blotted, max_size=8), blotted)
    assert_identical(clean(blotted, max_size=9), page > 127)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"strength": 4}, ValueError, "strength must be a number from 0 to 3"),
        ({"max_size": 1.5}, TypeError, "max_size must be a whole number"),
        ({"where": np.ones((2, 2))}, ValueError, "where must be"),
        ({"tone": "grey"}, ValueError, "tone must be one of 'both', 'dark', 'light'"),
    ],
)
def test_bad_input_is_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        clean(np.arange(25).reshape(5, 5), **arguments)
