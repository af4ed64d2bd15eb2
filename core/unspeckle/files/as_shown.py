"""A page as the filters see it, and the way back.

Filters get it the way it is displayed: upright, at full scale, with straight alpha. Only the pixels
they change are converted back, so rounding cannot touch the rest.
"""

from typing import Any, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.metadata import is_linear, orientation
from unspeckle.files.page import Page
from unspeckle.files.samples import rescale, top_value, with_channel_axis, without_lone_channel

# For each EXIF orientation: whether to swap the axes, and which to mirror after that.
_TURNS = {
    1: (False, ()),
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


class ShownPage(NamedTuple):
    pixels: Array
    # The filters' layout keywords.
    layout: dict[str, Any]


def upright(pixels: Array, page: Page) -> Array:
    swap, mirror = _TURNS[orientation(page.metadata)]
    return np.flip(pixels.swapaxes(0, 1) if swap else pixels, mirror)


def _as_stored(pixels: Array, page: Page) -> Array:
    swap, mirror = _TURNS[orientation(page.metadata)]
    return np.flip(pixels, mirror).swapaxes(0, 1) if swap else np.flip(pixels, mirror)


def is_turned_sideways(page: Page) -> bool:
    return _TURNS[orientation(page.metadata)][0]


def _white_index(page: Page) -> int | None:
    """Which index is white, if the page is bilevel in all but name."""
    if page.palette is None or page.channels > 1 or len(page.palette) != 2 or page.palette.shape[1] != 3:
        return None
    return {(0, 765): 1, (765, 0): 0}.get(tuple(page.palette.sum(axis=1).tolist()))


def _is_plain(page: Page) -> bool:
    return not (page.maximum or page.key or page.premultiplied)


def plain_pixels(page: Page) -> Array:
    """At full scale, with straight alpha in place of a colour key or premultiplied colours."""
    pixels = page.pixels
    if page.maximum:
        pixels = rescale(pixels, page.maximum, top_value(pixels.dtype))
    if page.key:
        opaque = (with_channel_axis(page.pixels) != page.key).any(axis=2)
        pixels = np.dstack([pixels, opaque * pixels.dtype.type(top_value(pixels.dtype))])
    if page.premultiplied:
        alpha = pixels[..., -1:] / np.float64(top_value(pixels.dtype))
        pixels = _with_colours(pixels, pixels[..., :-1] / np.where(alpha > 0, alpha, 1))
    return pixels


def _stored_pixels(pixels: Array, page: Page) -> Array:
    """The inverse of `plain_pixels`, on (N, C) pixels."""
    white = top_value(pixels.dtype)
    if page.premultiplied:
        pixels = _with_colours(pixels, pixels[:, :-1] * (pixels[:, -1:] / np.float64(white)))
    stored = rescale(pixels, white, page.maximum) if page.maximum else pixels
    if page.key:
        stored = stored[:, :-1]
        # A repainted pixel must not become transparent by chance.
        stored[(stored == page.key).all(axis=1), 0] ^= 1
        stored[pixels[:, -1] <= white // 2] = page.key
    return stored


def _with_colours(pixels: Array, colours: Array) -> Array:
    result = pixels.copy()
    whole = pixels.dtype.kind != "f"
    result[..., :-1] = np.rint(colours).clip(0, top_value(pixels.dtype)) if whole else colours
    return result


def as_shown(page: Page, labels: bool = False) -> ShownPage:
    """With `labels`, values are names, and so are left as they are stored."""
    layout = {
        "palette": page.palette,
        "alpha": False if page.cmyk else None,
        "linear": is_linear(page.metadata),
    }
    if labels:
        pixels = page.pixels
    elif (white := _white_index(page)) is not None:
        pixels, layout["palette"] = page.pixels == white, None
    else:
        pixels = plain_pixels(page)
    return ShownPage(upright(pixels, page), layout)


def put_back(page: Page, before: Array, after: Array, labels: bool = False) -> Page:
    """The page with the changes that a filter made to its view."""
    before, after = _as_stored(before, page), _as_stored(after, page)
    if not labels and (white := _white_index(page)) is not None:
        return page._replace(pixels=(after if white else ~after).view(np.uint8))
    if labels or _is_plain(page):
        return page._replace(pixels=after)
    changed = with_channel_axis(before != after).any(axis=2)
    pixels = with_channel_axis(page.pixels).copy()
    pixels[changed] = _stored_pixels(with_channel_axis(after)[changed], page)
    return page._replace(pixels=without_lone_channel(pixels))
