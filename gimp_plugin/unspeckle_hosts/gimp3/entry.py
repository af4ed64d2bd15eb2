#!/usr/bin/env python3
"""Unspeckle for GIMP 3. Installed as unspeckle/unspeckle.py, beside a copy of `unspeckle_hosts`."""

import sys

from unspeckle_hosts.client import Worker
from unspeckle_hosts.host import read_setup


def main() -> None:
    setup = read_setup()
    # Most of a call is the worker's start-up, so it begins before GIMP's own modules load.
    worker = Worker(setup["python"]) if "-run" in sys.argv else None

    from unspeckle_hosts.gimp3.procedures import serve

    serve(setup["filters"], worker)


if __name__ == "__main__":
    main()
