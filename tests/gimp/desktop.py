"""GIMP with its windows, on a virtual screen, worked by keyboard and mouse."""

import os
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Listener
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from tests.gimp import chroot, processes
from tests.gimp.harness import as_module
from tests.gimp.processes import wait_for

MAIN_WINDOW = "Untitled.* GIMP$"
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
def open_screen(folder, size="1366x768"):
    """Yield a new X display with a window manager, and a function to start programs that end with it."""
    chroot.require_programs(Xvfb="xvfb", openbox="openbox", xdotool="xdotool")
    Path("/tmp/.X11-unix").mkdir(exist_ok=True)
    with ExitStack() as stack:
        log = stack.enter_context((folder / "desktop.log").open("w"))

        def start(arguments, **options):
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options}
            process = stack.enter_context(subprocess.Popen(arguments, start_new_session=True, **options))
            stack.callback(os.killpg, process.pid, signal.SIGTERM)
            return process

        screen = start(["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24"], stdout=subprocess.PIPE)
        display = f":{int(screen.stdout.readline())}"
        start(["openbox"], env={**os.environ, "DISPLAY": display, "HOME": str(folder)})
        yield display, start


@contextmanager
def open_desktop(gimp, **screen):
    with open_screen(gimp.folder, **screen) as (display, start), ExitStack() as stack:
        listener = stack.enter_context(Listener(str(gimp.folder / "desktop.socket")))
        listener._listener._socket.settimeout(300)
        start(gimp.command(as_module(SERVER), display=display))
        yield Desktop(display, stack.enter_context(listener.accept()), gimp)


class Desktop:
    def __init__(self, display, connection=None, gimp=None):
        self._display, self._connection, self.gimp = display, connection, gimp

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

    def drag(self, start, end, button=1):
        self.xdotool(
            "mousemove", *start, "mousedown", button, "mousemove", *end, "sleep", 0.2, "mouseup", button
        )

    def find(self, title):
        """The id of a window whose title matches, or None."""
        return next(iter(self.xdotool("search", "--onlyvisible", "--name", title).split()), None)

    def focus(self, title):
        window = wait_for(lambda: self.find(title), f"the window {title}")
        self.xdotool("windowactivate", "--sync", window)
        return window

    def bounds(self, window):
        """The left, top, right and bottom of a window's inside."""
        # xdotool's own figures count the title bar twice, so ask where the pointer lands.
        size = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", window).split())
        corner = self.xdotool("mousemove", "--window", window, 0, 0, "getmouselocation").split()
        left, top = (int(part[2:]) for part in corner[:2])
        return left, top, left + int(size["WIDTH"]), top + int(size["HEIGHT"])

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self._display))

    def locate(self, picture):
        """Where the screen shows exactly this grey or RGB picture, as (x, y), or None."""
        screen, picture = self.screen(), np.atleast_3d(picture)
        height, width = picture.shape[:2]
        places = np.argwhere(np.ones((screen.shape[0] - height + 1, screen.shape[1] - width + 1), bool))
        # Pixels on the picture's edges rule out nearly every place before whole windows are compared.
        edges = np.argwhere(np.diff(picture[..., 0]))
        for y, x in edges[:: len(edges) // 20 + 1]:
            for column in (x, x + 1):
                places = places[screen[places[:, 0] + y, places[:, 1] + column, 0] == picture[y, column, 0]]
        return next(
            ((x, y) for y, x in places if (screen[y : y + height, x : x + width] == picture).all()), None
        )

    def wait_to_see(self, pixels, scale=1):
        """Where the screen shows this picture, enlarged, once it does."""
        enlarged = pixels.repeat(scale, axis=0).repeat(scale, axis=1)
        return np.array(wait_for(lambda: self.locate(enlarged), "the preview", 60))

    def wait_for_pixels(self, drawable, pixels):
        wait_for(
            lambda: self.run(f"answer = read({drawable})") == pixels.tobytes(), f"{drawable}'s pixels", 60
        )

    def wait_for_the_end(self):
        for program in (processes.PLUG_IN, processes.WORKER):
            wait_for(
                lambda program=program: not processes.find(self.gimp.profile, program), f"{program} to end"
            )

    def undo(self):
        self.focus(MAIN_WINDOW)
        self.press("ctrl+z")

    def show(self, pixels):
        """Open 8-bit grey, RGB or RGBA pixels in place of the last image. `run` knows `image` and `layer`."""
        self.run(
            "last = globals().get('display')\n"
            "image = new_image(width, height, base)\n"
            "layer = add_layer(image, pixels, alpha=alpha)\n"
            "display = Gimp.Display.new(image)\n"
            "last and last.delete()\n"
            "image.clean_all()\n"
            "Gimp.displays_flush()",
            width=pixels.shape[1],
            height=pixels.shape[0],
            base="GRAY" if pixels.ndim == 2 else "RGB",
            alpha=pixels.shape[2:] == (4,),
            pixels=pixels.tobytes(),
        )

    def open_dialog(self, title):
        """Find a filter among the menus' entries by typing its title, and return its dialog."""
        self.focus(MAIN_WINDOW)
        self.press("slash")
        self.focus("^Search Actions$")
        self.xdotool("type", title)
        time.sleep(1)  # The search runs when GIMP is idle.
        self.press("Return")
        return self.focus(f"^{title}$")

    def settle(self, window=None):
        """Wait until a window, or the screen, has stopped changing but for a blinking cursor."""
        left, top, right, bottom = self.bounds(window) if window else (None,) * 4

        def is_still():
            earlier = self.screen()
            time.sleep(0.7)
            return np.count_nonzero((self.screen() != earlier)[top:bottom, left:right].any(axis=2)) < 40

        wait_for(is_still, "the screen to settle", 60)
