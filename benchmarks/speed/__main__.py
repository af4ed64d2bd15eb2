"""Time every filter through every interface, beside its peers: python -m benchmarks.speed DATA_FOLDER [PART...]"""

from pathlib import Path

import click

from benchmarks.speed import corners, library, worst
from unspeckle.filters.warmup import compile_kernels

PARTS = {
    part.__name__: part
    for part in (
        library.pages,
        library.art,
        library.paper,
        library.masks,
        corners.corners,
        corners.threads,
        worst.worst,
    )
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data, parts):
    compile_kernels()
    for name in parts or PARTS:
        PARTS[name](data)


main()
