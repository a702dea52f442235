"""Times hdexplore beside its peers, and prints the ratios against the targets.

    python -m benchmarks.speed                     everything but the slowest peers
    python -m benchmarks.speed path cv             only some jobs
    python -m benchmarks.speed --on riboflavin     only some data

Each side has one thread and the same arrays. Our time includes checking and standardising them.
The exit status is 1 if a target is missed.
"""

import argparse
import json
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import hdexplore as hd
from benchmarks import datasets, wide_table
from benchmarks.peers import ROOT, PeerTime, time_peer
from benchmarks.python_peers import LAMBDA_NODEWISE
from benchmarks.timing import SPEED_UP, median_seconds
from hdexplore import work


@dataclass(frozen=True)
class Task:
    """One of our methods on one data set, or on its first `variables`.

    With `from_files`, our time runs from the PLINK files, and the peer's still from arrays.
    """

    job: str
    title: str
    method: Callable[[hd.Dataset], object]
    data: str
    variables: int | None = None
    from_files: bool = False

    @property
    def data_title(self) -> str:
        if self.from_files:
            return f"{self.data}, from PLINK files"
        return f"{self.data}, first {self.variables:,}" if self.variables else self.data


@dataclass(frozen=True)
class Race:
    """A task beside a peer. `recorded` is the peer's time on the machine of `YARDSTICK`'s."""

    task: Task
    peer: str
    target: float | None = None
    recorded: float | None = None
    slow: bool = False


path = partial(Task, "path", "Path, 100 λ", hd.lasso_path)
cv = partial(Task, "cv", "10-fold cross-validation", hd.cross_validate)
intervals = partial(Task, "intervals", "Intervals, defaults", hd.desparsified_lasso)
given_lambda = partial(
    Task,
    "intervals",
    f"Intervals, nodewise λ {LAMBDA_NODEWISE}",
    partial(hd.desparsified_lasso, method="classic", lam_nodewise=LAMBDA_NODEWISE),
)
bootstrap = partial(
    Task,
    "bootstrap",
    "Bootstrap, 100 draws",
    partial(hd.desparsified_lasso, method="residual-bootstrap", draws=100),
)
splitting = partial(
    Task,
    "splitting",
    "Multi sample splitting",
    partial(hd.desparsified_lasso, method="multi-split"),
)
stability = partial(Task, "stability", "Stability selection", hd.stability_selection)
hierarchy = partial(Task, "hierarchy", "Tree and hierarchical test", hd.hierarchical_test)

YARDSTICK = Race(cv("riboflavin"), "cv.glmnet", 3, recorded=0.54)
RACES = (
    Race(path("riboflavin"), "glmnet", 2),
    Race(path("riboflavin"), "scikit-learn"),
    Race(path("riboflavin"), "celer"),
    Race(path("riboflavin"), "adelie"),
    Race(path("mice"), "glmnet", 2),
    Race(path("mice", from_files=True), "glmnet"),  # Ours also reads, and fits ten components.
    Race(Task("logistic", "Logistic path", hd.lasso_path, "simgwas"), "glmnet"),
    Race(Task("logistic", "Logistic cross-validation", hd.cross_validate, "simgwas"), "cv.glmnet"),
    Race(Task("cox", "Cox path", hd.lasso_path, "survival"), "glmnet", 2),
    Race(Task("cox", "Cox cross-validation", hd.cross_validate, "survival"), "cv.glmnet", 2),
    YARDSTICK,
    Race(intervals("eyedata"), "lasso.proj", 100, recorded=46),
    Race(intervals("riboflavin"), "lasso.proj", 300, recorded=1000, slow=True),
    Race(given_lambda("riboflavin", 1000), "hidimstat", 25, recorded=17.6),
    Race(bootstrap("eyedata"), "boot.lasso.proj", 200, recorded=127, slow=True),
    Race(splitting("riboflavin"), "multi.split", 20, recorded=28.5),
    Race(stability("riboflavin"), "stability", 5, recorded=1.8),
    Race(hierarchy("riboflavin"), "hierinf", 8, recorded=12.8),
    Race(hierarchy("mice", from_files=True), "hierinf", 20, recorded=187, slow=True),
    Race(hierarchy("mice"), "hierinf", 20, recorded=187, slow=True),
)
THREADED = (intervals("riboflavin"), cv("mice"), hierarchy("mice", from_files=True))
JOBS = (*dict.fromkeys(race.task.job for race in RACES), "threads", "wide")

Line = tuple[list[str], bool | None]
"""The cells of a row, and whether it meets its target if it has one."""


