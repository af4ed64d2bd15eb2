"""Plain GTK 2 widgets in place of the three from GIMP's own library that gimpfu's dialogs show."""

import gtk

ProgressBar = gtk.ProgressBar
# gimpfu lists these, for kinds of parameter that no filter has.
BrushSelector = ChannelSelector = ColorSelector = DrawableSelector = FontSelector = GradientSelector = None
ImageSelector = LayerSelector = PaletteSelector = PatternSelector = VectorsSelector = None


def gimp_ui_init():
    pass


def HintBox(text):
    return gtk.Label(label=text, wrap=True)


class Dialog(gtk.Dialog):
    def __init__(self, title, role, parent, flags, help_function, help_id, buttons):
        gtk.Dialog.__init__(self, title=title)
        self.add_buttons(*buttons)

    def set_alternative_button_order(self, order):
        pass

    def set_transient(self):
        pass
