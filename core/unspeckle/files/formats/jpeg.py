"""JPEG. It is written only when the user asks for it, since that changes every pixel."""

import io
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from unspeckle.files.errors import ImageError
from unspeckle.files.formats.registry import PNG, TIFF
from unspeckle.files.metadata import EXIF_PREFIX, read_exif
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page

# Segments that are read into `Metadata`, or that describe the coding.
_UNDERSTOOD = (b"JFIF", EXIF_PREFIX, b"http://ns.adobe.com/xap/", b"ICC_PROFILE", b"Adobe", b"MPF\0")
_QUALITY = 95


class Reader(ImageReader):
    def read_headers(self) -> None:
        try:
            self.image = image = JpegImageFile(io.BytesIO(self.data[:]))
        except SyntaxError as error:
            if "cannot handle" in str(error):
                raise ImageError(f"this kind of JPEG is not supported ({error}); use PNG or TIFF") from error
            raise
        self.admit(*image.size)
        self.lossy = True
        self.lossless_format = TIFF if image.mode == "CMYK" else PNG
        self.segments = [
            (name, body) for name, body in image.applist if name != "COM" and not body.startswith(_UNDERSTOOD)
        ]
        self.own_parts += [
            "IPTC and Photoshop data" if name == "APP13" else f"JPEG segment {name}"
            for name, _ in self.segments
        ]
        if "mp" in image.info:
            self.notes.append(
                "only the main picture is written, not the attached ones (preview, depth, HDR or second view)"
            )
        if any(mark in image.info.get("xmp", b"") for mark in (b"MotionPhoto", b"MicroVideo")):
            self.notes.append("the video attached to this photo is not written")

    def pages(self) -> Iterator[Page]:
        info = self.image.info
        metadata = Metadata(
            icc=info.get("icc_profile") or b"",
            exif=info.get("exif", b"").removeprefix(EXIF_PREFIX),
            xmp=info.get("xmp", b""),
            comment=b"\n".join(body.rstrip(b"\0") for name, body in self.image.applist if name == "COM"),
        )
        # Pillow's own figure is 72 where a file has none.
        dpi = info["dpi"] if info.get("jfif_unit") in (1, 2) else (exif := read_exif(metadata)) and exif.dpi()
        metadata = metadata._replace(dpi=dpi if dpi and all(dpi) else None)
        yield Page(np.asarray(self.image), metadata, cmyk=self.image.mode == "CMYK")


class Writer(ImageWriter[bytes]):
    def encode(self, page: Page) -> bytes:
        height, width = page.pixels.shape[:2]
        mode = {1: "L", 3: "RGB", 4: "CMYK"}[page.channels]
        metadata, stream = page.metadata, io.BytesIO()
        Image.frombytes(mode, (width, height), page.pixels.tobytes()).save(
            stream,
            "JPEG",
            dpi=metadata.dpi or (0, 0),
            icc_profile=metadata.icc,
            exif=metadata.exif and EXIF_PREFIX + metadata.exif,
            xmp=metadata.xmp,
            comment=metadata.comment,
            **self._coding(),
        )
        return stream.getvalue()

    def _coding(self) -> dict[str, Any]:
        """The original's own tables disturb its pixels least."""
        if not self.original:
            return {"quality": _QUALITY, "subsampling": 0}
        image = self.original.image
        segments = (
            bytes([0xFF, 0xE0 + int(name.removeprefix("APP"))]) + (len(body) + 2).to_bytes(2) + body
            for name, body in self.original.segments
        )
        return {
            "qtables": image.quantization,
            "subsampling": get_sampling(image),
            "progressive": "progressive" in image.info,
            "extra": b"".join(segments),
        }

    def write(self, stream: IO[bytes], pages: Iterable[bytes]) -> None:
        stream.writelines(pages)
