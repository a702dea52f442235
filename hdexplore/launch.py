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

_done = threading.Event()
_stopping = threading.Event()


class _Watch(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation only when its cache on disk lacks the kernel."""

    def __init__(self, react: Callable[[], object] = lambda: None) -> None:
        self.react = react
        self.under_way = 0

    def on_start(self, _: object) -> None:
        self.under_way += 1  # Numba holds its one compiler lock meanwhile.
        self.react()

    def on_end(self, _: object) -> None:
        self.under_way -= 1


_always = _Watch()
event.register("numba:compile", _always)


def on_compiling(react: Callable[[], object]) -> AbstractContextManager[None]:
    """Within it, `react` is called whenever a kernel starts to be compiled."""
    watching: AbstractContextManager[None] = event.install_listener("numba:compile", _Watch(react))
    return watching


def prepare() -> None:
    """Run every kernel once, which loads it or, on the first launch ever, compiles it."""
    first_launch = threading.Event()
    try:
        with on_compiling(first_launch.set), work.running(_check):
            correlation_overview(load_sample())  # The opening picture goes first.
            warm_up()
            if first_launch.is_set():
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
    """Whether a kernel is being compiled just now, by `prepare` or for a job that got ahead."""
    return _always.under_way > 0
