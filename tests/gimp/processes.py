"""Finds the processes of one GIMP, from inside the chroot or outside."""

import time
from contextlib import suppress
from pathlib import Path

WORKER = "unspeckle.worker.worker"
PLUG_IN = "unspeckle/unspeckle.py"


def find(profile, program):
    """The ids of the live processes that run `program` for the GIMP with this profile."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if program.encode() in (process / "cmdline").read_bytes() and (
                f"GIMP3_DIRECTORY={profile}".encode() in (process / "environ").read_bytes().split(b"\0")
            ):
                found.append(int(process.name))
    return found


def wait_for(condition, what, seconds=120):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value
