"""The command as a real process: signals, a full disk, a terminal, and what it imports."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tifffile

import unspeckle
from tests.files.pictures import speckled

COMMAND = [sys.executable, "-m", "unspeckle"]
# As on a system or a disk that has no nameless files.
WITH_NAMED_DRAFTS = [
    sys.executable,
    "-c",
    "import os; del os.O_TMPFILE; import unspeckle.__main__ as m; m.main()",
]

if sys.platform != "linux":
    pytest.skip("needs /proc and mount namespaces", allow_module_level=True)


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "shelf" / "book.tif"
    path.parent.mkdir()
    tifffile.imwrite(
        path, np.array([speckled(shape=(600, 600))] * 60), photometric="minisblack", compression="zlib"
    )
    return path


def freeze_while_writing(process, book):
    """Returns with the process stopped, and part of the output written."""
    while process.poll() is None:
        process.send_signal(signal.SIGSTOP)
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(OSError):
                target = descriptor.readlink()
                if target.parent == book.parent and target != book and descriptor.stat().st_size:
                    return
        process.send_signal(signal.SIGCONT)
        time.sleep(0.005)
    pytest.fail("the command ended before it was seen writing")


@pytest.mark.parametrize("output", [["--in-place"], ["-o", "out.tif"]])
@pytest.mark.parametrize(
    ("command", "number"),
    [(COMMAND, signal.SIGINT), (COMMAND, signal.SIGKILL), (WITH_NAMED_DRAFTS, signal.SIGTERM)],
)
def test_a_signal_in_the_middle_of_a_write_leaves_no_trace(book, output, command, number):
    before = book.read_bytes()
    with subprocess.Popen(
        [*command, "despeckle", book, *output],
        cwd=book.parent,
        stderr=subprocess.PIPE,
        # A test run in the background would hand down "ignore Ctrl-C".
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        freeze_while_writing(process, book)
        process.send_signal(number)
        process.send_signal(signal.SIGCONT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == -number
    assert list(book.parent.iterdir()) == [book]
    assert book.read_bytes() == before


def with_private_mounts(script, **environment):
    unshare = ["unshare", "--mount", *["--map-root-user"] * (os.getuid() != 0), "bash", "-ec"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    return subprocess.run([*unshare, script], capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("output", ["--in-place", "-o out.tif"])
@pytest.mark.parametrize("command", [COMMAND, WITH_NAMED_DRAFTS])
def test_a_full_disk_leaves_the_original_and_nothing_else(book, tmp_path, output, command):
    done = with_private_mounts(
        f"""mkdir "$DISK"; mount -t tmpfs -o size={book.stat().st_size + 50_000} none "$DISK"; cd "$DISK"
        cp "$BOOK" .; {shlex.join(command)} despeckle -q book.tif {output} || echo status $?
        cmp "$BOOK" book.tif; ls -A""",
        DISK=str(tmp_path / "disk"),
        BOOK=str(book),
    )
    assert done.stdout == "status 1\nbook.tif\n"
    assert (
        done.stderr == f"error: book.tif: the disk is full: {'out.tif' if '-o' in output else 'book.tif'}\n"
    )


def test_a_read_only_installation_with_no_home_folder(tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", speckled())
    done = with_private_mounts(
        f"""for folder in "$PACKAGE" "$ENVIRONMENT" "$WORK/void"; do
            mkdir -p "$folder"; mount --bind "$folder" "$folder"; mount -o remount,bind,ro "$folder"
        done
        cd "$WORK"; env -i HOME="$WORK/void/none" {shlex.join(COMMAND)} despeckle in.tif -o out.tif""",
        PACKAGE=str(Path(unspeckle.__file__).parent),
        ENVIRONMENT=sys.prefix,
        WORK=str(tmp_path),
    )
    assert (done.returncode, done.stderr) == (0, "")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), unspeckle.despeckle(speckled()))


def test_progress_shows_on_a_terminal_only(book):
    import termios

    shutil.copy(book, book.with_name("second.tif"))
    words = [*COMMAND, "despeckle", book.parent, "--dry-run", "--jobs", "1"]
    assert subprocess.run(words, capture_output=True).stderr == b""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen(words, stderr=theirs, stdout=subprocess.DEVNULL), open(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while part := screen.read(4096):
                shown += part
    assert b"/61 [" in shown


@pytest.mark.parametrize("subcommand", ["", "clean", "despeckle", "mask", "tune", "compare"])
def test_help_has_examples_and_loads_nothing_heavy(subcommand):
    words = [sys.executable, "-X", "importtime", "-m", "unspeckle", *subcommand.split(), "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Examples:" in done.stdout
    assert "click" in imported
    assert not imported & {"numpy", "numba", "PIL", "tqdm"}


def test_output_that_nobody_takes_is_a_failure_without_a_traceback(book):
    for options in ["-o", "-"], ["--dry-run", "--json"]:
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                [*COMMAND, "despeckle", book, *options], stdout=full, stderr=subprocess.PIPE
            )
        assert done.returncode != 0
        assert done.stderr.startswith(b"error: ")
        assert b"Traceback" not in done.stderr
        assert b"Exception" not in done.stderr
