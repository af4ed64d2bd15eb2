"""Make PDFs, and look at them through Poppler."""

import io
import shutil
import subprocess
import zlib

import numpy as np
import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from tests.files.scans import SHAPE
from unspeckle.files.samples import pack_rows

HEIGHT, WIDTH = SHAPE
# Pages have two pixels to the point, so that Poppler draws them unscaled at 144 dpi.
WHOLE_PAGE = (WIDTH, 0, 0, HEIGHT, 0, 0)


class Book:
    def __init__(self):
        self.pdf = pikepdf.new()

    def image(self, data, shape, **entries):
        usual = {"BitsPerComponent": 8, "ColorSpace": Name.DeviceRGB if shape[2:] else Name.DeviceGray}
        entries = {key: value for key, value in (usual | entries).items() if value is not None}
        return self.pdf.make_stream(data, Subtype=Name.Image, Height=shape[0], Width=shape[1], **entries)

    def flate(self, samples, bits=8, **entries):
        data = zlib.compress(pack_rows(samples, bits))
        return self.image(data, samples.shape, BitsPerComponent=bits, Filter=Name.FlateDecode, **entries)

    def fax(self, black, compression="group4", parameters=None, **entries):
        file = saved(black, "TIFF", compression=compression, strip_size=2**30)
        tags = Image.open(io.BytesIO(file)).tag_v2
        parameters = {"/K": -(compression == "group4"), "/Columns": black.shape[1], **(parameters or {})}
        entries = {"Filter": Name.CCITTFaxDecode, "DecodeParms": parameters, "BitsPerComponent": 1, **entries}
        return self.image(file[tags[273][0] :][: tags[279][0]], black.shape, **entries)

    def jbig2(self, black):
        """One generic region in MMR coding (ITU-T T.88, 7.4.6), which is Group 4."""
        size = black.shape[1].to_bytes(4) + black.shape[0].to_bytes(4)
        bodies = {48: size + bytes(11), 38: size + bytes(9) + b"\1" + self.fax(black).read_raw_bytes()}
        data = b"".join(
            number.to_bytes(4) + bytes([kind, 0, 1]) + len(body).to_bytes(4) + body
            for number, (kind, body) in enumerate(bodies.items())
        )
        return self.image(data, black.shape, BitsPerComponent=1, Filter=Name.JBIG2Decode)

    def jpeg(self, pixels, **entries):
        return self.image(saved(pixels, "JPEG", quality=96), pixels.shape, Filter=Name.DCTDecode, **entries)

    def form(self, *drawn, **entries):
        content, resources = drawing(drawn)
        box = [-1000, -1000, 1000, 1000]
        return self.pdf.make_stream(content, Subtype=Name.Form, BBox=box, Resources=resources, **entries)

    def page(self, *drawn, size=(WIDTH, HEIGHT), inline=b"", **entries):
        """Each of `drawn` is an image that fills the page, or an object with its matrix in pixels."""
        page = self.pdf.add_blank_page(page_size=(size[0] / 2, size[1] / 2))
        content, page.Resources = drawing(drawn)
        page.Resources.Font = {"/F": Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)}
        text = b" BT 3 Tr /F 20 Tf 12 270 Td (In spring) Tj ET"
        page.Contents = self.pdf.make_stream(b".5 0 0 .5 0 0 cm " + content + inline + text)
        for key, value in entries.items():
            page.obj[f"/{key}"] = value
        return self

    def save(self, path, **options):
        unchanged = {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.none}
        self.pdf.save(path, **({} if "encryption" in options else unchanged | {"static_id": True}) | options)
        return path


def drawing(drawn):
    placed = [each if isinstance(each, tuple) else (each, WHOLE_PAGE) for each in drawn]
    steps = [f"q {' '.join(map(str, matrix))} cm /X{index} Do Q " for index, (_, matrix) in enumerate(placed)]
    return "".join(steps).encode(), Dictionary(XObject={f"/X{n}": each for n, (each, _) in enumerate(placed)})


def saved(pixels, format, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, check=True).stdout


def rendering(path, page=1):
    return np.array(Image.open(io.BytesIO(run("pdftoppm", "-gray", "-r", 144, "-f", page, "-l", page, path))))


def raw_streams(path):
    with pikepdf.open(path) as pdf:
        streams = [each for each in pdf.objects if isinstance(each, pikepdf.Stream)]
        return {each.read_raw_bytes() for each in streams if each.get("/Type") not in ("/XRef", "/ObjStm")}
