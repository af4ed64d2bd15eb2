import hashlib
import io
import platform
import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.platforms.mirror import uv_mirror
from unspeckle.install import bootstrap

MACHINE = f"{platform.system()} {platform.machine()}"


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The folder behind a local stand-in for uv's release page, for a Python that has no pip."""
    folder = tmp_path / "release"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(bootstrap, "UV_RELEASE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(sys, "executable", shutil.which("false"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_pip_fetches_the_pinned_uv(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", str(uv_mirror(MACHINE)))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    output = subprocess.check_output([bootstrap.fetch_uv(str(tmp_path)), "--version"], text=True)
    assert output.split()[1] == bootstrap.UV_VERSION


@pytest.mark.parametrize("machine", bootstrap.UV_BUILDS)
def test_each_wheels_checksum_is_the_real_one(machine):
    (wheel,) = uv_mirror(machine).iterdir()
    assert hashlib.sha256(wheel.read_bytes()).hexdigest() == bootstrap.UV_BUILDS[machine][0][1]


@pytest.mark.parametrize("has_curl", [True, False])
def test_without_pip_the_release_is_downloaded_and_checked(release, tmp_path, monkeypatch, has_curl):
    if not has_curl:
        monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(bootstrap.Failure, match=r"could not be downloaded .*404"):
        bootstrap.fetch_uv(str(tmp_path))

    wheel, (target, _) = bootstrap.UV_BUILDS[MACHINE]
    with tarfile.open(release / f"uv-{target}", "w:gz") as archive:
        for name in ("uvx", "uv"):
            entry = tarfile.TarInfo(f"uv-{target.removesuffix('.tar.gz')}/{name}")
            entry.size = len(name)
            archive.addfile(entry, io.BytesIO(name.encode()))
    with pytest.raises(bootstrap.Failure, match="wrong checksum"):
        bootstrap.fetch_uv(str(tmp_path))
    assert not (tmp_path / "uv").exists()

    digest = hashlib.sha256((release / f"uv-{target}").read_bytes()).hexdigest()
    monkeypatch.setitem(bootstrap.UV_BUILDS, MACHINE, (wheel, (target, digest)))
    assert bootstrap.fetch_uv(str(tmp_path)) == str(tmp_path / "uv")
    assert (tmp_path / "uv").read_text() == "uv"
