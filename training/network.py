"""The judge's two networks in PyTorch, and their export as whole numbers for `unspeckle._clean.network`."""

import numpy as np
import torch
from torch import nn

from unspeckle._clean.network import LANES, VALUE_ONE, WEIGHT_SHIFT, Network
from unspeckle._clean.views import INPUTS, MEASURES, SIDE, VIEW_LENGTH, VIEWS

# Inputs are whole numbers, of which this one stands for 1.
_INPUT_ONE = 64
# The wide views are much the same for all specks of a page. Left free, they learn the pages by heart.
_VIEW_WIDTHS, _DROPOUT = (64, 64, 48, 32), (0, 0, 0.1, 0.25)


class Quick(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(MEASURES, 96), nn.Linear(96, 32), nn.Linear(32, 1)])

    def forward(self, inputs):
        values = inputs[:, :MEASURES] / _INPUT_ONE
        for layer in self.layers[:-1]:
            values = layer(values).relu()
        return self.layers[-1](values)[:, 0]

    def export(self):
        program = _Program()
        first, gain = 0, VALUE_ONE / _INPUT_ONE
        for layer in self.layers:
            first, gain = program.dense(layer, first, gain), 1
        return program.finish()


class Careful(nn.Module):
    """A convolution and a layer on each view, a layer on the measures, and three layers on all of that."""

    def __init__(self):
        super().__init__()
        self.patches = nn.ModuleList(nn.Conv2d(2, 16, 4, 3) for _ in range(VIEWS))
        self.views = nn.ModuleList(nn.Linear(5 * 5 * 16, width) for width in _VIEW_WIDTHS)
        self.measures = nn.Linear(MEASURES, 128)
        self.layers = nn.ModuleList(
            [nn.Linear(sum(_VIEW_WIDTHS) + 128, 128), nn.Linear(128, 64), nn.Linear(64, 1)]
        )

    def forward(self, inputs):
        views, parts = inputs[:, MEASURES:].reshape(-1, VIEWS, SIDE, SIDE, 2), []
        for view, (patches, layer) in enumerate(zip(self.patches, self.views, strict=True)):
            cells = (views[:, view] / _INPUT_ONE).permute(0, 3, 1, 2)
            part = layer(patches(cells).relu().permute(0, 2, 3, 1).flatten(1)).relu()
            parts.append(nn.functional.dropout(part, _DROPOUT[view], self.training))
        values = torch.cat([*parts, self.measures(inputs[:, :MEASURES] / _INPUT_ONE).relu()], 1)
        for layer in self.layers[:-1]:
            values = layer(values).relu()
        return self.layers[-1](values)[:, 0]

    def export(self):
        program, gain = _Program(), VALUE_ONE / _INPUT_ONE
        maps = [
            program.convolve(layer, MEASURES + view * VIEW_LENGTH, gain)
            for view, layer in enumerate(self.patches)
        ]
        first = program.end
        for layer, start in zip(self.views, maps, strict=True):
            program.dense(layer, start)
        program.dense(self.measures, 0, gain)
        for layer in self.layers:
            first = program.dense(layer, first)
        return program.finish()


class _Program:
    """Collects steps. Each layer's outputs follow those of the layer before."""

    def __init__(self):
        self.steps, self.weights, self.biases, self.end = [], [], [], INPUTS

    def dense(self, layer, first, gain=1):
        weights, biases = layer.weight.detach().numpy() * gain, layer.bias.detach().numpy()
        if len(biases) == 1:
            # Outputs are rectified, so a signed one takes two lanes.
            signs = np.array([1, -1] + [0] * (LANES - 2))
            weights, biases = signs[:, None] * weights, signs * biases
        return self._add(weights, biases, [first], 0, 1)

    def convolve(self, layer, first, gain):
        weights = layer.weight.detach().permute(0, 2, 3, 1).flatten(1).numpy() * gain
        channels, size = layer.in_channels, layer.kernel_size[0]
        corners = range(0, SIDE - size + 1, layer.stride[0])
        places = [first + (y * SIDE + x) * channels for y in corners for x in corners]
        return self._add(weights, layer.bias.detach().numpy(), places, SIDE * channels, size)

    def _add(self, weights, biases, places, stride, rows):
        start, length = self.end, weights.shape[1]
        first_weight, first_bias = sum(map(len, self.weights)), sum(map(len, self.biases))
        paired = weights.reshape(-1, LANES, length // 2, 2).swapaxes(1, 2)
        self.weights.append(np.rint(paired.ravel() * (1 << WEIGHT_SHIFT)).clip(-32767, 32767))
        # Half a unit more makes the shift round to the nearest.
        self.biases.append(np.rint((biases * VALUE_ONE + 0.5) * (1 << WEIGHT_SHIFT)))
        for place in places:
            for lane in range(0, len(biases), LANES):
                self.steps.append(
                    (
                        place,
                        stride,
                        rows,
                        length // rows,
                        first_weight + lane * length,
                        first_bias + lane,
                        self.end,
                    )
                )
                self.end += LANES
        return start

    def finish(self):
        return Network(
            np.array(self.steps, np.int32),
            np.concatenate(self.weights).astype(np.int16),
            np.concatenate(self.biases).astype(np.int32),
        )


def save_weights(path, quick, careful):
    networks = {"quick": quick.export(), "careful": careful.export()}
    np.savez(
        path,
        **{
            f"{name}_{part}": array for name, net in networks.items() for part, array in net._asdict().items()
        },
    )
