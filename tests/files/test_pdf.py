"""`clean` replaces the scans in a PDF, and nothing else."""

import base64
import errno
import io
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pikepdf
import pytest
from numpy.testing import assert_array_equal
from pikepdf import Dictionary, Name
from PIL import Image

import unspeckle
from tests.files.mutation import assert_survives_mutation
from tests.files.pdfs import HEIGHT, WHOLE_PAGE, WIDTH, Book, raw_streams, rendering, run, saved
from tests.files.scans import (
    BY_SIZE,
    SHAPE,
    assert_specks_are_gone,
    bilevel_scan,
    clean,
    colour_scan,
    filter_file,
    grey_scan,
)
from unspeckle.files.formats.pdf_colours import read_colours
from unspeckle.files.formats.pdf_streams import decode_image
from unspeckle.files.formats.png_chunks import read_chunks
from unspeckle.files.process import process
from unspeckle.files.recipe import Recipe
from unspeckle.parameters import CLEAN

GREY, COLOUR, PAPER = grey_scan(), colour_scan(), bilevel_scan()
INKS = np.array(Image.fromarray(COLOUR).convert("CMYK"))
STENCIL = {"ImageMask": True, "ColorSpace": None, "BitsPerComponent": None}
LAYERS = "not cleaned: layers, and where pictures meet or cover each other"


@pytest.fixture
def book():
    return Book()


@pytest.fixture
def paths(tmp_path):
    return tmp_path / "Größe 頁.pdf", tmp_path / "out.pdf"


def cleaned(book, paths, **options):
    return filter_file(book.save(paths[0]), paths[1], **options)


def assert_cleaned_only_at_the_specks(paths, page=1):
    before, after = (rendering(path, page) for path in paths)
    assert after[225:, :].min() > before[225:, :].min()
    assert_specks_are_gone(after)
    assert_array_equal(after[:120], before[:120])
    assert paths[1].stat().st_size <= 1.03 * paths[0].stat().st_size


def assert_untouched(paths):
    assert paths[1].read_bytes() == paths[0].read_bytes()


def indexed(base, table):
    return [Name.Indexed, base, len(table) - 1, np.array(table, np.uint8).tobytes()]


def predicted(book):
    data = b"".join(chunk.body for chunk, _ in read_chunks(saved(COLOUR, "PNG")) if chunk.kind == b"IDAT")
    parameters = {"/Predictor": 15, "/Colors": 3, "/Columns": WIDTH}
    return book.image(data, COLOUR.shape, Filter=Name.FlateDecode, DecodeParms=parameters)


def wrapped(book, image, wrapper, encode):
    entries = {"BitsPerComponent": image.BitsPerComponent, "DecodeParms": [None, image.get("/DecodeParms")]}
    return book.image(encode(image.read_raw_bytes()), SHAPE, Filter=[wrapper, image.Filter], **entries)


def jpeg_2000(book, pixels, **options):
    return book.image(saved(pixels, "JPEG2000", **options), pixels.shape, Filter=Name.JPXDecode)


def with_profile(book):
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return book.flate(COLOUR, ColorSpace=[Name.ICCBased, book.pdf.make_stream(profile, N=3)])


