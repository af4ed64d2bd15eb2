"""Run a small neural network in whole numbers, so that every platform gets the same result.

A network is a list of steps on one int16 array, which begins with the inputs. A step weighs some rows of
that array into LANES sums, and stores them, rectified. One step is thus a dense layer, or a convolution at
one place. `training/network.py` writes the steps.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from unspeckle._compiled.instructions import instruction, wide
from unspeckle._compiled.jit import subroutine
from unspeckle.arrays import Array

LANES = 16
# Values have 8 binary places, and weights this many.
VALUE_ONE, WEIGHT_SHIFT = 256, 10


class Network(NamedTuple):
    # Rows of: first input, distance between rows, rows, inputs in a row (a multiple of 8), first weight,
    # first bias, first output.
    steps: Array
    # For each pair of inputs, for each lane, its two weights.
    weights: Array
    biases: Array

    @property
    def memory_length(self) -> int:
        return int(self.steps[-1, -1]) + LANES


@subroutine
def run_network(network: Network, memory: Array) -> int:
    """Return VALUE_ONE times the log of the odds: the first output of the last step less the second."""
    for step in range(len(network.steps)):
        _run_step(memory, network.weights, network.biases, network.steps, step)
    last = network.steps[-1, -1]
    return wide(memory[last]) - wide(memory[last + 1])


def _run_step_plainly(memory: Array, weights: Array, biases: Array, steps: Array, step: int) -> int:
    first, stride, rows, length, weight, bias, output = np.asarray(steps)[step]
    inputs = np.asarray(memory)[first + stride * np.arange(rows)[:, None] + np.arange(length)].astype(
        np.int32
    )
    pairs = np.asarray(weights)[weight:][: inputs.size * LANES].reshape(-1, LANES, 2)
    sums = (pairs * inputs.reshape(-1, 1, 2)).sum(axis=(0, 2), dtype=np.int32) + np.asarray(biases)[bias:][
        :LANES
    ]
    np.asarray(memory)[output : output + LANES] = (sums >> WEIGHT_SHIFT).clip(0, 32767)
    return step


@instruction(_run_step_plainly, types.int64, None, None, None, None, types.int64)
def _run_step(builder: Any, memory: Any, weights: Any, biases: Any, steps: Any, step: Any) -> Any:
    """LLVM turns these sums of two products into one instruction, which it does not find in a plain loop."""
    short, long, word = ir.IntType(16), ir.IntType(32), ir.IntType(64)
    lanes, pairs = ir.VectorType(long, LANES), ir.VectorType(short, 2 * LANES)

    def pointer(array: Any, index: Any, kind: Any) -> Any:
        return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())

    def load(array: Any, index: Any, kind: Any) -> Any:
        return builder.load(pointer(array, index, kind), align=2)

    def shuffled(vector: Any, places: Any) -> Any:
        return builder.shuffle_vector(vector, vector, ir.VectorType(long, LANES)(list(places)))

    def widened(vector: Any) -> Any:
        return builder.sext(builder.bitcast(vector, pairs), ir.VectorType(long, 2 * LANES))

    first_input, stride, rows, length, first_weight, first_bias, first_output = (
        builder.sext(load(steps, builder.add(builder.mul(step, word(7)), word(field)), long), word)
        for field in range(7)
    )
    sums = cgutils.alloca_once_value(builder, load(biases, first_bias, lanes))
    with (
        cgutils.for_range(builder, rows) as row,
        cgutils.for_range_slice(builder, word(0), length, word(8)) as (column, _),
    ):
        source = builder.add(builder.add(first_input, builder.mul(row.index, stride)), column)
        weight = builder.add(builder.mul(row.index, length), column)
        weight = builder.add(first_weight, builder.mul(weight, word(LANES)))
        total = builder.load(sums)
        for offset in range(0, 8, 2):
            two = builder.insert_element(
                lanes(None), load(memory, builder.add(source, word(offset)), long), long(0)
            )
            factors = load(weights, builder.add(weight, word(offset * LANES)), pairs)
            products = builder.mul(widened(shuffled(two, [0] * LANES)), widened(factors))
            halves = (shuffled(products, range(first, 2 * LANES, 2)) for first in (0, 1))
            total = builder.add(total, builder.add(*halves))
        builder.store(total, sums)
    values = builder.ashr(builder.load(sums), lanes([WEIGHT_SHIFT] * LANES))
    for comparison, bound in ("<", lanes([0] * LANES)), (">", lanes([32767] * LANES)):
        values = builder.select(builder.icmp_signed(comparison, values, bound), bound, values)
    outputs = ir.VectorType(short, LANES)
    builder.store(builder.trunc(values, outputs), pointer(memory, first_output, outputs), align=2)
    return step
