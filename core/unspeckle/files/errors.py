"""What can be wrong with a file."""

import errno


class ImageError(ValueError):
    """A file cannot be read, or cannot be written as asked. The message is meant for users."""


class DamagedError(ImageError):
    def __init__(self, cause: object = "it ends too early") -> None:
        super().__init__(f"the file is truncated or damaged: {cause}")


# Decoders report bad data with whatever exception they happen to hit.
DECODER_ERRORS = (
    ArithmeticError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


def explain(error: Exception) -> str:
    """The cause of a failure, in one line."""
    if isinstance(error, MemoryError):
        return "there is not enough memory for this picture"
    if isinstance(error, OSError) and error.strerror:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror
        return f"{cause}: {error.filename}" if error.filename else cause
    return str(error) if isinstance(error, ValueError | TypeError | OSError) else repr(error)
