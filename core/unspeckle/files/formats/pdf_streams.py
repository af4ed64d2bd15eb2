"""The samples of a PDF image, out of its stream and back in the same coding.

pikepdf's objects belong to one thread, so a `CodedImage` keeps none: any thread may call `recode`.
"""

import io
import zlib
from abc import ABC, abstractmethod
from typing import Any

import imagecodecs
import numpy as np
import pikepdf
from pikepdf import Name, Stream

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, LeftAlone
from unspeckle.files.formats import jpeg, pdf_bilevel
from unspeckle.files.formats.pdf_colours import Colours
from unspeckle.files.formats.pdf_replacing import Replacement, StreamFilter
from unspeckle.files.formats.png_chunks import read_chunks
from unspeckle.files.formats.registry import JPEG
from unspeckle.files.formats.tiff_fax import GROUP_4, encode_fax
from unspeckle.files.samples import pack_rows, unpack_rows, with_channel_axis, without_lone_channel
from unspeckle.files.source import FileBytes

_FLATE = "/FlateDecode"
_PNG_PREDICTOR = 15
_FILTER = imagecodecs.PNG.FILTER
_CODESTREAM, _CODING_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"


class CodedImage(ABC):
    # As `Page.reach`.
    reach = 0
    # Whether it is worth cleaning even if the result is larger.
    may_grow = False

    def __init__(self, image: Stream, colours: Colours, filters: list[StreamFilter]) -> None:
        self.number: tuple[int, int] = image.objgen
        self.colours, self.shape = colours, (int(image.Height), int(image.Width), colours.channels)
        self.size = len(image.read_raw_bytes())
        # (H, W, C); bool if bilevel.
        self.samples = self._decode(image, filters)
        if self.samples.shape != self.shape:
            raise DamagedError("its size differs from what the PDF says")

    @abstractmethod
    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array: ...

    @abstractmethod
    def recode(self, samples: Array) -> Replacement: ...


def decode_image(image: Stream, colours: Colours) -> CodedImage:
    names, parameters = (_as_list(image.get(key)) for key in (Name.Filter, Name.DecodeParms))
    parameters += [None] * len(names)
    filters = [StreamFilter(str(name), each) for name, each in zip(names, parameters, strict=False)]
    return _CODINGS.get(filters[-1].name if filters else "", _Flate)(image, colours, filters)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, pikepdf.Array) else [] if value is None else [value]


def _unwrapped(image: Stream, filters: list[StreamFilter]) -> bytes:
    """With all filters undone but the last."""
    if len(filters) == 1:
        return image.read_raw_bytes()
    with pikepdf.new() as scratch:
        wrapped = Stream(scratch, b"")
        outer = [StreamFilter(name, dict(parameters or {})) for name, parameters in filters[:-1]]
        Replacement(image.read_raw_bytes(), outer).write_to(wrapped)
        return wrapped.read_bytes(pikepdf.StreamDecodeLevel.specialized)


class _Flate(CodedImage):
    """Also for the weaker general codings, and none."""

    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array:
        height, width, channels = self.shape
        bits = self.colours.bits
        data = image.read_bytes(pikepdf.StreamDecodeLevel.specialized)
        rows = np.frombuffer(data, np.uint8, height * -(-width * channels * bits // 8)).reshape(height, -1)
        if bits >= 8:
            return rows.view(f">u{bits // 8}").astype(f"u{bits // 8}").reshape(self.shape)
        samples = unpack_rows(rows, bits, width * channels).reshape(self.shape)
        return samples.view(bool) if self.colours.is_bilevel else samples

    def recode(self, samples: Array) -> Replacement:
        bands = samples[np.arange(len(samples)) % 128 < 8]
        choices = [None, _FILTER.SUB, _FILTER.UP, _FILTER.PAETH, _FILTER.ALL]
        # PNG has no such pixels, and so no predictor for them.
        choices = choices[:1] if self.colours.bits < 8 and self.colours.channels > 1 else choices
        best = min(choices, key=lambda choice: len(imagecodecs.deflate_encode(self._rows(bands, choice))))
        rows = self._rows(samples, best)
        for level in 6, 9, 12:
            if len(data := bytes(imagecodecs.deflate_encode(rows, level=level))) <= 1.01 * self.size:
                break
        _, width, channels = self.shape
        predictor = {"/Predictor": _PNG_PREDICTOR, "/Columns": width, "/Colors": channels}
        predictor["/BitsPerComponent"] = self.colours.bits
        return Replacement(data, [StreamFilter(_FLATE, None if best is None else predictor)])

    def _rows(self, samples: Array, png_filter: int | None) -> bytes:
        if png_filter is None:
            return pack_rows(samples, self.colours.bits).tobytes()
        pixels = (
            pack_rows(samples, self.colours.bits) if self.colours.bits < 8 else without_lone_channel(samples)
        )
        png = bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=0, filter=png_filter))
        return zlib.decompress(b"".join(chunk.body for chunk, _ in read_chunks(png) if chunk.kind == b"IDAT"))


