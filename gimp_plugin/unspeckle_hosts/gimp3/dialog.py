"""The dialog: the preview on the left, the settings and what they do on the right."""

from typing import Any

import gi

gi.require_versions({"Gdk": "3.0", "GdkPixbuf": "2.0", "GimpUi": "3.0", "Gtk": "3.0"})

from gi.repository import Gimp, GimpUi, GLib, Gtk, Pango

from .. import host
from ..client import Failure
from . import live_filters, review_controls
from .controls import Form, column, icon_button, paragraph, row
from .job import Job, localised
from .previewer import Previewer, Wish
from .viewport import START_HEIGHT, START_WIDTH, Viewport

VIEWS = {
    "result": ("Res_ult", "The picture as OK would leave it"),
    "original": ("Ori_ginal", "The picture as it is now"),
    "changes": ("Cha_nges", "What would be removed and filled, with a ring around each"),
}
# The Alt keys of the views, and of GIMP's Load, Save, Help, Reset, Cancel and OK.
TAKEN_KEYS = "ugn" + "lshrco"
SIDE_WIDTH = 300
# The filter whose single specks can be overruled.
REVIEWED = "clean"
LIVE_FILTER_NOTES = {
    "layer": "The layer is cleaned as its live filters show it. They stay editable: "
    "the repairs go on a new layer.",
    "merge": "The live filters will be merged into the layer, and can no longer be edited.",
    "select": "The layer is taken as its live filters show it.",
}


def ask_user(procedure: Gimp.Procedure, job: Job) -> bool:
    """Let the user edit the job's settings. Return whether they pressed OK."""
    GimpUi.init("unspeckle")
    dialog = GimpUi.ProcedureDialog.new(procedure, job.config, job.declared["title"])
    content = _Content(dialog, job)
    dialog.set_default_size(START_WIDTH + SIDE_WIDTH + 60, START_HEIGHT + 185)
    accepted = dialog.run()
    content.previewer.stop()
    dialog.destroy()
    if accepted:
        Gimp.progress_init(job.declared["title"])
        content.previewer.finish()
    content.previewer.close()
    return accepted


