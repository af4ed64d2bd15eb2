"""A local folder that stands in for the places from which uv and its Pythons are downloaded."""

import hashlib
import json
import subprocess
import sys
import tarfile

from tests.gimp.chroot import CACHE
from tests.platforms.pythons import VERSION, WINDOWS, bare_python, made_once
from unspeckle.install import bootstrap


def settings(target):
    """The variables that have the installer fetch from these mirrors."""
    return {
        "UNSPECKLE_UV_MIRROR": uv_mirror("Windows" if target is WINDOWS else "Linux x86_64"),
        "UV_PYTHON_DOWNLOADS_JSON_URL": _python_mirror(target),
    }


def uv_mirror(machine):
    """A folder with the real wheel of the pinned uv, for a key of UV_BUILDS."""
    (tag, _), _ = bootstrap.UV_BUILDS[machine]
    download = [sys.executable, "-m", "pip", "download", "-qq", "--only-binary=:all:", f"--platform={tag}"]
    return made_once(
        CACHE / "mirrors" / f"uv-{bootstrap.UV_VERSION}-{tag}",
        lambda folder: subprocess.run([*download, "-d", folder, f"uv=={bootstrap.UV_VERSION}"], check=True),
    )


def _python_mirror(target):
    """uv's list of Pythons, whose only one is conda-forge's, packed beside it."""
    system, libc = ("windows", "none") if target is WINDOWS else ("linux", "gnu")

    def make(folder):
        folder.mkdir()
        archive = folder / "python.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            tar.add(bare_python(target), "python")
        major, minor = map(int, VERSION.split("."))
        download = {
            **{"name": "cpython", "major": major, "minor": minor, "patch": 0, "prerelease": ""},
            **{"arch": {"family": "x86_64", "variant": None}, "os": system, "libc": libc, "variant": None},
            "url": archive.as_uri().replace("///", "///Z:/" if target is WINDOWS else "///"),
            "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
        }
        key = f"cpython-{VERSION}.0-{system}-x86_64-{libc}"
        (folder / "pythons.json").write_text(json.dumps({key: download}))

    return made_once(CACHE / "mirrors" / f"python-{VERSION}-{system}", make) / "pythons.json"
