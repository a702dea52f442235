"""How the commands declare their options, and read what was typed in them."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typer import Option


@dataclass(frozen=True)
class Panel:
    """The options under one heading of --help. `metavar` is what most of them take."""

    title: str | None
    metavar: str = "NAME"

    def __call__(self, text: str, metavar: str = "", default: str = "", *, name: str = "") -> Any:
        """An option. `default` is only shown: one that is left out is None."""
        return Option(
            *filter(None, [name]),
            help=text,
            metavar=metavar or self.metavar,
            rich_help_panel=self.title,
            show_default=default or False,
        )

    def flag(self, name: str, text: str, default: str = "") -> Any:
        # Without the empty metavar the help shows <bool>, as if a flag took a value.
        return Option(
            name, help=text, metavar="", rich_help_panel=self.title, show_default=default or False
        )


GENERAL, READING = Panel(None), Panel("Reading")


def given(**options: Any) -> dict[str, Any]:
    """Those that were not left out."""
    return {key: value for key, value in options.items() if value is not None}


def names(options: Sequence[str] | None) -> list[str] | None:
    """The names in options such as a,b or a,"b, c", which may be repeated."""
    if not options:
        return None
    rows = csv.reader((" ".join(option.splitlines()) for option in options), skipinitialspace=True)
    return [name for row in rows for name in row if name]


def with_suffix(file: Path) -> Path:
    """The file that is meant, as PLINK's users name a set of files without their suffixes."""
    if file.is_file():
        return file
    return next(filter(Path.is_file, (Path(f"{file}{end}") for end in (".bed", ".pgen"))), file)
