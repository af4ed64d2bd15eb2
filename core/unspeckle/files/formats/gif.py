"""GIF. Frames are filtered as they are displayed, and then written as the old frames, corrected.

A frame often holds only what differs from the last, in colours of its own. So it keeps its rectangle,
colours and disposal wherever those still give the right picture.

Colours are handled as RGBA in one 32-bit word, with 0 for transparent.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from unspeckle.arrays import Array
from unspeckle.files.errors import DamagedError, ImageError
from unspeckle.files.formats import gif_blocks as blocks
from unspeckle.files.formats.gif_blocks import GifFrame
from unspeckle.files.metadata import STALE_CREDENTIALS
from unspeckle.files.page import ImageReader, ImageWriter, Metadata, Page
from unspeckle.files.samples import with_channel_axis

_KEEP, _CLEAR, _RESTORE = 1, 2, 3
_LOOP = b"NETSCAPE2.0"


def _palette(frame: GifFrame, shared: Array | None) -> Array:
    table = shared if frame.table is None else frame.table
    if table is None:
        raise DamagedError("it has no colour table")
    if frame.transparent is None:
        return table
    palette = np.full((max(len(table), frame.transparent + 1), 4), (0, 0, 0, 255), np.uint8)
    palette[: len(table), :3], palette[frame.transparent, 3] = table, 0
    return palette


def _words(colours: Array) -> Array:
    rgba = np.full((*colours.shape[:-1], 4), 255, np.uint8)
    rgba[..., :3] = colours[..., : 3 if colours.shape[-1] > 2 else 1]
    words = rgba.view(np.uint32)[..., 0]
    if colours.shape[-1] in (2, 4):
        words[colours[..., -1] < 128] = 0
    return words


def _rgba(words: Array) -> Array:
    return words[..., None].view(np.uint8)


def _dispose(frame: GifFrame, under: Array, shown: Array) -> Array:
    """The canvas on which the next frame is drawn."""
    if frame.disposal == _RESTORE:
        return under
    canvas = shown.copy()
    if frame.disposal == _CLEAR:
        canvas[frame.area] = 0
    return canvas


class Reader(ImageReader):
    def read_headers(self) -> None:
        self.gif = gif = blocks.read_gif(self.data[:])
        # Viewers widen a screen that is too small for its frames.
        self.width = max(gif.width, *(frame.left + frame.width for frame in gif.frames))
        self.height = max(gif.height, *(frame.top + frame.height for frame in gif.frames))
        self.admit(self.width, self.height)
        self.count, self.animated, self.plays = len(gif.frames), len(gif.frames) > 1, 1
        comments = []
        for extension in chain.from_iterable(frame.extensions for frame in gif.frames):
            body = blocks.extension_body(extension)
            if extension.startswith(blocks.COMMENT):
                comments.append(body)
            elif body.startswith(_LOOP):
                repeats = int.from_bytes(body[-2:], "little")
                self.plays = repeats and repeats + 1
            else:
                self.own_parts.append(f"GIF extension {body[:11].decode('latin-1')!r}")
                self.notes += [STALE_CREDENTIALS] * body.startswith(b"C2PA_GIF")
        self.own_parts += ["what follows the last frame"] * (gif.tail != b";")
        self.metadata = Metadata(comment=b"\n".join(comments))

    def pages(self) -> Iterator[Page]:
        under = np.zeros((self.height, self.width), np.uint32)
        for frame in self.gif.frames:
            indices, palette = blocks.decode_indices(frame), _palette(frame, self.gif.table)
            if not self.animated and indices.shape == under.shape:
                yield Page(indices, self.metadata, palette, origin=(frame, None))
                return
            layer = np.zeros_like(under)
            layer[frame.area] = _words(palette)[indices]
            shown = np.where(layer, layer, under)
            page = Page(_rgba(shown), self.metadata, duration=10 * frame.delay, origin=(frame, indices))
            colours = np.unique(shown)
            if len(colours) <= 256:  # As indices, so that filters invent no colours.
                page = page._replace(
                    pixels=colours.searchsorted(shown).astype(np.uint8), palette=_rgba(colours)
                )
            yield page
            under = _dispose(frame, under, shown)


class DrawnFrame(NamedTuple):
    """A frame that is ready but for its disposal, with indices for the whole canvas."""

    frame: GifFrame
    indices: Array
    under: Array
    shown: Array

    def pack(self) -> bytes:
        return blocks.pack_frame(self.frame, self.indices[self.frame.area])


class Writer(ImageWriter[Page]):
    def encode(self, page: Page) -> Page:
        return page

    def write(self, stream: IO[bytes], pages: Iterable[Page]) -> None:
        rest = iter(pages)
        first = next(rest)
        height, width = first.pixels.shape[:2]
        gif = self.original.gif if self.original else None
        if gif and first.origin[1] is None:
            stream.write(gif.head + blocks.pack_frame(first.origin[0], first.pixels) + gif.tail)
            return
        # Frames that grow may need transparency, which the older version lacks.
        stream.write(b"GIF89a" + gif.head[6:] if gif else blocks.pack_head(width, height, None))
        stream.writelines(() if gif else self._extensions(first))
        last = self._draw(first, _shown(first), np.zeros((height, width), np.uint32))
        for page in rest:
            shown, under = _shown(page), _dispose(last.frame, last.under, last.shown)
            if under[shown == 0].any():  # Nothing can be drawn that makes a pixel transparent again.
                whole = last.frame._replace(left=0, top=0, width=width, height=height, disposal=_CLEAR)
                last, under = self._fit(whole, last.under, last.shown, None), np.zeros_like(under)
            stream.write(last.pack())
            last = self._draw(page, shown, under)
        stream.write(last.pack() + (gif.tail if gif else b";"))

    def _extensions(self, page: Page) -> Iterator[bytes]:
        if self.source.animated and self.source.plays != 1:
            repeats = min(max(self.source.plays - 1, 0), 65535)
            yield blocks.pack_extension(blocks.APPLICATION, _LOOP, b"\1" + repeats.to_bytes(2, "little"))
        if page.metadata.comment:
            yield blocks.pack_extension(blocks.COMMENT, page.metadata.comment)

    def _draw(self, page: Page, shown: Array, under: Array) -> DrawnFrame:
        if self.original:
            return self._fit(page.origin[0], under, shown, page.origin[1])
        height, width = shown.shape
        frame = GifFrame(0, 0, width, height, delay=min(round(page.duration / 10), 65535))
        if page.palette is None:
            return self._fit(frame._replace(disposal=_KEEP * self.source.animated), under, shown, None)
        clear = np.flatnonzero(_words(page.palette) == 0).tolist()
        frame = frame._replace(table=page.palette[:, :3], transparent=next(iter(clear), None))
        return self._fit(frame, under, shown, page.pixels)

    def _fit(self, frame: GifFrame, under: Array, shown: Array, old_indices: Array | None) -> DrawnFrame:
        """A frame as like `frame` as can be that turns `under` into `shown`."""
        shared = self.original.gif.table if self.original else None
        has_table = frame.table is not None or shared is not None
        colours = _words(_palette(frame, shared)) if has_table else np.zeros(0, np.uint32)
        indices = np.zeros(shown.shape, np.uint8)
        wrong = np.ones(shown.shape, bool)
        if old_indices is not None:
            indices[frame.area] = old_indices
            layer = colours[old_indices]
            wrong[frame.area] = np.where(layer, layer, under[frame.area]) != shown[frame.area]
        frame = _grown(frame, shown != under)
        inside = np.zeros_like(wrong)
        inside[frame.area] = True
        wrong &= inside
        difference = np.where(shown == under, 0, shown)
        for picture in (difference, shown):
            if np.isin(picture[wrong], colours).all():
                indices[wrong] = _index(picture[wrong], colours)
                return DrawnFrame(frame, indices, under, shown)
        for picture in (difference, shown):
            needed = np.unique(picture[inside])
            if len(needed) <= 256:
                colours = _make_room(colours, needed)
                indices[inside] = _index(picture[inside], colours)
                transparent = int(colours.argmin()) if 0 in colours else None
                frame = frame._replace(table=_rgba(colours)[:, :3], transparent=transparent)
                return DrawnFrame(frame, indices, under, shown)
        raise ImageError("GIF cannot hold more than 256 colours in a frame; use PNG or WebP")


def _index(words: Array, colours: Array) -> Array:
    order = colours.argsort(kind="stable")
    return order[colours.searchsorted(words, sorter=order)]


def _make_room(colours: Array, needed: Array) -> Array:
    """A palette with all `needed` colours, in which those that were there keep their place."""
    present = np.isin(needed, colours)
    free = np.setdiff1d(np.arange(max(len(colours), len(needed))), _index(needed[present], colours))
    palette = np.pad(colours, (0, max(0, len(needed) - len(colours))))
    palette[free[: np.count_nonzero(~present)]] = needed[~present]
    return palette


def _shown(page: Page) -> Array:
    return (
        _words(with_channel_axis(page.pixels)) if page.palette is None else _words(page.palette)[page.pixels]
    )


def _grown(frame: GifFrame, needed: Array) -> GifFrame:
    """The frame, with its rectangle widened to hold the `needed` pixels."""
    rows = [frame.top, frame.top + frame.height - 1, *np.flatnonzero(needed.any(axis=1)).tolist()]
    columns = [frame.left, frame.left + frame.width - 1, *np.flatnonzero(needed.any(axis=0)).tolist()]
    left, top = min(columns), min(rows)
    return frame._replace(left=left, top=top, width=max(columns) + 1 - left, height=max(rows) + 1 - top)
