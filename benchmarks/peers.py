"""The other tools that do these jobs from Python, each called the fastest way we know."""

import contextlib
import ctypes
import functools

import cv2
import numpy as np

_SQUARE = np.ones((5, 5), np.uint8)
_KEEP_IF_GREATER = 2


@functools.cache
def _leptonica():
    library = ctypes.CDLL("liblept.so.5")
    pointer, integer = ctypes.c_void_p, ctypes.c_int
    for name, arguments in {
        "pixCreate": [integer] * 3,
        "pixGetData": [pointer],
        "pixInvert": [pointer] * 2,
        "pixSelectByArea": [pointer, ctypes.c_float, integer, integer, pointer],
        "pixDestroy": [pointer],
    }.items():
        getattr(library, name).argtypes, getattr(library, name).restype = arguments, pointer
    return library


@contextlib.contextmanager
def leptonica_area_filter(ink, connectivity):
    """Yield a call that removes specks and holes of up to 16 pixels. Packing the page is not part of it."""
    library = _leptonica()
    height, width = ink.shape
    words = np.packbits(np.pad(ink, ((0, 0), (0, -width % 32))), axis=1).view(">u4").astype(np.uint32)
    page = library.pixCreate(width, height, 1)
    ctypes.memmove(library.pixGetData(page), words.ctypes.data, words.nbytes)

    def destroy(pix):
        library.pixDestroy(ctypes.byref(ctypes.c_void_p(pix)))

    def select_and_invert(pix):
        kept = library.pixSelectByArea(pix, 16, connectivity, _KEEP_IF_GREATER, None)
        return library.pixInvert(kept, kept)

    def run():
        halfway = select_and_invert(page)
        destroy(select_and_invert(halfway))
        destroy(halfway)

    yield run
    destroy(page)


def close_and_open(mask):
    return cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _SQUARE), cv2.MORPH_OPEN, _SQUARE)


def opencv_area_filter(mask):
    """Remove specks and holes of up to 16 pixels from a 0/255 mask."""
    for _ in range(2):
        _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        inverted = np.where(statistics[:, cv2.CC_STAT_AREA] > 16, np.uint8(0), np.uint8(255))
        inverted[0] = 255
        mask = inverted.take(labels)
    return mask


def _sag_and_width(mask):
    x = np.arange(mask.shape[1])
    differs = mask[:, 1:] != mask[:, :-1]
    begins, ends = (np.pad(differs, ((0, 0), side), constant_values=True) for side in ((1, 0), (0, 1)))
    start = np.maximum.accumulate(np.where(begins, x, 0), axis=1)
    end = np.minimum.accumulate(np.where(ends, x, len(x))[:, ::-1], axis=1)[:, ::-1]
    return (x - start + 1) * (end + 1 - x), end - start


def numpy_paper_experiment(mask):
    """The height-field filter at the paper's settings, on a bool mask, in vectorised NumPy."""
    for value, limit in (False, 10), (True, 5):
        for _ in range(15):
            sag_x, width_x = _sag_and_width(mask)
            sag_y, width_y = (plane.T for plane in _sag_and_width(np.ascontiguousarray(mask.T)))
            high = (width_y**2 * (sag_x - limit) + width_x**2 * (sag_y - limit) < 0) | (
                width_x + width_y == 0
            )
            flips = high & (mask == value)
            if not flips.any():
                break
            mask = mask ^ flips
    return mask