class _Bilevel(CodedImage):
    """Written as Group 4."""

    black_is_one = False

    def _from_black(self, black: Array) -> Array:
        """And back."""
        if not self.colours.is_bilevel:
            raise DamagedError("a coding for black and white holds other colours")
        return with_channel_axis(black if self.black_is_one else ~black)

    def recode(self, samples: Array) -> Replacement:
        height, width, _ = self.shape
        parameters = {"/K": -1, "/Columns": width, "/Rows": height, "/BlackIs1": self.black_is_one}
        data = encode_fax(self._from_black(samples)[..., 0], GROUP_4)
        return Replacement(data, [StreamFilter("/CCITTFaxDecode", parameters)])


class _Fax(_Bilevel):
    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array:
        parameters = filters[-1].parameters or {}
        self.black_is_one = parameters.get("/BlackIs1") is True
        return self._from_black(
            pdf_bilevel.decode_fax(_unwrapped(image, filters), parameters, self.shape[:2])
        )


class _Jbig2(_Bilevel):
    may_grow = True

    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array:
        shared = (filters[-1].parameters or {}).get("/JBIG2Globals")
        symbols = b"" if shared is None else shared.read_bytes()
        return self._from_black(pdf_bilevel.decode_jbig2(_unwrapped(image, filters), symbols, self.shape[:2]))


class _Jpeg(CodedImage):
    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array:
        data = _unwrapped(image, filters).lstrip()
        self.reader = jpeg.Reader(FileBytes(io.BytesIO(data)), JPEG, self.shape[0] * self.shape[1])
        structure = self.reader.structure
        self.filters = [StreamFilter(_FLATE)] * (len(data) > self.size) + [StreamFilter(filters[-1].name)]
        transform = (filters[-1].parameters or {}).get("/ColorTransform")
        if structure is None or self.colours.palette or self.colours.bits != 8:
            raise LeftAlone("JPEG in a rare coding")
        if transform is not None:
            # Adobe's own marker overrules the PDF's word, but libjpeg knows only the marker.
            disputed = self.colours.channels > 1 and bool(transform) != structure.is_luma_and_chroma
            if disputed and structure.adobe_transform is None:
                raise LeftAlone("JPEG in a rare coding")
            self.filters[-1] = StreamFilter(filters[-1].name, {"/ColorTransform": int(transform)})
        self.reach = structure.reach
        return self._as_in_pillow(with_channel_axis(self.reader.pixels))

    def _as_in_pillow(self, samples: Array) -> Array:
        """And back. Pillow takes four inks to be inverted; a PDF says so in its Decode array."""
        return ~samples if self.colours.channels == 4 else samples

    def recode(self, samples: Array) -> Replacement:
        data = self.reader.patched(self._as_in_pillow(samples))
        wrapped = bytes(imagecodecs.deflate_encode(data, level=9)) if len(self.filters) > 1 else data
        return Replacement(wrapped, self.filters)


class _Jpeg2000(CodedImage):
    """Only a lossless one can be coded again without growing or losing more."""

    def _decode(self, image: Stream, filters: list[StreamFilter]) -> Array:
        data = _unwrapped(image, filters)
        start = data.index(_CODESTREAM)
        self.boxes, codestream = data[:start], data[start:]
        # ITU-T T.800, A.5.1 and A.6.1.
        size = [int.from_bytes(codestream[place : place + 4]) for place in (12, 8, 20, 16)]
        style = codestream[codestream.index(_CODING_STYLE, 4 + int.from_bytes(codestream[4:6])) :]
        self.mixes_colours, is_reversible = bool(style[8]), style[13] == 1
        plain = bytes([self.colours.bits - 1, 1, 1]) * self.colours.channels
        is_plain = size == [*self.shape[:2], 0, 0] and codestream[41:].startswith(
            bytes([self.shape[2]]) + plain
        )
        is_last_box = not self.boxes or int.from_bytes(self.boxes[-8:-4]) in (0, len(codestream) + 8)
        if not (is_reversible and is_plain and is_last_box) or self.colours.bits < 8 or b"pclr" in self.boxes:
            raise LeftAlone("JPEG 2000 that could only be written much larger or with loss")
        return with_channel_axis(imagecodecs.jpeg2k_decode(codestream))

    def recode(self, samples: Array) -> Replacement:
        codestream = imagecodecs.jpeg2k_encode(
            np.ascontiguousarray(samples),
            codecformat="j2k",
            reversible=True,
            mct=self.mixes_colours,
            planar=False,
        )
        boxes = self.boxes and self.boxes[:-8] + (len(codestream) + 8).to_bytes(4) + self.boxes[-4:]
        return Replacement(boxes + codestream, [StreamFilter("/JPXDecode")])


_CODINGS: dict[str, type[CodedImage]] = {
    "/CCITTFaxDecode": _Fax,
    "/JBIG2Decode": _Jbig2,
    "/DCTDecode": _Jpeg,
    "/JPXDecode": _Jpeg2000,
}
