"""What every command does with its terminal."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

_COMPILING = "Compiling. This happens once after installing, and later runs are much quicker."


def names(options: Sequence[str] | None) -> list[str] | None:
    """The names in options such as a,b or a,"b, c", which may be repeated."""
    if not options:
        return None
    rows = csv.reader((" ".join(option.splitlines()) for option in options), skipinitialspace=True)
    return [name for row in rows for name in row if name]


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
    """A progress callback with a bar on the terminal, if there is one, that then goes away."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    from hdexplore.launch import on_compiling

    console = Console(stderr=True)
    announce = cache(lambda: console.out(_COMPILING) if console.is_terminal else None)
    label = TextColumn("{task.description}", markup=False)
    parts = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), label
    shown = Progress(*parts, console=console, transient=True, disable=not console.is_terminal)
    with shown, on_compiling(announce):
        task = shown.add_task("", total=1)

        def advance(share: float, step: str) -> None:
            done = max(share, shown.tasks[0].completed)
            shown.update(task, completed=done, description=one_line(step))

        yield advance
