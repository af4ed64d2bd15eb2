import os
import shutil
import signal

import pytest
from PIL import Image

from tests.gimp import chroot, processes
from tests.gimp.desktop import open_desktop
from tests.gimp.harness import Gimp
from unspeckle.warmup import compile_kernels


@pytest.fixture(scope="session")
def gimp(tmp_path_factory):
    gimp = chroot.or_skip(Gimp, tmp_path_factory.mktemp("gimp"))
    compile_kernels()  # As the installer does.
    return gimp


@pytest.fixture(scope="session")
def lasting_desktop(gimp, tmp_path_factory):
    windowed = Gimp(tmp_path_factory.mktemp("desktop"))
    with open_desktop(windowed) as desktop:
        yield desktop


@pytest.fixture
def desktop(lasting_desktop, tmp_path):
    """A GIMP with windows, in which no dialog is open and none remembers any settings."""
    profile = lasting_desktop.gimp.profile
    yield lasting_desktop
    for process in processes.find(profile, processes.PLUG_IN):
        Image.fromarray(lasting_desktop.screen()).save(tmp_path / "screen.png")
        os.kill(process, signal.SIGKILL)
    shutil.rmtree(profile / "plug-in-settings", ignore_errors=True)
