"""Describe the nearest blobs like a candidate. Leaders and screens keep a rhythm, and dust has none."""

from typing import Any, NamedTuple

import numpy as np

from unspeckle._clean.views import NEIGHBOURS, TRAITS, log_of
from unspeckle._compiled.instructions import at, wide
from unspeckle._compiled.jit import inline, kernel, subroutine
from unspeckle.arrays import Array

# More are sought than described, to see whether the rhythm goes on.
SOUGHT = 2 * NEIGHBOURS
# Lengths are in half pixels, so that a blob's middle is a whole number. A cell's side is 2**_CELL.
_CELL, _REACH = 5, 512


class Register(NamedTuple):
    """The candidates, sorted into cells."""

    # [light, row, column]: the cell's first entry. Each row ends with an empty cell.
    starts: Array
    # Rows of: x, y, area, and the row in the table.
    entries: Array


def register_specks(specks: Array, height: int, width: int) -> Register:
    starts = np.zeros((2, (2 * height >> _CELL) + 1, (2 * width >> _CELL) + 2), np.int32)
    register = Register(starts, np.empty((len(specks), 4), np.int32))
    _sort(specks, register, starts.reshape(-1))
    return register


@inline
def _middle(speck: Any) -> tuple[int, int]:
    return 2 * wide(speck["x"]) + wide(speck["width"]), 2 * wide(speck["y"]) + wide(speck["height"])


@kernel
def _sort(specks: Array, register: Register, flat_starts: Array) -> None:
    for speck in specks:
        x, y = _middle(speck)
        register.starts[at(speck["light"]), y >> _CELL, x >> _CELL] += 1
    for cell in range(1, len(flat_starts)):
        flat_starts[cell] += flat_starts[cell - 1]
    for row in range(len(specks)):
        x, y = _middle(specks[row])
        home = at(specks[row]["light"]), y >> _CELL, x >> _CELL
        register.starts[home] -= 1
        entry = register.entries[register.starts[home]]
        entry[0], entry[1], entry[2], entry[3] = x, y, specks[row]["area"], row


@inline
def _find_nearest(register: Register, speck: Any, own: int, keys: Array) -> int:
    """List each as 2**32 times its squared distance plus its row, in order, and return their number."""
    (x, y), area, starts = _middle(speck), wide(speck["area"]), register.starts[at(speck["light"])]
    entries, reach, count = register.entries, 1 << _CELL, 0
    while count < SOUGHT and reach <= _REACH:
        count = 0
        left, right = max(x - reach, 0) >> _CELL, min((x + reach >> _CELL) + 1, starts.shape[1] - 1)
        for band in range(max(y - reach, 0) >> _CELL, min((y + reach >> _CELL) + 1, len(starts))):
            for entry in range(at(starts[at(band), at(left)]), at(starts[at(band), at(right)])):
                square = (wide(entries[entry, 0]) - x) ** 2 + (wide(entries[entry, 1]) - y) ** 2
                other, row = wide(entries[entry, 2]), wide(entries[entry, 3])
                if (square <= reach**2) & (other <= 3 * area + 1) & (area <= 3 * other + 1) & (row != own):
                    key, place = square << 32 | row, count
                    while place and keys[at(place - 1)] > key:
                        keys[at(place)] = keys[at(place - 1)]
                        place -= 1
                    keys[at(place)], count = key, min(count + 1, SOUGHT)
        reach *= 2
    return count


@subroutine
def describe_neighbours(
    register: Register, specks: Array, verdicts: Array, own: int, scratch: Array, out: Array
) -> None:
    """Write the TRAITS of each, which no mirroring changes. `scratch` has 3 rows of SOUGHT + 1 numbers."""
    speck, keys, across, down = specks[own], scratch[0], scratch[1], scratch[2]
    count, (x, y) = _find_nearest(register, speck, own, keys), _middle(speck)
    for place in range(count):
        other_x, other_y = _middle(specks[at(keys[place] & 0xFFFFFFFF)])
        across[place], down[place] = other_x - x, other_y - y
    out[: NEIGHBOURS * TRAITS] = 0
    for place in range(min(count, NEIGHBOURS)):
        row, dx, dy = at(keys[place] & 0xFFFFFFFF), across[place], down[place]
        # In a rhythm there is another blob opposite this neighbour, or as far again beyond it.
        opposite = beyond = distance = abs(dx) + abs(dy)
        for third in range(count):
            opposite = min(opposite, abs(across[third] + dx) + abs(down[third] + dy))
            beyond = min(beyond, abs(across[third] - 2 * dx) + abs(down[third] - 2 * dy))
        other, traits = specks[row], out[TRAITS * place :]
        unlike = abs(other["width"] - speck["width"]) + abs(other["height"] - speck["height"])
        traits[0] = min(176 - 2 * log_of(distance), 127)
        for trait, miss in enumerate((abs(dx), abs(dy), opposite, beyond)):
            traits[1 + trait] = min(2 * (log_of(distance) - log_of(miss)), 127)
        traits[5] = 6 * (log_of(8 * wide(other["area"])) - log_of(8 * wide(speck["area"])))
        traits[6] = max(96 - 4 * log_of(unlike + (abs(wide(other["mean"]) - wide(speck["mean"])) >> 4)), 0)
        traits[7] = min(max(verdicts[row] >> 4, -127), 127)
