"""Windows x64: Python for Windows under Wine 10, in a Debian chroot."""

import subprocess
from pathlib import Path

from tests.gimp import chroot
from tests.platforms import mirror, pythons
from tests.platforms.pythons import WINDOWS

FOLDER = chroot.CACHE / "wine"
TESTS = [
    "tests/platforms",
    "tests/gimp/test_worker_process.py",
    "tests/install/test_plugin.py",
    "tests/cli/test_shells.py",
    "tests/files/test_attributes.py",
]
TESTS_FROM_OUTSIDE = ["tests/platforms/outside_wine.py"]
SETTINGS = {
    "HOME": FOLDER,
    "WINEPREFIX": FOLDER / "prefix",
    "WINEDEBUG": "-all",
    "XDG_RUNTIME_DIR": "/tmp",
    # Wine's own C runtime fails when NumPy loads. Microsoft's lies beside python.exe.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
}


def set_up():
    pythons.made_once(FOLDER / "prefix", lambda _: wine("wineboot", "--init").check_returncode())
    return pythons.python_for_tests(WINDOWS, FOLDER)[1]


def run_python(arguments, variables):
    variables = {
        **variables,
        # Too old to build on, like the Python in many a GIMP.
        "UNSPECKLE_TEST_OLD_PYTHON": pythons.bare_python(WINDOWS, "3.10"),
        **mirror.settings(WINDOWS),
        "PIP_FIND_LINKS": pythons.wheels(WINDOWS),
    }
    on_drive = {name: "Z:" + str(Path(path)).replace("/", "\\") for name, path in variables.items()}
    return wine(python(), *arguments, variables=on_drive).returncode


def python():
    return pythons.python_for_tests(WINDOWS, FOLDER)[0] / "python.exe"


def wine(*arguments, variables=None, **options):
    # Wine needs a pipe for output. Its server is ended so that nothing outlives the mounts.
    script = (
        'wine "$@" 2>&1 </dev/null | cat; status=${PIPESTATUS[0]}; wineserver -k; wineserver -w; exit $status'
    )
    command = chroot.command(
        chroot.build("trixie", ["wine", "wine64"]),
        ["bash", "-c", script, "bash", *arguments],
        binds=[chroot.CACHE],
        environment={**SETTINGS, **(variables or {})},
        folder=chroot.CHECKOUT,
    )
    return subprocess.run(command, **options)
