from enum import Enum

from . import GLib

class Colorspace(Enum):
    RGB = ...

class Pixbuf:
    @staticmethod
    def new_from_bytes(
        data: GLib.Bytes,
        colorspace: Colorspace,
        has_alpha: bool,
        bits: int,
        width: int,
        height: int,
        rowstride: int,
    ) -> Pixbuf: ...
