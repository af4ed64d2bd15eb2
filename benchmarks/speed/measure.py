"""Time calls side by side, weigh their memory, and print tables."""

import math
import statistics
import timeit


def race(*calls, seconds=0.5, least=3):
    """Return the best time of each call, in ms.

    They take turns, so that drift hits all alike. Within its turn a quick call is repeated for 20 ms,
    so that it is not timed only in the caches that its rival has just emptied.
    """
    best, spent = [math.inf] * len(calls), [0.0] * len(calls)
    turn = 0
    while turn < least or max(spent) < seconds:
        for number, call in enumerate(calls):
            # A call of many seconds gains nothing from being repeated.
            turn_ends = spent[number] + (0 if spent[number] > 10 * seconds else 0.02)
            while spent[number] < turn_ends:
                taken = timeit.timeit(call, number=1)
                best[number], spent[number] = min(best[number], taken), spent[number] + taken
        turn += 1
    return [1000 * taken for taken in best]


def start_table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(
        "|",
        " | ".join(number(cell) if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 3 else f"{value:.2f}"


def summarise(name, ratios):
    print(
        f"\n{name}: geometric mean {number(statistics.geometric_mean(ratios))}x, "
        f"median {number(statistics.median(ratios))}x, least {number(min(ratios))}x."
    )
