"""Linux on 64-bit ARM: Python for it under qemu-user."""

import os
import shlex
import subprocess

from tests.gimp import chroot
from tests.platforms import pythons

FOLDER = chroot.CACHE / "arm"
TESTS = ["tests/platforms/test_same_pixels.py"]
TESTS_FROM_OUTSIDE = []


def set_up():
    chroot.require_programs(**{"qemu-aarch64-static": "qemu-user-static"})
    return _python()[1]


def run_python(arguments, variables):
    folder = _python()[0]
    # Python takes this script for sys.executable, so the Pythons that it starts are emulated too.
    launcher = folder / "bin/emulated-python"
    qemu = [
        "qemu-aarch64-static",
        "-cpu",
        "neoverse-n1",
        "-L",
        str(folder / "aarch64-conda-linux-gnu/sysroot"),
    ]
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(qemu)} -0 "$0" "${{0%/*}}/python3" "$@"\n')
    launcher.chmod(0o755)
    return subprocess.call([launcher, *arguments], env={**os.environ, **variables})


def _python():
    return pythons.python_for_tests(pythons.ARM, FOLDER, "libstdcxx", "sysroot_linux-aarch64=2.28")
