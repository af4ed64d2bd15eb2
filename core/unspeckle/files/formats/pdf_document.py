"""Open a PDF only if it can be written again whole, and write it as it was laid out."""

import logging
import re
from typing import IO

import pikepdf
from pikepdf import Dictionary, Name, ObjectStreamMode, Pdf, Stream, StreamDecodeLevel

from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.source import FileBytes

# What qpdf says of the slips that many programs make, all of which it mends without loss.
_HARMLESS = re.compile(
    "file is damaged|xref|cross-reference|expected \\d+ \\d+ obj|expected n n obj|expected endobj|"
    "expected endstream|recover(ed)? stream length|/Length key|stream keyword|reported number of objects|"
    "lacks /Size|offset 0|duplicated key|empty object|appears more than once|MediaBox is undefined|"
    "Resources is missing|stray #|converting to indirect"
)
_ENCRYPTED = "this PDF is encrypted, and is not touched; save a copy without its password or restrictions"
_SIGNED = "this PDF is signed, and is not touched, since any change would void the signature"

# Or Python prints qpdf's complaints beside ours.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())


def open_document(data: FileBytes) -> Pdf:
    try:
        document = pikepdf.open(
            data.stream,  # type: ignore[arg-type]
            access_mode=pikepdf.AccessMode.stream,
            inherit_page_attributes=False,
        )
        if document.is_encrypted:
            raise ImageError(_ENCRYPTED)
        if _is_signed(document):
            raise ImageError(_SIGNED)
        _check_whole(document, data)
    except pikepdf.PasswordError as error:
        raise ImageError(_ENCRYPTED) from error
    except pikepdf.PdfError as error:
        raise DamagedError(_without_place(error)) from error
    return document


def _check_whole(document: Pdf, data: FileBytes) -> None:
    """qpdf leaves out whatever it cannot read."""
    # In this order: listing the pages corrects their count, and reading all objects brings out the warnings.
    promised = int(document.Root.Pages.get(Name.Count, 0))
    if len(document.pages) < max(promised, 1):
        raise DamagedError("pages are missing")
    has_bare_header = any(isinstance(each, Dictionary) and Name.Length in each for each in document.objects)
    warnings = [_without_place(warning) for warning in document.get_warnings()]
    if warnings and b"%%EOF" not in data[-1024:]:
        raise DamagedError
    for warning in warnings:
        if not _HARMLESS.search(warning):
            raise DamagedError(warning)
    if warnings and has_bare_header:
        raise DamagedError("a stream has lost its data")


def _without_place(message: object) -> str:
    return re.sub(r"^.*?stream <.*>[^:]*: ", "", str(message))


def _is_signed(document: Pdf) -> bool:
    objects = (each for each in document.objects if isinstance(each, Dictionary))
    values = (value for each in objects for value in (each, each.get(Name.V)))
    return any(isinstance(value, Dictionary) and Name.ByteRange in value for value in values) or any(
        name in document.Root.get(Name.Perms, {}) for name in ("/DocMDP", "/UR", "/UR3")
    )


def save_document(document: Pdf, stream: IO[bytes], most_bytes: float) -> None:
    """qpdf spells objects out at more length than some programs. If that matters, they are packed."""
    _save(document, stream, ObjectStreamMode.preserve, compress=document.trailer.get(Name.Type) == Name.XRef)
    if stream.tell() > most_bytes:
        stream.seek(0)
        stream.truncate()
        # The standards that rest on PDF 1.4 forbid object streams.
        barred = document.pdf_version < "1.5" and _follows_a_standard(document)
        _save(
            document,
            stream,
            ObjectStreamMode.preserve if barred else ObjectStreamMode.generate,
            compress=True,
        )


def _save(document: Pdf, stream: IO[bytes], mode: ObjectStreamMode, *, compress: bool) -> None:
    document.save(
        stream,  # type: ignore[arg-type]
        min_version="1.2",  # For Flate.
        fix_metadata_version=False,
        compress_streams=compress,
        stream_decode_level=StreamDecodeLevel.none,
        object_stream_mode=mode,
        linearize=document.is_linearized,
        deterministic_id=True,
    )


def _follows_a_standard(document: Pdf) -> bool:
    metadata = document.Root.get(Name.Metadata)
    return Name.OutputIntents in document.Root or (
        isinstance(metadata, Stream) and b"/pdfa/ns/id" in metadata.read_bytes()
    )
