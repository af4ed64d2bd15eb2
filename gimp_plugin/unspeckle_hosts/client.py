"""Starts the worker and asks it things. Runs on Python 2.7 and 3."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

from . import wire

MYPY = False
if MYPY:
    from collections.abc import Callable, Iterator, Sequence
    from typing import IO, Any

    Reply = tuple[dict[str, Any], bytes]

CREATE_NO_WINDOW = 0x08000000
MAX_WINDOWS_PATH = 32768
# Bundled GIMPs point these at their own Python and libraries.
FOREIGN_VARIABLES = ("PYTHON", "LD_", "DYLD_")
CURE = 'run "unspeckle gimp doctor" in a terminal, or install Unspeckle again.'


class Failure(Exception):
    """Something that stops a filter. `args[0]` is a message for the user."""


class Worker(object):
    """The process that does all arithmetic on pixels. It keeps one selection and one picture.

    Creating it returns at once and never fails; its requests raise Failure. While one waits for
    an answer it calls `on_wait` ten times a second, and after `timeout` seconds it ends the worker.
    `launcher` is a command that runs the one after it, such as in a sandbox.
    """

    def __init__(self, python, timeout=float("inf"), launcher=()):
        # type: (str, float, Sequence[str]) -> None
        self._timeout = timeout
        self.on_wait = lambda: None  # type: Callable[[], object]
        self._turn = threading.Lock()
        self._last_words = b""
        self._failure = None  # type: str | None
        try:
            self._process = _start(python, launcher)
        except OSError as error:
            self._failure = "Unspeckle's Python, %s, cannot be started (%s). To mend that, %s" % (
                python,
                error.strerror,
                CURE,
            )
            return
        self._requests, self._replies, errors = _pipes(self._process)
        self._listener = _in_background(lambda: self._listen(errors))

    def prepare(self, filter_name):
        # type: (str) -> None
        """Have a filter loaded while the host reads pixels. Neither waits nor fails."""
        try:
            self._exchange({"request": "prepare", "filter": filter_name}, (), answered=False)
        except Failure:
            return  # The next request raises it again.

    def set_selection(self, width, height, sample, strips=()):
        # type: (int, int, str, Sequence[bytes]) -> None
        """Give the image's size and its selection, in strips; none if nothing is selected."""
        self._ask({"request": "selection", "width": width, "height": height, "sample": sample}, strips)

    def load(self, picture, strips, identity=0):
        # type: (dict[str, Any], Sequence[bytes], int) -> None
        """Give a drawable's pixels, and its description as made by `host.describe_picture`.

        What the user chose in a review is kept for each `identity`.
        """
        self._ask(dict(picture, request="load", identity=identity), strips)

    def apply(self, filter_name, settings, output="apply"):
        # type: (str, dict[str, Any], str) -> Reply
        """Return {"specks", "pixels", "report"} and, by the output:

        apply: all the picture's new pixels; none if none changed.
        select: a selection of what would change, in every picture since `set_selection`.
        layer: layers like the picture, with alpha, end to end. "layers" says of each, from the lowest,
        whether it is to "erase" or to "paint".
        """
        return self._ask({"request": output, "filter": filter_name, "settings": settings})

    def preview(self, filter_name, settings, view, scale, window):
        # type: (str, dict[str, Any], str, float, Sequence[int]) -> Reply
        """Return the dialog's texts, and 8-bit RGBA of the "result", the "original" or the "changes".

        `window` is x, y, width and height in the scaled picture, and may reach beyond it.
        """
        request = {"request": "preview", "filter": filter_name, "settings": settings}
        return self._ask(dict(request, view=view, scale=scale, window=list(window)))

    def act(self, filter_name, settings, action, **details):
        # type: (str, dict[str, Any], str, **Any) -> dict[str, Any]
        """Pass on what the user did. The reply may have a point of the picture to "look_at".

        "open" suits every filter. The review of specks takes "click" (point, and the zoom that it was
        seen at), "drag" (corners, remove), "step" (by), "flip" and "undo".
        """
        return self._ask(dict(details, request=action, filter=filter_name, settings=settings))[0]

    def close(self):
        # type: () -> None
        """End the worker, whatever it is doing, without waiting for it."""
        if hasattr(self, "_process") and self._process.poll() is None:
            self._process.kill()

    def _ask(self, request, parts=()):
        # type: (dict[str, Any], Sequence[bytes]) -> Reply
        outcome = []  # type: list[Reply | Exception]

        def exchange():
            # type: () -> None
            try:
                outcome.append(self._exchange(request, parts))
            except Exception as error:
                outcome.append(error)

        thread = _in_background(exchange)
        deadline = time.time() + self._timeout
        thread.join(0.1)
        while not outcome:
            if time.time() > deadline:
                self.close()
                raise Failure("Unspeckle's worker gave no answer within %g seconds." % self._timeout)
            self.on_wait()
            thread.join(0.1)
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    def _exchange(self, request, parts, answered=True):
        # type: (dict[str, Any], Sequence[bytes], bool) -> Reply
        with self._turn:
            if self._failure:
                raise Failure(self._failure)
            try:
                wire.write_message(self._requests, request, *parts)
                reply, payload = wire.read_message(self._replies) if answered else ({}, b"")
            except (EnvironmentError, EOFError, wire.WireError):
                self._failure = self._explain_end()
                raise Failure(self._failure)
        if "error" in reply:
            raise Failure(reply["error"])
        return reply, payload

    def _listen(self, errors):
        # type: (IO[bytes]) -> None
        # Not through the file object, whose lock would be held when the interpreter exits.
        for words in iter(lambda: os.read(errors.fileno(), 4096), b""):
            self._last_words = (self._last_words + words)[-1000:]

    def _explain_end(self):
        # type: () -> str
        self._listener.join(1)
        self.close()
        lines = self._last_words.decode("utf-8", "replace").strip().splitlines()
        cause = lines[-1] if lines else "it was killed, or ran out of memory"
        return "Unspeckle's worker stopped (%s). The image is unchanged. Try again. If that fails, %s" % (
            cause,
            CURE,
        )


