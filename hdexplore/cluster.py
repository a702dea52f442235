"""The one executor for jobs of many pieces: this computer's threads, or a Dask cluster."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from hdexplore import work
from hdexplore.errors import DataError
from hdexplore.version import VERSION

CONNECT_SECONDS = 3.0
WORKER_SECONDS = 60.0
"""How long a cluster may be without workers. One that scales from none needs a while."""

_POLL_SECONDS = 0.2

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def spread(
    function: Callable[[_Item], _Result], items: Sequence[_Item], *, scheduler: str | None = None
) -> Iterator[_Result]:
    """Apply `function` to the items and yield the results in order, filling the present stage.

    With the address of a `scheduler`, its workers do the work. Each receives `function` once,
    with whatever data it holds, and keeps that copy for all its items. The function, the items
    and the results must then be picklable.

    Raises:
        DataError: Dask is not installed, or the cluster cannot be reached or used.
    """
    if scheduler is None:
        return work.parallel_results(function, items)
    return _on_cluster(function, items, scheduler)


def check_scheduler(scheduler: str | None) -> None:
    """Refuse a cluster that cannot be reached, before any work is done for it."""
    if scheduler is not None:
        _connect(scheduler).close()


def _connect(scheduler: str) -> Any:
    if find_spec("distributed") is None:
        raise DataError("A scheduler needs Dask. Install it with: pip install 'dask[distributed]'")
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        # Checked first, as Dask starts a cluster of its own when it is given no address.
        get_address_host_port(scheduler)
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError):
        raise DataError(
            f"{scheduler!r} is not the address of a Dask scheduler, such as tcp://head:8786."
        ) from None
    except (OSError, RuntimeError):
        raise DataError(
            f"No Dask scheduler answers at {scheduler}. Check the address, or leave it out to "
            "work on this computer."
        ) from None


def _on_cluster(
    function: Callable[[_Item], _Result], items: Sequence[_Item], scheduler: str
) -> Iterator[_Result]:
    with _connect(scheduler) as client:  # Closing it cancels whatever has not been done.
        import dask.config
        from distributed import KilledWorker

        # As a task and not scattered, so that it outlives the worker that first receives it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            parcel = client.submit(_Parcel, pickle.dumps(function), VERSION, pure=False)
        waiting = deque(client.map(_apply, list(items), parcel=parcel, pure=False))
        try:
            while waiting:
                yield _result(client, waiting.popleft(), 1 - (len(waiting) + 1) / len(items))
        except KilledWorker:
            raise DataError(
                "The cluster's workers keep dying on this job. They may need more memory."
            ) from None
        except CancelledError:
            raise DataError(f"The Dask scheduler at {scheduler} has gone away.") from None
        except (ImportError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "deserialization" not in str(error):
                raise
            raise DataError(
                f"Install hdexplore {VERSION} on the cluster's scheduler and on its workers."
            ) from error
    work.report(1)


def _result(client: Any, future: Any, share: float) -> Any:
    """Wait for a future, in a way that can be cancelled."""
    idle = 0.0
    while idle < WORKER_SECONDS:
        work.report(share)
        with suppress(TimeoutError):
            return future.result(timeout=_POLL_SECONDS)
        try:
            idle = 0.0 if client.nthreads() else idle + _POLL_SECONDS
        except OSError:
            raise CancelledError from None
    raise DataError("The Dask cluster has no workers. Start some, and run this again.")


class _Parcel:
    """A pickled function, which travels as it was sent and is opened once on each worker."""

    def __init__(self, content: bytes, version: str) -> None:
        self._content, self._version = content, version
        self._function: Any = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self._content, self._version)

    def opened(self) -> Any:
        if self._version != VERSION:
            raise DataError(
                f"A worker has hdexplore {VERSION}, and this computer has {self._version}. "
                "Install the same release on both, or their numbers may differ."
            )
        with self._lock:
            if self._function is None:
                self._function = pickle.loads(self._content)
        return self._function


def _apply(item: Any, parcel: _Parcel) -> Any:
    with work.running(), work.threads(1):  # The worker's own threads fill its cores.
        return parcel.opened()(item)
