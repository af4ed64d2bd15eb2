"""What only Wine's trace of system calls can show. `./test.sh --on wine` runs this last.

On Windows a peek at a pipe waits while another thread reads it, which Wine does not imitate.
"""

import pytest

from tests.platforms.wine import python, wine

# NumPy also peeks at its output and error pipes, which is harmless. Hence the two controls.
WITH_NUMPY_ALONE = (
    "import numpy, subprocess, sys; "
    "subprocess.run([sys.executable, '-c', 'import numpy'], stdin=subprocess.{}, capture_output=True)"
)
WITH_THE_WORKER = "from unspeckle.install.trial import clean_sample; clean_sample()"


def peeks(script):
    traced = wine(python(), "-c", script, variables={"WINEDEBUG": "-all,+relay"}, capture_output=True)
    assert traced.returncode == 0, traced.stdout
    return traced.stdout.count(b"PeekNamedPipe(")


def test_the_worker_never_peeks_at_its_input():
    setting = ["/v", "RelayInclude", "/d", "kernel32.PeekNamedPipe;kernelbase.PeekNamedPipe", "/f"]
    wine("reg", "add", r"HKCU\Software\Wine\Debug", *setting).check_returncode()
    without_input = peeks(WITH_NUMPY_ALONE.format("DEVNULL"))
    assert peeks(WITH_THE_WORKER) == without_input
    if peeks(WITH_NUMPY_ALONE.format("PIPE")) == without_input:
        pytest.skip("this NumPy does not peek even where it could, so the trace proves nothing")
