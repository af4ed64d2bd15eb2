"""PDF books and JPEG pages through the command, against what people run on them today."""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.speed.command import (
    UNPAPER_NOISE_FILTER,
    book_pages,
    compile_bytecode,
    ours,
    peak_megabytes,
    run,
    save_g4,
)
from benchmarks.speed.inputs import grey_page, read_pages
from benchmarks.speed.measure import race, row, start_table

IMG2PDF = sys.executable, "-m", "img2pdf"


def documents(data):
    compile_bytecode()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books = make_books(data, folder)
        start_table("PDF and JPEG", "Job", "Peer", "Peer, ms", "Unspeckle, ms", "Ratio")
        _pdf_book(books[100], folder)
        _jpeg_pages(data, folder)
        start_table("Memory for a PDF book", "Pages", "File, MB", "Peak, MB")
        for count, book in books.items():
            row(count, book.stat().st_size / 2**20, peak_megabytes(*ours("clean", book, folder)))


def make_books(data, folder):
    """Each page has a stream of its own, so none is cleaned for free."""
    pages = [save_g4(page, folder / f"{n}.tif") for n, page in enumerate(book_pages(read_pages(data)))]
    books = {count: folder / f"book-{count}.pdf" for count in (100, 1000)}
    for count, book in books.items():
        run(*IMG2PDF, "--imgsize", "300dpi", "-o", book, *(pages[n % len(pages)] for n in range(count)))
    return books


def _pdf_book(book, folder):
    def unpaper(page):
        run(*UNPAPER_NOISE_FILTER, page, cleaned := page.with_name(f"clean-{page.name}"))
        return cleaned

    def take_apart_and_rebuild():
        run("pdfimages", book, folder / "page")
        with ThreadPoolExecutor(2) as pool:
            pages = list(pool.map(unpaper, sorted(folder.glob("page-*.pbm"))))
        run(*IMG2PDF, "--imgsize", "300dpi", "-o", folder / "rebuilt.pdf", *pages)

    theirs, time = race(take_apart_and_rebuild, partial(run, *ours("clean", book, folder)), seconds=1)
    row("100 G4 pages in a PDF", "pdfimages, unpaper two at a time, img2pdf", theirs, time, theirs / time)


def _jpeg_pages(data, folder):
    (scans := folder / "scans").mkdir()
    (folder / "magick").mkdir()
    Image.fromarray(grey_page(data)).save(folder / "page.jpg", quality=85)
    pages = [scans / f"{number:03}.jpg" for number in range(100)]
    for page in pages:
        page.write_bytes((folder / "page.jpg").read_bytes())

    def magick():
        despeckle = "mogrify", "-limit", "thread", 1, "-path", folder / "magick", "-despeckle"
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda half: run(*despeckle, *half), (pages[::2], pages[1::2])))

    theirs, time = race(magick, partial(run, *ours("clean", scans, folder)), seconds=1)
    row("100 grey A4 JPEGs", "ImageMagick's -despeckle, two at a time", theirs, time, theirs / time)
