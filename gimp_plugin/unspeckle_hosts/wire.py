"""The messages between a GIMP host and the worker. Runs on Python 2.7 and 3.

A message is a fixed prefix (a mark and two lengths), a header (a JSON object) and a payload (raw samples).
"""

import json
import struct

MYPY = False
if MYPY:
    from typing import IO, Any

MARK = b"USP1"
PREFIX = struct.Struct("<4sIQ")
MAX_HEADER = 1 << 16
# The most pixels that the filters take, at four 64-bit samples each.
MAX_PAYLOAD = (1 << 31) * 32
# A length is only a claim, so memory is taken in pieces as the bytes arrive. Joining them is a copy.
PIECE = 1 << 30


class WireError(Exception):
    """The stream does not hold a message, so nothing after this point can be trusted."""


def write_message(stream, header, *parts):
    # type: (IO[bytes], dict[str, Any], *bytes | memoryview) -> None
    """Write one message, whose payload is `parts` end to end."""
    text = json.dumps(header).encode("ascii")
    stream.write(PREFIX.pack(MARK, len(text), sum(map(len, parts))) + text)
    for part in parts:
        stream.write(part)
    stream.flush()


def read_message(stream):
    # type: (IO[bytes]) -> tuple[dict[str, Any], bytes]
    """Return the next header and payload. Raises EOFError if the stream ends between messages."""
    first = stream.read(1)
    if not first:
        raise EOFError
    mark, header_size, payload_size = PREFIX.unpack(first + _read_exactly(stream, PREFIX.size - 1))
    if mark != MARK:
        raise WireError("not a message of this version of Unspeckle")
    if header_size > MAX_HEADER or payload_size > MAX_PAYLOAD:
        raise WireError("the message is too long")
    try:
        header = json.loads(_read_exactly(stream, header_size).decode("utf-8"))
    except (ValueError, RuntimeError):  # RuntimeError: nested too deeply.
        header = None
    if not isinstance(header, dict):
        raise WireError("the message's header is not a JSON object")
    return header, _read_exactly(stream, payload_size)


def _read_exactly(stream, size):
    # type: (IO[bytes], int) -> bytes
    pieces = []
    while size:
        pieces.append(stream.read(min(size, PIECE)))
        if not pieces[-1]:
            raise WireError("the message is cut short")
        size -= len(pieces[-1])
    return b"".join(pieces)
