"""Fit a page to another format without changing how it looks, or say why that cannot be."""

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.as_shown import is_turned_sideways, plain_pixels, upright
from unspeckle.files.errors import ImageError
from unspeckle.files.formats.registry import PNG, TIFF, Format
from unspeckle.files.metadata import orientation
from unspeckle.files.page import ImageReader, Page
from unspeckle.files.samples import top_value, with_channel_axis, without_lone_channel

_METADATA_NAMES = {
    "dpi": "resolution",
    "icc": "ICC profile",
    "exif": "EXIF",
    "xmp": "XMP",
    "comment": "comment",
}
_PROFILE_SPACE = slice(16, 20)


def _require(format: Format, feature: str) -> None:
    if feature not in format.holds:
        able = " or ".join(other.name for other in (PNG, TIFF) if feature in other.holds)
        raise ImageError(f"{format.name} cannot hold {feature}; use {able}")


def check_pages_fit(source: ImageReader, format: Format) -> None:
    if source.count > 1:
        _require(format, "an animation" if source.animated else "several pages")


def convert(page: Page, format: Format, *, animated: bool) -> tuple[Page, list[str]]:
    """The page as the writer of `format` takes it, and the metadata for which that has no place."""
    if max(page.pixels.shape[:2]) > format.longest_side:
        raise ImageError(
            f"{format.name} cannot hold more than {format.longest_side:,} pixels a side; use TIFF"
        )
    if page.extra is not None:
        _require(format, "extra channels")
    if page.cmyk:
        _require(format, "CMYK")
    page = Page(plain_pixels(page), page.metadata, page.palette, page.cmyk, duration=page.duration)
    if page.palette is not None and (animated or not _palette_fits(page, page.palette, format)):
        page = page._replace(pixels=_look_up(page.pixels, page.palette, animated), palette=None)
    if page.palette is None:
        page = page._replace(pixels=_fit_samples(page, format))
    return _fit_metadata(page, format)


def _palette_fits(page: Page, palette: Array, format: Format) -> bool:
    opacities = set(palette[:, 3:].ravel().tolist()) - {255}
    needs = {"palette"}
    needs |= {"palette transparency"} if opacities else set()
    needs |= {"partial transparency"} if opacities - {0} else set()
    return page.channels == 1 and len(palette) <= 256 and needs <= format.holds


def _look_up(pixels: Array, palette: Array, with_alpha: bool) -> Array:
    """The frames of an animation all get alpha, since they must be of one kind."""
    pixels = with_channel_axis(pixels)
    colours: Array = palette[pixels[..., 0]]
    if pixels.shape[2] == 2:
        return np.dstack([colours[..., :3], pixels[..., 1]])
    return np.insert(colours, 3, 255, axis=2) if with_alpha and palette.shape[1] == 3 else colours


def _fit_samples(page: Page, format: Format) -> Array:
    pixels = with_channel_axis(page.pixels)
    if pixels.dtype == bool and ("bilevel" not in format.holds or page.channels > 1):
        pixels = pixels * np.uint8(255)
    if pixels.dtype not in (bool, np.uint8):
        _require(format, "16-bit samples" if pixels.dtype == np.uint16 else "wide or signed samples")
    if page.cmyk:
        return pixels
    white, count = top_value(pixels.dtype), 3 if page.channels > 2 else 1
    colours, alpha = pixels[..., :count], pixels[..., count:]
    if (alpha != white).any():
        _require(format, "transparency")
        if ((alpha != 0) & (alpha != white)).any():
            _require(format, "partial transparency")
    if "transparency" not in format.holds:
        alpha = alpha[..., :0]
    if count == 3 and "colour" not in format.holds:
        if (colours != colours[..., :1]).any():
            _require(format, "colour")
        colours = colours[..., :1]
    if not format.holds & {"grey", "colour"}:
        if ((colours != 0) & (colours != white)).any():
            _require(format, "grey")
        colours = colours != 0
    elif (
        count == 1
        and colours.dtype != bool
        and ("grey with alpha" if alpha.size else "grey") not in format.holds
    ):
        colours = colours.repeat(3, axis=2)
    return without_lone_channel(np.concatenate([colours, alpha], axis=2) if alpha.size else colours)


def _fit_metadata(page: Page, format: Format) -> tuple[Page, list[str]]:
    metadata = page.metadata
    lost = [
        field
        for field, name in _METADATA_NAMES.items()
        if getattr(metadata, field) and name not in format.holds
    ]
    # A profile for grey is invalid on colours, and the other way round.
    space = b"CMYK" if page.cmyk else b"GRAY" if page.palette is None and page.channels < 3 else b"RGB "
    if metadata.icc and metadata.icc[_PROFILE_SPACE] != space and "icc" not in lost:
        lost.append("icc")
    if "exif" in lost and orientation(metadata) != 1:
        if metadata.dpi and is_turned_sideways(page):
            metadata = metadata._replace(dpi=metadata.dpi[::-1])
        page = page._replace(pixels=upright(page.pixels, page))
    kept = metadata._replace(**{field: metadata._field_defaults[field] for field in lost})
    return page._replace(metadata=kept), [_METADATA_NAMES[field] for field in lost]
