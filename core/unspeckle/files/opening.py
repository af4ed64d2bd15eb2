"""Open a file with the reader that its content calls for."""

import mmap
import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from unspeckle.files.errors import DECODER_ERRORS, DamagedError, ImageError
from unspeckle.files.formats.registry import HEAD_SIZE, MAX_PIXELS, PNM, Format, identify
from unspeckle.files.page import Data, ImageReader, ImageWriter, Page


@contextmanager
def open_image(source: Path | bytes, max_pixels: int = MAX_PIXELS) -> Iterator[ImageReader]:
    with ExitStack() as resources:
        data: Data
        if isinstance(source, bytes):
            data = source
        else:
            file = resources.enter_context(source.open("rb"))
            # Mapped, so that a long book is never in memory whole. Pipes and empty files cannot be.
            if os.fstat(file.fileno()).st_size:
                data = resources.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            else:
                data = file.read()
        if not len(data):
            raise ImageError("the file is empty")
        format = identify(data[:HEAD_SIZE])
        if format is None:
            raise ImageError("not a PNG, TIFF, BMP, GIF, PNM, WebP or JPEG image")
        with _blaming_the_file():
            reader = _module(format).Reader(data, format, max_pixels)
        yield reader


def read_pages(reader: ImageReader) -> Iterator[Page]:
    with _blaming_the_file():
        yield from reader.pages()


def make_writer(reader: ImageReader, format: Format) -> ImageWriter[Any]:
    keep = format is reader.format or (format is PNM and reader.format.module == PNM.module)
    writer: ImageWriter[Any] = _module(format).Writer(reader, keep)
    return writer


def _module(format: Format) -> Any:
    return import_module(f"unspeckle.files.formats.{format.module}")


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except ImageError:
        raise
    except (*DECODER_ERRORS, struct.error) as error:
        raise DamagedError(error) from error
