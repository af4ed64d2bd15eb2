"""A window on a picture that pans and zooms. It shows frames drawn by someone else.

GIMP's own previews have no zoom, cut off offset layers and are blurred on HiDPI screens.
"""

import math
from collections.abc import Callable, Sequence

from gi.repository import Gdk, GdkPixbuf, GLib, Gtk

MAX_ZOOM = 8
START_WIDTH, START_HEIGHT = 640, 480
WHEEL_STEP = 60


class Viewport:
    """Lengths are in GTK's pixels, unless said. A HiDPI screen has several of its own to each."""

    def __init__(self, on_move: Callable[[], None]) -> None:
        self.zoom = 1.0
        self.size = (1, 1)
        # The mouse buttons that drag the picture.
        self.pan_buttons = {Gdk.BUTTON_PRIMARY, Gdk.BUTTON_MIDDLE, Gdk.BUTTON_SECONDARY}
        self._on_move = on_move
        self._room = (START_WIDTH, START_HEIGHT)
        # In the picture's pixels, so that it holds still when the window changes.
        self._centre = [0.0, 0.0]
        self._is_fitted = False
        self._pointer: tuple[float, float] | None = None
        self._wheel = 0.0
        self._is_laying_out = False
        # The scale and the window of the frame that the user sees, which may lag behind.
        self._shown = 1.0, [0, 0]

        self._frame = Gtk.Image(xalign=0, yalign=0)
        self.area = Gtk.Layout(expand=True, width_request=320, height_request=240, can_focus=True)
        self.area.put(self._frame, 0, 0)
        mask = Gdk.EventMask
        self.area.add_events(mask.BUTTON_PRESS_MASK | mask.BUTTON_RELEASE_MASK | mask.BUTTON_MOTION_MASK)
        self.area.add_events(mask.SCROLL_MASK | mask.SMOOTH_SCROLL_MASK)
        # Scrollbars ignore changes made during an allocation.
        self.area.connect_after("size-allocate", lambda *_: GLib.idle_add(self._resize))
        self.area.connect("notify::scale-factor", lambda *_: self._lay_out())
        self.area.connect("realize", self._set_cursor)
        self.area.connect("button-press-event", self._grab)
        self.area.connect("motion-notify-event", self._drag)
        self.area.connect("scroll-event", self._scroll)
        self._axes = Gtk.Adjustment(), Gtk.Adjustment()
        for index, axis in enumerate(self._axes):
            axis.connect("value-changed", self._follow_scrollbar, index)
        self.widget = Gtk.Grid()
        self.widget.attach(Gtk.Frame(child=self.area), 0, 0, 1, 1)
        self.widget.attach(Gtk.Scrollbar.new(Gtk.Orientation.HORIZONTAL, self._axes[0]), 0, 1, 1, 1)
        self.widget.attach(Gtk.Scrollbar.new(Gtk.Orientation.VERTICAL, self._axes[1]), 1, 0, 1, 1)

    @property
    def scale(self) -> float:
        """How many of the screen's own pixels show one of the picture's."""
        return self.zoom * self.area.get_scale_factor()

    @property
    def window(self) -> list[int]:
        """The x, y, width and height of what is visible of the scaled picture, in the screen's own pixels."""
        size = [length * self.area.get_scale_factor() for length in self._room]
        corner = (centre * self.scale - length / 2 for centre, length in zip(self._centre, size, strict=True))
        return [math.floor(place + 0.25) for place in corner] + size

    @property
    def zooms(self) -> list[float]:
        """Powers of two, down to the zoom at which the whole picture fits."""
        fit = self._fitting_zoom()
        lowest = math.ceil(math.log2(min(fit, 1)))
        return sorted({fit, *(2.0**power for power in range(lowest, MAX_ZOOM.bit_length()))})

    def set_picture(self, width: int, height: int) -> None:
        """Start on a new picture: at full size, or larger if it is small."""
        self.size = width, height
        self._zoom_to(2.0 ** math.floor(math.log2(max(self._fitting_zoom(), 1))))

    def fit(self) -> None:
        self._zoom_to(self._fitting_zoom())
        self._is_fitted = True

    def step_zoom(self, steps: int, about: Sequence[float] | None = None) -> None:
        zooms = self.zooms
        nearest = min(range(len(zooms)), key=lambda index: abs(zooms[index] - self.zoom))
        self._zoom_to(zooms[min(max(nearest + steps, 0), len(zooms) - 1)], about)

    def look_at(self, point: Sequence[float], least_zoom: float) -> None:
        self._centre = list(point)
        if self.zoom < least_zoom:
            self._zoom_to(least_zoom)
        self._lay_out()

    def to_picture(self, x: float, y: float) -> tuple[float, float, float]:
        """The point of the picture that the user sees at (x, y), and the zoom at which they see it."""
        scale, (left, top, *_) = self._shown
        factor = self.area.get_scale_factor()
        return (left + (x + 0.5) * factor) / scale, (top + (y + 0.5) * factor) / scale, scale / factor

    def show(self, scale: float, window: list[int], rgba: bytes) -> None:
        self._shown = scale, window
        width, height = window[2:]
        pixels = GdkPixbuf.Pixbuf.new_from_bytes(
            GLib.Bytes.new(rgba), GdkPixbuf.Colorspace.RGB, True, 8, width, height, width * 4
        )
        # As an icon, GTK draws it on the screen's own pixels. So could pycairo, but GIMP may lack it.
        self._frame.set_properties(
            gicon=pixels, pixel_size=max(width, height) // self.area.get_scale_factor()
        )

    def _fitting_zoom(self) -> float:
        zoom = min(room / length for room, length in zip(self._room, self.size, strict=True))
        return zoom if zoom < 1 else min(math.floor(zoom), MAX_ZOOM)

    def _zoom_to(self, zoom: float, about: Sequence[float] | None = None) -> None:
        for index, place in enumerate(about or ()):
            self._centre[index] += (place - self._room[index] / 2) * (1 / self.zoom - 1 / zoom)
        self.zoom, self._is_fitted = zoom, False
        self._lay_out()

    def _resize(self) -> bool:
        room = self.area.get_allocated_width(), self.area.get_allocated_height()
        if room != self._room:
            self._room = room
            if self._is_fitted:
                self.zoom = self._fitting_zoom()
            self._lay_out()
        return False

    def _lay_out(self) -> None:
        self._is_laying_out = True
        for index, (axis, length) in enumerate(zip(self._axes, self.size, strict=True)):
            page = min(self._room[index] / self.zoom, length)
            start = min(max(self._centre[index] - page / 2, 0), length - page)
            self._centre[index] = start + page / 2
            axis.configure(start, 0, length, page / 10, page * 0.9, page)
        self._is_laying_out = False
        self._on_move()

    def _follow_scrollbar(self, axis: Gtk.Adjustment, index: int) -> None:
        if not self._is_laying_out:
            self._centre[index] = axis.get_value() + axis.get_page_size() / 2
            self._on_move()

    def _pan(self, *distances: float) -> None:
        for index, distance in enumerate(distances):
            self._centre[index] += distance / self.zoom
        self._lay_out()

    def _grab(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        self.area.grab_focus()
        self._pointer = (event.x, event.y) if event.button in self.pan_buttons else None
        return self._pointer is not None

    def _drag(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        if self._pointer:
            self._pan(self._pointer[0] - event.x, self._pointer[1] - event.y)
            self._pointer = event.x, event.y
        return self._pointer is not None

    def _scroll(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        is_smooth, across, down = event.get_scroll_deltas()
        if not is_smooth:
            way = Gdk.ScrollDirection
            steps = {way.UP: (0, -1), way.DOWN: (0, 1), way.LEFT: (-1, 0), way.RIGHT: (1, 0)}
            across, down = steps[event.direction]
        if event.state & Gdk.ModifierType.CONTROL_MASK:
            # A touchpad sends many small steps.
            whole, self._wheel = divmod(self._wheel - down + 0.5, 1)
            self._wheel -= 0.5
            if whole:
                self.step_zoom(int(whole), (event.x, event.y))
        elif event.state & Gdk.ModifierType.SHIFT_MASK:
            self._pan(WHEEL_STEP * down, WHEEL_STEP * across)
        else:
            self._pan(WHEEL_STEP * across, WHEEL_STEP * down)
        return True

    def _set_cursor(self, widget: Gtk.Widget) -> None:
        name = "move" if Gdk.BUTTON_PRIMARY in self.pan_buttons else "crosshair"
        widget.get_window().set_cursor(Gdk.Cursor.new_from_name(widget.get_display(), name))
