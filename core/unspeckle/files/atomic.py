"""Write a file so that it appears whole or not at all."""

import os
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from unspeckle.files.errors import ImageError
from unspeckle.files.replacing import copy_attributes, take_place

_OPEN_FILES = Path("/proc/self/fd")
_unfinished: set[Path] = set()
# On Windows, replacing takes several steps, which an interruption must wait for.
_replacing = threading.RLock()


class Unchanged(Exception):
    """Raised inside `write_atomically` to leave the old file as it is."""


def check_writable(path: Path, *, replace: bool) -> None:
    if not os.path.lexists(path):
        return
    if not replace:
        raise ImageError(f"{path} exists; pass --overwrite to replace it")
    if path.exists() and not path.is_file():
        raise ImageError(f"{path} is not a regular file, and cannot be replaced")
    # Replacing a file takes only the folder's permission, but a read-only file is meant to stay.
    if path.exists() and not os.access(path, os.W_OK):
        raise ImageError(f"{path} is read-only")


@contextmanager
def write_atomically(
    path: Path, *, replace: bool, mode: int = 0o666, last_check: Callable[[], None] = lambda: None
) -> Iterator[IO[bytes]]:
    """A new file gets `mode`, less the umask. A replaced one keeps its attributes and its symlinks.

    `last_check` may raise to call it off, at the last moment before the file takes its name.
    """
    check_writable(path, replace=replace)
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".unspeckle-{os.urandom(8).hex()}.part")
    _unfinished.add(draft)
    try:
        with _open_draft(draft, 0o600 if target.exists() else mode) as stream:
            yield stream
        check_writable(path, replace=replace)
        if existed := target.exists():
            copy_attributes(target, draft)
        with _replacing:
            last_check()
            if existed:
                take_place(target, draft)
            else:
                draft.replace(target)
    except Unchanged:
        pass
    except OSError as error:
        if error.filename in (None, str(draft)) or error.filename2:
            raise OSError(error.errno, error.strerror or str(error), str(path)) from error
        raise
    finally:
        _discard(draft)


def discard_unfinished() -> None:
    """For a process that is about to end without waiting for its threads."""
    _replacing.acquire()
    for draft in _unfinished.copy():
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _unfinished.discard(draft)


@contextmanager
def _open_draft(draft: Path, mode: int) -> Iterator[IO[bytes]]:
    """Where the system can, the file has no name until it is whole, so that even a kill leaves nothing."""
    nameless = None
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            nameless = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    with open(draft, "xb", opener=lambda name, flags: nameless or os.open(name, flags, mode)) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        if nameless:
            # Only with a directory descriptor does Python call linkat, which follows this link.
            os.link(_OPEN_FILES / str(nameless), draft, src_dir_fd=nameless)


def mode_like(source: Path | bytes) -> int:
    """The mode for a new file made from `source`: a private scan gives a private result."""
    if isinstance(source, bytes) or not source.is_file():
        return 0o666
    return stat.S_IMODE(source.stat().st_mode) & 0o666 | 0o600
