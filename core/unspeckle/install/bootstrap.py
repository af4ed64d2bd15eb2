"""Installs, upgrades or removes Unspeckle for the current user. install.sh and install.cmd run it.

It runs on whichever Python they found, down to GIMP 2.10's 2.7, so it needs only the standard library.
"""

import argparse
import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing

if sys.version_info[0] >= 3:
    from urllib.request import urlopen
else:
    from urllib2 import urlopen

WINDOWS = sys.platform == "win32"
PROJECT = os.path.abspath(os.path.join(__file__, "..", "..", "..", ".."))
SOURCES = ("pyproject.toml", "README.md", "core", "docs", "gimp_plugin")
SETTINGS = """settings:
  PYTHON               the Python to build on
  UNSPECKLE_HOME       the folder to install into
  UNSPECKLE_UV_MIRROR  a folder that holds uv's download
"""

# Every dependency has wheels for these Pythons, but Numba's for Intel Macs end one release earlier.
OLDEST_MINOR, NEWEST_MINOR = 11, 14
FETCHED_PYTHON = "3.13"
# Prints which Python this is, and fails unless wheels exist for it and it will stay where it is.
PROBE = """
import os, platform, sys, sysconfig
newest = %d - (sys.platform == 'darwin' and platform.machine() == 'x86_64')
assert sys.implementation.name == 'cpython' and (3, %d) <= sys.version_info[:2] <= (3, newest)
assert sys.maxsize > 2**32 and not sysconfig.get_config_var('Py_GIL_DISABLED')
assert os.name != 'nt' or sysconfig.get_platform() == 'win-amd64'
# The Microsoft Store's Python hides what it writes to AppData, and an app's own goes with the app.
assert 'WindowsApps' not in sys.base_prefix and '.app/Contents/' not in sys.base_prefix
print(ascii(os.path.realpath(sys.base_prefix)), sys.version_info[:2])
""" % (NEWEST_MINOR, OLDEST_MINOR)

UV_VERSION = "0.12.9"
UV_RELEASE = "https://github.com/astral-sh/uv/releases/download/" + UV_VERSION
# For each machine, uv's makers publish one program twice: in a wheel and in an archive.
UV_BUILDS = {
    "Windows": (
        ("win_amd64", "871e884c3329f69c12bb7426edb9e727745c3bb2db6d9e0538ce0e1bdfb64916"),
        ("x86_64-pc-windows-msvc.zip", "ddbfcee1ac615a0499f6aa97b5ec8ebdf3ee4a7714a48055ec2ba0030e3cf810"),
    ),
    "Darwin arm64": (
        ("macosx_11_0_arm64", "0af988f800778913d36f9bf6905eb21c917dccc403bb364ad739bfd383acf491"),
        ("aarch64-apple-darwin.tar.gz", "301f72afaf54060f92da7016cb0115bd077f43a9c8e39c1d8170a0bac80fd398"),
    ),
    "Darwin x86_64": (
        ("macosx_10_12_x86_64", "0cb7e8a732d81f25d364de8d6ac69f4d00d56b581918ac242eeaeffb53977588"),
        ("x86_64-apple-darwin.tar.gz", "e1ca175824f1056589ce9908f7631879ebc3c36535b5e63dc06510beb370b4c1"),
    ),
    "Linux aarch64": (
        ("musllinux_1_1_aarch64", "cce6e716df290b7f4a31f76ef39866e1dc006e947520a660459dea00b5d55234"),
        (
            "aarch64-unknown-linux-musl.tar.gz",
            "7eb9bf48516448c9db6a9e436d8e747ac9c8a9cac74717160a29918249b080a6",
        ),
    ),
    "Linux x86_64": (
        ("musllinux_1_1_x86_64", "5f9325495fa0bf3e71e6b09f72e68b0d4a000067888b48a659536a8c7191a112"),
        (
            "x86_64-unknown-linux-musl.tar.gz",
            "aa4b1f8770910f7c7c543c7acc980e4270e52e70750c996acef813ea1c7c2912",
        ),
    ),
}
STALL_SECONDS = 60


class Failure(Exception):
    """What stopped the work, in words for the user."""


