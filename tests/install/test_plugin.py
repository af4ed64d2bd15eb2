import json
import os
import subprocess
import sys

import pytest

from tests.install.machine import contents
from unspeckle.install.plugin import is_current, remove_plugin, write_plugin
from unspeckle.parameters import FILTERS


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no exec bit")
@pytest.mark.parametrize("major", [2, 3])
def test_folder_has_what_gimp_needs_to_register_it(tmp_path, major):
    folder = write_plugin(tmp_path / "new/plug-ins", gimp_major=major)
    assert [path.name for path in folder.rglob("*.py") if os.access(path, os.X_OK)] == [f"{folder.name}.py"]
    assert (folder / "unspeckle.py").read_bytes().startswith(b"#!/usr/bin/env python%d\n" % major)
    assert [path.name for path in folder.glob("*/gimp?")] == [f"gimp{major}"]


def test_manifest_names_this_python_and_every_parameter(tmp_path):
    manifest = json.loads((write_plugin(tmp_path, gimp_major=3) / "unspeckle.json").read_bytes())
    assert manifest["python"] == sys.executable
    for written, declared in zip(manifest["filters"], FILTERS.values(), strict=True):
        assert written["title"] == declared.title
        assert [(each["name"], each["default"], each["maximum"]) for each in written["parameters"]] == [
            (each.name, each.default, each.maximum) for each in declared.parameters
        ]


def test_an_upgrade_drops_the_modules_of_the_release_before(tmp_path):
    write_plugin(tmp_path / "upgraded", gimp_major=2)
    assert not is_current(tmp_path / "upgraded", gimp_major=3)
    upgraded = write_plugin(tmp_path / "upgraded", gimp_major=3)
    assert contents(upgraded) == contents(write_plugin(tmp_path / "fresh", gimp_major=3))


def test_removal_takes_bytecode_too_and_leaves_no_folder(tmp_path):
    folder = write_plugin(tmp_path, gimp_major=3)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    (folder / "unspeckle_hosts/wire.pyc").write_text("as Python 2 leaves it")
    assert remove_plugin(tmp_path)
    assert contents(tmp_path) == {}
    assert not remove_plugin(tmp_path)


def test_removal_keeps_every_file_that_is_not_ours(tmp_path):
    for name in ("other/other.py", "unspeckle/notes.txt", "unspeckle/unspeckle_hosts/mine.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    before = contents(tmp_path)
    manifest = write_plugin(tmp_path, gimp_major=3) / "unspeckle.json"
    edited = json.loads(manifest.read_text())
    edited["files"] += ["../other/other.py", str(tmp_path / "other/other.py")]
    manifest.write_text(json.dumps(edited))
    assert remove_plugin(tmp_path)
    assert contents(tmp_path) == before


def test_another_plugin_of_the_same_name_is_neither_replaced_nor_removed(tmp_path):
    (tmp_path / "unspeckle").mkdir()
    (tmp_path / "unspeckle/unspeckle.py").write_text("somebody's own")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match="not written by this installer"):
        write_plugin(tmp_path, gimp_major=3)
    assert not remove_plugin(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("damage", [b"", b"[]", b"{}", b"\xff"])
def test_a_damaged_manifest_stops_neither_repair_nor_removal(tmp_path, damage):
    manifest = write_plugin(tmp_path, gimp_major=3) / "unspeckle.json"
    manifest.write_bytes(damage)
    assert not is_current(tmp_path, gimp_major=3)
    write_plugin(tmp_path, gimp_major=3)
    assert is_current(tmp_path, gimp_major=3)
    manifest.write_bytes(damage)
    assert remove_plugin(tmp_path)
    assert contents(tmp_path) == {}
