"""Train in rounds. Each makes new scenes, draws what the judge so far finds hard, and fits again."""

import logging
import multiprocessing
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from training.examples import LAST_MAKERS, LATE_MAKERS, MAKERS, Examples, make_examples
from training.fit import fit
from training.labels import settle_balance
from training.material import load
from training.network import new_networks, save_weights
from unspeckle._clean.judge import CAREFUL, LAST, QUICK, WEIGHTS_FILE

# New seeds and their makers, examples shown, and the learning rate. The last round fits the last hearing, to
# the verdicts of the other two.
ROUNDS = (
    (300, MAKERS, 0.5e6, 5e-3),
    (2500, MAKERS, 5e6, 5e-3),
    (6500, MAKERS, 18e6, 4e-3),
    (10500, MAKERS, 70e6, 3e-3),
    (6000, LATE_MAKERS, 45e6, 1.5e-3),
    (9000, LAST_MAKERS, 12e6, 2e-3),
)
_CORES, _SEEDS_IN_A_FILE = 2, 25


def _write_examples(path, **arguments):
    if not path.exists():
        examples = make_examples([(path.stem, n) for n in range(_SEEDS_IN_A_FILE)], **arguments)
        np.savez(unfinished := path.with_suffix(".part.npz"), **examples._asdict())
        unfinished.rename(path)


def read_examples(paths):
    """One file at a time, so that the inputs are in memory only once."""
    is_dirt, weights, kinds = (
        np.concatenate([np.load(path)[name] for path in paths]) for name in Examples._fields[1:]
    )
    inputs, count = np.empty((len(weights), np.load(paths[0])["inputs"].shape[1]), np.int8), 0
    for path in paths:
        part = np.load(path)["inputs"]
        inputs[count : count + len(part)] = part
        count += len(part)
    return Examples(inputs, is_dirt, weights, kinds)


def main(data, work):
    """What is in the work folder already is not made again."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    cv2.setNumThreads(0)
    load(work / "material")
    # Forked before PyTorch starts threads. A file is the same whichever process makes it.
    with multiprocessing.get_context("fork").Pool(_CORES) as pool:
        torch.manual_seed(0)
        torch.set_flush_denormal(True)
        torch.set_num_threads(_CORES)
        networks, files = new_networks(), []
        for number, (seeds, makers, passes, rate) in enumerate(ROUNDS):
            weights, state = work / f"weights-{number}.npz", work / f"networks-{number}.pt"
            save_weights(weights, networks)
            hearings = [LAST] if number == len(ROUNDS) - 1 else [CAREFUL, QUICK]
            new = [work / f"examples-{number}-{n}.npz" for n in range(seeds // _SEEDS_IN_A_FILE)]
            files = new if LAST in hearings else files + new
            if not state.exists():
                print(f"round {number}", flush=True)
                write = partial(_write_examples, data=data, work=work, weights=weights, hearing=hearings[0])
                pool.map(partial(write, makers=makers), new, 1)
                learners = [networks[hearing] for hearing in hearings]
                balance = settle_balance if LAST in hearings else lambda examples: examples
                fit(learners, balance(read_examples(files)), passes=passes, rate=rate, seed=number)
                torch.save(networks.state_dict(), state)
            networks.load_state_dict(torch.load(state))
    save_weights(WEIGHTS_FILE, networks)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
