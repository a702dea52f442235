"""Get the engine ready while the browser is still opening."""

import threading

from numba.core import event

from hdexplore.data import load_sample
from hdexplore.methods.correlation import correlation_overview
from hdexplore.methods.warm_up import warm_up

_started = threading.Event()
_done = threading.Event()


class _Watch(event.Listener):  # type: ignore[misc]
    """Numba announces a compilation only when its cache on disk lacks the kernel."""

    def on_start(self, _: object) -> None:
        _started.set()

    def on_end(self, _: object) -> None:
        pass


def prepare() -> None:
    """Run every kernel once, which loads it or, on the first launch ever, compiles it."""
    try:
        with event.install_listener("numba:compile", _Watch()):
            correlation_overview(load_sample())  # The opening picture goes first.
            warm_up()
    finally:
        _done.set()


def compiling() -> bool:
    """Whether this is a first launch whose kernels are not all compiled yet."""
    return _started.is_set() and not _done.is_set()
