"""One file on its way through a filter, for the command and the library alike."""

import io
import os
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import unspeckle
from unspeckle.arrays import Array
from unspeckle.files import atomic
from unspeckle.files.convert import check_pages_fit, convert
from unspeckle.files.errors import ImageError
from unspeckle.files.formats import registry as formats
from unspeckle.files.formats.registry import MAX_PIXELS, Format
from unspeckle.files.masks import check_same_size
from unspeckle.files.opening import make_writer, open_image, read_pages
from unspeckle.files.page import ImageReader, ImageWriter, Page
from unspeckle.files.parallel import map_in_order, reserve_threads
from unspeckle.files.view import View, put_back, view
from unspeckle.parameters import MASK, Filter

_loading = threading.Lock()


@dataclass
class FileReport:
    """What happened to one file."""

    # The format written, such as "TIFF".
    format: str = ""
    pages: int = 0
    # How many separate patches changed, and how many pixels.
    specks: int = 0
    pixels: int = 0
    # For `mask`, what each page's objects were taken to be: "light", "dark" or "opaque".
    foreground: list[str] = field(default_factory=list)
    # Whatever the result does not carry over, in plain words.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Recipe:
    """What is the same for every file of a batch."""

    filter: Filter
    settings: dict[str, Any]
    format: Format | None = None
    overwrite: bool = False
    in_place: bool = False
    dry_run: bool = False
    # False where pixels are protected.
    where: Array | None = None
    max_pixels: int = MAX_PIXELS
    threads: int = 1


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
    # The source is closed before the output takes its name, as Windows demands for --in-place.
    with ExitStack() as output, open_image(source, recipe.max_pixels) as reader:
        job = _Job(recipe, reader, source, changes)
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
                job.writer.write(output.enter_context(job.open_output(destination)), pages)
    return job.finish()


def changes_paths(changes: Path, count: int) -> list[Path]:
    """One picture for each page."""
    if count == 1:
        return [changes]
    return [changes.with_stem(f"{changes.stem}-{number:04}") for number in range(1, count + 1)]


def load_filter(declared: Filter) -> Callable[..., Array]:
    """Numba's import cannot be entered by two threads at once, so all wait here for the first."""
    with _loading:
        return _load_filter(declared)


@cache
def _load_filter(declared: Filter) -> Callable[..., Array]:
    import_module("unspeckle._picture.changes")
    function: Callable[..., Array] = getattr(unspeckle, declared.function)
    return function


class _Job:
    def __init__(
        self, recipe: Recipe, reader: ImageReader, source: Path | bytes, changes: Path | None
    ) -> None:
        self.recipe, self.reader, self.source = recipe, reader, source
        self.labels = bool(recipe.settings.get("labels"))
        self.format = recipe.format or reader.lossless_format
        self.report = FileReport(self.format.name, notes=list(reader.notes))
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
        self.writer = make_writer(reader, format)
        if not self.writer.original:
            check_pages_fit(reader, format)
            self.lost += reader.own_parts
        if format is formats.JPEG:
            notes.append("JPEG changes every pixel and brings new specks; PNG and TIFF do not")
        elif reader.lossy and (self.recipe.format is None or format is reader.format):
            notes.append(f"the input is lossy, so it is written as lossless {format.name}")

    @contextmanager
    def open_output(self, destination: Path | io.BytesIO) -> Iterator[IO[bytes]]:
        if not isinstance(destination, Path):
            yield destination
            return
        replace, mode = self.recipe.overwrite or self.recipe.in_place, atomic.mode_like(self.source)
        with atomic.write_atomically(destination, replace=replace, mode=mode) as stream:
            yield stream
            if self.recipe.in_place and not self.report.pixels:
                raise atomic.Unchanged

    def encoded_pages(self, threads: int, on_page: Callable[[int], object] | None) -> Generator[Any]:
        for encoded, part in map_in_order(self._run_page, enumerate(read_pages(self.reader)), threads):
            self.report.pages += 1
            self.report.specks += part.specks
            self.report.pixels += part.pixels
            self.report.foreground += part.foreground
            if on_page:
                on_page(self.reader.count)
            yield encoded

    def _run_page(self, numbered: tuple[int, Page]) -> tuple[Any, FileReport]:
        index, page = numbered
        page, report = self._filter(index, page)
        if self.writer is None:
            return None, report
        if not self.writer.original:
            page = page._replace(maximum=None) if self.labels else page
            page, lost = convert(page, self.format, animated=self.reader.animated)
            self.lost += lost
        return None if self.recipe.dry_run else self.writer.encode(page), report

    def _filter(self, index: int, page: Page) -> tuple[Page, FileReport]:
        before, layout = shown = view(page, self.labels)
        function, report = load_filter(self.recipe.filter), FileReport()
        from unspeckle._picture.changes import count_changes

        if self.recipe.where is not None:
            check_same_size("the protected area's mask", self.recipe.where, before)
        settings = self.recipe.settings
        if self.recipe.filter is MASK:
            settings, report.foreground = _resolve_mask(shown, settings)
        after = function(before, **settings, **layout, where=self.recipe.where)
        page = put_back(page, before, after, self.labels)
        # Count what the file will hold: a change can round away at a low depth.
        after = view(page, self.labels).pixels
        report.specks, report.pixels = count_changes(before, after)
        if self.changes:
            self._write_changes(self.changes[index], shown, after)
        return page, report

    def _write_changes(self, path: Path, before: View, after: Array) -> None:
        from unspeckle._picture.changes import draw_changes
        from unspeckle.files.formats.png import write_png

        picture = draw_changes(before.pixels, after, **before.layout)
        mode = atomic.mode_like(self.source)
        with atomic.write_atomically(path, replace=self.recipe.overwrite, mode=mode) as stream:
            write_png(stream, picture)

    def finish(self) -> FileReport:
        if self.lost:
            self.report.notes.append(
                f"not carried over to {self.format.name}: {', '.join(dict.fromkeys(self.lost))}"
            )
        self.report.notes = list(dict.fromkeys(self.report.notes))
        return self.report


def _resolve_mask(shown: View, settings: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Files, unlike arrays, default to "auto", so the choice has to be reported."""
    from unspeckle._mask.thresholding import describe_mask

    asked = {name: settings.get(name, "auto") for name in ("foreground", "channel")}
    choice = describe_mask(shown.pixels, **asked, **shown.layout)
    return settings | choice._asdict(), [choice.objects]
