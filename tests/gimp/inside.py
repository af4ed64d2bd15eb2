"""For scripts that run inside GIMP, whose Python has no NumPy: pixels are bytes in the drawable's format."""

import gi

gi.require_versions({"Babl": "0.1", "Gegl": "0.4", "Gimp": "3.0"})

from gi.repository import Babl, Gegl, Gimp

Gegl.init(None)


def read(drawable):
    return drawable.get_buffer().get(_bounds(drawable), 1.0, None, Gegl.AbyssPolicy.NONE)


def write(drawable, pixels):
    assert len(pixels) == drawable.get_width() * drawable.get_height() * drawable.get_bpp()
    buffer = drawable.get_buffer()
    buffer.set(_bounds(drawable), Babl.get_name(drawable.get_format()), pixels)
    buffer.flush()
    drawable.update(0, 0, drawable.get_width(), drawable.get_height())


def new_image(width, height, base="GRAY", precision="U8_NON_LINEAR", palette=()):
    image = Gimp.Image.new_with_precision(
        width, height, getattr(Gimp.ImageBaseType, base), getattr(Gimp.Precision, precision)
    )
    for colour in palette:
        image.get_palette().add_entry("", Gegl.Color.new("#" + bytes(colour).hex()))
    return image


def add_layer(image, pixels, *, size=None, offsets=(0, 0), alpha=False, name="scan", parent=None):
    base = {0: "RGB", 1: "GRAY", 2: "INDEXED"}[int(image.get_base_type())]
    kind = getattr(Gimp.ImageType, f"{base}{'A' * alpha}_IMAGE")
    size = size or (image.get_width(), image.get_height())
    layer = Gimp.Layer.new(image, name, *size, kind, 100, Gimp.LayerMode.NORMAL)
    image.insert_layer(layer, parent, 0)
    layer.set_offsets(*offsets)
    write(layer, pixels)
    return layer


def add_mask(layer, pixels):
    mask = layer.create_mask(Gimp.AddMaskType.WHITE)
    layer.add_mask(mask)
    write(mask, pixels)
    return mask


def add_channel(image, pixels):
    channel = Gimp.Channel.new(
        image, "channel", image.get_width(), image.get_height(), 50, Gegl.Color.new("black")
    )
    image.insert_channel(channel, None, 0)
    write(channel, pixels)
    return channel


def add_filter(drawable, operation, **settings):
    """Leave a live filter on the drawable, as the Colors and Filters menus do."""
    added = Gimp.DrawableFilter.new(drawable, operation, operation)
    for name, value in settings.items():
        added.get_config().set_property(name.replace("_", "-"), value)
    added.update()
    drawable.append_filter(added)
    return added


def add_threshold(drawable, lowest_white):
    return add_filter(drawable, "gimp:threshold", low=(lowest_white - 0.5) / 255)


def flattened(image, alpha=False):
    """The pixels that the image shows."""
    copy = image.duplicate()
    layer = Gimp.Layer.new_from_visible(image, copy, "shown")
    copy.insert_layer(layer, None, 0)
    if not alpha:
        layer.flatten()
    pixels = read(layer)
    copy.delete()
    return pixels


def call(name, image, drawables, **settings):
    """Run plug-in-unspeckle-NAME as a batch script would. Return its values, or {"error": message}."""
    procedure = Gimp.get_pdb().lookup_procedure(f"plug-in-unspeckle-{name}")
    config = procedure.create_config()
    config.set_property("run-mode", Gimp.RunMode.NONINTERACTIVE)
    config.set_property("image", image)
    config.set_core_object_array("drawables", drawables)
    for setting, value in settings.items():
        config.set_property(setting.replace("_", "-"), value)
    result = procedure.run(config)
    if result.index(0) != Gimp.PDBStatusType.SUCCESS:
        return {"error": Gimp.get_pdb().get_last_error()}
    return {name: result.index(index) for index, name in enumerate(("specks", "pixels", "report"), 1)}


def _bounds(drawable):
    return Gegl.Rectangle.new(0, 0, drawable.get_width(), drawable.get_height())
