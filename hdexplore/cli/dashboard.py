"""`hdexplore dashboard`, which is also what `hdexplore` alone does."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from hdexplore.cli.options import with_suffix

_PACKAGE = Path(__file__).resolve().parents[1]


def dashboard(
    file: Annotated[
        Path | None,
        Argument(help="A table or genotypes to open."),
    ] = None,
    port: Annotated[
        int | None,
        Option(min=1, max=65535, help="The port.", show_default="the first free from 8501"),
    ] = None,
    data_dir: Annotated[
        Path | None,
        Option(
            exists=True,
            file_okay=False,
            resolve_path=True,
            metavar="DIR",
            help="A folder whose files the Data page may open, with no upload.",
        ),
    ] = None,
) -> None:
    """Serve the dashboard, to this computer only."""
    import click  # Streamlit's own command line runs on it.
    from streamlit.web import cli as streamlit  # Slow to import, and --help does not need it.

    if file:
        file = with_suffix(file)
        if not file.is_file():
            raise BadParameter(f"There is no file {file}.", param_hint="FILE")
        os.environ["HDEXPLORE_FILE"] = str(file.resolve())
    if data_dir:
        os.environ["HDEXPLORE_DATA_DIR"] = str(data_dir)
    options = [f"--server.port={port}"] if port else []
    with suppress(click.Abort):  # This is what Ctrl+C becomes.
        streamlit.main(["run", str(_app_script()), *options], "streamlit", standalone_mode=False)


def _app_script() -> Path:
    """app.py, which a wheel carries inside the package and a clone keeps beside it."""
    installed = _PACKAGE / "dashboard" / "app.py"
    return installed if installed.exists() else _PACKAGE.parent / "app.py"
