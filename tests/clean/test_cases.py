"""Pages on which simple rules go wrong. The judge is not trained on them.

`NAME.ideal.png` is the page without its dirt; a page that has none beside it is spotless.
"""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.assertions import assert_identical
from tests.clean.sheets import near
from unspeckle import clean
from unspeckle._picture.blobs import find_blobs

CASES = Path(__file__).with_name("cases")
NAMES = sorted(path.stem for path in CASES.glob("*.png") if ".ideal" not in path.name)
DIRTY = [name for name in NAMES if (CASES / f"{name}.ideal.png").exists() and name != "sprite-alpha1"]
SPOTLESS = [name for name in NAMES if not (CASES / f"{name}.ideal.png").exists()]


def read(name):
    return np.array(Image.open(CASES / f"{name}.png"))


def differs(one, other):
    return np.abs(one.astype(int) - other) > 30


@pytest.mark.parametrize("name", SPOTLESS)
def test_a_spotless_page_is_unchanged(name):
    assert_identical(clean(read(name)), read(name))


@pytest.mark.parametrize("name", DIRTY)
def test_nothing_but_dirt_changes(name):
    page, ideal = read(name), read(f"{name}.ideal")
    assert not (differs(clean(page), page) & ~near(page != ideal, 1)).any()


@pytest.mark.parametrize("name", DIRTY)
def test_the_dirt_goes(name):
    page, ideal = read(name), read(f"{name}.ideal")
    planted, left = (find_blobs(differs(each, ideal), connectivity=8).number for each in (page, clean(page)))
    assert left <= 0.05 * planted


def test_a_sharpening_halo_goes_with_its_speck():
    ideal = read("sharpened-halo-dusty.ideal")
    assert np.abs(clean(read("sharpened-halo-dusty")).astype(int) - ideal).max() <= 2


def test_a_stray_pixel_of_the_least_alpha_goes():
    assert_identical(clean(read("sprite-alpha1"))[..., 3], read("sprite-alpha1.ideal")[..., 3])
