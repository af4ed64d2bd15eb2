"""The dialog: the preview on the left, the settings and what they do on the right."""

from typing import Any

import gi

gi.require_versions({"Gdk": "3.0", "GimpUi": "3.0", "Gtk": "3.0"})

from gi.repository import Gimp, GimpUi, GLib, Gtk, Pango

from .. import host
from .controls import Form, column, row
from .job import Job
from .previewer import Previewer, Wish
from .viewport import MAX_ZOOM, MIN_ZOOM, START_HEIGHT, START_WIDTH, Frame, Viewport

VIEWS = {
    "result": ("Res_ult", "The picture as OK would leave it"),
    "original": ("Ori_ginal", "The picture as it is now"),
    "changes": ("Cha_nges", "What would be removed and filled, with a ring around each"),
}
# The Alt keys of the views, and of GIMP's Load, Save, Help, Reset, Cancel and OK.
TAKEN_KEYS = "ugn" + "lshrco"
SIDE_WIDTH = 310


def ask_user(procedure: Gimp.Procedure, config: Gimp.ProcedureConfig, job: Job) -> bool:
    """Let the user edit `config`. Return whether they pressed OK."""
    GimpUi.init("unspeckle")
    dialog = GimpUi.ProcedureDialog.new(procedure, config, job.declared["title"])
    content = _Content(config, job)
    dialog.get_content_area().pack_start(content.widget, True, True, 0)
    dialog.set_default_size(START_WIDTH + SIDE_WIDTH + 60, START_HEIGHT + 215)
    dialog.connect("notify::is-active", lambda *_: content.set_active(dialog.is_active()))
    accepted = dialog.run()
    content.previewer.stop()
    dialog.destroy()
    if accepted:
        Gimp.progress_init(job.declared["title"])
        content.previewer.wait()
    return accepted


