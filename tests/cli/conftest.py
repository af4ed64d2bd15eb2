import pytest
from click.testing import CliRunner

from unspeckle.cli.main import unspeckle


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more, status=0, input=None):
        result = CliRunner().invoke(unspeckle, [*words.split(), *more], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
