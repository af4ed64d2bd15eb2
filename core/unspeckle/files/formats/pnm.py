"""PBM, PGM and PPM, raw or plain, with one picture or several in a row. Headers stay as they are."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.samples import pack_rows, top_value, unpack_rows, without_lone_channel
from unspeckle.files.source import take

_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d+)"
_HEADER = re.compile(rb"P(?:([14])%s%s|([2356])%s%s%s)(?:#[^\r\n]*+)?\s" % ((_NUMBER,) * 5))
_COMMENT = re.compile(rb"# ?([^\r\n]*)")
_PLAIN_RASTER = re.compile(rb"(?:[\d\s]++|#[^\r\n]*+)*+")
_SPACE = re.compile(rb"\s*")
_PLAIN_LINE = 70
_USUAL_HEADER = 4096


class PnmHeader(NamedTuple):
    text: bytes
    kind: int
    width: int
    height: int
    maximum: int = 1

    @property
    def plain(self) -> bool:
        return self.kind < 4

    @property
    def bilevel(self) -> bool:
        return self.kind in (1, 4)

    @property
    def channels(self) -> int:
        return 3 if self.kind in (3, 6) else 1

    @property
    def bits(self) -> int:
        return 1 if self.bilevel else 8 if self.maximum < 256 else 16


def _read_header(data: bytes, position: int) -> PnmHeader | None:
    match = _HEADER.match(data, position)
    return match and PnmHeader(match[0], *(int(number) for number in match.groups() if number))


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.rasters: list[tuple[PnmHeader, int, int]] = []
        if first := _read_header(self.data[:_USUAL_HEADER], 0):  # Before a huge file is read.
            self.admit(first.width, first.height)
        self.whole = data = self.data[:]
        position = end = 0
        while header := _read_header(data, position):
            self.admit(header.width, header.height)
            if not 0 < header.maximum < 65536:
                raise DamagedError(f"its maximum value is {header.maximum}")
            size = header.height * -(-header.width * header.channels * header.bits // 8)
            start = position + len(header.text)
            if header.plain:
                size = _end_of(_PLAIN_RASTER, data, start) - start
                self.lost_parts += ["comments among its pixels"] * (data.find(b"#", start, start + size) >= 0)
            # One white space ends a header, but some programs on Windows write two.
            if data[start - 1 : start + 1] == b"\r\n" and start + 1 + size == len(data):
                header, start = header._replace(text=header.text + b"\n"), start + 1
            self.rasters.append((header, start, size))
            end = start + size
            position = _end_of(_SPACE, data, end)
        if not self.rasters or re.match(rb"P[1-6]", data[position : position + 2]):
            raise DamagedError("a header is incomplete")
        self.trailer = data[end:]
        self.own_parts += ["trailing data"] * bool(self.trailer.strip())
        self.count = len(self.rasters)

    def pages(self) -> Iterator[Page]:
        for header, start, size in self.rasters:
            samples = _decode(header, take(self.whole, start, size))
            page = Page(samples, Metadata(comment=b"\n".join(_COMMENT.findall(header.text))), origin=header)
            if header.bilevel:
                yield page._replace(pixels=samples == 0)
            else:
                yield page._replace(maximum=None if header.maximum in (255, 65535) else header.maximum)


def _decode(header: PnmHeader, raster: bytes) -> Array:
    dtype = np.min_scalar_type(header.maximum)
    if header.plain and header.bilevel:
        samples = np.frombuffer(_COMMENT.sub(b"", raster).translate(None, b" \t\r\n\v\f"), np.uint8) - ord(
            "0"
        )
    elif header.plain:
        samples = np.fromstring(_COMMENT.sub(b"", raster).strip(), np.int64, sep=" ")
    elif header.bilevel:
        return unpack_rows(np.frombuffer(raster, np.uint8).reshape(header.height, -1), 1, header.width)
    else:
        samples = np.frombuffer(raster, dtype.newbyteorder(">"))
    if samples.size != header.height * header.width * header.channels:
        raise DamagedError("the number of its pixels does not match its size")
    if samples.max() > header.maximum:
        raise DamagedError(f"it has values above its stated maximum, {header.maximum}")
    return without_lone_channel(samples.astype(dtype, copy=False).reshape(header.height, header.width, -1))


class Writer(ImageWriter[bytes]):
    def encode(self, page: Page) -> bytes:
        header: PnmHeader = page.origin if self.original else _describe(page)
        samples = ~page.pixels if header.bilevel else page.pixels
        raster = _spell(samples, header.maximum) if header.plain else pack_rows(samples, header.bits)
        return header.text + raster.tobytes()

    def write(self, stream: IO[bytes], pages: Iterable[bytes]) -> None:
        stream.writelines(pages)
        stream.write(self.original.trailer if self.original else b"")


def _spell(samples: Array, maximum: int) -> Array:
    digits = len(str(maximum))
    words = np.array([b"%*d " % (digits, value) for value in range(maximum + 1)])
    text = words.take(samples.ravel()).view(np.uint8).reshape(-1, digits + 1)
    per_line = _PLAIN_LINE // (digits + 1)
    text[per_line - 1 :: per_line, -1] = text[-1, -1] = ord("\n")
    return text


def _describe(page: Page) -> PnmHeader:
    height, width = page.pixels.shape[:2]
    maximum = top_value(page.pixels.dtype)
    kind = 4 if maximum == 1 else 5 if page.channels == 1 else 6
    lines = [b"P%d" % kind, *(b"# " + line for line in page.metadata.comment.splitlines())]
    lines += [b"%d %d" % (width, height)] + [b"%d" % maximum] * (maximum > 1)
    return PnmHeader(b"\n".join(lines) + b"\n", kind, width, height, maximum)
