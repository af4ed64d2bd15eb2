"""Fit networks to examples."""

import numba
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from training.network import INPUT_ONE, MIRRORINGS
from unspeckle._clean import views

_BATCH, _DECAY = 2048, 0.08


class _Muon(torch.optim.Optimizer):
    """Keller Jordan's method: step along the momentum with its singular values made about equal.

    PyTorch's own counts in bfloat16, which most processors only imitate.
    """

    def step(self):
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            step = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            step /= step.norm() + 1e-12
            for _ in range(5):
                square = step @ step.T
                step = step.addmm(square.addmm(square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445)
            matrix.data.mul_(1 - group["lr"] * _DECAY).sub_(
                step, alpha=group["lr"] * matrix.shape[1] ** 0.5 / 5
            )


def _mirrored_places(length, mirroring):
    """For each input, where to read it so that the candidate is mirrored across, down, or both."""
    places = np.arange(length, dtype=np.uint32)
    patches = [
        (first, rows, columns, 1) for first, columns, rows, _ in views.TONE_PATCHES + views.COUNT_PATCHES
    ]
    if length == views.INPUTS:
        patches += [
            (first, views.SIDE, views.SIDE, 2) for first in places[views.DESCRIPTION :: views.VIEW_LENGTH]
        ]
    for first, *shape in patches:
        patch = places[first:][: np.prod(shape)].reshape(shape)
        patch[:] = patch[:: -1 if mirroring & 2 else 1, :: -1 if mirroring & 1 else 1]
    return places


@numba.njit(nogil=True)
def _gather(inputs, rows, places, batch):
    for number, row in enumerate(rows):
        source, target = inputs[row], batch[number]
        for place in range(len(places)):
            target[place] = source[places[place]] * np.float32(1 / INPUT_ONE)


def fit(networks, examples, *, passes, rate, seed):
    """Show `passes` examples to the first network, and to any others, which also learn from its verdicts."""
    random, length = np.random.default_rng(seed), examples.inputs.shape[1]
    # Drawing by weight, in part, keeps the steps even.
    shares = np.sqrt(examples.weights, dtype=float)
    copies = shares * (passes / shares.sum()) + random.random(len(shares))
    order = random.permutation(np.arange(len(shares), dtype=np.int32).repeat(copies.astype(int)))
    batches = order[: len(order) // _BATCH * _BATCH].reshape(-1, _BATCH)
    places = [_mirrored_places(length, mirroring) for mirroring in range(MIRRORINGS)]
    parameters = [parameter for network in networks for parameter in network.train().parameters()]
    matrices, others = (
        [p for p in parameters if (p.ndim == 2 and len(p) > MIRRORINGS) == kind] for kind in (1, 0)
    )
    optimisers = _Muon(matrices, {}), torch.optim.AdamW(others, weight_decay=0, fused=True)
    batch, running = [torch.empty(_BATCH, len(read)) for read in networks[0].reads], np.zeros(len(networks))
    for step, rows in enumerate(batches, 1):
        done = step / len(batches)
        # The last steps dwell on pictures as they are.
        mirroring = step % MIRRORINGS if done < 0.9 or step % 3 == 0 else 0
        for read, part in zip(networks[0].reads, batch, strict=True):
            _gather(examples.inputs, rows, places[mirroring][read], part.numpy())
        truth, weights = (torch.from_numpy(np.float32(column[rows])) for column in (examples.is_dirt, shares))
        verdicts = [network(batch, mirroring) for network in networks]
        lessons = [truth] + [(truth + verdicts[0].detach().sigmoid()) / 2] * len(verdicts[1:])
        losses = [
            binary_cross_entropy_with_logits(*pair, weights) for pair in zip(verdicts, lessons, strict=True)
        ]
        sum(losses).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(done / 0.03, 1, (1 - done) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        running += [loss.item() for loss in losses]
        if step % 1000 == 0:
            print(f"  step {step} of {len(batches)}, losses {(running / 1000).round(4)}", flush=True)
            running[:] = 0
