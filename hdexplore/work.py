"""The one way to run long work: a progress-and-cancel callback, and one pool of threads.

A public method opens `running(progress)`. Code below it names its parts with `stage`, calls
`report` as it goes and spreads independent pieces with `parallel_map`.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import joblib
import scipy.linalg  # noqa: F401 - loads SciPy's BLAS, so that the controller finds it
from threadpoolctl import ThreadpoolController

Progress = Callable[[float, str], None]
"""Called with the share done and the present step, from any thread. Raise to cancel."""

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
        self._controller = ThreadpoolController()
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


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
    with _setting(_threads, count):
        yield


@cache
def _cores() -> int:
    return int(joblib.cpu_count())


def thread_count() -> int:
    """The number of threads that `parallel_map` would use here."""
    return min(_threads.get() or _cores(), _cores())


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), thread_name_prefix="hdexplore")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], *, quiet: bool = False
) -> list[_Result]:
    """Apply `function` to the items on the shared pool, and return the results in order.

    Finished items fill the present stage, unless `quiet`. Only a few items are queued at a time,
    so that callers take turns on the pool, and a call from within the pool runs in place.
    """
    if _span.get().callback is None and (len(items) < 2 or thread_count() == 1):
        return list(map(function, items))
    return list(parallel_results(function, items, quiet=quiet))


def parallel_results(
    function: Callable[[_Item], _Result], items: Sequence[_Item], *, quiet: bool = False
) -> Iterator[_Result]:
    """The results of `parallel_map`, each as soon as it and those before it are there."""
    if len(items) == 1 and not quiet:
        yield function(items[0])
        return
    done, workers = 0, thread_count()

    def share() -> float:
        return 0.0 if quiet else done / len(items)

    def run(item: _Item) -> _Result:
        span = _span.get()
        callback = span.callback
        relay = (lambda *_: callback(span.at(share()), span.label)) if callback else None
        with threads(1), _setting(_span, _Span(relay)):
            result = function(item)
            if not quiet:
                report(1.0)
        return result

    if workers == 1 or len(items) == 1:
        for item in items:
            yield run(item)
            done += 1
        return

    queued: deque[Future[_Result]] = deque()
    # One spare item a core keeps the pool busy, but would overstep a lower limit.
    depth = 2 * workers if workers == _cores() else workers
    try:
        for item in items:
            if len(queued) == depth:
                yield queued.popleft().result()
                done += 1
            queued.append(_pool().submit(copy_context().run, run, item))
        while queued:
            yield queued.popleft().result()
            done += 1
    finally:
        wait([future for future in queued if not future.cancel()])


def slices(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into the fewest near-equal slices of at most `size`."""
    pieces = -(-count // max(size, 1))
    return [slice(i * count // pieces, (i + 1) * count // pieces) for i in range(pieces)]
