"""Answers a GIMP host over standard input and output: `python -I -m unspeckle.worker.worker`."""

import gc
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from unspeckle_hosts import wire

# How long work may go on once the input has ended, which means that the host has gone.
GRACE_SECONDS = 0.5
# The most that Linux allows by default. With its usual 64 KB, a page takes thousands of turns.
PIPE_BYTES = 1 << 20

Message = tuple[dict[str, Any], bytes]


class Connection:
    """Reads on a thread of its own, so that a cancelled host is noticed even in the middle of a filter."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._replies = replies
        self._writing = threading.Lock()
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()
        threading.Thread(target=self._read, args=[requests], daemon=True).start()

    def receive(self) -> Message | None:
        """The next request, or None after the last."""
        return self._inbox.get()

    def send(self, header: dict[str, Any], parts: Sequence[memoryview] = ()) -> None:
        with self._writing:
            wire.write_message(self._replies, header, *parts)

    def _read(self, requests: BinaryIO) -> NoReturn:
        status = 2
        try:
            while True:
                self._inbox.put(wire.read_message(requests))
        except EOFError:
            status = 0
            self._inbox.put(None)
            time.sleep(GRACE_SECONDS)
        except wire.WireError as error:
            self.send({"error": f"Unspeckle's worker cannot read the request: {error}."})
        finally:
            os._exit(status)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the host's pipes off standard input and output, where libraries would get at them.

    What one prints would land among the replies. And NumPy's OpenBLAS peeks at standard input as it loads,
    which on Windows waits for as long as another thread is reading it.
    """
    pipes = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if sys.platform == "linux":
        import fcntl

        for pipe in pipes:
            with suppress(OSError):  # It only saves time.
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return pipes


def main() -> NoReturn:
    connection = Connection(*take_pipes())
    # Start-up makes many objects and no garbage, and later arrays are freed by their reference counts.
    gc.set_threshold(500_000)

    from unspeckle.worker.session import Session  # Only now, so that pixels arrive while NumPy loads.

    session = Session()
    while request := connection.receive():
        if reply := session.answer(*request):
            connection.send(*reply)
    os._exit(0)


if __name__ == "__main__":
    main()
