"""What a filter does to a drawable, and the forms in which a host takes that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.blobs import find_blobs
from unspeckle._picture.checks import full_scale
from unspeckle._picture.differences import list_differences
from unspeckle.worker.drawable import Drawable, Places, as_list

# The cells in which changes are counted to find the busiest part, in pixels each way.
CELL = 256


class Effect(NamedTuple):
    pixels: NDArray[Any]
    # The pixels that change, and those of kept specks that the user should see.
    changed: Places
    kept: Places
    specks: int


def measure_effect(drawable: Drawable, pixels: NDArray[Any]) -> Effect:
    changed = list_differences(drawable.pixels, pixels)
    specks = find_blobs(as_marks(drawable, changed), connectivity=8).number if len(changed) else 0
    return Effect(pixels, changed, changed[:0], specks)


def as_marks(drawable: Drawable, places: Places) -> NDArray[np.bool_]:
    marks = np.zeros((drawable.height, drawable.width), bool)
    marks.reshape(-1)[places] = True
    return marks


def busiest_point(drawable: Drawable, effect: Effect) -> list[float]:
    """The x and y around which most changes. If nothing does, the middle of what may."""
    places = effect.changed if len(effect.changed) else effect.kept
    if len(places):
        rows, columns = np.divmod(places[:: len(places) // 100_000 + 1], drawable.width)
        cells = rows // CELL * (drawable.width // CELL + 1) + columns // CELL
        inside = cells == np.bincount(cells).argmax()
        return [float(columns[inside].mean()), float(rows[inside].mean())]
    if drawable.where is not None and drawable.where.any():
        return [float(np.median(np.flatnonzero(drawable.where.any(axis=axis)))) for axis in (0, 1)]
    return [drawable.width / 2, drawable.height / 2]


def repair_layers(drawable: Drawable, effect: Effect) -> dict[str, NDArray[Any]]:
    """Layers with alpha that turn the drawable into the result, from the lowest: one to erase, one to paint.

    Paint alone cannot make a pixel less than opaque. A layer that would be empty is left out.
    """
    old, new = (as_list(pixels)[effect.changed] for pixels in (drawable.pixels, effect.pixels))
    opaque = full_scale(new.dtype)
    colours = new.shape[1] - drawable.has_alpha
    opacity = new[:, -1] if drawable.has_alpha else np.full(len(new), opaque, new.dtype)
    layers = {}
    for kind, chosen, source in (("erase", opacity < opaque, old), ("paint", opacity > 0, new)):
        if chosen.any():
            layers[kind] = layer = np.zeros((drawable.height * drawable.width, colours + 1), new.dtype)
            layer[effect.changed[chosen], :-1] = source[chosen, :colours]
            layer[effect.changed[chosen], -1] = opacity[chosen] if kind == "paint" else opaque
    return layers
