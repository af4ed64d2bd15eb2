"""A widget for each declared parameter, tied to the procedure's settings."""

from collections.abc import Callable, Sequence
from typing import Any

from gi.repository import Gimp, GimpUi, Gtk, Pango

from .. import host


class Form:
    """Makes rows whose labels line up, each with an Alt key of its own while letters last."""

    def __init__(self, config: Gimp.ProcedureConfig, taken_keys: str) -> None:
        self._taken_keys = set(taken_keys + "a")  # With that of Advanced.
        self._config = config
        self._labels = Gtk.SizeGroup(mode=Gtk.SizeGroupMode.HORIZONTAL)

    def build(self, parameters: Sequence[dict[str, Any]], extras: Sequence[Gtk.Widget]) -> Gtk.Box:
        """The `extras` go under Advanced."""
        rows = [self.control(each) for each in parameters if not each["advanced"]]
        advanced = [each for each in parameters if each["advanced"]]
        # The output comes last, but has the first pick of the keys that are left.
        output = [self.control(host.OUTPUT)] if host.OUTPUT in advanced else []
        others = [self.control(each) for each in advanced if each is not host.OUTPUT]
        return column(*rows, self._expander(advanced, column(*others, *output, *extras)))

    def labelled(self, text: str, widget: Gtk.Widget) -> Gtk.Box:
        label = Gtk.Label(label=self._with_key(text), use_underline=True, xalign=0, mnemonic_widget=widget)
        self._labels.add_widget(label)
        widget.set_hexpand(True)
        return row(label, widget)

    def _expander(self, parameters: Sequence[dict[str, Any]], inside: Gtk.Box) -> Gtk.Expander:
        inside.set_margin_top(6)
        expander = Gtk.Expander(label="_Advanced", use_underline=True, child=inside)

        def reveal(*_: object) -> None:
            """A setting remembered from last time must not work unseen."""
            if any(
                self._config.get_property(host.argument_name(each)) != each["default"] for each in parameters
            ):
                expander.set_expanded(True)

        reveal()
        for parameter in parameters:
            self._config.connect(f"notify::{host.argument_name(parameter)}", reveal)
        return expander

    def _with_key(self, label: str) -> str:
        for index, letter in enumerate(label.lower()):
            if letter.isalpha() and letter not in self._taken_keys:
                self._taken_keys.add(letter)
                return f"{label[:index]}_{label[index:]}"
        return label

    def control(self, parameter: dict[str, Any]) -> Gtk.Widget:
        name = host.argument_name(parameter)
        widget: Gtk.Widget
        if parameter["choices"]:
            widget = self.labelled(parameter["label"], self._choice(name, parameter["choices"]))
        elif isinstance(parameter["default"], bool):
            widget = GimpUi.prop_check_button_new(self._config, name, self._with_key(parameter["label"]))
        else:
            widget = self._slider(name, parameter)
        widget.set_tooltip_text(parameter["help"])
        return widget

    def _choice(self, name: str, choices: list[list[Any]]) -> Gtk.Widget:
        values = {str(value): value for value, _ in choices}
        box = Gtk.ComboBoxText()
        for value, label in choices:
            box.append(str(value), label)

        def show_setting(*_: object) -> None:
            box.set_active_id(str(self._config.get_property(name)))

        show_setting()
        self._config.connect(f"notify::{name}", show_setting)
        box.connect("changed", lambda _: self._config.set_property(name, values[box.get_active_id()]))
        return box

    def _slider(self, name: str, parameter: dict[str, Any]) -> Gtk.Widget:
        low, high = parameter["slider"] or (parameter["minimum"], parameter["maximum"])
        if isinstance(parameter["default"], int):
            step, digits = 1.0, 0
        else:
            step, digits = (1.0, 1) if high - low > 20 else (0.05, 2)
        slider = GimpUi.prop_spin_scale_new(self._config, name, step, step * 5, digits)
        slider.set_label(self._with_key(parameter["label"]))
        slider.set_scale_limits(low, high)
        if parameter["slider"] and low == 0:
            slider.set_gamma(2)  # Sizes are mostly small.
        return slider


def paragraph(text: str = "") -> Gtk.Label:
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


def icon_button(icon: str, tooltip: str, on_click: Callable[[], None]) -> Gtk.Button:
    button = Gtk.Button.new_from_icon_name(icon, Gtk.IconSize.BUTTON)
    button.set_properties(tooltip_text=tooltip, relief=Gtk.ReliefStyle.NONE, focus_on_click=False)
    button.connect("clicked", lambda _: on_click())
    return button


def row(*widgets: Gtk.Widget, spacing: int = 6) -> Gtk.Box:
    box = Gtk.Box(spacing=spacing)
    for widget in widgets:
        box.add(widget)
    return box


def column(*widgets: Gtk.Widget, spacing: int = 6) -> Gtk.Box:
    box = row(*widgets, spacing=spacing)
    box.set_orientation(Gtk.Orientation.VERTICAL)
    return box
