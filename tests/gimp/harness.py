"""Runs scripts in a real GIMP 3 that has the plug-in installed.

    gimp = Gimp(folder)
    gimp.run_script("print(Gimp.version())")

UNSPECKLE_TEST_SUITE picks the Debian release: trixie (GIMP 3.0, the default) or sid (3.2).
"""

import os
import pickle
import re
import subprocess
from pathlib import Path

from tests.gimp import chroot
from unspeckle.install.plugin import write_plugin

PACKAGES = ["gimp", "python3-gi", "gir1.2-gimp-3.0", "gir1.2-gtk-3.0", "fonts-dejavu-core"]
PYTHON = "python-fu-eval"


def as_module(script):
    """Batch code that runs `script` with globals of its own, and with the checkout on its path."""
    return f"import sys; sys.path.append({str(chroot.CHECKOUT)!r}); exec({script!r}, {{'Gimp': Gimp}})"


class Gimp:
    """A GIMP with a profile of its own. Outside the checkout, it sees only `folder` and `binds`."""

    def __init__(self, folder, *, binds=(), environment=None):
        self.root = chroot.build(os.environ.get("UNSPECKLE_TEST_SUITE", "trixie"), PACKAGES)
        self.folder = Path(folder).resolve()
        self.profile = self.folder / "profile"
        self.plugin = write_plugin(self.profile / "plug-ins", gimp_major=3)
        self._environment = environment or {}
        self._binds = [self.folder, *binds]
        self.version = re.search(
            r"\d+\.\d+\.\d+", chroot.run(self.root, ["gimp-console", "--version"]).stdout
        )[0]
        (self.profile / "gimprc").write_text(
            f'(config-version "{self.version}") (show-welcome-dialog no) (check-updates no)\n'
            "(color-profile-policy keep)\n"
        )

    def command(self, code, *, interpreter=PYTHON, display=None):
        """The command line that runs `code` in `folder`. With a `display`, GIMP has windows and stays."""
        environment = {"HOME": self.folder, "GIMP3_DIRECTORY": self.profile, "NO_AT_BRIDGE": 1}
        environment |= self._environment
        program, binds = ["gimp-console", "--no-interface", "--no-data", "--quit"], self._binds
        if display:
            program, binds = ["gimp", "--new-instance", "--no-splash"], [*binds, "/tmp/.X11-unix"]
            environment["DISPLAY"] = display
        arguments = [*program, "--batch-interpreter", interpreter, "--batch", code]
        return chroot.command(self.root, arguments, binds=binds, environment=environment, folder=self.folder)

    def run_batch(self, code, *, interpreter=PYTHON, timeout=900):
        """Run `code` as `gimp-console --batch` does and return what was printed. Raises if the code fails."""
        line = self.command(code, interpreter=interpreter)
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout)
        if done.returncode:
            raise RuntimeError(f"GIMP ended with status {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def run_script(self, script, *, timeout=900):
        """Like `run_batch`, for a Python script that may define functions and import tests.gimp.inside."""
        return self.run_batch(as_module(script), timeout=timeout)

    def call(self, function, *arguments):
        """Return what a function of tests.gimp.scenarios returns in GIMP. Arguments must be plain Python."""
        exchange = self.folder / "exchange.pickle"
        exchange.write_bytes(pickle.dumps(arguments))
        self.run_script(
            "import pathlib, pickle\n"
            "from tests.gimp import scenarios\n"
            f"exchange = pathlib.Path({str(exchange)!r})\n"
            f"exchange.write_bytes(pickle.dumps(scenarios.{function}(*pickle.loads(exchange.read_bytes()))))"
        )
        return pickle.loads(exchange.read_bytes())