INK = Dictionary(FunctionType=2, Domain=[0, 1], C0=[1], C1=[0], N=1)
FAX, FLATE, DCT = "/CCITTFaxDecode", "/FlateDecode", "/DCTDecode"
# How each is made, and its last filter after cleaning.
KINDS = {
    "G4": (lambda book: book.fax(~PAPER), FAX),
    "G4, black is 1": (lambda book: book.fax(PAPER, parameters={"/BlackIs1": True}), FAX),
    "G4, inverted": (lambda book: book.fax(PAPER, Decode=[1, 0]), FAX),
    "G4, wide rows": (lambda book: book.image(**wide_rows(book)), FAX),
    "G4 in ASCII": (lambda b: wrapped(b, b.fax(~PAPER), Name.ASCIIHexDecode, base64.b16encode), FAX),
    "G4 without its end mark": (lambda book: cut_short(book.fax(~PAPER), 3), FAX),
    "G3": (lambda book: book.fax(~PAPER, "group3"), FAX),
    "G3, aligned": (lambda book: book.fax(~PAPER, "tiff_ccitt", {"/EncodedByteAlign": True}), FAX),
    "stencil": (lambda book: book.fax(~PAPER, **STENCIL), FAX),
    "inverted stencil": (lambda book: book.fax(PAPER, **STENCIL, Decode=[1, 0]), FAX),
    "1 bit": (lambda book: book.flate(PAPER, 1), FLATE),
    "4 bits": (lambda book: book.flate(GREY >> 4, 4), FLATE),
    "16 bits": (lambda book: book.flate(GREY * np.uint16(256), 16), FLATE),
    "inverted grey": (lambda book: book.flate(~GREY, Decode=[1, 0]), FLATE),
    "one ink": (
        lambda b: b.flate(~GREY, ColorSpace=[Name.Separation, Name.Ink, Name.DeviceGray, INK]),
        FLATE,
    ),
    "predictor": (predicted, FLATE),
    "ICC": (with_profile, FLATE),
    "CMYK": (lambda book: book.flate(INKS, ColorSpace=Name.DeviceCMYK), FLATE),
    "raw": (lambda book: book.image(GREY.tobytes(), SHAPE), FLATE),
    "LZW": (lambda b: b.image(imagecodecs.lzw_encode(GREY.tobytes()), SHAPE, Filter=Name.LZWDecode), FLATE),
    "palette": (lambda b: b.flate(~GREY, ColorSpace=indexed(Name.DeviceGray, range(255, -1, -1))), FLATE),
    "inverted palette": (
        lambda b: b.flate(
            PAPER, 1, ColorSpace=indexed(Name.DeviceRGB, [[240] * 3, [0, 0, 90]]), Decode=[1, 0]
        ),
        FLATE,
    ),
    "soft mask": (lambda book: book.flate(GREY, SMask=book.flate(np.full((9, 9), 255, np.uint8))), FLATE),
    "JPEG": (lambda book: book.jpeg(COLOUR), DCT),
    "inverted JPEG": (lambda book: book.jpeg(~GREY, Decode=[1, 0]), DCT),
    "JPEG in Flate": (lambda book: wrapped(book, book.jpeg(GREY), Name.FlateDecode, zlib.compress), DCT),
    "CMYK JPEG": (
        lambda book: book.image(
            saved(Image.fromarray(COLOUR).convert("CMYK"), "JPEG", quality=96),
            *[SHAPE],
            **{"Filter": Name.DCTDecode, "ColorSpace": Name.DeviceCMYK, "Decode": [1, 0] * 4},
        ),
        DCT,
    ),
    "lossless JPEG 2000": (lambda book: jpeg_2000(book, COLOUR), "/JPXDecode"),
}


def wide_rows(book):
    image = book.fax(np.pad(~PAPER, ((0, 0), (0, 5))))
    entries = {"Filter": image.Filter, "DecodeParms": image.DecodeParms, "BitsPerComponent": 1}
    return {"data": image.read_raw_bytes(), "shape": SHAPE, **entries}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_picture(kind, book, paths):
    make, coding = KINDS[kind]
    report = cleaned(book.page(make(book)), paths)
    assert (report.format, report.pages, report.notes) == ("PDF", 1, [])
    assert_cleaned_only_at_the_specks(paths)
    with pikepdf.open(paths[1]) as pdf:
        assert pikepdf.PdfImage(pdf.pages[0].Resources.XObject.X0).filters[-1] == coding


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
@pytest.mark.parametrize("space", [Name.DeviceGray, Name.DeviceRGB, Name.DeviceCMYK], ids=str)
def test_any_samples_survive_flate(space, bits, book):
    random = np.random.default_rng(bits)
    shape = (*random.integers(1, 300, 2).tolist(), {"/DeviceGray": 1, "/DeviceRGB": 3}.get(str(space), 4))
    # Smooth, so that a predictor is chosen.
    samples = (random.integers(0, 2, shape).cumsum(axis=0) % 2**bits).astype(np.min_scalar_type(2**bits - 1))
    image = book.flate(samples, bits, ColorSpace=space)
    coded = decode_image(image, read_colours(image))
    coded.recode(coded.samples).write_to(image)
    assert_array_equal(decode_image(image, read_colours(image)).samples, samples)


