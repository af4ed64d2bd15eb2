"""Flatpak's real sandbox, with the permissions of Flathub's GIMP, around Debian's GIMP."""

import os
import shutil
import subprocess

from tests.gimp import chroot, harness
from tests.platforms import pythons
from unspeckle.install.folders import FLATPAK_ID

FOLDER = chroot.CACHE / "flatpak"
TESTS = ["tests/platforms/test_same_pixels.py", "tests/gimp/test_worker_process.py"]
TESTS_FROM_OUTSIDE = ["tests/platforms/outside_flatpak.py"]
PLATFORM = "org.test.Platform"
PERMISSIONS = [
    *("--share=ipc", "--share=network", "--socket=fallback-x11"),
    *("--filesystem=host", "--filesystem=xdg-config/GIMP:create", "--filesystem=/tmp"),
]
# Whoever has these has GIMP as a Flatpak.
SETTINGS = {"FLATPAK_USER_DIR": FOLDER / "installation", "XDG_RUNTIME_DIR": FOLDER / "run"}


def set_up():
    chroot.require_programs(flatpak="flatpak")
    for folder in (SETTINGS["XDG_RUNTIME_DIR"], FOLDER / "home"):
        folder.mkdir(mode=0o700, exist_ok=True)
    pythons.made_once(SETTINGS["FLATPAK_USER_DIR"], _install_gimp)
    return pythons.python_for_tests(pythons.LINUX, FOLDER)[1]


def run_python(arguments, variables):
    python = pythons.python_for_tests(pythons.LINUX, FOLDER)[0] / "bin/python3"
    shared = [f"--filesystem={folder}" for folder in (FOLDER, chroot.CHECKOUT)]
    return _flatpak("run", *shared, f"--command={python}", FLATPAK_ID, *arguments, **variables).returncode


def _flatpak(*arguments, **variables):
    environment = {**os.environ, **SETTINGS, "HOME": FOLDER / "home", **variables}
    return subprocess.run(["flatpak", *arguments], env=environment)


def _install_gimp(_):
    root, work = chroot.build("trixie", harness.PACKAGES), FOLDER / "build"
    runtime, app, repository = work / "runtime", work / "app", work / "repository"
    shutil.rmtree(work, ignore_errors=True)
    for folder in (runtime / "files", app / "files/bin"):
        folder.mkdir(parents=True)
    shutil.copytree(root / "usr", runtime / "usr", symlinks=True)
    for name in ("gimp", "fonts", "alternatives"):
        shutil.copytree(root / "etc" / name, runtime / "usr/etc" / name, symlinks=True)
    subprocess.run(["find", runtime, "-perm", "/6000", "-type", "f", "-delete"], check=True)
    (app / "files/bin/gimp").symlink_to("/usr/bin/gimp")
    (runtime / "metadata").write_text(f"[Runtime]\nname={PLATFORM}\nruntime={PLATFORM}/x86_64/1\n")
    (app / "metadata").write_text(f"[Application]\nname={FLATPAK_ID}\nruntime={PLATFORM}/x86_64/1\n")
    for step in (
        ["build-export", "--runtime", "--disable-fsync", repository, runtime, "1"],
        ["build-finish", app, "--command=gimp", *PERMISSIONS],
        ["build-export", "--disable-fsync", repository, app, "stable"],
        ["remote-add", "--user", "--no-gpg-verify", "local", repository],
        ["install", "--user", "--noninteractive", "local", PLATFORM, FLATPAK_ID],
    ):
        _flatpak(*step).check_returncode()
    shutil.rmtree(work)
