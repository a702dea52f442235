"""The one way to run long work: a progress-and-cancel callback, and one pool of threads.

A public method opens `running(progress)`. Code below it names its parts with `stage`, calls
`report` as it goes and spreads independent pieces with `parallel_map`.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import scipy.linalg  # noqa: F401 - loads SciPy's BLAS, so that the controller finds it
from threadpoolctl import OpenBLASController, ThreadpoolController

from hdexplore.crew import Crew, cores

Progress = Callable[[float, str], None]
"""Called with the share done and the present step, from any thread. Raise to cancel."""

_MOST_AHEAD = 16

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Span:
    """The part of the caller's progress bar that the present code fills."""

    callback: Progress | None = None
    label: str = ""
    start: float = 0.0
    stop: float = 1.0

    def at(self, share: float) -> float:
        return self.start + share * (self.stop - self.start)


_span: ContextVar[_Span] = ContextVar("span", default=_Span())  # noqa: B039 - immutable
_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_crew: ContextVar[Crew | None] = ContextVar("crew", default=None)


@contextmanager
def _setting(variable: ContextVar[_Item], value: _Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class _SerialBlas:
    """Holds BLAS to one thread while any method runs, as the pool already fills the cores.

    The limit is process-wide, so overlapping calls share it and the last one lifts it.
    """

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._lock = threading.Lock()
        self._users = 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._before = [library.num_threads for library in self._libraries]
                self._allow([1] * len(self._libraries))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._allow(self._before)

    def _allow(self, counts: list[int]) -> None:
        """The controller's own `limit` could be lifted only by the thread that set it."""
        for library, count in zip(self._libraries, counts, strict=True):
            library.set_num_threads(count)
        OpenBLASController.clear_controlling_thread()


_serial_blas = _SerialBlas()


@contextmanager
def running(progress: Progress | None = None) -> Iterator[None]:
    """Run a public method. Without a callback it reports to the method that called it, if any."""
    with _serial_blas, _setting(_span, _Span(progress) if progress else _span.get()):
        yield


def stage(label: str | None, start: float = 0.0, stop: float = 1.0) -> AbstractContextManager[None]:
    """Give the enclosed code the part of the bar from `start` to `stop`, under a new label."""
    return _stage(label, start, stop) if _span.get().callback else nullcontext()


@contextmanager
def _stage(label: str | None, start: float, stop: float) -> Iterator[None]:
    outer = _span.get()
    inner = replace(outer, label=label or outer.label, start=outer.at(start), stop=outer.at(stop))
    with _setting(_span, inner):
        report(0.0)
        yield


def report(share: float) -> None:
    """Say how much of the present stage is done. This is where a cancellation takes effect."""
    span = _span.get()
    if span.callback:
        span.callback(span.at(share), span.label)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use at most `count` threads inside the block. Results do not depend on the count."""
    if count < 1:
        raise ValueError(f"The number of threads must be at least 1, not {count}.")
    with _setting(_threads, count), _setting(_crew, None):
        yield


def thread_count() -> int:
    """The number of threads to cut work up for, which is 1 within a piece of `parallel_map`."""
    return min(_threads.get() or cores(), cores())


def parallel_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], *, quiet: bool = False
) -> list[_Result]:
    """Apply `function` to the items on the allowed threads, and return the results in order.

    Finished items fill the present stage, unless `quiet`. Calls may be nested.
    """
    alone = thread_count() == 1 and _crew.get() is None
    if _span.get().callback is None and (len(items) < 2 or alone):
        return [function(item) for item in items]
    return list(parallel_results(function, items, quiet=quiet, ahead=_MOST_AHEAD))


def parallel_results(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    *,
    quiet: bool = False,
    ahead: int = 2,
) -> Iterator[_Result]:
    """The results of `parallel_map`, each as soon as it and those before it are there.

    At most `ahead` results for each thread wait to be taken.
    """
    if len(items) == 1 and not quiet:
        yield function(items[0])
        return
    done = 0
    crew = _crew.get() or (Crew(thread_count()) if thread_count() > 1 else None)

    def share() -> float:
        return 0.0 if quiet else done / len(items)

    def run(item: _Item) -> _Result:
        nonlocal done
        span = _span.get()
        callback = span.callback
        relay = (lambda *_: callback(span.at(share()), span.label)) if callback else None
        with threads(1), _setting(_crew, crew), _setting(_span, _Span(relay)):
            result = function(item)
            if not quiet:
                report(1.0)
        done += 1
        return result

    if crew is None or len(items) == 1:
        yield from (run(item) for item in items)
    else:
        pieces = (partial(copy_context().run, run, item) for item in items)
        yield from crew.results(pieces, ahead * crew.size)


def slices(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into the fewest near-equal slices of at most `size`."""
    pieces = -(-count // max(size, 1))
    return [slice(i * count // pieces, (i + 1) * count // pieces) for i in range(pieces)]
