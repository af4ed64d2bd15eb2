"""Runs the plug-in on arrays in real GIMP 2.10. `inside.py` is the other half."""

import base64
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.gimp import chroot
from tests.gimp2.chroot import PATH
from unspeckle.install.plugin import describe_filters
from unspeckle_hosts.host import arguments

INSIDE = Path(__file__).with_name("inside.py")
PRECISIONS = {"u1": "U8", "u2": "U16", "u4": "U32", "f2": "HALF", "f4": "FLOAT", "f8": "DOUBLE"}


class Case(NamedTuple):
    """A picture to build in GIMP, and one call of a filter on it."""

    pixels: np.ndarray
    filter: str = "despeckle"
    settings: dict | None = None
    output: str = "apply"
    linear: bool = False
    palette: np.ndarray | None = None
    # As large as the image, which is otherwise as large as `pixels`.
    selection: np.ndarray | None = None
    offsets: tuple[int, int] = (0, 0)
    # The name of a function in inside.py that turns the layer into the drawable to filter.
    arrange: str = "layer"


class Outcome(NamedTuple):
    pixels: np.ndarray
    selection: np.ndarray
    failed: bool
    messages: str
    # What else the filter must leave alone, before and after.
    surroundings: list
    dirty: bool
    # What the whole image shows.
    shown: str


class Gimp2(NamedTuple):
    root: Path
    home: Path
    binds: list[Path]

    def command(self, program, function, argument, binds=(), **variables):
        """The command line that starts GIMP, calls a function of inside.py and quits."""
        (self.home / "exchange.json").write_text(json.dumps([argument]))
        script = f"import imp; imp.load_source('inside', {str(INSIDE)!r}).main({function!r})"
        batch = ["--batch-interpreter", "python-fu-eval", "-b", script, "-b", "pdb.gimp_quit(1)"]
        variables |= {**PATH, "HOME": self.home, "GIMP2_DIRECTORY": "profile", "PYTHONDONTWRITEBYTECODE": 1}
        return chroot.command(
            self.root,
            ["timeout", "--foreground", "900", program, "--new-instance", "--no-data", *batch],
            binds=[*self.binds, *binds],
            environment=variables,
        )

    def call(self, function, argument):
        """Call a function of inside.py in a new GIMP. Return its result and all that GIMP printed."""
        finished = subprocess.run(
            self.command("gimp-console", function, argument),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        answer = json.loads((self.home / "exchange.json").read_text())
        assert isinstance(answer, dict), finished.stdout
        return answer["result"], finished.stdout

    def run(self, cases):
        """Run named cases in one GIMP, which is slow to start, and return their outcomes by name."""
        results, log = self.call("run_cases", [encode(case) for case in cases.values()])
        logs = log.split("NEXT CASE\n")[1:]
        return {
            name: _decode(case, result, printed)
            for (name, case), result, printed in zip(cases.items(), results, logs, strict=True)
        }


def encode(case):
    def text(array):
        return None if array is None else base64.b64encode(array.tobytes()).decode()

    values = []
    (declared,) = (each for each in describe_filters() if each["name"] == case.filter)
    for parameter in arguments(declared):
        value = {"output": case.output, **(case.settings or {})}.get(parameter["name"], parameter["default"])
        values.append(str(value) if parameter["choices"] else value)
    return {
        "procedure": f"plug-in-unspeckle-{case.filter}",
        "values": values,
        "shape": np.atleast_3d(case.pixels).shape,
        "canvas": _canvas(case),
        "precision": f"{PRECISIONS[case.pixels.dtype.str[1:]]}_{'LINEAR' if case.linear else 'GAMMA'}",
        "offsets": case.offsets,
        "arrange": case.arrange,
        **{name: text(getattr(case, name)) for name in ("pixels", "palette", "selection")},
    }


def _decode(case, result, printed):
    def array(name):
        return np.frombuffer(base64.b64decode(result[name]), case.pixels.dtype)

    pixels = array("pixels")
    return Outcome(
        pixels.reshape(case.pixels.shape) if pixels.size == case.pixels.size else pixels,
        array("selection").reshape(_canvas(case)),
        result["failed"],
        # The console shows GIMP's message boxes as warnings.
        " ".join(line for line in printed.splitlines() if "-Warning: " in line),
        result["surroundings"],
        result["dirty"],
        result["shown"],
    )


def _canvas(case):
    return case.pixels.shape[:2] if case.selection is None else case.selection.shape
