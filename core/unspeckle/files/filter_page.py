"""One page through a filter."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import unspeckle
from unspeckle._picture.checks import check_picture
from unspeckle._picture.no_data import find_withheld
from unspeckle._picture.where import check_where
from unspeckle.arrays import Array
from unspeckle.files.as_shown import ShownPage, as_shown, put_back, upright
from unspeckle.files.errors import FilterError, ImageError
from unspeckle.files.masks import check_same_size
from unspeckle.files.page import Page
from unspeckle.files.recipe import PageReport, Recipe
from unspeckle.files.samples import with_channel_axis
from unspeckle.parameters import CLEAN, MASK, Filter

_loading = threading.Lock()


class FilteredPage(NamedTuple):
    page: Page
    report: PageReport
    # The (H, W, 3) picture of changes, if it was asked for.
    drawing: Array | None


class _FilterResult(NamedTuple):
    pixels: Array
    report: PageReport = PageReport()
    # (H, W) bool: the doubtful specks, if they are to be drawn.
    doubtful: Array | None = None


def load_filter(declared: Filter) -> Callable[..., Array]:
    """Numba's import cannot be entered by two threads at once, so all wait here for the first."""
    with _loading:
        return _load_filter(declared)


@cache
def _load_filter(declared: Filter) -> Callable[..., Array]:
    import_module("unspeckle._picture.changes")
    function: Callable[..., Array] = getattr(unspeckle, declared.function)
    return function


def filter_page(recipe: Recipe, page: Page, *, draw: bool = False) -> FilteredPage:
    before, layout = shown = as_shown(page, recipe.labels)
    if recipe.where is not None:
        check_same_size("the protected area's mask", recipe.where, before)
    try:
        masked = _mask_no_data(before, page, recipe.settings.get("ignore"))
        after, report, doubtful = _run_filter(recipe, shown._replace(pixels=masked), draw)
    except (TypeError, ValueError) as error:  # The settings are checked, so it is this kind of picture.
        raise ImageError(str(error)) from error
    except MemoryError:
        raise
    except Exception as error:
        raise FilterError from error
    from unspeckle._picture.changes import count_changes, draw_changes

    page = put_back(page, before, np.ma.getdata(after), recipe.labels)
    # Count what the file will hold: a change can round away at a low depth.
    after = as_shown(page, recipe.labels).pixels
    report = report._replace(**count_changes(before, after)._asdict())
    drawing = draw_changes(before, after, doubtful=doubtful, **layout) if draw else None
    return FilteredPage(page, report, drawing)


def _mask_no_data(shown: Array, page: Page, ignore: ArrayLike | None) -> Array:
    """`ignore` names values as they are stored, which the filter does not see."""
    missing = find_withheld(with_channel_axis(page.pixels), None, ignore)
    if page.no_data is not None:
        missing = page.no_data if missing is None else missing | page.no_data
    if missing is None:
        return shown
    mask = np.broadcast_to(upright(missing, page)[..., None], with_channel_axis(shown).shape)
    return np.ma.MaskedArray(shown, mask.reshape(shown.shape))


def _run_filter(recipe: Recipe, shown: ShownPage, draw: bool) -> _FilterResult:
    function, report = load_filter(recipe.filter), PageReport()
    settings = {name: value for name, value in recipe.settings.items() if name != "ignore"}
    if recipe.filter is CLEAN:
        return _clean_and_count_doubts(shown, settings, recipe.where, draw)
    if recipe.filter is MASK:
        settings, report = _resolve_mask(shown, settings)
    return _FilterResult(function(shown.pixels, **settings, **shown.layout, where=recipe.where), report)


def _clean_and_count_doubts(
    shown: ShownPage, settings: dict[str, Any], where: Array | None, draw: bool
) -> _FilterResult:
    from unspeckle._clean import Search, is_doubtful

    settings = {parameter.name: parameter.default for parameter in CLEAN.parameters} | settings
    search = Search(check_picture(shown.pixels, **shown.layout))
    coverage = check_where(where, search.picture)
    specks = search.choose(settings, coverage)
    doubtful = specks[is_doubtful(specks, **settings)]
    marks = search.mark(doubtful) if draw else None
    return _FilterResult(search.remove(specks, coverage), PageReport(doubtful=len(doubtful)), marks)


def _resolve_mask(shown: ShownPage, settings: dict[str, Any]) -> tuple[dict[str, Any], PageReport]:
    """Files, unlike arrays, default to "auto", so the choice has to be reported."""
    from unspeckle._mask.thresholding import describe_mask

    asked = {name: settings.get(name, "auto") for name in ("foreground", "channel")}
    choice = describe_mask(shown.pixels, **asked, **shown.layout)
    return settings | choice._asdict(), PageReport(foreground=choice.objects)
