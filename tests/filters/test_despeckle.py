import numpy as np
import pytest

from tests import reference
from tests.assertions import assert_identical
from tests.filters.pictures import blotches, despeckle_settings, flat_art
from unspeckle import despeckle

DTYPES = [bool, np.uint8, np.uint16, np.uint32, np.float16, np.float32, np.float64]


def assert_equals_reference(image, **options):
    assert_identical(despeckle(image, **options), reference.despeckle(image, **options))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("channels", "alpha"), [(1, None), (2, None), (3, None), (4, None), (4, False)])
@pytest.mark.parametrize("linear", [False, True])
def test_equals_the_reference(dtype, channels, alpha, linear):
    rng = np.random.default_rng([DTYPES.index(dtype), channels, linear])
    for _ in range(25 if dtype is np.uint8 and not linear else 4):
        image = flat_art(rng, dtype, channels, alpha)
        assert_equals_reference(image, alpha=alpha, linear=linear, **despeckle_settings(rng))


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
@pytest.mark.parametrize("entry", [3, 4])
def test_indices_equal_the_reference(dtype, entry):
    rng = np.random.default_rng(entry)
    for _ in range(15):
        palette = rng.choice([0, 90, 255], (8, entry))
        palette[7] = palette[0]
        assert_equals_reference(blotches(rng, 8).astype(dtype), palette=palette, **despeckle_settings(rng))


