import struct

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin

from tests.files.pictures import (
    COLOURS,
    ICC,
    XMP,
    despeckled,
    exif,
    frames,
    indexed,
    notes,
    pixels,
    png_chunks,
    png_stream,
    speckled,
    write_png,
)
from unspeckle import despeckle, filter_file
from unspeckle.files.metadata import is_linear
from unspeckle.files.page import Metadata


def decode(path):
    return imagecodecs.png_decode(path.read_bytes())


def without_pixels(path):
    return [chunk for chunk in png_chunks(path) if chunk[0] != b"IDAT"]


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("colour_type", "bits"),
    [
        (0, 1),
        (0, 2),
        (0, 4),
        (0, 8),
        (0, 16),
        (2, 8),
        (2, 16),
        (3, 2),
        (3, 4),
        (3, 8),
        (4, 8),
        (4, 16),
        (6, 16),
    ],
)
def test_every_kind_keeps_its_header_and_gives_the_apis_result(tmp_path, colour_type, bits, interlaced):
    channels = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour_type]
    samples = np.random.default_rng(bits).integers(0, 2**bits, (4, channels))[speckled()]
    before = [(b"PLTE", COLOURS.tobytes()), (b"tRNS", b"\0\x80")] if colour_type == 3 else []
    source = write_png(
        tmp_path / "in.png", speckled() if before else samples, bits, colour_type, before, (), interlaced
    )
    result = despeckled(source)
    assert without_pixels(result) == without_pixels(source)
    assert_array_equal(decode(result), despeckle(decode(source)))


@pytest.mark.parametrize(("colour_type", "bits"), [(0, 1), (0, 2), (0, 16), (2, 8), (2, 16)])
def test_a_colour_key_counts_as_transparency_and_stays_a_key(tmp_path, colour_type, bits):
    colours = np.random.default_rng(1).integers(0, 2**bits, (4, colour_type + 1))
    key = (b"tRNS", colours[0].astype(">u2").tobytes())
    source = write_png(tmp_path / "in.png", colours[speckled()], bits, colour_type, [key])
    result = despeckled(source)
    assert without_pixels(result) == without_pixels(source)
    assert_array_equal(decode(result), despeckle(decode(source)))


def test_all_chunks_stay_in_place_but_apples_index_of_the_old_pixels(tmp_path):
    before = [
        (b"gAMA", (45455).to_bytes(4)),
        (b"tEXt", b"Title\0caf\xe9"),
        (b"prVt", b"?"),
        (b"iDOT", bytes(28)),
    ]
    source = write_png(tmp_path / "in.png", speckled() * 80, 8, 0, before, [(b"tEXt", b"Late\0too")])
    assert without_pixels(despeckled(source)) == [c for c in without_pixels(source) if c[0] != b"iDOT"]


def test_data_after_the_end_stays(tmp_path):
    source = write_png(tmp_path / "in.png", speckled(), 8, 0)
    source.write_bytes(source.read_bytes() + b"an editor's notes")
    assert despeckled(source).read_bytes().endswith(b"an editor's notes")


@pytest.mark.parametrize("suffix", [".tif", ".webp", ".jpg"])
def test_metadata_moves_to_another_format_and_back(tmp_path, suffix):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    source = tmp_path / "in.png"
    Image.fromarray(COLOURS[speckled()]).save(
        source, icc_profile=ICC, exif=exif(6), dpi=(300, 150), pnginfo=text
    )
    there = despeckled(source, suffix)
    for path in there, despeckled(there, ".png"):
        with Image.open(path) as image:
            assert (image.info["icc_profile"], image.info["xmp"]) == (ICC, XMP)
            assert image.getexif()[274] == 6
            assert image.getexif().get_ifd(34665)[36867] == "2001:02:03 04:05:06"
            assert suffix == ".webp" or tuple(map(round, image.info["dpi"])) == (300, 150)


def test_a_linear_profile_is_recognised():
    def profile(curve):
        return Metadata(icc=bytes(128) + struct.pack(">I4sII", 1, b"kTRC", 144, len(curve)) + curve)

    assert is_linear(profile(b"curv" + bytes(8)))
    assert is_linear(profile(b"para" + bytes(8) + b"\0\1\0\0"))
    assert not is_linear(profile(b"curv" + bytes(7) + b"\1\2\x33"))
    assert not is_linear(Metadata(icc=ICC))


