"""Registers one GIMP procedure for each declared filter."""

import sys
from typing import Any

import gi

gi.require_versions({"Babl": "0.1", "Gegl": "0.4", "Gimp": "3.0"})

from gi.repository import Gegl, Gimp, Gio, GLib, GObject

from .. import host
from ..client import Failure, Worker
from . import live_filters
from .job import Job, localised

FLAGS = GObject.ParamFlags.READWRITE


def serve(filters: list[dict[str, Any]], worker: Worker | None) -> None:
    """Answer GIMP. There is a worker if GIMP has come to run a procedure, not to list them."""
    procedures = {host.procedure_name(declared): declared for declared in filters}

    class Unspeckle(Gimp.PlugIn):
        def do_query_procedures(self) -> list[str]:
            self.set_help_domain(host.HELP_ID, Gio.File.new_for_path(host.installed(host.HELP_FOLDER)))
            return list(procedures)

        def do_set_i18n(self, _name: str) -> bool:
            return False

        def do_create_procedure(self, name: str) -> Gimp.Procedure:
            declared = procedures[name]
            if worker:
                worker.prepare(declared["name"])
            procedure = Gimp.ImageProcedure.new(self, name, Gimp.PDBProcType.PLUGIN, _run, (declared, worker))
            _declare(procedure, declared)
            return procedure

    Gimp.main(Unspeckle.__gtype__, sys.argv)


def _declare(procedure: Gimp.Procedure, declared: dict[str, Any]) -> None:
    procedure.set_menu_label(declared["title"] + "...")
    procedure.add_menu_path(host.menu_path(declared))
    procedure.set_documentation(declared["purpose"], declared["purpose"], host.HELP_ID)
    procedure.set_attribution("Unspeckle", "Unspeckle", "")
    procedure.set_image_types("*")
    sensitivity = Gimp.ProcedureSensitivityMask.DRAWABLE | Gimp.ProcedureSensitivityMask.DRAWABLES
    if declared["name"] == host.SELECTION:
        sensitivity |= Gimp.ProcedureSensitivityMask.NO_DRAWABLES
    procedure.set_sensitivity_mask(sensitivity)
    for parameter in host.arguments(declared):
        _add_argument(procedure, parameter)
    if declared["name"] != host.SELECTION:
        _add_argument(procedure, live_filters.MERGE)
    for name in ("specks", "pixels"):
        procedure.add_int_return_value(name, name, f"How many {name} changed", 0, GLib.MAXINT, 0, FLAGS)
    procedure.add_string_return_value(
        "report", "report", "What was done, a line for each drawable", "", FLAGS
    )


def _add_argument(procedure: Gimp.Procedure, parameter: dict[str, Any]) -> None:
    names = host.argument_name(parameter), parameter["label"], parameter["help"]
    default = parameter["default"]
    if isinstance(default, bool):
        procedure.add_boolean_argument(*names, default, FLAGS)
    elif isinstance(default, str):
        choice = Gimp.Choice.new()
        for index, (value, label) in enumerate(parameter["choices"]):
            choice.add(value, index, label, "")
        procedure.add_choice_argument(*names, choice, default, FLAGS)
    elif isinstance(default, int):
        ends = [value for value, _ in parameter["choices"]] or [parameter["minimum"], parameter["maximum"]]
        procedure.add_int_argument(*names, min(ends), max(ends), default, FLAGS)
    else:
        procedure.add_double_argument(*names, parameter["minimum"], parameter["maximum"], default, FLAGS)


def _run(
    procedure: Gimp.Procedure,
    run_mode: Gimp.RunMode,
    image: Gimp.Image,
    chosen: list[Gimp.Drawable],
    config: Gimp.ProcedureConfig,
    context: tuple[dict[str, Any], Worker],
) -> Gimp.ValueArray:
    declared, worker = context
    Gegl.init(None)
    job = Job(declared, worker, image, chosen, config)
    try:
        if run_mode == Gimp.RunMode.INTERACTIVE:
            from .dialog import ask_user  # GTK takes longer to load than a batch call should.

            job.check_input()
            if not ask_user(procedure, job):
                return procedure.new_return_values(Gimp.PDBStatusType.CANCEL, None)
        summaries = job.run()
    except Failure as failure:
        return procedure.new_return_values(Gimp.PDBStatusType.EXECUTION_ERROR, GLib.Error(failure.args[0]))
    finally:
        worker.close()
    counts = [min(sum(summary[name] for summary in summaries), GLib.MAXINT) for name in ("specks", "pixels")]
    return Gimp.ValueArray.new_from_values(
        [
            GObject.Value(Gimp.PDBStatusType, Gimp.PDBStatusType.SUCCESS),
            *(GObject.Value(int, count) for count in counts),
            GObject.Value(str, "\n".join(localised(summary["report"]) for summary in summaries)),
        ]
    )
