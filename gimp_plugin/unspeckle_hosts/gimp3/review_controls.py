"""The mouse, the keys and the buttons with which the user overrules single specks. The worker decides."""

from collections.abc import Callable
from typing import Any

from gi.repository import Gdk, Gtk

from .controls import column, icon_button, paragraph, row
from .job import localised
from .viewport import Viewport

# The Alt keys of the buttons.
KEYS = "vxk"
HINT = "Click a speck to keep or remove it. Drag to keep many, Shift+drag to remove many."
# A shorter drag is a click.
LEAST_DRAG = 4
BAND_STYLE = (
    b"box { border: 1px solid #000; box-shadow: inset 0 0 0 1px #fff; background: alpha(#48f, .15); }"
)


class ReviewControls:
    def __init__(self, viewport: Viewport, act: Callable[..., None]) -> None:
        self._viewport, self._act = viewport, act
        self._start: tuple[float, float] | None = None
        self._band = Gtk.Box(no_show_all=True)
        style = Gtk.CssProvider()
        style.load_from_data(BAND_STYLE)
        self._band.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        viewport.pan_buttons.remove(Gdk.BUTTON_PRIMARY)
        viewport.area.put(self._band, 0, 0)
        viewport.area.connect("button-press-event", self._press)
        viewport.area.connect("motion-notify-event", self._drag)
        viewport.area.connect("button-release-event", self._release)

        self._previous = self._step_button("Pre_vious", "The speck before this one (Page Up)", -1)
        self._next = self._step_button("Ne_xt", "Go through the specks, from the least sure (Page Down)", 1)
        self._place = Gtk.Label()
        self._keep = Gtk.CheckButton(
            label="_Keep", use_underline=True, no_show_all=True, focus_on_click=False
        )
        self._keep.set_tooltip_text("Keep or remove the framed speck (Space)")
        self._flipper = self._keep.connect("toggled", lambda _: act("flip"))
        self._undo = icon_button("edit-undo", "Take back the last choice (Ctrl+Z)", lambda: act("undo"))
        hint = paragraph(HINT)
        hint.get_style_context().add_class("dim-label")
        self.widget = column(
            hint,
            row(self._place, self._keep, Gtk.Box(hexpand=True), self._undo, spacing=12),
            row(self._previous, self._next),
        )

    def show(self, review: dict[str, Any]) -> None:
        place, length = review["place"], review["length"]
        self._place.set_text(localised(f"{place} of {length}") if place else "Check the least sure first:")
        self._previous.set_sensitive(place > 1)
        self._next.set_sensitive(place < length)
        self._undo.set_sensitive(review["can_undo"])
        with self._keep.handler_block(self._flipper):
            self._keep.set_properties(visible=bool(place), active=review["is_kept"])

    def press_key(self, _dialog: Gtk.Widget, event: Gdk.Event) -> bool:
        key = (Gdk.keyval_name(event.keyval) or "").removeprefix("KP_")
        if key in ("Page_Down", "Next", "Page_Up", "Prior"):
            self._step(1 if key in ("Page_Down", "Next") else -1)
        elif key == "space" and self._viewport.area.is_focus():
            self._act("flip")
        elif key.lower() == "z" and event.state & (
            Gdk.ModifierType.CONTROL_MASK | Gdk.ModifierType.META_MASK
        ):
            self._act("undo")
        else:
            return False
        return True

    def _step_button(self, label: str, tooltip: str, by: int) -> Gtk.Button:
        button = Gtk.Button(label=label, use_underline=True, tooltip_text=tooltip, hexpand=True)
        button.connect("clicked", lambda _: self._step(by))
        return button

    def _step(self, by: int) -> None:
        self._viewport.area.grab_focus()  # For Space.
        self._act("step", by=by)

    def _press(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        self._start = event.x, event.y
        return True

    def _drag(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        if self._start:
            x, y = self._start
            width, height = int(abs(event.x - x)), int(abs(event.y - y))
            if self._band.get_visible() or max(width, height) >= LEAST_DRAG:
                self._viewport.area.move(self._band, int(min(event.x, x)), int(min(event.y, y)))
                self._band.set_properties(width_request=width + 1, height_request=height + 1, visible=True)
        return True

    def _release(self, _widget: Gtk.Widget, event: Gdk.Event) -> bool:
        if self._start and event.button == Gdk.BUTTON_PRIMARY:
            x, y, zoom = self._viewport.to_picture(*self._start)
            if self._band.get_visible():
                corners = [x, y, *self._viewport.to_picture(event.x, event.y)[:2]]
                self._act("drag", corners=corners, remove=bool(event.state & Gdk.ModifierType.SHIFT_MASK))
            else:
                self._act("click", point=[x, y], zoom=float(zoom))
        self._start = None
        self._band.set_visible(False)
        return True
