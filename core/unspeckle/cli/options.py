"""Command-line options, made from the parameters' one declaration."""

from typing import Any

import click

from unspeckle.files.formats.registry import MAX_PIXELS
from unspeckle.parameters import Parameter

max_pixels_option = click.Option(
    ["--max-pixels"],
    type=click.IntRange(min=1),
    metavar="N",
    default=MAX_PIXELS,
    help=f"Refuse a page with more pixels than this.  [default: {MAX_PIXELS:,}]",
)


def parameter_option(parameter: Parameter[Any]) -> click.Option:
    def check(context: click.Context, option: click.Parameter, value: object) -> object:
        try:
            return parameter.check(value)
        except ValueError as error:
            raise click.BadParameter(str(error).removeprefix(f"{parameter.name} ")) from error

    names, kind = [f"--{parameter.option}"], type(parameter.default)
    if kind is bool:
        return click.Option(names, is_flag=True, help=parameter.help)
    choices = [choice for choice, _ in parameter.choices]
    return click.Option(
        names,
        type=click.Choice(choices) if choices else kind,
        metavar=None
        if choices
        else f"{parameter.minimum:g}..{parameter.maximum:g}".replace("e+0", "e").replace("e+", "e"),
        default=parameter.default,
        show_default=True,
        callback=check,
        help=parameter.help,
    )


def spell_options(settings: dict[str, Any]) -> str:
    """Settings as they would be typed."""
    words = (
        f"--{name.replace('_', '-')} {value if isinstance(value, str) else format(value, '.12g')}"
        for name, value in settings.items()
    )
    return " ".join(words)
