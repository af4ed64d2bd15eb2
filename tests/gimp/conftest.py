import pytest

from tests.gimp import chroot
from tests.gimp.harness import Gimp
from unspeckle.warmup import compile_kernels


@pytest.fixture(scope="session")
def gimp(tmp_path_factory):
    gimp = chroot.or_skip(Gimp, tmp_path_factory.mktemp("gimp"))
    compile_kernels()  # As the installer does.
    return gimp
