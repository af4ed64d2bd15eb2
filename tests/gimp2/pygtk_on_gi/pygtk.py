"""PyGTK's interface over the real GTK 2. PyGTK itself needs PyGObject 2, which is no longer published."""

import pygtkcompat


def require(version):
    pygtkcompat.enable()
    pygtkcompat.enable_gtk(version)
    import gtk

    # Constructors and calls that gimpfu makes in a way that pygtkcompat does not translate.
    gtk.HScale.__init__ = lambda self, adjustment: gtk.Widget.__init__(self, adjustment=adjustment)
    gtk.SpinButton.__init__ = lambda self, adjustment, climb_rate, digits: gtk.Widget.__init__(
        self, adjustment=adjustment, climb_rate=climb_rate, digits=digits
    )
    gtk.RadioButton.__init__ = lambda self, group, label: gtk.Widget.__init__(self, group=group, label=label)
