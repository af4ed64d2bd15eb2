"""How the worker is started, and what it inherits."""

import ctypes
import os
import subprocess
import sys

import pytest

from unspeckle_hosts.client import Failure, Worker


def failure_of(script, **options):
    """What the client says when `script` runs in the worker's place."""
    worker = Worker("python", launcher=[sys.executable, "-c", script], **options)
    try:
        with pytest.raises(Failure) as failure:
            worker.set_selection(1, 1, "u8")
    finally:
        worker.close()
    return failure.value.args[0]


def test_standard_input_is_the_null_device_by_the_time_numpy_loads():
    script = (
        "import os, stat, sys\n"
        "def watch(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'numpy':\n"
        "        os._exit(40 + stat.S_ISCHR(os.fstat(0).st_mode))\n"
        "sys.addaudithook(watch)\n"
        "from unspeckle.worker.worker import main\n"
        "main()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as worker:
        assert worker.wait(60) == 41


def test_a_worker_that_never_answers_is_given_up_on():
    assert "no answer within 0.3 seconds" in failure_of("import time; time.sleep(600)", timeout=0.3)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has a DLL folder")
def test_gimps_dll_folder_and_path_stay_with_the_host(tmp_path, monkeypatch):
    kernel, folder = ctypes.windll.kernel32, ctypes.create_unicode_buffer(999)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    kernel.SetDllDirectoryW(str(tmp_path))
    try:
        message = failure_of(
            "import ctypes, os, sys\n"
            "folder = ctypes.create_unicode_buffer(999)\n"
            "ctypes.windll.kernel32.GetDllDirectoryW(999, folder)\n"
            "sys.exit(f'<{folder.value}|{os.environ[\"PATH\"]}>')"
        )
        kernel.GetDllDirectoryW(len(folder), folder)
    finally:
        kernel.SetDllDirectoryW(None)
    assert "(<|" in message
    assert tmp_path.name not in message
    assert folder.value == str(tmp_path)
