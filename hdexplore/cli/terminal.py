"""What every command does with its terminal."""

import io
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from hdexplore.errors import Cancelled

_COMPILING = "Compiling. This happens once after installing, and later runs are much quicker."


def one_line(text: str) -> str:
    """Text in which no name can break the line or steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def say(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it cannot encode α.
        sys.stdout.reconfigure(errors="replace")
    for line in lines:
        print(one_line(line))


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    """A progress callback with a bar on the terminal, if there is one, that then goes away.

    After Ctrl+C it cancels the work, also that of other threads.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    from hdexplore.launch import on_compiling

    console = Console(stderr=True)
    announce = cache(lambda: console.out(_COMPILING) if console.is_terminal else None)
    label = TextColumn("{task.description}", markup=False)
    parts = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), label
    shown = Progress(*parts, console=console, transient=True, disable=not console.is_terminal)
    with shown, on_compiling(announce), _interruptible() as interrupted:
        task = shown.add_task("", total=1)

        def advance(share: float, step: str) -> None:
            if interrupted.is_set():
                raise Cancelled
            done = max(share, shown.tasks[0].completed)
            shown.update(task, completed=done, description=one_line(step))

        yield advance


@contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """Ctrl+C reaches only the main thread, so the others have to be told of it."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)
