"""Train in rounds. Each makes new scenes, draws what the judge so far finds hard, and fits again."""

import logging
import multiprocessing
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from training.examples import Examples, join, make_examples
from training.fit import fit
from training.material import load
from training.network import Careful, Quick, save_weights
from training.revision import make_revision, make_second_revision
from training.scenes import make_scenes
from unspeckle._clean.network import WEIGHTS_FILE
from unspeckle._clean.views import INPUTS

# What makes the scenes; seeds, each good for about five; passes over all examples so far; the learning rate.
ROUNDS = (
    (make_scenes, 400, 2.5, 4e-3),
    (make_scenes, 2000, 2, 4e-3),
    (make_scenes, 3500, 1.5, 3e-3),
    (make_scenes, 4500, 7, 3e-3),
    (make_revision, 1700, 1.25, 7e-4),
    (make_second_revision, 1100, 0.7, 4e-4),
)
# The revisions' examples are few beside the rest, so this many more files' worth of them are read.
_FIRST_REVISION, _REPEATS = 4, 4
_CORES = 2


def read_examples(paths):
    """One file at a time, because all of them take 12 GB."""
    is_dirt, weights = (
        np.concatenate([np.load(path)[name] for path in paths]) for name in Examples._fields[1:]
    )
    inputs, count = np.empty((len(weights), INPUTS), np.int8), 0
    for path in paths:
        part = np.load(path)["inputs"]
        inputs[count : count + len(part)] = part
        count += len(part)
    return Examples(inputs, is_dirt, weights)


def main(data, work):
    """What is in the work folder already is not made again."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    load(work / "material")
    networks, paths, weights = torch.nn.ModuleList([Quick(), Careful()]), [], None
    # Forked before PyTorch starts threads. Each seed's result is the same whichever process makes it.
    with multiprocessing.get_context("fork").Pool(_CORES) as pool:
        torch.set_num_threads(1)
        for number, (maker, seeds, epochs, rate) in enumerate(ROUNDS):
            paths.append(work / f"examples-{number}.npz")
            if not paths[-1].exists():
                make = partial(make_examples, make_scenes=maker, data=data, work=work, weights=weights)
                np.savez(paths[-1], **join(pool.map(make, [(number, n) for n in range(seeds)], 10))._asdict())
            state, weights = work / f"networks-{number}.pt", work / f"weights-{number}.npz"
            if not state.exists():
                print(f"round {number}", flush=True)
                again = (paths[_FIRST_REVISION:] * _REPEATS)[:_REPEATS]
                fit(*networks, read_examples(paths + again), epochs=epochs, rate=rate, seed=number)
                torch.save(networks.state_dict(), state)
            networks.load_state_dict(torch.load(state))
            save_weights(weights, *networks)
    # Each revision leans towards what it dwelt on, and their mean is steadier than either.
    states = [torch.load(work / f"networks-{n}.pt") for n in range(_FIRST_REVISION, len(ROUNDS))]
    networks.load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
    save_weights(WEIGHTS_FILE, *networks)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