class _Content:
    def __init__(self, config: Gimp.ProcedureConfig, job: Job) -> None:
        self._config, self._job = config, job
        self._target = job.targets[0]
        self._view = "result"
        self._was_left = False
        self._viewport = Viewport(self._update)
        self._spinner = Gtk.Spinner()
        self._legend = Gtk.Label(no_show_all=True, margin_start=6, ellipsize=Pango.EllipsizeMode.END)
        self._zoom_out = self._zoom_button("zoom-out", "Zoom out (Ctrl+wheel)", -1)
        self._zoom_in = self._zoom_button("zoom-in", "Zoom in (Ctrl+wheel)", 1)
        self._zoom_label = Gtk.Label(width_chars=6)
        self._counts = _paragraph("Looking for specks...")
        self._explanation = _paragraph("")
        self._warning = _paragraph("")
        self._warning_icon = Gtk.Image.new_from_icon_name("dialog-warning", Gtk.IconSize.LARGE_TOOLBAR)
        self._warning_icon.set_properties(valign=Gtk.Align.START, no_show_all=True)
        self.previewer = Previewer(job, self._show_frame, self._show_failure, self._show_busy)

        preview = column(self._viewport.widget, self._toolbar())
        self.widget = column(
            _paragraph(job.declared["purpose"]), row(preview, self._side(), spacing=12), spacing=12
        )
        self.widget.set_properties(margin_bottom=9)
        self.widget.show_all()
        config.connect("notify", lambda *_: self._update())
        self._load()

    def set_active(self, is_active: bool) -> None:
        """Read the pixels again when the user comes back, as they may have painted or selected meanwhile."""
        if is_active and self._was_left:
            self._load()
        self._was_left = not is_active

    def _toolbar(self) -> Gtk.Box:
        views = row(spacing=9)
        first = None
        for view, (label, tooltip) in VIEWS.items():
            button = Gtk.RadioButton.new_with_mnemonic_from_widget(first, label)
            button.set_tooltip_text(tooltip)
            button.connect("toggled", self._choose_view, view)
            views.add(button)
            first = first or button
        gap = Gtk.Box(hexpand=True)
        return row(views, self._legend, gap, self._spinner, self._zoom_out, self._zoom_label, self._zoom_in)

    def _zoom_button(self, icon: str, tooltip: str, step: int) -> Gtk.Button:
        button = Gtk.Button.new_from_icon_name(icon, Gtk.IconSize.BUTTON)
        button.set_properties(tooltip_text=tooltip, relief=Gtk.ReliefStyle.NONE)
        button.connect("clicked", lambda _: self._viewport.set_zoom(self._viewport.zoom + step))
        return button

    def _side(self) -> Gtk.Box:
        form = Form(self._config, TAKEN_KEYS)
        settings = form.build(host.arguments(self._job.declared))
        if len(self._job.targets) > 1:
            chooser = Gtk.ComboBoxText(
                tooltip_text="OK filters all the selected layers. The preview shows this one."
            )
            for index, target in enumerate(self._job.targets):
                chooser.append(str(index), target.get_name())
            chooser.get_cells()[0].set_properties(ellipsize=Pango.EllipsizeMode.END)
            chooser.set_active_id("0")
            chooser.connect("changed", lambda _: self._choose_target(int(chooser.get_active_id())))
            settings.add(form.labelled("View layer", chooser))
        report = column(self._counts, self._explanation, row(self._warning_icon, self._warning, spacing=8))
        side = column(settings, report, spacing=18)
        side.set_properties(width_request=SIDE_WIDTH, hexpand=False)
        return side

    def _choose_target(self, index: int) -> None:
        self._target = self._job.targets[index]
        self._load()

    def _load(self) -> None:
        target = self._target
        # If it has been deleted, the previewer says so.
        if target.is_valid() and (size := (target.get_width(), target.get_height())) != self._viewport.size:
            _, left, top, right, bottom = target.mask_bounds()
            self._viewport.set_picture(*size, ((left + right) / 2, (top + bottom) / 2))
        self.previewer.load(target)
        self._update()

    def _choose_view(self, button: Gtk.RadioButton, view: str) -> None:
        if button.get_active():
            self._view = view
            self._legend.set_visible(view == "changes")
            self._update()

    def _update(self) -> None:
        zoom, window = self._viewport.zoom, self._viewport.window
        self._zoom_label.set_text(f"{100 * 2.0**zoom:g}%")
        self._zoom_out.set_sensitive(zoom > MIN_ZOOM)
        self._zoom_in.set_sensitive(zoom < MAX_ZOOM)
        if all(window[2:]):
            self.previewer.want(Wish(self._job.settings(self._config), self._view, zoom, window))

    def _show_frame(self, frame: Frame, summary: dict[str, Any]) -> None:
        self._viewport.show(frame)
        keys = (
            f'<span color="#{bytes(colour).hex()}">\N{BLACK SQUARE}</span> {name}'
            for name, colour in summary["legend"].items()
        )
        self._legend.set_markup("   ".join(keys))
        self._say(summary["counts"], summary["explanation"], summary["warning"])

    def _show_failure(self, message: str) -> None:
        self._say("No preview.", "", message)

    def _show_busy(self, is_busy: bool) -> None:
        self._spinner.set_properties(active=is_busy, opacity=float(is_busy))

    def _say(self, counts: str, explanation: str, warning: str) -> None:
        self._counts.set_markup(f"<b>{GLib.markup_escape_text(counts)}</b>")
        self._explanation.set_text(explanation)
        self._explanation.set_visible(bool(explanation))
        self._warning.set_text(warning)
        self._warning_icon.set_visible(bool(warning))


def _paragraph(text: str) -> Gtk.Label:
    """A label that takes the width it is given, and asks for little."""
    return Gtk.Label(
        label=text,
        xalign=0,
        hexpand=True,
        wrap=True,
        wrap_mode=Pango.WrapMode.WORD_CHAR,
        width_chars=28,
        max_width_chars=28,
    )
