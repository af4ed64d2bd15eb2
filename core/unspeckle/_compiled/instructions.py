"""Single processor instructions that Numba has no name for. LLVM supplies them on every platform.

A word is an int64 used as 64 flags, the first in its lowest bit. Each instruction stands twice:
as plain Python, which says what it does and runs with NUMBA_DISABLE_JIT=1, and as the LLVM code for it.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import boolean, float64, int64, types, uint8, uint32, uint64
from numba.extending import intrinsic

from unspeckle._compiled.interpreted import interpret
from unspeckle._compiled.jit import INTERPRETED

_WORD = ir.IntType(64)
_BLOCK = ir.VectorType(ir.IntType(8), 64)


def _unsigned(word: int) -> int:
    return int(word) % 2**64


def _word_of(flags: Any) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def instruction(
    plain: Callable[..., Any], result: Any, *operands: Any
) -> Callable[[Callable[..., Any]], Callable[..., int]]:
    """Turn a function that emits LLVM code, or its `plain` twin, into one that kernels call.

    An operand of None is an array.
    """

    def declare(emit: Callable[..., Any]) -> Callable[..., int]:
        if INTERPRETED:
            return plain if result == uint64 else interpret(plain)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = []
            for index, (operand, given) in enumerate(zip(operands, signature.args[0], strict=True)):
                value = builder.extract_value(arguments[0], index)
                if operand is None:
                    values.append(context.make_array(given)(context, builder, value).data)
                else:
                    values.append(context.cast(builder, value, given, operand))
            return emit(builder, *values)

        def typed(context: Any, *given: Any) -> Any:
            return result(types.StarArgTuple.from_types(given)), generate

        return cast(Callable[..., int], intrinsic(typed))

    return declare


@instruction(lambda word: _unsigned(word).bit_count(), int64, int64)
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@instruction(lambda word: _unsigned(~word & (word - 1)).bit_count(), int64, int64)
def trailing_zeros(builder: Any, word: Any) -> Any:
    """The place of the lowest set bit; 64 if there is none."""
    return builder.cttz(word, ir.IntType(1)(0))


@instruction(lambda word: 64 - _unsigned(word).bit_length(), int64, int64)
def leading_zeros(builder: Any, word: Any) -> Any:
    return builder.ctlz(word, ir.IntType(1)(0))


@instruction(lambda word, places: _unsigned(word) >> int(places), int64, int64, int64)
def shift_down(builder: Any, word: Any, places: Any) -> Any:
    """Like `>>`, but zeros come in at the top."""
    return builder.lshr(word, places)


@instruction(
    lambda low, high, place: (int(high) << 64 | _unsigned(low)) >> int(place), int64, int64, int64, int64
)
def bits_from(builder: Any, low: Any, high: Any, place: Any) -> Any:
    """The 64 bits from `place`, 0 to 63, of two words in a row."""
    funnel = builder.module.declare_intrinsic("llvm.fshr", [_WORD], ir.FunctionType(_WORD, [_WORD] * 3))
    return builder.call(funnel, [high, low, place])


@instruction(lambda a, b, c, d: a * b + c * d, int64, int64, int64, int64, int64)
def wrapping_sum_of_products(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """a * b + c * d, modulo 2**64."""
    return builder.add(builder.mul(a, b), builder.mul(c, d))


@instruction(
    lambda one, other: sum(((one >> bit & 255) - (other >> bit & 255)) ** 2 for bit in (0, 8, 16, 24)),
    int64,
    uint32,
    uint32,
)
def squared_byte_differences(builder: Any, one: Any, other: Any) -> Any:
    """The sum of the squared differences of the four bytes of two numbers."""
    lane = ir.IntType(32)
    lanes, four_bytes = ir.VectorType(lane, 4), ir.VectorType(ir.IntType(8), 4)
    left, right = (builder.zext(builder.bitcast(number, four_bytes), lanes) for number in (one, other))
    difference = builder.sub(left, right)
    add_up = builder.module.declare_intrinsic(
        "llvm.vector.reduce.add.v4i32", (), ir.FunctionType(lane, [lanes])
    )
    return builder.zext(builder.call(add_up, [builder.mul(difference, difference)]), _WORD)


def _choose(condition: bool, if_true: Any, if_false: Any) -> Any:
    return if_true if condition else if_false


def _select(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    chosen = builder.select(condition, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


# These choose without a jump, for conditions that the processor cannot guess.
pick = instruction(_choose, int64, boolean, int64, int64)(_select)
pick_float = instruction(_choose, float64, boolean, float64, float64)(_select)


@instruction(int, int64, int64)
def wide(builder: Any, number: Any) -> Any:
    """Any integer as an int64. Numba would turn a sum of signed and unsigned numbers into a float."""
    return number


@instruction(_unsigned, uint64, int64)
def at(builder: Any, index: Any) -> Any:
    """Mark an index as not negative, which spares the check for counting from the end."""
    return index


def _block_at(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _BLOCK.as_pointer())


def _repeated(builder: Any, byte: Any) -> Any:
    first = builder.insert_element(_BLOCK(None), byte, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))


@instruction(lambda words, first: _word_of(words[first : first + 8] != -1), int64, None, int64)
def words_not_full(builder: Any, words: Any, first: Any) -> Any:
    """Flag which of the 8 words from `first` have a clear bit. The caller makes sure that they exist."""
    eight = ir.VectorType(_WORD, 8)
    loaded = builder.load(builder.bitcast(builder.gep(words, [first]), eight.as_pointer()), align=8)
    return builder.zext(
        builder.bitcast(builder.icmp_signed("!=", loaded, eight([-1] * 8)), ir.IntType(8)), _WORD
    )


# The three below touch 64 bytes of a flat uint8 array, unchecked: _compiled/bits.py guards every call.


@instruction(
    lambda one, offset, other, other_offset: _word_of(one[offset:][:64] != other[other_offset:][:64]),
    int64,
    None,
    int64,
    None,
    int64,
)
def compare_blocks(builder: Any, one: Any, offset: Any, other: Any, other_offset: Any) -> Any:
    """Flag the bytes that differ."""
    left = builder.load(_block_at(builder, one, offset), align=1)
    right = builder.load(_block_at(builder, other, other_offset), align=1)
    return builder.bitcast(builder.icmp_unsigned("!=", left, right), _WORD)


@instruction(lambda data, offset, least: _word_of(data[offset:][:64] >= least), int64, None, int64, uint8)
def block_at_least(builder: Any, data: Any, offset: Any, least: Any) -> Any:
    """Flag the bytes that are at least `least`."""
    block = builder.load(_block_at(builder, data, offset), align=1)
    return builder.bitcast(builder.icmp_unsigned(">=", block, _repeated(builder, least)), _WORD)


def _spread(data: Any, offset: int, word: int, off: int, on: int) -> None:
    data[offset : offset + 64] = [on if word >> place & 1 else off for place in range(64)]


@instruction(_spread, int64, None, int64, int64, uint8, uint8)
def spread_to_block(builder: Any, data: Any, offset: Any, word: Any, off: Any, on: Any) -> Any:
    """Write a byte for each flag."""
    flags = builder.bitcast(word, ir.VectorType(ir.IntType(1), 64))
    block = builder.select(flags, _repeated(builder, on), _repeated(builder, off))
    builder.store(block, _block_at(builder, data, offset), align=1)
    return word
