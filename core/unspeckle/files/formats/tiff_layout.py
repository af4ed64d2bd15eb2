"""Where the pages lie in a TIFF file, and what else lies there that no tag points to."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats.tiff_coding import OLD_JPEG, UNCOMPRESSED
from unspeckle.files.formats.tiff_directory import Directory, Span, Tag
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.source import Data

_PIECE = 1 << 20
# Writers leave padding, spare headers and lengths between the parts of a file.
_LONGEST_PADDING = 32


class PagePlace(NamedTuple):
    # Of its directory, in the main chain.
    number: int
    # How far it lies behind that directory's own pixels, in a stack with one directory for all planes.
    shift: int = 0


class TiffLayout(NamedTuple):
    pages: list[PagePlace]
    # Whether new pixels can take the very bytes of the old, so that all else stays where it is.
    patchable: bool
    # What no tag points to, padding aside. It may be pictures in a dialect that we do not know.
    strays: list[Span]
    cloud_optimised: bool


def find_layout(data: Data, directories: list[Directory], page_numbers: list[int]) -> TiffLayout:
    """Also narrows each page's `places` to what its pixels need."""
    plain = [number for number in page_numbers if _narrow_places(directories[number])]
    family = [member for directory in directories for member in directory.family()]
    dialect = directories[0].dialect
    # Directories may share a value.
    claimed = [Span(0, len(dialect.signature) + dialect.offset.size), *{s for m in family for s in m.own}]
    claimed += chain.from_iterable(spans for member in family for spans in member.places.values())
    gap_sizes = dict(find_gaps(claimed, len(data)))
    further: list[PagePlace] = []
    for number in plain:
        plane, count = _find_stack(directories[number], gap_sizes)
        further += [PagePlace(number, index * plane.size) for index in range(1, count)]
        claimed.append(Span(plane.end, (count - 1) * plane.size))
    gaps = find_gaps(claimed, len(data))
    patchable = plain == page_numbers and total_size(claimed) + total_size(gaps) == len(data)
    if further and not patchable:
        raise ImageError("this kind of TIFF stack is not supported; save it with a directory for each plane")
    gaps = [gap for gap in gaps if gap.size > _LONGEST_PADDING or gap.end == len(data)]
    gaps = [gap for gap in gaps if any(piece.strip(b"\0") for piece in read_in_pieces(data, gap))]
    if cloud_optimised := _is_cloud_optimised(data, directories):
        # GDAL's statement of the layout, and its copy of the last tile's end.
        gaps = [gap for gap in gaps if gap.start > claimed[0].end and gap.size > _LONGEST_PADDING]
    return TiffLayout(sorted([*map(PagePlace, page_numbers), *further]), patchable, gaps, cloud_optimised)


def find_gaps(spans: Iterable[Span], length: int) -> list[Span]:
    """What `spans` leave uncovered of a file of that length."""
    gaps, reached = [], 0
    for start, size in [*sorted(span for span in spans if span.size), (length, 0)]:
        if start > reached:
            gaps.append(Span(reached, start - reached))
        reached = max(reached, start + size)
    return gaps


def total_size(spans: Iterable[Span]) -> int:
    return sum(span.size for span in spans)


def read_in_pieces(data: Data, span: Span) -> Iterator[bytes]:
    return (data[start : min(start + _PIECE, span.end)] for start in range(span.start, span.end, _PIECE))


def _narrow_places(page: Directory) -> bool:
    """Returns whether the pixels are all there, uncompressed."""
    compression = page.number(Tag.COMPRESSION, UNCOMPRESSED)
    if compression == OLD_JPEG:
        return False
    grid, places = BlockGrid.of(page), page.places[offsets_tag(page)]
    del places[grid.count_of_blocks :]
    sizes = [rows * grid.row_size for rows in grid.rows()]
    if compression != UNCOMPRESSED or any(
        place.size < size for place, size in zip(places, sizes, strict=True)
    ):
        return False
    if not grid.tiled:  # A tile's padding belongs to it.
        places[:] = (place._replace(size=size) for place, size in zip(places, sizes, strict=True))
    return True


def _find_stack(page: Directory, gap_sizes: dict[int, int]) -> tuple[Span, int]:
    """The page's pixels, and how many such planes lie end to end from there.

    A page that was cut from a stack still tells of the others, but has no room for them behind it.
    """
    places = page.places[offsets_tag(page)]
    plane = Span(places[0].start, total_size(places))
    in_one_piece = all(first.end == second.start for first, second in pairwise(places))
    room = 1 + gap_sizes.get(plane.end, 0) // plane.size
    count = max(_declared_planes(page), 1) if in_one_piece and room > 1 else 1
    if count > room:
        raise DamagedError(f"it holds {room} of its {count} planes")
    return plane, count


def _declared_planes(page: Directory) -> int:
    """In the ways of MetaMorph, ImageJ and tifffile."""
    if Tag.METAMORPH_PLANES in page.fields:
        return len(page.numbers(Tag.METAMORPH_PLANES)) // 2
    description = page.raw(Tag.DESCRIPTION).rstrip(b"\0")
    if match := re.match(rb"(?:ImageJ|SCIFIO)=.*?\nimages=(\d+)", description, re.DOTALL):
        return int(match[1])
    with suppress(ValueError, LookupError, TypeError):
        if (shaped := json.loads(description))["truncated"]:
            samples = page.number(Tag.WIDTH) * page.number(Tag.HEIGHT) * page.number(Tag.SAMPLES, 1)
            return math.prod(map(int, shaped["shape"])) // samples
    return 1


def _is_cloud_optimised(data: Data, directories: list[Directory]) -> bool:
    """GDAL says so after the header. Older ones are tiled maps with overviews, and all directories first."""
    if b"LAYOUT=IFDS_BEFORE_DATA" in data[:200]:
        return True
    if len(directories) < 2 or not {Tag.GEO_KEYS, Tag.TILE_OFFSETS} <= directories[0].fields.keys():
        return False
    tiles = (start for each in directories for start, size in each.places.get(Tag.TILE_OFFSETS, ()) if size)
    return min(tiles, default=0) > max(each.own[0].start for each in directories)
