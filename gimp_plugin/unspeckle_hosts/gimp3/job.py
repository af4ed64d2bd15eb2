"""One use of a filter: which drawables, and the steps from reading them to the undo step."""

from collections.abc import Iterator, Sequence
from typing import Any

from gi.repository import Gimp

from .. import host
from ..client import Failure, Worker
from . import drawables


class Job:
    def __init__(
        self, declared: dict[str, Any], worker: Worker, image: Gimp.Image, chosen: Sequence[Gimp.Drawable]
    ) -> None:
        self.declared = declared
        self.worker = worker
        self.image = image
        self._is_on_selection = declared["name"] == host.SELECTION
        self.targets = [image.get_selection()] if self._is_on_selection else list(chosen)

    def check(self) -> None:
        if not self.image.is_valid():
            raise Failure("The image has been closed.")
        if not self._is_on_selection:
            drawables.check(self.targets)
        elif Gimp.Selection.is_empty(self.image):
            raise Failure(host.NO_SELECTION)

    def canvas(self) -> tuple[int, int, str]:
        return self.image.get_width(), self.image.get_height(), drawables.sample(self.image.get_selection())

    def read_limit(self) -> Iterator[bytes]:
        """The strips of the selection that limits the changes, if there is one."""
        return iter(()) if self._is_on_selection else drawables.read_selection(self.image)

    def settings(self, config: Gimp.ProcedureConfig) -> dict[str, Any]:
        parameters = self.declared["parameters"]
        return {each["name"]: config.get_property(host.argument_name(each)) for each in parameters}

    def run(self, config: Gimp.ProcedureConfig) -> list[dict[str, Any]]:
        """Filter every target and return their summaries.

        Cancel ends this process on the spot, so the image is not touched until the progress bar has gone.
        """
        selecting = not self._is_on_selection and config.get_property("output") == "select"
        ask = self.worker.select if selecting else self.worker.apply
        selection = self.image.get_selection()
        summaries = []
        staged: list[Gimp.Drawable] = []
        Gimp.progress_init(self.declared["title"])
        self.worker.on_wait = Gimp.progress_pulse
        try:
            limit = _with_progress(self.read_limit())
            # All reading comes before the first question, which has to wait for the worker's start-up.
            strips = _with_progress(drawables.read(self.targets[0]))
            picture = drawables.describe(self.targets[0])
            self.worker.set_canvas(*self.canvas(), limit)
            for index, target in enumerate(self.targets):
                if index:
                    picture, strips = drawables.describe(target), _with_progress(drawables.read(target))
                self.worker.load(picture, strips)
                summary, pixels = ask(self.declared["name"], self.settings(config))
                summaries.append(summary)
                if pixels and not selecting:
                    staged.append(target)
                    drawables.stage(target, pixels)
            self.worker.close()
            # An empty selection would mean "everything" to the next filter, so then the old one stays.
            if selecting and any(summary["pixels"] for summary in summaries):
                staged.append(selection)
                drawables.stage(selection, pixels)
            elif staged and limit and selection not in staged:
                staged.append(selection)
                drawables.stage(selection, b"".join(limit))
            self.check()
            Gimp.progress_end()
            if staged:
                drawables.commit(self.image, staged)
        finally:
            for drawable in staged:
                drawable.free_shadow()
        return summaries


def _with_progress(strips: Iterator[bytes]) -> list[bytes]:
    collected = []
    for strip in strips:
        collected.append(strip)
        if len(collected) % 8 == 0:
            Gimp.progress_pulse()
    return collected
