"""The half of the tests that runs in GIMP 2.10, on Python 2.7."""

import base64
import json
import os
import sys
import time

import gimp
import gimpcolor
import gimpenums
from gimp import pdb

LAYER_TYPES = ["GRAY_IMAGE", "GRAYA_IMAGE", "RGB_IMAGE", "RGBA_IMAGE"]


def main(function):
    exchange = os.path.expanduser("~/exchange.json")
    with open(exchange) as file:
        result = globals()[function](*json.load(file))
    with open(exchange, "w") as file:
        json.dump({"result": result}, file)


def argument_names(procedures):
    return [[name for _, name, _ in pdb[str(procedure)].params] for procedure in procedures]


def run_cases(cases):
    pdb.gimp_plugin_enable_precision()
    return [run_case(case) for case in cases]


def run_case(case):
    image, layer = build(case)
    drawable = globals()[case["arrange"]](image, layer)
    before = surroundings(image, drawable)
    image.clean_all()
    sys.stderr.write("NEXT CASE\n")
    values = [str(value) if isinstance(value, unicode) else value for value in case["values"]]  # noqa: F821
    try:
        pdb[str(case["procedure"])](image, drawable, *values)
        failed = False
    except RuntimeError:
        failed = True
    return {
        "failed": failed,
        "dirty": bool(image.dirty),
        "pixels": base64.b64encode(read(drawable)),
        "shown": base64.b64encode(read(image.duplicate().flatten())),
        "selection": base64.b64encode(read(image.selection)),
        "surroundings": [before, surroundings(image, drawable)],
    }


def show(case):
    """Open the case's picture in a window, and keep saving its pixels and selection, for good."""
    pdb.gimp_plugin_enable_precision()
    image, _ = build(case)
    gimp.Display(image)
    gimp.displays_flush()
    path = os.path.expanduser("~/shown")
    while True:
        # A drawable object keeps the tiles that it has read.
        with open(path + ".new", "wb") as file:
            file.write(read(image.layers[0]) + read(image.selection))
        os.rename(path + ".new", path)
        time.sleep(0.3)


def build(case):
    height, width, channels = case["shape"]
    if case["palette"]:
        base, kind = "INDEXED", ["INDEXED_IMAGE", "INDEXEDA_IMAGE"][channels - 1]
    else:
        base, kind = "RGB" if channels > 2 else "GRAY", LAYER_TYPES[channels - 1]
    precision = getattr(gimpenums, "PRECISION_" + case["precision"])
    rows, columns = case["canvas"]
    image = pdb.gimp_image_new_with_precision(columns, rows, getattr(gimpenums, base), precision)
    if case["palette"]:
        image.colormap = base64.b64decode(case["palette"])
    layer = gimp.Layer(image, "Caf\xc3\xa9 100%s", width, height, getattr(gimpenums, kind))
    image.insert_layer(layer)
    layer.set_offsets(*case["offsets"])
    write(layer, base64.b64decode(case["pixels"]))
    if case["selection"]:
        # Selecting first makes GIMP forget that the selection was known to be empty.
        pdb.gimp_image_select_ellipse(image, gimpenums.CHANNEL_OP_ADD, 0, 0, 1, 1)
        write(image.selection, base64.b64decode(case["selection"]))
    return image, layer


def surroundings(image, drawable):
    items = image.layers + image.channels + [image.active_drawable]
    is_text = pdb.gimp_item_is_text_layer(drawable)
    return [[item.ID for item in items], image.precision, drawable.type, drawable.offsets, is_text]


def read(drawable):
    return drawable.get_pixel_rgn(0, 0, drawable.width, drawable.height, False, False)[:, :]


def write(drawable, pixels):
    drawable.get_pixel_rgn(0, 0, drawable.width, drawable.height, True, False)[:, :] = pixels
    drawable.flush()
    drawable.update(0, 0, drawable.width, drawable.height)


# Ways to arrange the layer. Each returns the drawable to filter.


def layer(image, layer):
    return layer


def mask(image, layer):
    layer.add_mask(layer.create_mask(gimpenums.ADD_MASK_WHITE))
    write(layer.mask, read(layer))
    return layer.mask


def channel(image, layer):
    added = gimp.Channel(image, "Saved", image.width, image.height, 50, gimpcolor.RGB(0, 0, 0))
    image.insert_channel(added)
    write(added, read(layer))
    return added


def floating(image, layer):
    pasted = layer.copy()
    pdb.gimp_floating_sel_attach(pasted, layer)
    return pasted


def blended(image, layer):
    """Multiplied, translucent and masked, over another layer."""
    below = gimp.Layer(image, "below", image.width, image.height, gimpenums.RGB_IMAGE)
    image.insert_layer(below, position=1)
    write(below, b"\x20\xa0\x60" * (image.width * image.height))
    layer.mode, layer.opacity = gimpenums.LAYER_MODE_MULTIPLY, 80.0
    layer.add_mask(layer.create_mask(gimpenums.ADD_MASK_WHITE))
    write(layer.mask, bytes(bytearray(range(100, 100 + layer.width))) * layer.height)
    return layer


def alpha_locked(image, layer):
    layer.lock_alpha = True
    return layer


def green_off(image, layer):
    pdb.gimp_image_set_component_active(image, gimpenums.GREEN_CHANNEL, False)
    return layer


def locked(image, layer):
    pdb.gimp_item_set_lock_content(layer, True)
    return layer


def group(image, layer):
    parent = pdb.gimp_layer_group_new(image)
    image.insert_layer(parent)
    pdb.gimp_image_reorder_item(image, layer, parent, 0)
    return parent


def in_locked_group(image, layer):
    locked(image, group(image, layer))
    return layer


def mask_of_locked(image, layer):
    added = mask(image, layer)
    locked(image, layer)
    return added


def text(image, layer):
    added = pdb.gimp_text_layer_new(image, "i.j.", "Sans", 9, 0)
    image.insert_layer(added)
    return added
