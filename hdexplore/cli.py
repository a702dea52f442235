"""The `hdexplore` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

_PACKAGE = Path(__file__).resolve().parent

main = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _app_script() -> Path:
    """app.py, which a wheel carries inside the package and a clone keeps beside it."""
    installed = _PACKAGE / "dashboard" / "app.py"
    return installed if installed.exists() else _PACKAGE.parent / "app.py"


@main.command()
def dashboard(
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, dir_okay=False, resolve_path=True, help="A table to open."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="The port.", show_default="the first free from 8501"),
    ] = None,
) -> None:
    """Serve the dashboard, to this computer only."""
    from streamlit.web import cli as streamlit  # Slow to import, and --help does not need it.

    if file:
        os.environ["HDEXPLORE_FILE"] = str(file)
    options = [f"--server.port={port}"] if port else []
    streamlit.main(["run", str(_app_script()), *options], prog_name="streamlit")


if __name__ == "__main__":
    main()
