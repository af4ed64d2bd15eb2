"""Clean Up Specks under the user's eye: the specks are found once, and each can be overruled."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unspeckle._clean import LARGEST_CANDIDATE, Repairs, Search, apply_repairs, decide, doubt, is_doubtful
from unspeckle._picture.checks import check_picture
from unspeckle.worker.drawable import Drawable, Settings, as_list
from unspeckle.worker.effect import Effect

Flags = NDArray[np.bool_]
# How far a click may miss a speck, on the screen: one with a ring, and any other.
RING_REACH, PLAIN_REACH = 7, 3


class Choice(NamedTuple):
    """One click or drag. It names its specks by where they are, so that it outlasts a change elsewhere."""

    names: NDArray[np.int64]
    remove: bool
    # The pixel that was clicked, if the judge had not looked at what is there.
    blot: tuple[int, int] | None = None


class Review:
    """Call `settle` first, and whenever the settings change. `choices` grows and shrinks in place."""

    def __init__(self, drawable: Drawable, choices: list[Choice]) -> None:
        self._drawable, self._choices = drawable, choices
        self._search = Search(check_picture(drawable.pixels, **drawable.layout))
        self._settings: Settings = {}
        self._searched_size = -1
        nowhere = np.empty(0, np.intp)
        self.effect = Effect(drawable.pixels.copy(), nowhere, nowhere, 0)

    def settle(self, settings: Settings) -> None:
        if settings == self._settings:
            return
        size = settings["force_size"] if settings["force_size"] > LARGEST_CANDIDATE else 0
        if size != self._searched_size:
            self._find(size)
        self._settings = settings
        judged = self._specks[: self._judged]
        judged["remove"] = decide(judged, **settings)
        self._flagged = judged["remove"] | is_doubtful(judged, **settings)
        rows = np.flatnonzero(self._flagged & self._can_change[: self._judged])
        self._tour = rows[np.argsort(-doubt(judged[rows], **settings), kind="stable")]
        self._place = 0
        self._repaint()

    @property
    def state(self) -> dict[str, Any]:
        """For the dialog's buttons. The `place` in the tour counts from 1; 0 is before its start."""
        return {
            "place": self._place,
            "length": len(self._tour),
            "is_kept": bool(self._place and not self._removed[self._tour[self._place - 1]]),
            "can_undo": bool(self._choices),
        }

    @property
    def current_box(self) -> tuple[int, int, int, int] | None:
        """The x, y, width and height of the speck that the tour has reached."""
        if not self._place:
            return None
        x, y, width, height = self._specks[["x", "y", "width", "height"]][self._tour[self._place - 1]].item()
        return x, y, width, height

    def step(self, by: int) -> None:
        self._place = min(max(self._place + by, 1), len(self._tour))

    def flip(self) -> None:
        if self._place:
            self._toggle(self._tour[self._place - 1])

    def undo(self) -> None:
        del self._choices[-1:]
        self._repaint()

    def click(self, x: float, y: float, zoom: float) -> None:
        """Toggle the speck under the pointer, or the ringed one beside it, or whatever blot is there."""
        rows, columns = np.divmod(self._places, self._drawable.width)
        distances = np.maximum(abs(columns + 0.5 - x), abs(rows + 0.5 - y)) - 0.5

        def nearest(reach: float, among: Flags) -> int | None:
            near = np.flatnonzero((distances <= reach) & among[self._owners])
            return int(self._owners[near[distances[near].argmin()]]) if len(near) else None

        hit = nearest(0, self._can_change)
        # Zoomed in, a ring grows with the picture. Zoomed out, nobody aims at one pixel.
        ringed = nearest(RING_REACH / min(zoom, 1), self._removed | self._shown_as_kept)
        if rows_meant := [row for row in ((hit, ringed) if zoom >= 1 else (ringed, hit)) if row is not None]:
            self._toggle(rows_meant[0])
        elif self._add_blot(blot := (int(x // 1), int(y // 1))):
            self._choose([len(self._specks) - 1], remove=True, blot=blot)
        elif (missed := nearest(PLAIN_REACH / zoom, self._can_change)) is not None:
            self._toggle(missed)

    def drag(self, corners: list[float], remove: bool) -> None:
        """Keep or remove every speck whose middle is in a rectangle, given as x, y, x, y."""
        specks, inside = self._specks, self._can_change.copy()
        for ends, start, length in ((corners[::2], "x", "width"), (corners[1::2], "y", "height")):
            middle = specks[start] + specks[length] / 2
            inside &= (min(ends) <= middle) & (middle <= max(ends))
        if inside.any():
            self._choose(np.flatnonzero(inside), remove=remove)

    def _toggle(self, row: int) -> None:
        self._choose([row], remove=not self._removed[row])

    def _choose(self, rows: Any, *, remove: bool, blot: tuple[int, int] | None = None) -> None:
        self._choices.append(Choice(self._names[rows], remove, blot))
        self._repaint()

    def _find(self, force_size: int) -> None:
        found = self._search.find(force_size, self._drawable.where)
        self._specks, self._judged, self._searched_size = found[:0], len(found), force_size
        self._repairs = Repairs(*np.empty((3, 0), np.int32))
        # The pixels that removing a speck can change, as flat indices, each with its speck's row.
        self._places = self._owners = np.empty(0, np.int32)
        self._add(found)
        for choice in self._choices:
            if choice.blot:
                self._add_blot(choice.blot)

    def _add_blot(self, point: tuple[int, int]) -> bool:
        blot = self._search.speck_at(*point)
        blot["remove"] = False
        self._add(blot)
        return bool(len(blot) and self._can_change[-1])

    def _add(self, specks: NDArray[Any]) -> None:
        drawable = self._drawable
        targets, donors, rows = self._search.repairs(specks, np.arange(len(specks)))
        added = Repairs(targets, donors, rows + len(self._specks))
        # A blot goes before the specks in it, so that they take the colour of what replaces it.
        self._repairs = Repairs(*map(np.concatenate, zip(added, self._repairs, strict=True)))
        _, real = drawable.permitted(targets, as_list(drawable.pixels)[donors])
        self._places = np.concatenate([self._places, targets[real]])
        self._owners = np.concatenate([self._owners, added.rows[real]])
        self._specks = specks = np.concatenate([self._specks, specks], dtype=specks.dtype)
        self._can_change = np.bincount(self._owners, minlength=len(specks)) > 0
        corners = specks["y"].astype(np.int64) * drawable.width + specks["x"]
        self._names = corners << 32 | specks["area"].astype(np.int64) << 1 | specks["light"]

    def _repaint(self) -> None:
        drawable, pixels = self._drawable, self.effect.pixels
        self._removed = self._specks["remove"].copy()
        for choice in self._choices:
            self._removed[np.isin(self._names, choice.names)] = choice.remove
        self._shown_as_kept = ~self._removed & np.pad(self._flagged, (0, len(self._specks) - self._judged))
        result, repairs = as_list(pixels), self._repairs.of(self._removed)
        result[self.effect.changed] = as_list(drawable.pixels)[self.effect.changed]
        apply_repairs(np.atleast_3d(pixels), repairs)
        # Two specks may share a rim.
        places = np.sort(repairs.targets)
        places = places[np.diff(places, prepend=-1) > 0]
        result[places], real = drawable.permitted(places, result[places])
        kept = self._places[self._shown_as_kept[self._owners]]
        self.effect = Effect(pixels, places[real], kept, int(np.sum(self._removed & self._can_change)))
