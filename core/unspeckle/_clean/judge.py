"""Give each candidate the probability that it is dirt, in two hearings.

At the first, a quick network settles the plain cases from their measures: letters, halftone dots, noise on
bare paper. A careful one also looks at the views of the rest.

At the second, each open case is weighed against the verdicts around it. A dot among dots that stay is most
likely one of them, and so is a speck on a page with no other dirt.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unspeckle._clean.renditions import Rendition
from unspeckle._clean.surroundings import Counts, Surroundings, count_specks, survey_page
from unspeckle._clean.views import COUNTED, MEASURES, OWN, SECOND_INPUTS, look, measure_blob, measure_counts
from unspeckle._compiled.instructions import wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle._compiled.network import VALUE_ONE, Network, run_network
from unspeckle._compiled.threads import in_halves
from unspeckle.arrays import Array

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
# A verdict is VALUE_ONE times the log of the odds. Between these two the careful network is asked,
_UNSURE = -3 * VALUE_ONE // 2, 5 * VALUE_ONE
# and between these there is a second hearing.
_OPEN = -5 * VALUE_ONE // 2, 6 * VALUE_ONE
# A candidate takes about as long as scanning this many bytes.
_CANDIDATE_WORK = 5000


class Networks(NamedTuple):
    quick: Network
    careful: Network
    second: Network


@functools.cache
def load_networks(path: Path = WEIGHTS_FILE) -> Networks:
    with np.load(path) as saved:
        parts = ([saved[f"{name}_{part}"] for part in Network._fields] for name in Networks._fields)
        return Networks(*map(Network._make, parts))


class Evidence(NamedTuple):
    page: Surroundings
    specks: Array
    counts: Counts
    # The counts of likely dirt, for the second hearing.
    dirt: Counts
    verdicts: Array


def judge(rendition: Rendition, specks: Array) -> Array:
    """Fill in the specks' probabilities, and return the table."""
    networks = load_networks()
    evidence = first_hearing(gather_evidence(rendition, specks), networks)
    _hear(evidence, networks, np.flatnonzero(are_open(evidence.verdicts)), True)
    # Short of 1, so that strength 0 removes nothing.
    specks["probability"] = 1 / (1 + np.exp(-(evidence.verdicts / VALUE_ONE).clip(-30, 15)))
    return specks


def gather_evidence(rendition: Rendition, specks: Array) -> Evidence:
    page = survey_page(rendition, specks)
    # Faint candidates count for less: from 1 to 15.
    counts = count_specks(page, specks, (specks["peak"] - specks["ground"]) >> 4)
    return Evidence(page, specks, counts, counts, np.zeros(len(specks), np.int32))


def first_hearing(evidence: Evidence, networks: Networks) -> Evidence:
    """Give each speck a verdict, and count it by how likely that makes it to be dirt."""
    _hear(evidence, networks, np.arange(len(evidence.specks), dtype=np.intp), False)
    # From nothing at a log of -2 to its full tally at 4.
    full = 6 * VALUE_ONE
    shares = (evidence.verdicts + 2 * VALUE_ONE).clip(0, full)
    tallies = (evidence.counts.tallies * shares + full // 2) // full
    return evidence._replace(dirt=count_specks(evidence.page, evidence.specks, tallies.astype(np.uint8)))


def are_open(verdicts: Array) -> Array:
    return (verdicts > _OPEN[0]) & (verdicts < _OPEN[1])


def _hear(evidence: Evidence, networks: Networks, rows: Array, again: bool) -> None:
    # Each thread takes every other batch, because the hard cases crowd in one part of a page.
    rows = np.concatenate([rows[(rows >> 8) & 1 == half] for half in (0, 1)])

    def hear_share(first: int, stop: int) -> None:
        memory = np.zeros(networks.careful.memory_length, np.int16)
        _hear_rows(evidence, networks, rows[first:stop], again, memory)

    in_halves(hear_share, len(rows), work=_CANDIDATE_WORK * len(rows))


@inline
def measure(evidence: Evidence, row: int, again: bool, inputs: Array) -> None:
    page, speck = evidence.page, evidence.specks[row]
    measure_blob(page, speck, inputs)
    measure_counts(page, evidence.counts, speck, wide(evidence.counts.tallies[row]), inputs[OWN:])
    if again:
        measure_counts(page, evidence.dirt, speck, wide(evidence.dirt.tallies[row]), inputs[MEASURES:])
        for step, place in enumerate(range(MEASURES + COUNTED, SECOND_INPUTS)):
            inputs[place] = min(max((evidence.verdicts[row] >> 2) + 64 * (3 - step), 0), 127)


@kernel
def _hear_rows(evidence: Evidence, networks: Networks, rows: Array, again: bool, memory: Array) -> None:
    for row in rows:
        measure(evidence, row, again, memory)
        verdict = run_network(networks.second if again else networks.quick, memory)
        if not again and _UNSURE[0] < verdict < _UNSURE[1]:
            look(evidence.page, evidence.counts, evidence.specks[row], memory)
            verdict = run_network(networks.careful, memory)
        evidence.verdicts[row] = verdict
