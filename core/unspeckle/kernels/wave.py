"""Run passes over a picture on two threads, each pass following the one before it down the picture."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

# A pass at one strip touches the strips on both sides. So that it meets only what the pass before
# has finished with, that one must be done with this many strips beyond.
_LEAD = 2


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
