"""The worker's answers. `unspeckle_hosts.client.Worker` makes the requests and says what each is for."""

from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._picture.changes import DOUBTFUL, FILLED, REMOVED
from unspeckle.parameters import CLEAN, FILTERS, SELECTION, Filter
from unspeckle.warmup import preload
from unspeckle.worker import headers, wording
from unspeckle.worker.drawable import Drawable, Settings
from unspeckle.worker.effect import Effect, as_marks, busiest_point, measure_effect, repair_layers
from unspeckle.worker.headers import Header
from unspeckle.worker.image_selection import ImageSelection
from unspeckle.worker.preview import Background, draw_window

if TYPE_CHECKING:
    from unspeckle.worker.speck_review import Choice, Review

# A header, and the parts of a payload.
Reply = tuple[Header, list[memoryview]]

# The background of a mask whose objects are known.
BACKGROUNDS: dict[str | None, Background] = {"light": "dark", "dark": "light"}


class _Run(NamedTuple):
    """One filter, with its settings, on one drawable."""

    declared: Filter
    settings: Settings
    drawable: Drawable
    effect: Effect
    objects: str | None

    @property
    def counts(self) -> str:
        return wording.counts(self.declared, self.effect.specks, len(self.effect.changed))

    @property
    def summary(self) -> Header:
        report = f"{self.counts} {wording.assumptions(self.drawable, self.objects)}".strip()
        return {"specks": self.effect.specks, "pixels": len(self.effect.changed), "report": report}


class Session:
    def __init__(self) -> None:
        self._selection: ImageSelection | None = None
        self._drawable: Drawable | None = None
        # Kept, so that panning, another view and OK do not filter again.
        self._last: _Run | None = None
        self._review: Review | None = None
        # For each drawable that has been reviewed, by its identity.
        self._choices: defaultdict[int, list[Choice]] = defaultdict(list)

    def answer(self, request: Header, payload: bytes) -> Reply | None:
        """The reply to a request, which may be an error. Only "prepare" gets none."""
        if request.get("request") == "prepare":
            with suppress(Exception):  # The request that needs the filter will meet the error again.
                preload(headers.one_of(request, "filter", FILTERS).name)
            return None
        handlers = {
            "selection": lambda request: self._set_selection(request, payload),
            "load": lambda request: self._load(request, payload),
            "apply": self._apply,
            "select": self._select,
            "layer": self._layer,
            "preview": self._preview,
            "open": self._open,
            **dict.fromkeys(("click", "drag", "step", "flip", "undo"), self._overrule),
        }
        try:
            return headers.one_of(request, "request", handlers)(request)
        except (ValueError, TypeError) as error:
            return {"error": str(error)}, []
        except MemoryError:
            self._last = self._review = None
            return {"error": "There is not enough memory. Close other images, or crop the layer."}, []

    def _set_selection(self, request: Header, payload: bytes) -> Reply:
        self._selection = ImageSelection(request, payload)
        return {}, []

    def _load(self, request: Header, payload: bytes) -> Reply:
        earlier, self._drawable = self._drawable, None
        drawable = Drawable(request, payload, self._selection)
        if earlier and drawable.is_same_as(earlier):
            self._drawable = earlier
        else:
            self._drawable, self._last, self._review = drawable, None, None
        return {}, []

    def _apply(self, request: Header) -> Reply:
        run = self._run(request)
        return run.summary, [_raw(run.effect.pixels)] if len(run.effect.changed) else []

    def _select(self, request: Header) -> Reply:
        if self._selection is None:
            raise ValueError("no selection has been set")
        run = self._run(request)
        changed = as_marks(run.drawable, run.effect.changed)
        return run.summary, [_raw(self._selection.mark(changed, run.drawable.x, run.drawable.y))]

    def _layer(self, request: Header) -> Reply:
        run = self._run(request)
        layers = repair_layers(run.drawable, run.effect)
        return {**run.summary, "layers": list(layers)}, [_raw(layer) for layer in layers.values()]

    def _open(self, request: Header) -> Reply:
        run = self._run(request, is_watched=True)
        return {"look_at": busiest_point(run.drawable, run.effect)}, []

    def _preview(self, request: Header) -> Reply:
        declared, settings, drawable, effect, objects = run = self._run(request, is_watched=True)
        review = self._review if declared is CLEAN else None
        sentences = wording.explanation(declared, settings, drawable), wording.assumptions(drawable, objects)
        texts = {
            "counts": run.counts,
            "explanation": " ".join(sentences).strip(),
            "warning": wording.warning(declared, settings, drawable),
            "legend": {"removed": REMOVED, "filled": FILLED, **({"kept": DOUBTFUL} if review else {})},
            "review": review.state if review else None,
        }
        background = "dark" if declared is SELECTION else BACKGROUNDS.get(objects, drawable.prevailing_tone)
        window = draw_window(request, drawable, effect, background, review.current_box if review else None)
        return {**run.summary, **texts}, [_raw(window)]

    def _overrule(self, request: Header) -> Reply:
        if self._run(request, is_watched=True).declared is not CLEAN or (review := self._review) is None:
            raise ValueError(f"only {CLEAN.title} has a review")
        match request["request"]:
            case "click":
                x, y = headers.coordinates(request, "point", 2)
                review.click(x, y, headers.zoom(request, "zoom"))
            case "drag":
                review.drag(
                    headers.coordinates(request, "corners", 4), headers.field(request, "remove", bool)
                )
            case "flip":
                review.flip()
            case "undo":
                review.undo()
            case "step":
                review.step(headers.number(request, "by", -1, 1))
                if box := review.current_box:
                    return {"look_at": [box[0] + box[2] / 2, box[1] + box[3] / 2]}, []
        return {}, []

    def _run(self, request: Header, *, is_watched: bool = False) -> _Run:
        if (drawable := self._drawable) is None:
            raise ValueError("no picture has been loaded")
        declared = headers.one_of(request, "filter", FILTERS)
        settings = drawable.resolve(_checked(declared, headers.field(request, "settings", dict)))
        # A review gets ready to repaint every speck, which a script's call has no use for.
        if declared is CLEAN and (is_watched or drawable.identity in self._choices):
            if self._review is None:
                from unspeckle.worker.speck_review import Review

                self._review = Review(drawable, self._choices[drawable.identity])
            self._review.settle(settings)
            return _Run(declared, settings, drawable, self._review.effect, None)
        if self._last is None or self._last[:2] != (declared, settings):
            self._last = None
            effect = measure_effect(drawable, drawable.filtered(declared, settings))
            self._last = _Run(declared, settings, drawable, effect, drawable.objects(declared, settings))
        return self._last


def _checked(declared: Filter, given: Settings) -> Settings:
    settings = {each.name: each.check(given.get(each.name, each.default)) for each in declared.parameters}
    if unknown := given.keys() - settings.keys():
        raise ValueError(f"{declared.title} has no setting {min(unknown)!r}")
    return settings


def _raw(pixels: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(pixels).reshape(-1).view(np.uint8).data
