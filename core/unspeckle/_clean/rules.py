"""The terms in which blobs are judged. A *pen* is the width of the page's strokes."""

from typing import NamedTuple

# The roles of blobs. Letters and strokes vouch for the dots near them.
OPEN, KEPT, LETTER, STROKE, DOT, IN_ROW = range(6)
# In doubt, the likeliest mark first: a dot near a stroke; far from one; further still, but level with a
# letter; near another like it; a hole that may be a clogged counter; and a chip that is too small for
# a dot but all but touches a stroke.
NEAR, FAR, IN_LINE, PAIRED, LOOP, CHIP = range(6, 12)
DIRT = 12

# Grids of the page have square cells of this many pixels.
CELL = 16


class Rules(NamedTuple):
    """The fitted constants. Areas are in square pens."""

    # The smallest dot. Down to half of that, a blob is in doubt.
    smallest_dot: float = 0.7
    largest_speck: float = 6.0
    # How many of its own widths a dot lies from its stroke. Up to twice that, it is in doubt.
    reach: float = 2.0
    # Where the paper is grimy, strokes are at least this many pens thick.
    thinnest_stroke: float = 0.6
    # Blobs in doubt go if chance explains this share of them; less, if they are under a square pen.
    explained: float = 1.0
    # Multiplies every size up to which a blob is dirt.
    strength: float = 1.0


class Scale(NamedTuple):
    pen: float
    # Whether the page was cut from a picture of many tones. Then only its dark blobs can be dirt.
    soft: bool
