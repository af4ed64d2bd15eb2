"""What GIMP registers, and what happens when a call cannot be carried out."""

import re
import subprocess

import numpy as np
import pytest
from PIL import Image

import unspeckle
from tests.gimp import chroot
from tests.gimp.chroot import CHECKOUT
from tests.gimp.harness import Gimp
from tests.gimp.pictures import HEIGHT, WIDTH, painted, speckled
from unspeckle.parameters import FILTERS
from unspeckle.sample import make_sample

MESSAGES = {
    "group": '"box" is a layer group',
    "locked": '"<b>100% é" are locked',
    "in a locked group": '"in the safe" are locked',
    "mask of a locked layer": "are locked",
    "one of several locked": '"<b>100% é" are locked',
    "text": "is a text layer",
    "new layer for a mask": "no layer can be put over it",
    "nothing selected": "Nothing is selected",
    "bad setting": "connectivity must be one of 8, 4",
    "missing environment": "/nowhere/é/python, cannot be started.*unspeckle gimp doctor",
    "broken environment": "No module named 'unspeckle'.*unspeckle gimp doctor",
    "killed worker": "was killed.*image is unchanged",
    "killed plug-in": "",
}


@pytest.fixture(scope="module")
def mishaps(gimp):
    return gimp.call("go_wrong", WIDTH, HEIGHT, painted(speckled(1), 1, "u1").tobytes())


def test_procedures_follow_the_declaration(gimp):
    registered = gimp.call("describe_procedures", list(FILTERS))
    for name, declared in FILTERS.items():
        defaults = {parameter.option: parameter.default for parameter in declared.parameters}
        if name == "selection":
            assert registered[name] == (["<Image>/Select"], "Clean Selection...", defaults)
        else:
            label, extras = f"{declared.title}...", {"output": "apply", "merge-filters": False}
            assert registered[name] == (["<Image>/Filters/Enhance"], label, defaults | extras)


@pytest.mark.parametrize("mishap", MESSAGES)
def test_a_failure_says_why_and_leaves_the_image_and_its_history_alone(mishaps, mishap):
    answer = mishaps[mishap]
    assert re.search(MESSAGES[mishap], answer["error"])
    assert answer["untouched"]
    assert answer["no process left"]


def test_a_vector_layer_is_refused_where_gimp_has_them(gimp, mishaps):
    if gimp.version.startswith("3.0."):
        assert "vector" not in mishaps
    else:
        assert "rasterize it first" in mishaps["vector"]["error"]
        assert mishaps["vector"]["untouched"]


@pytest.mark.parametrize("case", ["rasterized text", "select on locked", "new layer on locked", "afterwards"])
def test_following_the_advice_works(mishaps, case):
    assert mishaps[case]["pixels"] > 0
    assert not mishaps[case]["untouched"]


@pytest.mark.parametrize("case", ["nothing to change", "nothing to select"])
def test_no_change_adds_no_undo_step(mishaps, case):
    assert mishaps[case]["report"] == "Nothing changes."
    assert mishaps[case]["untouched"]


@pytest.mark.parametrize(
    ("language", "interpreter"), [("python", "python-fu-eval"), ("scheme", "plug-in-script-fu-eval")]
)
def test_the_manuals_scripts_clean_a_file(gimp, language, interpreter):
    (script,) = re.findall(f"```{language}\n(.*?)```", (CHECKOUT / "docs/gimp.md").read_text(), re.DOTALL)
    Image.fromarray(make_sample()).save(gimp.folder / "scan.png")
    (gimp.folder / "clean.png").unlink(missing_ok=True)
    gimp.run_batch(script, interpreter=interpreter)
    result = Image.open(gimp.folder / "clean.png")
    np.testing.assert_array_equal(result, unspeckle.clean(make_sample(), strength=1.2))


def test_a_script_that_passes_the_first_releases_arguments_by_position_still_runs(gimp):
    Image.fromarray(make_sample()).save(gimp.folder / "scan.png")
    gimp.run_batch(
        """(script-fu-use-v3)
        (let ((image (gimp-file-load RUN-NONINTERACTIVE "scan.png")))
          (plug-in-unspeckle-clean RUN-NONINTERACTIVE image (gimp-image-get-layers image) 1.5 9 "apply")
          (gimp-file-save RUN-NONINTERACTIVE image "by-position.png"))""",
        interpreter="plug-in-script-fu-eval",
    )
    result = Image.open(gimp.folder / "by-position.png")
    np.testing.assert_array_equal(result, unspeckle.clean(make_sample(), strength=1.5, max_size=9))


def test_numbers_follow_the_locale(gimp, tmp_path):
    chroot.require_programs(**{"locale-gen": "locales"})
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    page = np.full((HEIGHT, WIDTH), 255, np.uint8)
    page[2:114:4, 2:162:4] = 0
    german = Gimp(tmp_path, environment={"LOCPATH": tmp_path, "LC_NUMERIC": "de_DE.UTF-8"})
    case = {"image": {"width": WIDTH, "height": HEIGHT}, "pixels": page.tobytes(), "alpha": False}
    answers = german.call("filter_stacks", {"": case | {"arrange": "", "name": "despeckle", "settings": {}}})
    assert answers[""]["report"] == "1.120 specks change, 1.120 pixels in all."
