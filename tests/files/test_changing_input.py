"""Another program saves the input while it is being filtered."""

import os

import numpy as np
import pytest
import tifffile

from tests.files.pictures import posix_only, speckled
from unspeckle.files.process import process
from unspeckle.files.recipe import Recipe
from unspeckle.parameters import DESPECKLE


def shorten(path):
    os.truncate(path, 100)


def rewrite(path):
    with path.open("r+b") as file:
        file.seek(1000)
        file.write(b"\3" * 500)


def rewrite_under_the_old_date(path):
    old = path.stat()
    while path.stat().st_ctime_ns == old.st_ctime_ns:
        rewrite(path)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))


def replace(path):
    tifffile.imwrite(path.with_name("new"), speckled())
    path.with_name("new").replace(path)


def assert_the_newer_save_survives(folder, save, page, in_place):
    source, seen, saved = folder / "book.tif", [], []
    tifffile.imwrite(source, np.array([speckled(shape=(200, 200))] * 5), photometric="minisblack")
    os.utime(source, (1e9, 1e9))

    def on_page(count):
        seen.append(count)
        if len(seen) == page:
            save(source)
            saved.append(source.read_bytes())

    with pytest.raises(ValueError, match="another program changed the file"):
        process(Recipe(DESPECKLE, {}, in_place=in_place), source, folder / "out.tif", on_page=on_page)
    assert [path.read_bytes() for path in folder.iterdir()] == saved


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("page", [1, 5])
@pytest.mark.parametrize("save", [shorten, rewrite, pytest.param(replace, marks=posix_only)])
def test_a_newer_save_is_reported_and_kept(tmp_path, save, page, in_place):
    assert_the_newer_save_survives(tmp_path, save, page, in_place)


@posix_only
def test_a_save_that_restores_the_date_is_not_overwritten(tmp_path):
    assert_the_newer_save_survives(tmp_path, rewrite_under_the_old_date, 5, in_place=True)
