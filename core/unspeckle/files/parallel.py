"""Threads for pages, within a bound on memory."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# How many pixels all threads may work on at once. A larger page is worked on alone.
PIXEL_BUDGET = 150_000_000
_pixels_in_work = 0
_budget_changed = threading.Condition()


@contextmanager
def reserve_threads(wanted: int, pixels_each: int) -> Iterator[int]:
    """Wait until the budget has room, and give the number of threads that it has room for."""
    global _pixels_in_work
    threads = max(1, min(wanted, PIXEL_BUDGET // pixels_each))
    pixels = min(threads * pixels_each, PIXEL_BUDGET)
    with _budget_changed:
        _budget_changed.wait_for(lambda: _pixels_in_work + pixels <= PIXEL_BUDGET)
        _pixels_in_work += pixels
    try:
        yield threads
    finally:
        with _budget_changed:
            _pixels_in_work -= pixels
            _budget_changed.notify_all()


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Unlike `Executor.map`, this takes an item only when a thread is about to be free for it."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
