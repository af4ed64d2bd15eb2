"""Label the candidates of scenes, and draw from them the examples to learn from."""

from typing import NamedTuple

import numba
import numpy as np

from training.chance import Chance
from training.material import load
from training.scenes import make_scenes
from unspeckle._clean.judge import gather_evidence, judge
from unspeckle._clean.outlines import ANY_PEAK, depth_at, flip_of, new_tracing, trace
from unspeckle._clean.renditions import render
from unspeckle._clean.views import INPUTS, NIGHT, look, measure
from unspeckle._picture.checks import check_picture

_FROM_A_SCENE = 130
_HEAVIEST = 6.0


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
    held, there = _count_pixels(rendition, new_tracing(rendition, 1000), specks, *meant, spotless)
    is_dirt, matters = (held == 0) | (there == 0), np.ones(len(specks))
    contrast = specks["peak"].astype(int) - specks["ground"]
    if scene.kind == "document grey":
        # The truth does not say what in a grey scan's paper is worth repainting.
        natural = is_dirt & (there > 0)
        is_dirt[natural & (contrast < 40)] = False
        matters[natural] = 0.25
    elif scene.kind == "document thresholded":
        # A scrap of a stroke's edge is a smaller loss than a dot, and the truth is loose about holes.
        matters[~is_dirt & (specks["area"] < 4)] = 0.3
        matters[specks["light"]] = 0.3
    elif not rendition.two_toned and not rendition.of_opacity:
        matters[is_dirt & (contrast < 40)] = 0.3
    # A page with thousands of one kind says little more than one with dozens.
    small = specks["area"] < 120
    for group, typical in (is_dirt, 60), (~is_dirt, 250):
        matters[group] *= min(1, (typical / max((group & small).sum(), 1)) ** 0.55)
    if is_dirt.sum() < 20:
        matters[is_dirt] *= 1.5
    return evidence, is_dirt, matters


def draw_examples(chance, scene, weights):
    """Draw mostly what the judge with these weights finds hard, and weigh the rest up to make good for that."""
    evidence, is_dirt, matters = label(scene)
    if weights:
        hardness = np.abs(judge(evidence, weights)["probability"] - is_dirt) ** 0.5 + 0.03
    else:
        hardness = np.where(evidence.specks["area"] < 100, 0.6, 0.1)
    share = 2 * hardness * matters**0.5
    share = np.minimum(
        share
        * min(1, _FROM_A_SCENE * (1 + scene.kind.startswith("document")) / (np.minimum(share, 1).sum() + 1)),
        1,
    )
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


def make_examples(seed, data, work, weights):
    chance = Chance(seed)
    scenes = make_scenes(chance, load(work / "material"), data)
    return join(
        [draw_examples(chance, scene, weights) for scene in scenes if min(scene.picture.shape[:2]) >= 3]
    )


def join(batches):
    return Examples(*map(np.concatenate, zip(*batches, strict=True)))
