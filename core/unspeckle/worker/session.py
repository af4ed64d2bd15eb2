"""The worker's answers. `unspeckle_hosts.client.Worker` makes the requests and says what each is for."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.changes import Changes, changed_pixels, count_changes
from unspeckle.parameters import FILTERS, Filter
from unspeckle.warmup import preload
from unspeckle.worker import fields, report, views
from unspeckle.worker.canvas import Canvas
from unspeckle.worker.fields import Request
from unspeckle.worker.picture import Picture, Settings

Reply = tuple[dict[str, Any], bytes | memoryview]


class Outcome(NamedTuple):
    declared: Filter
    settings: Settings
    pixels: NDArray[Any]
    changes: Changes
    choices: str

    @property
    def counts(self) -> str:
        return report.counts(self.declared, *self.changes)

    @property
    def summary(self) -> dict[str, Any]:
        specks, pixels = map(int, self.changes)
        return {"specks": specks, "pixels": pixels, "report": f"{self.counts} {self.choices}".strip()}


class Session:
    def __init__(self) -> None:
        self._canvas: Canvas | None = None
        self._picture: Picture | None = None
        # Kept, so that panning, another view and OK do not filter again.
        self._last: Outcome | None = None

    def answer(self, request: Request, payload: bytes) -> Reply | None:
        """The reply to a request, which may be an error. Only "prepare" gets none."""
        if request.get("request") == "prepare":
            with suppress(Exception):  # The request that needs the filter will meet the error again.
                self._prepare(request)
            return None
        handlers = {
            "canvas": self._set_canvas,
            "load": self._load,
            "apply": self._apply,
            "select": self._select,
            "preview": self._preview,
        }
        try:
            return fields.one_of(request, "request", handlers)(request, payload)
        except (ValueError, TypeError) as error:
            return {"error": str(error)}, b""
        except MemoryError:
            return {"error": "There is not enough memory. Close other images, or crop the layer."}, b""

    def _prepare(self, request: Request) -> None:
        preload(fields.one_of(request, "filter", FILTERS).name)

    def _set_canvas(self, request: Request, payload: bytes) -> Reply:
        self._canvas = Canvas(request, payload)
        return {}, b""

    def _load(self, request: Request, payload: bytes) -> Reply:
        self._picture = self._last = None
        self._picture = Picture(request, payload, self._canvas)
        return {}, b""

    def _apply(self, request: Request, _payload: bytes) -> Reply:
        _, outcome = self._filter(request)
        return outcome.summary, _raw(outcome.pixels) if outcome.changes.pixels else b""

    def _select(self, request: Request, _payload: bytes) -> Reply:
        if self._canvas is None:
            raise ValueError("no canvas has been set")
        picture, outcome = self._filter(request)
        changed = changed_pixels(picture.pixels, outcome.pixels)
        return outcome.summary, _raw(self._canvas.mark(changed, picture.x, picture.y))

    def _preview(self, request: Request, _payload: bytes) -> Reply:
        picture, outcome = self._filter(request)
        subject = outcome.declared, outcome.settings, picture
        texts = {
            "counts": outcome.counts,
            "explanation": f"{report.explanation(*subject)} {outcome.choices}".strip(),
            "warning": report.warning(*subject),
            "legend": views.LEGEND,
        }
        return {**outcome.summary, **texts}, _raw(views.draw(request, picture, outcome.pixels))

    def _filter(self, request: Request) -> tuple[Picture, Outcome]:
        if (picture := self._picture) is None:
            raise ValueError("no picture has been loaded")
        declared = fields.one_of(request, "filter", FILTERS)
        settings = picture.resolve(_checked(declared, fields.field(request, "settings", dict)))
        if self._last is None or (self._last.declared, self._last.settings) != (declared, settings):
            self._last = None
            pixels = picture.filtered(declared, settings)
            changes = count_changes(picture.pixels, pixels)
            self._last = Outcome(
                declared, settings, pixels, changes, report.choices(declared, settings, picture)
            )
        return picture, self._last


def _checked(declared: Filter, given: Settings) -> Settings:
    settings = {each.name: each.check(given.get(each.name, each.default)) for each in declared.parameters}
    if unknown := given.keys() - settings.keys():
        raise ValueError(f"{declared.title} has no setting {min(unknown)!r}")
    return settings


def _raw(pixels: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(pixels).reshape(-1).view(np.uint8).data
