"""Talks to the worker for the dialog, without ever holding the dialog up."""

import threading
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, NamedTuple, Protocol

from gi.repository import Gimp, GLib

from ..client import Failure
from . import drawables, live_filters
from .job import Job


class Wish(NamedTuple):
    settings: dict[str, Any]
    view: str
    scale: float
    window: list[int]


class Screen(Protocol):
    def show_frame(self, wish: Wish, summary: dict[str, Any], rgba: bytes) -> None: ...
    def show_point(self, point: list[float], is_speck: bool) -> None: ...
    def show_failure(self, message: str) -> None: ...
    def show_busy(self, is_busy: bool) -> None: ...


# Asks the worker something, and returns what to do with the answer in the main loop.
Errand = Callable[[], Callable[[], None] | None]


class Previewer:
    """Asks one question at a time, on a thread. The user's actions all go, in order; of frames, the latest.

    Only that thread's call to the worker is outside the main loop, since libgimp and GTK allow no other.
    """

    def __init__(self, job: Job, screen: Screen) -> None:
        self._job, self._screen = job, screen
        self._reader: Generator[bool, None, None] | None = None
        self._errands: deque[Errand] = deque()
        self._wish: Wish | None = None
        self._asked: Wish | None = None
        self._thread: threading.Thread | None = None
        self._is_stopped = False

    def load(self, drawable: Gimp.Drawable) -> None:
        """Read the drawable and the selection, a strip each time the dialog is idle."""
        if self._reader is None:
            GLib.idle_add(self._read_a_strip)
        self._reader = self._read(drawable, len(self._errands))
        self._screen.show_busy(True)

    def act(self, action: str, **details: object) -> None:
        """Pass on what the user did: see `Worker.act`."""
        self._errands.append(partial(self._act, self._job.settings, action, details))
        self._ask()

    def want(self, wish: Wish) -> None:
        self._wish = wish
        self._ask()

    def stop(self) -> None:
        self._is_stopped = True

    def finish(self) -> None:
        """Return once the worker has heard of all the user's actions, and is free for other questions."""
        while self._thread and self._thread.is_alive():
            self._thread.join(0.1)
            Gimp.progress_pulse()
        self._job.worker.on_wait = Gimp.progress_pulse
        if self._errands:
            for _ in self._reader or ():
                Gimp.progress_pulse()
            for errand in self._errands:
                errand()

    def close(self) -> None:
        """Give up any reading, so that a copy made for it is deleted."""
        if self._reader:
            self._reader.close()

    def _read(self, drawable: Gimp.Drawable, place: int) -> Generator[bool, None, None]:
        job = self._job
        job.check_input()
        picture, identity = drawables.describe(drawable), drawable.get_id()
        layout, limit_strips = job.read_limit()
        limit: list[bytes] = []
        strips: list[bytes] = []
        with live_filters.as_shown(drawable) as shown:
            for collected, source in ((limit, limit_strips), (strips, drawables.read(shown))):
                for strip in source:
                    collected.append(strip)
                    yield True

        def upload() -> None:
            job.worker.set_selection(*layout, limit)
            job.worker.load(picture, strips, identity)

        # What the user did while it was being read was done to this drawable.
        self._errands.insert(place, upload)

    def _read_a_strip(self) -> bool:
        if self._is_stopped:
            return False
        try:
            if self._reader and next(self._reader, False):
                return True
        except Failure as failure:
            self._wish = None
            self._errands.clear()
            self._screen.show_failure(failure.args[0])
        self._reader = None
        self._ask()
        return False

    def _ask(self) -> None:
        if self._is_stopped or self._thread or self._reader:
            return
        if self._errands:
            self._asked = None
            self._start(self._errands.popleft())
        elif self._wish and self._wish != self._asked:
            self._asked = self._wish
            self._start(partial(self._fetch, self._wish))
        self._screen.show_busy(self._thread is not None)

    def _start(self, errand: Errand) -> None:
        def run() -> None:
            try:
                reaction = errand()
            except Failure as failure:
                reaction = partial(self._screen.show_failure, failure.args[0])
            GLib.idle_add(self._deliver, reaction)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def _act(
        self, settings: dict[str, Any], action: str, details: dict[str, Any]
    ) -> Callable[[], None] | None:
        point = self._job.worker.act(self._job.declared["name"], settings, action, **details).get("look_at")
        return partial(self._screen.show_point, point, action != "open") if point else None

    def _fetch(self, wish: Wish) -> Callable[[], None]:
        return partial(
            self._screen.show_frame, wish, *self._job.worker.preview(self._job.declared["name"], *wish)
        )

    def _deliver(self, reaction: Callable[[], None] | None) -> bool:
        if reaction and not self._is_stopped:
            reaction()
        self._thread = None
        self._ask()
        return False
