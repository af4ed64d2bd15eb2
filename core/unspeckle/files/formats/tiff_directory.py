"""TIFF's directories of tags, which EXIF uses too, read and written without interpreting them.

The imaging libraries retype or drop the tags they do not know, and cannot copy nested directories.
"""

import io
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import chain
from typing import IO, NamedTuple

from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.source import Data, take


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    DESCRIPTION = 270
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES = 277
    ROWS_PER_STRIP = 278
    STRIP_SIZES = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR = 284
    T4_OPTIONS = 292
    T6_OPTIONS = 293
    RESOLUTION_UNIT = 296
    PREDICTOR = 317
    COLOUR_MAP = 320
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_SIZES = 325
    SUB_DIRECTORIES = 330
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    JPEG_OFFSET = 513
    JPEG_SIZE = 514
    XMP = 700
    DEPTH = 32997
    METAMORPH_PLANES = 33629
    EXIF = 34665
    ICC = 34675
    GEO_KEYS = 34735
    GPS = 34853
    PHOTOSHOP_LAYERS = 37724
    INTEROPERABILITY = 40965
    NO_DATA = 42113
    CONTENT_CREDENTIALS = 52545


BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, IFD, LONG8, IFD8 = 1, 2, 3, 4, 5, 7, 13, 16, 18
# For each field type, one value as `struct` spells it.
_FIELD_TYPES = dict(enumerate("B B H I II b B h i ii f d I".split(), 1)) | {16: "Q", 17: "q", 18: "Q"}  # noqa: SIM905
_POINTERS = {Tag.SUB_DIRECTORIES, Tag.EXIF, Tag.GPS, Tag.INTEROPERABILITY}
_BLOCK_SIZES: dict[int, int] = {
    Tag.STRIP_OFFSETS: Tag.STRIP_SIZES,
    Tag.TILE_OFFSETS: Tag.TILE_SIZES,
    Tag.JPEG_OFFSET: Tag.JPEG_SIZE,
}
_DEEPEST_NESTING = 3


class Dialect(NamedTuple):
    order: str = "<"
    big: bool = False

    @property
    def offset(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "I"))

    @property
    def entry_count(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "H"))

    @property
    def entry(self) -> struct.Struct:
        return struct.Struct(self.order + ("HHQ8s" if self.big else "HHI4s"))

    @property
    def signature(self) -> bytes:
        version = struct.pack(self.order + "HHH", 43, 8, 0) if self.big else struct.pack(self.order + "H", 42)
        return (b"II" if self.order == "<" else b"MM") + version


class Field(NamedTuple):
    type: int
    raw: bytes


class Span(NamedTuple):
    """A stretch of a file."""

    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


