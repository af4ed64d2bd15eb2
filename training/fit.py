"""Fit the two networks to examples."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

_BATCH = 512


def fit(quick, careful, examples, *, epochs, rate, seed):
    inputs, is_dirt, weights = (torch.from_numpy(column) for column in examples)
    # Drawing by weight, in part, keeps the steps even.
    shares = weights.sqrt()
    order = np.random.default_rng(seed).choice(
        len(inputs),
        int(epochs * len(inputs)) // _BATCH * _BATCH,
        p=shares.double().numpy() / shares.double().sum().item(),
    )
    batches = torch.from_numpy(order).reshape(-1, _BATCH)
    optimiser = torch.optim.AdamW(
        [*quick.parameters(), *careful.parameters()], rate, weight_decay=0.1, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, len(batches), pct_start=0.08, final_div_factor=100
    )
    running = np.zeros(2)
    for step, rows in enumerate(batches, 1):
        batch, truth = inputs.index_select(0, rows), is_dirt[rows].float()
        verdicts = careful(batch)
        # The quick network also learns from the careful one, which is steadier than the truth.
        lessons = (truth + verdicts.detach().sigmoid()) / 2
        pairs = (quick(batch), lessons), (verdicts, truth)
        losses = [binary_cross_entropy_with_logits(*pair, shares[rows]) for pair in pairs]
        optimiser.zero_grad()
        sum(losses).backward()
        torch.nn.utils.clip_grad_norm_(careful.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        running += [loss.item() for loss in losses]
        if step % 1000 == 0:
            print(f"  step {step} of {len(batches)}, losses {(running / 1000).round(4)}", flush=True)
            running[:] = 0
