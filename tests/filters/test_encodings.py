"""However a picture is stored, it has the tones of its 8-bit self."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.assertions import assert_identical
from tests.filters.pictures import blotches, speckled
from unspeckle import clean, clean_selection, denoise_mask, despeckle
from unspeckle._picture.checks import check_picture
from unspeckle._picture.lightness import opacity_of, tone_of
from unspeckle._picture.two_values import two_tones
from unspeckle.sample import make_sample

ENCODINGS = {
    **{
        f"{8 + shift} bits shifted": lambda v, shift=shift: (v << shift).astype("u2")
        for shift in (0, 2, 4, 6, 8)
    },
    **{f"to {top}": lambda v, top=top: np.rint(v * top / 255).astype("u2") for top in (1023, 4095, 16383)},
    **{f"floats to {top}": lambda v, top=top: (v * top / 255).astype("f4") for top in (1, 255, 4095, 65535)},
    "float16 to 255": lambda v: v.astype("f2"),
    "floats from -1": lambda v: v / 127.5 - 1,
    "int64": lambda v: v,
    "int8": lambda v: (v - 128).astype("i1"),
    "int16, 12 bits": lambda v: (v * 16).astype("i2"),
    "int16, 15 bits": lambda v: (v * 128).astype("i2"),
    "int16, signed": lambda v: (v * 257 - 32768).astype("i2"),
    "int32, 16 bits": lambda v: (v * 257).astype("i4"),
    "uint64": lambda v: v.astype("u8") << 56,
}


def tones(image, **options):
    return tone_of(check_picture(image, **options))


def noise(channels, top=256):
    return np.random.default_rng(channels).integers(top, size=(200, 300, channels))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_tones_are_those_of_the_8_bit_picture(encoding, channels):
    image = noise(channels)
    assert_identical(tones(ENCODINGS[encoding](image)), tones(image.astype(np.uint8)))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_clean_gives_what_it_gives_in_8_bits(encoding):
    scan, encode = make_sample(), ENCODINGS[encoding]
    expected = clean(scan)
    assert (expected != scan).any()
    assert_identical(clean(encode(scan.astype(int))), encode(expected.astype(int)))


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("encoding", "hot"), [("12 bits shifted", 65535), ("floats to 1", 900), ("floats to 255", np.inf)]
)
def test_hot_pixels_are_white_and_set_no_level(channels, encoding, hot):
    image = noise(channels)
    deep = ENCODINGS[encoding](image)
    image[0, :14], deep[0, :14] = 255, hot
    assert_identical(tones(deep), tones(image.astype(np.uint8)))


def test_no_data_sets_no_level():
    image = noise(1)[..., 0]
    for hidden, options in (np.nan, {}), (-9999, {"ignore": -9999}):
        found = tones(np.where(image < 100, hidden, image), **options)
        assert (found == image)[image >= 100].all()


@pytest.mark.parametrize(("white", "factor"), [(1, 1.3), (255, 1.1)])
def test_floats_a_little_past_white_are_white(white, factor):
    image = noise(1, int(255 * factor))[..., 0]
    assert (tones(image / 255 * white) == image.clip(0, 255)).all()


def test_a_dark_picture_widened_to_16_bits_stays_dark():
    image = noise(3, 15)
    assert_identical(tones(image.astype(np.uint16) * 257), tones(image.astype(np.uint8)))


@pytest.mark.parametrize("white", [1, 255, 4095, 65535])
def test_one_speck_on_black_is_white(white):
    image = np.zeros((500, 500), np.uint16)
    image[1, 2] = white
    assert tones(image)[1, 2] == 255


@pytest.mark.parametrize("opaque", [4095, 65535])
def test_alpha_has_a_scale_of_its_own(opaque):
    image = noise(2)
    picture = check_picture((image * (16, (opaque + 1) // 256)).astype(np.uint16))
    assert (np.dstack([tone_of(picture), opacity_of(picture)]) == image).all()


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 4095), ("u2", 65535), ("i2", 1023)])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_negative_has_the_opposite_tones(dtype, white, channels):
    image = noise(channels, white + 1).astype(dtype)
    assert_identical(tones(white - image), 255 - tones(image))


@pytest.mark.parametrize("function", [clean, despeckle, denoise_mask, clean_selection])
@pytest.mark.parametrize("transparency", [None, 1, b"\xff\x00\x80"])
def test_a_pillow_image_is_read_through_its_palette(function, transparency):
    indices = np.where(speckled(), 0, 1 + blotches(np.random.default_rng(0), 2, (90, 130))).astype(np.uint8)
    palette = np.array([(255, 255, 255, 255), (0, 0, 0, 255), (200, 200, 200, 255)])
    image, file = Image.fromarray(indices), io.BytesIO()
    image.putpalette(palette[:, :3].ravel().tolist())
    image.save(file, "PNG", transparency=transparency)
    palette[1:, 3] = {None: 255, 1: (0, 255)}.get(transparency, (0, 128))
    assert_identical(function(Image.open(file)), function(indices, palette=palette))


def test_a_pillow_image_says_whether_it_has_alpha():
    inks = noise(4, 2).astype(np.uint8) * 255
    assert_identical(
        despeckle(Image.frombytes("CMYK", (300, 200), inks.tobytes())), despeckle(inks, alpha=False)
    )
    indexed = Image.fromarray(inks[..., :3]).quantize().convert("PA")
    assert_identical(tones(indexed), tones(inks[..., :3]))


@pytest.mark.parametrize(
    ("dark", "light"),
    [
        (0, 1),
        (0, 255),
        (7, 200),
        (-3, 0),
        ((0, 0, 90), (250, 240, 0)),
        ((0, 255), (9, 255)),
        ((0, 0, 0), (0, 0, 99)),
    ],
)
@pytest.mark.parametrize("dtype", ["u1", "i1", "i8", "f4"])
def test_two_colours_become_two_tones_and_a_third_is_noticed(dark, light, dtype):
    colours = np.array([dark, light])
    if dtype == "i1" or dark == -3:
        colours, dtype = colours - 128 * (colours.max() > 127), dtype.replace("u", "i")
    rng = np.random.default_rng(0)
    for _ in range(10):
        sides = blotches(rng, 2, (4, rng.integers(40, 99)))
        image = colours.astype(dtype)[sides]
        assert_identical(two_tones(check_picture(image)), (sides * 255).astype(np.uint8))
        image[rng.integers(4), rng.choice([0, -1, 17])] = 55
        assert two_tones(check_picture(image)) is None
        assert two_tones(check_picture(image, ignore=55)) is not None


def test_two_tones_go_by_a_palettes_colours_and_need_an_opaque_picture():
    indices = blotches(np.random.default_rng(0), 3, (9, 70)).astype(np.uint8)
    white, black = (255, 255, 255, 255), (0, 0, 0, 255)
    for image in indices, indices % 2:
        found = two_tones(check_picture(image, [white, black, white]))
        assert_identical(found, np.where(image == 1, 0, 255).astype(np.uint8))
        assert two_tones(check_picture(image, [white, (0, 0, 0, 9), white])) is None
    assert two_tones(check_picture(indices, [white, black, (9, 9, 9, 255)])) is None
