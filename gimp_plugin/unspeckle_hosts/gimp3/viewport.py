"""A window on a picture that pans and zooms. It shows frames drawn by someone else.

GIMP's own DrawablePreview has no zoom, cuts off offset layers and flashes the original before each frame.
"""

from collections.abc import Callable
from typing import NamedTuple

from gi.repository import Gdk, Gimp, GimpUi, GLib, Gtk

# The scale is 2 ** zoom.
MIN_ZOOM, MAX_ZOOM = -3, 3
START_WIDTH, START_HEIGHT = 600, 440


class Frame(NamedTuple):
    width: int
    height: int
    rgba: bytes


class Viewport:
    def __init__(self, on_move: Callable[[], None]) -> None:
        self.zoom = 0
        self._on_move = on_move
        self.size = (0, 0)
        # In the picture's pixels, so that it holds still when the zoom or the window changes.
        self._centre = [0.0, 0.0]
        self._pointer = (0.0, 0.0)
        self._wheel = 0.0
        self._frame: Frame | None = None
        self._is_laying_out = False

        self._area = GimpUi.PreviewArea(expand=True, width_request=320, height_request=240)
        self._area.connect_after("size-allocate", self._resize)
        events = Gtk.EventBox(child=self._area)
        mask = Gdk.EventMask
        events.add_events(mask.BUTTON_MOTION_MASK | mask.SCROLL_MASK | mask.SMOOTH_SCROLL_MASK)
        events.connect("realize", _show_move_cursor)
        events.connect("button-press-event", self._grab)
        events.connect("motion-notify-event", self._drag)
        events.connect("scroll-event", self._scroll)
        self._axes = Gtk.Adjustment(), Gtk.Adjustment()
        for index, axis in enumerate(self._axes):
            axis.connect("value-changed", self._follow_scrollbar, index)
        self.widget = Gtk.Grid()
        self.widget.attach(Gtk.Frame(child=events), 0, 0, 1, 1)
        self.widget.attach(Gtk.Scrollbar.new(Gtk.Orientation.HORIZONTAL, self._axes[0]), 0, 1, 1, 1)
        self.widget.attach(Gtk.Scrollbar.new(Gtk.Orientation.VERTICAL, self._axes[1]), 1, 0, 1, 1)

    @property
    def window(self) -> list[int]:
        """The x, y, width and height of what is visible, in pixels of the zoomed picture."""
        return [int(axis.get_value()) for axis in self._axes] + [
            int(axis.get_page_size()) for axis in self._axes
        ]

    def set_picture(self, width: int, height: int, centre: tuple[float, float]) -> None:
        """Start on a new picture: at full size, or larger if it is small."""
        self.size, self._centre = (width, height), list(centre)
        room = min(START_WIDTH // width, START_HEIGHT // height)
        self.set_zoom(max(room.bit_length() - 1, 0))

    def set_zoom(self, zoom: int) -> None:
        self.zoom = min(max(zoom, MIN_ZOOM), MAX_ZOOM)
        self._area.set_max_size(*self._zoomed_size())
        self._area.queue_resize()

    def show(self, frame: Frame) -> None:
        self._frame = frame
        self._area.draw(
            0, 0, frame.width, frame.height, Gimp.ImageType.RGBA_IMAGE, frame.rgba, frame.width * 4
        )

    def _zoomed_size(self) -> list[int]:
        return [length << self.zoom if self.zoom > 0 else -(-length >> -self.zoom) for length in self.size]

    def _resize(self, *_: object) -> None:
        if self._frame:  # A resized area is blank.
            self.show(self._frame)
        GLib.idle_add(self._lay_out)  # Scrollbars ignore changes made during an allocation.

    def _lay_out(self) -> bool:
        room = self._area.get_allocated_width(), self._area.get_allocated_height()
        self._is_laying_out = True
        for axis, length, visible, centre in zip(
            self._axes, self._zoomed_size(), room, self._centre, strict=True
        ):
            page = min(visible, length)
            start = min(max(centre * 2.0**self.zoom - page / 2, 0), length - page)
            axis.configure(start, 0, length, 40, page * 0.9, page)
        self._is_laying_out = False
        self._on_move()
        return False

    def _follow_scrollbar(self, axis: Gtk.Adjustment, index: int) -> None:
        if not self._is_laying_out:
            self._centre[index] = (axis.get_value() + axis.get_page_size() / 2) / 2.0**self.zoom
            self._on_move()

    def _pan(self, *distances: float) -> None:
        for axis, distance in zip(self._axes, distances, strict=True):
            axis.set_value(axis.get_value() + distance)

    def _grab(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        self._pointer = event.x, event.y
        return True

    def _drag(self, widget: Gtk.Widget, event: Gdk.Event) -> bool:
        self._pan(self._pointer[0] - event.x, self._pointer[1] - event.y)
        return self._grab(widget, event)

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
            self.set_zoom(self.zoom + int(whole))
        elif event.state & Gdk.ModifierType.SHIFT_MASK:
            self._pan(60 * down, 60 * across)
        else:
            self._pan(60 * across, 60 * down)
        return True


def _show_move_cursor(widget: Gtk.Widget) -> None:
    widget.get_window().set_cursor(Gdk.Cursor.new_from_name(widget.get_display(), "move"))
