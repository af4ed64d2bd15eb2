"""Run a filter over the planned files, on all cores."""

import io
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import click

from unspeckle.cli.plan import Task, make_plan
from unspeckle.cli.reporter import FileOutcome, Reporter
from unspeckle.cli.request import STANDARD_STREAM, Request
from unspeckle.cores import available_cores
from unspeckle.files.errors import explain
from unspeckle.files.filter_page import load_filter
from unspeckle.files.masks import read_area
from unspeckle.files.process import process
from unspeckle.files.recipe import Recipe
from unspeckle.parameters import Filter


def run_batch(declared: Filter, settings: dict[str, Any], request: Request) -> int:
    """Returns the exit status."""
    try:
        plan = make_plan(declared, request)
        where = None if request.protect is None else ~read_area(request.protect, request.max_pixels)
    except (ValueError, OSError) as error:
        raise click.UsageError(explain(error)) from error
    recipe = Recipe(
        declared,
        settings,
        plan.format,
        # When resuming, pictures of changes may be left from the file that was interrupted.
        overwrite=request.overwrite or request.skip_existing,
        in_place=request.in_place,
        dry_run=request.dry_run,
        where=where,
        max_pixels=request.max_pixels,
        threads=request.jobs or available_cores(),
    )
    # Pillow frets about metadata that is only copied here.
    warnings.filterwarnings("ignore", module="PIL")
    reporter = Reporter(request, plan)
    pool = ThreadPoolExecutor(recipe.threads)
    try:
        futures = [pool.submit(_run_task, recipe, task, request, reporter) for task in plan.tasks]
        load_filter(declared)  # While the first pages are being decoded.
        for outcome in _as_completed(futures):
            reporter.file_done(outcome)
    finally:
        pool.shutdown(cancel_futures=True)
        reporter.close()
    outcomes = [future.result() for future in futures]
    reporter.summarise(outcomes)
    return int(any(outcome.error for outcome in outcomes))


def _as_completed(futures: list[Future[FileOutcome]]) -> Iterator[FileOutcome]:
    """Wakes now and then: Python handles a signal on this thread only, whichever thread it was sent to."""
    finished: SimpleQueue[Future[FileOutcome]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    remaining = len(futures)
    while remaining:
        with suppress(Empty):
            yield finished.get(timeout=0.02).result()
            remaining -= 1


def _run_task(recipe: Recipe, task: Task, request: Request, reporter: Reporter) -> FileOutcome:
    if task.done_before:
        return FileOutcome(task)
    try:
        source = task.source or sys.stdin.buffer.read()
        spool = io.BytesIO() if request.output == STANDARD_STREAM else None
        report = process(
            recipe, source, spool or task.output, task.changes, partial(reporter.page_done, task)
        )
        if spool:
            rest = spool.getbuffer()
            while rest:  # Under PYTHONUNBUFFERED one write may take only a part.
                rest = rest[sys.stdout.buffer.write(rest) :]
            sys.stdout.buffer.flush()
    except Exception as error:  # Whatever is wrong with one file, the others go on.
        return FileOutcome(task, error=explain(error))
    return FileOutcome(task, report)
