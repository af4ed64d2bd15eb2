"""`unspeckle gimp install`, `uninstall` and `doctor`, from this environment."""

import json
import os
import sys
import time

import numpy as np
import pytest
from PIL import Image

import unspeckle
from tests.install.machine import add_profile, add_program, contents, says_version
from unspeckle.install import trial
from unspeckle.install.doctor import check_snap
from unspeckle.install.folders import Kind
from unspeckle.install.plugin import is_current, is_installed, write_plugin
from unspeckle.install.programs import Gimp
from unspeckle.sample import make_sample


@pytest.fixture
def plugin(home):
    """The plug-in's folder in a profile of GIMP 3.0."""
    return write_plugin(add_profile(home / ".config/GIMP", "3.0"), gimp_major=3)


def test_without_gimp_install_says_so_and_shows_the_cleaned_sample(home, unspeckle_gimp):
    output = unspeckle_gimp("install")
    assert "No GIMP was found" in output
    assert not (home / ".config").exists()
    picture = output.partition("Before and after: ")[2].strip()
    halves = [half[8:-8, 8:-8] for half in np.hsplit(np.asarray(Image.open(picture)), 2)]
    np.testing.assert_array_equal(halves, [make_sample(), unspeckle.clean(make_sample())])
    assert "No GIMP was found" in unspeckle_gimp("doctor", status=1)


def test_each_profile_gets_its_own_host_and_uninstall_restores_it(home, unspeckle_gimp):
    folders = {major: add_profile(home / ".config/GIMP", name) for major, name in ((2, "2.10"), (3, "3.2"))}
    for folder in folders.values():
        add_program(folder / "other/other.py", "")
    before = contents(home / ".config")
    assert "Restart GIMP" in unspeckle_gimp("install")
    assert all(is_current(folder, gimp_major=major) for major, folder in folders.items())
    assert "No GIMP was started" in unspeckle_gimp("doctor")
    assert unspeckle_gimp("uninstall").count("Removed") == 2
    assert contents(home / ".config") == before
    assert "was not installed" in unspeckle_gimp("uninstall")


def test_a_named_folder_is_used_alone_and_found_again_later(home, unspeckle_gimp, monkeypatch):
    usual = add_profile(home / ".config/GIMP", "3.0")
    monkeypatch.chdir(home)
    unspeckle_gimp("install", "--plugin-dir", "my plüg-ins", "--gimp-version", "2.10")
    assert not is_installed(usual)
    monkeypatch.chdir("/")
    (home / "my plüg-ins/unspeckle/unspeckle.py").write_text("from an older release")
    unspeckle_gimp("install")
    assert is_current(home / "my plüg-ins", gimp_major=2)
    unspeckle_gimp("uninstall")
    assert contents(home / "my plüg-ins") == {}


def test_a_folder_that_cannot_be_written_fails_the_install_but_not_the_others(home, unspeckle_gimp):
    blocked, free = (add_profile(home / ".config/GIMP", version) for version in ("3.0", "3.2"))
    blocked.write_text("a file in the folder's place")
    assert "could not be written" in unspeckle_gimp("install", status=1)
    assert is_installed(free)


def edit_manifest(plugin, **changes):
    manifest = plugin / "unspeckle.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **changes}))


def start_gimp_later(plugin, listing):
    pluginrc = plugin.parents[1] / "pluginrc"
    pluginrc.write_text(listing)
    os.utime(pluginrc, (time.time() + 60,) * 2)


FAULTS = {
    "is not in": lambda plugin: (plugin / "unspeckle.json").unlink(),
    "is damaged": lambda plugin: (plugin / "unspeckle_hosts/wire.py").unlink(),
    "from another release": lambda plugin: edit_manifest(plugin, filters=[]),
    "which is gone": lambda plugin: edit_manifest(plugin, python=str(plugin / "python")),
    "another installation": lambda plugin: edit_manifest(plugin, python="/bin/sh"),
    "not executable": lambda plugin: (plugin / "unspeckle.py").chmod(0o644),
    "no working Python support": lambda plugin: start_gimp_later(plugin, '(proc-def "file-png-load" 1)'),
    "did not load the plug-in": lambda plugin: start_gimp_later(plugin, '(proc-def "python-fu-eval" 1)'),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_doctor_names_the_cause_and_a_cure(plugin, unspeckle_gimp, cause):
    FAULTS[cause](plugin)
    output = unspeckle_gimp("doctor", status=1)
    assert cause in output
    assert output.count("Problem:") == output.count("Cure:") == 1


@pytest.mark.parametrize(
    ("version", "cause"),
    [("2.8.22", "is not supported"), ("3.2.0", "never been started"), ("3.0.4", "could not be started")],
)
def test_doctor_explains_a_gimp_that_it_cannot_check(home, plugin, unspeckle_gimp, version, cause):
    add_program(home / "bin/gimp", says_version(version))
    assert cause in unspeckle_gimp("doctor", status=1)


def test_doctor_repeats_the_last_words_of_a_broken_worker(home, unspeckle_gimp, monkeypatch):
    python = add_program(home / "python", "echo \"No module named 'numba'\" >&2")
    monkeypatch.setattr(sys, "executable", str(python))
    assert "No module named 'numba'" in unspeckle_gimp("doctor", status=1)


@pytest.mark.parametrize("command", ["install", "doctor"])
def test_a_worker_that_hangs_is_given_up_on(home, unspeckle_gimp, monkeypatch, command):
    python = add_program(home / "python", f"exec {sys.executable} -c 'import time; time.sleep(600)'")
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(trial, "ANSWER_SECONDS", 0.2)
    assert "no answer" in unspeckle_gimp(command, status=1)


@pytest.mark.parametrize(
    ("environment", "python", "is_visible"),
    [
        ("Unspeckle", "/usr/bin/python3", False),
        (".local", "Unspeckle/python3", False),
        ("Unspeckle", ".local/python3", False),
        ("Unspeckle", "Unspeckle/python3", True),
    ],
)
def test_a_snap_needs_a_python_that_it_can_see(home, environment, python, is_visible):
    link = home / environment / "bin/python"
    link.parent.mkdir(parents=True)
    link.symlink_to(home / python)
    cures = [problem.cure for problem in check_snap(Gimp("3.2", Kind.SNAP), link)]
    assert ["self-contained Python" in cure for cure in cures] == ([] if is_visible else [True])
