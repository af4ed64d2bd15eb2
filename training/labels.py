"""Say of each candidate in a scene whether it is dirt, and how much a wrong verdict on it matters."""

import cv2
import numba
import numpy as np

from training.scenes import ART
from unspeckle._clean.outlines import ANY_PEAK, depth_at, flip_of, new_tracing, trace
from unspeckle._clean.table import LARGEST_CANDIDATE
from unspeckle._clean.views import AREA, log_of

# How much the dirt of a kind of scene matters, and how much its marks, where that is not 1.
WORTH = {
    "document thresholded": (3.3, 1),
    "document truth": (1, 4),
    "dusty document": (7, 1),
    "dirty text": (1.5, 1),
    "thin print": (1.5, 4),
    "few specks": (5, 1),
    "lookalikes": (1, 5),
    "worn type": (1.5, 3),
    "clogged": (1, 3),
    "line ends": (2, 5),
    "wide chart": (1, 2),
    "strays": (2, 1),
    "marks bilevel": (1, 1.5),
    "cut-out": (2, 1),
    "on transparency": (2, 1),
    **dict.fromkeys(ART, (1, 4)),
    "halftone": (1, 9),
}
# The same again for the last hearing, which settles the balance.
LAST_WORTH = {
    "document thresholded": (0.5, 1),
    "dirty text": (2, 1),
    "thin print": (3, 5),
    "strays": (3, 1),
    "few specks": (1.5, 1),
    "wide chart": (1, 0.3),
    "marks bilevel": (1, 1.3),
    "marks grey": (1, 1.5),
    # The highlights of a ragged halftone look just like a stain.
    "halftone": (1, 10),
    "cut-out": (2, 1),
    "on transparency": (2, 1),
}
# On a stained document a wrong verdict on a crumb is the least loss, so its dirt counts this much more.
_CRUMB, _WORTH_OF_CRUMBS = 6, 5
_CROWD_CELL = 48


@numba.njit
def _count_pixels(rendition, tracing, specks, dark, light, spotless):
    """For each speck: its pixels that are meant, and those that reach its level in the spotless picture."""
    counts = np.zeros((2, len(specks)), np.int64)
    for index, speck in enumerate(specks):
        flip, level = flip_of(speck.light), np.int64(speck.level)
        meant = light if speck.light else dark
        spans = trace(
            rendition, tracing, np.int64(speck.seed), flip, level, np.int64(ANY_PEAK), np.int64(speck.area)
        )
        for y, left, right in tracing.spans[:spans]:
            for pixel in range(y * rendition.width + left, y * rendition.width + right):
                counts[0, index] += meant[pixel]
                counts[1, index] += depth_at(spotless, pixel, flip) >= level
    return counts


def _compare(scene, rendition, specks, dark, light):
    """Flag the specks that hold a meant pixel, and those that the spotless picture has too."""
    spotless = rendition
    if scene.spotless is not None:
        tones = np.ascontiguousarray(scene.spotless).ravel()
        if rendition.two_toned:
            tones = np.uint8(255) * (tones > (int(scene.picture.min()) + int(scene.picture.max())) / 2)
        tones.setflags(write=False)
        spotless = rendition._replace(tones=tones)
    meant = (np.ones(len(rendition.tones), bool) if m is None else m.ravel() for m in (dark, light))
    return _count_pixels(rendition, new_tracing(rendition, LARGEST_CANDIDATE), specks, *meant, spotless) > 0


