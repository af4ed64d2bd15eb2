"""Give each candidate the probability that it is dirt.

A quick network settles the plain cases from their measures: letters, halftone dots, noise on bare paper.
A careful one also looks at the views of the rest.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from unspeckle._clean.candidates import find_candidates
from unspeckle._clean.network import VALUE_ONE, WEIGHTS_FILE, Network, load_networks, run_network
from unspeckle._clean.renditions import Rendition
from unspeckle._clean.surroundings import Surroundings, survey_page
from unspeckle._clean.views import look, measure
from unspeckle._compiled.jit import kernel
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

# The quick network's word is final outside these logs of the odds.
SURELY_A_MARK, SURELY_DIRT = -2.0, 3.8
# A candidate takes about as long as scanning this many bytes.
_CANDIDATE_WORK = 5000
_BATCH = 256


class Evidence(NamedTuple):
    page: Surroundings
    specks: Array
    # For each speck, as `views.measure` takes it.
    oddness: Array


def gather_evidence(rendition: Rendition, lightness: Rendition) -> Evidence:
    specks = find_candidates(rendition)
    oddness = np.zeros(len(specks), np.int64)
    if rendition.of_opacity:
        # What a magic wand leaves behind has the old background's tone, and the dot of an i its letter's.
        opaque = lightness.tones[rendition.tones < 32]
        if len(opaque):
            subject = int(opaque.sum(dtype=np.int64)) // len(opaque)
            expected = (subject - 128) * np.maximum(specks["peak"].astype(np.int64) - 64, 0) // 191 + 128
            oddness = np.abs(lightness.tones[specks["seed"]] - expected) * ~specks["light"]
    return Evidence(survey_page(rendition, specks), specks, oddness)


def judge(evidence: Evidence, weights: Path = WEIGHTS_FILE) -> Array:
    """Fill in the specks' probabilities, and return the table."""
    quick, careful = load_networks(weights)
    log_odds = np.empty(len(evidence.specks), np.int32)
    batches = -(-len(log_odds) // _BATCH)

    def judge_share(first: int, stop: int) -> None:
        memory = np.zeros(max(quick.memory_length, careful.memory_length), np.int16)
        # Threads take batches in turn, because the hard cases crowd in one part of a page.
        _judge_batches(evidence, quick, careful, memory, first, stop, batches, log_odds)

    in_halves(judge_share, batches, work=_CANDIDATE_WORK * len(log_odds))
    # Short of 1, so that strength 0 removes nothing.
    evidence.specks["probability"] = 1 / (
        1 + np.exp(-log_odds.clip(-30 * VALUE_ONE, 15 * VALUE_ONE) / VALUE_ONE)
    )
    return evidence.specks


@kernel
def _judge_batches(
    evidence: Evidence,
    quick: Network,
    careful: Network,
    memory: Array,
    first: int,
    stop: int,
    batches: int,
    log_odds: Array,
) -> None:
    for turn in range(first, stop):
        batch = 2 * turn + 1 if turn < batches // 2 else 2 * (turn - batches // 2)
        for index in range(batch * _BATCH, min((batch + 1) * _BATCH, len(log_odds))):
            speck = evidence.specks[index]
            measure(evidence.page, speck, evidence.oddness[index], memory)
            verdict = run_network(quick, memory)
            if SURELY_A_MARK * VALUE_ONE < verdict < SURELY_DIRT * VALUE_ONE:
                look(evidence.page, speck, memory)
                verdict = run_network(careful, memory)
            log_odds[index] = verdict