def test_jbig2_becomes_group_4(book, paths):
    cleaned(book.page(book.jbig2(~PAPER)), paths)
    assert_array_equal(first_picture(paths[1]), clean(PAPER))


def test_pixels_and_counts_are_those_of_the_same_picture_as_png(book, paths, tmp_path):
    Image.fromarray(COLOUR).save(tmp_path / "in.png")
    expected = filter_file(tmp_path / "in.png", tmp_path / "out.png")
    report = cleaned(book.page(book.flate(COLOUR)), paths)
    assert (report.specks, report.pixels) == (expected.specks, expected.pixels)
    assert_array_equal(first_picture(paths[1]), Image.open(tmp_path / "out.png"))


def first_picture(path, name="/X0"):
    with pikepdf.open(path) as pdf:
        return np.array(pikepdf.PdfImage(pdf.pages[0].Resources.XObject[name]).as_pil_image())


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"linearize": True},
        {"object_stream_mode": pikepdf.ObjectStreamMode.generate, "compress_streams": True},
    ],
)
def test_all_else_stays(layout, book, paths):
    book.page(book.fax(~PAPER)).page(book.fax(~bilevel_scan(()))).page()
    with book.pdf.open_metadata() as metadata:
        metadata["dc:title"], metadata["pdfaid:part"] = "Frühling", "2"
    with book.pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Second page", 1))
    book.pdf.Root.AcroForm = Dictionary(
        Fields=[book.pdf.make_indirect(Dictionary(FT=Name.Sig, T="unsigned"))]
    )
    filter_file(book.save(paths[0], **layout), paths[1])
    assert_cleaned_only_at_the_specks(paths)
    run("qpdf", "--check", paths[1])
    assert len({run("pdftotext", "-bbox", path, "-") for path in paths}) == 1
    if "linearize" not in layout:
        assert len(raw_streams(paths[0]) - raw_streams(paths[1])) == 1
    with pikepdf.open(paths[0]) as old, pikepdf.open(paths[1]) as new:
        assert (new.pdf_version, new.is_linearized) == (old.pdf_version, old.is_linearized)
        assert new.Root.Metadata.read_raw_bytes() == old.Root.Metadata.read_raw_bytes()
        assert new.Root.Outlines.First.Dest[0].objgen == new.pages[1].obj.objgen
        assert (new.docinfo.Title, new.trailer.ID[0]) == (old.docinfo.Title, old.trailer.ID[0])
        assert new.Root.AcroForm.Fields[0].T == "unsigned"


def test_a_long_book_goes_by_way_of_the_disk_to_the_same_result(book, paths, monkeypatch):
    for kind in "palette", "ICC", "G4", "JPEG in Flate":
        book.page(KINDS[kind][0](book))
    cleaned(book, paths)
    expected = [raw_streams(paths[1]), *(rendering(paths[1], page).tobytes() for page in range(1, 5))]
    monkeypatch.setattr("unspeckle.files.formats.pdf_replacing._MOST_BYTES_HELD", 0)
    filter_file(*paths, overwrite=True)
    assert [raw_streams(paths[1]), *(rendering(paths[1], page).tobytes() for page in range(1, 5))] == expected
    run("qpdf", "--check", paths[1])


def test_a_tersely_written_file_does_not_grow(book, paths):
    book.pdf.Root.Parts = [book.pdf.make_indirect(Dictionary(A=Name.B, C=[Name.D])) for _ in range(300)]
    data = book.page(book.fax(~PAPER)).save(paths[0]).read_bytes()
    paths[0].write_bytes(data.replace(b"<< /A /B /C [ /D ] >>", b"<</A/B/C[/D]>>"))
    assert filter_file(*paths).notes == []
    assert_cleaned_only_at_the_specks(paths)


def test_nothing_to_clean_comes_back_as_it_was(book, paths):
    assert cleaned(book.page().page(book.fax(~bilevel_scan(()))), paths).pages == 2
    assert_untouched(paths)


