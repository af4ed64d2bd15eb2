"""The project as others get it: a wheel, a git URL, a ZIP or a clone, on each platform."""

import io
import subprocess
import zipfile

import pytest

from tests.install.download import CHECKOUT
from tests.install.machine import add_profile
from tests.install.user import BASE_PYTHON, UV
from tests.platforms.pythons import DEPENDENCIES, resolve
from unspeckle.install.bootstrap import NEWEST_MINOR, OLDEST_MINOR

INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = (
    *("x86_64-pc-windows-msvc", "aarch64-apple-darwin", INTEL_MAC),
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_dependency_has_a_wheel_for_every_python_that_the_installer_accepts(platform, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "13.0" if platform == INTEL_MAC else "14.0")
    for minor in range(OLDEST_MINOR, NEWEST_MINOR + (platform != INTEL_MAC)):
        releases = dict(release.split("==") for release in resolve(DEPENDENCIES, platform, f"3.{minor}"))
        assert releases["numba"].startswith("0.62.") == (platform == INTEL_MAC)


def test_launchers_keep_their_line_ends_and_exec_bits_in_a_zip_made_on_windows():
    command = ["git", "-C", CHECKOUT, "-c", "core.autocrlf=true", "archive", "--format=zip", "HEAD"]
    made = subprocess.run(command, capture_output=True)
    if made.returncode:
        pytest.skip("not a git clone")
    with zipfile.ZipFile(io.BytesIO(made.stdout)) as archive:
        for name in ("install.sh", "install.command", "uninstall.command", "test.sh", ".ci/run"):
            assert b"\r" not in archive.read(name)
            assert archive.getinfo(name).external_attr >> 16 & 0o100
        for name in ("install.cmd", "uninstall.cmd"):
            assert archive.read(name).count(b"\n") == archive.read(name).count(b"\r\n") > 0
        # Windows would unpack a link as a text file.
        assert [each.filename for each in archive.infolist() if each.external_attr >> 28 == 0o12] == []


def built_wheel(user):
    subprocess.run([UV, "build", "--quiet"], cwd=user.project, check=True)
    (wheel,) = user.project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for parent, package in (("core", "unspeckle"), ("gimp_plugin", "unspeckle_hosts")):
        files = (
            path for path in (CHECKOUT / parent / package).rglob("*.*") if "__pycache__" not in path.parts
        )
        assert {str(path.relative_to(CHECKOUT / parent)) for path in files} <= packed
    return wheel


def git_url(user):
    git = ["git", "-C", user.project, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Test"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return f"git+{user.project.rename(user.project.with_name('repository')).as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_package_alone_cleans_and_registers(user, source):
    subprocess.run([BASE_PYTHON, "-m", "venv", "--without-pip", user.environment], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--python", user.environment, source(user)], check=True)
    user.borrow_kernels()
    folders = {
        2: add_profile(user.home / ".config/GIMP", "2.10"),
        3: add_profile(user.home / ".config/GIMP", "3.2"),
    }
    user.run(user.environment / "bin/unspeckle", "gimp", "install")
    user.assert_cleans(user.environment / "bin/unspeckle")
    for major, folder in folders.items():
        user.assert_registered(folder, major)
