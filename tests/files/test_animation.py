import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import GifImagePlugin, Image

from tests.files.pictures import COLOURS, despeckled, frames, indexed, pixels, speckled
from unspeckle import despeckle

SUFFIXES = [".gif", ".png", ".webp"]
DURATIONS = [40, 120, 70]


def write_gif(path, parts):
    """From (indices, colours, offset, disposal): each frame with its own colours, and index 0 transparent."""
    blocks = [b"GIF89a\x35\0\x25\0\0\0\0", b"!\xfe\4note\0"]
    for indices, colours, offset, disposal in parts:
        options = {"include_color_table": True, "transparency": 0, "disposal": disposal, "duration": 50}
        blocks += GifImagePlugin.getdata(indexed(indices, colours), offset, **options)
    path.write_bytes(b"".join(blocks) + b";")
    return path


def play(parts):
    """What a browser shows for `write_gif`'s frames."""
    canvas = np.zeros((37, 53, 4), np.uint8)
    for indices, colours, (left, top), disposal in parts:
        earlier = canvas.copy()
        area = canvas[top : top + indices.shape[0], left : left + indices.shape[1]]
        area[indices > 0] = np.insert(colours, 3, 255, axis=1)[indices[indices > 0]]
        yield canvas.copy()
        if disposal == 2:
            area[:] = 0
        canvas = earlier if disposal == 3 else canvas


@pytest.mark.parametrize("target", SUFFIXES)
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_frames_timing_and_loops_survive_in_and_between_formats(tmp_path, suffix, target):
    source = tmp_path / f"in{suffix}"
    first, *rest = (indexed(speckled(seed=seed)) for seed in range(3))
    # GIF counts repeats, the others plays.
    first.save(
        source,
        save_all=True,
        append_images=rest,
        duration=DURATIONS,
        loop=3 - (suffix == ".gif"),
        lossless=True,
    )
    result = despeckled(source, target)
    shown, durations = frames(result)
    assert_array_equal(shown, [despeckle(frame) for frame in frames(source)[0]])
    assert durations == DURATIONS
    assert Image.open(result).info["loop"] == 3 - (target == ".gif")


@pytest.mark.parametrize("target", SUFFIXES)
@pytest.mark.parametrize("seed", range(12))
def test_partial_gif_frames_are_filtered_as_displayed(tmp_path, seed, target):
    random = np.random.default_rng(seed)
    parts = [
        (
            speckled(seed=10 * seed + number, shape=(25, 30)),
            random.integers(0, 256, (4, 3), np.uint8),
            (int(random.integers(23)), int(random.integers(12))),
            int(random.integers(1, 4)),
        )
        for number in range(5)
    ]
    result = despeckled(write_gif(tmp_path / "in.gif", parts), target)
    # Pillow disposes of GIF frames in a way of its own, so it is given them as a PNG.
    shown, _ = frames(despeckled(result, ".apng", level=0) if target == ".gif" else result)
    assert_array_equal(shown, [despeckle(frame) for frame in play(parts)])
    assert target != ".gif" or b"\4note" in result.read_bytes()


def test_frames_that_become_equal_are_not_merged(tmp_path):
    dirty = [np.ones((37, 53), np.uint8) for _ in range(3)]
    for number, indices in enumerate(dirty):
        indices[5 * number, 7] = 2
    source = write_gif(tmp_path / "in.gif", [(indices, COLOURS, (0, 0), 1) for indices in dirty])
    for target in SUFFIXES:
        assert frames(despeckled(source, target))[1] == [50] * 3


def test_an_animation_may_show_more_colours_than_one_frame_holds(tmp_path):
    random = np.random.default_rng(0)
    stripes = np.arange(1, 201, dtype=np.uint8).reshape(10, 20).repeat(3, 0)
    parts = [(stripes, random.integers(0, 256, (256, 3), np.uint8), (left, 0), 1) for left in (0, 20)]
    result = despeckled(write_gif(tmp_path / "in.gif", parts), level=1)
    assert_array_equal(frames(result)[0], list(play(parts)))


@pytest.mark.parametrize("interlace", [False, True])
def test_a_still_gif_keeps_its_palette_and_transparency(tmp_path, interlace):
    source = tmp_path / "in.gif"
    indexed(speckled()).save(source, transparency=2, interlace=interlace, comment=b"mine", optimize=False)
    result = despeckled(source)
    with Image.open(source) as before, Image.open(result) as after:
        assert (after.info, after.getpalette()) == (before.info, before.getpalette())
    assert_array_equal(pixels(result, "RGBA"), despeckle(pixels(source, "RGBA")))
