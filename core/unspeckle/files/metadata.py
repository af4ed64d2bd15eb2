"""The little of EXIF and ICC profiles that bears on filtering."""

from unspeckle.files.formats.tiff_directory import SHORT, Dialect, Directory, Tag, read_directories, to_bytes
from unspeckle.files.page import Metadata

EXIF_PREFIX = b"Exif\0\0"
STALE_CREDENTIALS = "its Content Credentials sign the old pixels, and no longer hold"
# The three ways in which a profile's tone curve can say "gamma 1".
_LINEAR_CURVES = (
    b"curv\0\0\0\0\0\0\0\0",
    b"curv\0\0\0\0\0\0\0\1\1\0",
    b"para\0\0\0\0\0\0\0\0\0\1\0\0",
)


def read_exif(metadata: Metadata) -> Directory | None:
    """Viewers show a picture whose EXIF is broken as if it had none, and so do we."""
    try:
        return next(read_directories(metadata.exif, blocks=False, strict=False), None)
    except ValueError:
        return None


def orientation(metadata: Metadata) -> int:
    exif = read_exif(metadata)
    value = exif.number(Tag.ORIENTATION) if exif else 1
    return value if value in range(1, 9) else 1


def turned(orientation: int) -> Metadata:
    exif = Directory(Dialect())
    exif.put(Tag.ORIENTATION, SHORT, [orientation])
    return Metadata(exif=to_bytes(exif))


def is_linear(metadata: Metadata) -> bool:
    """Whether the ICC profile calls the samples linear light, as GIMP's does for a linear image."""
    icc = metadata.icc
    table_end = min(132 + 12 * int.from_bytes(icc[128:132]), len(icc))
    curves = [
        icc.startswith(_LINEAR_CURVES, int.from_bytes(icc[entry + 4 : entry + 8]))
        for entry in range(132, table_end, 12)
        if icc[entry + 1 : entry + 4] == b"TRC"
    ]
    return bool(curves) and all(curves)
