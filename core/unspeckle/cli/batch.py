"""Run a filter over the planned files, on all cores."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import click

from unspeckle.cli.plan import Task, make_plan
from unspeckle.cli.report import Outcome, Reporter
from unspeckle.cli.request import STANDARD_STREAM, Request
from unspeckle.files.errors import explain
from unspeckle.files.masks import read_area
from unspeckle.files.parallel import available_cores
from unspeckle.files.process import Recipe, process
from unspeckle.parameters import Filter


def run_batch(declared: Filter, settings: dict[str, Any], request: Request) -> int:
    """Returns the exit status."""
    try:
        plan = make_plan(request)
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
    reporter = Reporter(request, plan)
    pool = ThreadPoolExecutor(recipe.threads)
    try:
        futures = [pool.submit(_run_task, recipe, task, request, reporter) for task in plan.tasks]
        for future in as_completed(futures):
            reporter.file_done(future.result())
    finally:
        # After Ctrl-C there is no waiting for the pages in work: nothing of them is on disk yet.
        pool.shutdown(wait=False, cancel_futures=True)
        reporter.close()
    outcomes = [future.result() for future in futures]
    reporter.summarise(outcomes)
    return int(any(outcome.error for outcome in outcomes))


def _run_task(recipe: Recipe, task: Task, request: Request, reporter: Reporter) -> Outcome:
    if task.done_before:
        return Outcome(task)
    try:
        source = task.source or sys.stdin.buffer.read()
        spool = io.BytesIO() if request.output == STANDARD_STREAM else None
        report = process(recipe, source, spool or task.output, task.changes, reporter.page_done)
        if spool:
            sys.stdout.buffer.write(spool.getbuffer())
            sys.stdout.buffer.flush()
    except Exception as error:  # Whatever is wrong with one file, the others go on.
        return Outcome(task, error=explain(error))
    return Outcome(task, report)
