"""Run the passes: where specks are dense on two threads, each pass following the last down the picture."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from unspeckle._compiled.runs import Runs
from unspeckle._compiled.threads import is_worth_sharing
from unspeckle._despeckle.neighbours import make_neighbour_lists
from unspeckle._despeckle.passes import Merge, flag_small_regions, visit_regions
from unspeckle.arrays import Array

# A pass at one strip touches the strips on both sides. So that it meets only what the pass before
# has finished with, that one must be done with this many strips beyond.
_LEAD = 2
# What a second thread saves on a speck, in bytes scanned. With few strips it would mostly wait.
_SPECK_WORK = 40
_FEWEST_STRIPS = 8
_MOST_STRIPS = 16


def schedule_passes(merge: Merge, passes: Array) -> None:
    """Each row of `passes` holds a largest size and a limit on the distance."""
    largest, words = merge.regions.largest, len(merge.small)
    due = np.zeros(words, np.int64)
    # A visit reaches across its own region and a neighbour's.
    cuts = _plan_strips(merge.runs, specks=flag_small_regions(merge), reach=2 * largest + 2)
    if cuts is None:
        visit_regions(merge, passes, due, make_neighbour_lists(largest, merge.metric), (0, words), (0, words))
        return
    lists = [make_neighbour_lists(largest, merge.metric) for _ in range(2)]
    # Which regions are due must be noted before a visit to the strip above can change them.
    noted = [0, *cuts[2:], words]

    def work(number: int, strip: int) -> None:
        spans = (noted[strip], noted[strip + 1]), (cuts[strip], cuts[strip + 1])
        visit_regions(merge, passes[number : number + 1], due, lists[number % 2], *spans)

    run_staggered(len(passes), len(cuts) - 1, work)


def _plan_strips(runs: Runs, *, specks: int, reach: int) -> list[int] | None:
    """Cut the runs, in groups of 64, into strips over `reach` rows tall. None if one thread is faster."""
    if not is_worth_sharing(_SPECK_WORK * specks):
        return None
    groups, cuts = len(runs.colour) // 64 + 1, [0]
    while cuts[-1] < groups:
        beyond = (int(runs.start[64 * cuts[-1]]) + reach * runs.stride) // 64
        clear = int(runs.before[beyond]) // 64 + 1 if beyond < len(runs.before) else groups
        cuts.append(min(max(clear, cuts[-1] + groups // _MOST_STRIPS + 1), groups))
    return cuts if len(cuts) > _FEWEST_STRIPS else None


def run_staggered(passes: int, strips: int, work: Callable[[int, int], None]) -> None:
    """Call `work(pass, strip)` for each of both, with the result of doing them in order.

    Even passes run on this thread and odd ones on another.
    """
    finished: list[SimpleQueue[bool]] = [SimpleQueue() for _ in range(passes)]
    errors: list[BaseException] = []

    def take_every_other_pass(first: int) -> None:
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

    helper = threading.Thread(target=take_every_other_pass, args=(1,), name="unspeckle")
    helper.start()
    take_every_other_pass(0)
    helper.join()
    if errors:
        raise errors[0]
