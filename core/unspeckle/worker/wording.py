"""Says in plain words what a filter's settings do to a picture. The host groups the digits, by its locale."""

import math

from unspeckle.parameters import CLEAN, DESPECKLE, MASK, SELECTION, Filter
from unspeckle.worker.drawable import Drawable, Settings

FULL_CONTRAST = 255


def counts(declared: Filter, specks: int, pixels: int) -> str:
    if not pixels:
        return "Nothing changes."
    noun = "place" if declared in (MASK, SELECTION) else "speck"
    verb = "changes" if specks == 1 else "change"
    return f"{_several(specks, noun)} {verb}, {_several(pixels, 'pixel')} in all."


def assumptions(drawable: Drawable, objects: str | None) -> str:
    """What was decided on the user's behalf, or limits the filter."""
    sentences = [f"The objects are the {objects} parts."] if objects else []
    if drawable.where is not None:
        sentences.append(
            "Only the selected part changes."
            if drawable.where.any()
            else "The selection lies outside this layer."
        )
    if drawable.alpha_is_locked:
        sentences.append("Alpha is locked, so specks on transparency stay.")
    if len(drawable.locked) > drawable.alpha_is_locked:
        sentences.append("Channels that are switched off stay as they are.")
    return " ".join(sentences)


def explanation(declared: Filter, settings: Settings, drawable: Drawable) -> str:
    """What the settings come to on this picture."""
    if declared is DESPECKLE:
        return _despeckle(settings, drawable)
    return {CLEAN: _clean, MASK: _mask, SELECTION: _selection}[declared](settings)


def warning(declared: Filter, settings: Settings, drawable: Drawable) -> str:
    """Why this filter may be the wrong one for this picture."""
    if declared is not DESPECKLE or settings["labels"]:
        return ""
    if drawable.texture.is_smooth:
        return f"This layer has smooth tones or soft edges, which this posterises. Use {CLEAN.title}."
    if drawable.texture.has_halftone:
        return f"This erases the dense dots here. If they are halftone or dithering, use {CLEAN.title}."
    return ""


def _clean(settings: Settings) -> str:
    """Nothing at the defaults, so that the dialog stays calm."""
    specks = "specks" if settings["tone"] == "both" else f"{settings['tone']} specks"
    limit = settings["max_size"]
    forced = min(settings["force_size"], limit or math.inf)
    sentences = {
        f"All {specks} of up to {forced} px go.": forced,
        "The strength is 0.": not settings["strength"] and not forced,
        f"None of more than {limit} px goes.": limit,
        f"Only {specks} go.": settings["tone"] != "both" and not forced,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _despeckle(settings: Settings, drawable: Drawable) -> str:
    from unspeckle._despeckle.despeckle import plan_passes

    passes = plan_passes(
        settings["level"], settings["adaptive_tightness"], settings["noise_removal"], settings["max_size"]
    )
    if not passes:
        return "The level is 0."
    largest, tolerance = passes[-1]
    if settings["labels"]:
        return f"Specks of up to {largest} px join the neighbour with the longest border."
    certain = max((each.largest for each in passes if each.tolerance >= FULL_CONTRAST), default=0)
    if certain == largest:
        return f"Removes specks of up to {largest} px, whatever their colour."
    if drawable.texture.is_black_and_white:
        if certain:
            return f"On black and white, this tightness removes specks of only {certain} px, not {largest}."
        return "On black and white, a noise removal below 1 removes nothing."
    limited = (
        f"specks of up to {largest} px if within {tolerance / FULL_CONTRAST:.0%} of a colour next to them"
    )
    if certain:
        return f"Removes {limited}, and those of {certain} px whatever their colour."
    return f"Removes {limited}."


def _mask(settings: Settings) -> str:
    steps = [f"removes specks of up to {2 ** (settings['level'] - 1)} px"] if settings["level"] else []
    reshaping = []
    for verb, name in (("closes gaps", "hole_threshold"), ("cuts strands", "spot_threshold")):
        if settings["max_iterations"] and (
            width := _width_that_goes(-settings[name] / settings["curvature"])
        ):
            reshaping.append(f"{verb} up to {width} px wide")
    steps += reshaping if settings["order"] == "holes-first" else reshaping[::-1]
    return _sentence(steps) + " Short ones can be wider." * bool(reshaping)


def _width_that_goes(depth: float) -> int:
    """How wide a gap or strand of any length may be. Its sides sag by (width + 1) ** 2 / 4."""
    return max(math.ceil(2 * math.sqrt(depth)) - 2, 0)


def _selection(settings: Settings) -> str:
    steps = {
        f"drops islands of up to {settings['island_size']} px": settings["island_size"],
        f"fills holes of up to {settings['hole_size']} px": settings["hole_size"],
        "smooths the outline": settings["smooth"],
    }
    return f"{_sentence([step for step, is_on in steps.items() if is_on])} White is selected."


def _sentence(steps: list[str]) -> str:
    if not steps:
        return "Every step is switched off."
    return " and ".join(filter(None, [", ".join(steps[:-1]), steps[-1]])).capitalize() + "."


def _several(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
