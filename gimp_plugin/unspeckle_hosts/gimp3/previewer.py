"""Gets preview frames from the worker without ever holding up the dialog."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gi.repository import Gimp, GLib

from ..client import Failure
from . import drawables
from .job import Job
from .viewport import Frame


class Wish(NamedTuple):
    settings: dict[str, Any]
    view: str
    zoom: int
    window: list[int]


class Previewer:
    """Asks one question at a time, on a thread, and always the latest: those in between are dropped.

    Only that thread's call to the worker is outside the main loop, since libgimp and GTK allow no other.
    """

    def __init__(
        self,
        job: Job,
        on_frame: Callable[[Frame, dict[str, Any]], None],
        on_failure: Callable[[str], None],
        on_busy: Callable[[bool], None],
    ) -> None:
        self._job = job
        self._on_frame, self._on_failure, self._on_busy = on_frame, on_failure, on_busy
        self._reader: Iterator[bool] | None = None
        self._upload: Callable[[], None] | None = None
        self._wish: Wish | None = None
        self._asked: Wish | None = None
        self._thread: threading.Thread | None = None
        self._is_stopped = False

    def load(self, drawable: Gimp.Drawable) -> None:
        """Read the drawable and the selection, a strip each time the dialog is idle."""
        if self._reader is None:
            GLib.idle_add(self._read_a_strip)
        self._reader = self._read(drawable)

    def want(self, wish: Wish) -> None:
        self._wish = wish
        self._ask()

    def stop(self) -> None:
        self._is_stopped = True

    def wait(self) -> None:
        """Return once the worker is free for other questions."""
        while self._thread and self._thread.is_alive():
            self._thread.join(0.1)
            Gimp.progress_pulse()

    def _read(self, drawable: Gimp.Drawable) -> Iterator[bool]:
        job = self._job
        job.check()
        canvas, picture = job.canvas(), drawables.describe(drawable)
        limit: list[bytes] = []
        strips: list[bytes] = []
        for collected, source in ((limit, job.read_limit()), (strips, drawables.read(drawable))):
            for strip in source:
                collected.append(strip)
                yield True

        def upload() -> None:
            job.worker.set_canvas(*canvas, limit)
            job.worker.load(picture, strips)

        self._upload, self._asked = upload, None

    def _read_a_strip(self) -> bool:
        try:
            if self._reader and not self._is_stopped and next(self._reader, False):
                return True
        except Failure as failure:
            self._wish = None
            self._on_failure(failure.args[0])
        self._reader = None
        self._ask()
        return False

    def _ask(self) -> None:
        if self._is_stopped or self._thread or self._reader:
            return
        if self._wish and self._wish != self._asked:
            self._thread = threading.Thread(target=self._fetch, args=(self._upload, self._wish), daemon=True)
            self._upload, self._asked = None, self._wish
            self._thread.start()
        self._on_busy(self._thread is not None)

    def _fetch(self, upload: Callable[[], None] | None, wish: Wish) -> None:
        try:
            if upload:
                upload()
            summary, rgba = self._job.worker.preview(self._job.declared["name"], *wish)
        except Failure as failure:
            GLib.idle_add(self._deliver, self._on_failure, failure.args[0])
        else:
            GLib.idle_add(self._deliver, self._on_frame, Frame(wish.window[2], wish.window[3], rgba), summary)

    def _deliver(self, receiver: Callable[..., None], *answer: object) -> bool:
        self._thread = None
        if not self._is_stopped:
            self._ask()
            receiver(*answer)
        return False
