"""Reads and writes drawables in their own format, so that no sample is ever converted."""

from collections.abc import Iterator
from typing import Any

from gi.repository import Babl, Gegl, Gimp

from .. import host
from ..client import Failure

SAMPLE_BYTES = {"u8": 1, "u16": 2, "u32": 4, "half": 2, "float": 4, "double": 8}
# A whole number of GIMP's tiles. Each strip opens the buffer anew: kept open, it hoards its tiles,
# which takes twice the time.
STRIP_ROWS = 256


def check(drawable: Gimp.Drawable, output: str) -> None:
    """Raise Failure unless it can be filtered to this output. GIMP would skip or rasterize it in silence."""
    if reason := _reason_to_refuse(drawable, output):
        raise host.refusal(reason, drawable.get_name())


def describe(drawable: Gimp.Drawable) -> dict[str, Any]:
    image = drawable.get_image()
    is_mask = not drawable.is_layer()
    if drawable.is_indexed():
        palette, linear = bytes(image.get_palette().get_colormap(Babl.format("R'G'B' u8"))[0]), False
    else:
        # Y is linear, Y~ has the sRGB curve, and Y' has the curve of the profile, which may be none.
        model = _encoding(drawable)[0]
        palette = b""
        linear = image.get_effective_color_profile().is_linear() if "'" in model else "~" not in model
    return host.describe_picture(
        (drawable.get_width(), drawable.get_height()),
        drawable.get_offsets()[1:],
        drawable.get_bpp() // SAMPLE_BYTES[sample(drawable)],
        sample(drawable),
        linear=linear,
        palette=palette,
        is_mask=is_mask,
        locked=[] if is_mask else _locked_channels(drawable),
    )


def sample(drawable: Gimp.Drawable) -> str:
    return "u8" if drawable.is_indexed() else _encoding(drawable)[1]


def read(drawable: Gimp.Drawable) -> Iterator[bytes]:
    for strip in _strips(extent(drawable)):
        yield drawable.get_buffer().get(strip, 1.0, None, Gegl.AbyssPolicy.NONE)


def read_selection(image: Gimp.Image) -> Iterator[bytes]:
    """The selection's strips; none if nothing is selected."""
    if not Gimp.Selection.is_empty(image):
        yield from read(image.get_selection())


def write(drawable: Gimp.Drawable, pixels: bytes, area: Gegl.Rectangle, *, shadow: bool) -> None:
    """Fill an area of the drawable, or of its shadow."""
    row_bytes = area.width * drawable.get_bpp()
    if len(pixels) != row_bytes * area.height:  # GEGL would only log it.
        raise Failure(f'"{drawable.get_name()}" changed size while it was being filtered. Try again.')
    # The full name carries the colour space. With the plain one, GEGL would convert.
    name = Babl.get_name(drawable.get_format())
    for strip in _strips(area):
        start = (strip.y - area.y) * row_bytes
        buffer = drawable.get_shadow_buffer() if shadow else drawable.get_buffer()
        buffer.set(strip, name, pixels[start : start + strip.height * row_bytes])
        buffer.flush()


def stage(drawable: Gimp.Drawable, pixels: bytes) -> None:
    """Put new pixels in the drawable's shadow. The image does not change until `commit`."""
    write(drawable, pixels, extent(drawable), shadow=True)


def commit(drawable: Gimp.Drawable) -> None:
    """With a selection this would alter unchanged pixels, so drop that first."""
    drawable.merge_shadow(True)
    drawable.free_shadow()
    drawable.update(0, 0, drawable.get_width(), drawable.get_height())


def extent(drawable: Gimp.Drawable, seen_from: Gimp.Drawable | None = None) -> Gegl.Rectangle:
    """Where the drawable lies, in its own coordinates or in another's."""
    (_, x, y), (_, left, top) = drawable.get_offsets(), (seen_from or drawable).get_offsets()
    return Gegl.Rectangle.new(x - left, y - top, drawable.get_width(), drawable.get_height())


def _reason_to_refuse(drawable: Gimp.Drawable, output: str) -> str | None:
    if drawable.is_group():
        return "group"
    if output == "select":
        return None
    if output == "layer":
        return None if isinstance(drawable, Gimp.Layer) and not drawable.is_floating_sel() else "no layer"
    if any(item.get_lock_content() for item in with_owners(drawable)):
        return "locked"
    # GIMP 3.0 has text layers only, and stops calling them so once they are rasterized.
    if hasattr(drawable, "is_rasterized") and drawable.is_rasterized():
        return None
    if drawable.is_text_layer():
        return "text"
    return "generated" if hasattr(drawable, "is_rasterized") else None


def with_owners(drawable: Gimp.Drawable) -> Iterator[Gimp.Item]:
    """The drawable, the layer whose mask it is, and the groups around that."""
    item: Gimp.Item | None = drawable
    while item:
        yield item
        item = Gimp.Layer.from_mask(item) if item.is_layer_mask() else item.get_parent()


def _locked_channels(layer: Gimp.Drawable) -> list[int]:
    """Those switched off in the Channels dialog, and alpha if it is locked."""
    image, kind = layer.get_image(), Gimp.ChannelType
    if layer.is_rgb():
        components = [kind.RED, kind.GREEN, kind.BLUE]
    else:
        components = [kind.GRAY if layer.is_gray() else kind.INDEXED]
    writable = [image.get_component_active(component) for component in components]
    if layer.has_alpha():
        locked = any(isinstance(item, Gimp.Layer) and item.get_lock_alpha() for item in with_owners(layer))
        # Asking about alpha is an error unless the image is RGB.
        is_active = not layer.is_rgb() or image.get_component_active(kind.ALPHA)
        writable.append(is_active and not locked)
    return [channel for channel, is_writable in enumerate(writable) if not is_writable]


def _encoding(drawable: Gimp.Drawable) -> list[str]:
    return Babl.format_get_encoding(drawable.get_format()).split()


def _strips(area: Gegl.Rectangle) -> list[Gegl.Rectangle]:
    return [
        Gegl.Rectangle.new(area.x, area.y + y, area.width, min(STRIP_ROWS, area.height - y))
        for y in range(0, area.height, STRIP_ROWS)
    ]
