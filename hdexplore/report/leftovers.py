"""The files of an earlier report, which must not stay beside a new one that lacks them."""

import codecs
from pathlib import Path

from hdexplore.errors import DataError
from hdexplore.report.further import FURTHER
from hdexplore.report.settings import Settings

# As `to_csv` starts a table. Neither Excel, R nor pandas does so when it saves one.
_OUR_START = codecs.BOM_UTF8 + b'"'
_LONGEST_HEADER = 4096


def earlier_results(folder: Path) -> list[str]:
    """The files in `folder` that only some reports have, and that the one there wrote.

    Its settings.json has to account for a file, and a table has to be in the form that we write.
    """
    try:
        saved = Settings.from_file(folder / "settings.json")
    except (DataError, OSError):
        return []
    names = [method.file for key, method in FURTHER.items() if key in saved.methods]
    names += ["overview.csv", "responses.csv"] if saved.responses else ["coefficients.csv"]
    others = [] if saved.responses else ["methods.txt"]
    if b'"chromosome"' in _our_header(folder / "findings.csv"):
        names += [] if saved.responses else ["loci.csv"]
        others.append("findings.bed")
    tables = [name for name in names if _our_header(folder / name)]
    return tables + [name for name in others if (folder / name).is_file()]


def _our_header(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        line = file.readline(_LONGEST_HEADER)
    return line if line.startswith(_OUR_START) else b""
