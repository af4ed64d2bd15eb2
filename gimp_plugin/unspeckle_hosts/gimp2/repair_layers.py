"""Lays the repairs over a layer, as layers of their own. GIMP 3's module of this name gives the reasons."""

import gimp
import gimpfu
from gimp import pdb

from .. import host
from . import drawables

MYPY = False
if MYPY:
    from collections.abc import Sequence

MODES = {"paint": gimpfu.LAYER_MODE_NORMAL, "erase": gimpfu.LAYER_MODE_ERASE}


def add_repairs(layer, kinds, pixels):
    # type: (gimp.Drawable, Sequence[str], bytes) -> None
    image, active = layer.image, layer.image.active_layer
    is_normal = layer.mode in (gimpfu.LAYER_MODE_NORMAL, gimpfu.LAYER_MODE_NORMAL_LEGACY)
    if "erase" in kinds or not is_normal or layer.opacity < 100 or layer.mask:
        _wrap_in_group(layer)
    size = len(pixels) // len(kinds)
    position = pdb.gimp_image_get_item_position(image, layer)
    for index, kind in enumerate(kinds):
        name = host.NEW_NAMES[kind] % layer.name
        added = gimp.Layer(image, name, layer.width, layer.height, layer.type_with_alpha, 100, MODES[kind])
        added.visible = layer.visible
        added.set_offsets(*layer.offsets)
        pdb.gimp_image_insert_layer(image, added, layer.parent, position)
        drawables.write(added, pixels[index * size : (index + 1) * size], is_new=True)
    image.active_layer = active


def _wrap_in_group(layer):
    # type: (gimp.Drawable) -> None
    image = layer.image
    group = pdb.gimp_layer_group_new(image)
    group.name, group.mode, group.opacity = host.NEW_NAMES["group"] % layer.name, layer.mode, layer.opacity
    pdb.gimp_image_insert_layer(image, group, layer.parent, pdb.gimp_image_get_item_position(image, layer))
    pdb.gimp_layer_set_blend_space(group, pdb.gimp_layer_get_blend_space(layer))
    pdb.gimp_layer_set_composite_space(group, pdb.gimp_layer_get_composite_space(layer))
    pdb.gimp_layer_set_composite_mode(group, pdb.gimp_layer_get_composite_mode(layer))
    pdb.gimp_image_reorder_item(image, layer, group, 0)
    layer.mode, layer.opacity = gimpfu.LAYER_MODE_NORMAL, 100.0
    if layer.mask and layer.apply_mask:
        mask = group.create_mask(gimpfu.ADD_MASK_WHITE)
        group.add_mask(mask)
        drawables.write(mask, b"".join(drawables.read(layer.mask)), is_new=True)
        layer.remove_mask(gimpfu.MASK_DISCARD)
