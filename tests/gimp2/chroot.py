"""A chroot with real GIMP 2.10, and its real gimpfu built from source because Debian leaves it out."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

from tests.gimp import chroot

PACKAGES = [
    *("gimp", "fonts-dejavu-core", "gir1.2-gtk-2.0", "python-is-python2", "python-setuptools"),
    *("gcc", "libc6-dev", "libffi-dev", "libgimp2.0-dev", "libgirepository1.0-dev", "python2.7-dev"),
]
# Bullseye keeps /bin apart from /usr/bin.
PATH = {"PATH": "/usr/bin:/usr/sbin:/bin"}
# The last release for Python 2.
PYGOBJECT = "3.36.1"
# pygimp was written for PyGObject 2, whose start-up macro it uses and little else.
BUILD = """
cd /build/[Pp]y[Gg][Oo]bject-*/
headers=$PWD/gi
rm pyproject.toml
PYGOBJECT_WITHOUT_PYCAIRO=1 python2 setup.py install --single-version-externally-managed --root=/

cd /build/gimp-*/plug-ins/pygimp
echo '#define GETTEXT_PACKAGE "gimp20"' > config.h
cat > pygimp-util.h <<'END'
#include <Python.h>
#include <pygobject.h>
#define pygimp_init_pygobject() do { if (!pygobject_init(-1, -1, -1)) return; } while (0)
END
modules=/usr/local/lib/python2.7/dist-packages
build() {
    name=$1; shift
    gcc -w -shared -fPIC -fcommon -DHAVE_CONFIG_H -I. -I/usr/include/python2.7 -I"$headers" "$@" \\
        $(pkg-config --cflags --libs gimpui-2.0 gegl-0.4) -o "$modules/$name.so"
}
build gimp gimpmodule.c pygimp-{item,display,drawable,image,parasite,pdb,tile,vectors}.c
build gimpcolor gimpcolormodule.c pygimp-colors.c
build _gimpenums gimpenumsmodule.c
cp gimp{fu,enums,shelf,plugin}.py "$modules"
install plug-ins/python-eval.py /usr/lib/gimp/2.0/plug-ins/
"""


def build():
    return chroot.build("bullseye", PACKAGES, prepare=_add_gimpfu, version=BUILD)


def python_launcher(folder):
    """Make a program in `folder` that runs this Python inside the chroot. Return it, and the binds it needs.

    Bullseye's C library is too old for it, so it is started on this machine's own.
    """
    libraries = chroot.CACHE / "host-libraries"
    if not libraries.is_symlink():
        libraries.symlink_to(Path("/usr/lib", sysconfig.get_config_var("MULTIARCH")))
    start = [next(libraries.glob("ld-linux*")), "--library-path", libraries, sys.executable]
    launcher = folder / "python"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, start))} "$@"\n', encoding="utf-8")
    launcher.chmod(0o755)
    return launcher, [folder, libraries]


def _add_gimpfu(root):
    sources = root / "build"
    sources.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        for archive in (_fetch_gimp(Path(folder)), _fetch_pygobject(Path(folder))):
            with tarfile.open(archive) as packed:
                packed.extractall(sources, filter="data")
    built = chroot.run(root, ["bash", "-ec", BUILD], environment=PATH)
    assert built.returncode == 0, built.stdout + built.stderr
    shutil.rmtree(sources)


def _fetch_gimp(folder):
    """Bookworm's source of GIMP 2.10, fetched without touching the machine's own apt lists."""
    (mirror,) = chroot.debian_mirror() or ["http://deb.debian.org/debian"]
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "sources.list").write_text(f"deb-src [signed-by={keyring}] {mirror} bookworm main\n")
    (folder / "lists").mkdir()
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--download-only", "gimp"], check=True, cwd=folder)
    return next(folder.glob("gimp_*.orig.tar.bz2"))


def _fetch_pygobject(folder):
    # pip reads a source release's metadata by running its setup.py, which must not try to build pycairo.
    python = folder / "pip/bin/python"
    subprocess.run([sys.executable, "-m", "venv", folder / "pip"], check=True)
    subprocess.run([python, "-m", "pip", "-q", "install", "setuptools<70", "wheel"], check=True)
    options = ["--no-deps", "--no-build-isolation", "--dest", folder]
    subprocess.run([python, "-m", "pip", "-q", "download", *options, f"PyGObject=={PYGOBJECT}"], check=True)
    return next(folder.glob(f"*-{PYGOBJECT}.tar.gz"))
