"""`clean` codes only the blocks of a JPEG that hold a speck."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import unspeckle
from tests.files.mutation import assert_survives_mutation
from tests.files.scans import (
    BY_SIZE,
    SHAPE,
    assert_specks_are_gone,
    clean,
    colour_scan,
    filter_file,
    grey_scan,
)
from unspeckle.files.formats import jpeg_huffman
from unspeckle.files.formats.jpeg_coefficients import Coefficients
from unspeckle.files.formats.jpeg_patch import patch
from unspeckle.files.formats.jpeg_structure import HUFFMAN_TABLES, HuffmanTable, read_structure


def saved(pixels, mode=None, format="JPEG", **options):
    Image.fromarray(pixels).convert(mode).save(stream := io.BytesIO(), format, **{"quality": 88, **options})
    return stream.getvalue()


def through(program, data, *options):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return subprocess.run([program, *options], input=data, capture_output=True, check=True).stdout


def cjpeg(*options):
    return through("cjpeg", saved(colour_scan(), format="PPM"), "-quality", "88", *options)


def ycck():
    import imagecodecs

    inks = np.array(Image.fromarray(colour_scan()).convert("CMYK"))
    return bytes(imagecodecs.jpeg8_encode(~inks, 88, colorspace="CMYK", outcolorspace="YCCK"))


def decoded(data):
    return np.array(Image.open(io.BytesIO(data)))


def cleaned(data, folder, **options):
    (folder / "in.jpg").write_bytes(data)
    report = filter_file(folder / "in.jpg", folder / "out", **options)
    return (folder / "out").read_bytes(), report


def headers(data):
    segments = read_structure(data).segments
    return [(each.marker, each.body) for each in segments if each.marker != HUFFMAN_TABLES]


KINDS = {
    "grey": lambda: saved(grey_scan()),
    "4:2:0": lambda: saved(colour_scan(), comment="a comment", xmp=b"<x/>", dpi=(300, 300)),
    "4:2:2": lambda: saved(colour_scan(), subsampling=1),
    "optimised": lambda: saved(colour_scan(), subsampling=0, optimize=True),
    "progressive": lambda: saved(colour_scan(), progressive=True),
    "restarts": lambda: saved(colour_scan(), restart_marker_blocks=3),
    "progressive restarts": lambda: saved(grey_scan(), progressive=True, restart_marker_rows=1),
    "RGB": lambda: saved(colour_scan(), keep_rgb=True),
    "CMYK": lambda: saved(colour_scan(), "CMYK"),
    "YCCK": ycck,
    "4:1:1": lambda: cjpeg("-sample", "4x1"),
    "odd sampling": lambda: cjpeg("-sample", "3x2,1x2,1x1", "-progressive"),
    "subsampled grey": lambda: cjpeg("-grayscale", "-sample", "2x2"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_blocks_of_specks_change(kind, tmp_path):
    old = KINDS[kind]()
    new, report = cleaned(old, tmp_path)
    assert (report.format, report.notes) == ("JPEG", [])
    assert headers(new) == headers(old)
    assert len(new) <= 1.03 * len(old)
    assert_specks_are_gone(np.array(Image.open(io.BytesIO(new)).convert("L")))
    before = decoded(old)
    specks = np.argwhere(np.atleast_3d(clean(before, alpha=False) != before).any(axis=2))
    changed = np.argwhere(np.atleast_3d(decoded(new) != before).any(axis=2))
    assert abs(changed[:, None] - specks).max(axis=2).min(axis=1).max() <= read_structure(old).reach
    one, other = (Coefficients(data, read_structure(data)) for data in (old, new))
    first = read_structure(old).components[0]
    block = np.array(read_structure(old).unit_shape) // (first.down, first.across)
    recoded = np.argwhere((one.blocks != other.blocks).any(axis=1)[one.grids[0]])
    assert set(map(tuple, recoded)) <= set(map(tuple, specks // block))


@pytest.mark.parametrize("kind", KINDS)
def test_coefficients_are_written_back_as_libjpeg_wrote_them(kind):
    data = KINDS[kind]()
    assert Coefficients(data, read_structure(data)).to_file() == data


@pytest.mark.parametrize("seed", range(12))
def test_any_coefficients_decode_alike_whatever_the_scans(seed):
    random = np.random.default_rng(seed)
    blank = np.zeros((*random.integers(1, 60, 2), 3), np.uint8)
    options = {"subsampling": seed % 3, "restart_marker_blocks": seed % 4, "quality": 100, "optimize": True}
    results = []
    for progressive in False, True:
        data = saved(blank, progressive=progressive, **options)
        coefficients = Coefficients(data, read_structure(data))
        random, shape = np.random.default_rng(seed), coefficients.blocks.shape
        coefficients.blocks[:] = random.laplace(0, 9, shape) * (random.random(shape) < 0.3 ** (seed % 5))
        results.append(decoded(coefficients.to_file()))
    assert results[0].any()
    assert_array_equal(*results)


def test_a_fitted_huffman_table_has_no_code_of_over_16_bits_or_of_all_ones():
    counts = np.zeros(256, np.int64)
    counts[:40] = 2 ** np.arange(40)
    table = jpeg_huffman.fitted_to(HuffmanTable(0, bytes(16), b""), counts)
    assert sorted(table.symbols) == list(range(40))
    assert not jpeg_huffman.for_reading(table)[-1]


def test_a_change_in_the_last_corner_leaves_no_ghost():
    pixels = np.full((13, 21), 200, np.uint8)
    pixels[-1, -1] = 0
    data = saved(pixels, quality=95)
    wanted = decoded(data)
    wanted[-1, -1] = 200
    new = patch(data, read_structure(data), wanted[..., None], np.array([pixels.size - 1]))
    assert abs(decoded(new) - 200.0).max() <= 4


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_turned_scan_is_judged_upright(orientation, tmp_path):
    exif = Image.Exif()
    exif[274] = {6: 8, 8: 6}.get(orientation, orientation)
    turned = Image.fromarray(grey_scan())
    turned.info["exif"] = exif.tobytes()
    exif[274] = orientation
    new, _ = cleaned(saved(np.array(ImageOps.exif_transpose(turned)), exif=exif), tmp_path)
    assert_specks_are_gone(np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(new)))))


def test_what_is_appended_keeps_its_place(tmp_path):
    old = saved(grey_scan()) + b"a video"
    new, report = cleaned(old, tmp_path)
    assert (len(new), new[-9:], report.notes) == (len(old), old[-9:], [])
    assert_specks_are_gone(decoded(new))


@pytest.mark.parametrize("noise", [0, 100])
def test_attached_pictures_are_found_whether_the_first_shrinks_or_grows(noise):
    second = Image.fromarray(colour_scan()[:40, :40])
    old = saved(grey_scan(), format="MPO", save_all=True, append_images=[second], optimize=True)
    pixels = decoded(old)[..., None]
    pixels[:64] = np.random.default_rng(0).integers(0, noise + 1, pixels[:64].shape)
    new = patch(old, read_structure(old), pixels, np.arange(64 * SHAPE[1]))
    assert (len(new) > len(old)) == bool(noise)
    one, other = Image.open(io.BytesIO(old)), Image.open(io.BytesIO(new))
    one.seek(1), other.seek(1)
    assert_array_equal(one, other)


def test_no_protected_pixel_changes_though_it_shares_a_block_with_a_speck(tmp_path):
    old, protect = saved(colour_scan()), np.zeros(SHAPE, bool)
    protect[224:228, 50:70] = True
    new, report = cleaned(old, tmp_path, protect=protect)
    assert report.specks
    assert_array_equal(decoded(new)[protect], decoded(old)[protect])


def test_in_place_and_nothing_to_clean(tmp_path):
    (path := tmp_path / "Größe 頁.jpg").write_bytes(old := saved(grey_scan()))
    filter_file(path, in_place=True)
    assert_specks_are_gone(decoded(path.read_bytes()))
    assert cleaned(old, tmp_path, force_size=0)[0] == old


@pytest.mark.parametrize("options", [{"format": "png"}, {"filter": "despeckle"}, {"filter": "mask"}])
def test_exact_values_go_to_png(options, tmp_path):
    (tmp_path / "in.jpg").write_bytes(saved(grey_scan()))
    assert unspeckle.filter_file(tmp_path / "in.jpg", tmp_path / "out", **options).format == "PNG"


def test_arithmetic_coding_goes_to_png_and_is_refused_in_place(tmp_path):
    _, report = cleaned(through("jpegtran", saved(grey_scan()), "-arithmetic"), tmp_path)
    assert report.notes == ["the input is lossy, so it is written as lossless PNG"]
    with pytest.raises(ValueError, match="is lossy"):
        filter_file(tmp_path / "in.jpg", in_place=True)


def test_a_scan_that_breaks_off_is_refused_though_libjpeg_fills_it_in(tmp_path):
    data = saved(grey_scan())
    with pytest.raises(ValueError, match="break off"):
        cleaned(data[:-40] + b"\xff\xd9", tmp_path)


@pytest.mark.parametrize("kind", ["4:2:0", "progressive restarts"])
def test_damaged_files(kind, tmp_path):
    assert_survives_mutation(KINDS[kind](), tmp_path, filter="clean", rounds=40, **BY_SIZE)
