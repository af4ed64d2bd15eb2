"""The codings for black and white in a PDF. Pictures here are (H, W) bool, True where black is coded."""

import io
import logging
import threading
from typing import Any

import imagecodecs
import numpy as np
import pikepdf
from pikepdf import Dictionary, Name

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats.tiff_directory import LONG, Dialect, Directory, Tag, to_bytes
from unspeckle.files.formats.tiff_fax import GROUP_4

# PDFium must never be in use on two threads.
_pdfium_lock = threading.Lock()
_USUAL_FAX_CODING = {"/K": 0, "/Columns": 1728, "/EndOfLine": False, "/EncodedByteAlign": False}
# Codes for short runs in one and in two dimensions, each after an end of line.
_NOISE = b"\x00\x11\xd0\xe8\x74\x3a\x00\x18\xe8\x74\x3a" * 4


class _Warnings(threading.local):
    """Takes what is logged on a thread while that listens."""

    heard: list[logging.LogRecord] | None = None

    def filter(self, record: logging.LogRecord) -> bool:
        if self.heard is not None:
            self.heard.append(record)
        return self.heard is None


_libtiff_log, _warnings = logging.getLogger("imagecodecs"), _Warnings()
_libtiff_log.addFilter(_warnings)


def _read_fax_coding(parameters: Any, width: int) -> dict[str, Any]:
    coding = {key: parameters.get(key, usual) for key, usual in _USUAL_FAX_CODING.items()}
    # Viewers disagree about rows of another length.
    if not width <= coding["/Columns"] <= width + -width % 8:
        raise DamagedError("its rows are not as long as it is wide")
    return coding


def decode_fax(data: bytes, parameters: Any, shape: tuple[int, int]) -> Array:
    """Both decoders guess their way past bad data. libtiff, the faster, warns, but knows only plain G4."""
    coding, guesses = _read_fax_coding(parameters, shape[1]), []
    is_plain = coding["/K"] < 0 and coding["/Columns"] == shape[1] and not coding["/EncodedByteAlign"]
    if is_plain and _libtiff_log.isEnabledFor(logging.WARNING):
        black, warned = _decode_with_libtiff(data, shape)
        if not warned:
            return black
        guesses.append(black)
    # If all rows are there, nothing after them is read.
    guesses += [_decode_with_pdfium(data + end, Name.CCITTFaxDecode, coding, shape) for end in (b"", _NOISE)]
    if not all(np.array_equal(guesses[0], guess) for guess in guesses[1:]):
        raise DamagedError("its fax-coded pixels break off or hold a wrong code")
    return guesses[0]


def _decode_with_libtiff(data: bytes, shape: tuple[int, int]) -> tuple[Array, bool]:
    directory = Directory(Dialect(), blocks={Tag.STRIP_OFFSETS: [data]})
    tags = {Tag.HEIGHT: shape[0], Tag.WIDTH: shape[1], Tag.COMPRESSION: GROUP_4, Tag.PHOTOMETRIC: 0}
    for tag, value in tags.items():
        directory.put(tag, LONG, [value])
    _warnings.heard = []
    try:
        black = imagecodecs.tiff_decode(to_bytes(directory), verbose=True, out=np.zeros(shape, bool))
        return black.reshape(shape), bool(_warnings.heard)
    finally:
        _warnings.heard = None


def decode_jbig2(data: bytes, symbols: bytes, shape: tuple[int, int]) -> Array:
    return _decode_with_pdfium(data, Name.JBIG2Decode, {"/JBIG2Globals": symbols} if symbols else {}, shape)


def _decode_with_pdfium(
    data: bytes, coding: Name, parameters: dict[str, Any], shape: tuple[int, int]
) -> Array:
    """It decodes only what a page draws, so it gets a page with nothing else on it."""
    import pypdfium2

    with pikepdf.new() as scratch:
        image = scratch.make_stream(
            data,
            Subtype=Name.Image,
            Height=shape[0],
            Width=shape[1],
            BitsPerComponent=1,
            ColorSpace=Name.DeviceGray,
            Filter=coding,
            DecodeParms={
                key: scratch.make_stream(value) if isinstance(value, bytes) else value
                for key, value in parameters.items()
            },
        )
        page = scratch.add_blank_page()
        page.Resources = Dictionary(XObject=Dictionary(Scan=image))
        page.Contents = scratch.make_stream(b"/Scan Do")
        scratch.save(file := io.BytesIO(), compress_streams=False)
    with _pdfium_lock, pypdfium2.PdfDocument(file.getvalue()) as document:
        # In one expression, so that the bitmap is freed under the lock too.
        black: Array = next(document[0].get_objects()).get_bitmap().to_numpy().reshape(shape) == 0
    return black