def main():
    # type: () -> None
    parser = argparse.ArgumentParser(
        prog="install.cmd" if WINDOWS else "./install.sh",
        description="Installs or upgrades the unspeckle command and the GIMP plug-in, for you alone.",
        epilog=SETTINGS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--uninstall", action="store_true", help="remove them, and their environment")
    parser.add_argument(
        "--plugin-dir", action="append", default=[], metavar="FOLDER", help="use this plug-in folder only"
    )
    parser.add_argument("--gimp-version", choices=["2.10", "3"], help="which GIMP reads that folder")
    options = parser.parse_args()
    gimp_options = ["--plugin-dir=" + folder for folder in options.plugin_dir]
    if options.gimp_version and not options.uninstall:
        gimp_options += ["--gimp-version", options.gimp_version]

    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.default_int_handler)
    # GIMP points these at its own Python.
    for name in ("PYTHONHOME", "PYTHONPATH"):
        os.environ.pop(name, None)
    try:
        if not WINDOWS and os.getuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
            raise Failure("Run this without sudo: the plug-in belongs in your GIMP's settings, not root's.")
        (uninstall if options.uninstall else install)(Installation(), gimp_options)
    except (Failure, EnvironmentError) as error:
        sys.exit("\nNot finished. %s" % error)
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run this again to finish.")


class Installation(object):
    """Where Unspeckle is, or will be."""

    def __init__(self):
        # type: () -> None
        user = os.path.expanduser("~")
        snap = output_of("snap", "list", "gimp") is not None
        flatpak = b"org.gimp.GIMP" in (output_of("flatpak", "list", "--columns=application") or b"").split()
        self.is_sandboxed = snap or flatpak or os.path.exists("/.flatpak-info")
        commands = os.environ.get("XDG_BIN_HOME") or os.path.join(user, ".local", "bin")
        self.link = os.path.join(commands, "unspeckle")
        if WINDOWS:
            usual = os.path.join(os.environ["LOCALAPPDATA"], "unspeckle")
        elif snap:  # It cannot read hidden folders.
            usual = os.path.join(user, "Unspeckle")
        else:
            usual = os.path.join(os.environ.get("XDG_DATA_HOME") or user + "/.local/share", "unspeckle")
        self.home = os.path.abspath(os.environ.get("UNSPECKLE_HOME") or usual)
        self.fetched_pythons = os.path.join(self.home, "python")
        self.environment = os.path.join(self.home, "environment")
        self.replaced_environment = self.environment + "-replaced"
        self.scratch = os.path.join(self.home, "unfinished-installation")
        self.python = os.path.join(self.environment, r"Scripts\python.exe" if WINDOWS else "bin/python")
        self.command = os.path.join(
            self.environment, r"Scripts\unspeckle.exe" if WINDOWS else "bin/unspeckle"
        )


def install(place, gimp_options):
    # type: (Installation, list[str]) -> None
    say("[1/2] Installing Unspeckle and the packages that it needs into " + place.home)
    set_up_environment(place)
    offer_command(place)
    say("\n[2/2] Adding the filters to GIMP")
    run_gimp_command(place, "install", gimp_options)


def uninstall(place, gimp_options):
    # type: (Installation, list[str]) -> None
    undo_unfinished(place)
    if not is_environment(place.environment):
        raise Failure("Unspeckle is not in %s. If it is elsewhere, set UNSPECKLE_HOME." % place.home)
    if output_of(place.python, "-I", "-m", "unspeckle", "--help") is None:
        say("The environment is broken, and is needed to find the plug-in. Mending it first.")
        set_up_environment(place)
    say("[1/2] Removing the filters from GIMP")
    run_gimp_command(place, "uninstall", gimp_options)
    say("\n[2/2] Removing the command and the library too")
    if os.path.islink(place.link) and os.readlink(place.link) == place.command:
        os.remove(place.link)
    shutil.rmtree(place.environment)
    # uv marks its folder with this file. A UNSPECKLE_HOME may hold the user's own things too.
    if os.path.isfile(os.path.join(place.fetched_pythons, ".lock")):
        shutil.rmtree(place.fetched_pythons)
    remove_if_empty(place.home)
    say("Unspeckle is uninstalled. The filters leave GIMP's menus when you restart it.")


def run_gimp_command(place, action, options):
    # type: (Installation, str, list[str]) -> None
    run([place.python, "-I", "-m", "unspeckle", "gimp", action] + options, "See the problem above.")


def set_up_environment(place):
    # type: (Installation) -> None
    """Put this release into the environment. If a download fails, what was there is still there."""
    undo_unfinished(place)
    # Not in the system's temporary folder, from which programs may be forbidden to run.
    os.makedirs(place.scratch)
    try:
        uv = ["uv"] if output_of("uv", "--version") else []
        python = find_python(place)
        if not python or output_of(python, "-I", "-c", "import ensurepip") is None:
            uv = uv or [fetch_uv(place.scratch), "--no-cache"]
        base_environment_on(python or fetch_python(place, uv), place)
        install_packages(place, uv)
        shutil.rmtree(place.replaced_environment, ignore_errors=True)
    finally:
        undo_unfinished(place)


