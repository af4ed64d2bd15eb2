#!/usr/bin/env python2
"""Unspeckle for GIMP 2.10. Installed as unspeckle/unspeckle.py, beside a copy of `unspeckle_hosts`."""

from unspeckle_hosts.gimp2.procedures import serve
from unspeckle_hosts.host import read_setup

if __name__ == "__main__":
    serve(read_setup())
