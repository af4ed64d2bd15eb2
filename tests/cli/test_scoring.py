import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import unspeckle
from tests.examples import make_files
from tests.files.pictures import indexed, pixels


@pytest.mark.parametrize("as_palette", [False, True])
def test_compare_leaves_out_named_values_and_areas(run, as_palette):
    greys = np.array([0, 85, 170, 255], np.uint8)
    ideal = np.array([[0, 0, 0, 0, 1, 2, 3, 3, 3, 0]], np.uint8)
    (indexed(ideal, greys.repeat(3)) if as_palette else Image.fromarray(greys[ideal])).save("ideal.png")
    Image.fromarray(np.array([[0, 0, 0, 1, 1, 0, 1, 1, 0, 1]], bool)).save("mask.png")
    Image.fromarray(np.arange(10)[None] == 9).save("area.png")
    result = run(
        "compare mask.png ideal.png --ignore 85 --ignore 170 --ignore-mask area.png --foreground light"
    )
    # Of 7 pixels, 2 are found and 2 are wrong.
    assert result.stdout == "F-measure 0.6667, PSNR 5.44 dB, foreground light\n"


def test_a_perfect_match_is_valid_json(run):
    make_files(Path())
    assert json.loads(run("compare corrected corrected --json").stdout) == {
        "f_measure": 1,
        "psnr": None,
        "foreground": "light",
    }


@pytest.mark.parametrize("foreground", ["light", "dark"])
def test_tune_prints_the_options_for_the_apis_fit(run, foreground):
    make_files(Path())
    noisy, ideal = pixels("frames/0001.png"), pixels("corrected/0001.png")
    dark = foreground == "dark"
    Image.fromarray(noisy ^ dark).save("noisy.png")
    Image.fromarray(ideal ^ dark).save("ideal.png")
    options = run("tune noisy.png ideal.png").stdout
    assert f"--foreground {foreground}" in options
    run(f"mask noisy.png -o out.png {options}")
    assert_array_equal(
        pixels("out.png") ^ dark, unspeckle.denoise_mask(noisy, **unspeckle.tune_mask([noisy], [ideal]))
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("frames", 2, "come in pairs"),
        ("frames scan.png", 2, "both be files, or both folders"),
        ("corrected frames", 2, "one picture named 0003"),
        ("map.png scan.png", 1, "but the picture is 80 x 80"),
    ],
)
def test_masks_that_do_not_pair_up(run, words, status, message):
    make_files(Path())
    assert message in run(f"compare {words}", status=status).stderr
