"""Runs tests as another platform: `./test.sh --on wine|arm|flatpak [PYTEST ARGUMENTS]`."""

import fcntl
import subprocess
import sys

from tests.gimp import chroot
from tests.platforms import arm, flatpak, reference, wine
from tests.platforms.pythons import put_project_into

PLATFORMS = {"wine": wine, "arm": arm, "flatpak": flatpak}


def main(name="", *arguments):
    if name not in PLATFORMS:
        return __doc__
    platform = PLATFORMS[name]
    platform.FOLDER.mkdir(parents=True, exist_ok=True)
    with (platform.FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        put_project_into(platform.set_up())
        results = platform.FOLDER / "results of the host"
        reference.write(results)
        pytest = ["-m", "pytest", "-p", "no:cacheprovider", *(arguments or ["-q", *platform.TESTS])]
        status = platform.run_python(pytest, {reference.VARIABLE: results})
        if platform.TESTS_FROM_OUTSIDE and not arguments:
            status |= subprocess.call([sys.executable, "-m", "pytest", "-q", *platform.TESTS_FROM_OUTSIDE])
        return status


try:
    sys.exit(main(*sys.argv[1:]))
except chroot.Unavailable as reason:
    sys.exit(f"Not run: {reason}")
