"""Clean Up Specks, and its two halves: find the specks, and remove them."""

from typing import Any

from numpy.typing import ArrayLike

from unspeckle._clean.search import Search
from unspeckle._clean.table import check_specks
from unspeckle._picture.checks import check_picture
from unspeckle._picture.where import check_where
from unspeckle.arrays import Array
from unspeckle.parameters import FORCE_SIZE, MAX_SIZE, STRENGTH, TONE


def clean(
    image: ArrayLike,
    *,
    strength: float = STRENGTH.default,
    max_size: int = MAX_SIZE.default,
    force_size: int = FORCE_SIZE.default,
    tone: str = TONE.default,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
) -> Array:
    """Remove dirt and pinholes from scans and line art, and keep dots, accents, dotted lines and halftones.

    A small learned judge looks at each small blob and its surroundings, so it needs no settings. A speck
    and its soft rim are repainted with pixels of the paper around them. A speck in doubt stays.

    Parameters
    ----------
    image : (height, width) or (height, width, 1 to 4) array of bools, integers or floats
    strength : 0 to 3
        The higher, the less sure the judge has to be. At 0 it removes nothing.
    max_size : int
        No speck of more pixels goes, not counting its soft rim. 0 sets no limit.
    force_size : int
        Every speck of up to this many pixels goes, whatever the judge thinks. `max_size` overrules it.
    tone : "both", "dark" or "light"
        Remove only the specks that are darker, or lighter, than their ground.
    palette, alpha, linear, where, ignore
        As for `despeckle`.

    Returns
    -------
    A new array of the image's shape and dtype.

    Examples
    --------
    >>> page = np.full((600, 800), 255, np.uint8)
    >>> page[40:60, 20:23] = page[33:36, 20:23] = 0  # an "i"
    >>> page[70, 150] = 0  # a speck
    >>> np.argwhere(clean(page) != page).tolist()
    [[70, 150]]
    """
    settings = _check_settings(strength, max_size, force_size, tone)
    search = Search(check_picture(image, palette, alpha, linear, ignore))
    coverage = check_where(where, search.picture)
    return search.remove(search.choose(settings, coverage), coverage)


def find_specks(
    image: ArrayLike,
    *,
    strength: float = STRENGTH.default,
    max_size: int = MAX_SIZE.default,
    force_size: int = FORCE_SIZE.default,
    tone: str = TONE.default,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
) -> Array:
    """List the blobs that `clean` considers, with what it would do to each. It takes the same arguments.

    Returns
    -------
    A structured array with a row for each blob, and these fields besides some private ones:

    x, y, width, height : the box around it
    area : its pixels, without the soft rim
    light : whether it is lighter than its ground. On transparency, islands count as dark and holes as light.
    probability : that it is dirt, from 0 to 1
    remove : whether it goes. Change this to overrule the judge.

    Examples
    --------
    >>> page = np.full((600, 800), 255, np.uint8)
    >>> page[40:60, 20:23] = page[33:36, 20:23] = 0  # an "i"
    >>> page[70, 150] = 0  # a speck
    >>> find_specks(page)[["x", "y", "area", "remove"]].tolist()
    [(20, 33, 9, False), (20, 40, 60, False), (150, 70, 1, True)]
    """
    settings = _check_settings(strength, max_size, force_size, tone)
    search = Search(check_picture(image, palette, alpha, linear, ignore))
    return search.choose(settings, check_where(where, search.picture))


def remove_specks(
    image: ArrayLike,
    specks: ArrayLike,
    *,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    where: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
) -> Array:
    """Repaint the specks whose `remove` is set, in the picture in which `find_specks` found them.

    Examples
    --------
    >>> page = np.full((600, 800), 255, np.uint8)
    >>> page[70, 150] = page[20, 30] = 0
    >>> specks = find_specks(page)
    >>> specks["remove"] = specks["x"] > 100
    >>> np.argwhere(remove_specks(page, specks) == 0).tolist()
    [[20, 30]]
    """
    search = Search(check_picture(image, palette, alpha, linear, ignore))
    return search.remove(check_specks(specks), check_where(where, search.picture))


def _check_settings(strength: float, max_size: int, force_size: int, tone: str) -> dict[str, Any]:
    given = (STRENGTH, strength), (MAX_SIZE, max_size), (FORCE_SIZE, force_size), (TONE, tone)
    return {parameter.name: parameter.check(value) for parameter, value in given}
