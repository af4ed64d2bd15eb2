"""TIFF files that hold more, or less, than their directories say."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from tests.files.pictures import bare_tiff, despeckled, notes, speckled, tiff, with_tags
from unspeckle import despeckle, filter_file

STACK = np.array([speckled(seed=seed) for seed in range(6)])
GREY = {"photometric": "minisblack"}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in.tif"


@pytest.mark.parametrize(
    ("stack", "options"),
    [
        (STACK, {"imagej": True}),
        (STACK.astype("u2"), {"imagej": True, "byteorder": ">", "rowsperstrip": 5}),
        (np.stack([STACK] * 3, -1), {"imagej": True}),
        (STACK.reshape(2, 3, 37, 53), GREY),
    ],
)
def test_every_plane_of_a_stack_with_one_directory_is_filtered(source, stack, options):
    tifffile.imwrite(source, stack, truncate=True, **options)
    before, planes = source.read_bytes(), stack.reshape(6, 37, 53, -1)
    assert filter_file(source, in_place=True, filter="despeckle").pages == 6
    assert_array_equal(tifffile.imread(source).reshape(planes.shape), [despeckle(each) for each in planes])
    assert source.read_bytes()[: -stack.nbytes] == before[: -stack.nbytes]


def test_stacks_of_metamorph_and_several_in_one_file(source):
    planes = (33629, 5, 6, (1, 1) * 6, True)
    source.write_bytes(tiff(STACK[0], extratags=[planes], metadata=None) + STACK[1:].tobytes())
    filtered = np.array([despeckle(plane) for plane in STACK])
    assert despeckled(source).read_bytes().endswith(filtered.tobytes())
    with tifffile.TiffWriter(source) as file:
        file.write(STACK[:2], truncate=True, **GREY)
        file.write(STACK[2:], truncate=True, **GREY)
    result = despeckled(source).read_bytes()
    assert filtered[:2].tobytes() in result
    assert filtered[2:].tobytes() in result


def test_a_page_cut_from_a_stack_is_one_page(source):
    tifffile.imwrite(source, STACK[0], description="ImageJ=1.54f\nimages=6\n", metadata=None)
    assert_array_equal(tifffile.TiffFile(despeckled(source)).pages[0].asarray(), despeckle(STACK[0]))


@pytest.mark.parametrize(
    ("data", "suffix", "message"),
    [
        (tiff(STACK, imagej=True, truncate=True)[:-3000], ".tif", "holds 4 of its 6 planes"),
        (tiff(STACK, imagej=True, truncate=True), ".png", "cannot hold several pages"),
        (tiff(STACK, volumetric=True, **GREY), ".tif", "volume"),
        (tiff(STACK, volumetric=True, tile=(6, 16, 16), compression="zlib", **GREY), ".tif", "volume"),
        (with_tags(tiff(STACK[0], rowsperstrip=8, compression="lzw"), ImageLength=8), ".tif", "volume"),
    ],
    ids=range(5),
)
def test_planes_are_never_dropped(source, data, suffix, message):
    source.write_bytes(data)
    with pytest.raises(ValueError, match=message):
        despeckled(source, suffix)


def test_planes_that_nothing_tells_of_stay_with_a_note(source):
    source.write_bytes(tiff(STACK[0]) + STACK[1].tobytes())
    assert "it is not filtered" in notes(source)
    assert despeckled(source).read_bytes().endswith(despeckle(STACK[0]).tobytes() + STACK[1].tobytes())


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_what_follows_the_last_directory_stays(source, compression):
    source.write_bytes(tiff(STACK[0], compression=compression) + b"TRAILER")
    assert despeckled(source).read_bytes().endswith(b"TRAILER")
    assert notes(source) == ""
    assert "trailing data" in notes(source, ".png")


def test_data_between_the_parts_stays(source):
    tags, hidden = {256: 53, 257: 37, 258: 8, 262: 1, 273: 108, 65000: 8}, b"private..." * 10
    source.write_bytes(bare_tiff({**tags, 279: STACK[0].size}, hidden + STACK[0].tobytes()))
    assert despeckled(source).read_bytes()[8:108] == hidden
    assert notes(source) == ""
    packed = zlib.compress(STACK[0].tobytes())
    source.write_bytes(bare_tiff({**tags, 259: 8, 279: len(packed)}, hidden + packed))
    assert despeckled(source).read_bytes().endswith(hidden)
    assert "data that no tag points to" in notes(source, ".png")


def test_pages_that_share_their_pixels_are_not_patched_over_each_other(source):
    with tifffile.TiffWriter(source) as file:
        file.write(STACK[0], metadata=None)
        file.write(STACK[0], metadata=None, subfiletype=1)
    with tifffile.TiffFile(source, mode="r+b") as file:
        file.pages[1].tags["StripOffsets"].overwrite(file.pages[0].dataoffsets)
    with tifffile.TiffFile(despeckled(source)) as file:
        assert_array_equal([page.asarray() for page in file.pages], [despeckle(STACK[0]), STACK[0]])


def test_a_lost_cloud_optimised_layout_is_named(source):
    ghost = b"GDAL_STRUCTURAL_METADATA_SIZE=000024 bytes\nLAYOUT=IFDS_BEFORE_DATA\n"
    tile = zlib.compress(STACK[0, :16, :16].tobytes())
    tags = {256: 16, 257: 16, 258: 8, 259: 8, 262: 1, 322: 16, 323: 16, 324: 8 + len(ghost), 325: len(tile)}
    source.write_bytes(bare_tiff(tags, ghost + tile))
    assert "not carried over to TIFF: the cloud-optimised layout" in notes(source)
    assert b"LAYOUT" not in despeckled(source).read_bytes()


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("no_data", [0, 9])
def test_tiles_that_are_left_out_stay_left_out(source, compression, no_data):
    tile = speckled(shape=(32, 32))
    tags = [(42113, "s", 0, "9", True)] * bool(no_data)
    options = {"shape": (64, 64), "dtype": "u1", "tile": (32, 32), "compression": compression}
    tifffile.imwrite(source, iter([tile, tile, tile, None]), extratags=tags, **options)
    whole = np.block([[tile, tile], [tile, np.full_like(tile, no_data)]])
    with tifffile.TiffFile(despeckled(source)) as file:
        assert_array_equal(file.asarray(), despeckle(whole, ignore=no_data or None))
        assert (file.pages[0].dataoffsets[3], file.pages[0].databytecounts[3]) == (0, 0)


@pytest.mark.parametrize(
    ("compression", "codec"), [(1, "none"), (5, "lzw"), (8, "deflate"), (32773, "packbits"), (50000, "zstd")]
)
def test_a_strip_may_be_padded_with_rows(source, compression, codec):
    strip = bytes(getattr(imagecodecs, f"{codec}_encode")(STACK[0].tobytes() + bytes(53 * 11)))
    tags = {256: 53, 257: 37, 258: 8, 259: compression, 262: 1, 273: 8, 278: 48, 279: len(strip)}
    source.write_bytes(bare_tiff(tags, strip))
    assert_array_equal(imagecodecs.tiff_decode(despeckled(source).read_bytes()), despeckle(STACK[0]))


def test_a_tile_far_larger_than_its_page_does_not_swell_the_result(source):
    rows = zlib.compress(np.pad(STACK[0], ((0, 0), (0, 16000 - 53))).tobytes())
    tags = {256: 53, 257: 37, 258: 8, 259: 8, 262: 1, 322: 16000, 323: 16000, 324: 8, 325: len(rows)}
    source.write_bytes(bare_tiff(tags, rows))
    assert despeckled(source).stat().st_size < 2000
    assert_array_equal(tifffile.imread(despeckled(source)), despeckle(STACK[0]))


def fax(compression):
    return bytes(imagecodecs.tiff_encode(STACK[0] > 1, compression=compression, rowsperstrip=99))


COLOUR = tiff(np.dstack(STACK[:3]), compression="lzw")
DAMAGED = {
    "what order its samples": with_tags(COLOUR, PlanarConfiguration=0),
    "cannot have 65281 samples": with_tags(fax(4), SamplesPerPixel=65281),
    "65,281 bands is more than the limit": with_tags(COLOUR, SamplesPerPixel=65281),
    "tiles are missing": with_tags(COLOUR, StripByteCounts=0),
    # A code that is not in the table yet, right after the table is cleared.
    "fewer pixels than its size": bare_tiff(
        {256: 8, 257: 8, 258: 8, 259: 5, 262: 1, 273: 8, 279: 8}, b"\x80\x54\x60\x50\x37\xcc\x08\x65"
    ),
    "fewer pixels": bare_tiff(
        {256: 8, 257: 8, 258: 8, 262: 1, 322: 992, 323: 992, 324: 8, 325: 64}, bytes(64)
    ),
    "tag 317, which says how": tiff(STACK[0], compression="lzw", predictor=2).replace(
        struct.pack("<HH", 317, 3), struct.pack("<HH", 317, 99)
    ),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_tags_that_make_no_sense_are_named(source, message):
    source.write_bytes(DAMAGED[message])
    with pytest.raises(ValueError, match=message):
        despeckled(source, max_pixels=10**6)


@pytest.mark.parametrize("compression", [2, 3, 4])
def test_rows_that_a_fax_lacks_are_not_made_up(source, compression):
    source.write_bytes(with_tags(fax(compression), ImageLength=39, RowsPerStrip=39))
    with pytest.raises(ValueError, match="break off"):
        despeckled(source)


def test_real_stripes_in_a_fax_are_not_taken_for_missing_rows(source):
    stripes = np.tile([False, True], (37, 26))
    source.write_bytes(imagecodecs.tiff_encode(stripes, compression=4, rowsperstrip=9))
    assert_array_equal(tifffile.imread(despeckled(source, level=0)), stripes)


def test_a_note_names_what_is_not_filtered(source):
    tifffile.imwrite(source, np.dstack(STACK[:5]), planarconfig="contig", **GREY)
    assert notes(source) == "only band 1 is filtered; bands 2 to 5 are carried along"
    with tifffile.TiffWriter(source) as file:
        file.write(STACK[0], subifds=1, metadata=None)
        file.write(STACK[1], metadata=None)
    assert "sub-directories are not filtered" in notes(source)
