"""The command, as a whole process, against ImageMagick and unpaper."""

import compileall
import shutil
import subprocess
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import unspeckle
from benchmarks.speed.inputs import grey_page, read_masks, read_pages, tiled
from benchmarks.speed.measure import race, row, start_table

UNSPECKLE = shutil.which("unspeckle", path=sysconfig.get_path("scripts"))
UNPAPER_NOISE_FILTER = [
    *("unpaper", "--overwrite", "--layout", "none", "--no-blackfilter", "--no-blurfilter", "--no-grayfilter"),
    *("--no-mask-scan", "--no-mask-center", "--no-deskew", "--no-wipe", "--no-border", "--no-border-scan"),
    "--no-border-align",
]
MAGICK_AREA_FILTER = [
    *("-define", "connected-components:area-threshold=17", "-define", "connected-components:mean-color=true"),
    *("-connected-components", "4"),
]


def compile_bytecode():
    """As the installer does; an editable installation may have none."""
    for folder in Path(unspeckle.__file__).parent, sysconfig.get_path("purelib"):
        compileall.compile_dir(folder, quiet=2)


def run(*arguments):
    subprocess.run(list(map(str, arguments)), check=True, capture_output=True)


def peak_megabytes(*arguments):
    # Measured by a small parent: Linux starts a child's peak at the size of the process that made it.
    done = subprocess.run(
        ["time", "-f", "%M", *map(str, arguments)], check=True, capture_output=True, text=True
    )
    return int(done.stderr.split()[-1]) / 1024


def ours(name, source, folder, *options):
    return UNSPECKLE, name, source, "-o", f"{folder}/out/", "--overwrite", *options


def save_g4(page, path):
    Image.fromarray(page).save(path, compression="group4")
    return path


def command(data):
    compile_bytecode()
    pages = read_pages(data)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _one_file(data, pages, folder)
        _book(pages, folder)
        _poster(pages["article-g4"], folder)


def _one_file(data, pages, folder):
    start_table(
        "The command on one file",
        *("File", "ImageMagick, ms", "unpaper, ms", "despeckle, ms", "clean, ms", "mask, ms", "clean, MB"),
        *("Slowest of ours against ImageMagick", "and unpaper"),
    )
    for name in "table-g4", "article-g4", "newspaper-g4", "tickets-g4":
        page = save_g4(pages[name], folder / f"{name}.tif")
        # unpaper reads no G4, so it is spared the decoding and encoding.
        Image.fromarray(pages[name]).save(page.with_suffix(".pbm"))
        magick, unpaper, *times = race(
            partial(run, "convert", page, *MAGICK_AREA_FILTER, folder / "magick.tif"),
            partial(run, *UNPAPER_NOISE_FILTER, page.with_suffix(".pbm"), folder / "unpaper.pbm"),
            partial(run, *ours("despeckle", page, folder, "--level", 5)),
            partial(run, *ours("clean", page, folder)),
            partial(run, *ours("mask", page, folder)),
            seconds=2,
        )
        memory = peak_megabytes(*ours("clean", page, folder))
        row(name, magick, unpaper, *times, memory, magick / max(times), unpaper / max(times))
    for name, image in ("grey A4 PNG", grey_page(data)), ("mask PNG", read_masks(data)["highway-vibe"]):
        Image.fromarray(image).save(path := folder / "picture.png")
        times = race(*(partial(run, *ours(job, path, folder)) for job in ("despeckle", "clean", "mask")))
        row(name, "", "", *times, peak_megabytes(*ours("clean", path, folder)), "", "")


def book_pages(pages):
    return [page for name, page in pages.items() if name.endswith("g4") and 6e6 < page.size < 10e6]


def _book(pages, folder):
    (folder / "book").mkdir()
    a4 = book_pages(pages)
    for number in range(100):
        save_g4(a4[number % len(a4)], folder / "book" / f"{number:03}.tif")
        Image.fromarray(a4[number % len(a4)]).save(folder / f"{number}.pbm")

    def unpaper(number):
        run(*UNPAPER_NOISE_FILTER, folder / f"{number}.pbm", folder / f"{number}-out.pbm")

    jobs = [ours("despeckle", folder / "book", folder, "--level", 5), ours("clean", folder / "book", folder)]
    with ThreadPoolExecutor(2) as pool:
        theirs, *times = race(
            lambda: list(pool.map(unpaper, range(100))), *(partial(run, *job) for job in jobs), seconds=1
        )
    start_table("100 G4 pages", "Filter", "unpaper two at a time, ms", "Unspeckle, ms", "Ratio", "MB")
    for job, time in zip(jobs, times, strict=True):
        row(job[1], theirs, time, theirs / time, peak_megabytes(*job))


def _poster(page, folder):
    poster = save_g4(tiled(np.asarray(page), (28_200, 19_866)), folder / "poster.tif")
    start_table("A G4 page of 560 megapixels", "Filter", "ms", "MB")
    for job in ours("despeckle", poster, folder, "--level", 5), ours("clean", poster, folder):
        row(job[1], *race(partial(run, *job), least=1), peak_megabytes(*job))
