"""Find and repaint the specks of one picture, across its renditions."""

from typing import Any

import numpy as np

from unspeckle._clean.candidates import find_blob_at, find_candidates
from unspeckle._clean.judge import judge
from unspeckle._clean.renditions import Rendition, render
from unspeckle._clean.repaint import REPAIR, RINGS, Repairs, apply_repairs, plan_repairs
from unspeckle._clean.table import LARGEST_CANDIDATE, SPECK, decide
from unspeckle._compiled.jit import frozen, kernel
from unspeckle._picture.checks import Picture
from unspeckle._picture.where import confine
from unspeckle.arrays import Array

# A blob under a click may cover this share of the picture. More is the paper.
_LARGEST_SHARE = 1 / 16


class Search:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self._no_data = picture.no_data
        # A speck has ground around it.
        self._renditions = render(picture, self._no_data) if min(picture.shape[:2]) >= 3 else []

    def find(self, force_size: int = 0, coverage: Array | None = None) -> Array:
        """Return the judged candidates, and any larger blobs of up to `force_size` pixels."""
        tables = []
        for rendition in self._renditions:
            tables.append(judge(rendition, list_candidates(rendition, self._renditions[0])))
            if force_size > LARGEST_CANDIDATE:
                blobs = find_candidates(rendition, force_size)
                tables.append(blobs[blobs["area"] > LARGEST_CANDIDATE])
        specks = self._sift(tables)
        return specks if coverage is None else specks[_are_near(specks, coverage != 0, 0)]

    def choose(self, settings: dict[str, Any], coverage: Array | None) -> Array:
        """Find the specks, and flag those that go at these checked settings."""
        specks = self.find(settings["force_size"], coverage)
        specks["remove"] = decide(specks, **settings)
        return specks

    def speck_at(self, x: int, y: int) -> Array:
        """Return a table of the smallest blob that holds this pixel, if any, however long or large."""
        height, width = self.picture.shape[:2]
        largest = max(int(_LARGEST_SHARE * height * width), LARGEST_CANDIDATE)
        inside = 0 <= x < width and 0 <= y < height
        blobs = self._sift(
            [find_blob_at(each, int(x), int(y), largest) for each in self._renditions if inside]
        )
        return blobs[np.argsort(blobs["area"], kind="stable")[:1]]

    def repairs(self, specks: Array, rows: Array) -> Repairs:
        """Return the copies that repaint these rows of the table, in the order in which to make them."""
        # Large specks go first, so that a hole in one takes its colour from the ground that replaced it.
        rows = rows[np.argsort(-specks["area"][rows].clip(0, 32767).astype(np.int16), kind="stable")]
        in_opacity = specks["in_opacity"][rows]
        if len(rows) and len(self._renditions) <= in_opacity.any():
            raise ValueError("these specks were not found in this picture")
        plans = [
            plan_repairs(rendition, specks, rows[in_opacity == rendition.of_opacity], self._no_data)
            for rendition in self._renditions
        ]
        plan = plans[0] if len(plans) == 1 else np.concatenate([np.empty(0, REPAIR), *plans])
        return Repairs(plan["target"], plan["donor"], plan["row"])

    def remove(self, specks: Array, coverage: Array | None) -> Array:
        """Return the picture, as it was given, without the specks that are to go."""
        result = self.picture.pixels.copy()
        apply_repairs(result, self.repairs(specks, np.flatnonzero(specks["remove"])))
        return self.picture.as_given(confine(result, self.picture, coverage))

    def mark(self, specks: Array) -> Array:
        """Flag the pixels of these specks, with their rims."""
        marks = np.zeros(self.picture.shape[:2], bool)
        marks.reshape(-1)[self.repairs(specks, np.arange(len(specks))).targets] = True
        return marks

    def _sift(self, tables: list[Array]) -> Array:
        """Join the tables, without the blobs that are not there to be removed."""
        specks = tables[0] if len(tables) == 1 else np.concatenate([np.empty(0, SPECK), *tables], dtype=SPECK)
        if len(self._renditions) > 1:
            # Beside transparency only opacity counts, so that an island is listed once and an edge stays.
            transparent = (self._renditions[1].tones == 255).reshape(self.picture.shape[:2])
            specks = specks[specks["in_opacity"] | ~_are_near(specks, transparent, RINGS // 2)]
        return specks if self._no_data is None else specks[~self._no_data.reshape(-1)[specks["seed"]]]


def list_candidates(rendition: Rendition, lightness: Rendition) -> Array:
    specks = find_candidates(rendition)
    if rendition.of_opacity and len(opaque := lightness.tones[rendition.tones < 32]):
        # What a magic wand leaves behind has the old background's tone, and the dot of an i its letter's.
        subject = int(opaque.sum(dtype=np.int64)) // len(opaque)
        expected = (subject - 128) * np.maximum(specks["peak"].astype(np.int64) - 64, 0) // 191 + 128
        specks["oddness"] = np.abs(lightness.tones[specks["seed"]] - expected) * ~specks["light"]
    return specks


def _are_near(specks: Array, flags: Array, margin: int) -> Array:
    near = np.empty(len(specks), bool)
    _test_boxes(specks, frozen(np.ascontiguousarray(flags)), margin, near)
    return near


@kernel
def _test_boxes(specks: Array, flags: Array, margin: int, near: Array) -> None:
    for index in range(len(specks)):
        speck = specks[index]
        near[index] = False
        for y in range(max(speck["y"] - margin, 0), min(speck["y"] + speck["height"] + margin, len(flags))):
            for flag in flags[y, max(speck["x"] - margin, 0) : speck["x"] + speck["width"] + margin]:
                near[index] |= flag
