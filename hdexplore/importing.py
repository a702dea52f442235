"""Import the engine quickly, which takes most of the time of a launch or a small analysis."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting() -> Iterator[None]:
    """Around imports. The collector would search their objects again and again, and free none."""
    before = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > before:
            gc.freeze()
            atexit.register(gc.freeze)  # Nor is anything gained by a last search at exit.
        gc.enable()