class _Content:
    def __init__(self, dialog: GimpUi.ProcedureDialog, job: Job) -> None:
        self._dialog, self._job = dialog, job
        self._target = job.targets[0]
        self._was_left = False
        # Why OK cannot be pressed, and what the worker has to say against the filter.
        self._refusal = self._advice = ""
        self.previewer = Previewer(job, self)
        self._viewport = Viewport(self._update)
        is_reviewed = job.declared["name"] == REVIEWED
        self._view = "changes" if is_reviewed else "result"
        self._review = (
            review_controls.ReviewControls(self._viewport, self.previewer.act) if is_reviewed else None
        )

        self._spinner = Gtk.Spinner()
        self._legend = Gtk.Label(margin_start=6, ellipsize=Pango.EllipsizeMode.END)
        self._zoom_out = icon_button(
            "zoom-out", "Zoom out (Ctrl+wheel)", lambda: self._viewport.step_zoom(-1)
        )
        self._zoom_in = icon_button("zoom-in", "Zoom in (Ctrl+wheel)", lambda: self._viewport.step_zoom(1))
        self._zoom_label = Gtk.Label(width_chars=5)
        self._counts = paragraph("Looking for specks...")
        self._explanation, self._warning, self._live_note = paragraph(), paragraph(), paragraph()
        self._warning_icon = Gtk.Image.new_from_icon_name("dialog-warning", Gtk.IconSize.LARGE_TOOLBAR)
        self._warning_icon.set_properties(valign=Gtk.Align.START, no_show_all=True)
        self._merge: Gtk.Widget | None = None

        preview = column(self._viewport.widget, self._toolbar())
        whole = column(paragraph(job.declared["purpose"]), row(preview, self._side(), spacing=12), spacing=12)
        whole.set_properties(margin_bottom=9)
        whole.show_all()
        dialog.get_content_area().pack_start(whole, True, True, 0)
        dialog.connect("notify::is-active", self._follow_focus)
        if self._review:
            dialog.connect("key-press-event", self._review.press_key)
            self._viewport.area.grab_focus()
        job.config.connect("notify", self._follow_settings)
        self._load(is_new=True)

    def show_frame(self, wish: Wish, summary: dict[str, Any], rgba: bytes) -> None:
        self._viewport.show(wish.scale, wish.window, rgba)
        keys = (
            f'<span color="#{bytes(colour).hex()}">\N{BLACK SQUARE}</span> {name}'
            for name, colour in summary["legend"].items()
        )
        self._legend.set_markup("  ".join(keys))
        if self._review:
            self._review.show(summary["review"])
        counts, explanation = localised(summary["counts"]), localised(summary["explanation"])
        self._say(counts, explanation, summary["warning"])

    def show_point(self, point: list[float], is_speck: bool) -> None:
        self._viewport.look_at(point, least_zoom=1 if is_speck else 0)

    def show_failure(self, message: str) -> None:
        self._say("No preview.", "", message)

    def show_busy(self, is_busy: bool) -> None:
        self._spinner.set_properties(active=is_busy, opacity=float(is_busy))

    def _toolbar(self) -> Gtk.Box:
        views = row(spacing=9)
        first = None
        for view, (label, tooltip) in VIEWS.items():
            button = Gtk.RadioButton.new_with_mnemonic_from_widget(first, label)
            button.set_properties(tooltip_text=tooltip, active=view == self._view, focus_on_click=False)
            button.connect("toggled", self._choose_view, view)
            views.add(button)
            first = first or button
        fit = icon_button("zoom-fit-best", "Fit the whole picture (Ctrl+0)", self._viewport.fit)
        keys = Gtk.AccelGroup()
        fit.add_accelerator("clicked", keys, *Gtk.accelerator_parse("<Primary>0"), Gtk.AccelFlags.VISIBLE)
        self._dialog.add_accel_group(keys)
        zoom = row(self._spinner, self._zoom_out, self._zoom_label, self._zoom_in, fit, spacing=0)
        return row(views, self._legend, Gtk.Box(hexpand=True), zoom)

    def _side(self) -> Gtk.Widget:
        job = self._job
        form = Form(job.config, TAKEN_KEYS + (review_controls.KEYS if self._review else ""))
        settings = form.build(host.arguments(job.declared), self._take_settings_buttons())
        if len(job.targets) > 1:
            settings.add(form.labelled("View layer", self._layer_chooser()))
        parts = [self._counts, self._explanation, row(self._warning_icon, self._warning, spacing=8)]
        if job.declared["name"] != host.SELECTION:
            self._merge = form.control(live_filters.MERGE)
            parts[2:2] = self._live_note, self._merge
        # It scrolls, so that opening Advanced never pushes OK off a small screen.
        scrolled = Gtk.ScrolledWindow(hscrollbar_policy=Gtk.PolicyType.NEVER, vexpand=True)
        scrolled.add(column(settings, column(*parts, spacing=9), spacing=18))
        side = column(scrolled, *([self._review.widget] if self._review else []))
        side.set_properties(width_request=SIDE_WIDTH, hexpand=False)
        return side

    def _take_settings_buttons(self) -> list[Gtk.Widget]:
        """GIMP's Load Saved Settings and Save Settings, which would crowd OK."""
        area = self._dialog.get_content_area()
        boxes: list[Gtk.Widget] = [child for child in area.get_children() if isinstance(child, Gtk.ButtonBox)]
        for box in boxes:
            area.remove(box)
            box.set_properties(orientation=Gtk.Orientation.VERTICAL, layout_style=Gtk.ButtonBoxStyle.EXPAND)
        return boxes

    def _layer_chooser(self) -> Gtk.Widget:
        chooser = Gtk.ComboBoxText(
            tooltip_text="OK filters all the selected layers. The preview shows this one."
        )
        for index, target in enumerate(self._job.targets):
            chooser.append(str(index), target.get_name())
        chooser.get_cells()[0].set_properties(ellipsize=Pango.EllipsizeMode.END)
        chooser.set_active_id("0")
        chooser.connect("changed", lambda _: self._choose_target(int(chooser.get_active_id())))
        return chooser

    def _choose_target(self, index: int) -> None:
        self._target = self._job.targets[index]
        self._load(is_new=True)

    def _choose_view(self, button: Gtk.RadioButton, view: str) -> None:
        if button.get_active():
            self._view = view
            self._update()

    def _follow_focus(self, *_: object) -> None:
        """Read the pixels again when the user comes back, as they may have painted or selected meanwhile."""
        if self._dialog.is_active() and self._was_left:
            self._load(is_new=False)
        self._was_left = not self._dialog.is_active()

    def _follow_settings(self, _config: object, changed: Any) -> None:
        if changed.name in map(host.argument_name, (host.OUTPUT, live_filters.MERGE)):
            self._check_output()
        self._update()

    def _load(self, is_new: bool) -> None:
        target = self._target
        self.previewer.load(target)
        # If it has been deleted, the previewer says so.
        if target.is_valid() and (size := (target.get_width(), target.get_height())) != self._viewport.size:
            self._viewport.set_picture(*size)
        if is_new:
            self.previewer.act("open")
        self._check_output()
        self._update()

    def _check_output(self) -> None:
        """Say what becomes of live filters, and hold OK back if the output cannot be had."""
        job = self._job
        try:
            job.check()
            self._refusal = ""
        except Failure as failure:
            self._refusal = failure.args[0]
        self._dialog.set_response_sensitive(Gtk.ResponseType.OK, not self._refusal)
        self._warn()
        if self._merge:
            live = [target for target in job.targets if target.is_valid() and live_filters.are_on(target)]
            self._live_note.set_text(LIVE_FILTER_NOTES[job.output_of(live[0])] if live else "")
            self._live_note.set_visible(bool(live))
            self._merge.set_visible(bool(live) and job.output == "apply")

    def _update(self) -> None:
        viewport = self._viewport
        self._zoom_label.set_text(f"{viewport.zoom:.0%}")
        self._zoom_out.set_sensitive(viewport.zoom > viewport.zooms[0])
        self._zoom_in.set_sensitive(viewport.zoom < viewport.zooms[-1])
        self._legend.set_visible(self._view == "changes")
        self.previewer.want(Wish(self._job.settings, self._view, float(viewport.scale), viewport.window))

    def _say(self, counts: str, explanation: str, advice: str) -> None:
        self._counts.set_markup(f"<b>{GLib.markup_escape_text(counts)}</b>")
        self._explanation.set_text(explanation)
        self._explanation.set_visible(bool(explanation))
        self._advice = advice
        self._warn()

    def _warn(self) -> None:
        warning = self._refusal or self._advice
        self._warning.set_text(warning)
        self._warning_icon.set_visible(bool(warning))
