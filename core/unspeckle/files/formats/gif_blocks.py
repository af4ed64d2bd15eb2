"""GIF's blocks, and the indices in a frame."""

import struct
from typing import NamedTuple

import numpy as np
from PIL import Image

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.samples import index_bits
from unspeckle.files.source import Data, take

CONTROL, COMMENT, APPLICATION = b"!\xf9", b"!\xfe", b"!\xff"
_HAS_TABLE, _INTERLACED = 0x80, 0x40
_DESCRIPTOR = struct.Struct("<xHHHHB")


class GifFrame(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    # (N, 3): its own colours, or None for the file's.
    table: Array | None = None
    interlaced: bool = False
    # In hundredths of a second.
    delay: int = 0
    disposal: int = 0
    transparent: int | None = None
    # The blocks before it, such as comments, as they stand in the file.
    extensions: tuple[bytes, ...] = ()
    # The LZW code size, and the sub-blocks.
    stream: bytes = b""

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


class Gif(NamedTuple):
    width: int
    height: int
    table: Array | None
    # Up to the end of the file's colour table, and from the end of the last frame.
    head: bytes
    tail: bytes
    frames: list[GifFrame]


def read_gif(data: Data) -> Gif:
    width, height, flags = struct.unpack("<HHB", take(data, 6, 5))
    table, position = _read_table(data, 13, flags)
    head = data[:position]
    frames: list[GifFrame] = []
    extensions: list[bytes] = []
    control = bytes(4)
    while (introducer := data[position : position + 1]) != b";":
        if not introducer:
            if len(frames) == 1 and not frames[0].delay:  # A whole still picture, less the closing byte.
                break
            raise DamagedError
        if introducer == b"!":
            end = _skip_sub_blocks(data, position + 2)
            if data[position : position + 2] == CONTROL:
                control = take(data, position + 3, 4)
            else:
                extensions.append(data[position:end])
        elif introducer == b",":
            *place, flags = _DESCRIPTOR.unpack(take(data, position, _DESCRIPTOR.size))
            own_table, start = _read_table(data, position + _DESCRIPTOR.size, flags)
            end = _skip_sub_blocks(data, start + 1)
            options, delay, index = struct.unpack("<BHB", control)
            frames.append(
                GifFrame(*place)._replace(
                    table=own_table,
                    interlaced=bool(flags & _INTERLACED),
                    delay=delay,
                    disposal=options >> 2 & 7,
                    transparent=index if options & 1 else None,
                    extensions=tuple(extensions),
                    stream=data[start:end],
                )
            )
            extensions, control = [], bytes(4)
        elif introducer == b"\0":  # Some writers leave a spare terminator.
            end = position + 1
        else:
            raise DamagedError("it has a block of no known kind")
        position = end
    if not frames:
        raise DamagedError("it has no picture")
    return Gif(width, height, table, head, b"".join(extensions) + (data[position:] or b";"), frames)


def _read_table(data: Data, position: int, flags: int) -> tuple[Array | None, int]:
    if not flags & _HAS_TABLE:
        return None, position
    size = 6 << (flags & 7)
    return np.frombuffer(take(data, position, size), np.uint8).reshape(-1, 3), position + size


def _skip_sub_blocks(data: Data, position: int) -> int:
    while size := take(data, position, 1)[0]:
        position += 1 + size
    return position + 1


def extension_body(extension: bytes) -> bytes:
    position, parts = 2, []
    while size := extension[position]:
        parts.append(extension[position + 1 : position + 1 + size])
        position += 1 + size
    return b"".join(parts)


def pack_extension(label: bytes, *parts: bytes) -> bytes:
    blocks = (part[start : start + 255] for part in parts for start in range(0, len(part), 255))
    return label + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def _pack_table(table: Array | None) -> tuple[int, bytes]:
    if table is None:
        return 0, b""
    bits = index_bits(table, tuple(range(1, 9)))
    return _HAS_TABLE | bits - 1, table.tobytes().ljust(3 << bits, b"\0")


def pack_head(width: int, height: int, table: Array | None) -> bytes:
    flags, colours = _pack_table(table)
    return struct.pack("<6sHHB2x", b"GIF89a", width, height, flags | 0x70) + colours


def decode_indices(frame: GifFrame) -> Array:
    size, code_size = (frame.width, frame.height), frame.stream[0]
    return np.asarray(Image.frombytes("P", size, frame.stream[1:], "gif", code_size, frame.interlaced, -1))


def pack_frame(frame: GifFrame, indices: Array) -> bytes:
    parts = list(frame.extensions)
    if frame.delay or frame.disposal or frame.transparent is not None:
        options = frame.disposal << 2 | (frame.transparent is not None)
        parts.append(
            pack_extension(CONTROL, struct.pack("<BHB", options, frame.delay, frame.transparent or 0))
        )
    flags, colours = _pack_table(frame.table)
    descriptor = _DESCRIPTOR.pack(*frame[:4], flags | _INTERLACED * frame.interlaced)
    image = Image.frombytes("P", (frame.width, frame.height), indices.tobytes())
    stream = image.tobytes("gif", "P", 8, frame.interlaced)
    return b"".join((*parts, b",", descriptor[1:], colours, b"\x08", stream, b"\0"))