def test_indices_with_alpha_equal_the_reference():
    rng = np.random.default_rng(0)
    for _ in range(15):
        indices = blotches(rng, 5)
        image = np.dstack([indices, np.array([0, 99, 255])[blotches(rng, 3, indices.shape)]]).astype(np.uint8)
        assert_equals_reference(image, palette=rng.integers(256, size=(5, 3)), **despeckle_settings(rng))


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float32])
@pytest.mark.parametrize("ignore", [(), 2, (0, 3)])
def test_labels_equal_the_reference(dtype, ignore):
    rng = np.random.default_rng(1)
    for _ in range(15):
        image, options = blotches(rng, 5).astype(dtype), {"labels": True, **despeckle_settings(rng)}
        expected = reference.despeckle(image, no_data=np.isin(image, ignore), **options)
        assert_identical(despeckle(image, ignore=ignore, **options), expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_masked_arrays_equal_the_reference(dtype, channels):
    rng = np.random.default_rng(channels)
    for _ in range(5):
        image, options = flat_art(rng, dtype, channels), despeckle_settings(rng)
        no_data = blotches(rng, 4, image.shape[:2]) == 0
        masked = np.ma.array(image, mask=np.dstack([no_data] * channels).reshape(image.shape))
        assert_identical(
            despeckle(masked, **options).data, reference.despeckle(image, no_data=no_data, **options)
        )


@pytest.mark.parametrize("max_size", [1, 2, 3, 5, 8, 37])
def test_max_size_replaces_the_level(max_size):
    image = np.zeros((5, 100), bool)
    image[1, 1 : 1 + max_size] = image[3, 1 : 2 + max_size] = True
    for level in 0, 3, 9:
        assert despeckle(image, level=level, max_size=max_size).sum(axis=1).tolist() == [
            0,
            0,
            0,
            max_size + 1,
            0,
        ]
    rng = np.random.default_rng(max_size)
    for _ in range(5):
        assert_equals_reference(flat_art(rng, np.uint8, 3), max_size=max_size, **despeckle_settings(rng))


def test_a_label_joins_the_longest_border_not_the_nearest_number():
    image = np.array([[9, 9, 9, 9], [9, 1, 2, 2], [9, 9, 2, 2]])
    assert despeckle(image, level=1)[1, 1] == 2
    assert despeckle(image, level=1, labels=True)[1, 1] == 9
    assert despeckle(image, level=1, labels=True, ignore=9)[1, 1] == 2
    assert despeckle(image, level=1, labels=True, ignore=1)[1, 1] == 1


def test_labels_beyond_float_precision_stay_apart():
    image = np.full((3, 3), 2**60)
    image[1, 1] += 1
    assert (despeckle(image, labels=True) == 2**60).all()


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_nan_is_neither_recoloured_nor_spread(channels):
    rng = np.random.default_rng(channels)
    for _ in range(10):
        image = flat_art(rng, np.float32, channels)
        image[rng.random(image.shape) < 0.1] = np.nan
        image[(image == 0) & (rng.random(image.shape) < 0.5)] = -0.0
        assert_equals_reference(image, **despeckle_settings(rng))
        assert_identical(np.isnan(despeckle(image)), np.isnan(image))


@pytest.mark.parametrize("speck", [1e30, np.inf, -np.inf])
def test_full_tolerance_admits_any_float(speck):
    image = np.zeros((3, 3, 3))
    image[1, 1] = speck
    assert not despeckle(image).any()
    assert_identical(despeckle(image, noise_removal=0.99), image)


@pytest.mark.parametrize("level", [1, 2, 3, 7])
def test_a_level_removes_up_to_its_size_and_no_more(level):
    largest = 2 ** (level - 1)
    image = np.zeros((5, 100), bool)
    image[1, 1 : 1 + largest] = image[3, 1 : 2 + largest] = True
    assert despeckle(image, level=level).sum(axis=1).tolist() == [0, 0, 0, largest + 1, 0]


@pytest.mark.parametrize(("dtype", "step"), [(np.uint8, 1), (np.uint16, 257), (np.uint32, 0x01010101)])
def test_the_tolerance_is_inclusive(dtype, step):
    image = np.zeros((3, 5), dtype)
    image[1, 1], image[1, 3] = 127 * step, 127 * step + 1
    assert despeckle(image, noise_removal=0.5)[1].tolist() == [0, 0, 0, 127 * step + 1, 0]


def test_a_diagonal_hairline_needs_connectivity_8():
    line = np.eye(9, dtype=bool)
    assert_identical(despeckle(line), line)
    assert not despeckle(line, connectivity=4).any()


@pytest.mark.parametrize("seed", range(10))
def test_no_new_colour_and_no_speck_left(seed):
    rng = np.random.default_rng(seed)
    image = (blotches(rng, 6, (40, 70)) * 40).astype(np.uint8)
    level, connectivity = rng.integers(1, 7), rng.choice([4, 8])
    result = despeckle(image, level=level, connectivity=connectivity)
    assert np.isin(result, image).all()
    colours = dict(np.ndenumerate(result))
    while colours:
        region = reference.region_at(colours, next(iter(colours)), connectivity)
        assert len(region) > 2 ** (level - 1)
        colours = {at: colour for at, colour in colours.items() if at not in region}


@pytest.mark.parametrize("seed", range(20))
def test_one_picture_in_many_encodings_gives_one_result(seed):
    rng = np.random.default_rng(seed)
    grey, settings = flat_art(rng, np.uint8, 1), despeckle_settings(rng)
    expected = despeckle(grey, **settings)
    opaque = np.full_like(grey, 255)
    for planes in [grey], [grey, opaque], [grey] * 3, [grey] * 3 + [opaque]:
        image = np.dstack(planes)
        assert_identical(despeckle(image, **settings)[..., 0].copy(), expected)
        deep = despeckle(image.astype(np.uint16) * 257, **settings)
        assert_identical(deep[..., 0].copy(), expected.astype(np.uint16) * 257)
    palette = rng.permutation(256).astype(np.uint8)
    indices = despeckle(palette.argsort().astype(np.uint8)[grey], palette=np.c_[(palette,) * 3], **settings)
    assert_identical(palette[indices], expected)


@pytest.mark.parametrize("seed", range(20))
def test_partial_alpha_gives_one_result_in_8_and_16_bits(seed):
    rng = np.random.default_rng(seed)
    image, settings = flat_art(rng, np.uint8, 4), despeckle_settings(rng)
    deep = despeckle(image.astype(np.uint16) * 257, **settings)
    assert_identical(deep, despeckle(image, **settings).astype(np.uint16) * 257)


def test_rows_with_thousands_of_contacts():
    image = np.random.default_rng(0).random((3, 3000)) < 0.5
    assert_equals_reference(image, level=4)
