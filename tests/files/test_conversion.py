"""What holds for every format: one picture gives one result, and what does not fit is refused."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

from tests.files.pictures import COLOURS, ICC, despeckled, exif, indexed, pixels, speckled
from unspeckle import despeckle, filter_file

LOSSLESS = [".png", ".tif", ".bmp", ".gif", ".webp", ".pnm"]
MODES = {
    ".png": "1 L LA P RGB RGBA I;16",
    ".tif": "1 L LA P RGB RGBA I;16",
    ".bmp": "1 L P RGB",
    ".gif": "L P",
    ".webp": "RGB",
    ".pnm": "1 L RGB",
}


@pytest.mark.parametrize(
    ("suffix", "mode"), [(s, mode) for s, modes in MODES.items() for mode in modes.split()]
)
def test_one_picture_in_every_encoding_gives_one_result_in_every_format(tmp_path, suffix, mode):
    grey = speckled(2) * np.uint8(255) if mode == "1" else speckled() * np.uint8(85)
    source, deep = tmp_path / f"in{suffix}", mode == "I;16"
    image = Image.fromarray(grey * np.uint16(257)) if deep else Image.fromarray(grey).convert(mode)
    image.save(source, lossless=True)
    for target in [".png", ".tif", ".pnm"] if deep else LOSSLESS:
        result = despeckled(source, target, noise_removal=1, adaptive_tightness=0.5)
        found = pixels(result) // 257 if deep else pixels(result, "L")
        assert_array_equal(found, despeckle(grey, adaptive_tightness=0.5), target)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_a_turned_picture_is_filtered_as_displayed(tmp_path, suffix, orientation):
    def displayed(path):
        with path.open("rb") as file, Image.open(file) as image:
            return np.asarray(ImageOps.exif_transpose(image))

    source = tmp_path / f"in{suffix}"
    noise = np.random.default_rng(0).integers(0, 4, (37, 53))
    Image.fromarray(COLOURS[noise]).save(source, exif=exif(orientation), lossless=True)
    expected = despeckle(displayed(source))
    assert Image.open(despeckled(source)).getexif()[274] == orientation
    assert_array_equal(displayed(despeckled(source)), expected)
    assert_array_equal(pixels(despeckled(source, ".bmp")), expected)


def test_bilevel_stays_bilevel_and_becomes_group_4(tmp_path):
    Image.fromarray(speckled(2) > 0).save(tmp_path / "in.png")
    with Image.open(despeckled(tmp_path / "in.png", ".tif")) as result:
        assert (result.mode, result.info["compression"]) == ("1", "group4")


@pytest.mark.parametrize("target", [".png", ".tif", ".bmp", ".gif"])
def test_a_palette_moves_between_formats(tmp_path, target):
    indexed(speckled()).save(tmp_path / "in.bmp")
    with Image.open(despeckled(tmp_path / "in.bmp", target)) as result:
        assert result.getpalette()[:12] == COLOURS.ravel().tolist()
        assert_array_equal(result, despeckle(speckled(), palette=COLOURS))


NOISE = np.random.default_rng(0).integers(0, 256, (30, 30, 4), np.uint8)


@pytest.mark.parametrize(
    ("samples", "photometric", "target", "message"),
    [
        (NOISE, "rgb", ".jpg", "JPEG cannot hold transparency; use PNG or TIFF"),
        (NOISE, "rgb", ".ppm", "PPM cannot hold transparency"),
        (NOISE, "rgb", ".gif", "GIF cannot hold partial transparency"),
        (NOISE, "separated", ".png", "PNG cannot hold CMYK; use TIFF"),
        (NOISE[..., :3], "rgb", ".gif", "more than 256 colours in a frame; use PNG"),
        (NOISE[..., :3], "rgb", ".pgm", "PGM cannot hold colour"),
        (NOISE[..., 0], "minisblack", ".pbm", "PBM cannot hold grey"),
        (
            NOISE[..., 0].astype("u2"),
            "minisblack",
            ".webp",
            "WebP cannot hold 16-bit samples; use PNG or TIFF",
        ),
        (
            NOISE[..., 0].astype("f4"),
            "minisblack",
            ".png",
            "PNG cannot hold wide or signed samples; use TIFF",
        ),
        (NOISE[:2, :, :2].T.copy(), "minisblack", ".png", "PNG cannot hold several pages; use TIFF"),
        (
            np.zeros((1, 20000), "u1"),
            "minisblack",
            ".webp",
            "WebP cannot hold more than 16,383 pixels a side",
        ),
        (NOISE, "rgb", ".pdf", "only a PDF is written as PDF"),
    ],
)
def test_a_format_that_cannot_hold_the_picture_is_refused(tmp_path, samples, photometric, target, message):
    tifffile.imwrite(tmp_path / "in.tif", samples, photometric=photometric)
    with pytest.raises(ValueError, match=message):
        despeckled(tmp_path / "in.tif", target, level=0)
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]


def test_metadata_without_a_place_is_named(tmp_path):
    Image.fromarray(COLOURS[speckled()]).save(tmp_path / "in.png", icc_profile=ICC, dpi=(300, 300))
    report = filter_file(tmp_path / "in.png", tmp_path / "out.ppm", filter="despeckle")
    assert report.notes == ["not carried over to PPM: resolution, ICC profile"]


@pytest.mark.parametrize("suffix", [".jpg", ".webp"])
def test_a_lossy_file_is_written_losslessly_and_never_in_place(tmp_path, suffix):
    source = tmp_path / f"in{suffix}"
    Image.fromarray(COLOURS[speckled()]).save(source)
    assert "lossless" in filter_file(source, tmp_path / "out", filter="despeckle").notes[0]
    assert_array_equal(pixels(tmp_path / "out"), despeckle(pixels(source)))
    with pytest.raises(ValueError, match="lossy"):
        filter_file(source, in_place=True, filter="despeckle")


def test_jpeg_on_request_keeps_its_tables_and_segments(tmp_path):
    source = tmp_path / "in.jpg"
    Image.fromarray(COLOURS[speckled()]).save(source, quality=60, comment="mine", extra=b"\xff\xe5\0\6mine")
    with Image.open(source) as before, Image.open(despeckled(source)) as after:
        assert (after.quantization, after.applist) == (before.quantization, before.applist)


def test_pictures_attached_to_a_phone_photo_are_mentioned(tmp_path):
    image = Image.fromarray(COLOURS[speckled()])
    image.save(tmp_path / "in.jpg", "MPO", save_all=True, append_images=[image.resize((8, 8))])
    report = filter_file(tmp_path / "in.jpg", tmp_path / "out.png", filter="despeckle")
    assert "the attached pictures" in report.notes[0]


def test_webp_keeps_what_transparency_hides(tmp_path):
    picture = NOISE * np.array([1, 1, 1, 0], np.uint8)
    Image.fromarray(picture).save(tmp_path / "in.webp", lossless=True, exact=True)
    assert_array_equal(pixels(despeckled(tmp_path / "in.webp")), picture)


def test_no_resolution_is_invented_for_a_jpeg(tmp_path):
    Image.fromarray(speckled()).save(tmp_path / "in.jpg", exif=exif())
    assert "dpi" not in Image.open(despeckled(tmp_path / "in.jpg", ".png")).info
