"""Blocks of coefficients, from and to the bits of a JPEG scan (ITU-T T.81, annexes F and G).

A sequential scan is coded as a progressive one would be that held every coefficient and every bit.
Positions count bits, in data without stuffed bytes or restart markers.
"""

from typing import NamedTuple

from unspeckle._compiled.instructions import at, leading_zeros, wide
from unspeckle._compiled.jit import inline, kernel
from unspeckle.arrays import Array

# More than one block can take, so that the end need only be checked between blocks.
SPARE_BYTES = 512
_SIXTEEN_ZEROS = 0xF0
_LONGEST_RUN = 0x7FFF
# A position past the end of any data.
_LOST = 1 << 60


class Band(NamedTuple):
    """What a scan holds of each block."""

    first: int
    last: int
    low_bit: int
    refines: bool


class Route(NamedTuple):
    """The way of a scan through the picture."""

    # (coding units, blocks in each): numbers of blocks.
    units: Array
    # For each block of a unit: its component's place in the scan, its DC table and its AC table.
    members: Array
    # Units from one restart to the next.
    interval: int


class Output(NamedTuple):
    # (tables, 256): how often each symbol was written, and its code.
    counts: Array
    codes: Array
    # Zeros; or empty, to count only.
    data: Array


@kernel
def read_blocks(
    data: Array, ends: Array, route: Route, band: Band, lookups: Array, previous: Array, blocks: Array
) -> bool:
    """Add a scan to `blocks`, and tell whether it was whole. `ends` has the end of each interval."""
    for part in range(len(ends)):
        position, run = 8 * ends[part - 1] if part else 0, 0
        previous[:] = 0
        for unit in range(part * route.interval, min((part + 1) * route.interval, len(route.units))):
            for member in range(len(route.members)):
                block = blocks[route.units[unit, member]]
                component = route.members[member, 0]
                if band.first == 0 and band.refines:
                    block[0] |= _peek(data, position, 1) << band.low_bit
                    position += 1
                elif band.first == 0:
                    size, position = _read_symbol(data, position, lookups[route.members[member, 1]])
                    if position > _LOST or size > 15:
                        return False
                    previous[component] += _signed(_peek(data, position, size), size)
                    block[0] = previous[component] << band.low_bit
                    position += size
                if band.last:
                    lookup = lookups[route.members[member, 2]]
                    position, run = _read_band(data, position, lookup, band, run, block)
                if position > 8 * ends[part]:
                    return False
    return True


@inline
def _read_band(
    data: Array, position: int, lookup: Array, band: Band, run: int, block: Array
) -> tuple[int, int]:
    """`run` counts the blocks, from this one on, that have no further new coefficient."""
    index = max(band.first, 1)
    while index <= band.last and not run:
        symbol, position = _read_symbol(data, position, lookup)
        if position > _LOST:
            return position, 0
        zeros, size = symbol >> 4, symbol & 15
        if not size and symbol != _SIXTEEN_ZEROS:
            extra = zeros if band.first else 0
            run = (1 << extra) + _peek(data, position, extra)
            position += extra
            break
        value = _signed(_peek(data, position, size), size) << band.low_bit
        position += size
        if band.refines:
            index, position = _read_corrections(data, position, band, block, index, zeros)
        else:
            index += zeros
        if size:
            if index > band.last:
                return _LOST, 0
            block[at(index)] = value
        index += 1
    if run and band.refines:
        index, position = _read_corrections(data, position, band, block, index, 64)
    return position, max(run - 1, 0)


@inline
def _read_corrections(
    data: Array, position: int, band: Band, block: Array, index: int, zeros: int
) -> tuple[int, int]:
    """Pass `zeros` zeros and stop at the next. Each other coefficient on the way gets one more bit."""
    while index <= band.last and (zeros or block[at(index)]):
        if block[at(index)]:
            bit = _peek(data, position, 1) << band.low_bit
            block[at(index)] += bit if block[at(index)] > 0 else -bit
            position += 1
        else:
            zeros -= 1
        index += 1
    return index, position


@inline
def _read_symbol(data: Array, position: int, lookup: Array) -> tuple[int, int]:
    entry = wide(lookup[at(_peek(data, position, 16))])
    return entry & 255, position + (entry >> 8) if entry else _LOST + 1


