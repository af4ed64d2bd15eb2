"""Installations outside the checkout: by install.sh, from a wheel and from a git URL.

Compiling the kernels takes a minute, so only the first installation does it and the others get a copy.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from uv import find_uv_bin

import unspeckle
from tests.gimp.chroot import CHECKOUT
from tests.install.machine import add_profile, add_program, contents
from unspeckle.install.plugin import is_current, read_manifest
from unspeckle.sample import make_sample

UV = find_uv_bin()
TOOLS = ("cat", "chmod", "cp", "dirname", "id", "ln", "mkdir", "mktemp", "readlink", "realpath", "rm")
BASE_PYTHON = Path(sys.executable).resolve()
UV_CACHE = subprocess.run([UV, "cache", "dir"], capture_output=True, text=True, check=True).stdout.strip()


class User:
    """Somebody with an empty home folder and a copy of the project, on a machine with little but Python."""

    def __init__(self, folder):
        self.home = folder / "Zoë's 家"
        self.programs = folder / "programs"
        self.project = folder / "the project"
        self.environment = self.home / ".local/share/unspeckle/environment"
        self.command = self.home / ".local/bin/unspeckle"
        for made in (self.home, self.programs):
            made.mkdir()
        for tool in TOOLS:
            (self.programs / tool).symlink_to(shutil.which(tool))
        (self.programs / "python3").symlink_to(BASE_PYTHON)
        unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "stubs")
        shutil.copytree(CHECKOUT, self.project, ignore=unwanted)

    def run(self, *command, status=0, **variables):
        unwanted = ("XDG_", "GIMP", "NUMBA_", "PYTHON", "SUDO_", "UNSPECKLE_", "VIRTUAL_ENV")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
        environment |= {"HOME": self.home, "PATH": self.programs, "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"UV_CACHE_DIR": UV_CACHE, "UV_PYTHON_DOWNLOADS": "never", **variables}
        finished = subprocess.run(command, env=environment, cwd=self.home, capture_output=True, text=True)
        assert finished.returncode == status, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr

    def install(self, *arguments, **options):
        return self.run(self.project / "install.sh", *arguments, **options)

    @property
    def packages(self):
        return Path(sysconfig.get_path("purelib", "venv", {"base": self.environment}))

    def compiled_files(self):
        return {path: path.stat().st_mtime_ns for path in self.packages.glob("*/**/__pycache__/*")}

    def borrow_kernels(self, other):
        for path in other.packages.glob("unspeckle/**/*.nb[ic]"):
            copy = self.packages / path.relative_to(other.packages)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)

    def assert_cleans(self, command, **variables):
        Image.fromarray(make_sample()).save(self.home / "scan.png")
        self.run(command, "clean", "scan.png", "-o", "cleaned.png", **variables)
        np.testing.assert_array_equal(Image.open(self.home / "cleaned.png"), unspeckle.clean(make_sample()))
        (self.home / "cleaned.png").unlink()

    def assert_registered(self, plugin_dir, major):
        assert is_current(plugin_dir, gimp_major=major)
        assert Path(read_manifest(plugin_dir)["python"]).is_relative_to(self.environment)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A user with no GIMP and no uv, who has run install.sh."""
    user = User(tmp_path_factory.mktemp("first"))
    user.project_before = contents(user.project)
    user.output = user.install()
    return user


def test_install_says_what_happened_and_leaves_the_checkout_alone(first):
    assert "No GIMP was found" in first.output
    assert f'export PATH="{first.command.parent}:$PATH"' in first.output
    assert Path(first.output.partition("Before and after: ")[2].strip()).is_file()
    assert contents(first.project) == first.project_before


def test_nothing_is_left_to_compile(first):
    before = first.compiled_files()
    assert {path.suffix for path in before} == {".pyc", ".nbi", ".nbc"}
    first.assert_cleans(first.command, PYTHONDONTWRITEBYTECODE="")
    for name in ("despeckle", "mask"):
        first.run(first.command, name, "scan.png", "-o", f"{name}.png", PYTHONDONTWRITEBYTECODE="")
    assert first.compiled_files() == before


def test_a_second_run_upgrades_and_finds_a_new_gimp(first):
    plugin_dir = add_profile(first.home / ".config/GIMP", "3.0")
    (first.packages / "unspeckle/sample.py").write_text("raise SystemExit('an older release')")
    output = first.install(PATH=f"{first.programs}:{first.command.parent}")
    assert "export PATH" not in output
    first.assert_registered(plugin_dir, 3)


def test_with_uv_and_a_flatpak_but_no_way_to_fetch_a_python(first, user):
    (user.programs / "uv").symlink_to(UV)
    add_program(user.programs / "flatpak", "")
    theirs = add_program(user.command, "echo another program")
    user.borrow_kernels(first)
    output = user.install("--plugin-dir", "plug ins")
    assert not (user.packages / "pip").exists()
    assert "was left alone" in output
    assert not theirs.is_symlink()
    assert any(path.name.startswith("dispatcher.") for path in user.compiled_files())
    user.assert_registered(user.home / "plug ins", 3)


def built_wheel(user):
    subprocess.run([UV, "build", "--quiet"], cwd=user.project, check=True)
    (wheel,) = user.project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    for package, folder in (("unspeckle", "core/unspeckle"), ("unspeckle_hosts", "gimp_plugin")):
        modules = (CHECKOUT / folder).rglob("*.py")
        assert {f"{package}/{path.relative_to(CHECKOUT / folder)}" for path in modules} <= packed
    return wheel


def git_url(user):
    git = ["git", "-C", user.project, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Test"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return f"git+{user.project.rename(user.project.with_name('repository')).as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_package_alone_cleans_and_registers(first, user, source):
    subprocess.run([BASE_PYTHON, "-m", "venv", "--without-pip", user.environment], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--python", user.environment, source(user)], check=True)
    user.borrow_kernels(first)
    folders = {
        2: add_profile(user.home / ".config/GIMP", "2.10"),
        3: add_profile(user.home / ".config/GIMP", "3.2"),
    }
    user.run(user.environment / "bin/unspeckle", "gimp", "install")
    user.assert_cleans(user.environment / "bin/unspeckle")
    for major, folder in folders.items():
        user.assert_registered(folder, major)


def imitate_python(user, prelude):
    """Replace python3 by one that runs `prelude` before any code given with -c."""
    (user.programs / "python3").unlink()
    script = f'[ "$1" = -V ] && echo Python 3.9.2 || exec "{BASE_PYTHON}" -c "import sys; {prelude}; $3"'
    add_program(user.programs / "python3", script)


def test_too_old_a_python_is_named(user):
    imitate_python(user, "sys.version_info = (3, 9, 2)")
    assert "needs Python 3.11 or newer. Found: Python 3.9.2" in user.install(status=1)
    assert contents(user.home) == {}


def test_a_python_without_venv_is_explained(user):
    imitate_python(user, "sys.modules['ensurepip'] = None")
    output = user.install(status=1, PYTHON="python3")
    assert f"apt install python3.{sys.version_info.minor}-venv" in output
    assert contents(user.home) == {}
