"""The rule by which both sides are timed. peers.R follows it too."""

import statistics
import time
from collections.abc import Callable

BUDGET_SECONDS = 2.0
MOST_REPEATS = 25
LONG_SECONDS = 10.0
SPEED_UP = 1.6
"""What a second thread must give a job of many fits that takes over a second."""


def median_seconds(job: Callable[[], object], *, compiles: bool = False) -> float:
    """The median wall time after a warm-up call, over as many repeats as fit in the budget.

    A warm-up means nothing to a long job, so its first call counts, unless the job `compiles`.
    """
    first = _seconds(job)
    if first > LONG_SECONDS and not compiles:
        return first
    times: list[float] = []
    while sum(times) < BUDGET_SECONDS and len(times) < MOST_REPEATS:
        times.append(_seconds(job))
    return statistics.median(times)


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
