"""The codings for black and white in a PDF. Pictures here are (H, W) bool, True where black is coded."""

import io
import threading
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Dictionary, Name

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError
from unspeckle.files.formats import tiff_fax
from unspeckle.files.formats.tiff_directory import LONG, Dialect, Directory, Tag

# PDFium must never be in use on two threads.
_pdfium_lock = threading.Lock()
_USUAL_FAX_CODING = {"/K": 0, "/Columns": 1728, "/EndOfLine": False, "/EncodedByteAlign": False}
_END_MARK_BYTES = 4
# Codes for short runs in one and in two dimensions, each after an end of line.
_FAX_NOISE = b"\x00\x11\xd0\xe8\x74\x3a\x00\x18\xe8\x74\x3a" * 4


def read_fax_coding(parameters: Any, width: int) -> dict[str, Any]:
    coding = {key: parameters.get(key, usual) for key, usual in _USUAL_FAX_CODING.items()}
    # Viewers disagree about rows of another length.
    if not width <= coding["/Columns"] <= width + -width % 8:
        raise DamagedError("its rows are not as long as it is wide")
    return coding


def _suits_libtiff(coding: dict[str, Any], width: int) -> bool:
    """It is three times as fast as PDFium, but TIFF has only some of PDF's variants."""
    return bool(coding["/K"] < 0 and coding["/Columns"] == width and not coding["/EncodedByteAlign"])


def decode_fax(data: bytes, coding: dict[str, Any], shape: tuple[int, int]) -> Array:
    if _suits_libtiff(coding, shape[1]):
        directory = Directory(Dialect(), blocks={Tag.STRIP_OFFSETS: [data]})
        directory.put(Tag.HEIGHT, LONG, [shape[0]])
        directory.put(Tag.WIDTH, LONG, [shape[1]])
        directory.put(Tag.COMPRESSION, LONG, [tiff_fax.GROUP_4])
        directory.put(Tag.PHOTOMETRIC, LONG, [0])
        return tiff_fax.decode_fax(directory, Tag.STRIP_OFFSETS, [shape[0]]).reshape(shape)
    black = _decode_with_pdfium(data, Name.CCITTFaxDecode, coding, shape)
    # It fills in missing rows without a word. If all are there, nothing after them is read.
    if not np.array_equal(black, _decode_with_pdfium(data + _FAX_NOISE, Name.CCITTFaxDecode, coding, shape)):
        raise DamagedError("its fax-coded pixels break off")
    return black


def check_fax(data: bytes, coding: dict[str, Any], black: Array) -> None:
    """libtiff guesses past a wrong code. Sound data is what it would write, or else all read it alike."""
    if not _suits_libtiff(coding, black.shape[1]) or data.startswith(
        encode_group_4(black)[:-_END_MARK_BYTES]
    ):
        return
    if not np.array_equal(black, _decode_with_pdfium(data, Name.CCITTFaxDecode, coding, black.shape)):
        raise DamagedError("its fax-coded pixels hold a wrong code")


def decode_jbig2(data: bytes, symbols: bytes, shape: tuple[int, int]) -> Array:
    return _decode_with_pdfium(data, Name.JBIG2Decode, {"/JBIG2Globals": symbols} if symbols else {}, shape)


def encode_group_4(black: Array) -> bytes:
    return tiff_fax.encode_fax(black, tiff_fax.GROUP_4)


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
