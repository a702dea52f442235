"""The `hdexplore` command.

Each command imports the library only once it runs, so that --help and a slip are answered at once.
"""

import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from hdexplore.cli import analyse, dashboard, study
from hdexplore.cli.terminal import one_line
from hdexplore.errors import OUT_OF_MEMORY, Cancelled, DataError
from hdexplore.version import VERSION

_INTERRUPTED = 130  # The status that a shell gives after Ctrl+C.


class _Commands(TyperGroup):
    """`dashboard` is implied where no command is named, and every refusal is one line."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "--help", "--version")
        return super().parse_args(ctx, args if named else ["dashboard", *args])

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            _refuse(error.format_message(), error.exit_code)
        except DataError as error:
            _refuse(str(error))
        except BrokenPipeError:  # As after `| head`, which Typer ends quietly.
            raise
        except OSError as error:
            cause = error.strerror or error
            _refuse(f"{error.filename}: {cause}." if error.filename else f"{cause}.")
        except MemoryError:
            _refuse(OUT_OF_MEMORY)
        except (KeyboardInterrupt, Cancelled):
            _refuse("Stopped before the results were written.", _INTERRUPTED)


def _refuse(message: str, code: int = 1) -> NoReturn:
    print(f"hdexplore: {one_line(message)}", file=sys.stderr)
    raise typer.Exit(code)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hdexplore {VERSION}")
        raise typer.Exit


def _about(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Which variables matter, and how sure can you be?

    With no command, as in `hdexplore FILE --port 8600`, it serves the dashboard.
    """


main = typer.Typer(
    cls=_Commands, callback=_about, add_completion=False, pretty_exceptions_enable=False
)
main.command()(dashboard.dashboard)
main.command()(analyse.analyse)
main.command("analyze", hidden=True)(analyse.analyse)
main.command()(study.study)
