"""Give each candidate the probability that it is dirt, in up to three hearings.

A quick network settles the plain cases from their measures: letters, halftone dots, noise on bare paper.
A careful one also sees the views and the neighbours of the rest. The last weighs each open case against the
verdicts around it: a dot among dots that stay is most likely one of them, and so is a speck on a page with
no other dirt.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unspeckle._clean import views
from unspeckle._clean.neighbours import SOUGHT, Register, describe_neighbours, register_specks
from unspeckle._clean.renditions import Rendition
from unspeckle._clean.surroundings import Census, Surroundings, survey_page, take_census
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.network import CASES, LANES, VALUE_ONE, Network, result_of, run_network
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
HEARINGS = QUICK, CAREFUL, LAST = range(3)
# A verdict is VALUE_ONE times the log of the odds. A hearing takes the cases between these logs.
# Verdicts start at 0, so the first takes all.
_OPEN = (-1, 1), (-1.5, 5), (-2.5, 6)
# A candidate takes about as long as scanning this many bytes.
_WORK = 2000, 12000, 6000


@functools.cache
def load_networks(path: Path = WEIGHTS_FILE) -> list[Network]:
    with np.load(path) as saved:
        return [Network(*(saved[f"{part}_{hearing}"] for part in Network._fields)) for hearing in HEARINGS]


class Evidence(NamedTuple):
    page: Surroundings
    specks: Array
    register: Register
    # Of all candidates, and of those that are likely dirt.
    census: Census
    dirt: Census
    impressions: Array
    verdicts: Array


def judge(rendition: Rendition, specks: Array) -> Array:
    """Fill in the specks' probabilities, and return the table."""
    evidence = gather_evidence(rendition, specks)
    for hearing, network in enumerate(load_networks()):
        evidence = hear(evidence, hearing, network)
    # Short of 1, so that strength 0 removes nothing.
    specks["probability"] = 1 / (1 + np.exp(-(evidence.verdicts / VALUE_ONE).clip(-30, 15)))
    return specks


def gather_evidence(rendition: Rendition, specks: Array) -> Evidence:
    page, register = (
        survey_page(rendition, specks),
        register_specks(specks, rendition.height, rendition.width),
    )
    census = take_census(page, specks, page.tallies)
    impressions = np.zeros((len(specks), views.IMPRESSION), np.int8)
    return Evidence(page, specks, register, census, census, impressions, np.zeros(len(specks), np.int32))


def are_open(verdicts: Array, hearing: int) -> Array:
    return (verdicts > _OPEN[hearing][0] * VALUE_ONE) & (verdicts < _OPEN[hearing][1] * VALUE_ONE)


def hear(evidence: Evidence, hearing: int, network: Network) -> Evidence:
    """Return the evidence with new verdicts on the open cases. All are heard against the old ones."""
    rows, verdicts = np.flatnonzero(are_open(evidence.verdicts, hearing)), evidence.verdicts.copy()
    # Each thread takes every other batch, because the hard cases crowd in one part of a page.
    rows = np.concatenate([rows[(rows >> 8) & 1 == half] for half in (0, 1)])

    def hear_share(first: int, stop: int) -> None:
        memory, scratch = network.new_memory(), np.empty((3, SOUGHT + 1), np.int64)
        _hear_rows(evidence, hearing, network, rows[first:stop], scratch, memory, verdicts)

    in_halves(hear_share, len(rows), work=_WORK[hearing] * len(rows))
    if hearing == CAREFUL:
        # A speck counts as dirt from nothing at a log of -2 to its full tally at 4.
        full = 6 * VALUE_ONE
        tallies = (evidence.page.tallies * (verdicts + 2 * VALUE_ONE).clip(0, full) + full // 2) // full
        evidence = evidence._replace(
            dirt=take_census(evidence.page, evidence.specks, tallies.astype(np.uint8))
        )
    return evidence._replace(verdicts=verdicts)


@inline
def describe(evidence: Evidence, hearing: int, row: int, scratch: Array, inputs: Array) -> None:
    page, specks, register, census, dirt, impressions, verdicts = evidence
    views.measure_blob(page, specks[row], inputs)
    views.read_census(page, census, specks[row], row, inputs[views.OWN :])
    if hearing != QUICK:
        describe_neighbours(register, specks, verdicts, row, scratch, inputs[views.MEASURES :])
    if hearing == CAREFUL:
        views.look(page, specks[row], inputs)
    if hearing == LAST:
        views.read_census(page, dirt, specks[row], row, inputs[views.DESCRIPTION :])
        rest = inputs[views.DESCRIPTION + views.CENSUS :]
        for step in range(views.STEPS):
            rest[step] = min(max((verdicts[row] >> 2) + 64 * (4 - step), 0), 127)
        for place in range(views.IMPRESSION):
            rest[views.STEPS + place] = impressions[row, place]


@kernel
def _hear_rows(
    evidence: Evidence, hearing: int, network: Network, rows: Array, scratch: Array, memory: Array, new: Array
) -> None:
    for first in range(0, len(rows), CASES):
        for case, row in enumerate(rows[first : first + CASES]):
            describe(evidence, hearing, row, scratch, memory[case])
        run_network(network, memory)
        for case, row in enumerate(rows[first : first + CASES]):
            new[row], impression = result_of(memory[case]), memory[case, -views.IMPRESSION - LANES :]
            for place in range(views.IMPRESSION if hearing == CAREFUL else 0):
                evidence.impressions[row, place] = min(impression[place] >> 3, 127)
