"""TIFF: each page keeps its directory, and gets new strips or tiles.

An uncompressed file is copied with the new pixels in the place of the old. That also keeps what only its
writer knows of, such as the planes of a microscope's stack and offsets in private tags.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from unspeckle._picture.no_data import find_withheld
from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats import tiff_coding as coding
from unspeckle.files.formats.tiff_decoding import decode_samples
from unspeckle.files.formats.tiff_directory import (
    ASCII,
    BYTE,
    LONG,
    RATIONAL,
    SHORT,
    UNDEFINED,
    Dialect,
    Directory,
    Field,
    Span,
    Tag,
    read_directories,
    to_bytes,
    write_directories,
)
from unspeckle.files.formats.tiff_encoding import encode_plain, encode_samples
from unspeckle.files.formats.tiff_fax import GROUP_4
from unspeckle.files.formats.tiff_grid import BlockGrid, offsets_tag
from unspeckle.files.formats.tiff_layout import (
    PagePlace,
    find_gaps,
    find_layout,
    read_in_pieces,
    total_size,
)
from unspeckle.files.metadata import STALE_CREDENTIALS, read_exif
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.samples import index_bits, top_value, with_channel_axis, without_lone_channel

MIN_IS_WHITE, MIN_IS_BLACK, RGB, PALETTE, CMYK, YCBCR = 0, 1, 2, 3, 5, 6
_COLOUR_CHANNELS = {MIN_IS_WHITE: 1, MIN_IS_BLACK: 1, RGB: 3, PALETTE: 1, CMYK: 4, YCBCR: 3}
_OTHER_MODELS = {YCBCR: "YCbCr", 8: "Lab", 9: "Lab", 10: "Lab", 32803: "camera raw", 34892: "camera raw"}
ASSOCIATED_ALPHA, STRAIGHT_ALPHA = 1, 2
_REDUCED_OR_MASK = 0b101
_RESOLUTION_TAGS = (Tag.X_RESOLUTION, Tag.Y_RESOLUTION, Tag.RESOLUTION_UNIT)
# Document name, description, make, model, page name, software, date, artist, host, white point,
# primaries and copyright: the tags that mean the same in EXIF.
_EXIF_TAGS = (
    269,
    270,
    271,
    272,
    285,
    305,
    306,
    315,
    316,
    318,
    319,
    33432,
    Tag.ORIENTATION,
    Tag.EXIF,
    Tag.GPS,
)
# With those that say nothing outside TIFF: subfile types, sample ranges, page number and ink set.
_PORTABLE_TAGS = {*coding.CODING_TAGS, *_RESOLUTION_TAGS, *_EXIF_TAGS, Tag.XMP, Tag.ICC}
_PORTABLE_TAGS |= {Tag.SUBFILE_TYPE, 255, 280, 281, 297, 332}
_TAG_NAMES: dict[int, str] = {
    Tag.SUB_DIRECTORIES: "the pictures in sub-directories",
    Tag.GEO_KEYS: "georeferencing",
    Tag.NO_DATA: "the nodata value",
}
_CLOUD_LAYOUT = "the cloud-optimised layout (gdal_translate -of COG -co OVERVIEWS=IGNORE_EXISTING makes it)"
# The limit on pixels is meant for those of up to this many samples.
_SAMPLES_PER_PIXEL = 5


class PageOrigin(NamedTuple):
    place: PagePlace
    directory: Directory
    # Thumbnails and masks that stand around this page in the file. They are copied as they are.
    before: list[Directory]
    after: list[Directory]


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.directories = directories = list(read_directories(self.data, blocks=False))
        if not directories:
            raise DamagedError("it has no pages")
        numbers = [
            n for n, each in enumerate(directories) if not each.number(Tag.SUBFILE_TYPE) & _REDUCED_OR_MASK
        ]
        if not numbers and Tag.SUB_DIRECTORIES in directories[0].fields:
            raise ImageError("it shows only a preview, as camera raw files do; export the picture first")
        numbers = numbers or list(range(len(directories)))
        if len(numbers) < len(directories):
            self.own_parts.append("thumbnails, overviews or masks")
        for number in numbers:
            self._inspect(directories[number])
        self.layout = find_layout(self.data, directories, numbers)
        self.count = len(self.layout.pages)
        self._tell_of_layout()

    def _inspect(self, page: Directory) -> None:
        width, height, samples = page.number(Tag.WIDTH), page.number(Tag.HEIGHT), page.number(Tag.SAMPLES, 1)
        self.admit(width, height)
        if Tag.TILE_WIDTH in page.fields:
            self.admit(page.number(Tag.TILE_WIDTH), page.number(Tag.TILE_HEIGHT))
        compression, model = page.number(Tag.COMPRESSION, 1), page.number(Tag.PHOTOMETRIC)
        if model not in _COLOUR_CHANNELS or (model == YCBCR and compression not in coding.JPEG):
            name = _OTHER_MODELS.get(model, f"photometric type {model}")
            raise ImageError(f"{name} TIFF is not supported; convert it to grey, RGB or CMYK")
        coding.check_coding(page)
        grid = BlockGrid.of(page)
        if max(width * height, grid.down * grid.across) * samples > _SAMPLES_PER_PIXEL * self.max_pixels:
            raise ImageError(
                f"{width} x {height} with {samples:,} bands is more than the limit of "
                f"{self.max_pixels:,} pixels with {_SAMPLES_PER_PIXEL}; raise it with --max-pixels"
            )
        self.lossy |= compression in coding.LOSSY
        if compression not in (*coding.WRITABLE, *coding.LOSSY):
            self.notes.append(f"TIFF compression {compression} cannot be written; Deflate is used instead")
        self.notes += _unfiltered_parts(page)
        self.own_parts += [
            _TAG_NAMES.get(tag, f"TIFF tag {tag}") for tag in sorted(page.fields.keys() - _PORTABLE_TAGS)
        ]

    def _tell_of_layout(self) -> None:
        layout, first = self.layout, self.directories[self.layout.pages[0].number]
        family = chain.from_iterable(directory.family() for directory in self.directories)
        lost = [f"TIFF tag {tag}, which is unreadable" for member in family for tag in member.unreadable]
        lost += [_CLOUD_LAYOUT] * layout.cloud_optimised
        (self.own_parts if layout.patchable else self.lost_parts).extend(lost)
        if layout.strays:
            is_trailer = layout.strays[0].end == len(self.data)
            self.own_parts.append("trailing data" if is_trailer else "data that no tag points to")
        # Less than a page is nearly always a directory that an editor left behind.
        if total_size(layout.strays) >= max(total_size(first.places.get(offsets_tag(first), ())), 1):
            self.notes.append("data that no tag points to is kept; if it is a picture, it is not filtered")

    def pages(self) -> Iterator[Page]:
        def load(numbers: range) -> list[Directory]:
            return [self.directories[n].with_blocks(self.data) for n in numbers if not self.layout.patchable]

        reached = 0
        for place in self.layout.pages:
            directory = self.directories[place.number].with_blocks(self.data, place.shift)
            page = _interpret(directory, decode_samples(directory, self.data, place.number))
            before, reached = range(reached, place.number), place.number + 1
            after = range(reached, len(self.directories) if place == self.layout.pages[-1] else 0)
            yield page._replace(origin=PageOrigin(place, directory, load(before), load(after)))


def _unfiltered_parts(page: Directory) -> Iterator[str]:
    shown, bands = _shown_channels(page), page.number(Tag.SAMPLES, 1)
    if bands > shown:
        yield f"only {_name_bands(1, shown)} filtered; {_name_bands(shown + 1, bands)} carried along"
    if Tag.PHOTOSHOP_LAYERS in page.fields:
        yield "only the flattened picture is filtered, not its Photoshop layers"
    nested = page.children.get(Tag.SUB_DIRECTORIES, ())
    if any(not child.number(Tag.SUBFILE_TYPE) & _REDUCED_OR_MASK for child in nested):
        yield "the pictures in its sub-directories are not filtered"
    if Tag.CONTENT_CREDENTIALS in page.fields:
        yield STALE_CREDENTIALS


def _name_bands(first: int, last: int) -> str:
    return f"band {first} is" if first == last else f"bands {first} to {last} are"


def _shown_channels(page: Directory) -> int:
    """The colours, and alpha if it comes right after them."""
    model = page.number(Tag.PHOTOMETRIC)
    colours, first_extra = _COLOUR_CHANNELS[model], page.number(Tag.EXTRA_SAMPLES, STRAIGHT_ALPHA)
    is_alpha = first_extra in (ASSOCIATED_ALPHA, STRAIGHT_ALPHA) and model != CMYK
    return colours + (is_alpha and page.number(Tag.SAMPLES, 1) > colours)


def _interpret(directory: Directory, samples: Array) -> Page:
    model, bits = directory.number(Tag.PHOTOMETRIC), directory.number(Tag.BITS, 1)
    colours = _COLOUR_CHANNELS[model]
    if samples.shape[2] < colours:
        raise DamagedError("it has too few channels for its colour model")
    shown = _shown_channels(directory)
    alpha = shown > colours
    page = Page(
        without_lone_channel(samples[..., :shown]),
        _read_metadata(directory),
        cmyk=model == CMYK,
        extra=samples[..., shown:] if samples.shape[2] > shown else None,
        no_data=find_withheld(samples[..., :colours], None, coding.no_data_value(directory)),
    )
    if model == PALETTE:
        if alpha and bits != 8:
            raise ImageError(f"a {bits}-bit palette with alpha is not supported; convert it to RGBA")
        colour_map = np.array(directory.numbers(Tag.COLOUR_MAP)).reshape(3, -1).T
        # Some writers store 8-bit values where 16 are due.
        palette = colour_map >> 8 if colour_map.max() > 255 else colour_map
        indices = page.pixels.view(np.uint8) if bits == 1 else page.pixels
        return page._replace(pixels=indices, palette=palette.astype(np.uint8))
    page = page._replace(
        maximum=2**bits - 1 if 1 < bits < 8 * samples.itemsize else None,
        premultiplied=alpha and directory.number(Tag.EXTRA_SAMPLES) == ASSOCIATED_ALPHA,
    )
    return page._replace(pixels=_invert_tone(page)) if model == MIN_IS_WHITE else page


def _invert_tone(page: Page) -> Array:
    if page.pixels.dtype.kind not in "bu":
        raise ImageError("min-is-white TIFF with float or signed samples is not supported; use min-is-black")
    white = page.pixels.dtype.type(page.maximum or top_value(page.pixels.dtype))
    inverted: Array = page.pixels ^ (white if page.channels == 1 else np.array([white, 0], white.dtype))
    return inverted


def _read_metadata(directory: Directory) -> Metadata:
    described = directory.only(_EXIF_TAGS)
    if described.number(Tag.ORIENTATION) == 1:
        described.remove(Tag.ORIENTATION)
    exif = to_bytes(_as_classic(described)) if described.fields else b""
    return Metadata(directory.dpi(), directory.raw(Tag.ICC), exif, directory.raw(Tag.XMP))


def _as_classic(directory: Directory) -> Directory:
    """EXIF knows no BigTIFF."""
    children = {tag: [_as_classic(child) for child in nested] for tag, nested in directory.children.items()}
    return Directory(directory.dialect._replace(big=False), directory.fields, children)


class EncodedPage(NamedTuple):
    # For a file that is built anew, or else for one that is patched: bytes, each with its offset.
    directories: list[Directory]
    patches: list[tuple[int, bytes]]


class Writer(ImageWriter[EncodedPage]):
    def encode(self, page: Page) -> EncodedPage:
        place, directory, before, after = page.origin if self.original else (None, _describe(page), [], [])
        pixels = _invert_tone(page) if directory.number(Tag.PHOTOMETRIC) == MIN_IS_WHITE else page.pixels
        samples = with_channel_axis(pixels.view(bool) if directory.number(Tag.BITS, 1) == 1 else pixels)
        if page.extra is not None:
            samples = np.concatenate([samples, page.extra], axis=2)
        if place and self.original.layout.patchable:
            starts = [span.start + place.shift for span in directory.places[offsets_tag(directory)]]
            return EncodedPage([], list(zip(starts, encode_plain(directory, samples), strict=True)))
        if directory.number(Tag.COMPRESSION, 1) not in coding.WRITABLE:
            _use_deflate(directory)
        encode_samples(directory, samples)
        return EncodedPage([*before, directory, *after], [])

    def write(self, stream: IO[bytes], pages: Iterable[EncodedPage]) -> None:
        layout, data = self.original and self.original.layout, self.source.data
        if layout and layout.patchable:
            patched = []
            for start, block in chain.from_iterable(page.patches for page in pages):
                stream.seek(start)
                patched.append(Span(start, stream.write(block)))
            for gap in find_gaps(patched, len(data)):
                stream.seek(gap.start)
                stream.writelines(read_in_pieces(data, gap))
        else:
            write_directories(stream, chain.from_iterable(page.directories for page in pages))
            for stray in layout.strays if layout else ():
                stream.writelines(read_in_pieces(data, stray))


def _use_deflate(directory: Directory) -> None:
    directory.remove(Tag.FILL_ORDER, Tag.PREDICTOR, *coding.JPEG_TAGS)
    directory.put(Tag.COMPRESSION, SHORT, [coding.DEFLATE])
    if directory.number(Tag.PHOTOMETRIC) == YCBCR:
        directory.put(Tag.PHOTOMETRIC, SHORT, [RGB])
    if directory.number(Tag.BITS) in (8, 16) and directory.number(Tag.PHOTOMETRIC) != PALETTE:
        directory.put(Tag.PREDICTOR, SHORT, [2])


def _describe(page: Page) -> Directory:
    """The directory for a page from another format."""
    pixels, metadata = page.pixels, page.metadata
    exif = read_exif(metadata)
    directory = exif or Directory(Dialect())
    directory.remove(*coding.CODING_TAGS, Tag.SUBFILE_TYPE, Tag.SUB_DIRECTORIES)
    bits = 1 if pixels.dtype == bool else 8 * pixels.itemsize
    model = CMYK if page.cmyk else RGB if page.channels > 2 else MIN_IS_WHITE if bits == 1 else MIN_IS_BLACK
    if page.palette is not None:
        model, bits = PALETTE, index_bits(page.palette, (1, 4, 8))
        colour_map = np.zeros((3, 2**bits), int)
        colour_map[:, : len(page.palette)] = page.palette[:, :3].T
        directory.put(Tag.COLOUR_MAP, SHORT, (colour_map * 257).ravel().tolist())
    directory.put(Tag.WIDTH, LONG, [pixels.shape[1]])
    directory.put(Tag.HEIGHT, LONG, [pixels.shape[0]])
    directory.put(Tag.BITS, SHORT, [bits] * page.channels)
    directory.put(Tag.SAMPLES, SHORT, [page.channels])
    directory.put(Tag.PHOTOMETRIC, SHORT, [model])
    if page.channels > _COLOUR_CHANNELS[model]:
        directory.put(Tag.EXTRA_SAMPLES, SHORT, [STRAIGHT_ALPHA])
    if bits == 1:
        directory.put(Tag.COMPRESSION, SHORT, [GROUP_4])
    else:
        _use_deflate(directory)
    _add_metadata(directory, metadata)
    return directory


def _add_metadata(directory: Directory, metadata: Metadata) -> None:
    if metadata.dpi:
        for tag, dpi in zip((Tag.X_RESOLUTION, Tag.Y_RESOLUTION), metadata.dpi, strict=True):
            denominator = 1 if dpi % 1 == 0 or dpi > 1e6 else 1000
            directory.put(tag, RATIONAL, [round(dpi * denominator), denominator])
        directory.put(Tag.RESOLUTION_UNIT, SHORT, [2])
    if metadata.icc:
        directory.fields[Tag.ICC] = Field(UNDEFINED, metadata.icc)
    if metadata.xmp:
        directory.fields[Tag.XMP] = Field(BYTE, metadata.xmp)
    described = directory.raw(Tag.DESCRIPTION).rstrip(b"\0 ")
    if metadata.comment not in described:
        text = b"\n".join(filter(None, (described, metadata.comment)))
        directory.fields[Tag.DESCRIPTION] = Field(ASCII, text + b"\0")
