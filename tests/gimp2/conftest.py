"""These tests run only when asked for: UNSPECKLE_TEST_GIMP2=1 pytest tests/gimp2"""

import json
import os
from pathlib import Path

import pytest

from tests.gimp.chroot import or_skip
from tests.gimp2 import chroot
from tests.gimp2.driver import Gimp2
from tests.install.conftest import home, unspeckle_gimp  # noqa: F401
from unspeckle.install.plugin import MANIFEST, write_plugin

collect_ignore_glob = [] if os.environ.get("UNSPECKLE_TEST_GIMP2") else ["*.py"]


@pytest.fixture(scope="session")
def root():
    return or_skip(chroot.build)


@pytest.fixture(scope="session")
def gimp2(root, tmp_path_factory):
    """GIMP 2.10 with the plug-in installed, in a home folder with an awkward name."""
    place = tmp_path_factory.mktemp("gimp2") / "Zoë's 家"
    folder = write_plugin(place / "profile/plug-ins", gimp_major=2)
    python, binds = chroot.python_launcher(place)
    manifest = Path(folder, MANIFEST)
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "python": str(python)}))
    return Gimp2(root, place, binds)
