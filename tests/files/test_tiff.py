import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

from tests.files.pictures import COLOURS, ICC, XMP, despeckled, exif, indexed, pixels, speckled
from unspeckle import despeckle, filter_file
from unspeckle.files.formats.tiff_directory import LONG, SHORT, Tag, read_directories, to_bytes

PLACEMENT = {"StripOffsets", "StripByteCounts", "RowsPerStrip", "TileOffsets", "TileByteCounts", "SubIFDs"}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in.tif"


def tags(path):
    with tifffile.TiffFile(path) as file:
        pages = [
            {tag.name: tag.value for tag in page.tags if tag.name not in PLACEMENT} for page in file.pages
        ]
        return file.byteorder, file.is_bigtiff, pages


def filtered_with_tags_intact(source, **options):
    result = despeckled(source, **options)
    np.testing.assert_equal(tags(result), tags(source))
    return result


@pytest.mark.parametrize("compression", ["raw", "tiff_ccitt", "group3", "group4", "packbits", "tiff_lzw"])
@pytest.mark.parametrize("photometric", [0, 1])
def test_bilevel_pages_keep_their_coding(source, compression, photometric):
    picture = speckled(2) > 0
    Image.fromarray(picture).save(
        source, compression=compression, dpi=(204, 196), tiffinfo={262: photometric}
    )
    assert_array_equal(pixels(filtered_with_tags_intact(source)), despeckle(picture))


def test_a_fax_keeps_its_bit_order(source):
    picture = speckled(2) > 0
    Image.fromarray(picture).save(source, compression="group3", tiffinfo={266: 2, 292: 5})
    result = despeckled(source)
    assert tags(result)[2][0]["FillOrder"] == 2
    assert_array_equal(pixels(result), despeckle(picture))


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "f2", "f4"])
@pytest.mark.parametrize(
    "coding",
    [
        {"byteorder": ">"},
        {"compression": "lzw", "predictor": True, "byteorder": ">"},
        {"compression": "zlib", "predictor": True, "tile": (16, 32), "bigtiff": True},
        {"compression": "packbits", "planarconfig": "separate"},
        {"compression": "zstd", "planarconfig": "separate", "tile": (16, 16)},
    ],
)
def test_colour_keeps_its_depth_and_coding(source, dtype, coding):
    white = np.iinfo(dtype).max if dtype[0] == "u" else 1
    picture = (np.random.default_rng(0).random((4, 3)) * white).astype(dtype)[speckled()]
    axis = 0 if "planarconfig" in coding else 2
    tifffile.imwrite(source, np.moveaxis(picture, 2, axis), photometric="rgb", **coding)
    result = imagecodecs.tiff_decode(filtered_with_tags_intact(source).read_bytes())
    assert_array_equal(np.moveaxis(result, axis, 2), despeckle(picture))


