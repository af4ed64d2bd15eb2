"""install.sh, the Mac's launchers, and the bootstrap behind them."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from PIL import Image

from tests.gimp import chroot, harness
from tests.install.machine import SYSTEM_PATH, add_profile, add_program, contents
from tests.install.user import BASE_PYTHON, UV, User
from tests.platforms import mirror, pythons
from unspeckle.sample import make_sample

FIRST_RELEASE = "a41d064"
NO_PACKAGES = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
MACHINE = f"{platform.system()} {platform.machine()}"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A user with no GIMP and no uv, who has run install.sh."""
    user = User(tmp_path_factory.mktemp("first"))
    user.project_before = contents(user.project)
    user.borrow_kernels()
    user.output = user.install()
    return user


def test_install_says_what_happened_and_leaves_the_download_alone(first):
    assert "No GIMP was found" in first.output
    assert f'export PATH="{first.command.parent}:$PATH"' in first.output
    assert Path(first.output.partition("Before and after: ")[2].strip()).is_file()
    assert contents(first.project) == first.project_before
    assert sorted(os.listdir(first.environment.parent)) == ["before-after.png", "environment"]


def test_nothing_is_left_to_compile(first):
    before = first.compiled_files()
    assert {path.suffix for path in before} == {".pyc", ".nbi", ".nbc"}
    first.assert_cleans(first.command, PYTHONDONTWRITEBYTECODE="")
    Image.fromarray(make_sample()).save(first.home / "page.png")
    for name in ("despeckle", "mask"):
        first.run(first.command, name, "page.png", "-o", f"{name}.png", PYTHONDONTWRITEBYTECODE="")
    assert first.compiled_files() == before


def test_a_failed_download_keeps_the_old_release(first):
    assert "earlier Unspeckle was kept" in first.install(status=1, **NO_PACKAGES)
    first.assert_cleans(first.command)


@pytest.mark.skipif(MACHINE != "Linux x86_64" or not shutil.which("micromamba"), reason="needs micromamba")
def test_python_2_fetches_uv_and_a_python_and_a_failure_then_keeps_the_old_environment(first, tmp_path):
    add_program(tmp_path / "flatpak", "echo org.gimp.GIMP")
    (tmp_path / "python").symlink_to(pythons.bare_python(pythons.LINUX, "2.7") / "bin/python2.7")
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    output = first.install(
        status=1, PATH=tmp_path, **mirror.settings(pythons.LINUX), UV_DEFAULT_INDEX=tmp_path.as_uri()
    )
    assert "earlier Unspeckle was kept" in output
    (fetched,) = first.environment.parent.glob("python/cpython-3.13.0-*")
    assert first.run(fetched / "bin/python3", "-V").startswith("Python 3.13")
    assert not first.command.with_name("python3.13").exists()
    assert (first.environment / "bin/python").resolve() == BASE_PYTHON
    first.assert_cleans(first.command)


def test_a_run_that_was_killed_is_undone_by_the_next(first):
    first.environment.rename(first.environment.with_name("environment-replaced"))
    (first.environment / "half made").mkdir(parents=True)
    first.install(status=1, **NO_PACKAGES)
    first.assert_cleans(first.command)


def test_a_python_without_ensurepip_gets_uv_and_a_foreign_command_stays(user):
    (user.programs / "python3").unlink()
    add_program(
        user.programs / "python3", f'case "$*" in *ensurepip*) exit 1; esac; exec "{BASE_PYTHON}" "$@"'
    )
    theirs = add_program(user.command, "echo another program")
    user.borrow_kernels()
    output = user.install(
        "--plugin-dir", "plug ins", PYTHON="python3", UNSPECKLE_UV_MIRROR=mirror.uv_mirror(MACHINE)
    )
    assert "Fetching uv" in output
    assert not (user.packages / "pip").exists()
    assert "was left alone" in output
    assert any(path.name.startswith("dispatcher.") for path in user.compiled_files())
    user.assert_registered(user.home / "plug ins", 3)
    user.install("--uninstall")
    assert theirs.read_text().endswith("another program\n")


def test_the_first_release_is_upgraded_whole_and_then_uninstalled_in_one_step(user, tmp_path):
    archive = subprocess.run(["git", "-C", chroot.CHECKOUT, "archive", FIRST_RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip("the first release is only in a git clone")
    (tmp_path / "old").mkdir()
    subprocess.run(["tar", "-xC", tmp_path / "old"], input=archive.stdout, check=True)
    usual, named = add_profile(user.home / ".config/GIMP", "3.0"), user.home / "my plug-ins"
    shutil.copytree(chroot.CHECKOUT / "tests/gimp/released", usual.parent / "plug-in-settings")
    for folder in (usual, named):
        folder.mkdir()
    before = contents(user.home / ".config")

    user.add_tools("cat", "chmod", "cp", "id", "ln", "mkdir", "mktemp", "readlink", "rm")
    (user.programs / "uv").symlink_to(UV)
    user.run(tmp_path / "old/install.sh", "--plugin-dir", named, "--gimp-version", "2.10", NUMBA_OPT="0")
    user.run(user.command, "gimp", "install", NUMBA_OPT="0")
    assert "0.1.0" in user.run(user.command, "--version")
    record = user.environment.parent / "plugin-dirs.json"
    assert json.loads(record.read_text()) == [str(named)]

    (user.programs / "uv").unlink()  # It would discard the borrowed kernels.
    user.borrow_kernels()
    output = user.run(user.project / "install.command")
    assert "choose Filters > Enhance > Clean Up Specks" in output
    assert output.count("Press Return") == 1
    assert version("unspeckle") in user.run(user.command, "--version")
    user.assert_registered(usual, 3)
    user.assert_registered(named, 2)
    assert json.loads(record.read_text()) == [str(named)]
    assert "No problem found" in user.run(user.command, "gimp", "doctor")

    assert "is uninstalled" in user.run(user.project / "uninstall.command")
    assert contents(user.home / ".config") == before
    assert contents(named) == {}
    assert contents(user.home / ".local") == {"bin": False, "share": False}


def test_uninstalling_what_is_not_there_removes_nothing(user):
    (user.environment / "mine").mkdir(parents=True)
    assert "is not in" in user.install("--uninstall", status=1)
    assert (user.environment / "mine").exists()


@pytest.mark.skipif(
    sys.platform != "linux" or os.path.exists("/usr/local/bin/python3"), reason="a Python would be found"
)
def test_gimp_itself_runs_the_bootstrap_where_no_python_can_be_started(user):
    (user.programs / "python3").unlink()
    assert "Neither GIMP nor Python" in user.install(status=1)

    root = chroot.or_skip(chroot.build, "trixie", harness.PACKAGES)
    line = chroot.command(root, ["env"], binds=[user.home.parent], environment={"HOME": user.home})
    folder = user.home / "Applications/GIMP.app/Contents/MacOS"
    add_program(folder / "python3", "kill -KILL $$")
    add_program(
        folder / "gimp",
        f'PATH={shlex.quote(SYSTEM_PATH)} exec {shlex.join(line)} UNSPECKLE_ARGV="$UNSPECKLE_ARGV" '
        'gimp-console "$@"',
    )
    output = user.install("--uninstall", status=64)
    assert f"Unspeckle is not in {user.environment.parent}" in output
    assert "crashed" not in output
