"""The options about files that all three filters share."""

import sys
from pathlib import Path
from typing import NamedTuple

import click

STANDARD_STREAM = "-"


class Request(NamedTuple):
    inputs: tuple[str, ...]
    output: str | None
    in_place: bool
    overwrite: bool
    skip_existing: bool
    recursive: bool
    format: str | None
    changes: str | None
    dry_run: bool
    protect: Path | None
    json: bool
    quiet: bool
    jobs: int | None
    max_pixels: int

    @property
    def is_batch(self) -> bool:
        return len(self.inputs) > 1 or (self.inputs[0] != STANDARD_STREAM and Path(self.inputs[0]).is_dir())

    def check(self) -> None:
        from_stream, to_stream = STANDARD_STREAM in self.inputs, self.output == STANDARD_STREAM
        conflicts = {
            # An unset shell variable must not come to mean the current folder.
            "a path is empty": "" in (*self.inputs, self.output, self.changes),
            "say where the result goes with -o, or pass --in-place or --dry-run": (
                self.output is None and not self.in_place and not self.dry_run
            ),
            "--in-place cannot be used with -o, --format, --skip-existing or standard input": (
                self.in_place and (self.output or self.format or self.skip_existing or from_stream)
            ),
            "choose one of --overwrite and --skip-existing": self.overwrite and self.skip_existing,
            "standard input must be the only input": from_stream and self.is_batch,
            "standard output takes one file; name a folder with -o": to_stream and self.is_batch,
            "--changes needs a file or a folder": self.changes == STANDARD_STREAM,
        }
        for message, applies in conflicts.items():
            if applies:
                raise click.UsageError(message)
        if to_stream and not self.dry_run and (sys.__stdout__ is None or sys.stdout.isatty()):
            state = "closed" if sys.__stdout__ is None else "a terminal"
            raise click.UsageError(f"standard output is {state}; redirect it, or name a file with -o")
