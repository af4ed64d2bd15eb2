"""The top of the command line: a group that imports a subcommand only when it is asked for."""

from importlib import import_module

import click

# Each subcommand, and the module of this package that defines it under the same name.
SUBCOMMANDS = {
    "clean": "filters",
    "despeckle": "filters",
    "mask": "filters",
    "tune": "scoring",
    "compare": "scoring",
    "gimp": "gimp",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        command: click.Command = getattr(import_module(f"unspeckle.cli.{SUBCOMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  unspeckle clean scan.tif -o clean.tif
  unspeckle clean book/ -o cleaned/ --changes review/
  unspeckle mask frames/ -o masks/ --foreground light
  unspeckle clean --help""",
)
@click.version_option(package_name="unspeckle")
def unspeckle() -> None:
    """Remove specks and holes from scans, line art and masks without blurring the rest.

    If in doubt, use `clean`: it needs no settings, and changes nothing but specks.
    """
