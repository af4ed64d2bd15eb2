"""Live filters, such as Colors > Threshold leaves: they change how a drawable shows, not its pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gi.repository import Gegl, Gimp

from . import drawables

MERGE: dict[str, Any] = {
    "name": "merge_filters",
    "default": False,
    "label": "Merge the live filters",
    "help": "Make the layer's live filters permanent and change the layer itself, in place of a new layer.",
    "choices": [],
}


def are_on(drawable: Gimp.Drawable) -> bool:
    return any(each.get_visible() for each in drawable.get_filters())


@contextmanager
def as_shown(drawable: Gimp.Drawable) -> Iterator[Gimp.Drawable]:
    """The drawable, or one like it whose pixels are what its live filters make of them."""
    if not are_on(drawable):
        yield drawable
        return
    # Cheap, as the two share their tiles; and the user's image and its history stay untouched.
    image = drawable.get_image().duplicate()
    try:
        image.undo_disable()
        twin = _twin(drawable, image)
        for item in drawables.with_owners(twin):
            item.set_lock_content(False)
            item.set_lock_position(False)
        twin.merge_filters()
        # A blur or a shadow enlarges the layer.
        area = drawables.extent(drawable, seen_from=twin)
        if isinstance(twin, Gimp.Layer) and not area.equal(drawables.extent(twin)):
            twin.resize(area.width, area.height, -area.x, -area.y)
        yield twin
    finally:
        image.delete()


def merge_and_replace(drawable: Gimp.Drawable, pixels: bytes) -> None:
    """Merge the filters, and put `pixels` where the drawable was."""
    (_, x, y), area = drawable.get_offsets(), drawables.extent(drawable)
    drawable.merge_filters()
    _, left, top = drawable.get_offsets()
    area.x, area.y = x - left, y - top
    if not area.equal(whole := drawables.extent(drawable)):
        shadow = drawable.get_shadow_buffer()
        drawable.get_buffer().copy(whole, Gegl.AbyssPolicy.NONE, shadow, whole)
        shadow.flush()
    drawables.write(drawable, pixels, area, shadow=True)
    drawables.commit(drawable)


def _twin(item: Gimp.Item, image: Gimp.Image) -> Any:
    """What stands in the item's place in a duplicate of its image."""
    if item.is_layer_mask():
        return _twin(Gimp.Layer.from_mask(item), image).get_mask()
    if parent := item.get_parent():
        siblings = _twin(parent, image).get_children()
    else:
        siblings = image.get_layers() if item.is_layer() else image.get_channels()
    return siblings[item.get_image().get_item_position(item)]