class Run:
    """One run of the benchmark, in which nothing is timed twice."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._ours: dict[tuple[Task, int], float] = {}
        self._theirs: dict[Race, PeerTime | None] = {}

    def races(self) -> Iterator[Line]:
        for race in RACES:
            if race.task.job in self._options.jobs and race.task.data in self._options.on:
                yield self._race(race)

    def threads(self) -> Iterator[Line]:
        for task in THREADED:
            if task.data in self._options.on:
                one, two = self._our_time(task, 1), self._our_time(task, 2)
                cells = [task.title, task.data_title, _time(one), _time(two), f"{one / two:.2f}x"]
                judged = one > 1 and work.thread_count() > 1
                target = f"{SPEED_UP}x" if judged else ""
                yield [*cells, target], one / two >= SPEED_UP if judged else None

    def wide(self) -> Iterator[Line]:
        command = [sys.executable, "-m", wide_table.__name__]
        result = json.loads(subprocess.check_output(command, cwd=ROOT))
        for step, seconds in result["seconds"].items():
            yield [step, _time(seconds), ""], None
        total, peak = sum(result["seconds"].values()), result["peak_bytes"]
        yield ["all three", _time(total), _time(wide_table.SECONDS)], total <= wide_table.SECONDS
        sizes = (f"{size / (1 << 30):.2f} GB" for size in (peak, wide_table.PEAK_BYTES))
        yield ["peak memory", *sizes], peak <= wide_table.PEAK_BYTES

    def _race(self, race: Race) -> Line:
        ours = self._our_time(race.task, 1)
        cells = [race.task.title, race.task.data_title, _time(ours)]
        target = f"{race.target}x" if race.target else ""
        if peer := self._peer_time(race):
            name, theirs, mark = f"{race.peer} {peer.version}", peer.seconds, ""
        elif race.recorded and YARDSTICK.recorded and (yardstick := self._peer_time(YARDSTICK)):
            theirs = race.recorded * yardstick.seconds / YARDSTICK.recorded
            name, mark = race.peer, " (estimate)"
        else:
            return [*cells, race.peer, "not run", "", target], None
        cells += [name, _time(theirs) + mark, f"{theirs / ours:,.1f}x{mark}", target]
        return cells, theirs / ours >= race.target if race.target else None

    def _arrays(self, task: Task) -> datasets.Arrays:
        arrays = datasets.load(task.data, self._options.data_dir)
        return arrays.first(task.variables) if task.variables else arrays

    def _our_time(self, task: Task, threads: int) -> float:
        if (task, threads) not in self._ours:
            read = partial(datasets.read_mice, self._options.data_dir)
            make = read if task.from_files else self._arrays(task).dataset
            with hd.threads(threads):
                seconds = median_seconds(lambda: task.method(make()), compiles=True)
            self._ours[task, threads] = seconds
        return self._ours[task, threads]

    def _peer_time(self, race: Race) -> PeerTime | None:
        if race.slow and not self._options.slow_peers:
            return None
        if race not in self._theirs:
            self._theirs[race] = time_peer(race.peer, self._arrays(race.task), self._options.python)
        return self._theirs[race]


def _time(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _print_table(widths: dict[str, int], lines: Iterator[Line]) -> bool:
    """Print rows as Markdown as they are measured, and say whether all met their targets."""
    widths = widths | {"Met": 3}

    def show(cells: list[str]) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, widths.values(), strict=True))
        print(f"| {' | '.join(padded)} |", flush=True)

    all_met = True
    for index, (cells, met) in enumerate(lines):
        if index == 0:
            print()
            show(list(widths))
            show(["-" * width for width in widths.values()])
        show([*cells, {True: "yes", False: "NO", None: ""}[met]])
        all_met &= met is not False
    return all_met


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    add("--on", nargs="+", choices=datasets.NAMES, default=datasets.NAMES, help="the data sets")
    add("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER, help="the folder that has them")
    add("--python", default=sys.executable, help="the interpreter that has the Python peers")
    add("--slow-peers", action="store_true", help="also run the peers that take many minutes")
    options = parser.parse_args(arguments)
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job is called {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    options.jobs = options.jobs or JOBS
    if not (python := shutil.which(options.python)):
        parser.error(f"{options.python} is not a program")
    options.python = str(Path(python).absolute())
    if set(options.jobs) != {"wide"} and not options.data_dir.is_dir():
        parser.error(f"there is no folder {options.data_dir}; name the data's with --data-dir")
    return options


def main(arguments: list[str] | None = None) -> int:
    options = _options(arguments)
    run = Run(options)
    print(f"{platform.platform()}, {work.thread_count()} cores, Python {platform.python_version()}")
    task = {"Job": 26, "Data": 23}
    race = {"hdexplore": 9, "Peer": 18, "Its time": 18, "Ratio": 19, "Target": 6}
    met = _print_table(task | race, run.races())
    if "threads" in options.jobs:
        threads = {"1 thread": 8, "2 threads": 9, "Ratio": 5, "Target": 6}
        met &= _print_table(task | threads, run.threads())
    if "wide" in options.jobs:
        met &= _print_table({"200 x 20,000": 12, "Measured": 8, "Target": 7}, run.wide())
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
