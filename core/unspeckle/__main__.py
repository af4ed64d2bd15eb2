"""The `unspeckle` command's process: how it starts, and how it ends."""

import gc
import io
import os
import signal
import sys
from types import FrameType
from typing import NoReturn


def main() -> None:
    # Nothing here uses BLAS, whose threads take longer to start than a page takes to clean.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage; by default the collector would walk them over and over.
    gc.set_threshold(200_000)

    _prepare_streams()

    from unspeckle.cli.main import unspeckle

    if sys.argv[1:2] != ["gimp"]:
        for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
            if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
                signal.signal(signal.Signals[name], _stop)
    try:
        # Click would expand outputs too, and take "scan[1].png" for "scan1.png".
        unspeckle(prog_name="unspeckle", windows_expand_args=False)
    except OSError as error:  # Such as a report that is redirected to a full disk.
        sys.exit(f"error: {error}")
    finally:
        _drop_unsent_output()
        # Spares the interpreter from taking Numba apart object by object on its way out.
        gc.freeze()


def _prepare_streams() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # It was closed. Left free, its number would go to a picture, with whatever libraries print.
            setattr(sys, name, open(os.devnull, "w" if descriptor else "r"))  # noqa: SIM115
    # A pipe on Windows has the local code page, which cannot spell every path.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _drop_unsent_output() -> None:
    """Its failure has been reported; Python would try it again on the way out, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    """End at once, even within a kernel, and by the same signal, so that a shell's loop ends too."""
    if discard := getattr(sys.modules.get("unspeckle.files.atomic"), "discard_unfinished", None):
        discard()
    try:
        os.write(2, b"\ninterrupted; every file that was written is whole\n")
    finally:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)


if __name__ == "__main__":
    main()
