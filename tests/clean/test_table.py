"""`find_specks`, `remove_specks`, and the settings that overrule the judge."""

import itertools
import tracemalloc

import numpy as np
import pytest

from tests.assertions import assert_identical
from tests.clean.sheets import near
from unspeckle import clean, find_specks, remove_specks
from unspeckle._clean import Search, apply_repairs, doubt, is_doubtful
from unspeckle._clean.judge import WEIGHTS_FILE
from unspeckle._compiled import threads
from unspeckle._picture.blobs import find_blobs
from unspeckle._picture.checks import check_picture
from unspeckle.sample import make_sample


def speck_at(page, x, y):
    return Search(check_picture(page)).speck_at(x, y)


def sizes_of_blobs(ink):
    blobs = find_blobs(ink, connectivity=8)
    return sorted(blobs.areas()[blobs.members == blobs.roots])


@pytest.mark.parametrize("settings", [{}, {"strength": 3, "tone": "dark"}, {"force_size": 9, "max_size": 30}])
@pytest.mark.parametrize("picture", [make_sample(), make_sample() > 127])
def test_the_two_halves_equal_clean(picture, settings):
    specks = find_specks(picture, **settings)
    assert specks["remove"].any()
    assert_identical(remove_specks(picture, specks), clean(picture, **settings))
    assert_identical(remove_specks(picture, specks[specks["remove"]]), clean(picture, **settings))


def test_a_row_describes_its_blob():
    page = np.full((60, 80), 200, np.uint8)
    page[10:12, 20:25] = 30
    page[40:43, 50] = 255
    specks = find_specks(page)
    rows = specks[["x", "y", "width", "height", "area", "light"]].tolist()
    assert rows == [(20, 10, 5, 2, 10, False), (50, 40, 1, 3, 3, True)]
    assert ((specks["probability"] >= 0) & (specks["probability"] < 1)).all()


def test_strength_moves_only_the_threshold():
    tables = [find_specks(make_sample(), strength=strength) for strength in (0, 0.3, 1, 3)]
    assert not tables[0]["remove"].any()
    for weaker, stronger in itertools.pairwise(tables):
        assert_identical(weaker["probability"], stronger["probability"])
        assert (weaker["remove"] <= stronger["remove"]).all()
        assert (
            stronger["probability"][stronger["remove"]].min()
            > stronger["probability"][~stronger["remove"]].max()
        )
    assert tables[1]["remove"].sum() < tables[3]["remove"].sum()


@pytest.mark.parametrize("seed", range(20))
def test_force_size_alone_is_a_plain_size_filter(seed):
    random = np.random.default_rng(seed)
    ink = random.random(random.integers(30, 200, 2)) < random.uniform(0.02, 0.42)
    limit = int(random.choice([1, 2, 7, 50, 700]))
    result = ~clean(~ink, strength=0, force_size=limit, tone="dark")
    assert (result <= ink).all()
    assert sizes_of_blobs(result) == [size for size in sizes_of_blobs(ink) if size > limit]


def test_force_size_takes_a_large_soft_blot_with_its_rim_and_max_size_overrules_it():
    distance = np.hypot(*np.mgrid[-100:100, -100:100])
    page = np.rint(230 - 200 * ((31 - distance) / 3).clip(0, 1)).astype(np.uint8)
    assert (clean(page, force_size=3000) == 230).all()
    assert_identical(clean(page, force_size=2000), page)
    assert_identical(clean(page, force_size=3000, max_size=2000), page)


def test_a_hole_in_a_speck_goes_with_it():
    page = np.ones((30, 30), bool)
    page[10:15, 10:15] = False
    page[12, 12] = True
    assert clean(page, force_size=30).all()


@pytest.mark.parametrize(("tone", "changed"), [("both", [0, 255]), ("dark", [0]), ("light", [255])])
def test_tone_chooses_the_side(tone, changed):
    page = np.full((40, 80), 128, np.uint8)
    page[20, 20], page[20, 60] = 0, 255
    assert page[clean(page, force_size=1, tone=tone) != page].tolist() == changed


