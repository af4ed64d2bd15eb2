"""Check on real PDFs that `clean` changes nothing but specks, as qpdf and Poppler see them.

    python -m benchmarks.documents DATA

For every file in DATA/pdf: `qpdf --check` is no worse, `pdftotext -bbox` is the same, the pictures that
`pdfimages` extracts differ in just the pixels that were reported (in JPEG: near them), and the pages that
`pdftoppm` draws differ only where those pixels land.
"""

import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pikepdf
from PIL import Image

from benchmarks.speed.measure import row, start_table
from unspeckle import filter_file
from unspeckle.files.masks import shrink_area

# A speck of one pixel can lie in four coding units of 16 x 16, and smoothing adds a rim.
JPEG_PIXELS_PER_PIXEL = 34 * 34


def run(*arguments, check=True):
    return subprocess.run(list(map(str, arguments)), capture_output=True, check=check)


def pictures_from(*command):
    with tempfile.TemporaryDirectory() as folder:
        run(*command, f"{folder}/x")
        return [np.array(Image.open(path).convert("RGB")) for path in sorted(Path(folder).iterdir())]


def differences(command, one, other):
    pairs = zip(pictures_from(*command, one), pictures_from(*command, other), strict=True)
    return [(before != after).any(axis=2) for before, after in pairs]


def complaints(path):
    done = run("qpdf", "--check", path, check=False)
    return {0: 0, 3: 1}.get(done.returncode, 2), done.stderr.count(b"WARNING")


def with_marks(source, marks, path):
    """A copy in which the numbered images are black at the marks and white elsewhere."""
    with pikepdf.open(source) as pdf:
        for number, mark in marks.items():
            image = pdf.get_object(number, 0)
            image.write(zlib.compress(np.packbits(~mark, axis=1)), filter=pikepdf.Name.FlateDecode)
            image.ColorSpace, image.BitsPerComponent, image.Decode = pikepdf.Name.DeviceGray, 1, [0, 1]
        pdf.save(path)
    return path


def problems(source, result, report):
    if complaints(result) > complaints(source):
        yield "qpdf finds more faults"
    if len({run("pdftotext", "-bbox", path, "-").stdout for path in (source, result)}) > 1:
        yield "the text differs"
    listed = [line.split() for line in run("pdfimages", "-list", source).stdout.decode().splitlines()[2:]]
    changed = zip(listed, differences(["pdfimages"], source, result), strict=True)
    specks = {int(entry[10]): marks for entry, marks in changed if marks.any()}
    most = report.pixels * (JPEG_PIXELS_PER_PIXEL if any(entry[8] == "jpeg" for entry in listed) else 1)
    if sum(marks.sum() for marks in specks.values()) > most:
        yield "more pixels differ than were reported"
    grown = {number: ~shrink_area(~marks, 4) for number, marks in specks.items()}
    marked = with_marks(source, grown, result.with_name("marked.pdf"))
    blank = with_marks(
        source, {n: marks & False for n, marks in specks.items()}, result.with_name("blank.pdf")
    )
    draw = "pdftoppm", "-r", 200
    for drawn, allowed in zip(
        differences(draw, source, result), differences(draw, marked, blank), strict=True
    ):
        if (drawn & ~allowed).any():
            yield "a page differs away from the specks"


def main(data):
    failures = 0
    start_table("Real PDFs", "File", "Specks", "Size, %", "Check", "Notes")
    for source in sorted((data / "pdf").glob("*.pdf")):
        with tempfile.TemporaryDirectory() as folder:
            report = filter_file(source, result := Path(folder) / "result.pdf")
            found = list(problems(source, result, report))
            size = 100 * result.stat().st_size / source.stat().st_size
        row(source.name, report.specks, f"{size:.1f}", "; ".join(found) or "passed", "; ".join(report.notes))
        failures += bool(found)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
