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
from unspeckle._compiled.jit import inline, subroutine
from unspeckle.arrays import Array

LANES = 16
# Fetching the weights takes longer than the sums, so this many cases share each fetch.
CASES = 4
# Values have 8 binary places, and weights this many.
VALUE_ONE, WEIGHT_SHIFT = 256, 10


class Network(NamedTuple):
    # Rows of: first input, distance between rows, rows, inputs in a row (a multiple of 8), first weight,
    # first bias, first output.
    steps: Array
    # For each pair of inputs, for each lane, its two weights.
    weights: Array
    biases: Array

    def new_memory(self) -> Array:
        """A row for each case."""
        return np.zeros((CASES, self.steps[-1, -1] + LANES), np.int16)


@subroutine
def run_network(network: Network, memory: Array) -> None:
    for step in range(len(network.steps)):
        _run_step(memory, memory.shape[1], network.weights, network.biases, network.steps, step)


@inline
def result_of(case: Array) -> int:
    """VALUE_ONE times the log of the odds: the first output of the last step less the second."""
    return wide(case[-LANES]) - wide(case[1 - LANES])


def _run_step_plainly(memory: Array, _: int, weights: Array, biases: Array, steps: Array, step: int) -> int:
    memory, weights, biases, steps = map(np.asarray, (memory, weights, biases, steps))
    first, stride, rows, length, weight, bias, output = steps[step]
    inputs = memory[:, first + stride * np.arange(rows)[:, None] + np.arange(length)].astype(np.int32)
    pairs = weights[weight:][: rows * length * LANES].reshape(-1, LANES, 2)
    sums = (pairs * inputs.reshape(CASES, -1, 1, 2)).sum(axis=(1, 3), dtype=np.int32) + biases[bias:][:LANES]
    memory[:, output : output + LANES] = (sums >> WEIGHT_SHIFT).clip(0, 32767)
    return step


@instruction(_run_step_plainly, types.int64, None, types.int64, None, None, None, types.int64)
def _run_step(builder: Any, memory: Any, apart: Any, weights: Any, biases: Any, steps: Any, step: Any) -> Any:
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
    cases = [builder.gep(memory, [builder.mul(apart, word(case))]) for case in range(CASES)]
    sums = [cgutils.alloca_once_value(builder, load(biases, first_bias, lanes)) for _ in cases]
    with (
        cgutils.for_range(builder, rows) as row,
        cgutils.for_range_slice(builder, word(0), length, word(8)) as (column, _),
    ):
        source = builder.add(builder.add(first_input, builder.mul(row.index, stride)), column)
        weight = builder.add(builder.mul(row.index, length), column)
        weight = builder.add(first_weight, builder.mul(weight, word(LANES)))
        for offset in range(0, 8, 2):
            factors = widened(load(weights, builder.add(weight, word(offset * LANES)), pairs))
            for case, total in zip(cases, sums, strict=True):
                two = load(case, builder.add(source, word(offset)), long)
                spread = shuffled(builder.insert_element(lanes(None), two, long(0)), [0] * LANES)
                products = builder.mul(widened(spread), factors)
                halves = (shuffled(products, range(first, 2 * LANES, 2)) for first in (0, 1))
                builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
    outputs = ir.VectorType(short, LANES)
    for case, total in zip(cases, sums, strict=True):
        values = builder.ashr(builder.load(total), lanes([WEIGHT_SHIFT] * LANES))
        for comparison, bound in ("<", lanes([0] * LANES)), (">", lanes([32767] * LANES)):
            values = builder.select(builder.icmp_signed(comparison, values, bound), bound, values)
        builder.store(builder.trunc(values, outputs), pointer(case, first_output, outputs), align=2)
    return step
