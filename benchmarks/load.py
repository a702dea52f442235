"""A class moves through the lessons at once, on a server that this script starts.

All visitors arrive in the same instant, each with a seed of their own, so that none is served from
another's result. Each moves a control a few times, with a pause before every move, and turns to the
next lesson. A move is timed from its request to the last message of the page, which leaves out the
network and the browser's drawing. The server has the settings of docs/hosting/class.env.

The exit status is 1 if the 95th percentile passes 3 s, a move fails, or memory keeps growing.
"""

import argparse
import random
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import psutil
from websockets.exceptions import WebSocketException

from benchmarks.tab import PageError, Tab
from hdexplore.lessons import LESSONS
from tests.browser.driver import serve
from tests.browser.hosting import class_settings

MOST_SECONDS = 3.0
MOST_GROWTH = 0.1
"""By which share the peak of memory in the last third may pass that in the middle third."""
MOVES_A_LESSON = 3

_FAULTS = (PageError, WebSocketException, OSError)
_HEAVY = "study.n=100&study.p=400&study.repeats=5000&study.rng={}&format=1"


@dataclass
class Record:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)


def attend(address: str, seed: int, moves: int, pause: float, record: Record) -> None:
    """One visitor. They start at different lessons, so that a short run covers them all."""
    rng, names = random.Random(seed), list(LESSONS)

    def timed(action: Callable[[], None]) -> None:
        start = time.perf_counter()
        action()
        record.seconds.append(time.perf_counter() - start)
        if len(tab.all("plotly_chart")) != 2:
            raise PageError("A picture is missing.")

    try:
        with Tab(address) as tab:
            link = f"lesson.name={names[seed % len(names)]}&lesson.rng={seed}&format=1"
            timed(partial(tab.open, "lessons", link))
            for move in range(1, moves):
                time.sleep(rng.uniform(0, 2 * pause))
                if move % (MOVES_A_LESSON + 2) == 0:
                    last = f"lesson.name={names[-1]}&" in tab.query
                    timed(partial(tab.click, "Previous" if last else "Next"))
                elif move % (MOVES_A_LESSON + 2) == 1:
                    timed(partial(tab.click, "Draw again"))
                else:
                    slider = rng.choice(tab.all("slider"))
                    timed(partial(tab.slide, slider, rng.choice(slider.options)))
    except _FAULTS as error:
        record.errors.append(repr(error))


def burden(address: str, seed: int, done: threading.Event, record: Record) -> None:
    """A visitor whose study outlasts the class."""
    try:
        with Tab(address) as tab:
            tab.open("what_if", _HEAVY.format(seed))
            done.wait()
    except _FAULTS as error:
        record.errors.append(repr(error))


def measure(visitors: int, moves: int, pause: float, heavy: int) -> tuple[Record, float]:
    """The record of a class, and the server's processor seconds during it."""
    record, done = Record(), threading.Event()
    with serve(env=class_settings(), stdout=subprocess.DEVNULL) as address:
        (server,) = psutil.Process().children()
        with Tab(address) as lecturer:  # Has been through the lessons before the class comes.
            lecturer.open("lessons")
            for _ in range(len(LESSONS) - 1):
                lecturer.click("Next")
        while server.cpu_percent(0.5) > 5:  # The server is still loading its kernels.
            pass
        before = sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(visitors + heavy) as pool:
            others = [pool.submit(burden, address, k, done, record) for k in range(heavy)]
            students = [
                pool.submit(attend, address, seed, moves, pause, record)
                for seed in range(1, visitors + 1)
            ]
            while not all(student.done() for student in students):
                record.memory.append(server.memory_info().rss)
                time.sleep(0.1)
            used = sum(server.cpu_times()[:2]) - before
            done.set()
        for visitor in students + others:
            visitor.result()
    return record, used


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--moves", type=int, default=45, help="for each visitor")
    parser.add_argument("--pause", type=float, default=2.0, help="mean seconds between moves")
    parser.add_argument("--heavy", type=int, default=0, help="further visitors with long studies")
    options = parser.parse_args()
    record, used = measure(**vars(options))

    median, high, longest = np.quantile(record.seconds or [np.inf], [0.5, 0.95, 1])
    peaks = [part.max(initial=0) / 2**20 for part in np.array_split(np.array(record.memory), 3)]
    print(f"{len(record.seconds):,} moves by {options.visitors} visitors")
    print(f"median {median:.2f} s, 95th percentile {high:.2f} s, longest {longest:.2f} s")
    if not options.heavy:
        print(f"server processor time: {1000 * used / max(len(record.seconds), 1):.0f} ms a move")
    print("peak memory in each third:", ", ".join(f"{peak:.0f} MB" for peak in peaks))
    print(f"errors: {len(record.errors)}", *sorted(set(record.errors)), sep="\n  ")
    bounded = peaks[2] <= (1 + MOST_GROWTH) * peaks[1]
    return int(not (high < MOST_SECONDS and bounded and not record.errors))


if __name__ == "__main__":
    sys.exit(main())
