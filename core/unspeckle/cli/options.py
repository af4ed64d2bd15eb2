"""Command-line options, made from the parameters' one declaration."""

from typing import Any

import click

from unspeckle.files.formats.registry import DEFAULT_MAX_PIXELS
from unspeckle.files.sample_values import parse_value
from unspeckle.parameters import Parameter

max_pixels_option = click.Option(
    ["--max-pixels"],
    type=click.IntRange(min=1),
    metavar="N",
    default=DEFAULT_MAX_PIXELS,
    help=f"Refuse a page with more pixels than this.  [default: {DEFAULT_MAX_PIXELS:,}]",
)


def ignore_option(help: str) -> click.Option:
    def parse(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
        try:
            # As a column, or three values would be taken for one colour.
            return [[parse_value(word)] for text in texts for word in text.split(",")] or None
        except ValueError as error:
            raise click.BadParameter("must be numbers or nan, such as 255 or 0,-9999.5,nan") from error

    help += " Repeat it, or use commas, for several."
    return click.Option(["--ignore"], multiple=True, metavar="VALUE", callback=parse, help=help)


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
