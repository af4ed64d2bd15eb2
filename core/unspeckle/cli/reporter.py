"""What a batch tells the user: progress, notes and failures as they come, and one summary."""

import dataclasses
import heapq
import json
import sys
import threading
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from unspeckle.cli.plan import Plan, Task
from unspeckle.cli.request import STANDARD_STREAM, Request
from unspeckle.files.recipe import FileReport

if TYPE_CHECKING:
    from tqdm import tqdm

_COUNTS = ("pages", "specks", "pixels", "doubtful")
_PAGES_NAMED = 5


class FileOutcome(NamedTuple):
    task: Task
    report: FileReport | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return str(self.task.source or "standard input")

    @property
    def status(self) -> str:
        return "failed" if self.error else "done" if self.report else "skipped"


class DoubtfulPage(NamedTuple):
    name: str
    doubtful: int


class Reporter:
    def __init__(self, request: Request, plan: Plan) -> None:
        self.request, self.plan = request, plan
        self.bar: tqdm[Any] | None = None
        self.told: Counter[str] = Counter()
        # A file counts as one page until it is open.
        self.total_pages = len(plan.tasks)
        self.pages_left: dict[Task, int] = {}
        self.counting = threading.Lock()

    def _advance(self, pages: int) -> None:
        if self.total_pages < 2 or self.request.quiet or not sys.stderr.isatty():
            return
        if self.bar is None:
            from tqdm import tqdm

            self.bar = tqdm(total=self.total_pages, unit="page", leave=False)
        self.bar.total = self.total_pages
        self.bar.update(pages)

    def page_done(self, task: Task, pages: int) -> None:
        with self.counting:
            if task not in self.pages_left:
                self.total_pages += pages - 1
            self.pages_left[task] = self.pages_left.get(task, pages) - 1
            self._advance(1)

    def file_done(self, outcome: FileOutcome) -> None:
        if outcome.error:
            self._tell(f"error: {outcome.name}: {outcome.error}")
        for note in outcome.report.notes if outcome.report else ():
            self.told[note] += 1
            if self.told[note] == 1:
                self._tell(f"note: {outcome.name}: {note}")
        with self.counting:
            self._advance(self.pages_left.pop(outcome.task, 1))

    def _tell(self, line: str) -> None:
        if self.bar is not None:
            self.bar.clear()
        click.echo(_printable(line), err=True)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()

    def summarise(self, outcomes: list[FileOutcome]) -> None:
        for note, count in self.told.items():
            if count > 1:
                self._tell(f"note: {_count(count - 1, 'more file')}: {note}")
        reports = [outcome.report for outcome in outcomes if outcome.report]
        statuses = Counter(outcome.status for outcome in outcomes)
        totals = {
            "files": len(reports),
            **{name: sum(getattr(each, name) for each in reports) for name in _COUNTS},
            "failed": statuses["failed"],
            "skipped": statuses["skipped"],
        }
        output_is_taken = self.request.output == STANDARD_STREAM
        if self.request.json:
            document = {
                "files": [self._describe(outcome) for outcome in outcomes],
                "ignored": [str(path) for path in self.plan.strays],
                "total": totals,
            }
            click.echo(json.dumps(document, indent=2), err=output_is_taken)
        elif not self.request.quiet:
            click.echo(self._summary(totals, reports), err=output_is_taken)
            if (pages := _worth_a_look(outcomes)) and totals["pages"] > 1:
                names = (f"{page.name} ({page.doubtful:,})" for page in pages)
                click.echo(_printable(f"worth a look: {', '.join(names)}"), err=output_is_taken)

    def _describe(self, outcome: FileOutcome) -> dict[str, Any]:
        source, output = outcome.task.source, outcome.task.output or self.request.output
        return {
            "input": str(source or STANDARD_STREAM),
            "output": output and str(output),
            "status": outcome.status,
            "error": outcome.error,
            **dataclasses.asdict(outcome.report or FileReport()),
        }

    def _summary(self, totals: dict[str, int], reports: list[FileReport]) -> str:
        pages = f" ({_count(totals['pages'], 'page')})" if totals["pages"] > totals["files"] else ""
        verb = "would change" if self.request.dry_run else "changed"
        parts = [
            f"{_count(totals['files'], 'file')}{pages}: "
            f"{_count(totals['specks'], 'speck')}, {_count(totals['pixels'], 'pixel')} {verb}"
        ]
        tones = Counter(tone for report in reports for tone in report.foreground)
        if tones:
            choices = (tone if len(tones) == 1 else f"{tone} on {count:,}" for tone, count in tones.items())
            parts.append(f"foreground {', '.join(choices)}")
        folders = sum(path.is_dir() for path in self.plan.strays)
        others = len(self.plan.strays) - folders
        remarks = {
            f"{_count(totals['doubtful'], 'doubtful speck')} kept": totals["doubtful"],
            f"{totals['skipped']:,} done before": totals["skipped"],
            f"{_count(others, 'other file')} ignored": others,
            f"{_count(folders, 'subfolder')} ignored": folders,
            f"{totals['failed']:,} failed": totals["failed"],
        }
        return "; ".join(parts + [remark for remark, count in remarks.items() if count])


def _worth_a_look(outcomes: list[FileOutcome]) -> list[DoubtfulPage]:
    """The pages with the most doubtful specks; of equal ones, the first."""
    pages = (
        DoubtfulPage(f"{each.name} page {number}" if each.report.pages > 1 else each.name, count)
        for each in outcomes
        if each.report
        for number, count in each.report.doubtful_by_page.items()
    )
    return heapq.nlargest(_PAGES_NAMED, pages, key=lambda page: page.doubtful)


def _printable(line: str) -> str:
    """A file's name must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
