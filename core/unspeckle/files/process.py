"""One file on its way through a filter, for the command and the library alike."""

import io
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files import atomic
from unspeckle.files.convert import check_pages_fit, convert
from unspeckle.files.errors import FilterError, ImageError, LeftAlone, blaming_the_file
from unspeckle.files.filter_page import filter_page
from unspeckle.files.formats import registry as formats
from unspeckle.files.masks import shrink_area
from unspeckle.files.opening import make_patcher, make_writer, open_image
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.parallel import map_in_order, reserve_threads
from unspeckle.files.recipe import FileReport, PageReport, Recipe
from unspeckle.files.sidecars import sidecar_notes
from unspeckle.files.source import SourceWatch
from unspeckle.parameters import CLEAN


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
        self.format = recipe.format or reader.default_format(recipe.filter)
        self.patches = self.format is reader.format and reader.is_patched_by(recipe.filter)
        if formats.PDF in (reader.format, self.format) and not self.patches:
            raise ImageError(_refusal_of_pdf(recipe, reader))
        self.report = FileReport(self.format.name)
        # A patch may be declined, so even a dry run tries it.
        self.writer: ImageWriter[Any] | None = make_patcher(reader) if self.patches else None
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
        if self.recipe.in_place and reader.lossy and not self.patches:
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
        if self.patches:
            return
        self.writer = make_writer(reader, format)
        if not self.writer.original:
            check_pages_fit(reader, format)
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
        pages = enumerate(self.reader.pictures_by_page(), 1)
        for encoded, report in map_in_order(self._run_page, pages, threads):
            self.report.add(report)
            if on_page:
                on_page(self.reader.count)
            yield from encoded

    def _run_page(self, numbered: tuple[int, list[Page]]) -> tuple[list[Any], PageReport]:
        number, pictures = numbered
        encoded, total, drawings = [], PageReport(), []
        for picture in pictures:
            page, report, drawing = filter_page(self._recipe_for(picture), picture, draw=bool(self.changes))
            try:
                encoded.append(self._encode(page))
            except LeftAlone as kind:
                self.reader.leave_alone(number, str(kind))
                continue
            total = total.plus(report)
            drawings += [] if drawing is None else [drawing]
        if drawings:
            self._write_changes(self.changes[number - 1], _one_below_another(drawings))
        return encoded, total

    def _recipe_for(self, page: Page) -> Recipe:
        if not (self.patches and page.reach and self.recipe.where is not None):
            return self.recipe
        return replace(self.recipe, where=shrink_area(self.recipe.where, page.reach))

    def _encode(self, page: Page) -> Any:
        if self.writer is None:
            return None
        if not self.writer.original:
            page = page._replace(maximum=None) if self.recipe.labels else page
            page, lost = convert(page, self.format, animated=self.reader.animated)
            self.lost += lost
        return None if self.recipe.dry_run and not self.patches else self.writer.encode(page)

    def _write_changes(self, path: Path, drawing: Array) -> None:
        from unspeckle.files.formats.png import write_png

        mode = atomic.mode_like(self.source)
        with atomic.write_atomically(path, replace=self.recipe.overwrite, mode=mode) as stream:
            write_png(stream, drawing)

    def finish(self) -> FileReport:
        notes = self.reader.notes + self.report.notes
        notes += [_note_on_left(*each, self.reader.count) for each in sorted(self.reader.left_alone.items())]
        if self.writer and not self.patches and not self._leaves_file_alone:
            own_parts = [] if self.writer.original else self.reader.own_parts
            if lost := dict.fromkeys(self.reader.lost_parts + own_parts + self.lost):
                notes.append(f"not carried over to {self.format.name}: {', '.join(lost)}")
        self.report.notes = list(dict.fromkeys(notes))
        return self.report


def _refusal_of_pdf(recipe: Recipe, reader: ImageReader) -> str:
    if reader.format is not formats.PDF:
        return "only a PDF is written as PDF; use TIFF or PNG"
    if recipe.filter is not CLEAN:
        return f"only clean takes a PDF, not {recipe.filter.name}"
    return "a PDF is only written as PDF, which keeps its text and pages"


def _one_below_another(drawings: list[Array]) -> Array:
    width = max(drawing.shape[1] for drawing in drawings)
    return np.vstack([np.pad(each, ((0, 0), (0, width - each.shape[1]), (0, 0))) for each in drawings])


def _note_on_left(kind: str, numbers: set[int], count: int) -> str:
    runs = [
        [number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda n: n[1] - n[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    place = f" on page{'s' * (len(numbers) > 1)} {listed}" if count > 1 else ""
    return f"not cleaned{place}: {kind}"
