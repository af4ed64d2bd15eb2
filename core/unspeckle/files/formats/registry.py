"""The formats: how to know them, and what each can hold. Loads no decoder, so that `--help` can use it."""

import re
from pathlib import Path
from typing import NamedTuple

from unspeckle.files.errors import ImageError

# A0 at 600 dpi is 560 million.
DEFAULT_MAX_PIXELS = 1_000_000_000
# How much of a file `identify` needs.
HEAD_SIZE = 32


class Format(NamedTuple):
    name: str
    # The module of this package with its `Reader` and `Writer`.
    module: str
    suffixes: tuple[str, ...]
    signature: bytes
    # Which of the features and metadata that `convert` asks about it can hold.
    holds: frozenset[str]
    longest_side: int = 2**31 - 1


def _holds(*features: str) -> frozenset[str]:
    return frozenset(features)


_TONES = _holds("bilevel", "grey", "colour")
_ALPHA = _holds("transparency", "partial transparency")
_DEEP = _holds("grey with alpha", "16-bit samples")
_METADATA = _holds("resolution", "ICC profile", "EXIF", "XMP", "comment")

PNG = Format(
    "PNG",
    "png",
    (".png", ".apng"),
    rb"\x89PNG\r\n\x1a\n",
    _TONES | _ALPHA | _METADATA | _DEEP | {"palette", "palette transparency", "an animation"},
    longest_side=1_000_000,
)
TIFF = Format(
    "TIFF",
    "tiff",
    (".tif", ".tiff"),
    rb"II[*+]\0|MM\0[*+]",
    _TONES
    | _ALPHA
    | _METADATA
    | _DEEP
    | {"palette", "wide or signed samples", "CMYK", "extra channels", "several pages"},
)
BMP = Format(
    "BMP",
    "bmp",
    (".bmp", ".dib"),
    rb"BM.{12}[\x0c-\x7c]\0\0\0",
    _TONES | _ALPHA | {"palette", "resolution", "ICC profile"},
)
GIF = Format(
    "GIF",
    "gif",
    (".gif",),
    rb"GIF8[79]a",
    _holds("grey", "colour", "palette", "palette transparency", "transparency", "an animation", "comment"),
    longest_side=65535,
)
WEBP = Format(
    "WebP",
    "webp",
    (".webp",),
    rb"RIFF.{4}WEBP",
    _ALPHA | {"colour", "an animation", "ICC profile", "EXIF", "XMP"},
    longest_side=16383,
)
JPEG = Format(
    "JPEG",
    "jpeg",
    (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    rb"\xff\xd8\xff",
    _METADATA | {"grey", "colour", "CMYK"},
    longest_side=65500,
)
# Only ever written from a PDF. Some programs put blanks or a byte order mark first.
PDF = Format("PDF", "pdf", (".pdf",), rb"(\xef\xbb\xbf)?[\s\0]*%PDF-", _holds())
PBM = Format("PBM", "pnm", (".pbm",), rb"P[14]\s+[#\d]", _holds("bilevel", "comment"))
PGM = Format("PGM", "pnm", (".pgm",), rb"P[25]\s+[#\d]", _holds("grey", "16-bit samples", "comment"))
PPM = Format("PPM", "pnm", (".ppm",), rb"P[36]\s+[#\d]", _holds("colour", "16-bit samples", "comment"))
# Stands for whichever of the three fits; no file is identified as this.
PNM = Format("PNM", "pnm", (".pnm",), rb"(?!)", PBM.holds | PGM.holds | PPM.holds)

FORMATS = {known.name.lower(): known for known in (PNG, TIFF, BMP, GIF, WEBP, JPEG, PNM, PBM, PGM, PPM, PDF)}
SUFFIXES = {suffix: known for known in FORMATS.values() for suffix in known.suffixes}


def identify(head: bytes) -> Format | None:
    """The format of a file that starts with `head`. Names are not trusted."""
    return next((known for known in FORMATS.values() if re.match(known.signature, head, re.DOTALL)), None)


def format_by_suffix(path: Path) -> Format | None:
    return SUFFIXES.get(path.suffix.lower())


def named_format(name: str | None, destination: Path | None) -> Format | None:
    """The output format that the user asked for, outright or by the destination's extension."""
    if name is not None:
        if found := FORMATS.get(name.lower()) or SUFFIXES.get(f".{name.lower()}"):
            return found
        raise ImageError(f"the format must be one of {', '.join(FORMATS)}, not {name!r}")
    if destination is None or not destination.suffix:
        return None
    if found := format_by_suffix(destination):
        return found
    usual = ", ".join(known.suffixes[0] for known in FORMATS.values())
    raise ImageError(f"cannot write {destination.suffix} files; use one of {usual}")
