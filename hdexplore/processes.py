"""Worker processes, for items that are made of small NumPy calls and so hold the GIL.

The workers are loky's, which do not import the caller's script, so it needs no main guard. They
stay for a while after a job, and all jobs of this process share them.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from functools import cache, lru_cache
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend.reduction import dumps

from hdexplore import work
from hdexplore.errors import DataError

_ALONE_SECONDS = 0.15
_IDLE_SECONDS = 120
_POLL_SECONDS = 0.1
_MOST_WORKERS = 16  # Each takes some 300 MB.

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def spread(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Apply `function` to the items and yield the results in order, filling the present stage.

    The caller does the first items itself, until a worker is ready. So the first results come at
    once, and a short job starts no process. `function` travels with every item, and should hold
    megabytes at most; a worker opens it once, so what it remembers there lasts.
    """
    shared = work.thread_count() > 1 and not multiprocessing.current_process().daemon
    begun, done = time.monotonic(), 0
    here = work.parallel_results(function, items)
    waking: list[Future[None]] = []
    parcel = b""
    try:
        while done < len(items) and not any(map(Future.done, waking)):
            with work.threads(1):
                result = next(here)
            yield result
            done += 1
            slow = time.monotonic() - begun > _ALONE_SECONDS
            if shared and slow and not waking and len(items) - done > 1:
                parcel = bytes(dumps(function))
                waking = [_pool().submit(_wake, parcel) for _ in range(_size())]
        if done < len(items):
            yield from _on_workers(parcel, items, done)
    except BrokenExecutor:
        _pool.cache_clear()
        raise DataError(
            "A worker process died, perhaps for lack of memory. Run this again, or use fewer "
            "variables or samples."
        ) from None
    work.report(1)


def stop() -> None:
    """Dismiss the workers. The next job starts new ones."""
    if _pool.cache_info().currsize:
        _pool().shutdown(kill_workers=True)
        _pool.cache_clear()


def _on_workers(parcel: bytes, items: Sequence[Any], first: int) -> Iterator[Any]:
    # Few items are queued, so that jobs take turns and a cancelled one soon leaves the workers.
    allowed = work.thread_count()
    depth = 3 * _size() if allowed >= _size() else allowed
    queued: deque[Future[Any]] = deque()
    try:
        for done in range(first, len(items)):
            ahead = items[done + len(queued) : done + depth]
            queued.extend(_pool().submit(_apply, parcel, item) for item in ahead)
            work.report(done / len(items))
            while wait([queued[0]], _POLL_SECONDS).not_done:
                work.report(done / len(items))
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()


@cache
def _size() -> int:
    return min(int(joblib.cpu_count()), _MOST_WORKERS)


@cache
def _pool() -> Any:
    return ProcessPoolExecutor(
        _size(),
        timeout=_IDLE_SECONDS,
        initializer=_end_with_parent,
        initargs=(os.getpid(),),
        env={"OPENBLAS_NUM_THREADS": "1"},
    )


if hasattr(os, "register_at_fork"):  # A forked child must not take over its parent's workers.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _end_with_parent(parent: int) -> None:
    """A parent that is killed cannot dismiss its workers, which would keep its output open."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wake(parcel: bytes) -> None:
    """Returns once a worker has imported all that the function needs."""
    _opened(parcel)


@lru_cache(maxsize=2)
def _opened(parcel: bytes) -> Any:
    function = pickle.loads(parcel)
    if _opened.cache_info().currsize == 0:
        gc.freeze()  # A collection would otherwise walk every module that this has imported.
    return function


def _apply(parcel: bytes, item: Any) -> Any:
    with work.running(), work.threads(1):
        return _opened(parcel)(item)
