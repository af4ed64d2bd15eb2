"""Share one job between two cores."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# Work is counted in bytes scanned, or their equal in time. On less, waking a thread costs what it saves.
_LEAST_WORK = 3_000_000
_helper: ThreadPoolExecutor


def _hire_helper() -> None:
    global _helper
    _helper = ThreadPoolExecutor(1, thread_name_prefix="unspeckle")


_hire_helper()
# A forked child has no helper thread, so jobs and their pictures would pile up in the old queue.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_hire_helper)


def is_worth_sharing(work: int) -> bool:
    """A caller on a thread of its own is most likely keeping the other cores busy already."""
    return work >= _LEAST_WORK and threading.current_thread() is threading.main_thread()


def in_halves(job: Callable[[int, int], object], length: int, *, work: int) -> int:
    """Call `job(start, stop)` on spans that cover `range(length)`: two at once if there is enough `work`.

    Return where the second span starts, or 0 if there is only one.
    """
    middle = length // 2
    if not is_worth_sharing(work) or not middle:
        job(0, length)
        return 0
    try:
        second = _helper.submit(job, middle, length)
    except RuntimeError:  # The interpreter is shutting down.
        job(0, length)
        return 0
    job(0, middle)
    # If the helper has found no free core, do not wait for it.
    if second.cancel():
        job(middle, length)
    else:
        second.result()
    return middle
