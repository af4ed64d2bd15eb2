"""Furnishing a pretend machine, and looking at what is on it."""

import os
import shlex

from tests.gimp import chroot

SYSTEM_PATH = os.environ["PATH"]


def add_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def says_version(version):
    return f"echo GNU Image Manipulation Program version {version}"


def add_real_gimp(home, root, *, program="gimp-console", binds=(), **variables):
    """Put the GIMP of a chroot into ~/bin, as if it were installed on this machine."""
    line = chroot.command(root, [program], binds=[home, *binds], environment={"HOME": home, **variables})
    add_program(home / "bin" / program, f'PATH={shlex.quote(SYSTEM_PATH)} exec {shlex.join(line)} "$@"')


def add_profile(parent, version):
    """Make a profile, and return its plug-in folder."""
    (parent / version).mkdir(parents=True)
    return parent / version / "plug-ins"


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