def test_resources_that_a_page_inherits(book, paths):
    page = book.page(book.fax(~PAPER)).pdf.pages[0].obj
    page.Parent.Resources = page.Resources
    del page.Resources
    cleaned(book, paths)
    assert_cleaned_only_at_the_specks(paths)


def test_in_place(book, paths):
    paths[1].write_bytes(book.page(book.fax(~PAPER)).save(paths[0]).read_bytes())
    filter_file(paths[1], in_place=True)
    assert_cleaned_only_at_the_specks(paths)


def test_a_shared_picture_in_forms_is_cleaned_and_counted_once(book, paths):
    image = book.fax(~PAPER)
    form = book.form((book.form(image, Matrix=[2, 0, 0, 2, 0, 0]), (0.5, 0, 0, 0.5, 0, 0)))
    report = cleaned(book.page((form, (1, 0, 0, 1, 0, 0))).page(image), paths)
    assert report.pixels == np.count_nonzero(clean(PAPER) != PAPER)
    assert_cleaned_only_at_the_specks(paths, 1)
    assert_cleaned_only_at_the_specks(paths, 2)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_page_is_judged_the_way_it_is_shown(turns, mirrored, book, paths, tmp_path):
    stored = np.rot90(GREY, turns)
    height, width = stored.shape
    matrix = (width, 0, 0, -height, 0, height) if mirrored else (width, 0, 0, height, 0, 0)
    book.page(
        (book.flate(stored[::-1] if mirrored else stored), matrix), size=(width, height), Rotate=90 * turns
    )
    cleaned(book, paths, changes=tmp_path / "pdf.png")
    Image.fromarray(GREY).save(tmp_path / "in.png")
    filter_file(tmp_path / "in.png", dry_run=True, changes=tmp_path / "png.png")
    assert_array_equal(Image.open(tmp_path / "pdf.png"), Image.open(tmp_path / "png.png"))
    assert_specks_are_gone(rendering(paths[1]))


def cut(make, pixels, rows, columns=WIDTH, overlap=0):
    for top in range(0, HEIGHT, rows):
        for left in range(0, WIDTH, columns):
            part = pixels[top : top + rows + overlap, left : left + columns]
            yield make(part), (part.shape[1], 0, 0, len(part), left, HEIGHT - top - len(part))


@pytest.mark.parametrize(("rows", "columns"), [(1, WIDTH), (15, WIDTH), (150, 61), (HEIGHT, 201)])
def test_strips_and_tiles_are_cleaned_as_one_picture(rows, columns, book, paths):
    drawn = list(cut(book.flate, GREY, rows, columns))
    assert cleaned(book.page(*drawn[::-1]), paths).notes == []
    result = np.zeros_like(GREY)
    with pikepdf.open(paths[1]) as pdf:
        for index, (_, (width, _, _, height, left, low)) in enumerate(drawn[::-1]):
            data = pdf.pages[0].Resources.XObject[f"/X{index}"].read_bytes()
            result[HEIGHT - low - height : HEIGHT - low, left : left + width].flat = list(data)
    assert_array_equal(result, clean(GREY))


def test_jpeg_strips(book, paths):
    cleaned(book.page(*cut(book.jpeg, COLOUR, 50)), paths)
    assert_cleaned_only_at_the_specks(paths)


def test_overlapping_strips_keep_their_seam(book, paths):
    # The lower one starts with the last rows of a line of type, which look like dirt by themselves.
    drawn = list(cut(book.flate, GREY, 151, overlap=20))
    assert cleaned(book.page(*drawn), paths).notes == [LAYERS]
    before, after = map(rendering, paths)
    assert_array_equal(after[130:190], before[130:190])
    assert after[200:].min() > 200


def test_a_scan_is_cleaned_on_a_background_and_around_a_stamp(book, paths):
    background, stamp = book.flate(np.zeros((2, 2), np.uint8)), book.jpeg(COLOUR[:30, :90])
    cleaned(book.page(background, book.flate(GREY), (stamp, (90, 0, 0, 30, 0, HEIGHT - 30))), paths)
    assert_cleaned_only_at_the_specks(paths)