def _are_dots(scene, rendition, specks, largest):
    """Flag the specks that are, or are part of, a dot, a comma or an accent of the truth."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(np.uint8(scene.meant_dark))
    areas = statistics[:, cv2.CC_STAT_AREA]
    dots = ((areas >= 4) & (areas <= largest))[numbers]
    return _compare(scene, rendition, specks, dots, None).all(axis=0) & ~specks["light"]


def _mean_around(tones, specks):
    """In the 32 x 32 pixels around each speck."""
    sums = cv2.integral(np.pad(np.float32(tones), 16, "edge"), sdepth=cv2.CV_64F)
    x, y = specks["x"], specks["y"]
    return (sums[y + 32, x + 32] - sums[y, x + 32] - sums[y + 32, x] + sums[y, x]) / 1024


def _label_thresholded(scene, specks, is_dirt, there):
    """Return what is dirt and how much it matters, where a threshold has made specks of its own."""
    ideal, result = _mean_around(scene.ideal, specks), _mean_around(scene.spotless > 127, specks)
    meant, shown = (np.where(specks["light"], share, 1 - share) for share in (ideal, result))
    # Nobody can tell the last crumbs of something faint from dust, or a grainy tint from noise.
    last_crumbs = ~is_dirt & (shown < 0.012) & (shown < 0.3 * meant)
    of_a_tint = is_dirt & there & (shown > 0.06) & (abs(ideal - 0.5) < 0.35)
    crumbs = ~is_dirt & ~specks["light"] & (specks["area"] < 10)
    return is_dirt & ~(of_a_tint & (shown > 0.12)), np.select(
        [last_crumbs, of_a_tint, crumbs], [0.08, 0.3, 1.7], 1
    )


def _crowding(specks, is_dirt):
    """How many specks of the same verdict and side, and of about the same size, lie around each."""
    sizes = np.log2(specks["area"]).astype(int)
    places = 2 * is_dirt + specks["light"], sizes, specks["y"] // _CROWD_CELL, specks["x"] // _CROWD_CELL
    shape = [place.max() + 1 for place in places]
    counts = np.bincount(np.ravel_multi_index(places, shape), minlength=np.prod(shape)).reshape(shape)
    for axis in 1, 2, 3:
        line = np.moveaxis(counts, axis, 0)
        before = line.copy()
        line[1:] += before[:-1]
        line[:-1] += before[1:]
    return counts[places]


def label(scene, page, specks):
    """Return whether each candidate is dirt, and how much it matters."""
    rendition, light, area = page.rendition, specks["light"], specks["area"]
    held, there = _compare(scene, rendition, specks, scene.meant_dark, scene.meant_light)
    is_dirt, matters = ~(held & there) & (scene.salted | ~light), np.ones(len(specks))
    contrast = specks["peak"] - specks["ground"]
    if scene.kind == "document grey":
        # The truth does not say what in a grey scan's paper is worth repainting.
        natural = there & ~held
        is_dirt &= ~natural | (contrast >= 48)
        matters = np.select([natural, _are_dots(scene, rendition, specks, 500), there], [0.12, 6, 2], 2)
    elif scene.kind == "document thresholded":
        # A scrap of a stroke's edge is a smaller loss than a dot, and the truth is loose about holes.
        dots = _are_dots(scene, rendition, specks, 250)
        matters = np.select([light & is_dirt, light, is_dirt, dots, area < 6], [0.08, 0.25, 1, 3, 0.15], 0.7)
    elif scene.ideal is not None:
        is_dirt, matters = _label_thresholded(scene, specks, is_dirt, there)
    elif not rendition.two_toned and not rendition.of_opacity:
        matters[is_dirt & (contrast < 32)] = 0.4
    if scene.spotless is not None and (blots := is_dirt & (area >= 35)).any():
        # Beside the print, a blot may as well be a star or a bullet.
        matters[blots] *= np.where(abs(_mean_around(scene.spotless, specks[blots]) - page.paper) > 15, 0.3, 1)
    # What has the shape of a letter stays, even if it only shows through from the back.
    side, forks = np.maximum(specks["width"], specks["height"]), specks["spans"] - specks["height"]
    stays = ((side >= 8) & (forks >= 5)) | ((side >= 13) & (side**2 > 3 * area))
    stays |= (area > 160) & scene.kind.startswith("document")
    # So does a notch of paper in the picture's edge, which a margin would turn into no blob at all.
    stays |= specks["at_edge"] & (light == (page.paper > 127))
    if not rendition.of_opacity:
        matters[stays & is_dirt] *= 0.15
        is_dirt &= ~stays
    # A page with thousands of one kind says little more than one with dozens.
    matters *= np.minimum(10 / _crowding(specks, is_dirt), 1) ** 0.45
    small = area < 120
    dirt = [80 / max((is_dirt & small & (light == each)).sum(), 1) for each in (False, True)]
    of_dirt = np.minimum(np.where(light, dirt[1], dirt[0]) ** 0.3, 2.5)
    of_marks = (
        np.clip((300 / max((~is_dirt & small).sum(), 1)) ** 0.3, 0.5, 2) * np.minimum(of_dirt, 1) ** 0.7
    )
    # The larger a mark, the more its loss shows; and one that the edge cuts has lost its shape.
    of_marks *= np.clip(area / 25, 1, 6) ** 0.7 * (1 + specks["at_edge"])
    dirt_worth, marks_worth = WORTH.get(scene.kind, (1, 1))
    return is_dirt, matters * np.where(is_dirt, dirt_worth * of_dirt, marks_worth * of_marks)


@numba.njit
def _are_crumbs(inputs):
    return inputs[:, AREA] < log_of(_CRUMB)


def settle_balance(examples):
    """Weigh the last hearing's examples again. This is apart from `label`, so that a refit is quick."""
    inputs, is_dirt, weights, kinds = examples
    for kind, (dirt, marks) in LAST_WORTH.items():
        weights = weights * np.where(kinds == kind.encode(), np.where(is_dirt, dirt, marks), 1)
    crumbs = is_dirt & (kinds == b"document thresholded") & _are_crumbs(inputs)
    return examples._replace(weights=weights * np.where(crumbs, _WORTH_OF_CRUMBS, 1))
