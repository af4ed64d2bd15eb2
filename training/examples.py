"""Label the candidates of scenes, and draw from them the examples to learn from."""

from typing import NamedTuple

import cv2
import numba
import numpy as np

from training.chance import Chance
from training.material import load
from training.scenes import ART
from unspeckle._clean.judge import gather_evidence, judge
from unspeckle._clean.outlines import ANY_PEAK, depth_at, flip_of, new_tracing, trace
from unspeckle._clean.renditions import render
from unspeckle._clean.table import LARGEST_CANDIDATE
from unspeckle._clean.views import INPUTS, NIGHT, look, measure
from unspeckle._picture.checks import check_picture

_MOST_JUDGED, _FROM_A_SCENE = 2500, 75
_HEAVIEST = 16.0


class Examples(NamedTuple):
    inputs: np.ndarray
    is_dirt: np.ndarray
    weights: np.ndarray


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


@numba.njit
def _describe(evidence, rows):
    inputs, memory = np.empty((len(rows), INPUTS), np.int8), np.empty(INPUTS, np.int16)
    for place, row in enumerate(rows):
        measure(evidence.page, evidence.specks[row], evidence.oddness[row], memory)
        look(evidence.page, evidence.specks[row], memory)
        inputs[place] = memory
    return inputs


def _find_marks(ink, largest=250):
    """Flag the dots, commas and accents."""
    _, numbers, statistics, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink).view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    return ((areas >= 4) & (areas <= largest))[numbers].ravel()


def label(scene):
    """Return the evidence on a scene, whether each candidate is dirt, and how much it matters."""
    renditions = render(check_picture(scene.picture))
    rendition = renditions[-1]
    evidence = gather_evidence(rendition, renditions[0])
    specks, everywhere = evidence.specks, np.ones(scene.picture.shape[:2], bool)
    meant = [
        np.ascontiguousarray(everywhere if m is None else m).ravel()
        for m in (scene.meant_dark, scene.meant_light)
    ]
    spotless = rendition
    if scene.spotless is not None and scene.spotless is not scene.picture:
        tones = np.ascontiguousarray(scene.spotless).ravel()
        tones = (
            np.uint8(255) * (tones > scene.picture.mean(dtype=float).clip(1, 254))
            if rendition.two_toned
            else tones
        )
        tones.setflags(write=False)
        spotless = rendition._replace(tones=tones)
    tracing = new_tracing(rendition, LARGEST_CANDIDATE)
    held, there = _count_pixels(rendition, tracing, specks, *meant, spotless)
    is_dirt, matters = (held == 0) | (there == 0), np.ones(len(specks))
    contrast = specks["peak"].astype(int) - specks["ground"]
    if scene.kind == "document grey":
        # The truth does not say what in a grey scan's paper is worth repainting.
        natural = is_dirt & (there > 0)
        is_dirt[natural & (contrast < 48)] = False
        matters[natural], matters[(held > 0) & (there > 0)] = 0.12, 2.5
        marks, _ = _count_pixels(
            rendition, tracing, specks, _find_marks(scene.meant_dark, 500), meant[1], spotless
        )
        matters[(marks > 0) & (there > 0) & ~specks["light"]] = 8
    elif scene.kind == "dusty document":
        matters[is_dirt] = 8
    elif scene.kind == "document thresholded":
        # A scrap of a stroke's edge is a smaller loss than a dot, and the truth is loose about holes.
        marks, _ = _count_pixels(
            rendition, tracing, specks, _find_marks(scene.meant_dark), meant[1], spotless
        )
        matters = np.select([is_dirt, marks > 0, specks["area"] < 6], [2.2, 3, 0.25], 0.5)
        matters[specks["light"]] = 0.25
    elif not rendition.two_toned and not rendition.of_opacity:
        matters[is_dirt & (contrast < 32)] = 0.4
    elif rendition.two_toned:
        # A crumb of a thin letter is easily taken for dust.
        matters[~is_dirt & ~specks["light"] & (specks["area"] < 6)] = 1.6
        matters[is_dirt & specks["light"]] = 2
    # What has the shape of a letter stays, even if it only shows through from the back.
    area, side = specks["area"], np.maximum(specks["width"], specks["height"])
    forks = specks["spans"] - specks["height"]
    letter = ((side >= 8) & (forks >= 5)) | ((side >= 13) & (side**2 > 3 * area))
    if scene.kind.startswith("document"):
        letter |= area > 160
    if not rendition.of_opacity:
        matters[letter & is_dirt] *= 0.15
        is_dirt &= ~letter
    # A page with thousands of one kind says little more than one with dozens.
    for group, typical in (is_dirt, 80), (~is_dirt, 300):
        matters[group] *= min(2.5, (typical / max((group & (area < 120)).sum(), 1)) ** 0.55)
    # The larger a mark, the more its loss shows; and any change to a photograph or pixel art is a fault.
    matters[~is_dirt] *= np.clip(area / 25, 1, 6)[~is_dirt] ** 0.7 * (3 if scene.kind in ART else 1)
    return evidence, is_dirt, matters


def draw_examples(chance, scene, weights):
    """Draw mostly what the judge with these weights finds hard, and weigh the rest up to match."""
    evidence, is_dirt, matters = label(scene)
    kept = np.flatnonzero(chance.many.random(len(is_dirt)) * len(is_dirt) < _MOST_JUDGED)
    is_dirt, matters = is_dirt[kept], matters[kept] * max(len(matters) / _MOST_JUDGED, 1)
    evidence = evidence._replace(specks=evidence.specks[kept], oddness=evidence.oddness[kept])
    if weights:
        hardness = np.abs(judge(evidence, weights)["probability"] - is_dirt) ** 0.5 + 0.02
    else:
        hardness = np.where(evidence.specks["area"] < 100, 0.6, 0.1)
    share = np.minimum(1.5 * hardness * matters**0.5, 1)
    share *= min(1, _FROM_A_SCENE * (1 + scene.kind.startswith("document")) / (share.sum() + 1))
    rows = np.flatnonzero(chance.many.random(len(share)) < share)
    inputs = _describe(evidence, rows)
    if not evidence.page.rendition.two_toned and not evidence.page.rendition.of_opacity:
        # The negative looks the same but for this measure.
        specks = evidence.specks[rows]
        negative = chance.many.random(len(rows)) < (0.5 if scene.reversible else 0.04)
        inputs[negative, NIGHT] = 64 * (~specks["light"] & (specks["ground"] < 96))[negative]
    return Examples(
        inputs, is_dirt[rows], np.minimum(matters[rows] / share[rows], _HEAVIEST).astype(np.float32)
    )


def make_examples(seed, make_scenes, data, work, weights):
    chance = Chance(seed)
    scenes = make_scenes(chance, load(work / "material"), data)
    return join(
        [draw_examples(chance, scene, weights) for scene in scenes if min(scene.picture.shape[:2]) >= 3]
    )


def join(batches):
    return Examples(*map(np.concatenate, zip(*batches, strict=True)))