def test_a_repair_carries_the_grain():
    paper = np.random.default_rng(0).normal(200, 5, (80, 80)).astype(np.uint8)
    page = paper.copy()
    page[32:48, 32:48] = 20
    specks = speck_at(page, 40, 40)
    specks["remove"] = True
    patch = remove_specks(page, specks)[32:48, 32:48]
    assert abs(patch.mean() - paper.mean()) < 2
    assert 0.7 < patch.std() / paper.std() < 1.2


def test_a_speck_at_the_edge_of_a_grey_solid_takes_the_solid_s_tone():
    page = np.full((60, 60), 250, np.uint8)
    page[10:50, 10:50] = 110
    holed = page.copy()
    holed[12, 12] = holed[30, 47] = 250
    assert_identical(clean(holed, force_size=1), page)


@pytest.mark.parametrize("seed", range(6))
def test_a_margin_or_the_negative_tips_hardly_any_verdict(seed):
    random = np.random.default_rng(seed)
    page = np.pad(make_sample() > 127 + 10 * seed, 2, constant_values=True)
    removed = find_specks(page)["remove"]
    for other in np.pad(page, random.integers(8, size=(2, 2)), constant_values=True), ~page:
        assert (find_specks(other)["remove"] != removed).sum() <= 0.05 * removed.sum()


@pytest.mark.parametrize("shape", [(3, 300_000), (300_000, 3)])
def test_a_strip_takes_memory_by_its_pixels(shape):
    strip = np.random.default_rng(0).random(shape) > 0.001
    clean(strip[:50, :50])
    tracemalloc.start()
    clean(strip)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * strip.size


def test_two_threads_give_what_one_does(monkeypatch):
    page = make_sample()
    monkeypatch.setattr(threads, "_LEAST_WORK", 2**60)
    specks, result = find_specks(page), clean(page)
    monkeypatch.setattr(threads, "_LEAST_WORK", 0)
    assert find_specks(page).tolist() == specks.tolist()
    assert_identical(clean(page), result)


def test_a_preview_can_repaint_any_choice_from_one_list():
    page = make_sample()
    specks = find_specks(page)
    specks["remove"] = np.random.default_rng(0).random(len(specks)) < 0.5
    pixels = page[..., None].copy()
    search = Search(check_picture(page))
    apply_repairs(pixels, search.repairs(specks, np.arange(len(specks))).of(specks["remove"]))
    assert_identical(pixels[..., 0], remove_specks(page, specks))
    assert (search.mark(specks[specks["remove"]]) >= (pixels[..., 0] != page)).all()


def test_a_click_finds_a_hair_but_not_the_paper():
    page = np.full((300, 400), 240, np.uint8)
    hair = np.zeros(page.shape, bool)
    hair[150 + (40 * np.sin(np.arange(20, 380) / 50)).astype(int), np.arange(20, 380)] = True
    page[near(hair, 1)] = 60
    y, x = np.argwhere(hair)[7]
    assert speck_at(page, x, y)["area"].tolist() == [near(hair, 1).sum()]
    assert not len(speck_at(page, 5, 5))
    assert not len(speck_at(page, 400, 5))


def test_doubt_peaks_at_the_threshold_and_ends_where_a_setting_decides():
    specks = find_specks(make_sample(), strength=0)[:4]
    specks["probability"], specks["area"] = (0.001, 0.6, 0.79, 0.9999), 5
    assert doubt(specks, strength=1).argsort()[-2:].tolist() == [1, 2]
    assert is_doubtful(specks, strength=1).tolist() == [False, True, True, False]
    assert not doubt(specks, strength=1, max_size=4).any()


def test_specks_of_another_picture_are_refused():
    specks = find_specks(make_sample())
    for other in make_sample()[:50], np.roll(make_sample(), 9, axis=0):
        with pytest.raises(ValueError, match="not found in this picture"):
            remove_specks(other, specks)
    with pytest.raises(TypeError, match="the table that find_specks returns"):
        remove_specks(make_sample(), [(1, 2, 3, 4)])


def test_the_weights_are_small():
    assert WEIGHTS_FILE.stat().st_size < 500_000
