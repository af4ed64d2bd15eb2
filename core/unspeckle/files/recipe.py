"""What is asked for a file, and what is reported of it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unspeckle.arrays import Array
from unspeckle.files.formats.registry import DEFAULT_MAX_PIXELS, Format
from unspeckle.parameters import Filter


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
    max_pixels: int = DEFAULT_MAX_PIXELS
    threads: int = 1

    @property
    def labels(self) -> bool:
        return bool(self.settings.get("labels"))


class PageReport(NamedTuple):
    """What a filter did to one page. `FileReport` explains the fields."""

    specks: int = 0
    pixels: int = 0
    doubtful: int = 0
    foreground: str | None = None

    def plus(self, other: "PageReport") -> "PageReport":
        """For a page with several pictures."""
        counts = self.specks + other.specks, self.pixels + other.pixels, self.doubtful + other.doubtful
        return PageReport(*counts, other.foreground)


@dataclass
class FileReport:
    """What happened to one file."""

    # The format written, such as "TIFF".
    format: str = ""
    pages: int = 0
    # How many separate patches changed, and how many pixels.
    specks: int = 0
    pixels: int = 0
    # For `clean`, how many specks were kept although they may be dirt; and by page number, where any were.
    doubtful: int = 0
    doubtful_by_page: dict[int, int] = field(default_factory=dict)
    # For `mask`, what each page's objects were taken to be: "light", "dark" or "opaque".
    foreground: list[str] = field(default_factory=list)
    # Whatever the result does not carry over, in plain words.
    notes: list[str] = field(default_factory=list)

    def add(self, page: PageReport) -> None:
        self.pages += 1
        self.specks += page.specks
        self.pixels += page.pixels
        self.doubtful += page.doubtful
        if page.doubtful:
            self.doubtful_by_page[self.pages] = page.doubtful
        if page.foreground:
            self.foreground.append(page.foreground)
