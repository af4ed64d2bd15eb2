"""Make scenes, and draw from their candidates the examples to learn from."""

from typing import NamedTuple

import numba
import numpy as np

from training import cut_outs, drills, rarities, real_scenes, scenes
from training.chance import Chance
from training.labels import label
from training.material import load
from unspeckle._clean.judge import (
    CAREFUL,
    LAST,
    QUICK,
    are_open,
    describe,
    gather_evidence,
    hear,
    load_networks,
)
from unspeckle._clean.neighbours import SOUGHT
from unspeckle._clean.renditions import render
from unspeckle._clean.search import list_candidates
from unspeckle._clean.views import INPUTS, LAST_INPUTS, NIGHT
from unspeckle._compiled.network import VALUE_ONE
from unspeckle._picture.checks import check_picture

# What makes scenes, about five from each seed, and its share of the seeds.
MAKERS = {
    scenes.scans: 16,
    scenes.digital_pages: 13,
    scenes.exercises: 14,
    scenes.art: 7,
    real_scenes.documents: 15,
    real_scenes.dusty_documents: 2.5,
    cut_outs.deleted_backgrounds: 2.5,
    cut_outs.on_transparency: 2,
    drills.marks: 10,
    drills.dirty_text: 4,
    drills.thin_print: 5.5,
    drills.twins: 3,
    drills.lookalikes: 4,
    drills.few_specks: 10,
    drills.strays: 8,
    drills.sprites: 1.2,
}
# The last rounds, when the judge knows the common kinds, add these.
LATE_MAKERS = {**MAKERS, rarities.worn_type: 8, rarities.clogged_print: 5, rarities.glints: 5}
LAST_MAKERS = {**LATE_MAKERS, rarities.line_ends: 5, rarities.wide_charts: 5}
_FROM_A_SCENE, _HEAVIEST = 70, 20.0


class Examples(NamedTuple):
    inputs: np.ndarray
    is_dirt: np.ndarray
    weights: np.ndarray
    # Of their scenes.
    kinds: np.ndarray


@numba.njit
def _describe(evidence, hearing, rows):
    inputs = np.empty((len(rows), LAST_INPUTS if hearing == LAST else INPUTS), np.int8)
    scratch, memory = np.empty((3, SOUGHT + 1), np.int64), np.empty(INPUTS, np.int16)
    for place, row in enumerate(rows):
        describe(evidence, hearing, row, scratch, memory)
        inputs[place] = memory[: inputs.shape[1]]
    return inputs


def draw_examples(chance, scene, networks, hearing):
    """Draw mostly what the careful hearing finds hard, and weigh the rest up to match."""
    renditions = render(check_picture(scene.picture))
    specks = list_candidates(renditions[-1], renditions[0])
    if not len(specks):
        return None
    hasty = hear(gather_evidence(renditions[-1], specks), QUICK, networks[QUICK])
    evidence = hear(hasty, CAREFUL, networks[CAREFUL])
    is_dirt, matters = label(scene, evidence.page, specks)
    hardness = np.abs(1 / (1 + np.exp(-evidence.verdicts / VALUE_ONE)) - is_dirt) ** 0.5 + 0.02
    # Examples for the last hearing are an eighth of the size, so there is room for more.
    plenty, heard = (3, are_open(evidence.verdicts, LAST)) if hearing == LAST else (1, True)
    share = np.minimum(1.5 * plenty * hardness * matters**0.5, 1) * heard
    share *= min(1, plenty * _FROM_A_SCENE * (1 + scene.kind.startswith("document")) / (share.sum() + 1))
    rows = np.flatnonzero(chance.many.random(len(share)) < share)
    inputs = _describe(evidence if hearing == LAST else hasty, hearing, rows)
    if not renditions[-1].two_toned and not renditions[-1].of_opacity:
        # The negative looks the same but for this measure.
        negative = chance.many.random(len(rows)) < (0.5 if scene.reversible else 0.02)
        inputs[negative, NIGHT] = 64 * (~specks["light"] & (specks["ground"] < 96))[rows][negative]
    weights = np.minimum(matters[rows] / share[rows], _HEAVIEST)
    return Examples(inputs, is_dirt[rows], np.float32(weights), np.full(len(rows), scene.kind, "S20"))


def make_examples(seeds, data, work, weights, hearing, makers):
    """Those for the careful hearing serve the quick one too."""
    drawn = [
        draw_examples(chance, each, load_networks(weights), hearing)
        for chance in map(Chance, seeds)
        for scene in chance.weighted(makers)(chance, load(work / "material"), data)
        for each in scenes.with_snippets(chance, scene)
        if min(each.picture.shape[:2]) >= 3
    ]
    return Examples(*map(np.concatenate, zip(*filter(None, drawn), strict=True)))