def undo_unfinished(place):
    # type: (Installation) -> None
    """Clear up after a run, even one whose window was closed, and put back what it was replacing."""
    if is_environment(place.replaced_environment):
        shutil.rmtree(place.environment, ignore_errors=True)
        os.rename(place.replaced_environment, place.environment)
    shutil.rmtree(place.scratch, ignore_errors=True)
    remove_if_empty(place.home)


def base_environment_on(python, place):
    # type: (str, Installation) -> None
    if is_environment(place.environment):
        if identify(place.python) == identify(python):
            return
        # An environment works only where it was made, so it is the old one that moves.
        shutil.rmtree(place.replaced_environment, ignore_errors=True)
        os.rename(place.environment, place.replaced_environment)
    run([python, "-I", "-m", "venv", "--without-pip", place.environment], "See the message above.")


def install_packages(place, uv):
    # type: (Installation, list[str]) -> None
    """pip and uv both download everything before they replace anything."""
    # Building from a copy leaves the project's folder as it is, and keeps an earlier build's files out.
    source = os.path.join(place.scratch, "unspeckle")
    copy_sources(source)
    if uv:
        installer = uv + ["pip", "install", "--python", place.python, "--reinstall-package", "unspeckle"]
    else:
        run([place.python, "-I", "-m", "ensurepip"], "See the message above.")
        installer = [place.python, "-I", "-m", "pip", "install", "--disable-pip-version-check"]
    # Where the newest release has no wheel for this machine, take an older one rather than need a compiler.
    run(
        installer + ["--only-binary", ":all:", "--no-binary", "unspeckle", source],
        "The packages could not be installed: see the message above. Any earlier Unspeckle was kept.\n"
        "Check the internet connection, close GIMP, and run this again.",
    )


def find_python(place):
    # type: (Installation) -> str | None
    """A Python that Unspeckle can be built on, the one in use if possible."""
    named = os.environ.get("PYTHON")
    if named and identify(named):
        return named
    if named:
        say("Passing over %s: it is not a 64-bit Python for which the packages are made." % named)
    candidates = find_fetched_pythons(place)
    # A sandboxed GIMP sees neither the system's Python nor the system's libraries.
    if not place.is_sandboxed:
        versioned = ["python3.%d" % minor for minor in range(NEWEST_MINOR, OLDEST_MINOR - 1, -1)]
        candidates = [place.python] + candidates + [sys.executable, "python3", "python", "py"] + versioned
    return next((python for python in candidates if identify(python)), None)


def identify(python):
    # type: (str) -> bytes | None
    """What tells this Python from others, or None if it is unsuitable."""
    # Without its command-line tools, a Mac answers this name with an offer to install them.
    if sys.platform == "darwin" and python == "python3" and not output_of("xcode-select", "-p"):
        return None
    return output_of(python, "-I", "-c", PROBE)


def find_fetched_pythons(place):
    # type: (Installation) -> list[str]
    program = "python.exe" if WINDOWS else "bin/python3"
    folder = place.fetched_pythons
    names = sorted(os.listdir(folder), reverse=True) if os.path.isdir(folder) else []
    return [os.path.join(folder, name, program) for name in names if name.startswith("cpython-")]


def fetch_python(place, uv):
    # type: (Installation, list[str]) -> str
    say("Fetching a Python of Unspeckle's own")
    os.environ.update(
        UV_PYTHON_INSTALL_DIR=place.fetched_pythons, UV_PYTHON_INSTALL_BIN="0", UV_PYTHON_INSTALL_REGISTRY="0"
    )
    # Windows on ARM runs this one too, and lacks wheels for its own.
    wanted = "cpython-%s-windows-x86_64-none" % FETCHED_PYTHON if WINDOWS else FETCHED_PYTHON
    subprocess.call(uv + ["python", "install", wanted])
    for python in find_fetched_pythons(place):
        if identify(python):
            return python
    raise Failure("No Python could be fetched. Check the internet connection, and run this again.")


def fetch_uv(folder):
    # type: (str) -> str
    """Put the pinned uv into `folder`, and return its path."""
    machine = "Windows" if WINDOWS else "%s %s" % (platform.system(), platform.machine())
    if machine not in UV_BUILDS:
        raise Failure("Unspeckle's packages are not made for this kind of machine (%s)." % machine)
    (wheel_tag, wheel_digest), (target, archive_digest) = UV_BUILDS[machine]
    say("Fetching uv %s, which installs Python and packages" % UV_VERSION)
    mirror = os.environ.get("UNSPECKLE_UV_MIRROR")
    if not mirror:
        # pip knows which package index to ask. GIMP's Python often has no pip.
        wheel = ["--only-binary=:all:", "--platform", wheel_tag, "--dest", folder, "uv==" + UV_VERSION]
        if output_of(sys.executable, "-m", "pip", "download", "--retries=1", *wheel) is None:
            download("%s/uv-%s" % (UV_RELEASE, target), os.path.join(folder, "uv-" + target))
    for name in os.listdir(mirror or folder):
        is_wheel = name.startswith("uv-%s-" % UV_VERSION) and name.endswith(wheel_tag + ".whl")
        if is_wheel or name == "uv-" + target:
            path = os.path.join(mirror or folder, name)
            return unpack_uv(path, wheel_digest if is_wheel else archive_digest, folder)
    raise Failure("%s holds neither the wheel of uv %s nor uv-%s." % (mirror or folder, UV_VERSION, target))


