"""`unspeckle clean`, `despeckle` and `mask`. What does the work is imported only once there is work."""

import sys
from pathlib import Path
from typing import Any

import click

from unspeckle.cli.inputs import expand_wildcards
from unspeckle.cli.options import ignore_option, max_pixels_option, parameter_option
from unspeckle.cli.request import Request
from unspeckle.files.formats.registry import FORMATS
from unspeckle.parameters import CLEAN, DESPECKLE, MASK, Filter

_ANY_PATH = click.Path(readable=False, allow_dash=True)
_INPUTS = click.Argument(["inputs"], nargs=-1, required=True, metavar="INPUT...", type=_ANY_PATH)
_OUTPUT = click.Option(
    ["-o", "--output"],
    type=_ANY_PATH,
    help="A file, whose extension names the format; a folder; or - for standard output.",
)
_FILE_OPTIONS = (
    click.Option(
        ["--in-place"],
        is_flag=True,
        help="Replace each input. Lossy files are refused, except JPEG by clean.",
    ),
    click.Option(["--overwrite"], is_flag=True, help="Replace outputs that exist."),
    click.Option(["--skip-existing"], is_flag=True, help="Leave out inputs whose output exists: resume."),
    click.Option(["-r", "--recursive"], is_flag=True, help="Go into subfolders too."),
    click.Option(
        ["--format"],
        type=click.Choice([*FORMATS, "tif", "jpg"], case_sensitive=False),
        metavar="NAME",
        help=f"Write this format: {', '.join(FORMATS)}.  [default: that of each input]",
    ),
    click.Option(
        ["--changes"],
        type=_ANY_PATH,
        help="Also write a picture of what was removed and filled, to this PNG file or folder.",
    ),
    click.Option(["--dry-run"], is_flag=True, help="Only count; write nothing but --changes."),
    click.Option(
        ["--protect"],
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="MASK",
        help="A picture of the same size. Where it is white, nothing changes.",
    ),
    click.Option(["--json"], is_flag=True, help="Report each file as JSON."),
    click.Option(["-q", "--quiet"], is_flag=True, help="No progress bar and no summary."),
    click.Option(
        ["-j", "--jobs"],
        type=click.IntRange(min=1),
        metavar="N",
        help="How many files to work on at once.  [default: one for each core]",
    ),
    max_pixels_option,
)
_IGNORE = ignore_option(
    "A stored value that means no data, such as 255 or nan. It is neither changed nor spread."
)


def _command(declared: Filter, summary: str, examples: list[str]) -> click.Command:
    options = [*map(parameter_option, declared.parameters), _IGNORE]

    def run(**values: Any) -> None:
        settings = {str(option.name): values.pop(str(option.name)) for option in options}
        if sys.platform == "win32":
            values["inputs"] = expand_wildcards(values["inputs"])
        request = Request(**values)
        request.check()

        from unspeckle.cli.batch import run_batch

        click.get_current_context().exit(run_batch(declared, settings, request))

    return click.Command(
        declared.name,
        callback=run,
        params=[_INPUTS, _OUTPUT, *options, *_FILE_OPTIONS],
        short_help=summary,
        help=f"{declared.purpose}\n\nEach INPUT is a file, a folder, or - for standard input.",
        epilog="\n  ".join(["\b\nExamples:", *(f"unspeckle {declared.name} {line}" for line in examples)])
        + "\n\nExit status: 0 done, 1 some files failed, 2 wrong usage.",
    )


clean = _command(
    CLEAN,
    "Remove dirt from scans and line art, and keep dots and accents.",
    [
        "scan.tif -o clean.tif",
        "book.pdf -o cleaned.pdf",
        "scan.tif --dry-run --changes review.png",
        "book/ -o cleaned/ --skip-existing",
    ],
)
despeckle = _command(
    DESPECKLE,
    "Merge small regions of flat-colour art or label maps.",
    [
        "map.png -o flat.png --level 5",
        "classes/ -o merged/ --labels --ignore 255",
        "- -o - < in.pbm > out.pbm",
    ],
)
mask = _command(
    MASK,
    "Close holes and drop spots in masks of solid objects.",
    [
        "cutout.png -o solid.png",
        "frames/ -o masks/ --foreground light --hole-threshold -40",
    ],
)