def test_two_scans_on_a_page_share_its_picture_of_changes(book, paths, tmp_path):
    book.page(size=(900, 400))
    book.page(book.fax(~PAPER), (book.flate(GREY), (WIDTH, 0, 0, HEIGHT, 450, 0)), size=(900, 400))
    report = cleaned(book, paths, changes=tmp_path / "changes.png", dry_run=True)
    assert (report.pages, report.specks, paths[1].exists()) == (2, 8, False)
    assert [(path.name, Image.open(path).size) for path in tmp_path.glob("*.png")] == [
        ("changes-0002.png", (WIDTH, 2 * HEIGHT))
    ]


def inline(pixels):
    data = base64.a85encode(zlib.compress(pixels.tobytes())) + b"~>"
    matrix = " ".join(map(str, WHOLE_PAGE))
    return (
        f"q {matrix} cm BI /W {WIDTH} /H {HEIGHT} /BPC 8 /CS /G /F [/A85 /Fl] ID ".encode() + data + b"\nEI Q"
    )


def test_inline_images(book, paths):
    cleaned(book.page(inline=inline(GREY)).page(inline=inline(grey_scan(()))), paths)
    assert_cleaned_only_at_the_specks(paths)
    assert len({run("pdftotext", "-bbox", path, "-") for path in paths}) == 1
    assert len(raw_streams(paths[0]) - raw_streams(paths[1])) == 1


def test_an_inline_image_that_does_not_change_stays_inline(book, paths):
    cleaned(book.page(book.fax(~PAPER), inline=b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"), paths)
    assert len(raw_streams(paths[0]) - raw_streams(paths[1])) == 1


def test_a_full_disk_is_not_blamed_on_the_file(book, paths):
    class FullDisk(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left"):
        process(Recipe(CLEAN, BY_SIZE), book.page(book.fax(~PAPER)).save(paths[0]), FullDisk())


def lab(book):
    return book.flate(COLOUR, ColorSpace=[Name.Lab, Dictionary(WhitePoint=[1, 1, 1])])


def cut_short(image, count=90):
    image.write(image.read_raw_bytes()[:-count], filter=image.Filter, decode_parms=image.get("/DecodeParms"))
    return image


def with_wrong_code(image):
    data = image.read_raw_bytes()
    image.write(data[:99] + b"\0\3" + data[101:], filter=image.Filter, decode_parms=image.DecodeParms)
    return image


def looping_form(book):
    form = book.form(book.flate(GREY))
    form.Resources.XObject.X0 = form
    return form


LEFT_ALONE = {
    "stencil on a background": (lambda b: [b.jpeg(COLOUR), b.fax(~PAPER, **STENCIL)], "layers"),
    "masked foreground": (lambda b: [b.jpeg(COLOUR), b.jpeg(GREY, Mask=b.fax(~PAPER, **STENCIL))], "layers"),
    "type in a soft mask": (lambda b: [b.jpeg(GREY, SMask=b.jbig2(PAPER))], "mostly transparent"),
    "lossy JPEG 2000": (lambda b: [jpeg_2000(b, GREY, irreversible=True)], "JPEG 2000"),
    "cut JPEG 2000": (lambda b: [jpeg_2000(b, GREY, quality_layers=[30])], "only be written larger"),
    "small": (lambda b: [b.flate(GREY[210:])], "under 100 pixels"),
    "Lab": (lambda b: [lab(b)], "colours other than"),
    "short G4": (lambda b: [cut_short(b.fax(~PAPER))], "damaged"),
    "wrong code in G4": (lambda b: [with_wrong_code(b.fax(~PAPER))], "damaged"),
    "short G3": (lambda b: [cut_short(b.fax(~PAPER, "group3"))], "damaged"),
    "short Flate": (lambda b: [cut_short(b.flate(GREY))], "damaged"),
    "short JPEG": (lambda b: [cut_short(b.jpeg(GREY))], "damaged"),
    "loop": (lambda b: [looping_form(b)], "nested too deeply"),
}


@pytest.mark.parametrize("kind", LEFT_ALONE)
def test_what_is_left_alone_gets_a_note(kind, book, paths):
    make, reason = LEFT_ALONE[kind]
    report = cleaned(book.page(*make(book)), paths)
    assert (report.pixels, len(report.notes)) == (0, 1)
    assert reason in report.notes[0]
    assert filter_file(paths[0], dry_run=True) == report
    assert_untouched(paths)


def test_a_note_names_its_pages_and_the_others_are_cleaned(book, paths):
    for number in range(1, 6):
        book.page(book.flate(GREY) if number == 4 else lab(book))
    assert cleaned(book, paths).notes[0].startswith("not cleaned on pages 1-3, 5: colours")
    assert_cleaned_only_at_the_specks(paths, 4)


def test_a_picture_that_no_page_draws_gets_a_note(book, paths):
    book.page(Annots=[Dictionary(Subtype=Name.Stamp, AP=Dictionary(N=book.form(book.flate(GREY))))])
    assert "no page draws" in cleaned(book, paths).notes[0]


@pytest.mark.parametrize("password", ["", "secret"])
def test_an_encrypted_file_is_refused(password, book, paths):
    book.page(book.flate(GREY)).save(paths[0], encryption=pikepdf.Encryption(user=password, owner="owner"))
    with pytest.raises(ValueError, match="is encrypted"):
        filter_file(*paths)
    assert not paths[1].exists()


def test_a_signed_file_is_refused(book, paths):
    field = Dictionary(FT=Name.Sig, V=Dictionary(ByteRange=[0, 1, 2, 3], Contents=b"\0"))
    book.pdf.Root.AcroForm = Dictionary(Fields=[book.pdf.make_indirect(field)])
    with pytest.raises(ValueError, match="is signed"):
        cleaned(book.page(book.flate(GREY)), paths)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "tiff"}, "only written as PDF"),
        ({"filter": "despeckle"}, "only clean takes a PDF"),
        ({"max_pixels": WIDTH * HEIGHT - 1}, "403 x 301 is more than the limit"),
    ],
)
def test_requests_that_are_refused(options, message, book, paths):
    with pytest.raises(ValueError, match=message):
        unspeckle.filter_file(book.page(*cut(book.flate, GREY, 100)).save(paths[0]), paths[1], **options)


