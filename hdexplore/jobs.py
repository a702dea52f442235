"""Run requests in the background, each once, for as long as some visitor wants the answer."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast
from weakref import WeakSet

from hdexplore import work
from hdexplore.cache import Cache
from hdexplore.data.wording import counted
from hdexplore.errors import OUT_OF_MEMORY, Cancelled, DataError
from hdexplore.limits import JOB_SECONDS, JOBS
from hdexplore.turns import Turns

_Result = TypeVar("_Result")

_log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_TRIM_SECONDS = 1.0


@dataclass(frozen=True)
class Request(Generic[_Result]):
    """A computation. Requests that are equal share one job and one cached result.

    `kind` names it for the user. `inputs` holds everything that can change the result.
    """

    kind: str
    inputs: Hashable
    run: Callable[[], _Result] = field(compare=False, repr=False)

    @property
    def key(self) -> Hashable:
        """Its identity, without the data that `run` keeps alive."""
        return self.kind, self.inputs


class Job(Generic[_Result]):
    """A request under way. Once it has finished, it has either an `error` or a `result`."""

    result: _Result

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.share = 0.0
        self.step = ""
        self.error: str | None = None
        self.finished = threading.Event()
        self.visitors: WeakSet[Visitor] = WeakSet()


class Runner:
    """The jobs and results of one server.

    Jobs share all cores. Where a host has lowered `JOBS`, each has one thread instead, and the long
    ones take turns. A paused job must not hold threads of the pool, or it would hold up the others.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._running: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()
        self._trim_due = threading.Lock()
        self._turns = Turns(JOBS.value) if JOBS.value < JOBS.default else None
        self._most_seconds = JOB_SECONDS.value

    def join(self, request: Request[_Result], visitor: "Visitor") -> Job[_Result]:
        """The job for `request`: finished if its result is cached, else running."""
        with self._lock:
            job: Job[_Result] = self._running.get(request.key) or Job(request.key)
            job.visitors.add(visitor)
            if request.key not in self._running:
                try:
                    job.result = cast(_Result, self._cache[request.key])
                    job.finished.set()
                except KeyError:
                    threading.Thread(target=self._run, args=(job, request), daemon=True).start()
                    self._running[request.key] = job
            return job

    def fetch(self, request: Request[_Result]) -> _Result:
        """The result of `request`, for a job that builds on it: stored, awaited or made here."""
        with self._lock:
            job = self._running.get(request.key)
        while job and not job.finished.wait(_POLL_SECONDS):
            with work.stage(job.step):
                work.report(job.share)
        with suppress(KeyError):
            return cast(_Result, self._cache[request.key])
        self._cache[request.key] = result = request.run()
        return result

    def touch(self, job: Job[Any]) -> None:
        """Count a job's result as just used."""
        with suppress(KeyError):
            self._cache[job.key]

    def leave(self, job: Job[Any], visitor: "Visitor") -> None:
        """Stop waiting for `job`. With nobody left, it stops at its next report of progress."""
        with self._lock:
            job.visitors.discard(visitor)

    def stop_all(self, patience: float = 5.0) -> None:
        """Cancel every job, and give each `patience` seconds to end."""
        with self._lock:
            jobs = list(self._running.values())
            for job in jobs:
                job.visitors.clear()
        for job in jobs:
            job.finished.wait(patience)

    def _forget(self, job: Job[Any]) -> None:
        if self._running.get(job.key) is job:
            del self._running[job.key]

    def _run(self, job: Job[_Result], request: Request[_Result]) -> None:
        begun = time.monotonic()
        ticket = self._turns and self._turns.ticket()

        def progress(share: float, step: str) -> None:
            with self._lock:
                if (owner := min(job.visitors, key=id, default=None)) is None:
                    self._forget(job)  # Under the lock, so that nobody joins a dying job.
                    raise Cancelled
                job.share, job.step = min(max(job.share, share), 1.0), step
            if time.monotonic() - begun - (ticket.waited if ticket else 0) > self._most_seconds:
                raise DataError(
                    f"This ran past the server's limit of {counted(self._most_seconds, 'second')}. "
                    "Use fewer variables, samples or repeats, or run it on your own computer."
                )
            if ticket:
                ticket.pause(owner)

        try:
            with work.running(progress), work.threads(1) if ticket else nullcontext():
                self._cache[job.key] = job.result = request.run()
        except Cancelled:
            job.error = "Cancelled."
        except DataError as error:
            job.error = str(error)
        except MemoryError:
            self._cache.clear()  # So that the server lives on, and another try may fit.
            job.error = OUT_OF_MEMORY
        except Exception:
            _log.exception("%s failed", request.kind)
            job.error = "A fault in hdexplore stopped this. The server's log has the details."
        with self._lock:
            self._forget(job)
        job.finished.set()
        self._trim()

    def _trim(self) -> None:
        """Weighing holds the GIL, so it waits until the page is drawn, and serves all its jobs."""
        if self._trim_due.acquire(blocking=False):
            time.sleep(_TRIM_SECONDS)
            self._trim_due.release()
            self._cache.trim()


class Visitor:
    """What one browser tab has asked for: its latest job of each kind.

    Holding the job keeps the result on screen even if the cache has no room for it. Jobs refer to
    their visitors weakly, so they keep no session alive.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._jobs: dict[str, Job[Any]] = {}
        self._cancelled: set[Hashable] = set()
        self._leaving: threading.Timer | None = None

    def ask(self, request: Request[_Result]) -> Job[_Result] | None:
        """The job for `request`, in place of the last of its kind; None if it was cancelled."""
        job = self._jobs.get(request.kind)
        if job and job.key == request.key:
            self._runner.touch(job)
            return job
        self._drop(request.kind)
        if request.key in self._cancelled:
            return None
        job = self._jobs[request.kind] = self._runner.join(request, self)
        return job

    def cancel(self, request: Request[Any]) -> None:
        """Give up on `request` until `retry`. Others who wait for it still get their result."""
        self._cancelled.add(request.key)
        self._drop(request.kind)

    def retry(self, request: Request[Any]) -> None:
        """Let a cancelled or failed request start again."""
        self._cancelled.discard(request.key)
        self._drop(request.kind)

    def abandon(self) -> None:
        """Give up on everything asked for so far."""
        self._cancelled.clear()
        for kind in list(self._jobs):
            self._drop(kind)

    def depart(self, patience: float) -> None:
        """The tab has lost its connection. Abandon its work unless it returns within `patience`."""
        self.arrive()
        self._leaving = threading.Timer(patience, self.abandon)
        self._leaving.daemon = True
        self._leaving.start()

    def arrive(self) -> None:
        """The tab is connected."""
        if self._leaving:
            self._leaving.cancel()
            self._leaving = None

    def _drop(self, kind: str) -> None:
        if job := self._jobs.pop(kind, None):
            self._runner.leave(job, self)
