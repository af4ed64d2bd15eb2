"""JPEG. `clean` patches it. It is coded anew only if the user asks, since that changes every pixel."""

import io
import struct
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, Any

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from unspeckle.arrays import Array
from unspeckle.files.errors import ImageError
from unspeckle.files.formats.jpeg_structure import Structure, read_structure
from unspeckle.files.formats.registry import PNG, TIFF
from unspeckle.files.metadata import EXIF_PREFIX, STALE_CREDENTIALS, read_exif
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.samples import with_channel_axis

# Segments that are read into `Metadata`, or that describe the coding.
_UNDERSTOOD = (b"JFIF", EXIF_PREFIX, b"http://ns.adobe.com/xap/", b"ICC_PROFILE", b"Adobe", b"MPF\0")
_QUALITY = 95


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.file = self.data[:]
        try:
            self.image = image = JpegImageFile(io.BytesIO(self.file))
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
        if any(name == "APP11" and b"c2pa" in body for name, body in self.segments):
            self.notes.append(STALE_CREDENTIALS)
        if "mp" in image.info:
            self.lost_parts.append("the attached pictures (preview, depth, HDR or second view)")
        if any(mark in image.info.get("xmp", b"") for mark in (b"MotionPhoto", b"MicroVideo")):
            self.lost_parts.append("the attached video")

    @cached_property
    def structure(self) -> Structure | None:
        """None if it cannot be patched. Whether it is damaged too is for the decoder to say."""
        try:
            return read_structure(self.file)
        except (ValueError, LookupError, struct.error):
            return None

    @property
    def can_patch(self) -> bool:
        return self.structure is not None

    @cached_property
    def pixels(self) -> Array:
        pixels = np.asarray(self.image)
        self.image.close()
        return pixels

    def patched(self, pixels: Array) -> bytes:
        """The file, with those blocks coded again in which `pixels` differ from its own."""
        from unspeckle._picture.differences import list_differences
        from unspeckle.files.formats.jpeg_patch import patch

        pixels = with_channel_axis(np.ascontiguousarray(pixels))
        changed = list_differences(with_channel_axis(self.pixels), pixels)
        return (
            patch(self.file, self.structure, pixels, changed)
            if self.structure and len(changed)
            else self.file
        )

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
        reach = self.structure.reach if self.structure else 0
        yield Page(self.pixels, metadata, cmyk=self.image.mode == "CMYK", reach=reach)


class _SingleWriter(ImageWriter[bytes]):
    def write(self, stream: IO[bytes], pages: Iterable[bytes]) -> None:
        stream.writelines(pages)


class Patcher(_SingleWriter):
    source: Reader

    def encode(self, page: Page) -> bytes:
        return self.source.patched(page.pixels)


class Writer(_SingleWriter):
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