def _start(python, launcher):
    # type: (str, Sequence[str]) -> subprocess.Popen[bytes]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_VARIABLES)
    }
    # NumPy would start a thread for each core, for linear algebra that no filter uses.
    environment["OPENBLAS_NUM_THREADS"] = "1"
    windows = sys.platform == "win32"
    if windows:  # GIMP puts its own libraries first on the path.
        environment["PATH"] = os.path.join(environment["SYSTEMROOT"], "System32")
    # -I also keeps the working folder, which may hold the plug-in's unspeckle.py, off the path.
    command = [python, "-I", "-m", "unspeckle.worker.worker"]
    with _without_dll_folder():
        return subprocess.Popen(
            list(launcher) + command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=-1,
            env=environment,
            close_fds=not windows,  # Python 2 refuses it there.
            creationflags=CREATE_NO_WINDOW if windows else 0,
        )


@contextmanager
def _without_dll_folder():
    # type: () -> Iterator[None]
    """On Windows a new process inherits the folder in which GIMP has its DLLs looked for."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        folder = ctypes.create_unicode_buffer(MAX_WINDOWS_PATH)
        was_set = kernel.GetDllDirectoryW(len(folder), folder)
        kernel.SetDllDirectoryW(None)
        try:
            yield
        finally:
            if was_set:  # The host has yet to load GIMP's libraries.
                kernel.SetDllDirectoryW(folder)
    else:
        yield


def _pipes(process):
    # type: (subprocess.Popen[bytes]) -> tuple[IO[bytes], IO[bytes], IO[bytes]]
    assert process.stdin is not None
    assert process.stdout is not None
    assert process.stderr is not None
    return process.stdin, process.stdout, process.stderr


def _in_background(work):
    # type: (Callable[[], None]) -> threading.Thread
    thread = threading.Thread(target=work)
    thread.daemon = True
    thread.start()
    return thread
