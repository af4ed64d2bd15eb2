"""Lay out spotless pages from blocks."""

import cv2
import numpy as np

from training import figures, pictures, writing
from training.pen import Pen

TEXT = {
    writing.paragraph: 24,
    writing.mixed_sizes: 11,
    writing.form: 8,
    writing.leaders: 8,
    writing.table: 6,
    writing.bullets: 2,
    writing.few_words: 4,
    writing.formulae: 2,
    writing.dot_matrix: 3,
    writing.handwriting: 5,
    writing.rubber_stamp: 3,
}
FIGURES = {
    figures.chart: 9,
    figures.technical_drawing: 5,
    figures.stipple: 9,
    figures.cartoon: 3,
    figures.engraving: 3,
    figures.ornament: 2,
    figures.dotted_lines: 2,
    figures.solids: 1.5,
    figures.faint_lines: 3,
    figures.screen: 4,
    figures.shaded_bars: 3,
    figures.terrain: 4,
    figures.music: 2,
    figures.dot_pattern: 1.5,
    pictures.photograph_block: 1,
    pictures.drawing_block: 3,
}
_EXERCISES = {
    figures.dotted_lines: 5,
    figures.chart: 6,
    figures.stipple: 7,
    figures.screen: 7,
    figures.solids: 3,
    figures.cartoon: 2,
    figures.terrain: 1.5,
    figures.faint_lines: 1.5,
    figures.shaded_bars: 1,
    writing.few_words: 4,
    writing.leaders: 3,
    writing.form: 2,
    writing.handwriting: 4,
    writing.paragraph: 5,
}
# Kinds of layout that no training page has.
HELD_OUT = {writing.verse: 25, writing.timetable: 25, writing.bibliography: 25, figures.flow_chart: 15}


def make_page(chance, material, width, height, dpi):
    """Return the tones of a page, or of part of one, with white paper."""
    pt = dpi / 72
    if chance.odds(0.2):
        return pictures.manual_page(chance, material, width, height, pt)
    page = np.full((height, width), 255, np.uint8)
    kinds = {**TEXT, **FIGURES}
    if material.held_out:
        kinds = {**kinds, **HELD_OUT, pictures.drawing_block: 0}
    elif chance.odds(0.025):
        return page
    left, top, right, bottom = (chance.choice([0.02, *[chance.uniform(0.03, 0.22)] * 2]) for _ in range(4))
    boxes = [
        (
            int(left * width),
            int(top * height),
            int((1 - left - right) * width),
            int((1 - top - bottom) * height),
        )
    ]
    for _ in range(chance.choice([0, 0, 0, 0, 1, 1, 2, 3])):
        boxes += _split(chance, boxes.pop(0), int(pt * chance.scale(2, 20)))
    for x, y, across, down in boxes:
        if min(across, down) > 40:
            pen = Pen(chance, material, across, down, pt)
            chance.weighted(kinds)(pen)
            page[y : y + down, x : x + across] = _finish(chance, pen)
    if chance.odds(0.45) and bottom * height > 16 * pt:
        pen = Pen(chance, material, width, int(bottom * height), pt)
        writing.folio(pen)
        page[-pen.height :] &= pen.tones
    return page


def make_exercise(chance, material, dpi, kinds=_EXERCISES, room=1, above=0.5):
    """A small page of what looks most like dirt, with the odds `above` of some text above it."""
    width, height = (
        int(room * min(dpi * chance.uniform(low, 1.6 * low), 1600 * chance.uniform(0.7, 1)))
        for low in (2.2, 1.5)
    )
    page, pt = np.full((height, width), 255, np.uint8), dpi / 72
    left, top = int(width * chance.uniform(0.01, 0.2)), int(height * chance.uniform(0.01, 0.12))
    for kind, share in [(writing.paragraph, 0.22)] * chance.odds(above) + [
        (chance.weighted(kinds), chance.uniform(0.7, 1))
    ]:
        pen = Pen(chance, material, width - 2 * left, int((height - top) * share), pt)
        kind(pen)
        page[top : top + pen.height, left : left + pen.width] = pen.tones
        top += pen.height
    if chance.odds(0.25):
        pen.tones, (pen.height, pen.width) = page, page.shape
        writing.lone_dashes(pen)
    return page


def _split(chance, box, gap):
    x, y, width, height = box
    if chance.odds(height / (0.6 * width + height)):
        cut = int(height * chance.uniform(0.25, 0.7))
        return [(x, y, width, cut), (x, y + cut + gap, width, max(height - cut - gap, 1))]
    cut = int(width * chance.uniform(0.3, 0.65))
    return [(x, y, cut, height), (x + cut + gap, y, max(width - cut - gap, 1), height)]


def _finish(chance, pen):
    """Now and then a block is pale, worn, wavering, on a tint or reversed."""
    tones = np.ascontiguousarray(pen.tones)
    if chance.odds(0.1) and pen.pt > 3:
        tones = cv2.erode(tones, np.ones((round(pen.pt * chance.uniform(0.15, 0.4)) + 1,) * 2, np.uint8))
    if chance.odds(0.07):
        y, x = np.indices(tones.shape, np.float32)
        shifts = (chance.field(tones.shape, pen.pt * 6) * np.float32(pen.pt * 0.5) for _ in range(2))
        tones = cv2.remap(tones, x + next(shifts), y + next(shifts), cv2.INTER_LINEAR, borderValue=255)
    if chance.odds(0.12):
        wear = (
            chance.field(tones.shape, max(pen.pt * chance.scale(0.4, 3), 1.5))
            + chance.field(tones.shape, 30 * pen.pt) / 2
        )
        tones = ~(~tones * (chance.uniform(0.7, 1) + chance.uniform(0.1, 0.3) * wear).clip(0, 1)).astype(
            np.uint8
        )
    ink, paper = chance.weighted(
        {(0, 255): 40, (255, 0): 3, (90, 255): 2, (0, 205): 2, (255, 110): 1, (140, 255): 1}
    )
    return cv2.convertScaleAbs(tones, alpha=(paper - ink) / 255, beta=ink)
