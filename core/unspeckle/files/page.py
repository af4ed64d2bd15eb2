"""What every format's reader and writer have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import IO, Any, Generic, NamedTuple, TypeVar

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.registry import Format
from unspeckle.files.source import FileBytes
from unspeckle.parameters import CLEAN, Filter


class Metadata(NamedTuple):
    """What can move from one format to another."""

    dpi: tuple[float, float] | None = None
    icc: bytes = b""
    # A TIFF structure, without JPEG's "Exif" prefix. It holds the orientation.
    exif: bytes = b""
    xmp: bytes = b""
    comment: bytes = b""


class Page(NamedTuple):
    """A page or frame, with its samples as the file has them, except that high is always light."""

    # (H, W) or (H, W, C), not yet turned by the orientation tag.
    pixels: Array
    metadata: Metadata = Metadata()
    palette: Array | None = None
    cmyk: bool = False
    # The value of white, where the samples do not fill their dtype.
    maximum: int | None = None
    # The one colour that stands for "transparent".
    key: tuple[int, ...] | None = None
    premultiplied: bool = False
    # (H, W, N) channels that are no part of the picture, such as spot colours.
    extra: Array | None = None
    # (H, W) bool, True where the file says that it has no data.
    no_data: Array | None = None
    # How many pixels around a changed one may change too when the page is patched into its file.
    reach: int = 0
    # In milliseconds, for a frame of an animation.
    duration: float = 0
    # Whatever the reader wants its own writer to know.
    origin: Any = None

    @property
    def channels(self) -> int:
        return 1 if self.pixels.ndim == 2 else int(self.pixels.shape[2])


class ImageReader(ABC):
    """An open file. Opening reads headers only; `pages` decodes."""

    def __init__(self, data: FileBytes, format: Format, max_pixels: int) -> None:
        self.data = data
        self.format = format
        self.max_pixels = max_pixels
        self.count = 1
        self.largest_page = 1
        self.lossy = False
        self.animated = False
        # How often an animation plays; 0 is for ever.
        self.plays = 0
        self.lossless_format = format
        # What the user should hear in any case.
        self.notes: list[str] = []
        # The parts that only this format can carry.
        self.own_parts: list[str] = []
        # The parts that no result but a patch can carry, not even in this format.
        self.lost_parts: list[str] = []
        # For each kind of picture that stays as it is, the numbers of the pages.
        self.left_alone: dict[str, set[int]] = {}
        self.read_headers()

    @property
    def can_patch(self) -> bool:
        """Whether this format's `Patcher` can put a few changed pixels into a copy of the file."""
        return False

    def is_patched_by(self, declared: Filter) -> bool:
        """Only `clean` changes few pixels, and can do with nearly the right values."""
        return declared is CLEAN and self.can_patch

    def default_format(self, declared: Filter) -> Format:
        """Where the pixels go when the user names no format."""
        return self.format if self.is_patched_by(declared) else self.lossless_format

    @abstractmethod
    def read_headers(self) -> None:
        """Fill in the attributes, and `admit` each page's size."""

    @abstractmethod
    def pages(self) -> Iterator[Page]: ...

    def pictures_by_page(self) -> Iterator[list[Page]]:
        """A page of a document may show several pictures, or none."""
        return ([page] for page in self.pages())

    def leave_alone(self, page_number: int, kind: str) -> None:
        self.left_alone.setdefault(kind, set()).add(page_number)

    def admit(self, width: int, height: int) -> None:
        if width <= 0 or height <= 0:
            raise DamagedError(f"its size is given as {width} x {height}")
        if width * height > self.max_pixels:
            raise ImageError(
                f"{width} x {height} is more than the limit of {self.max_pixels:,} pixels; "
                "raise it with --max-pixels"
            )
        self.largest_page = max(self.largest_page, width * height)


Encoded = TypeVar("Encoded")


class ImageWriter(ABC, Generic[Encoded]):
    """Writes the pages of `source`: into a copy of its structure if `keep`, else converted ones."""

    def __init__(self, source: ImageReader, keep: bool) -> None:
        self.source = source
        self.original: Any = source if keep else None

    @abstractmethod
    def encode(self, page: Page) -> Encoded:
        """The part of the work that several threads may do at once."""

    @abstractmethod
    def write(self, stream: IO[bytes], pages: Iterable[Encoded]) -> None:
        """Put the encoded pages together, in an empty and seekable stream."""
