"""A JPEG file's quantised coefficients: out of its scans, and back into a copy of the file."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats import jpeg_huffman as huffman
from unspeckle.files.formats.jpeg_coding import SPARE_BYTES, Band, Output, Route, read_blocks, write_blocks
from unspeckle.files.formats.jpeg_structure import (
    END,
    HUFFMAN_TABLES,
    SCAN,
    HuffmanTable,
    Scan,
    Structure,
    read_huffman_tables,
)
from unspeckle.files.formats.tiff_directory import read_directories

_RESTART = re.compile(rb"\xff([\xd0-\xd7])")
_ATTACHED_PICTURES, _ATTACHED_PREFIX, _ATTACHED_ENTRIES = 0xE2, b"MPF\0", 0xB002


class Coefficients:
    def __init__(self, data: bytes, structure: Structure) -> None:
        self.data, self.structure = data, structure
        unit_height, unit_width = structure.unit_shape
        self.rows, self.columns = -(-structure.height // unit_height), -(-structure.width // unit_width)
        # For each component, the numbers of its blocks as they lie in the picture.
        self.grids: list[Array] = []
        count = 0
        for each in structure.components:
            shape = self.rows * each.down, self.columns * each.across
            self.grids.append(np.arange(count, count := count + shape[0] * shape[1]).reshape(shape))
        # In zigzag order.
        self.blocks = np.zeros((count, 64), np.int16)
        for scan in structure.scans:
            self._read(scan)

    def _route(self, scan: Scan) -> tuple[Route, int]:
        """With the number of its intervals."""
        structure, parts, members = self.structure, [], []
        for place, (index, tables) in enumerate(zip(scan.components, scan.tables, strict=True)):
            _, across, down, _ = structure.components[index]
            if len(scan.components) == 1:
                # Alone, a component has no blocks that only fill up a coding unit.
                unit_height, unit_width = structure.unit_shape
                rows = -(-structure.height * down // unit_height)
                columns = -(-structure.width * across // unit_width)
                parts.append(self.grids[index][:rows, :columns].reshape(-1, 1))
            else:
                by_unit = self.grids[index].reshape(self.rows, down, self.columns, across).swapaxes(1, 2)
                parts.append(by_unit.reshape(-1, down * across))
            members += [(place, *tables)] * parts[-1].shape[1]
        units = np.ascontiguousarray(np.hstack(parts))
        interval = scan.restart_interval or len(units)
        return Route(units, np.array(members), interval), -(-len(units) // interval)

    def _read(self, scan: Scan) -> None:
        route, intervals = self._route(scan)
        split = _RESTART.split(self.data[scan.start : scan.stop])
        if b"".join(split[1::2][: intervals - 1]) != bytes(map(_restart_marker, range(intervals - 1))):
            raise DamagedError("its restart markers are out of step")
        pieces = [piece.rstrip(b"\xff").replace(b"\xff\0", b"\xff") for piece in split[::2][:intervals]]
        ends = np.cumsum([len(piece) for piece in pieces])
        data = np.frombuffer(b"".join([*pieces, bytes(SPARE_BYTES)]), np.uint8)
        used, renumbered = np.unique(route.members[:, 1:], return_inverse=True)
        route.members[:, 1:] = renumbered
        lookups = np.array([huffman.for_reading(self.structure.huffman_tables[each]) for each in used])
        if not read_blocks(data, ends, route, _band(scan), lookups, _dc_values(scan), self.blocks):
            raise DamagedError("its coded pixels break off")

    def _write(self, scan: Scan, out: Output) -> Array:
        route, intervals = self._route(scan)
        ends = np.empty(intervals, np.int64)
        write_blocks(self.blocks, route, _band(scan), _dc_values(scan), out, ends)
        return ends

    def to_file(self) -> bytes:
        """The same segments and scans. A Huffman table changes only if it lacks a code that is now needed."""
        structure = self.structure
        counts = np.zeros((len(structure.huffman_tables), 256), np.int64)
        trial = Output(counts, np.zeros_like(counts), np.empty(0, np.uint8))
        uncoded = max(self._write(scan, trial)[-1] for scan in structure.scans)
        tables = list(map(huffman.fitted_to, structure.huffman_tables, counts))
        room = uncoded + 3 * counts.sum() + SPARE_BYTES
        codes = np.array([huffman.for_writing(table) for table in tables])
        scans = (
            self._coded(scan, Output(counts, codes, np.zeros(room, np.uint8))) for scan in structure.scans
        )
        return self._assemble(iter(tables), scans)

    def _coded(self, scan: Scan, out: Output) -> bytes:
        pieces = []
        for number, (start, stop) in enumerate(pairwise([0, *self._write(scan, out).tolist()])):
            stuffed = out.data[start:stop].tobytes().replace(b"\xff", b"\xff\0")
            pieces += [stuffed, bytes([0xFF, _restart_marker(number)])]
        return b"".join(pieces[:-1])

    def _assemble(self, tables: Iterator[HuffmanTable], scans: Iterator[bytes]) -> bytes:
        file = bytearray(self.data[:2])
        attached = None
        for marker, start, stop, body in self.structure.segments:
            if marker == HUFFMAN_TABLES:
                body = b"".join(bytes(next(tables)) for _ in read_huffman_tables(body))
                file += bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body
            elif marker != END:
                file += self.data[start:stop]
            if marker == SCAN:
                file += next(scans)
            elif marker == _ATTACHED_PICTURES and body.startswith(_ATTACHED_PREFIX):
                attached = body.removeprefix(_ATTACHED_PREFIX), len(file) - stop
        end = stop if marker == END else len(self.data)
        trailer = self.data[end:]
        if trailer.strip(b"\0\r\n "):
            # Cameras point to what they append by its place in the file. Fill bytes keep it there.
            file += b"\xff" * (end - 2 - len(file))
        file += bytes([0xFF, END])
        if attached and trailer:
            index, moved = attached
            file = file.replace(index, _shifted(index, len(file) - end, moved), 1)
        return bytes(file) + trailer


def _shifted(index: bytes, growth: int, moved: int) -> bytes:
    """The index of attached pictures (CIPA DC-007), after the first has grown. Offsets start at the index."""
    if not growth and not moved:
        return index
    directory = next(read_directories(index, strict=False))
    old = directory.raw(_ATTACHED_ENTRIES)
    entries = np.frombuffer(old, directory.dialect.order + "i4").reshape(-1, 4).copy()
    entries[:1, 1] += growth
    entries[1:, 2] += growth - moved
    return index.replace(old, entries.tobytes(), 1)


def _restart_marker(number: int) -> int:
    return 0xD0 + number % 8


def _band(scan: Scan) -> Band:
    return Band(scan.first, scan.last, scan.low_bit, scan.refines)


def _dc_values(scan: Scan) -> Array:
    return np.empty(len(scan.components), np.int64)
