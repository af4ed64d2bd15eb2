"""GIMP with its windows, on a virtual screen, worked by keyboard and mouse."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Listener
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from tests.gimp import chroot
from tests.gimp.processes import wait_for

# Runs in GIMP beside its windows, so that a test can set up images and look at them.
SERVER = """
from multiprocessing.connection import Client
from tests.gimp import inside

with Client("desktop.socket") as connection:
    names = dict(vars(inside))
    while True:
        code, values = connection.recv()
        names.update(values, answer=None)
        try:
            exec(code, names)
        except Exception as error:
            names["answer"] = RuntimeError(repr(error))
        connection.send(names["answer"])
"""


@contextmanager
def open_desktop(gimp):
    chroot.require_programs(Xvfb="xvfb", openbox="openbox", xdotool="xdotool")
    Path("/tmp/.X11-unix").mkdir(exist_ok=True)
    with ExitStack() as stack:
        log = stack.enter_context((gimp.folder / "desktop.log").open("w"))

        def start(arguments, **options):
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options}
            process = stack.enter_context(subprocess.Popen(arguments, start_new_session=True, **options))
            stack.callback(os.killpg, process.pid, signal.SIGTERM)
            return process

        screen = start(["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"], stdout=subprocess.PIPE)
        display = f":{int(screen.stdout.readline())}"
        start(["openbox"], env={**os.environ, "DISPLAY": display, "HOME": str(gimp.folder)})
        listener = stack.enter_context(Listener(str(gimp.folder / "desktop.socket")))
        listener._listener._socket.settimeout(300)
        start(gimp.command(SERVER, display=display))
        yield Desktop(display, stack.enter_context(listener.accept()))


class Desktop:
    def __init__(self, display, connection):
        self._display, self._connection = display, connection

    def run(self, code, **values):
        """Run `code` in GIMP, with `values` and the names of tests.gimp.inside. Return its `answer`."""
        self._connection.send((code, values))
        if not self._connection.poll(120):
            raise TimeoutError("GIMP does not answer")
        if isinstance(answer := self._connection.recv(), Exception):
            raise answer
        return answer

    def xdotool(self, *arguments):
        environment = {**os.environ, "DISPLAY": self._display}
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60).stdout

    def press(self, *keys):
        self.xdotool("key", "--delay", 150, *keys)

    def find(self, title):
        """The id of a window whose title matches, or None."""
        return next(iter(self.xdotool("search", "--onlyvisible", "--name", title).split()), None)

    def focus(self, title):
        window = wait_for(lambda: self.find(title), f"the window {title}")
        self.xdotool("windowactivate", "--sync", window)
        return window

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self._display))
