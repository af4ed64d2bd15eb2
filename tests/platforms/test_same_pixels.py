"""Another platform's results against those that the host worked out in the same run."""

import os
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from PIL import Image

from tests.platforms import reference

HOST = Path(os.environ.get(reference.VARIABLE, ""))
pytestmark = pytest.mark.skipif(reference.VARIABLE not in os.environ, reason="needs ./test.sh --on PLATFORM")


@pytest.mark.parametrize(("name", "kind"), reference.JOBS)
def test_a_filter_gives_the_hosts_result(name, kind):
    with np.load(HOST / "arrays.npz") as host:
        picture, expected = host[kind], host[f"{name} {kind}"]
    assert not np.array_equal(expected, picture)
    np.testing.assert_array_equal(reference.FILTERS[name](picture), expected, strict=True)


def pixels_of(path):
    if path.suffix == ".pdf":
        with pikepdf.open(path) as document:
            (image,) = document.pages[0].Resources.XObject.values()
            return np.asarray(pikepdf.PdfImage(image).as_pil_image())
    with Image.open(path) as picture:
        return np.asarray(picture)


@pytest.mark.parametrize("name", reference.FILES)
def test_the_command_gives_the_hosts_pixels(name, tmp_path):
    reference.clean_file(HOST / name, tmp_path / name)
    expected = pixels_of(HOST / f"cleaned {name}")
    assert not np.array_equal(expected, pixels_of(HOST / name))
    np.testing.assert_array_equal(pixels_of(tmp_path / name), expected)
