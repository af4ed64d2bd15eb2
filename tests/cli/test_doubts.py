"""The specks that `clean` kept in doubt, on their way to the user."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.cli.test_batches import save
from tests.files.pictures import pixels
from unspeckle import find_specks
from unspeckle._clean import is_doubtful
from unspeckle._picture.changes import DOUBTFUL
from unspeckle.sample import make_sample

SCAN = make_sample()
BLANK = np.full_like(SCAN, 255)


@pytest.fixture(scope="module")
def doubts():
    """The strength that leaves most in doubt, whatever the judge's weights, and those specks."""
    tables = ((each, find_specks(SCAN, strength=each)) for each in (0.02, 0.1, 0.3, 1))
    found = ((strength, specks[is_doubtful(specks, strength=strength)]) for strength, specks in tables)
    strength, specks = max(found, key=lambda pair: len(pair[1]))
    assert len(specks)
    return strength, specks


def test_they_are_counted_and_drawn_by_page(run, doubts):
    strength, specks = doubts
    save("book.tif", BLANK, save_all=True, append_images=[Image.fromarray(SCAN)])
    report = json.loads(
        run(f"clean book.tif --dry-run --json --changes seen.png --strength {strength}").stdout
    )
    assert report["total"]["doubtful"] == len(specks)
    assert report["files"][0]["doubtful_by_page"] == {"2": len(specks)}
    assert (pixels("seen-0001.png") == 255).all()
    green = (pixels("seen-0002.png") == DOUBTFUL).all(axis=2)
    for x, y, width, height in specks[["x", "y", "width", "height"]].tolist():
        assert green[y : y + height, x : x + width].any()


def test_the_summary_names_the_pages_with_most(run, doubts):
    strength, specks = doubts
    save("a.png", BLANK), save("b.png", SCAN)
    save("c.tif", BLANK, save_all=True, append_images=[Image.fromarray(SCAN)] * 5)
    summary, look = run(f"clean a.png b.png c.tif --dry-run --strength {strength}").stdout.splitlines()
    assert summary.endswith(f"; {6 * len(specks):,} doubtful specks kept")
    names = ["b.png", *(f"c.tif page {number}" for number in (2, 3, 4, 5))]
    assert look == "worth a look: " + ", ".join(f"{name} ({len(specks):,})" for name in names)


def test_a_protected_area_holds_no_doubts(run, doubts):
    save("in.png", SCAN), save("all.png", BLANK)
    assert "doubtful" not in run(f"clean in.png --dry-run --protect all.png --strength {doubts[0]}").stdout
