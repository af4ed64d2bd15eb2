import pytest
from unspeckle.cli.main import SUBCOMMANDS, unspeckle

from tests.examples import ROOT, run_examples


@pytest.mark.parametrize("page", ["docs/command.md", "docs/formats.md"])
def test_the_examples_run(page, tmp_path):
    assert run_examples(page, tmp_path) > 0


@pytest.mark.parametrize("name", sorted(SUBCOMMANDS.keys() - {"gimp"}))
def test_every_option_is_in_the_manual(name):
    manual = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    options = [
        word for param in unspeckle.get_command(None, name).params for word in param.opts if word[0] == "-"
    ]
    assert [option for option in options if f"`{option}" not in manual] == []
