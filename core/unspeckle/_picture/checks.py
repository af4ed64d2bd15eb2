"""Check what a caller passes as a picture, and bring it into one shape."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from unspeckle._picture.no_data import find_nans, find_withheld
from unspeckle.arrays import Array

# The kernels count pixels, and positions in a slightly larger frame, in 32 bits.
MAX_PIXELS = 2_000_000_000
MAX_SIDE = 2**24


class Levels(NamedTuple):
    """The sample values that stand for black, for white and, in alpha, for opaque."""

    black: int
    white: int
    opaque: int


class Picture(NamedTuple):
    # (height, width, channels), contiguous, in the machine's byte order. Not to be written to.
    pixels: Array
    # (colours, 4) uint8 RGBA, if the first channel holds indices.
    palette: Array | None
    # Whether the last channel of `pixels` is alpha.
    alpha: bool
    linear: bool
    # The caller's own.
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    # The caller's array, if it is a masked one.
    masked: "np.ma.MaskedArray[Any, Any] | None" = None
    # (height, width) bool, contiguous: the pixels that are masked or ignored, if there are any.
    withheld: Array | None = None
    # If None, they are measured on `pixels`. So fix them before cropping.
    levels: Levels | None = None

    @property
    def no_data(self) -> Array | None:
        """Flag the pixels, if any, that neither change nor give their colour. On floats it takes a pass."""
        nans = find_nans(self.pixels)
        if nans is None or self.withheld is None:
            return self.withheld if nans is None else nans
        either: Array = nans | self.withheld
        return either

    @property
    def colour_channels(self) -> int:
        """1 for grey and for indices, 3 for RGB, 4 for CMYK."""
        return int(self.pixels.shape[2]) - self.alpha

    def with_no_data_covered(self) -> "Picture":
        """Give the pixels without data the first other pixel's value, and flag them all as withheld."""
        no_data = self.no_data
        if no_data is None:
            return self
        pixels = self.pixels.copy()
        pixels[no_data] = 0 if no_data.all() else pixels.reshape(no_data.size, -1)[no_data.argmin()]
        return self._replace(pixels=pixels, withheld=no_data)

    def as_given(self, pixels: Array) -> Array:
        """Return a result in the caller's shape and dtype, and with the caller's mask."""
        result = pixels.reshape(self.shape).astype(self.dtype, copy=False)
        if self.masked is None:
            return result
        masked = self.masked.copy()
        masked.data[...] = result
        return masked


def check_picture(
    image: ArrayLike,
    palette: ArrayLike | None = None,
    alpha: bool | None = None,
    linear: bool = False,
    ignore: ArrayLike | None = None,
) -> Picture:
    """Describe `image`, or raise an error that says what is allowed."""
    given = np.asarray(image)
    if hasattr(image, "getpalette"):
        palette, alpha = _pillow_layout(image, palette, alpha)
    if given.dtype.kind not in "buif" or given.itemsize > 8:
        raise TypeError(f"an image must hold bools, integers or floats of up to 64 bits, not {given.dtype}")
    channels = given.shape[2] if given.ndim == 3 else 1
    if given.ndim not in (2, 3) or not 1 <= channels <= 4:
        raise ValueError(
            f"an image must have the shape (height, width) or (height, width, 1 to 4), not {given.shape}"
        )
    height, width = given.shape[:2]
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE:
        raise ValueError(
            f"an image may have {MAX_PIXELS:,} pixels and {MAX_SIDE:,} on a side, not {width:,} x {height:,}"
        )
    if alpha is None:
        alpha = channels in (2, 4)
    elif alpha and channels in (1, 3):
        raise ValueError(f"alpha=True needs 2 or 4 channels, not {channels}")
    native = None if given.dtype.isnative else given.dtype.newbyteorder("=")
    pixels = np.ascontiguousarray(given, native).reshape(height, width, channels)
    # Importing numpy.ma takes time, and a plain array needs none of it.
    masked = image if hasattr(image, "mask") and isinstance(image, np.ma.MaskedArray) else None
    withheld = find_withheld(pixels, None if masked is None else np.ma.getmaskarray(masked), ignore)
    if palette is not None:
        palette = _check_palette(palette, pixels if withheld is None else pixels[~withheld][None], alpha)
    return Picture(pixels, palette, bool(alpha), bool(linear), given.shape, given.dtype, masked, withheld)


def _pillow_layout(
    image: Any, palette: ArrayLike | None, alpha: bool | None
) -> tuple[ArrayLike | None, bool | None]:
    """Take from a Pillow image what its array does not say, unless the caller has said it."""
    if palette is None and image.mode in ("P", "PA"):
        # Pillow keeps a palette's transparency in several ways, and converting honours them all.
        swatch = image.crop((0, 0, 256, 1))
        swatch.putdata([index if image.mode == "P" else (index, 255) for index in range(256)])
        palette = np.asarray(swatch.convert("RGBA"))[0]
    return palette, False if alpha is None and image.mode == "CMYK" else alpha


def _check_palette(palette: ArrayLike, pixels: Array, alpha: bool) -> Array:
    colours = np.asarray(palette)
    if colours.ndim != 2 or colours.shape[1] not in (3, 4) or not len(colours):
        raise ValueError(f"a palette must have the shape (colours, 3) or (colours, 4), not {colours.shape}")
    if colours.dtype.kind not in "ui" or colours.min() < 0 or colours.max() > 255:
        raise ValueError("a palette must hold whole numbers from 0 to 255")
    if pixels.shape[2] - alpha != 1 or pixels.dtype.kind == "f" or (alpha and pixels.dtype != np.uint8):
        raise ValueError("with a palette, an image must hold integer indices, or uint8 indices and alpha")
    indices = pixels[..., 0]
    if pixels.size and (indices.max() >= len(colours) or (pixels.dtype.kind == "i" and indices.min() < 0)):
        raise ValueError(f"with a palette of {len(colours)} colours, indices must be 0 to {len(colours) - 1}")
    opaque = np.full((len(colours), 4), 255, np.uint8)
    opaque[:, : colours.shape[1]] = colours
    return opaque


def full_scale(dtype: np.dtype[Any]) -> float | None:
    """The value of white, or None for integer types that have no customary one."""
    if dtype.kind in "bf":
        return 1.0
    return 2.0 ** (8 * dtype.itemsize) - 1 if dtype.kind == "u" and dtype.itemsize <= 4 else None


def no_full_scale(dtype: np.dtype[Any], need: str) -> TypeError:
    return TypeError(
        f"{need} needs to know which value is white, and {dtype} does not say: "
        "convert it to unsigned 8, 16 or 32 bits (in NumPy, with astype), or to floats from 0 to 1"
    )


def palette_colours(palette: Array, pixels: Array) -> Array:
    """Return the RGBA of (..., 1) indices, or of (..., 2) indices and alpha."""
    colours: Array = palette.take(pixels[..., 0], axis=0, mode="clip")
    if pixels.shape[-1] == 2:
        colours[..., 3] = (colours[..., 3].astype(np.uint16) * pixels[..., 1] + 127) // 255
    return colours


def srgb_curve(light: Array) -> Array:
    """Encode linear light, 1 being white."""
    curved = 1.055 * np.maximum(light, 0.0031308) ** (1 / 2.4) - 0.055
    # The formula misses white by a rounding error.
    return np.where(light <= 0.0031308, 12.92 * light, np.where(light == 1, 1, curved))
