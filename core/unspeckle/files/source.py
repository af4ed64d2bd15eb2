"""An input file's bytes, read on demand, while other programs may be writing to it."""

import os
import stat
import threading
from pathlib import Path
from typing import IO, TypeAlias

from unspeckle.files.errors import DamagedError, ImageError


class FileBytes:
    """Sliced like `bytes`, so that a long book is never in memory whole.

    A memory map would do the same, but kills the process when another program shortens the file.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        # Seekable, for libraries that take a file. They must hold `lock` while others may be slicing.
        self.stream = stream
        self.lock = threading.Lock()
        self._size = stream.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(self._size)
        with self.lock:
            self.stream.seek(start)
            found = self.stream.read(max(stop - start, 0))
        if len(found) < stop - start:
            raise DamagedError
        return found


Data: TypeAlias = bytes | FileBytes


def take(data: Data, start: int, size: int) -> bytes:
    """Exactly `size` bytes; a plain slice would quietly give fewer."""
    if start < 0 or size < 0 or start + size > len(data):
        raise DamagedError
    return data[start : start + size]


class SourceWatch:
    """Tells whether a file has been saved anew since this was made."""

    def __init__(self, source: Path | bytes) -> None:
        self._watched = None
        if isinstance(source, Path) and stat.S_ISREG((status := source.stat()).st_mode):
            self._watched = source, status

    def check(self, *, strictly: bool = False) -> None:
        """`strictly` also sees a save that restored the file's date, at the price of a rare false alarm."""
        if self._watched is None:
            return
        path, old = self._watched
        new = path.stat()
        saved = (new.st_ino, new.st_size, new.st_mtime_ns) != (old.st_ino, old.st_size, old.st_mtime_ns)
        # Replacing another hard link of the file touches it too.
        touched = new.st_ctime_ns != old.st_ctime_ns and new.st_nlink == old.st_nlink
        if saved or (strictly and touched):
            raise ImageError("another program changed the file meanwhile; no result was written")
