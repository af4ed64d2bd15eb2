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
from unspeckle._clean.network import WEIGHTS_FILE

# Seeds, each good for about four scenes; then passes over all examples so far, and the learning rate.
ROUNDS = (500, 2.5, 4e-3), (2000, 2, 4e-3), (3500, 1.2, 3e-3), (5500, 5, 3e-3)
_CORES = 2


def main(data, work):
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    load(work / "material")
    quick, careful, examples, weights = Quick(), Careful(), None, None
    # Forked before PyTorch starts threads. Each seed's result is the same whichever process makes it.
    with multiprocessing.get_context("fork").Pool(_CORES) as pool:
        torch.set_num_threads(1)
        for number, (seeds, epochs, rate) in enumerate(ROUNDS):
            saved = work / f"examples-{number}.npz"
            if not saved.exists():
                make = partial(make_examples, data=data, work=work, weights=weights)
                np.savez(saved, *join(pool.map(make, [(number, seed) for seed in range(seeds)], 10)))
            new = Examples(*np.load(saved).values())
            examples = join([examples, new]) if examples else new
            print(f"round {number}: {len(examples.weights):,} examples", flush=True)
            fit(quick, careful, examples, epochs=epochs, rate=rate, seed=number)
            weights = work / f"weights-{number}.npz"
            save_weights(weights, quick, careful)
            torch.save((quick.state_dict(), careful.state_dict()), work / f"networks-{number}.pt")
    WEIGHTS_FILE.write_bytes(weights.read_bytes())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