def download(address, path):
    # type: (str, str) -> None
    # The system's curl has the system's certificates, which a Python inside GIMP may lack.
    patience = ["--connect-timeout", str(STALL_SECONDS), "--speed-time", str(STALL_SECONDS)]
    curl = ["curl", "--fail", "--location", "--progress-bar", "--output", path, address] + patience
    if output_of("curl", "--version") and subprocess.call(curl) == 0:
        return
    try:
        with closing(urlopen(address, timeout=STALL_SECONDS)) as response, open(path, "wb") as file:
            for megabyte in iter(lambda: response.read(1 << 20), b""):
                file.write(megabyte)
                say(".", end="")
    except Exception as error:
        raise Failure("%s could not be downloaded (%s). Check the internet connection." % (address, error))
    say("")


def unpack_uv(path, digest, folder):
    # type: (str, str, str) -> str
    with open(path, "rb") as file:
        if hashlib.sha256(file.read()).hexdigest() != digest:
            raise Failure("%s has the wrong checksum, so it was not used." % os.path.basename(path))
    name = "uv.exe" if WINDOWS else "uv"
    program = os.path.join(folder, name)
    if path.endswith(".tar.gz"):
        with tarfile.open(path) as tar:
            (entry,) = [entry for entry in tar if os.path.basename(entry.name) == name]
            member = tar.extractfile(entry)
            assert member is not None
            content = member.read()
    else:
        with zipfile.ZipFile(path) as archive:
            (content,) = [archive.read(each) for each in archive.namelist() if os.path.basename(each) == name]
    with open(program, "wb") as copy:
        copy.write(content)
    os.chmod(program, 0o755)
    return program


def copy_sources(target):
    # type: (str) -> None
    """Copy without permissions, so that a read-only download gives a copy that can be built and removed."""
    os.mkdir(target)
    for source in SOURCES:
        top = os.path.join(PROJECT, source)
        if os.path.isfile(top):
            shutil.copyfile(top, os.path.join(target, source))
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if not name.endswith(("__pycache__", ".egg-info"))]
            copy = os.path.join(target, os.path.relpath(folder, PROJECT))
            os.mkdir(copy)
            for name in names:
                shutil.copyfile(os.path.join(folder, name), os.path.join(copy, name))


def is_environment(folder):
    # type: (str) -> bool
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def offer_command(place):
    # type: (Installation) -> None
    """Link the command where shells look for it, and say where it is."""
    commands = os.path.dirname(place.link)
    is_ours = os.path.islink(place.link) and os.readlink(place.link).endswith("/environment/bin/unspeckle")
    if WINDOWS:
        say("The command is " + place.command)
    elif os.path.lexists(place.link) and not is_ours:
        say("%s is not this installer's and was left alone. The command is %s" % (place.link, place.command))
    else:
        if not os.path.isdir(commands):
            os.makedirs(commands)
        if is_ours:
            os.remove(place.link)
        os.symlink(place.command, place.link)
        say("The command is " + place.link)
        if commands not in os.environ.get("PATH", "").split(os.pathsep):
            say("To use it by name, add this to your shell's profile:")
            say('    export PATH="%s:$PATH"' % commands)


def remove_if_empty(folder):
    # type: (str) -> None
    if os.path.isdir(folder) and not os.path.islink(folder) and not os.listdir(folder):
        os.rmdir(folder)


def run(command, failure):
    # type: (list[str], str) -> None
    if subprocess.call(command):
        raise Failure(failure)


def output_of(*command):
    # type: (*str) -> bytes | None
    """What a command prints, or None if it is missing or fails."""
    try:
        with open(os.devnull, "r+b") as nothing:
            return subprocess.check_output(command, stdin=nothing, stderr=nothing)
    except (EnvironmentError, subprocess.CalledProcessError):
        return None


def say(words, end="\n"):
    # type: (str, str) -> None
    sys.stdout.write(words + end)
    sys.stdout.flush()


if __name__ == "__main__":
    main()