@dataclass
class Directory:
    dialect: Dialect
    fields: dict[int, Field] = field(default_factory=dict)
    # What pointer tags point to: other directories, or strips, tiles and embedded JPEG streams.
    children: dict[int, list["Directory"]] = field(default_factory=dict)
    blocks: dict[int, list[bytes]] = field(default_factory=dict)
    # Tags that lead nowhere, as some programs leave them.
    unreadable: list[int] = field(default_factory=list)
    # Where it was read: the table, then the values outside it; and the blocks.
    own: list[Span] = field(default_factory=list)
    places: dict[int, list[Span]] = field(default_factory=dict)

    def family(self) -> Iterator["Directory"]:
        """This one and all that are nested in it."""
        yield self
        for children in self.children.values():
            for child in children:
                yield from child.family()

    def with_blocks(self, data: Data, shift: int = 0) -> "Directory":
        """A copy that holds the blocks at its `places`, or that many bytes further on."""
        # Equal tiles may be stored once.
        read = {span: take(data, span.start + shift, span.size) for span in set(chain(*self.places.values()))}
        return replace(
            self,
            fields=dict(self.fields),
            children={
                tag: [each.with_blocks(data) for each in nested] for tag, nested in self.children.items()
            },
            blocks={tag: [read[span] for span in spans] for tag, spans in self.places.items()},
        )

    def numbers(self, tag: int) -> list[int]:
        """A rational gives two."""
        if tag not in self.fields:
            return []
        type, raw = self.fields[tag]
        code = _FIELD_TYPES[type][0]
        return list(
            struct.unpack(f"{self.dialect.order}{len(raw) // struct.calcsize('=' + code)}{code}", raw)
        )

    def number(self, tag: int, default: int = 0) -> int:
        return next(iter(self.numbers(tag)), default)

    def raw(self, tag: int) -> bytes:
        return self.fields[tag].raw if tag in self.fields else b""

    def dpi(self) -> tuple[float, float] | None:
        across, down = self.numbers(Tag.X_RESOLUTION), self.numbers(Tag.Y_RESOLUTION)
        per_inch = {2: 1, 3: 2.54}.get(self.number(Tag.RESOLUTION_UNIT, 2))
        if per_inch and len(across) == len(down) == 2 and all(across + down):
            return per_inch * across[0] / across[1], per_inch * down[0] / down[1]
        return None

    def put(self, tag: int, type: int, numbers: Sequence[int]) -> None:
        layout = f"{self.dialect.order}{len(numbers)}{_FIELD_TYPES[type][0]}"
        self.fields[tag] = Field(type, struct.pack(layout, *numbers))

    def remove(self, *tags: int) -> None:
        for tag in tags:
            self.fields.pop(tag, None)
            self.children.pop(tag, None)
            self.blocks.pop(tag, None)

    def only(self, tags: Iterable[int]) -> "Directory":
        part = Directory(self.dialect, dict(self.fields), dict(self.children), dict(self.blocks))
        part.remove(*self.fields.keys() - set(tags))
        return part


def read_directories(data: Data, *, blocks: bool = True, strict: bool = True) -> Iterator[Directory]:
    """The main chain. Unless `strict`, a tag whose value lies outside the data is passed over."""
    order = "<" if data[:2] == b"II" else ">"
    dialect = Dialect(order, big=b"+" in data[2:4])
    (offset,) = dialect.offset.unpack(take(data, len(dialect.signature), dialect.offset.size))
    for directory in _read_chain(data, dialect, offset, set(), strict, depth=0):
        yield directory.with_blocks(data) if blocks else directory


def _read_chain(
    data: Data, dialect: Dialect, offset: int, seen: set[int], strict: bool, depth: int
) -> Iterator[Directory]:
    while offset and offset not in seen:
        seen.add(offset)
        directory, offset = _read_fields(data, dialect, offset, strict)
        for tag, size_tag in _BLOCK_SIZES.items():
            if tag == Tag.JPEG_OFFSET and size_tag not in directory.fields:
                continue
            starts, sizes = directory.numbers(tag), directory.numbers(size_tag)
            if len(sizes) < len(starts):
                raise DamagedError("the sizes of its strips or tiles are missing")
            places = list(map(Span, starts, sizes))
            if any(span.end > len(data) for span in places):
                raise DamagedError
            if sum(span.size for span in set(places)) > 2 * len(data):
                raise DamagedError("its strips or tiles lie on top of each other")
            if places:
                directory.places[tag] = places
        for tag, (type, _) in list(directory.fields.items()):
            if tag in _POINTERS or type in (IFD, IFD8):
                _read_children(data, directory, tag, depth)
        yield directory


def _read_children(data: Data, parent: Directory, tag: int, depth: int) -> None:
    children: list[Directory] = []
    seen: set[int] = set()
    try:
        for offset in parent.numbers(tag) if depth < _DEEPEST_NESTING else ():
            for child in _read_chain(data, parent.dialect, offset, seen, False, depth + 1):
                children.append(child)
                if tag != Tag.SUB_DIRECTORIES:  # EXIF directories often end in a stray pointer.
                    break
    except ValueError:
        children = []
    if children:
        parent.children[tag] = children
    else:
        parent.remove(tag)
        parent.unreadable.append(tag)


