import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from tests.files.pictures import COLOURS, ICC, bit_rows, bmp_rows, despeckled, pixels, speckled, write_bmp
from unspeckle import despeckle

TABLE = np.pad(COLOURS[:, ::-1], ((0, 0), (0, 1))).tobytes()


@pytest.mark.parametrize("bits", [1, 4, 8])
@pytest.mark.parametrize("direction", [1, -1])
def test_indexed_bmp_keeps_its_headers(tmp_path, bits, direction):
    count = min(4, 2**bits)
    rows = bmp_rows(bit_rows(speckled(count), bits))
    source = write_bmp(tmp_path / "in.bmp", rows, 53, 37 * direction, bits, table=TABLE[: 4 * count])
    result = despeckled(source)
    assert result.read_bytes()[: -len(rows)] == source.read_bytes()[: -len(rows)]
    assert_array_equal(pixels(result), despeckle(pixels(source), palette=COLOURS))


@pytest.mark.parametrize(("bits", "compression"), [(8, 1), (4, 2)])
def test_run_length_bmp_stays_so(tmp_path, bits, compression):
    picture = speckled(shape=(9, 600))
    picture[:2] = 1
    doubled = 17 if bits == 4 else 1
    raster = b"".join(b"".join(bytes([1, index * doubled]) for index in row) + b"\0\0" for row in picture)
    source = write_bmp(tmp_path / "in.bmp", raster + b"\0\1", 600, 9, bits, compression, TABLE)
    result = despeckled(source)
    assert struct.unpack_from("<HI", result.read_bytes(), 28) == (bits, compression)
    assert_array_equal(pixels(result), despeckle(picture[::-1], palette=COLOURS))


def test_16_bit_bmp_keeps_its_masks(tmp_path):
    words = np.array([0xF800, 0x07E0, 0x1234, 0xFFFF], "<u2")[speckled()]
    masks = struct.pack("<3I", 0xF800, 0x7E0, 0x1F)
    source = write_bmp(tmp_path / "in.bmp", bmp_rows(words.view(np.uint8)), 53, 37, 16, 3, masks)
    assert despeckled(source, level=0).read_bytes() == source.read_bytes()
    assert_array_equal(pixels(despeckled(source)), despeckle(pixels(source)))


def test_the_unclaimed_byte_of_a_32_bit_bmp_stays(tmp_path):
    spare = speckled(seed=5)
    source = write_bmp(tmp_path / "in.bmp", np.dstack([COLOURS[speckled()], spare]).tobytes(), 53, 37, 32)
    assert despeckled(source).read_bytes()[57::4] == spare.tobytes()


def test_bmp_takes_alpha_and_a_profile_and_keeps_them(tmp_path):
    picture = np.column_stack([COLOURS, [255, 128, 255, 0]]).astype(np.uint8)[speckled()]
    Image.fromarray(picture).save(tmp_path / "in.png", icc_profile=ICC)
    converted = despeckled(tmp_path / "in.png", ".bmp", level=0).rename(tmp_path / "in.bmp")
    result = despeckled(converted)
    assert_array_equal(pixels(result), despeckle(picture))
    assert Image.open(despeckled(result, ".png")).info["icc_profile"] == ICC


@pytest.mark.parametrize("maximum", [3, 255, 1023, 65535])
@pytest.mark.parametrize("kind", [2, 3, 5, 6])
def test_pnm_keeps_its_header_and_maximum(tmp_path, kind, maximum):
    indices = speckled() if kind in (2, 5) else np.dstack([speckled()] * 3)
    values = np.linspace(0, maximum, 4).astype("u1" if maximum < 256 else ">u2")
    header = b"P%d\n# a scanner's note\n53 37\n%d\n" % (kind, maximum)
    source = tmp_path / "in.pnm"
    spelled = " ".join(map(str, values[indices].ravel())).encode()
    source.write_bytes(header + (spelled if kind < 4 else values[indices].tobytes()))
    before, found, raster = despeckled(source, noise_removal=0.4).read_bytes().partition(header)
    assert (before, found) == (b"", header)
    result = [int(word) for word in raster.split()] if kind < 4 else np.frombuffer(raster, values.dtype)
    assert_array_equal(result, values[despeckle(indices * 85, noise_removal=0.4) // 85].ravel())


def test_plain_pbm_with_windows_line_ends(tmp_path):
    source = tmp_path / "in.pbm"
    source.write_bytes(b"P1\r\n3 3\r\n000\r\n010 # a speck\r\n000\r\n")
    assert despeckled(source).read_bytes().split() == [b"P1", b"3", b"3"] + [b"0"] * 9


def test_several_pictures_in_one_pnm(tmp_path):
    def stream(pictures):
        return b"".join(b"P5 53 37 255\n" + picture.tobytes() for picture in pictures)

    source, pictures = tmp_path / "in.pgm", [speckled(seed=seed) for seed in range(3)]
    source.write_bytes(stream(pictures))
    assert despeckled(source).read_bytes() == stream(map(despeckle, pictures))


def test_labels_are_the_stored_numbers_at_any_maximum(tmp_path):
    source = tmp_path / "in.pgm"
    source.write_bytes(b"P5 53 37 20\n" + speckled().tobytes())
    result = despeckled(source, ".png", labels=True, ignore=2)
    assert_array_equal(pixels(result), despeckle(speckled(), labels=True, ignore=2))


def test_a_raw_header_with_windows_line_ends_does_not_shift_the_pixels(tmp_path):
    source = tmp_path / "in.ppm"
    source.write_bytes(b"P6\r\n53 37\r\n255\r\n" + COLOURS[speckled()].tobytes())
    assert_array_equal(pixels(despeckled(source, ".png")), despeckle(COLOURS[speckled()]))
