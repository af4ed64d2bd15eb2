"""Reads and writes the pixels of a GIMP 2.10 drawable, in its own format."""

from contextlib import contextmanager

import gimp
import gimpfu
from gimp import pdb

from .. import host

MYPY = False
if MYPY:
    from collections.abc import Iterator, Sequence
    from typing import Any

# A whole number of GIMP's tiles.
STRIP_ROWS = 256


def check(drawable, output):
    # type: (gimp.Drawable, str) -> None
    """Raise a Failure if the drawable cannot be filtered to this output."""
    if pdb.gimp_item_is_group(drawable):
        raise host.refusal("group", drawable.name)
    if output == "apply" and pdb.gimp_item_is_text_layer(drawable):
        raise host.refusal("text", drawable.name)
    if output == "apply" and _is_locked(drawable):
        raise host.refusal("locked", drawable.name)
    if output == "layer" and (
        not pdb.gimp_item_is_layer(drawable) or pdb.gimp_layer_is_floating_sel(drawable)
    ):
        raise host.refusal("no layer", drawable.name)


def sample(drawable):
    # type: (gimp.Drawable) -> str
    return "u8" if drawable.is_indexed else _format(drawable).split()[1]


def describe(drawable):
    # type: (gimp.Drawable) -> dict[str, Any]
    is_layer = pdb.gimp_item_is_layer(drawable)
    return host.describe_picture(
        (drawable.width, drawable.height),
        drawable.offsets,
        (3 if drawable.is_rgb else 1) + drawable.has_alpha,
        sample(drawable),
        linear=not drawable.is_indexed and "'" not in _format(drawable),
        palette=drawable.image.colormap if drawable.is_indexed else b"",
        is_mask=not is_layer,
        locked=_locked_channels(drawable) if is_layer else (),
    )


def read(drawable):
    # type: (gimp.Drawable) -> list[bytes]
    region = _region(drawable)
    return [region[0 : drawable.width, top:bottom] for top, bottom in _strips(drawable)]


@contextmanager
def one_undo_step(image, selection):
    # type: (gimp.Image, Sequence[bytes]) -> Iterator[None]
    """Change the image with its `selection`, as `read` gave it, put aside."""
    pdb.gimp_image_undo_group_start(image)
    try:
        # The worker has applied the selection. GIMP would apply it again, and not exactly.
        if selection:
            pdb.gimp_selection_none(image)
        yield
    finally:
        if selection:
            write(image.selection, b"".join(selection))
        pdb.gimp_image_undo_group_end(image)


def write(drawable, pixels, is_new=False):
    # type: (gimp.Drawable, bytes, bool) -> None
    """Replace all of a drawable's pixels. One that `is_new` is written directly, with no undo."""
    region = _region(drawable, writing=True, shadow=not is_new)
    row = len(pixels) // drawable.height
    for top, bottom in _strips(drawable):
        region[0 : drawable.width, top:bottom] = pixels[top * row : bottom * row]
    drawable.flush()
    if not is_new:
        drawable.merge_shadow(True)
    drawable.update(0, 0, drawable.width, drawable.height)


def _region(drawable, writing=False, shadow=False):
    # type: (gimp.Drawable, bool, bool) -> gimp.PixelRgn
    # Without this GIMP converts every pixel to 8 bits, both ways.
    pdb.gimp_plugin_enable_precision()
    return drawable.get_pixel_rgn(0, 0, drawable.width, drawable.height, writing, shadow)


def _strips(drawable):
    # type: (gimp.Drawable) -> Iterator[tuple[int, int]]
    for top in range(0, drawable.height, STRIP_ROWS):
        yield top, min(top + STRIP_ROWS, drawable.height)


def _format(drawable):
    # type: (gimp.Drawable) -> str
    """babl's name, such as "R'G'B'A u16", where the primes mean non-linear."""
    return pdb.gimp_drawable_get_format(drawable)


def _is_locked(item):
    # type: (gimp.Drawable) -> bool
    if pdb.gimp_item_get_lock_content(item):
        return True
    owner = pdb.gimp_layer_from_mask(item) if pdb.gimp_item_is_layer_mask(item) else item.parent
    return owner is not None and _is_locked(owner)


def _locked_channels(layer):
    # type: (gimp.Drawable) -> list[int]
    """The channels that are switched off in the Channels dialog, and alpha if it is locked."""
    if layer.is_rgb:
        components = [gimpfu.RED_CHANNEL, gimpfu.GREEN_CHANNEL, gimpfu.BLUE_CHANNEL]
    else:
        components = [gimpfu.INDEXED_CHANNEL if layer.is_indexed else gimpfu.GRAY_CHANNEL]
    writable = [pdb.gimp_image_get_component_active(layer.image, each) for each in components]
    if layer.has_alpha:
        # GIMP 2.10 tells whether alpha is switched on only for RGB images.
        is_on = not layer.is_rgb or pdb.gimp_image_get_component_active(layer.image, gimpfu.ALPHA_CHANNEL)
        writable.append(is_on and not pdb.gimp_layer_get_lock_alpha(layer))
    return [channel for channel, allowed in enumerate(writable) if not allowed]
