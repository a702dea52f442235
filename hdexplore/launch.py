"""Get the engine ready while the browser is still opening."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core import event

from hdexplore import work
from hdexplore.data import load_sample
from hdexplore.errors import Cancelled
from hdexplore.methods.correlation import correlation_overview
from hdexplore.methods.warm_up import warm_up, warm_up_further

_started = threading.Event()
_done = threading.Event()
_stopping = threading.Event()


class _Watch(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation only when its cache on disk lacks the kernel."""

    def __init__(self, react: Callable[[], object]) -> None:
        self.react = react

    def on_start(self, _: object) -> None:
        self.react()

    def on_end(self, _: object) -> None:
        pass


def on_compiling(react: Callable[[], object]) -> AbstractContextManager[None]:
    """Within it, `react` is called whenever a kernel starts to be compiled."""
    watching: AbstractContextManager[None] = event.install_listener("numba:compile", _Watch(react))
    return watching


def prepare() -> None:
    """Run every kernel once, which loads it or, on the first launch ever, compiles it."""
    try:
        with on_compiling(_started.set), work.running(_check):
            correlation_overview(load_sample())  # The opening picture goes first.
            warm_up()
            if _started.is_set():
                warm_up_further()
    except (Cancelled, RuntimeError):  # The second, if Python has already closed the thread pool.
        if not _stopping.is_set():
            raise
    finally:
        _done.set()


def stop(patience: float = 2.0) -> None:
    """End `prepare` at its next step. A kernel that is being compiled is not waited for long."""
    _stopping.set()
    _done.wait(patience)


def _check(_share: float, _step: str) -> None:
    if _stopping.is_set():
        raise Cancelled


def compiling() -> bool:
    """Whether this is a first launch whose kernels are not all compiled yet."""
    return _started.is_set() and not _done.is_set()
