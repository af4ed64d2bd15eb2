"""Somebody who installs Unspeckle."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
from PIL import Image
from uv import find_uv_bin

import unspeckle
from tests.install.download import copy_project, lend_kernels
from unspeckle.install.plugin import is_current, read_manifest
from unspeckle.sample import make_sample

UV = find_uv_bin()
TOOLS = ("dirname", "realpath", "sh")
BASE_PYTHON = Path(sys.executable).resolve()
UV_CACHE = subprocess.check_output([UV, "cache", "dir"], text=True).strip()


class User:
    """Has an empty home folder and a copy of the project, on a machine with little but Python."""

    def __init__(self, folder):
        self.home = folder / "Zoë's 家"
        self.programs = folder / "programs"
        self.project = copy_project(folder / "the project")
        self.environment = self.home / ".local/share/unspeckle/environment"
        self.command = self.home / ".local/bin/unspeckle"
        self.settings = {}
        for made in (self.home, self.programs):
            made.mkdir()
        self.add_tools(*TOOLS)
        (self.programs / "python3").symlink_to(BASE_PYTHON)

    def add_tools(self, *names):
        for name in names:
            (self.programs / name).symlink_to(shutil.which(name))

    def run(self, *command, status=0, **variables):
        unwanted = ("XDG_", "GIMP", "NUMBA_", "PYTHON", "SUDO_", "UNSPECKLE_", "VIRTUAL_ENV", "DISPLAY")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
        environment |= {"HOME": self.home, "PATH": str(self.programs), "PYTHONDONTWRITEBYTECODE": "1"}
        environment |= {"UV_CACHE_DIR": UV_CACHE, **self.settings, **variables}
        finished = subprocess.run(
            command, env=environment, cwd=self.home, input="\n", capture_output=True, text=True
        )
        assert finished.returncode == status, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr

    def install(self, *arguments, **options):
        return self.run(self.project / "install.sh", *arguments, **options)

    @property
    def packages(self):
        return Path(sysconfig.get_path("purelib", "venv", {"base": self.environment}))

    def borrow_kernels(self):
        lend_kernels(self.packages)

    def compiled_files(self):
        return {path: path.stat().st_mtime_ns for path in self.packages.glob("*/**/__pycache__/*")}

    def assert_cleans(self, command, **variables):
        Image.fromarray(make_sample()).save(self.home / "scan.png")
        self.run(command, "clean", "scan.png", "-o", "cleaned.png", **variables)
        np.testing.assert_array_equal(Image.open(self.home / "cleaned.png"), unspeckle.clean(make_sample()))
        for name in ("scan.png", "cleaned.png"):
            (self.home / name).unlink()

    def assert_registered(self, plugin_dir, major):
        assert is_current(plugin_dir, gimp_major=major)
        assert Path(read_manifest(plugin_dir)["python"]).is_relative_to(self.environment)
