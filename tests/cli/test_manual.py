import pytest

from tests.examples import ROOT
from unspeckle.cli.main import SUBCOMMANDS, unspeckle


@pytest.mark.parametrize("name", sorted(SUBCOMMANDS.keys() - {"gimp"}))
def test_every_option_is_in_the_manual(name):
    manual = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    options = [
        word for param in unspeckle.get_command(None, name).params for word in param.opts if word[0] == "-"
    ]
    assert [option for option in options if f"`{option}" not in manual] == []
