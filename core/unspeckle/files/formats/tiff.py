"""TIFF: each page keeps its directory, and gets new strips or tiles."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats import tiff_samples as coding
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
    Tag,
    read_directories,
    to_bytes,
    write_directories,
)
from unspeckle.files.metadata import read_exif
from unspeckle.files.no_data import holds_value, parse_value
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


class Origin(NamedTuple):
    directory: Directory
    # Thumbnails and masks that stand around this page in the file. They are copied as they are.
    before: list[Directory]
    after: list[Directory]


class Reader(ImageReader):
    def read_headers(self) -> None:
        directories = list(read_directories(self.data, blocks=False))
        if not directories:
            raise DamagedError("it has no pages")
        self.page_indices = [
            index
            for index, directory in enumerate(directories)
            if not directory.number(Tag.SUBFILE_TYPE) & _REDUCED_OR_MASK
        ]
        if not self.page_indices and Tag.SUB_DIRECTORIES in directories[0].fields:
            raise ImageError("it shows only a preview, as camera raw files do; export the picture first")
        self.page_indices = self.page_indices or list(range(len(directories)))
        self.count = len(self.page_indices)
        if self.count < len(directories):
            self.own_parts.append("thumbnails")
        for index in self.page_indices:
            self._inspect(directories[index])

    def _inspect(self, page: Directory) -> None:
        self.admit(page.number(Tag.WIDTH), page.number(Tag.HEIGHT))
        if Tag.TILE_WIDTH in page.fields:
            self.admit(page.number(Tag.TILE_WIDTH), page.number(Tag.TILE_HEIGHT))
        compression, model = page.number(Tag.COMPRESSION, 1), page.number(Tag.PHOTOMETRIC)
        if model not in _COLOUR_CHANNELS or (model == YCBCR and compression not in coding.JPEG):
            name = _OTHER_MODELS.get(model, f"photometric type {model}")
            raise ImageError(f"{name} TIFF is not supported; convert it to grey, RGB or CMYK")
        depths = set(page.numbers(Tag.BITS)) or {1}
        if len(depths) > 1 or max(depths) not in (*range(1, 17), 32, 64):
            raise ImageError(f"TIFF with {sorted(depths)} bits a sample is not supported; use 8, 16 or 32")
        self.lossy |= compression in coding.LOSSY
        if compression not in (*coding.WRITABLE, *coding.LOSSY):
            self.notes.append(f"TIFF compression {compression} cannot be written; Deflate is used instead")
        if Tag.PHOTOSHOP_LAYERS in page.fields:
            self.notes.append("only the flattened picture is filtered, not its Photoshop layers")
        self.notes += [f"TIFF tag {tag} is unreadable and is left out" for tag in page.unreadable]
        self.own_parts += [f"TIFF tag {tag}" for tag in sorted(page.fields.keys() - _PORTABLE_TAGS)]

    def pages(self) -> Iterator[Page]:
        wanted, passed = set(self.page_indices), []
        directories = read_directories(self.data)
        for index, directory in enumerate(directories):
            if index not in wanted:
                passed.append(directory)
                continue
            rest = list(directories) if index == self.page_indices[-1] else []
            page = _interpret(directory, coding.decode_samples(directory, self.data, index))
            yield page._replace(origin=Origin(directory, passed, rest))
            passed = []


def _interpret(directory: Directory, samples: Array) -> Page:
    model, bits = directory.number(Tag.PHOTOMETRIC), directory.number(Tag.BITS, 1)
    colours = _COLOUR_CHANNELS[model]
    if samples.shape[2] < colours:
        raise DamagedError("it has too few channels for its colour model")
    first_extra = directory.number(Tag.EXTRA_SAMPLES, STRAIGHT_ALPHA) if samples.shape[2] > colours else 0
    alpha = first_extra in (ASSOCIATED_ALPHA, STRAIGHT_ALPHA) and model != CMYK
    shown = colours + alpha
    page = Page(
        without_lone_channel(samples[..., :shown]),
        _read_metadata(directory),
        cmyk=model == CMYK,
        extra=samples[..., shown:] if samples.shape[2] > shown else None,
        no_data=_find_no_data(directory, samples[..., :colours]),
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
        premultiplied=alpha and first_extra == ASSOCIATED_ALPHA,
    )
    return page._replace(pixels=_invert_tone(page)) if model == MIN_IS_WHITE else page


def _find_no_data(directory: Directory, samples: Array) -> Array | None:
    """GDAL's tag holds the value as text. One that is no number marks nothing."""
    try:
        return holds_value(samples, [parse_value(directory.raw(Tag.NO_DATA).rstrip(b"\0").decode())])
    except ValueError:
        return None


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


class Writer(ImageWriter[list[Directory]]):
    def encode(self, page: Page) -> list[Directory]:
        directory, before, after = page.origin if self.original else (_describe(page), [], [])
        pixels = _invert_tone(page) if directory.number(Tag.PHOTOMETRIC) == MIN_IS_WHITE else page.pixels
        samples = with_channel_axis(pixels.view(bool) if directory.number(Tag.BITS, 1) == 1 else pixels)
        if page.extra is not None:
            samples = np.concatenate([samples, page.extra], axis=2)
        if directory.number(Tag.COMPRESSION, 1) not in coding.WRITABLE:
            _use_deflate(directory)
        coding.encode_samples(directory, samples)
        return [*before, directory, *after]

    def write(self, stream: IO[bytes], pages: Iterable[list[Directory]]) -> None:
        write_directories(stream, (directory for group in pages for directory in group))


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
        directory.put(Tag.COMPRESSION, SHORT, [coding.GROUP_4])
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
