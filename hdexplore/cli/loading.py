"""Import the library, which takes most of the time of a small analysis."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting() -> Iterator[None]:
    """Around imports. The collector would search their objects again and again, and free none."""
    if gc.get_freeze_count():  # A second command in one process has nothing left to import.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # Nor is anything gained by a last search at exit.
