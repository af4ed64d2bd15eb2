"""One file on its way through a filter, for the command and the library alike."""

import io
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from unspeckle.arrays import Array
from unspeckle.files import atomic
from unspeckle.files.convert import check_pages_fit, convert
from unspeckle.files.errors import FilterError, ImageError, blaming_the_file
from unspeckle.files.filter_page import filter_page
from unspeckle.files.formats import registry as formats
from unspeckle.files.opening import make_writer, open_image, read_pages
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.parallel import map_in_order, reserve_threads
from unspeckle.files.recipe import FileReport, PageReport, Recipe
from unspeckle.files.sidecars import sidecar_notes
from unspeckle.files.source import SourceWatch


def process(
    recipe: Recipe,
    source: Path | bytes,
    destination: Path | io.BytesIO | None,
    changes: Path | None = None,
    on_page: Callable[[int], object] | None = None,
) -> FileReport:
    """`on_page` is called after each page, with the number of pages in the file."""
    if recipe.in_place and isinstance(source, Path):
        destination = source
    watch = SourceWatch(source)
    try:
        # The source is closed before the output takes its name, as Windows demands for --in-place.
        with ExitStack() as output, open_image(source, recipe.max_pixels) as reader, blaming_the_file():
            job = _FileJob(recipe, reader, source, changes)
            if destination is not None or recipe.format:
                job.choose_format(destination)
            with (
                reserve_threads(min(recipe.threads, reader.count), reader.largest_page) as threads,
                closing(job.encoded_pages(threads, on_page)) as pages,
            ):
                if job.writer is None or destination is None or recipe.dry_run:
                    for _ in pages:
                        pass
                else:
                    job.writer.write(output.enter_context(job.open_output(destination, watch)), pages)
    except FilterError as carrier:
        raise carrier.__cause__ or carrier from None
    return job.finish()


def changes_paths(changes: Path, count: int) -> list[Path]:
    """One picture for each page."""
    if count == 1:
        return [changes]
    return [changes.with_stem(f"{changes.stem}-{number:04}") for number in range(1, count + 1)]


class _FileJob:
    def __init__(
        self, recipe: Recipe, reader: ImageReader, source: Path | bytes, changes: Path | None
    ) -> None:
        self.recipe, self.reader, self.source = recipe, reader, source
        self.format = recipe.format or reader.lossless_format
        self.report = FileReport(self.format.name)
        self.writer: ImageWriter[Any] | None = None
        self.lost: list[str] = []
        self.changes = changes_paths(changes, reader.count) if changes else []
        for path in self.changes:
            self._check_output(path)

    def _check_output(self, path: Path) -> None:
        if isinstance(self.source, Path) and path.exists() and path.samefile(self.source):
            raise ImageError(f"{path} is the input; only --in-place replaces that")
        atomic.check_writable(path, replace=self.recipe.overwrite)

    def choose_format(self, destination: Path | io.BytesIO | None) -> None:
        reader, format, notes = self.reader, self.format, self.report.notes
        if self.recipe.in_place and reader.lossy:
            raise ImageError(
                f"this {reader.format.name} file is lossy, and saving it as it is would change every pixel; "
                "use -o in place of --in-place"
            )
        if isinstance(destination, Path) and not self.recipe.in_place:
            self._check_output(destination)
            if os.path.realpath(destination) in map(os.path.realpath, self.changes):
                raise ImageError(f"{destination} cannot be both the result and the picture of changes")
        if isinstance(self.source, Path) and destination is not None:
            notes += sidecar_notes(self.source, destination if isinstance(destination, Path) else None)
        self.writer = make_writer(reader, format)
        if not self.writer.original:
            check_pages_fit(reader, format)
            self.lost += reader.own_parts
        if format is formats.JPEG:
            notes.append("JPEG changes every pixel and brings new specks; PNG and TIFF do not")
        elif reader.lossy and (self.recipe.format is None or format is reader.format):
            notes.append(f"the input is lossy, so it is written as lossless {format.name}")

    @property
    def _leaves_file_alone(self) -> bool:
        return self.recipe.in_place and not self.report.pixels

    @contextmanager
    def open_output(self, destination: Path | io.BytesIO, watch: SourceWatch) -> Iterator[IO[bytes]]:
        if not isinstance(destination, Path):
            yield destination
            return
        with atomic.write_atomically(
            destination,
            replace=self.recipe.overwrite or self.recipe.in_place,
            mode=atomic.mode_like(self.source),
            last_check=partial(watch.check, strictly=self.recipe.in_place),
        ) as stream:
            yield stream
            if self._leaves_file_alone:
                raise atomic.Unchanged

    def encoded_pages(self, threads: int, on_page: Callable[[int], object] | None) -> Generator[Any]:
        for encoded, report in map_in_order(self._run_page, enumerate(read_pages(self.reader)), threads):
            self.report.add(report)
            if on_page:
                on_page(self.reader.count)
            yield encoded

    def _run_page(self, numbered: tuple[int, Page]) -> tuple[Any, PageReport]:
        index, page = numbered
        page, report, drawing = filter_page(self.recipe, page, draw=bool(self.changes))
        if drawing is not None:
            self._write_changes(self.changes[index], drawing)
        if self.writer is None:
            return None, report
        if not self.writer.original:
            page = page._replace(maximum=None) if self.recipe.labels else page
            page, lost = convert(page, self.format, animated=self.reader.animated)
            self.lost += lost
        return None if self.recipe.dry_run else self.writer.encode(page), report

    def _write_changes(self, path: Path, drawing: Array) -> None:
        from unspeckle.files.formats.png import write_png

        mode = atomic.mode_like(self.source)
        with atomic.write_atomically(path, replace=self.recipe.overwrite, mode=mode) as stream:
            write_png(stream, drawing)

    def finish(self) -> FileReport:
        notes = self.reader.notes + self.report.notes
        if self.writer and not self._leaves_file_alone and (lost := self.reader.lost_parts + self.lost):
            notes.append(f"not carried over to {self.format.name}: {', '.join(dict.fromkeys(lost))}")
        self.report.notes = list(dict.fromkeys(notes))
        return self.report
