"""One use of a filter: which drawables, and the steps from reading them to the undo step."""

import locale
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from gi.repository import Gimp

from .. import host
from ..client import Failure, Worker
from . import drawables, live_filters
from .repair_layers import add_repairs

Edit = Callable[[], None]


class Job:
    def __init__(
        self,
        declared: dict[str, Any],
        worker: Worker,
        image: Gimp.Image,
        chosen: Sequence[Gimp.Drawable],
        config: Gimp.ProcedureConfig,
    ) -> None:
        self.declared = declared
        self.worker = worker
        self.image = image
        self.config = config
        self._is_on_selection = declared["name"] == host.SELECTION
        self.targets = [image.get_selection()] if self._is_on_selection else list(chosen)

    @property
    def settings(self) -> dict[str, Any]:
        parameters = self.declared["parameters"]
        return {each["name"]: self.config.get_property(host.argument_name(each)) for each in parameters}

    @property
    def output(self) -> str:
        return "apply" if self._is_on_selection else str(self.config.get_property("output"))

    def output_of(self, target: Gimp.Drawable) -> str:
        """Live filters stay editable, unless the user chooses to merge them."""
        if self.output == "apply" and live_filters.are_on(target):
            return "merge" if self.config.get_property(host.argument_name(live_filters.MERGE)) else "layer"
        return self.output

    def check_input(self) -> None:
        """Raise Failure if there is nothing to filter, whatever the output."""
        if not self.image.is_valid():
            raise Failure("The image has been closed.")
        if self._is_on_selection and Gimp.Selection.is_empty(self.image):
            raise Failure(host.NO_SELECTION)
        if not self.targets:
            raise Failure("Select a layer or a channel first.")
        for target in self.targets:
            if not target.is_valid():
                raise Failure("The layer has been deleted.")
            drawables.check(target, "select")

    def check(self) -> None:
        self.check_input()
        for target in self.targets:
            drawables.check(target, self.output_of(target))

    def read_limit(self) -> tuple[tuple[int, int, str], Iterator[bytes]]:
        """The image's size and sample type, and the strips of any selection that limits the changes."""
        layout = self.image.get_width(), self.image.get_height(), drawables.sample(self.image.get_selection())
        return layout, iter(()) if self._is_on_selection else drawables.read_selection(self.image)

    def run(self) -> list[dict[str, Any]]:
        """Filter every target and return their summaries.

        Cancel ends this process on the spot, so the image is not touched until the progress bar has gone.
        """
        self.check()
        Gimp.progress_init(self.declared["title"])
        self.worker.on_wait = Gimp.progress_pulse
        layout, limit_strips = self.read_limit()
        limit = _with_progress(limit_strips)
        selection = self.image.get_selection()
        summaries: list[dict[str, Any]] = []
        edits: list[Edit] = []
        for target in self.targets:
            with live_filters.as_shown(target) as shown:
                strips = _with_progress(drawables.read(shown))
            # Only after the reading, as the first question has to wait for the worker's start-up.
            if not summaries:
                self.worker.set_selection(*layout, limit)
            self.worker.load(drawables.describe(target), strips, target.get_id())
            del strips
            output = self.output_of(target)
            summary, pixels = self.worker.apply(
                self.declared["name"], self.settings, "apply" if output == "merge" else output
            )
            summaries.append(summary)
            if summary["pixels"] and output != "select":
                edits.append(_prepare_edit(target, output, summary, pixels))
        self.worker.close()
        # An empty selection would mean "everything" to the next filter, so then the old one stays.
        if self.output == "select" and any(summary["pixels"] for summary in summaries):
            edits.append(_prepare_edit(selection, "apply", {}, pixels))
        elif edits and limit and selection not in self.targets:
            edits.append(_prepare_edit(selection, "apply", {}, b"".join(limit)))
        self.check()  # The image stays editable meanwhile.
        Gimp.progress_end()
        if edits:
            self._commit(edits)
        return summaries

    def _commit(self, edits: list[Edit]) -> None:
        self.image.undo_group_start()
        try:
            # The worker has applied the selection. To keep it, the last edit puts it back.
            if not Gimp.Selection.is_empty(self.image):
                Gimp.Selection.none(self.image)
            for edit in edits:
                edit()
        finally:
            self.image.undo_group_end()
        Gimp.displays_flush()


def localised(text: str) -> str:
    """The worker's text, with its numbers grouped as GIMP's own are."""
    return re.sub(r"\d{4,}", lambda digits: locale.format_string("%d", int(digits[0]), grouping=True), text)


def _prepare_edit(target: Any, output: str, summary: dict[str, Any], pixels: bytes) -> Edit:
    if output == "layer":
        return partial(add_repairs, target, summary["layers"], pixels)
    if output == "merge":
        return partial(live_filters.merge_and_replace, target, pixels)
    drawables.stage(target, pixels)
    return partial(drawables.commit, target)


def _with_progress(strips: Iterator[bytes]) -> list[bytes]:
    collected = []
    for strip in strips:
        collected.append(strip)
        if len(collected) % 8 == 0:
            Gimp.progress_pulse()
    return collected
