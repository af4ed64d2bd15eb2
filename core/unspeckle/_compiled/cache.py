"""Numba's disk cache, changed to suit the kernels.

It builds on classes that Numba does not promise to keep, so pyproject.toml caps Numba's version.
"""

import contextlib
import functools
import zlib
from pathlib import Path
from typing import Any

from numba.core import caching, config


@functools.cache
def _stamp_of_sources(folder: Path) -> list[int]:
    """A kernel inlines only from its own folder and from this one."""
    sources = {*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}
    return [zlib.crc32(source.read_bytes()) for source in sorted(sources)]


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, where nothing is writable: use what was compiled at installation."""

    def ensure_cache_path(self) -> None:
        pass


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CacheImpl._locator_classes, _ReadOnlyLocator]  # noqa: RUF012

    def reduce(self, cres: Any) -> Any:
        # The last part names the Numba modules whose code was inlined. Loading would import them all,
        # though only code that works on Python objects has any use for them.
        return (*super().reduce(cres)[:-1], ())

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        checked = "checked-" if vars(config)["BOUNDSCHECK"] else ""
        return f"{checked}{super().get_filename_base(fullname, abiflags)}"


class KernelCache(caching.FunctionCache):
    """Notices an edit to any kernel file, survives an unwritable disk, and loads quickly."""

    _impl_class = _Storage

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # Numba stamps only the function's own file, but kernels inline each other across files.
        self._cache_file._source_stamp = _stamp_of_sources(Path(function.__code__.co_filename).parent)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first set up its whole compiler and allocator, which nearly doubles start-up.
        # Finished kernels that allocate nothing need neither.
        with contextlib.suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            self._save_overload(sig, data)
