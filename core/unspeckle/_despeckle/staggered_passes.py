"""Run passes over a picture on two threads, each pass following the one before it down the picture."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

from unspeckle._compiled.runs import Runs
from unspeckle._compiled.threads import is_worth_sharing

# A pass at one strip touches the strips on both sides. So that it meets only what the pass before
# has finished with, that one must be done with this many strips beyond.
_LEAD = 2
# What a second thread saves on a speck, in bytes scanned. With few strips it would mostly wait.
_SPECK_WORK = 40
_FEWEST_STRIPS = 8
_MOST_STRIPS = 16


def plan_strips(runs: Runs, *, specks: int, reach: int) -> list[int] | None:
    """Cut the runs, in groups of 64, into strips over `reach` rows tall. None if one thread is faster."""
    if not is_worth_sharing(_SPECK_WORK * specks):
        return None
    groups, cuts = len(runs.colour) // 64 + 1, [0]
    while cuts[-1] < groups:
        beyond = (int(runs.start[64 * cuts[-1]]) + reach * runs.stride) // 64
        clear = int(runs.before[beyond]) // 64 + 1 if beyond < len(runs.before) else groups
        cuts.append(min(max(clear, cuts[-1] + groups // _MOST_STRIPS + 1), groups))
    return cuts if len(cuts) > _FEWEST_STRIPS else None


def run_wave(passes: int, strips: int, work: Callable[[int, int], None]) -> None:
    """Call `work(pass, strip)` for each of both, with the result of doing them in order.

    Even passes run on this thread and odd ones on another.
    """
    finished: list[SimpleQueue[bool]] = [SimpleQueue() for _ in range(passes)]
    errors: list[BaseException] = []

    def run_passes(first: int) -> None:
        try:
            for number in range(first, passes, 2):
                ahead = 0 if number else strips
                for strip in range(strips):
                    while ahead < min(strip + 1 + _LEAD, strips):
                        if not finished[number - 1].get():
                            return
                        ahead += 1
                    work(number, strip)
                    finished[number].put(True)
        except BaseException as error:
            errors.append(error)
            for queue in finished:
                queue.put(False)

    helper = threading.Thread(target=run_passes, args=(1,), name="unspeckle")
    helper.start()
    run_passes(0)
    helper.join()
    if errors:
        raise errors[0]
