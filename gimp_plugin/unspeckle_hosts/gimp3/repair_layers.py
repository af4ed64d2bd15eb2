"""Lays the repairs over a layer, as layers of their own, so that the image shows the filter's result."""

from collections.abc import Sequence

from gi.repository import Gegl, Gimp

from .. import host
from . import drawables

MODES = {"paint": Gimp.LayerMode.NORMAL, "erase": Gimp.LayerMode.ERASE}


def add_repairs(layer: Gimp.Layer, kinds: Sequence[str], pixels: bytes) -> None:
    """`kinds` and `pixels` are as the worker gives them."""
    image = layer.get_image()
    selected = image.get_selected_layers()
    # Erasing must not reach the layers below, and paint must blend with them as the layer does.
    is_normal = layer.get_mode() in (Gimp.LayerMode.NORMAL, Gimp.LayerMode.NORMAL_LEGACY)
    if "erase" in kinds or not is_normal or layer.get_opacity() < 100 or layer.get_mask():
        _wrap_in_group(layer)
    size, position = len(pixels) // len(kinds), image.get_item_position(layer)
    area = drawables.extent(layer)
    for index, kind in enumerate(kinds):
        name = host.NEW_NAMES[kind] % layer.get_name()
        added = Gimp.Layer.new(
            image, name, area.width, area.height, layer.type_with_alpha(), 100, MODES[kind]
        )
        added.set_offsets(*layer.get_offsets()[1:])
        added.set_visible(layer.get_visible())
        drawables.write(added, pixels[index * size : (index + 1) * size], area, shadow=False)
        image.insert_layer(added, layer.get_parent(), position)
    image.set_selected_layers(selected)


def _wrap_in_group(layer: Gimp.Layer) -> None:
    """Put the layer in a new group, which takes over its mode, its opacity and its mask."""
    image = layer.get_image()
    group = Gimp.GroupLayer.new(image, host.NEW_NAMES["group"] % layer.get_name())
    group.set_mode(layer.get_mode())
    group.set_blend_space(layer.get_blend_space())
    group.set_composite_space(layer.get_composite_space())
    group.set_composite_mode(layer.get_composite_mode())
    group.set_opacity(layer.get_opacity())
    image.insert_layer(group, layer.get_parent(), image.get_item_position(layer))
    image.reorder_item(layer, group, 0)
    layer.set_mode(Gimp.LayerMode.NORMAL)
    layer.set_opacity(100)
    if (mask := layer.get_mask()) and layer.get_apply_mask():
        moved = group.create_mask(Gimp.AddMaskType.WHITE)
        buffer = moved.get_buffer()
        mask.get_buffer().copy(
            drawables.extent(mask), Gegl.AbyssPolicy.NONE, buffer, drawables.extent(layer, seen_from=group)
        )
        buffer.flush()
        group.add_mask(moved)
        layer.remove_mask(Gimp.MaskApplyMode.DISCARD)
