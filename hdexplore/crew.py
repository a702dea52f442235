"""The threads that share the pieces of one call, and of the calls nested in it."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

import joblib

_Result = TypeVar("_Result")
_Queue = deque[tuple[Future[Any], Callable[[], Any]]]


@cache
def cores() -> int:
    return int(joblib.cpu_count())


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="hdexplore")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


class Crew:
    """The calling thread, and as many of the pool's as make `size`.

    A thread that waits for a result runs pieces meanwhile. So a call never waits for the pool,
    however many others use it, and a long piece can share its own pieces with idle threads.
    """

    def __init__(self, size: int) -> None:
        self.size, self._spare = size, size - 1
        self._queues: list[_Queue] = []
        self._changed = threading.Condition()

    def results(self, pieces: Iterable[Callable[[], _Result]], ahead: int) -> Iterator[_Result]:
        """Run the pieces, at most `ahead` of them beyond the last result that was taken."""
        queue: _Queue = deque()
        futures: deque[Future[_Result]] = deque()
        with self._changed:
            self._queues.append(queue)
        try:
            for piece in pieces:
                if len(futures) == ahead:
                    yield self._first(futures, queue)
                futures.append(Future())
                self._offer(queue, futures[-1], piece)
            while futures:
                yield self._first(futures, queue)
        finally:
            with self._changed:
                self._queues = [other for other in self._queues if other is not queue]
                begun = [future for future in futures if not future.cancel()]
            wait(begun)

    def _offer(self, queue: _Queue, future: Future[Any], piece: Callable[[], Any]) -> None:
        with self._changed:
            queue.append((future, piece))
            self._changed.notify_all()
            if self._spare:
                self._spare -= 1
                _pool().submit(self._help)

    def _help(self) -> None:
        with self._changed:
            while self._run_one(self._queues):
                pass
            self._spare += 1

    def _first(self, futures: deque[Future[_Result]], own: _Queue) -> _Result:
        """Work until the first result is there, but not for outer calls, whose pieces are long."""
        with self._changed:
            while not futures[0].done():
                place = next(k for k, queue in enumerate(self._queues) if queue is own)
                if not self._run_one(self._queues[place:]):
                    self._changed.wait()
        return futures.popleft().result()

    def _run_one(self, queues: list[_Queue]) -> bool:
        """Run the first piece that waits in these, if any. The lock is released meanwhile."""
        if (queue := next(filter(None, queues), None)) is None:
            return False
        future, piece = queue.popleft()
        if not future.set_running_or_notify_cancel():
            return True
        self._changed.release()
        try:
            future.set_result(piece())
        except BaseException as error:
            future.set_exception(error)
            if not isinstance(error, Exception):
                raise
        finally:
            self._changed.acquire()
            while queue and future.exception():  # Its caller will stop at this error.
                queue.pop()[0].cancel()
            self._changed.notify_all()
        return True
