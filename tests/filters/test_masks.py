"""Pictures of every kind, read as masks and written back."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from tests.assertions import assert_identical
from tests.filters.pictures import blotches
from unspeckle import clean_selection, denoise_mask, remove_holes, remove_spots
from unspeckle._mask.thresholding import describe_mask, read_mask


def disc(x, y, radius, shape=(100, 140)):
    rows, columns = np.indices(shape)
    return np.hypot(columns - x, rows - y) <= radius


def soften(mask, radius=1.0):
    return np.array(Image.fromarray(mask * np.uint8(255)).filter(ImageFilter.GaussianBlur(radius)))


@pytest.mark.parametrize("function", [denoise_mask, remove_holes, remove_spots, clean_selection])
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">u2", "i4", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("value", [1, 255])
def test_any_dtype_means_the_same_and_keeps_its_values(function, dtype, value):
    mask = blotches(np.random.default_rng(3), 2, (30, 70)) == 1
    expected = function(mask)
    assert (expected != mask).any()
    assert_identical(function((mask * value).astype(dtype)), (expected * value).astype(dtype))


@pytest.mark.parametrize("colours", [[60, 200], [(0, 0, 0), (1, 1, 1)], [(200, 0, 0), (255, 255, 0)]])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int64, np.float32])
def test_two_tones_give_the_hard_result(colours, dtype):
    mask, colours = blotches(np.random.default_rng(3), 2, (30, 70)), np.array(colours, dtype)
    assert_identical(denoise_mask(colours[mask]), colours[denoise_mask(mask)])


def test_indices_go_by_their_colours():
    mask = blotches(np.random.default_rng(3), 2, (30, 70)).astype(np.uint8)
    assert_identical(denoise_mask(1 - mask, palette=[(255, 255, 255), (0, 0, 0)]), 1 - denoise_mask(mask))


def test_auto_takes_the_border_as_background_and_dark_on_a_tie():
    assert describe_mask(disc(50, 50, 49), foreground="auto") == ("tone", "light")
    assert describe_mask(~disc(50, 50, 49), foreground="auto") == ("tone", "dark")
    assert describe_mask([[0, 0, 1], [0, 1, 1], [0, 1, 1]], foreground="auto").foreground == "light"
    assert describe_mask([[0, 1, 1], [0, 0, 1], [0, 1, 1]], foreground="auto").foreground == "dark"
    assert_identical(read_mask(~disc(50, 50, 9), foreground="auto"), disc(50, 50, 9))


@pytest.mark.parametrize("blur", [0.6, 1.0])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)])
def test_soft_edges_stay_and_no_halo_is_left(blur, scale):
    body = disc(45, 50, 35)
    dirty = soften(body & ~disc(45, 50, 2) | disc(120, 20, 2), blur) * scale
    result = denoise_mask(dirty, hole_threshold=0, spot_threshold=0)
    assert_identical(result, soften(body, blur) * scale)


@pytest.mark.parametrize("seed", range(10))
def test_a_soft_mask_ends_up_on_the_sides_of_the_hard_result(seed):
    soft = soften(blotches(np.random.default_rng(seed), 2, (15, 20)).repeat(3, 0).repeat(3, 1) == 1)
    result = denoise_mask(soft)
    assert_identical(result >= 128, denoise_mask(soft >= 128))
    assert np.isin(result, soft).all()


def test_grain_is_not_taken_for_halo():
    mask = disc(45, 50, 35) | disc(120, 20, 2)
    grainy = (np.where(mask, 200, 20) + np.random.default_rng(0).integers(40, size=mask.shape)).astype(
        np.uint8
    )
    assert_identical(denoise_mask(grainy) != grainy, denoise_mask(mask) != mask)


def test_a_mask_in_alpha_fills_holes_with_the_colour_beside_them():
    body = disc(45, 50, 35)
    layer = np.zeros((*body.shape, 4), np.uint8)
    layer[body & ~disc(45, 50, 2) | disc(120, 20, 2)] = (10, 200, 30, 255)
    assert describe_mask(layer, foreground="auto") == ("alpha", "light")
    result = denoise_mask(layer)
    assert result[50, 45].tolist() == [10, 200, 30, 255]
    assert_identical(result[..., 3] > 0, denoise_mask(body))
    assert_identical(denoise_mask(layer, channel="tone")[..., 3].copy(), layer[..., 3].copy())
    with pytest.raises(ValueError, match="no alpha"):
        denoise_mask(body, channel="alpha")


def test_nan_stays_where_it_is():
    mask = (disc(45, 50, 35) | disc(120, 20, 2)).astype(np.float32)
    mask[50, 45] = mask[17, 120] = np.nan
    result = denoise_mask(mask)
    assert_identical(np.isnan(result), np.isnan(mask))
    assert not (result[:, 100:] > 0).any()


@pytest.mark.parametrize("hair", [[255], [140, 110], [40]])
def test_a_selection_loses_its_island_and_keeps_its_hair(hair):
    kept = soften(disc(45, 50, 30), 1.5)
    kept[50, 70:110] = np.maximum(kept[50, 70:110], np.resize(hair, 40))
    assert_identical(clean_selection(np.maximum(kept, soften(disc(125, 15, 2)))), kept)


def test_selection_sizes_are_inclusive_and_apart():
    mask = np.zeros((20, 40), bool)
    mask[:, 20:] = True
    mask[2, 2:5] = mask[6, 2:6] = True
    mask[2, 25:30] = mask[6, 25:31] = False
    changed = clean_selection(mask, island_size=3, hole_size=5) != mask
    assert (changed[2].sum(), changed.sum()) == (8, 8)


def test_faint_islands_go_but_a_wide_faint_area_stays():
    mask = disc(30, 50, 20) * np.uint8(255) + disc(100, 50, 20) * np.uint8(50)
    dirty = mask.copy()
    dirty[5, 5], dirty[50, 30] = 30, 220
    assert_identical(clean_selection(dirty), mask)


def test_smoothing_cuts_off_a_hair():
    mask = disc(45, 50, 30)
    mask[50, 70:110] = True
    assert not clean_selection(mask, smooth=True)[50, 80:].any()
