import io
import re
import struct

import numpy as np
import pytest
import tifffile

from tests.files.mutation import assert_survives_mutation
from tests.files.pictures import COLOURS, ICC, despeckled, exif, indexed, notes, speckled, tiff, write_bmp
from unspeckle.files.errors import ImageError


def sample(format, mode, pages=1, **options):
    first, *rest = (indexed(speckled(seed=seed)).convert(mode) for seed in range(pages))
    stream = io.BytesIO()
    first.save(stream, format, **options, **({"save_all": True, "append_images": rest} if rest else {}))
    return stream.getvalue()


SAMPLES = {
    "png": sample("PNG", "P"),
    "apng": sample("PNG", "RGBA", 3),
    "tiff": sample("TIFF", "RGB"),
    "g4": sample("TIFF", "1", compression="group4"),
    "pages": sample("TIFF", "L", 3, compression="tiff_lzw"),
    "bmp": sample("BMP", "P"),
    "gif": sample("GIF", "P"),
    "animated gif": sample("GIF", "P", 3),
    "webp": sample("WEBP", "RGB", lossless=True),
    "animated webp": sample("WEBP", "RGB", 3),
    "jpeg": sample("JPEG", "RGB"),
    "pbm": sample("PPM", "1"),
    "plain pgm": b"P2 53 37 255\n" + b"10 " * 53 * 37,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_truncated_file_is_an_error_wherever_it_ends(tmp_path, name):
    source = tmp_path / "in"
    for size in np.linspace(0, len(SAMPLES[name]) - 20, 40, dtype=int):
        source.write_bytes(SAMPLES[name][:size])
        with pytest.raises(ImageError, match=r"truncated|empty|not a PNG"):
            despeckled(source)
        assert list(tmp_path.iterdir()) == [source]


MORE_SAMPLES = {
    "g3": sample("TIFF", "1", compression="group3"),
    "tiff palette": sample("TIFF", "P", compression="packbits"),
    "tiles": tiff(COLOURS[speckled()], tile=(16, 16), compression="zlib", predictor=True, bigtiff=True),
    "planes": tiff(np.float32([speckled()] * 4), photometric="rgb", planarconfig="separate", byteorder=">"),
    "jpeg in tiff": tiff(COLOURS[speckled()], compression="jpeg"),
    "stack": tiff(np.array([speckled()] * 3), imagej=True, truncate=True),
    "png with metadata": sample("PNG", "LA", exif=exif(6), dpi=(300, 300), icc_profile=ICC),
    "bmp with alpha": sample("BMP", "RGBA"),
    "ppm": sample("PPM", "RGB"),
}


@pytest.mark.parametrize("format", [None, "tiff"])
@pytest.mark.parametrize("name", SAMPLES | MORE_SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_message(tmp_path, name, format):
    data = (SAMPLES | MORE_SAMPLES)[name]
    assert_survives_mutation(data, tmp_path, rounds=15 if format else 40, seed=len(data), format=format)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_pixel_limit_is_exact(tmp_path, name):
    source = tmp_path / "in"
    source.write_bytes(SAMPLES[name])
    assert despeckled(source, max_pixels=53 * 37).exists()
    with pytest.raises(ImageError, match="53 x 37 is more than the limit of 1,960 pixels"):
        despeckled(source, max_pixels=53 * 37 - 1)


def test_the_limit_is_checked_from_the_header(tmp_path):
    write_bmp(tmp_path / "a", b"", 10**6, 10**6, 24)
    (tmp_path / "b").write_bytes(b"P5 1000000 1000000 255\n")
    (tmp_path / "c").write_bytes(b"GIF89a" + struct.pack("<HH", 65535, 65535) + SAMPLES["gif"][10:])
    for name in "abc":
        with pytest.raises(ImageError, match="--max-pixels"):
            despeckled(tmp_path / name)


@pytest.mark.parametrize("name", ["tiff", "g4", "pages"])
def test_a_strip_that_is_too_short_is_not_padded(tmp_path, name):
    source = tmp_path / "in.tif"
    source.write_bytes(SAMPLES[name])
    with tifffile.TiffFile(source, mode="r+b") as file:
        sizes = file.pages[0].tags["StripByteCounts"]
        sizes.overwrite(sizes.value[0] // 2)
    with pytest.raises(ImageError, match="truncated or damaged"):
        despeckled(source)


@pytest.mark.parametrize("compression", ["lzw", "deflate", "packbits", "zstd"])
def test_a_whole_stream_of_too_few_pixels_is_not_padded(tmp_path, compression):
    source = tmp_path / "in.tif"
    tifffile.imwrite(source, np.ones((30, 40), np.uint8), compression=compression, metadata=None)
    with tifffile.TiffFile(source, mode="r+b") as file:
        file.pages[0].tags["ImageWidth"].overwrite(41)
    with pytest.raises(ImageError, match="fewer pixels"):
        despeckled(source)


def test_group_4_without_its_end_mark_is_whole(tmp_path):
    source = tmp_path / "in.tif"
    source.write_bytes(SAMPLES["g4"])
    expected = despeckled(source).read_bytes()
    shortened = tmp_path / "short" / "in.tif"
    shortened.parent.mkdir()
    shortened.write_bytes(SAMPLES["g4"])
    with tifffile.TiffFile(shortened, mode="r+b") as file:
        sizes = file.pages[0].tags["StripByteCounts"]
        sizes.overwrite(sizes.value[0] - 3)
    assert despeckled(shortened).read_bytes() == expected


def test_broken_exif_does_not_stop_a_good_picture(tmp_path):
    source = tmp_path / "in.png"
    source.write_bytes(sample("PNG", "P", exif=b"Exif\0\0MM\0*\xff\xff\xff\xff"))
    assert b"MM\0*\xff\xff\xff\xff" in despeckled(source).read_bytes()


@pytest.mark.parametrize("masks", [(0xF800, 0x107E0, 0x1F), (0xF800, 0xFE0, 0x1F), (0x1F0000, 0x7E0, 0x1F)])
def test_bmp_masks_must_lie_apart_and_within_a_pixel(tmp_path, masks):
    source = write_bmp(tmp_path / "in.bmp", bytes(32), 4, 4, 16, 3, struct.pack("<3I", *masks))
    with pytest.raises(ImageError, match="masks make no sense"):
        despeckled(source)


def test_bmp_rows_cannot_start_in_the_header(tmp_path):
    (tmp_path / "in.bmp").write_bytes(SAMPLES["bmp"][:10] + bytes(4) + SAMPLES["bmp"][14:])
    with pytest.raises(ImageError, match="within its header"):
        despeckled(tmp_path / "in.bmp")


def test_a_still_gif_needs_no_closing_byte(tmp_path):
    (tmp_path / "whole.gif").write_bytes(SAMPLES["gif"])
    (tmp_path / "open.gif").write_bytes(SAMPLES["gif"][:-1])
    assert despeckled(tmp_path / "open.gif").read_bytes() == despeckled(tmp_path / "whole.gif").read_bytes()


@pytest.mark.parametrize("name", ["png", "pages", "bmp", "gif", "webp", "pbm"])
def test_trailing_data_is_kept_or_named(tmp_path, name):
    source = tmp_path / "in"
    source.write_bytes(SAMPLES[name] + b"an editor's notes")
    assert despeckled(source).read_bytes().endswith(b"an editor's notes")
    if name != "pages":
        assert re.search("trailing data|what follows", notes(source, ".tif"))


def test_a_wrong_setting_is_not_blamed_on_the_file(tmp_path):
    (tmp_path / "in").write_bytes(SAMPLES["png"])
    for settings in {"levle": 3}, {"level": "3"}:
        with pytest.raises(TypeError, match="lev"):
            despeckled(tmp_path / "in", **settings)
