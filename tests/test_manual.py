"""The examples of the manual and of the docstrings run, and the manual's links lead somewhere."""

import doctest
import re

import numpy as np
import pytest
from PIL import Image

import unspeckle
from tests.examples import BLOCK, ROOT, run_examples
from unspeckle._picture.display import to_display
from unspeckle.sample import make_sample

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("page", ["README.md", "docs/command.md", "docs/formats.md", "docs/library.md"])
def test_the_examples_run(page, tmp_path):
    assert run_examples(page, tmp_path) > 0


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
@pytest.mark.parametrize("mode", ["P", "I;16", "LA", "RGB"])
def test_the_first_example_is_right_for_any_ordinary_file(page, mode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grey = make_sample()
    scan = Image.fromarray(grey * np.uint16(257) if mode == "I;16" else grey).convert(mode)
    if mode == "P":
        scan = scan.remap_palette(np.random.default_rng(0).permutation(256).tolist())
    scan.save("scan.png")
    blocks = BLOCK.findall((ROOT / page).read_text(encoding="utf-8"))
    exec(next(text for _, language, text in blocks if language == "python"), namespace := {})
    result = namespace["cleaned"] if "cleaned" in namespace else Image.open("clean.png")
    palette = np.reshape(scan.getpalette(), (-1, 3)) if mode == "P" else None
    assert (to_display(result, palette=palette)[..., 0] == unspeckle.clean(grey)).all()


@pytest.mark.parametrize("name", sorted(set(unspeckle.__all__) - {"filter_file"}))
def test_a_docstring_has_an_example_that_runs(name):
    names = {"np": np, **{each: getattr(unspeckle, each) for each in unspeckle.__all__}}
    test = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted > 0) == (0, True)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor
