"""The judge's networks in PyTorch, and their export as whole numbers for `unspeckle._compiled.network`.

Examples come in four mirrorings, and a network is told which. So it learns from all four, and still knows
that the dot of an i is above its stem. Only the first, which is no mirroring, is exported.

A network takes a list of inputs, from the places of an example that its `reads` names.
"""

import numpy as np
import torch
from torch import nn

from unspeckle._clean.views import (
    DESCRIPTION,
    IMPRESSION,
    INPUTS,
    LAST_INPUTS,
    MEASURES,
    SIDE,
    VIEW_LENGTH,
    VIEWS,
)
from unspeckle._compiled.network import LANES, VALUE_ONE, WEIGHT_SHIFT, Network

MIRRORINGS = 4
# Inputs are whole numbers, of which this one stands for 1.
INPUT_ONE = 64
# The wide views are much the same for all specks of a page. Left free, they learn the pages by heart.
_VIEW_WIDTHS, _DROPOUT = (80, 80, 48, 32), (0, 0, 0.05, 0.15)
# The convolution has 5 x 5 patches of 4 x 4 cells: where each starts in a view, and its values from there.
_CORNERS = np.array([2 * (y * SIDE + x) for y in range(0, 13, 3) for x in range(0, 13, 3)])
_PATCH = np.array([2 * SIDE * row + place for row in range(4) for place in range(8)])
_VIEW_STARTS = range(DESCRIPTION, INPUTS, VIEW_LENGTH)


class _Measures(nn.Module):
    """A layer on the first inputs, which it centres."""

    def __init__(self, length, width):
        super().__init__()
        self.norm = nn.BatchNorm1d(length, eps=0.15, momentum=0.01, affine=False)
        self.layer, self.mirrored = nn.Linear(length, width), nn.Parameter(torch.zeros(MIRRORINGS, width))

    def forward(self, inputs, mirroring):
        centred = self.norm(inputs[0][:, : self.layer.in_features])
        return (self.layer(centred) + self.mirrored[mirroring]).relu()

    def export(self, program):
        weights = self.layer.weight / (self.norm.running_var + self.norm.eps).sqrt()
        biases = self.layer.bias + self.mirrored[0] - weights @ self.norm.running_mean
        return program.add(weights * (VALUE_ONE / INPUT_ONE), biases, [0])


class _Head(nn.Module):
    def __init__(self, *widths):
        super().__init__()
        self.layers = nn.ModuleList(map(nn.Linear, widths, (*widths[1:], 1)))

    def forward(self, values):
        for layer in self.layers[:-1]:
            values = layer(values).relu()
        return self.layers[-1](values)[:, 0]

    def export(self, program, first):
        for layer in self.layers[:-1]:
            first = program.add(layer.weight, layer.bias, [first])
        # Outputs are rectified, so a signed one takes two lanes.
        signs = torch.tensor([1, -1] + [0] * (LANES - 2))
        program.add(signs[:, None] * self.layers[-1].weight, signs * self.layers[-1].bias, [first])
        return program.finish()


class Plain(nn.Module):
    """Three layers on measures alone."""

    def __init__(self, length, *widths, dropout=0):
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.measures, self.head = _Measures(length, widths[0]), _Head(*widths)
        self.reads = [np.arange(length)]

    def forward(self, inputs, mirroring):
        return self.head(self.dropout(self.measures(inputs, mirroring)))

    def export(self):
        program = _Program()
        return self.head.export(program, self.measures.export(program))


class Careful(nn.Module):
    """A convolution and a layer on each view, a layer on the measures, and three layers on all of that."""

    def __init__(self):
        super().__init__()
        self.patches = nn.ModuleList(nn.Linear(4 * 4 * 2, LANES) for _ in range(VIEWS))
        self.views = nn.ModuleList(nn.Linear(5 * 5 * LANES, width) for width in _VIEW_WIDTHS)
        self.measures, self.head = (
            _Measures(DESCRIPTION, 128),
            _Head(sum(_VIEW_WIDTHS) + 128, 128, IMPRESSION),
        )
        # With so few channels, laying the patches out is faster than a Conv2d.
        self.reads = [
            np.arange(DESCRIPTION),
            *((at + _CORNERS[:, None] + _PATCH).ravel() for at in _VIEW_STARTS),
        ]

    def forward(self, inputs, mirroring):
        parts = []
        for view, (patch, layer) in enumerate(zip(self.patches, self.views, strict=True)):
            maps = patch(inputs[1 + view].view(-1, patch.in_features)).relu_()
            part = layer(maps.view(-1, layer.in_features)).relu_()
            parts.append(nn.functional.dropout(part, _DROPOUT[view], self.training))
        return self.head(torch.cat([*parts, self.measures(inputs, mirroring)], 1))

    def export(self):
        program, maps = _Program(), []
        for start, patch in zip(_VIEW_STARTS, self.patches, strict=True):
            maps.append(
                program.add(patch.weight * (VALUE_ONE / INPUT_ONE), patch.bias, start + _CORNERS, 2 * SIDE, 4)
            )
        first = program.end
        for layer, start in zip(self.views, maps, strict=True):
            program.add(layer.weight, layer.bias, [start])
        self.measures.export(program)
        return self.head.export(program, first)


class _Program:
    """Collects steps. Each layer's outputs follow those of the layer before."""

    def __init__(self):
        self.steps, self.weights, self.biases, self.end = [], [], [], INPUTS

    def add(self, weights, biases, places, stride=0, rows=1):
        start, length = self.end, weights.shape[1]
        first_weight, first_bias = sum(map(len, self.weights)), sum(map(len, self.biases))
        paired = weights.detach().numpy().reshape(-1, LANES, length // 2, 2).swapaxes(1, 2)
        self.weights.append(np.rint(paired.ravel() * (1 << WEIGHT_SHIFT)).clip(-32767, 32767))
        # Half a unit more makes the shift round to the nearest.
        self.biases.append(np.rint((biases.detach().numpy() * VALUE_ONE + 0.5) * (1 << WEIGHT_SHIFT)))
        for place in places:
            for lane in range(0, len(biases), LANES):
                reads = place, stride, rows, length // rows
                self.steps.append((*reads, first_weight + lane * length, first_bias + lane, self.end))
                self.end += LANES
        return start

    def finish(self):
        return Network(
            np.array(self.steps, np.int32),
            np.concatenate(self.weights).astype(np.int16),
            np.concatenate(self.biases).astype(np.int32),
        )


def new_networks():
    """One for each hearing. The counts are much the same all over a page, so the last needs dropout too."""
    return nn.ModuleList([Plain(MEASURES, 96, 32), Careful(), Plain(LAST_INPUTS, 112, 48, 32, dropout=0.15)])


def save_weights(path, networks):
    exported = [network.export()._asdict() for network in networks]
    np.savez(path, **{f"{part}_{n}": parts[part] for n, parts in enumerate(exported) for part in parts})
