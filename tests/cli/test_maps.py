"""Rasters with "no data" in them, and with files beside them."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from unspeckle import despeckle

CLASSES = np.random.default_rng(1).choice(np.uint8([1, 2, 3, 255]), (64, 80), p=[0.85, 0.05, 0.05, 0.05])


def write_map(samples, no_data=None, tags=(), **options):
    tags = [*tags, *([(42113, "s", 0, no_data, True)] if no_data else [])]
    tifffile.imwrite("in.tif", samples, extratags=tags, **options)


@pytest.mark.parametrize(
    ("dtype", "text"),
    [("u1", "255"), ("i2", "-9999"), ("f4", "nan"), ("f4", "-3.40282346638529e+38"), ("u8", str(2**64 - 1))],
)
def test_the_files_own_value_is_ignored_by_default(run, dtype, text):
    value = np.dtype(dtype).type(text)
    write_map(np.where(CLASSES == 255, value, CLASSES.astype(dtype)), text)
    run("despeckle in.tif -o out.tif --labels")
    expected = despeckle(CLASSES, labels=True, ignore=255)
    assert_array_equal(tifffile.imread("out.tif"), np.where(expected == 255, value, expected.astype(dtype)))


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
@pytest.mark.parametrize("command", ["clean --force-size 1", "despeckle", "mask"])
def test_no_filter_changes_or_spreads_no_data(run, command, photometric, orientation):
    picture = np.full((100, 120), 250, np.uint8)
    picture[:, :30] = picture[20, 60] = 0
    picture[50, 10] = 250
    picture[70, 80] = 5
    write_map(picture, "0", [(274, "H", 1, orientation, True)], photometric=photometric)
    run(f"{command} in.tif -o out.tif")
    picture[70, 80] = 250
    assert_array_equal(tifffile.imread("out.tif"), picture)


@pytest.mark.parametrize("options", ["--ignore 2.5 --ignore nan", "--ignore nan,2.5,1e99"])
def test_several_values_add_to_the_files_own(run, options):
    values = np.zeros(256, "f4")
    values[[1, 2, 3, 255]] = 1, 2.5, np.nan, -1
    picture = values[CLASSES]
    picture[30:33, 30:33] = 1
    speckled = picture.copy()
    speckled[31, 31] = 7
    write_map(speckled, "-1")
    run(f"despeckle in.tif -o out.tif --labels {options}")
    assert_array_equal(tifffile.imread("out.tif"), picture)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("in.tfw", "world file"), ("in.WLD", "world file"), ("in.tif.aux.xml", ".aux.xml file")],
)
def test_a_note_names_what_stays_behind(run, name, kind):
    write_map(CLASSES)
    assert run("despeckle in.tif -o first.tif").stderr == ""
    Path(name).touch()
    assert f"its {kind} stays behind" in run("despeckle in.tif -o out/").stderr
    Path("out", name).touch()
    assert run("despeckle in.tif -o out/ --overwrite").stderr == ""
    assert run("despeckle in.tif --in-place").stderr == ""
