"""Pictures, and files made by other means than the code under test."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageSequence

from unspeckle import filter_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files or processes")

ICC = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">mine</x:xmpmeta>'
COLOURS = np.array([[250, 250, 240], [200, 30, 30], [20, 40, 180], [10, 10, 10]], np.uint8)


def speckled(values=4, seed=0, shape=(37, 53)):
    """Blocks of the values from 0 up, with specks of them."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, values, (shape[0] // 8 + 1, shape[1] // 8 + 1), np.uint8)
    picture = blocks.repeat(8, 0).repeat(8, 1)[: shape[0], : shape[1]]
    return np.where(random.random(shape) < 0.06, random.integers(0, values, shape, np.uint8), picture)


def indexed(indices, colours=COLOURS):
    image = Image.fromarray(indices)
    image.putpalette(colours.tobytes())
    return image


def exif(orientation=1):
    tags = Image.Exif()
    tags[274], tags[315] = orientation, "The artist"
    tags.get_ifd(34665)[36867] = "2001:02:03 04:05:06"
    return tags


def despeckled(source, suffix=None, **options):
    result = source.with_name(f"result{suffix or source.suffix}")
    filter_file(source, result, filter="despeckle", overwrite=True, **options)
    return result


def notes(source, suffix=None):
    result = source.with_name(f"result{suffix or source.suffix}")
    return "\n".join(filter_file(source, result, filter="despeckle", overwrite=True).notes)


def pixels(path, mode=None):
    with Image.open(path) as image:
        return np.asarray(image.convert(mode) if mode else image)


def frames(path):
    """Each frame as displayed, with zeros where it is transparent, and its duration."""
    with Image.open(path) as image:
        shown = [
            (np.asarray(f.convert("RGBA")), f.info.get("duration")) for f in ImageSequence.Iterator(image)
        ]
    return [rgba * (rgba[..., 3:] > 0) for rgba, _ in shown], [duration for _, duration in shown]


def png_chunks(path):
    data, position, chunks = path.read_bytes(), 8, []
    while position < len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        chunks.append((kind, data[position + 8 : position + 8 + size]))
        position += size + 12
    return chunks


def bit_rows(samples, bits):
    digits = samples.reshape(len(samples), -1, 1).astype(int) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(samples), -1), axis=1)


def png_stream(samples, bits=8):
    return zlib.compress(np.pad(bit_rows(samples, bits), ((0, 0), (1, 0))).tobytes())


def write_png(path, samples, bits, colour_type, before=(), after=(), interlaced=False):
    passes = [samples]
    if interlaced:
        steps = zip(
            (0, 0, 4, 0, 2, 0, 1),
            (8, 8, 8, 4, 4, 2, 2),
            (0, 4, 0, 2, 0, 1, 0),
            (8, 8, 4, 4, 2, 2, 1),
            strict=True,
        )
        passes = [samples[y::down, x::across] for y, down, x, across in steps]
    stream = zlib.compress(b"".join(zlib.decompress(png_stream(part, bits)) for part in passes))
    header = struct.pack(">IIBBxxB", samples.shape[1], len(samples), bits, colour_type, interlaced)
    chunks = [(b"IHDR", header), *before, (b"IDAT", stream), *after, (b"IEND", b"")]
    packed = (
        len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4) for kind, body in chunks
    )
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(packed))
    return path


def write_bmp(path, raster, width, height, bits, compression=0, table=b""):
    start = 54 + len(table)
    colours = len(table) // 4 if bits <= 8 else 0
    fields = (
        start + len(raster),
        start,
        40,
        width,
        height,
        1,
        bits,
        compression,
        len(raster),
        11811,
        5906,
        colours,
    )
    path.write_bytes(struct.pack("<2sI4xIIiiHHIIiiI4x", b"BM", *fields) + table + raster)
    return path


def bmp_rows(rows):
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes()


def tiff(samples, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, samples, **options)
    return stream.getvalue()


def bare_tiff(tags, data):
    """`data` starts at offset 8, and the directory follows it."""
    data += bytes(len(data) % 2)
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return (
        b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)
    )


def with_tags(data, **values):
    stream = io.BytesIO(data)
    with tifffile.TiffFile(stream) as file:
        for name, value in values.items():
            file.pages[0].tags[name].overwrite(value)
    return stream.getvalue()