@pytest.mark.parametrize("bits", [2, 4, 12])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_odd_depths_are_filtered_at_full_scale(source, bits, photometric):
    greys = np.linspace(0, 2**bits - 1, 4).astype("u1" if bits < 8 else "u2")
    source.write_bytes(
        imagecodecs.tiff_encode(greys[speckled()], bitspersample=bits, photometric=photometric)
    )
    result = tifffile.imread(filtered_with_tags_intact(source, noise_removal=0.4))
    assert_array_equal(result, greys[despeckle(speckled() * 85, noise_removal=0.4) // 85])


def test_pages_differ_in_size_and_mode(source):
    pages = [
        Image.fromarray(speckled(2) > 0),
        indexed(speckled(shape=(20, 9))),
        Image.fromarray(COLOURS[speckled(shape=(1, 30))]),
        Image.fromarray(COLOURS[speckled()]).convert("CMYK"),
    ]
    pages[0].save(source, save_all=True, append_images=pages[1:], compression="tiff_lzw")
    with Image.open(filtered_with_tags_intact(source)) as result:
        for before, after in zip(pages, ImageSequence.Iterator(result), strict=True):
            palette = COLOURS if before.mode == "P" else None
            assert_array_equal(after, despeckle(np.asarray(before), palette=palette, alpha=False))


def test_exif_profile_and_private_tags_stay(source):
    described = Image.Exif()
    described.load(exif().tobytes())
    described[700], described[34675], described[65000] = XMP, ICC, "private"
    Image.fromarray(COLOURS[speckled()]).save(source, exif=described)
    page = tags(filtered_with_tags_intact(source))[2][0]
    assert (page["ExifTag"]["DateTimeOriginal"], page["65000"]) == ("2001:02:03 04:05:06", "private")


def test_thumbnails_are_copied_and_are_not_pages(source, tmp_path):
    small = speckled(shape=(9, 9))
    with tifffile.TiffWriter(source) as file:
        file.write(speckled(), subifds=1, metadata=None)
        file.write(small, subfiletype=1, metadata=None)
        file.write(small, subfiletype=1, metadata=None)
    with tifffile.TiffFile(filtered_with_tags_intact(source)) as result:
        assert_array_equal(result.pages[0].asarray(), despeckle(speckled()))
        assert_array_equal([result.pages[0].pages[0].asarray(), result.pages[1].asarray()], [small, small])
    assert "thumbnails" in filter_file(source, tmp_path / "out.png", filter="despeckle").notes[0]


def test_associated_alpha_is_not_applied_twice(source):
    straight = np.array([[255, 0, 0, 255], [255, 255, 0, 85], [0, 255, 255, 170], [0, 0, 0, 0]], np.uint8)

    def premultiplied(rgba):
        return np.dstack([rgba[..., :3] // 255 * rgba[..., 3:], rgba[..., 3]])

    tifffile.imwrite(source, premultiplied(straight[speckled()]), extrasamples=["assocalpha"])
    expected = despeckle(straight[speckled()])
    assert_array_equal(tifffile.imread(filtered_with_tags_intact(source)), premultiplied(expected))
    assert_array_equal(pixels(despeckled(source, ".png")), expected)


def test_spot_channels_are_carried_along(source):
    spots = np.dstack([speckled(seed=1), speckled(seed=2)])
    samples = np.dstack([COLOURS[speckled()], spots])
    tifffile.imwrite(source, samples, photometric="rgb", extrasamples=[0, 0])
    result = tifffile.imread(filtered_with_tags_intact(source))
    assert_array_equal(result, np.dstack([despeckle(COLOURS[speckled()]), spots]))
    with pytest.raises(ValueError, match="PNG cannot hold extra channels; use TIFF"):
        despeckled(source, ".png")


def test_jpeg_inside_is_written_losslessly(source, tmp_path):
    tifffile.imwrite(source, COLOURS[speckled()], compression="jpeg")
    report = filter_file(source, tmp_path / "out.tif", filter="despeckle")
    assert report.notes == ["the input is lossy, so it is written as lossless TIFF"]
    assert_array_equal(pixels(tmp_path / "out.tif"), despeckle(tifffile.imread(source)))
    with pytest.raises(ValueError, match="lossy"):
        filter_file(source, in_place=True, filter="despeckle")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_old_style_jpeg_as_office_scanners_write_it(source, orientation):
    jpeg = io.BytesIO()
    Image.fromarray(speckled(shape=(32, 48)) * 80).save(jpeg, "JPEG")
    tifffile.imwrite(source, np.zeros((32, 48), np.uint8), metadata=None)
    page = next(read_directories(source.read_bytes()))
    page.put(Tag.COMPRESSION, SHORT, [6])
    page.put(Tag.ORIENTATION, SHORT, [orientation])
    page.put(Tag.JPEG_OFFSET, LONG, [8])
    page.blocks = {Tag.JPEG_OFFSET: [jpeg.getvalue()], Tag.STRIP_OFFSETS: [jpeg.getvalue()]}
    source.write_bytes(to_bytes(page))
    assert_array_equal(tifffile.imread(despeckled(source, level=0)), pixels(jpeg))


def test_lab_is_refused_by_name(source):
    Image.new("LAB", (4, 4)).save(source)
    with pytest.raises(ValueError, match="Lab TIFF is not supported"):
        despeckled(source)


def test_photoshop_layers_stay_and_the_user_is_told(source, tmp_path):
    tifffile.imwrite(source, speckled(), extratags=[(37724, 7, 6, b"layers", False)])
    assert "Photoshop layers" in filter_file(source, tmp_path / "out.tif", filter="despeckle").notes[0]
    assert tags(tmp_path / "out.tif") == tags(source)


def test_a_stack_stays_in_one_piece_for_imagej(source):
    stack = np.array([speckled(seed=seed) for seed in range(3)])
    tifffile.imwrite(source, stack, imagej=True)
    assert_array_equal(tifffile.memmap(despeckled(source), mode="r"), [despeckle(page) for page in stack])


def test_a_tiled_fax_stays_tiled(source):
    picture = speckled(2) > 0
    source.write_bytes(imagecodecs.tiff_encode(picture, compression=4, photometric=1, tile=(16, 32)))
    assert_array_equal(pixels(filtered_with_tags_intact(source)), despeckle(picture))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (3, 3), (4, 2)])
@pytest.mark.parametrize(("mode", "compression"), [("1", "group4"), ("L", "packbits"), ("RGB", "tiff_lzw")])
def test_tiny_pages_are_not_mistaken_for_channels(source, shape, mode, compression):
    Image.fromarray(speckled(2, shape=shape) > 0).convert(mode).save(source, compression=compression)
    for suffix in ".tif", ".png", ".bmp", ".gif", ".webp", ".pnm":
        assert_array_equal(pixels(despeckled(source, suffix), mode), despeckle(pixels(source)))
