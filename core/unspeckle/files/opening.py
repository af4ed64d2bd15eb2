"""Open a file with the reader that its content calls for."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from unspeckle.files.errors import ImageError, blaming_the_file
from unspeckle.files.formats.registry import DEFAULT_MAX_PIXELS, HEAD_SIZE, PNM, Format, identify
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.source import FileBytes, SourceWatch


@contextmanager
def open_image(source: Path | bytes, max_pixels: int = DEFAULT_MAX_PIXELS) -> Iterator[ImageReader]:
    """Fails on leaving if the file has changed, since what was read may then be of two versions."""
    watch = SourceWatch(source)
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
        try:
            yield _make_reader(
                FileBytes(stream if stream.seekable() else io.BytesIO(stream.read())), max_pixels
            )
        except ImageError:
            watch.check()
            raise
        watch.check()


def _make_reader(data: FileBytes, max_pixels: int) -> ImageReader:
    if not len(data):
        raise ImageError("the file is empty")
    format = identify(data[:HEAD_SIZE])
    if format is None:
        raise ImageError("not a PNG, TIFF, BMP, GIF, PNM, WebP or JPEG image, nor a PDF")
    with blaming_the_file():
        reader: ImageReader = _module(format).Reader(data, format, max_pixels)
    return reader


def read_pages(reader: ImageReader) -> Iterator[Page]:
    with blaming_the_file():
        yield from reader.pages()


def make_writer(reader: ImageReader, format: Format) -> ImageWriter[Any]:
    keep = format is reader.format or (format is PNM and reader.format.module == PNM.module)
    writer: ImageWriter[Any] = _module(format).Writer(reader, keep)
    return writer


def make_patcher(reader: ImageReader) -> ImageWriter[Any]:
    patcher: ImageWriter[Any] = _module(reader.format).Patcher(reader, True)
    return patcher


def _module(format: Format) -> Any:
    return import_module(f"unspeckle.files.formats.{format.module}")
