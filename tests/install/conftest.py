import sys

import pytest
from click.testing import CliRunner

from unspeckle.cli.gimp import gimp

# The others furnish a machine with shell scripts. tests/platforms/test_windows.py covers Windows.
if sys.platform == "win32":
    collect_ignore_glob = ["test_[!p]*.py", "test_packaging.py"]


@pytest.fixture
def user(tmp_path):
    from tests.install.user import User

    return User(tmp_path)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder with an awkward name, on a machine whose only programs are those in ~/bin."""
    home = tmp_path / "Zoë's 家"
    (home / "bin").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / "bin"))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "GIMP2_DIRECTORY", "GIMP3_DIRECTORY"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def unspeckle_gimp(home):
    """Run `unspeckle gimp ...`, check its exit status and return its output."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(gimp, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
