"""Where a JPEG file keeps its tables and scans (ITU-T T.81, annex B)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.source import take

_SEQUENTIAL, _PROGRESSIVE = (0xC0, 0xC1), 0xC2
HUFFMAN_TABLES, END, SCAN, _QUANTISATION_TABLES, _RESTART_INTERVAL = 0xC4, 0xD9, 0xDA, 0xDB, 0xDD
_JFIF, _ADOBE = 0xE0, 0xEE
# Not a stuffed byte, a fill byte or a restart, which are all part of a scan.
_MARKER = re.compile(rb"\xff[^\x00\x01\xff\xd0-\xd8]")
# Encoders write about ten. Each costs a pass over the picture, however short it is.
_MOST_SCANS = 100


class Segment(NamedTuple):
    marker: int
    # Of the marker, and of the byte after the body.
    start: int
    stop: int
    body: bytes


class Component(NamedTuple):
    name: int
    # Blocks in each coding unit.
    across: int
    down: int
    quantisation_slot: int


class HuffmanTable(NamedTuple):
    slot: int
    # How many codes there are of each length from 1 to 16.
    lengths: bytes
    symbols: bytes

    def __bytes__(self) -> bytes:
        return bytes([self.slot]) + self.lengths + self.symbols


class Scan(NamedTuple):
    components: list[int]
    # For each of those, the numbers of its DC and AC tables in `Structure.huffman_tables`.
    tables: list[tuple[int, int]]
    # The first and last coefficient, the lowest bit, and whether earlier scans gave the higher bits.
    first: int
    last: int
    low_bit: int
    refines: bool
    restart_interval: int
    # Of the coded data.
    start: int
    stop: int


@dataclass
class Structure:
    height: int = 0
    width: int = 0
    components: list[Component] = field(default_factory=list)
    # By component, in zigzag order.
    quantisation: dict[int, Array] = field(default_factory=dict)
    # In the order of the file, which may define a slot again for each scan.
    huffman_tables: list[HuffmanTable] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)

    @property
    def unit_shape(self) -> tuple[int, int]:
        """The height and width, in pixels, of a coding unit."""
        return (
            8 * max(each.down for each in self.components),
            8 * max(each.across for each in self.components),
        )

    @property
    def reach(self) -> int:
        """How far from a pixel its blocks extend. Decoders smooth subsampled colours one sample further."""
        side = max(self.unit_shape)
        return side - 1 + (side // 8 if side > 8 else 0)

    @property
    def adobe_transform(self) -> int | None:
        bodies = self._bodies(_ADOBE, b"Adobe")
        return next((body[11] for body in reversed(bodies) if len(body) > 11), None)

    @property
    def is_luma_and_chroma(self) -> bool:
        """As libjpeg decides it, since that decodes the pixels."""
        if len(self.components) != 3:
            return len(self.components) == 4 and bool(self.adobe_transform)
        if self._bodies(_JFIF, b"JFIF\0"):
            return True
        if self.adobe_transform is not None:
            return bool(self.adobe_transform)
        return bytes(each.name for each in self.components) != b"RGB"

    def _bodies(self, marker: int, prefix: bytes) -> list[bytes]:
        return [each.body for each in self.segments if each.marker == marker and each.body.startswith(prefix)]


def read_structure(data: bytes) -> Structure | None:
    """None for the rare codings: arithmetic, lossless, hierarchical, or without Huffman tables."""
    found = Structure(segments=list(_read_segments(data)))
    quantisation: dict[int, Array] = {}
    slots: dict[int, int] = {}
    progressive, interval = False, 0
    stops = [*(segment.start for segment in found.segments[1:]), len(data)]
    for segment, stop in zip(found.segments, stops, strict=True):
        if segment.marker in (*_SEQUENTIAL, _PROGRESSIVE):
            _read_frame(found, segment.body)
            progressive = segment.marker == _PROGRESSIVE
        elif segment.marker == _QUANTISATION_TABLES:
            quantisation.update(_read_quantisation(segment.body))
        elif segment.marker == HUFFMAN_TABLES:
            for table in read_huffman_tables(segment.body):
                slots[table.slot] = len(found.huffman_tables)
                found.huffman_tables.append(table)
        elif segment.marker == _RESTART_INTERVAL:
            interval = int.from_bytes(segment.body)
        elif segment.marker == SCAN:
            if not found.components or not slots or len(found.scans) == _MOST_SCANS:
                return None
            scan = _read_scan(found, segment, slots, progressive, interval, stop)
            for index in scan.components:
                found.quantisation.setdefault(index, quantisation[found.components[index].quantisation_slot])
            found.scans.append(scan)
    if not found.scans or len(found.quantisation) < len(found.components):
        raise DamagedError
    return found


def _read_segments(data: bytes) -> Iterator[Segment]:
    position = 2
    while match := _MARKER.search(data, position):
        marker, position = match[0][1], match.end()
        if marker == END:
            yield Segment(marker, match.start(), position, b"")
            return
        length = max(int.from_bytes(take(data, position, 2)), 2)
        yield Segment(marker, match.start(), position + length, take(data, position + 2, length - 2))
        position += length


def _read_frame(found: Structure, body: bytes) -> None:
    if found.components:
        raise DamagedError("it has two frame headers")
    found.height, found.width, count = struct.unpack_from(">HHB", body, 1)
    for name, sampling, slot in struct.iter_unpack("BBB", take(body, 6, 3 * count)):
        across, down = divmod(sampling, 16) if count > 1 else (1, 1)
        found.components.append(Component(name, across, down, slot))


def _read_quantisation(body: bytes) -> Iterator[tuple[int, Array]]:
    while body:
        size = 2 if body[0] >> 4 else 1
        yield body[0] & 15, np.frombuffer(take(body, 1, 64 * size), f">u{size}").astype(np.int64)
        body = body[1 + 64 * size :]


def read_huffman_tables(body: bytes) -> Iterator[HuffmanTable]:
    while body:
        lengths = take(body, 1, 16)
        yield HuffmanTable(body[0], lengths, take(body, 17, sum(lengths)))
        body = body[17 + sum(lengths) :]


def _read_scan(
    found: Structure, segment: Segment, slots: dict[int, int], progressive: bool, interval: int, stop: int
) -> Scan:
    count = segment.body[0]
    first, last, bits = take(segment.body, 1 + 2 * count, 3) if progressive else (0, 63, 0)
    if not count or not first <= last <= 63 or (first and count > 1) or bits & 15 > 13:
        raise DamagedError("a scan's header makes no sense")
    scan = Scan([], [], first, last, bits & 15, bits > 15, interval, segment.stop, stop)
    names: list[int | None] = [each.name for each in found.components]
    for name, choice in struct.iter_unpack("BB", take(segment.body, 1, 2 * count)):
        scan.components.append(names.index(name))
        names[names.index(name)] = None  # Some encoders give all components one name.
        # A progressive scan names tables that it does not use, and that need not exist.
        dc = slots[choice >> 4] if first == 0 and not scan.refines else 0
        scan.tables.append((dc, slots[16 + (choice & 15)] if last else 0))
    return scan