@inline
def _peek(data: Array, position: int, count: int) -> int:
    """Up to 16 bits."""
    byte = position >> 3
    window = wide(data[at(byte)]) << 16 | wide(data[at(byte + 1)]) << 8 | wide(data[at(byte + 2)])
    return window >> (24 - (position & 7) - count) & ((1 << count) - 1)


@inline
def _signed(bits: int, size: int) -> int:
    return bits if 2 * bits >> size else bits + 1 - (1 << size)


@kernel
def write_blocks(blocks: Array, route: Route, band: Band, previous: Array, out: Output, ends: Array) -> None:
    """The inverse of `read_blocks`."""
    position = 0
    for part in range(len(ends)):
        run, stop = 0, min((part + 1) * route.interval, len(route.units))
        previous[:] = 0
        for unit in range(part * route.interval, stop):
            for member in range(len(route.members)):
                block = blocks[route.units[unit, member]]
                component, ac_table = route.members[member, 0], route.members[member, 2]
                if band.first == 0 and band.refines:
                    position = _put(out, position, wide(block[0]) >> band.low_bit, 1)
                elif band.first == 0:
                    value = wide(block[0]) >> band.low_bit
                    position = _write_value(
                        out, position, route.members[member, 1], 0, value - previous[component]
                    )
                    previous[component] = value
                if not band.last:
                    continue
                index = max(band.first, 1)
                if not run:
                    index, position = _write_band(out, position, ac_table, band, block)
                    if index > band.last:
                        continue
                    run = _measure_run(blocks, route, band, unit, stop) if band.first else 1
                    extra = 63 - leading_zeros(run)
                    position = _put(out, _write_symbol(out, position, ac_table, extra << 4), run, extra)
                position = _write_corrections(out, position, band, block, index, band.last + 1)
                run -= 1
        position = _put(out, position, -1, -position & 7)
        ends[part] = position >> 3


@inline
def _write_band(out: Output, position: int, table: int, band: Band, block: Array) -> tuple[int, int]:
    """Write up to the last new coefficient, and give the index after it."""
    start, zeros = max(band.first, 1), 0
    for index in range(start, _last_new(band, block) + 1):
        magnitude = abs(wide(block[at(index)])) >> band.low_bit
        if band.refines and magnitude > 1:
            continue
        if not magnitude and zeros < 15:
            zeros += 1
            continue
        position = _write_value(
            out, position, table, zeros, magnitude if block[at(index)] > 0 else -magnitude
        )
        position = _write_corrections(out, position, band, block, start, index)
        start, zeros = index + 1, 0
    return start, position


@inline
def _last_new(band: Band, block: Array) -> int:
    """The last AC coefficient whose highest bit is in this scan, or 0."""
    for index in range(band.last, max(band.first, 1) - 1, -1):
        magnitude = abs(wide(block[at(index)])) >> band.low_bit
        if magnitude == 1 or (magnitude and not band.refines):
            return index
    return 0


@inline
def _measure_run(blocks: Array, route: Route, band: Band, unit: int, stop: int) -> int:
    run = 1
    while run < min(stop - unit, _LONGEST_RUN) and not _last_new(band, blocks[route.units[unit + run, 0]]):
        run += 1
    return run


@inline
def _write_corrections(out: Output, position: int, band: Band, block: Array, start: int, stop: int) -> int:
    for index in range(start, stop if band.refines else 0):
        magnitude = abs(wide(block[at(index)])) >> band.low_bit
        if magnitude > 1:
            position = _put(out, position, magnitude, 1)
    return position


@inline
def _write_value(out: Output, position: int, table: int, zeros: int, value: int) -> int:
    size = 63 - leading_zeros(2 * abs(value) + 1)
    position = _write_symbol(out, position, table, zeros << 4 | size)
    return _put(out, position, value - (value < 0), size)


@inline
def _write_symbol(out: Output, position: int, table: int, symbol: int) -> int:
    out.counts[at(table), at(symbol)] += 1
    entry = out.codes[at(table), at(symbol)]
    return _put(out, position, entry >> 8, entry & 255)


@inline
def _put(out: Output, position: int, bits: int, count: int) -> int:
    """Write the lowest `count` of `bits`, up to 16."""
    if len(out.data):
        byte, window = position >> 3, (bits & ((1 << count) - 1)) << (24 - (position & 7) - count)
        out.data[at(byte)] |= window >> 16
        out.data[at(byte + 1)] = window >> 8
        out.data[at(byte + 2)] = window
    return position + count
