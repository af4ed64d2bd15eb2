import io
import struct

import numpy as np
import pytest
import tifffile

from tests.files.pictures import despeckled, indexed, speckled, write_bmp
from unspeckle import filter_file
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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_message(tmp_path, name):
    random, source = np.random.default_rng(0), tmp_path / "in"
    for _ in range(60):
        data = np.frombuffer(SAMPLES[name], np.uint8).copy()
        # Headers and directories lie at the ends.
        data[random.integers(-150, 150, 2)] = random.integers(0, 256, 2)
        source.write_bytes(data.tobytes())
        try:
            result = despeckled(source, max_pixels=100_000)
        except ValueError:
            assert list(tmp_path.iterdir()) == [source]
        else:
            assert filter_file(result, dry_run=True, filter="despeckle").pages
            result.unlink()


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
