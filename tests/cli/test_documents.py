"""PDF and JPEG at the command line."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.files.pdfs import Book
from tests.files.scans import bilevel_scan, grey_scan


@pytest.fixture
def scans(run):
    Path("in").mkdir()
    Image.fromarray(grey_scan()).save("in/page.jpg")
    book = Book()
    return book.page().page(book.fax(~bilevel_scan())).save(Path("in/book.pdf"))


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("clean", {"book.pdf": b"%PDF", "page.jpg": b"\xff\xd8\xff\xe0"}),
        ("clean --format png", {"page.png": b"\x89PNG"}),
        ("despeckle", {"page.png": b"\x89PNG"}),
    ],
)
def test_what_a_folder_becomes(words, written, run, scans):
    run(f"{words} in -o out")
    assert {path.name: path.read_bytes()[:4] for path in Path("out").iterdir()} == written


def test_a_pdf_is_reported_by_page_and_goes_through_pipes(run, scans):
    options = "--strength 0 --force-size 6"
    report = json.loads(run(f"clean {scans} -o out.pdf --json --changes review/ {options}").stdout)
    assert (report["total"]["pages"], report["total"]["specks"]) == (2, 4)
    assert [path.name for path in Path("review").iterdir()] == ["book.changes-0002.png"]
    piped = run(f"clean - -o - {options}", input=scans.read_bytes())
    assert piped.stdout_bytes == Path("out.pdf").read_bytes()
