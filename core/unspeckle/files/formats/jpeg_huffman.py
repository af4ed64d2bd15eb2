"""JPEG's Huffman tables, in the forms that coding a scan needs."""

import heapq

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats.jpeg_structure import HuffmanTable

_LONGEST = 16
# Takes the code of all ones, which JPEG reserves.
_NO_SYMBOL = 256


def _codes(table: HuffmanTable) -> tuple[Array, Array, Array]:
    """The symbols, their codes' lengths, and how many of all 16-bit words start with each code."""
    lengths = np.repeat(np.arange(1, _LONGEST + 1), list(table.lengths))
    spans = 1 << (_LONGEST - lengths)
    if spans.sum() > 1 << _LONGEST:
        raise DamagedError("a Huffman table has too many codes")
    return np.frombuffer(table.symbols, np.uint8), lengths, spans


def for_reading(table: HuffmanTable) -> Array:
    """For the next 16 bits, `length << 8 | symbol`, or 0 if no code starts so."""
    symbols, lengths, spans = _codes(table)
    lookup = np.zeros(1 << _LONGEST, np.uint16)
    lookup[: spans.sum()] = np.repeat((lengths << 8 | symbols).astype(np.uint16), spans)
    return lookup


def for_writing(table: HuffmanTable) -> Array:
    """For each symbol, `code << 8 | length`, or 0 if it has no code."""
    symbols, lengths, spans = _codes(table)
    codes = np.zeros(256, np.int64)
    codes[symbols] = (np.cumsum(spans) - spans) // spans << 8 | lengths
    return codes


def fitted_to(table: HuffmanTable, counts: Array) -> HuffmanTable:
    """The table itself if it has a code for every symbol that occurs, else the best one for its slot."""
    if for_writing(table)[counts > 0].all():
        return table
    while max((lengths := _code_lengths(counts)).values()) > _LONGEST:
        counts = (counts + 1) // 2
    symbols = sorted(lengths.keys() - {_NO_SYMBOL}, key=lambda symbol: (lengths[symbol], symbol))
    per_length = np.bincount([lengths[symbol] - 1 for symbol in symbols], minlength=_LONGEST)
    return HuffmanTable(table.slot, bytes(per_length.tolist()), bytes(symbols))


def _code_lengths(counts: Array) -> dict[int, int]:
    weights = {symbol: count for symbol, count in enumerate(counts.tolist()) if count} | {_NO_SYMBOL: 0}
    lengths = dict.fromkeys(weights, 0)
    trees = sorted((weight, [symbol]) for symbol, weight in weights.items())
    while len(trees) > 1:
        (one_weight, one), (other_weight, other) = heapq.heappop(trees), heapq.heappop(trees)
        for symbol in one + other:
            lengths[symbol] += 1
        heapq.heappush(trees, (one_weight + other_weight, one + other))
    return lengths
