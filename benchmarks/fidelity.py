"""Check on real files that the command loses nothing, as ImageMagick, ExifTool and tiffinfo see them.

    python -m benchmarks.fidelity DATA

Every picture below DATA/formats, DATA/pages and DATA/art goes through `unspeckle despeckle`. At level 0
its pixels must be unchanged; at level 3 they must equal the API's result on the pixels that ImageMagick
reads. At both, its properties must be unchanged.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import unspeckle

FOLDERS = ("formats", "pages", "art")
LEVELS = (0, 3)
ORIENTATIONS = (
    "TopLeft",
    "TopRight",
    "BottomRight",
    "BottomLeft",
    "LeftTop",
    "RightTop",
    "RightBottom",
    "LeftBottom",
)
# ExifTool's tags that only say where and how the pixel data is laid out.
LAYOUT = re.compile(
    r"^(SourceFile|System:|ExifTool:|Composite:)|:(Strip\w+|Tile(Offsets|ByteCounts)|RowsPerStrip"
    r"|T[46]Options|ImageLength|ThumbnailOffset|ProfileDataOffset)$"
)
# What a lossless copy of a lossy file must keep, in whatever group its format puts it.
# ExifTool calls the JPEG strip of a TIFF its preview.
PORTABLE = re.compile(
    r"^(IFD0|ExifIFD|GPS|XMP[\w-]*|ICC[\w-]*):(?!Compression|JPEG|PreviewImage|YCbCr|ReferenceBlack|Photometric|FillOrder)"
)
TIFFINFO = re.compile(
    r"^ *(?:Image Width|Resolution|Bits/Sample|Sample Format|Compression Scheme|Photometric Interpretation"
    r"|Extra Samples|FillOrder|Orientation|Samples/Pixel|Planar Configuration|Page Number| +\d+:).*",
    re.MULTILINE,
)


def run(*command, check=True):
    return subprocess.run([str(word) for word in command], capture_output=True, check=check).stdout


def read_pixels(path, animated, tags):
    """Each page as it is displayed, in 16-bit RGBA or CMYK, and whether that is CMYK."""
    if tags.get("IFD0:PlanarConfiguration") == 2 and "IFD0:ExtraSamples" in tags:
        with tempfile.TemporaryDirectory() as scratch:  # ImageMagick 6 misses a plane of alpha.
            run("tiffcp", "-c", "none", path, f"{scratch}/planes.tif")
            run("tiffcp", "-p", "contig", f"{scratch}/planes.tif", f"{scratch}/pixels.tif")
            return read_pixels(f"{scratch}/pixels.tif", animated, {**tags, "IFD0:PlanarConfiguration": 1})
    # ImageMagick 6 does not read the EXIF of a PNG.
    orient = ["-orient", ORIENTATIONS[tags.get("IFD0:Orientation", 1) - 1]] * (tags["File:FileType"] == "PNG")
    steps = ["convert", path, *["-coalesce"] * animated, *orient, "-auto-orient"]
    pages = [line.split() for line in run(*steps, "-format", "%w %h %[colorspace]\n", "info:").splitlines()]
    cmyk = pages[0][2] == b"CMYK"
    raw = ["cmyk:-"] if cmyk else ["-set", "colorspace", "sRGB", "rgba:-"]
    samples = np.frombuffer(run(*steps, "-depth", "16", "-endian", "LSB", *raw), "<u2")
    # A TIFF's palette has 16 bits, and ImageMagick undoes associated alpha in 16. The API gets 8, as in GIMP.
    if "IFD0:ColorMap" in tags:
        samples = (samples >> 8) * 257
    elif tags.get("IFD0:ExtraSamples") == 1 and str(tags["IFD0:BitsPerSample"]).startswith("8"):
        samples = np.rint(samples / 257).astype(np.uint16) * 257
    ends = np.cumsum([4 * int(width) * int(height) for width, height, _ in pages])
    parts = zip(np.split(samples, ends[:-1]), pages, strict=True)
    return [part.reshape(int(height), int(width), 4) for part, (width, height, _) in parts], cmyk


def read_tags(paths):
    """ExifTool's view of each file, with binary values such as palettes in full."""
    listing = json.loads(run("exiftool", "-j", "-G1", "-a", "-n", "-b", "-u", *paths, check=False))
    return {
        Path(tags["SourceFile"]): {k: v for k, v in tags.items() if not LAYOUT.search(k)} for tags in listing
    }


def read_structure(path, format, lossy):
    if format == "TIFF" and not lossy:
        return TIFFINFO.findall(run("tiffinfo", "-c", path).decode(errors="replace"))
    # Delays, and resolution in dots per inch.
    return run(
        "convert", path, "-units", "PixelsPerInch", "-format", "%T %[fx:round(resolution.x)]\n", "info:"
    )


def problems(entry, level, tags):
    source, result = Path(entry["input"]), Path(entry["output"])
    lossy = any("lossy" in note for note in entry["notes"])
    animated = entry["pages"] > 1 and entry["format"] != "TIFF"
    pages, cmyk = read_pixels(source, animated, tags[source])
    # ImageMagick takes a TIFF's thumbnail for a page. It must come through unfiltered.
    levels = [0 if tags[source].get(f"IFD{index}:SubfileType") == 1 else level for index in range(len(pages))]
    expected = [
        unspeckle.despeckle(page, level=each, alpha=not cmyk)
        for page, each in zip(pages, levels, strict=True)
    ]
    found, _ = read_pixels(result, animated, tags[result])
    if animated:  # What a transparent pixel of a composed frame hides is the viewer's business.
        expected, found = ([page * (page[..., 3:] > 0) for page in side] for side in (expected, found))
    if len(found) != len(expected) or not all(map(np.array_equal, found, expected)):
        yield "pixels differ"
    for name, value in tags[source].items():
        if tags[result].get(name) != value and (not lossy or PORTABLE.search(name)):
            yield f"{name} was {value!s:.40}, is {tags[result].get(name)!s:.40}"
    if read_structure(source, entry["format"], lossy) != read_structure(result, entry["format"], lossy):
        yield "structure, timing or resolution differs"


def main(data):
    failures = 0
    for folder in FOLDERS:
        for level in LEVELS:
            with tempfile.TemporaryDirectory() as scratch:
                command = ["despeckle", data / folder, "-r", "-o", scratch, "--level", level, "--json"]
                entries = json.loads(run(sys.executable, "-m", "unspeckle", *command, check=False))["files"]
                tags = read_tags([entry[side] for entry in entries for side in ("input", "output")])
                passed = 0
                for entry in entries:
                    found = [entry["error"]] if entry["error"] else list(problems(entry, level, tags))
                    passed += not found
                    for problem in found:
                        print(f"  {entry['input']}: {problem}", flush=True)
            print(f"{folder}, level {level}: {passed} of {len(entries)} files pass", flush=True)
            failures += len(entries) - passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