def control(sequence, samples, left=0, top=0, disposal=0, blend=0):
    height, width = samples.shape[:2]
    return b"fcTL", struct.pack(">5I2H2B", sequence, width, height, left, top, 1, 30, disposal, blend)


def test_a_partial_frame_is_blended_over_the_last_and_keeps_its_exact_delay(tmp_path):
    first, patch = np.full((8, 8, 4), (200, 0, 0, 255)), np.full((4, 4, 4), (0, 0, 100, 51))
    before = [(b"acTL", struct.pack(">II", 2, 3)), control(0, first)]
    after = [control(1, patch, 2, 2, blend=1), (b"fdAT", (2).to_bytes(4) + png_stream(patch))]
    result = despeckled(write_png(tmp_path / "in.png", first, 8, 6, before, after))
    shown, durations = frames(result)
    assert (shown[1][0, 0].tolist(), shown[1][3, 3].tolist()) == ([200, 0, 0, 255], [160, 0, 20, 255])
    assert durations == pytest.approx([1000 / 30] * 2)


def test_the_still_preview_of_an_animation_stays(tmp_path):
    source = tmp_path / "in.png"
    preview, *rest = (indexed(speckled(seed=seed)) for seed in range(3))
    preview.save(source, save_all=True, append_images=rest, default_image=True, duration=50)
    assert filter_file(source, tmp_path / "out.png", filter="despeckle").pages == 2
    assert_array_equal(pixels(tmp_path / "out.png"), pixels(source))
    assert_array_equal(frames(tmp_path / "out.png")[0][1:], [despeckle(f) for f in frames(source)[0][1:]])


@pytest.mark.parametrize("kind", [b"prVT", b"dSIG", b"caBX"])
def test_a_chunk_that_is_unsafe_to_copy_is_dropped_with_a_note(tmp_path, kind):
    kept = [(b"sRGB", b"\0"), (b"sBIT", b"\2"), (b"prVt", b"safe")]
    source = write_png(tmp_path / "in.png", speckled(), 8, 0, [(kind, b"of the old pixels"), *kept])
    assert without_pixels(despeckled(source))[1:-1] == kept
    assert f"PNG chunk '{kind.decode()}', which depends on the old pixels" in notes(source)


@pytest.mark.parametrize(
    "chunk",
    [
        (b"zTXt", b"Title\0\0not deflate"),
        (b"zTXt", b"Comment\0\0not deflate"),
        (b"iTXt", b"Comment"),
        (b"iCCP", b"name\0\0not deflate"),
        (b"tEXt", b"Raw profile type exif\0exif 2 not hex"),
        (b"pHYs", b"short"),
    ],
)
def test_unreadable_metadata_is_copied_or_named(tmp_path, chunk):
    source = write_png(tmp_path / "in.png", speckled(), 8, 0, [chunk])
    assert chunk in png_chunks(despeckled(source))
    assert "not carried over to TIFF: PNG " in notes(source, ".tif")


def test_a_wrong_checksum_stops_only_what_bears_on_the_pixels(tmp_path):
    source = write_png(tmp_path / "in.png", speckled(), 8, 0, [(b"tEXt", b"Title\0old"), (b"tRNS", b"\0\1")])
    good = source.read_bytes()
    source.write_bytes(good.replace(b"old", b"new"))
    assert "PNG text 'Title', which is damaged" in notes(source)
    source.write_bytes(good.replace(b"tRNS\0\1", b"tRNS\0\2"))
    with pytest.raises(ValueError, match="'tRNS' chunk fails its checksum"):
        despeckled(source)


@pytest.mark.parametrize(("kind", "message"), [(b"fdAT", "it has frames"), (b"MORe", "not supported")])
def test_picture_data_that_cannot_be_placed_is_refused(tmp_path, kind, message):
    with pytest.raises(ValueError, match=message):
        despeckled(write_png(tmp_path / "in.png", speckled(), 8, 0, after=[(kind, bytes(20))]))
