"""`unspeckle tune` and `compare`: masks against corrected copies of them."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from unspeckle.cli.options import ignore_option, max_pixels_option, parameter_option, spell_options
from unspeckle.files.errors import explain
from unspeckle.parameters import CHANNEL, FOREGROUND


def _command(examples: str) -> Callable[[Callable[..., None]], click.Command]:
    existing = click.Path(exists=True, path_type=Path)
    params = [
        click.Argument(
            ["paths"], nargs=-1, required=True, type=existing, metavar="MASK IDEAL [MASK IDEAL]..."
        ),
        ignore_option("Leave out the pixels where the ideal mask has this grey value."),
        click.Option(
            ["--ignore-mask"],
            type=existing,
            metavar="MASK",
            help="Leave out the pixels where this picture is white.",
        ),
        parameter_option(FOREGROUND),
        parameter_option(CHANNEL),
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
        max_pixels_option,
    ]
    return click.command(params=params, epilog=f"\b\nExamples:\n{examples}")


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError, MemoryError) as error:
        raise click.ClickException(explain(error)) from error


@_command(
    "  unspeckle tune noisy.png corrected.png\n"
    "  unspeckle mask frames/ -o masks/ $(unspeckle tune frames/ corrected/)"
)
def tune(as_json: bool, **options: Any) -> None:
    """Find the `mask` settings that best fit corrected copies.

    Prints them as options for `unspeckle mask`. Each MASK is a noisy mask and IDEAL its corrected copy.
    Both may be folders: then each file in IDEAL goes with the one of the same name in MASK.
    """
    import unspeckle
    from unspeckle.cli.pairs import read_pairs

    with _without_traceback():
        pairs = read_pairs(**options)
        settings = unspeckle.tune_mask(pairs.masks, pairs.ideals, ignore=pairs.ignore)
    settings = {**settings, "foreground": pairs.foreground}
    if options["channel"] != CHANNEL.default:
        settings["channel"] = options["channel"]
    click.echo(json.dumps(settings) if as_json else spell_options(settings))


@_command(
    "  unspeckle compare result.png corrected.png\n  unspeckle compare masks/ truth/ --ignore 85 --ignore 170"
)
def compare(as_json: bool, **options: Any) -> None:
    """Score masks against ideal ones: F-measure and PSNR.

    The pixels of all pairs are pooled. MASK and IDEAL may be folders: then each file in IDEAL goes with
    the one of the same name in MASK.
    """
    from unspeckle._mask.scores import score_masks
    from unspeckle.cli.pairs import read_pairs

    with _without_traceback():
        pairs = read_pairs(**options)
        f_measure, psnr = score_masks(pairs.masks, pairs.ideals, ignore=pairs.ignore)
    if as_json:
        # JSON has no infinity, which is the PSNR of a perfect match.
        scores = {"f_measure": f_measure, "psnr": psnr if math.isfinite(psnr) else None}
        click.echo(json.dumps({**scores, "foreground": pairs.foreground}))
    else:
        click.echo(f"F-measure {f_measure:.4f}, PSNR {psnr:.2f} dB, foreground {pairs.foreground}")