def _read_fields(data: Data, dialect: Dialect, offset: int, strict: bool) -> tuple[Directory, int]:
    directory = Directory(dialect)
    (count,) = dialect.entry_count.unpack(take(data, offset, dialect.entry_count.size))
    table_size = dialect.entry_count.size + count * dialect.entry.size + dialect.offset.size
    directory.own.append(Span(offset, min(table_size, len(data) - offset)))
    offset += dialect.entry_count.size
    entries = take(data, offset, count * dialect.entry.size)
    for tag, type, length, value in dialect.entry.iter_unpack(entries):
        size = length * struct.calcsize("=" + _FIELD_TYPES.get(type, ""))
        (start,) = dialect.offset.unpack(value)
        if type not in _FIELD_TYPES or (size > len(value) and start + size > len(data) and not strict):
            directory.unreadable.append(tag)
        elif size <= len(value):
            directory.fields[tag] = Field(type, value[:size])
        else:
            directory.fields[tag] = Field(type, take(data, start, size))
            directory.own.append(Span(start, size))
    offset += len(entries)
    if not strict and offset + dialect.offset.size > len(data):
        return directory, 0
    (following,) = dialect.offset.unpack(take(data, offset, dialect.offset.size))
    return directory, following


def write_directories(stream: IO[bytes], directories: Iterable[Directory]) -> None:
    """All pixel data comes first, so that no page need be held until the last is ready."""
    placed = []
    for directory in directories:
        if not stream.tell():
            stream.write(directory.dialect.signature + directory.dialect.offset.pack(0))
        placed.append(_write_blocks(stream, directory))
    dialect = placed[0].dialect
    link = len(dialect.signature)
    for directory in placed:
        offset = _write_fields(stream, directory)
        end = stream.tell()
        stream.seek(link)
        stream.write(dialect.offset.pack(offset))
        stream.seek(end)
        link = end - dialect.offset.size


def to_bytes(directory: Directory) -> bytes:
    stream = io.BytesIO()
    write_directories(stream, [directory])
    return stream.getvalue()


def _write_blocks(stream: IO[bytes], directory: Directory) -> Directory:
    placed = Directory(directory.dialect, dict(directory.fields), directory.children)
    type = LONG8 if directory.dialect.big else LONG
    for tag, blocks in directory.blocks.items():
        starts = [_append(stream, block, placed.dialect, align=False) if block else 0 for block in blocks]
        placed.put(tag, type, starts)
        placed.put(_BLOCK_SIZES[tag], type, [len(block) for block in blocks])
    return placed


def _write_fields(stream: IO[bytes], directory: Directory) -> int:
    dialect = directory.dialect
    for tag, children in directory.children.items():
        offsets = [_write_fields(stream, _write_blocks(stream, child)) for child in children]
        was_typed = directory.fields[tag].type in (IFD, IFD8)
        directory.put(tag, IFD8 if dialect.big else IFD if was_typed else LONG, offsets)
    table = dialect.entry_count.pack(len(directory.fields))
    for tag, (type, raw) in sorted(directory.fields.items()):
        value = raw if len(raw) <= dialect.offset.size else dialect.offset.pack(_append(stream, raw, dialect))
        table += dialect.entry.pack(tag, type, len(raw) // struct.calcsize("=" + _FIELD_TYPES[type]), value)
    return _append(stream, table + dialect.offset.pack(0), dialect)


def _append(stream: IO[bytes], raw: bytes, dialect: Dialect, align: bool = True) -> int:
    if align and stream.tell() % 2:
        stream.write(b"\0")
    offset = stream.tell()
    if not dialect.big and offset + len(raw) >= 2**32:
        raise ImageError("the result passes TIFF's limit of 4 GB; split the file or make it a BigTIFF")
    stream.write(raw)
    return offset
