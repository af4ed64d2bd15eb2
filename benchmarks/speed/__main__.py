"""Time every filter through every interface, beside its peers. Name PARTS to run only those."""

from pathlib import Path

import click

from benchmarks.speed.command import command
from benchmarks.speed.corners import corners, threads
from benchmarks.speed.documents import documents
from benchmarks.speed.gimp import gimp
from benchmarks.speed.library import art, masks, pages, paper
from benchmarks.speed.worst import worst
from unspeckle.warmup import compile_kernels

PARTS = {
    part.__name__: part
    for part in (pages, art, paper, masks, corners, worst, threads, command, documents, gimp)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data, parts):
    compile_kernels()
    for name in parts or PARTS:
        PARTS[name](data)


main()
