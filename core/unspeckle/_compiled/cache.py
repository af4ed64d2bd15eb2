"""Numba's disk cache, changed to suit the kernels."""

import contextlib
import functools
import pickle
import sys
import zlib
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, config, serialize

# The shortcuts of start-up rest on what Numba's loader needs, which it does not promise to keep.
_SHORTCUTS_ARE_TESTED = tuple(map(int, numba.__version__.split(".")[:2])) <= (0, 68)


@functools.cache
def _stamp_of_sources(folder: Path) -> int:
    """A kernel inlines only from its own folder and from this one."""
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return zlib.crc32(b"".join([numba.__version__.encode(), *map(Path.read_bytes, sources)]))


@functools.cache
def _announce_compiling() -> None:
    # Standard error may be missing, closed or broken.
    with contextlib.suppress(AttributeError, ValueError, OSError):
        if sys.stderr.isatty():
            print("unspeckle: compiling the filters, which takes a while but is done once", file=sys.stderr)


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, where nothing is writable: use what was compiled at installation."""

    def ensure_cache_path(self) -> None:
        pass


class _Storage(caching.CompileResultCacheImpl):
    """Keeps a checksum with the machine code, since loading damaged or stale code would crash."""

    _locator_classes = [*caching.CacheImpl._locator_classes, _ReadOnlyLocator]  # noqa: RUF012
    stamp: int

    def reduce(self, cres: Any) -> Any:
        parts = super().reduce(cres)
        # The last part names the Numba modules whose code was inlined. Loading would import them all,
        # though only code that works on Python objects has any use for them.
        data = serialize.dumps((*parts[:-1], ()) if _SHORTCUTS_ARE_TESTED else parts)
        return data, zlib.crc32(data, self.stamp)

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        data, checksum = payload
        intact = zlib.crc32(data, self.stamp) == checksum
        return super().rebuild(target_context, pickle.loads(data)) if intact else None

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        checked = "checked-" if vars(config)["BOUNDSCHECK"] else ""
        return f"{checked}{super().get_filename_base(fullname, abiflags)}"


class KernelCache(caching.FunctionCache):
    """Notices an edit to any kernel file, survives damage and an unwritable disk, and loads quickly."""

    _impl_class = _Storage

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba stamps only the function's own file, but kernels inline each other across files.
        stamp = _stamp_of_sources(Path(function.__code__.co_filename).parent)
        self._cache_file._source_stamp = self._impl.stamp = stamp

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first set up its whole compiler and allocator, which nearly doubles start-up.
        # Finished kernels that allocate nothing need neither.
        load = self._load_overload if _SHORTCUTS_ARE_TESTED else super().load_overload
        try:
            loaded = load(sig, target_context)
        except Exception:  # Unpickling a damaged file may raise anything.
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        # Saving reads the index again, which stays damaged where it cannot be rewritten.
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)
