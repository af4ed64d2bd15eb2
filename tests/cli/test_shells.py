"""What shells hand to the command: wildcards, narrow code pages and closed streams."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_batches import save, tree
from tests.files.pictures import posix_only
from unspeckle.cli.inputs import expand_wildcards

COMMAND = [sys.executable, "-m", "unspeckle", "despeckle"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words, **options):
    return subprocess.run([*COMMAND, *words], stdin=subprocess.DEVNULL, capture_output=True, **options)


def test_only_stars_and_question_marks_are_wildcards():
    for name in "scan1.png", "scan[1].png", "[old]/a.tif", "[old]/b.tif":
        save(name)
    plain = ("scan[1].png", "scan[12].png", "none*.png", "-")
    assert expand_wildcards(plain) == plain
    assert expand_wildcards(["scan?.png"]) == ("scan1.png",)
    assert list(map(Path, expand_wildcards(["[old]/*.tif"]))) == [Path("[old]/a.tif"), Path("[old]/b.tif")]


def test_a_name_means_that_file():
    other = save("scan1.png").read_bytes()
    save("scan[1].png"), save("out1.png")
    assert command("scan[1].png", "-o", "out[1].png", "--overwrite").returncode == 0
    assert command("scan[1].png", "--in-place").returncode == 0
    files = tree()
    assert files["scan1.png"] == files["out1.png"] == other != files["scan[1].png"] == files["out[1].png"]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell does it")
def test_wildcards_are_expanded_on_windows():
    save("a.tif"), save("b.tif"), save("c.png")
    assert command("*.tif", "-o", "out").returncode == 0
    assert sorted(tree("out")) == ["a.tif", "b.tif"]


def test_a_path_that_the_code_page_cannot_spell_is_escaped():
    script = "import click, unspeckle.__main__ as m; m._prepare_streams(); click.echo('\\u0416.png')"
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([sys.executable, "-c", script], env=narrow, capture_output=True, check=True)
    assert printed.stdout.strip() == b"\\u0416.png"
    save("Ж.jpg")
    done = command("Ж.jpg", "-o", "out", "--json", env=narrow)
    assert (done.returncode, b"note: \\u0416.jpg" in done.stderr) == (0, True)


@posix_only
@pytest.mark.parametrize(
    ("closed", "words", "status", "message"),
    [
        ([1], "in.png -o out.png", 0, b""),
        ([0, 1, 2], "in.png -o out.png --json", 0, b""),
        ([1], "in.png -o -", 2, b"standard output is closed"),
        ([0], "- -o out.png", 1, b"the file is empty"),
    ],
)
def test_a_closed_stream_gives_no_traceback(closed, words, status, message):
    save("in.png")
    done = command(*words.split(), preexec_fn=lambda: [os.close(descriptor) for descriptor in closed])
    assert (done.returncode, Path("out.png").exists()) == (status, not status)
    assert message in done.stderr
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("options", ["-o -", "--dry-run --json"])
def test_a_reader_that_has_gone_gives_no_traceback(options):
    save("in.png")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = subprocess.run([*COMMAND, "in.png", *options.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"Traceback" not in done.stderr
    assert b"Exception" not in done.stderr