@pytest.mark.parametrize(("old", "new"), [(b"stream\n_", b"strean\n_"), (b"3 0 R 4 0 R", b"3 0 R 1 0 R")])
def test_a_file_that_would_lose_a_picture_is_refused(old, new, book, paths):
    data = book.page(book.flate(GREY)).page(book.image(b"_" * 6, (2, 3))).save(paths[0]).read_bytes()
    paths[0].write_bytes(data.replace(old, new))
    with pytest.raises(ValueError, match="truncated or damaged"):
        filter_file(*paths)


def test_a_wrong_offset_is_mended(book, paths):
    data = book.page(book.fax(~PAPER)).save(paths[0]).read_bytes()
    paths[0].write_bytes(data.replace(b"\n1 0 obj", b"\n% a line too many\n1 0 obj"))
    assert filter_file(*paths).notes == []
    assert_cleaned_only_at_the_specks(paths)


def test_a_truncated_file_is_refused(book, paths):
    data = book.page(book.flate(GREY)).page(book.flate(GREY)).save(paths[0], linearize=True).read_bytes()
    paths[0].write_bytes(data[:-2000])
    with pytest.raises(ValueError, match="truncated or damaged"):
        filter_file(*paths)


@pytest.mark.parametrize("kind", ["G4", "G3", "stencil", "palette", "JPEG", "lossless JPEG 2000"])
def test_damaged_files(kind, book, tmp_path):
    data = book.page(KINDS[kind][0](book)).save(io.BytesIO()).getvalue()
    assert_survives_mutation(data, tmp_path, filter="clean", rounds=25, seed=len(kind), **BY_SIZE)


def test_damaged_jbig2(book, tmp_path):
    data = book.page(book.jbig2(~PAPER)).save(io.BytesIO()).getvalue()
    assert_survives_mutation(data, tmp_path, filter="clean", rounds=25, **BY_SIZE)


def test_the_libraries_for_pdf_load_only_for_a_pdf(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "in.jpg")
    code = "import sys, unspeckle; unspeckle.filter_file('in.jpg', 'out.jpg'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "PIL" in loaded
    assert not {"pikepdf", "pypdfium2"} & set(loaded)
