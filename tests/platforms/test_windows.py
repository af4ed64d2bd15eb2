"""Installing and finding GIMP on Windows. They write to the registry, so they run only under Wine."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.install.download import copy_project, lend_kernels
from unspeckle.install.folders import Kind, find_plugin_folders
from unspeckle.install.plugin import is_current, is_installed, read_manifest
from unspeckle.install.programs import Gimp, find_gimps

if "UNSPECKLE_TEST_OLD_PYTHON" not in os.environ:
    pytest.skip("needs ./test.sh --on wine", allow_module_level=True)

import winreg

from unspeckle.install.windows import PACKAGES, UNINSTALL

OLD_PYTHON = Path(os.environ["UNSPECKLE_TEST_OLD_PYTHON"])
STORE_PACKAGE = "GIMP.43237F745459_3.0.41.0_x64__nq49gba4h4mx8"


@pytest.fixture
def user(tmp_path, monkeypatch):
    """An empty profile with an awkward name, on a machine with no Python."""
    user = tmp_path / "Zoë & 家"
    for name, folder in (("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local"), ("TEMP", "Temp")):
        (user / folder).mkdir(parents=True)
        monkeypatch.setenv(name, str(user / folder))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(user / "Local"))
    monkeypatch.setenv("PROGRAMFILES", str(user / "Program Files"))
    monkeypatch.setenv("PATH", os.path.expandvars(r"%SystemRoot%\System32"))
    return user


@pytest.fixture
def register():
    keys = []

    def register(root, key, name, value):
        with winreg.CreateKey(root, key) as opened:
            winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, str(value))
        keys.append((root, key))

    yield register
    for root, key in keys:
        winreg.DeleteKey(root, key)


def add_console(folder, version):
    """A stand-in for gimp-console that only tells its version."""
    from distlib.scripts import ScriptMaker

    folder.mkdir(parents=True, exist_ok=True)
    maker = ScriptMaker(None, folder)
    maker.script_template = f"print('GNU Image Manipulation Program version {version}.4')"
    maker.make("console = unused:unused")
    return (folder / "console.exe").rename(folder / f"gimp-console-{version}.exe")


def double_click(script, *arguments, status=0):
    line = subprocess.list2cmdline([script, *arguments])
    done = subprocess.run(line, shell=True, input=b"\r\n", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = done.stdout.decode("ascii", "replace")
    assert done.returncode == status, output
    assert "Press any key" in output.splitlines()[-1]
    return output


@pytest.mark.parametrize(
    "home", ["Program Files/GIMP 3", "Local/Programs/GIMP 3", "registered", "on the path"]
)
def test_gimp_is_found_wherever_it_was_installed(user, register, monkeypatch, home):
    console = add_console(user / home / "bin", "3.2")
    register(winreg.HKEY_LOCAL_MACHINE, rf"{UNINSTALL}\GIMP-3_is1", "InstallLocation", user / "registered")
    monkeypatch.setenv("PATH", str(user / "on the path/bin"), prepend=os.pathsep)
    assert find_gimps() == [Gimp("3.2", Kind.NATIVE, (str(console),))]


def test_the_stores_gimp_and_its_diverted_profile_are_found(user, register):
    register(winreg.HKEY_CURRENT_USER, rf"{PACKAGES}\{STORE_PACKAGE}", "PackageRootFolder", user)
    profile = user / "Local/Packages/GIMP.43237F745459_nq49gba4h4mx8/LocalCache/Roaming/GIMP/3.0"
    profile.mkdir(parents=True)
    assert [(gimp, gimp.profiles()) for gimp in find_gimps()] == [(Gimp("3.0", Kind.STORE), [profile])]
    assert find_plugin_folders() == [(profile / "plug-ins", 3)]


def test_with_nothing_to_run_on_the_window_says_what_to_do(user):
    project = copy_project(user / "unspeckle-main")
    assert "Neither GIMP nor Python" in double_click(project / "install.cmd", status=1)
    shutil.rmtree(project / "core")
    assert "Extract All" in double_click(project / "install.cmd", status=1)


def test_the_python_of_the_stores_gimp_is_borrowed(user, register, monkeypatch):
    monkeypatch.setenv("TEMP", str(user.parent))  # Wine's xcopy cannot read the user's name.
    package = user.parent / "Program Files/WindowsApps" / STORE_PACKAGE
    gimp = package / "VFS/ProgramFilesX64/GIMP"
    # As in GIMP, the library lies apart from the program.
    shutil.copytree(
        OLD_PYTHON, gimp / "bin", ignore=shutil.ignore_patterns("Lib", "Library", "DLLs", "*.pdb")
    )
    for part in ("Lib", "DLLs"):
        shutil.copytree(OLD_PYTHON / part, gimp / "lib/python3.10", dirs_exist_ok=True)
    (gimp / "bin/python._pth").write_text(r"..\lib\python3.10")
    register(winreg.HKEY_CURRENT_USER, rf"{PACKAGES}\{STORE_PACKAGE}", "PackageRootFolder", package)
    assert "usage: install.cmd" in double_click(copy_project(user / "project") / "install.cmd", "--help")
    assert not list(user.parent.glob("unspeckle-python-*"))


def test_install_cmd_from_gimps_own_python_and_then_uninstall_cmd(user, register, monkeypatch):
    gimp = user.parent / "Art & design (x64)/GIMP"
    shutil.copytree(OLD_PYTHON, gimp / "bin")
    register(winreg.HKEY_CURRENT_USER, rf"{UNINSTALL}\GIMP-3_is1", "InstallLocation", f"{gimp}\\")
    plugins = user / "Roaming/GIMP/3.0/plug-ins"
    plugins.mkdir(parents=True)
    project, environment = copy_project(user / "unspeckle-main (1)"), user / "Local/unspeckle/environment"
    (user / "uv.toml").write_text(f"no-index = true\nfind-links = ['{os.environ['PIP_FIND_LINKS']}']")
    monkeypatch.setenv("UV_CONFIG_FILE", str(user / "uv.toml"))
    lend_kernels(environment / "Lib/site-packages")

    output = double_click(project / "install.cmd")
    assert "Fetching uv" in output
    assert "choose Filters > Enhance > Clean Up Specks" in output
    assert is_current(plugins, gimp_major=3)
    assert Path(read_manifest(plugins)["python"]) == environment / "Scripts/python.exe"
    assert b"No problem" in subprocess.check_output([environment / "Scripts/unspeckle", "gimp", "doctor"])

    assert "is uninstalled" in double_click(project / "uninstall.cmd")
    assert not is_installed(plugins)
    assert not environment.parent.exists()
