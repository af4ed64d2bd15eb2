"""Debian chroots, built on first use, that hold a real GIMP whatever the machine's own packages are."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

CHECKOUT = Path(__file__).resolve().parents[2]
CACHE = platformdirs.user_cache_path("unspeckle-tests")


class Unavailable(Exception):
    """This machine cannot have a chroot."""


def or_skip(make, *arguments, **keywords):
    """Return what `make` returns. Where the machine cannot have GIMP, skip the test; in CI, fail it."""
    import pytest

    try:
        return make(*arguments, **keywords)
    except Unavailable as reason:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"NOT TESTED IN REAL GIMP: {reason}")


def require_programs(**packages):
    """Install the Debian packages, given as program="packages", whose program is missing."""
    missing = [
        name for program, names in packages.items() if not shutil.which(program) for name in names.split()
    ]
    if missing:
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], check=False)  # An unrelated source may be down.
        subprocess.run(
            ["apt-get", "install", "-qy", "--no-install-recommends", *missing], check=True, env=environment
        )


def debian_mirror():
    """The Debian mirror that this machine uses, as a list of one address or none."""
    return _output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[:1]


def build(suite, packages, *, prepare=None, version=""):
    """Return the root of a chroot of `suite` with `packages`.

    `prepare(root)` finishes a new chroot before it counts as built. Change `version` when it changes.
    """
    _check_machine()
    import fcntl  # Windows has none, and must get as far as the check.

    digest = hashlib.sha256(repr((sorted(packages), version)).encode()).hexdigest()[:8]
    root = CACHE / f"{suite}-{digest}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with root.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            partial = root.with_suffix(".partial")
            if partial.exists():
                subprocess.run(["rm", "-rf", "--one-file-system", partial], check=True)
            _bootstrap(suite, packages, partial)
            if prepare:
                prepare(partial)
            partial.rename(root)
    return root


def command(root, arguments, *, binds=(), environment=None, folder="/"):
    """The command line that runs `arguments` in the chroot, in `folder`, with only the given environment.

    The checkout, this Python and `binds` appear at their own paths. The mounts end with the command.
    """
    script = """
        root=$1; shift
        mount -t proc proc "$root/proc"; mount --rbind /dev "$root/dev"
        while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --bind "$1" "$root$1"; shift; done; shift
        exec chroot "$root" "$@"
    """
    shared = sorted({str(path) for path in (CHECKOUT, sys.prefix, sys.base_prefix, *binds)} - {"/usr"})
    variables = {"PATH": "/usr/bin:/usr/sbin", "LANG": "C.UTF-8", **(environment or {})}
    return [
        *("unshare", "--mount", "sh", "-ec", script, "sh", str(root), *shared, "--"),
        *("env", "-i", "-C", str(folder), *(f"{name}={value}" for name, value in variables.items())),
        *map(str, arguments),
    ]


def run(root, arguments, *, timeout=600, **options):
    """Run `arguments` in the chroot (see `command`) and return the finished process, its output as text."""
    line = command(root, arguments, **options)
    return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout)


def _check_machine():
    if not shutil.which("apt-get") or os.geteuid() != 0:
        raise Unavailable("the chroot needs root on Debian or a derivative")
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        raise Unavailable("the chroot needs the right to mount (in a container, --privileged)")
    if sys.base_prefix == "/usr":
        raise Unavailable(
            "the system's Python cannot run in the chroot: make .venv from another, such as uv's"
        )


def _bootstrap(suite, packages, root):
    require_programs(mmdebstrap="mmdebstrap debian-archive-keyring")
    if not debian_mirror():
        subprocess.run(["apt-get", "update", "-qq"], check=False)
    # mmdebstrap ignores the machine's apt settings, and a mirror that lags needs those on dates.
    dates = [
        line for line in _output("apt-config", "dump").splitlines() if line.startswith("Acquire::Check-")
    ]
    options = ["--mode=root", "--variant=apt", "--dpkgopt=force-unsafe-io", f"--include={','.join(packages)}"]
    options += [f"--aptopt={line}" for line in dates]
    # In a namespace of its own, an interrupted build leaves nothing mounted.
    subprocess.run(["unshare", "--mount", "mmdebstrap", *options, suite, root, *debian_mirror()], check=True)


def _output(*arguments):
    return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout
