"""The worker's session, spoken to without a process or a GIMP."""

import numpy as np

from unspeckle.worker.headers import SAMPLES
from unspeckle.worker.session import Session
from unspeckle_hosts.host import describe_picture

SAMPLE_NAMES = {np.dtype(dtype): name for name, dtype in SAMPLES.items()}


class Loaded:
    def __init__(self, pixels, selection=None, settings=None, **description):
        """The `settings` hold for every request that does not say otherwise."""
        self.session, self.settings = Session(), settings or {}
        strips = b"" if selection is None else selection.tobytes()
        self.ask("selection", strips, width=pixels.shape[1], height=len(pixels), sample="u8")
        self.load(pixels, **description)

    def load(self, pixels, identity=0, **description):
        self.pixels = pixels
        height, width, channels = np.atleast_3d(pixels).shape
        picture = describe_picture(
            (width, height), (0, 0), channels, SAMPLE_NAMES[pixels.dtype], **description
        )
        self.ask("load", pixels.tobytes(), identity=identity, **picture)

    def ask(self, request, payload=b"", **fields):
        if "settings" in fields:
            fields["settings"] = self.settings | fields["settings"]
        header, parts = self.session.answer({"request": request, **fields}, payload)
        assert "error" not in header, header
        return header, b"".join(parts)

    def act(self, action, settings=None, **details):
        return self.ask(action, filter="clean", settings=settings or {}, **details)[0]

    def result(self, name, **settings):
        _, pixels = self.ask("apply", filter=name, settings=settings)
        return np.frombuffer(pixels, self.pixels.dtype).reshape(self.pixels.shape) if pixels else self.pixels

    def frame(self, name, view, window=None, scale=1, **settings):
        """The RGB of a window, by default the whole picture."""
        window = [int(number) for number in window or (0, 0, *self.pixels.shape[1::-1])]
        _, rgba = self.ask(
            "preview", filter=name, settings=settings, view=view, scale=float(scale), window=window
        )
        return np.frombuffer(rgba, np.uint8).reshape(window[3], window[2], 4)[..., :3]

    def words(self, name, **settings):
        return self.ask(
            "preview", filter=name, settings=settings, view="result", scale=1.0, window=[0, 0, 1, 1]
        )[0]
