"""What can be wrong with a file."""

import errno
import struct
from collections.abc import Iterator
from contextlib import contextmanager

_NO_MEMORY = "there is not enough memory for this picture"
# What Python says of these means nothing to users.
_SLIPS = (ArithmeticError, AttributeError, LookupError, TypeError, struct.error)


class ImageError(ValueError):
    """A file cannot be read, or cannot be written as asked. The message is meant for users."""


class DamagedError(ImageError):
    def __init__(self, cause: object = "it ends too early") -> None:
        super().__init__(f"the file is truncated or damaged: {cause}")


class LeftAlone(ImageError):
    """One picture of a file stays as it is. The message says what kind of picture it is."""


class FilterError(Exception):
    """Carries a failure that is no fault of the file, as its `__cause__`, past `blaming_the_file`."""


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Decoders and encoders report bad data with whatever exception they happen to hit."""
    try:
        yield
    except (ImageError, FilterError, ImportError):
        raise
    except MemoryError as error:
        raise OSError(errno.ENOMEM, _NO_MEMORY) from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno:  # The system's own, unlike Pillow's.
            raise
        is_readable = not isinstance(error, _SLIPS)
        raise DamagedError(error if is_readable else "its parts do not fit together") from error


def explain(error: Exception) -> str:
    """The cause of a failure, in one line."""
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    if isinstance(error, OSError) and error.strerror:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        return f"{cause}: {error.filename}" if error.filename else cause
    return str(error) if isinstance(error, ValueError | TypeError | OSError) else repr(error)
