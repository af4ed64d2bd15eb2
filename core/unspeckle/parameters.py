"""Every filter and parameter, declared once for the API, the command and both GIMP hosts."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value", bound=float | str)


def _is_number(value: object, *, whole: bool) -> bool:
    return isinstance(value, Integral if whole else Real) and not isinstance(value, bool)


class Parameter(NamedTuple, Generic[Value]):
    """A setting. Its type is the type of its default."""

    name: str
    default: Value
    label: str
    help: str
    minimum: float = -math.inf
    maximum: float = math.inf
    # The stretch of the range that a slider should span, where the whole range is too wide to drag.
    slider: tuple[float, float] | None = None
    # The allowed values, each with its label.
    choices: tuple[tuple[Value, str], ...] = ()
    # Dialogs keep it under an expander.
    advanced: bool = False

    @property
    def option(self) -> str:
        """The name as a command-line option or a GIMP procedure argument."""
        return self.name.replace("_", "-")

    def check(self, value: Any) -> Value:
        """Return `value` as a plain Python value, or raise an error that says what is allowed."""
        if value is self.default:
            return self.default
        kind: Callable[[Any], Value] = type(self.default)
        if self.choices or kind is bool:
            allowed = [choice for choice, _ in self.choices] or [kind(False), kind(True)]
            if getattr(value, "ndim", 0) or value not in allowed:
                raise ValueError(f"{self.name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
            return kind(value)
        if type(value) is not kind and not _is_number(value, whole=kind is int):
            raise TypeError(self._out_of_range(value))
        if not self.minimum <= value <= self.maximum:
            raise ValueError(self._out_of_range(value))
        return kind(value)

    def _out_of_range(self, value: object) -> str:
        noun = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{self.name} must be {noun} from {self.minimum:.10g} to {self.maximum:.10g}, not {value!r}"


class Filter(NamedTuple):
    """A filter as users meet it."""

    # The subcommand; with "plug-in-unspeckle-" before it, the GIMP procedure.
    name: str
    # Its name in the `unspeckle` package.
    function: str
    title: str
    # Which pictures it is for. Dialogs and help open with this.
    purpose: str
    parameters: tuple[Parameter[Any], ...]


LEVEL = Parameter(
    "level",
    3,
    "Level",
    "How large a speck may be. Level 1 removes single pixels and each step doubles that; 0 changes nothing.",
    minimum=0,
    maximum=20,
)
ADAPTIVE_TIGHTNESS = Parameter(
    "adaptive_tightness",
    0.0,
    "Adaptive tightness",
    "The higher this is, the closer in colour a larger speck must be to its surroundings to go. "
    "On black and white, anything above 0 removes single pixels only.",
    minimum=0,
    maximum=8,
)
NOISE_REMOVAL = Parameter(
    "noise_removal",
    1.0,
    "Noise removal",
    "How far in colour a speck may be from its surroundings. At 1 any speck goes; "
    "on black and white, anything below 1 removes nothing.",
    minimum=0,
    maximum=1,
)
CONNECTIVITY = Parameter(
    "connectivity",
    8,
    "Connectivity",
    "Whether pixels that touch only at a corner belong together. With 4 they do not, "
    "so diagonal hairlines are erased.",
    choices=((8, "8: edges and corners"), (4, "4: edges only")),
)
LABELS = Parameter(
    "labels",
    False,
    "Label map",
    "Pixel values name classes, so a speck joins the one with which it shares the longest border.",
    advanced=True,
)

HOLE_THRESHOLD = Parameter(
    "hole_threshold",
    -10.0,
    "Hole height threshold",
    "Lower values close wider holes and gaps: -10 closes about 5 pixels, -100 about 18, and 0 none.",
    minimum=-1e12,
    maximum=0,
    slider=(-200, 0),
)
SPOT_THRESHOLD = Parameter(
    "spot_threshold",
    -5.0,
    "Spot height threshold",
    "Lower values remove thicker spots and strands: -5 removes about 4 pixels, -100 about 18, and 0 none.",
    minimum=-1e12,
    maximum=0,
    slider=(-200, 0),
)
MAX_ITERATIONS = Parameter(
    "max_iterations",
    15,
    "Max iterations",
    "How often holes, and then spots, may shrink. It stops sooner once nothing changes.",
    minimum=0,
    maximum=10_000,
    slider=(0, 50),
)
MASK_LEVEL = LEVEL._replace(
    default=5,
    help="Specks and pinholes go first, so that dense noise does not fuse into blobs. "
    "Level 1 removes single pixels and each step doubles that; 0 skips this step.",
)
ORDER = Parameter(
    "order",
    "holes-first",
    "Order",
    "Closing holes first mends broken objects. Removing spots first keeps noise from joining them.",
    choices=(("holes-first", "Holes first"), ("spots-first", "Spots first")),
)
FOREGROUND = Parameter(
    "foreground",
    "auto",
    "Foreground",
    "Which tone the objects have. Auto takes the tone that holds most of the border as the background.",
    choices=(("auto", "Auto"), ("light", "Light"), ("dark", "Dark")),
)
CHANNEL = Parameter(
    "channel",
    "auto",
    "Mask is in",
    "Whether objects differ from the background in tone or in opacity. "
    "Auto takes opacity if part of the picture is more than half transparent.",
    choices=(("auto", "Auto"), ("tone", "Tone"), ("alpha", "Alpha")),
    advanced=True,
)
CURVATURE = Parameter(
    "curvature",
    1.0,
    "Curvature",
    "Scales all heights. Doubling it does the same as halving both thresholds.",
    minimum=1e-6,
    maximum=1e6,
    slider=(0.1, 10),
    advanced=True,
)
BORDER = Parameter(
    "border",
    "open",
    "Border",
    "Open lets the background go on beyond the picture. Closed glues objects to a nearby edge.",
    choices=(("open", "Open"), ("closed", "Closed")),
    advanced=True,
)

STRENGTH = Parameter(
    "strength",
    1.0,
    "Strength",
    "Raise it if dirt is left, lower it if real marks go. 0 changes nothing.",
    minimum=0,
    maximum=3,
)
MAX_SIZE = Parameter(
    "max_size",
    0,
    "Size limit",
    "Never remove a speck of more than this many pixels. 0 sets no limit.",
    minimum=0,
    maximum=1_000_000,
    slider=(0, 200),
    advanced=True,
)
FORCE_SIZE = MAX_SIZE._replace(
    name="force_size",
    label="Always remove up to",
    help="Remove every speck of up to this many pixels, dots and accents too. "
    "With strength 0 this is a plain size filter. The size limit overrules it.",
)
TONE = Parameter(
    "tone",
    "both",
    "Specks",
    "Remove dark specks, light ones such as pinholes, or both.",
    choices=(("both", "Dark and light"), ("dark", "Dark only"), ("light", "Light only")),
    advanced=True,
)
DESPECKLE_MAX_SIZE = MAX_SIZE._replace(
    label="Exact size",
    help="Remove specks of up to this many pixels, whatever the level. At 0 the level sets the size.",
)

ISLAND_SIZE = Parameter(
    "island_size",
    16,
    "Drop islands up to",
    "Selected islands of up to this many pixels are deselected.",
    minimum=0,
    maximum=1_000_000,
    slider=(0, 500),
)
HOLE_SIZE = ISLAND_SIZE._replace(
    name="hole_size", label="Fill holes up to", help="Holes of up to this many pixels are selected."
)
SMOOTH = Parameter(
    "smooth",
    False,
    "Smooth the outline",
    "Also close narrow gaps and cut off thin strands, such as hair, by their height field.",
)

CLEAN = Filter(
    "clean",
    "clean",
    "Clean Up Specks",
    "For scans, line art and cut-outs: removes dirt and keeps dots, accents and halftones.",
    (STRENGTH, MAX_SIZE, FORCE_SIZE, TONE),
)
DESPECKLE = Filter(
    "despeckle",
    "despeckle",
    "Despeckle by Region",
    "For flat colours: black and white, indexed art, maps, art about to be traced. "
    "It hardens soft edges and posterises photographs.",
    (LEVEL, ADAPTIVE_TIGHTNESS, NOISE_REMOVAL, CONNECTIVITY, LABELS, DESPECKLE_MAX_SIZE),
)
MASK = Filter(
    "mask",
    "denoise_mask",
    "Denoise Mask",
    "For broken masks of solid objects. It closes gaps and drops thin parts, "
    "so it is not for text or a careful cut-out.",
    (
        HOLE_THRESHOLD,
        SPOT_THRESHOLD,
        MAX_ITERATIONS,
        MASK_LEVEL,
        ORDER,
        FOREGROUND,
        CHANNEL,
        CURVATURE,
        BORDER,
    ),
)
SELECTION = Filter(
    "selection",
    "clean_selection",
    "Clean Selection",
    "For a selection left ragged by Select by Color or Fuzzy Select: drops islands and fills pinholes.",
    (ISLAND_SIZE, HOLE_SIZE, SMOOTH),
)
FILTERS = {declared.name: declared for declared in (CLEAN, DESPECKLE, MASK, SELECTION)}
