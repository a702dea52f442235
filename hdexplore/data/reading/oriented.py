"""A sheet turned so that its rows are samples, with its columns typed and its IDs found."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.data.preparing.cells import Labels, parse_labels
from hdexplore.data.preparing.columns import Columns, position_of
from hdexplore.data.preparing.identifiers import VARIABLE_KIND, find_identifiers
from hdexplore.data.reading.layout import SUMMARY
from hdexplore.data.reading.sheet import Sheet
from hdexplore.data.wording import counted, left_out, listing, short
from hdexplore.errors import DataError

_PADDED = re.compile(r"0\d+")
_DATE = re.compile(r"(?im)^(\d{1,2}-(mar|sep|oct|dec|feb|apr|nov)(-\d+)?|\d{4}-\d\d-\d\d)$")
_ANNOTATION = re.compile(
    r"(?i)((gene|transcript|effective)[\W_]*)?(length|width|start|end|stop|strand|chr(om(osome)?)?"
    r"|pos(ition)?|description|entrez.*|gene[\W_]*id|m/?z|rt|retention.*)"
)
# What DESeq2, edgeR and limma put beside the samples in a table of results.
_STATISTIC = re.compile(
    r"(?i)base[\W_]*mean|aveexpr|logcpm|lfcse|stat|fdr|padj|log\d*[\W_]*fc"
    r"|(log\d*[\W_]*)?fold[\W_]*change|(adj(usted)?[\W_]*)?[pq][\W_]*val(ue)?"
)
_SYMBOL = re.compile(r"(?i)(.*[\W_])?(gene)?symbol|(.*[\W_])?gene[\W_]*name")
# What HTSeq and STAR could not assign to a gene.
_TALLIES = ("__", "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
_TILE = 256


@dataclass(frozen=True, eq=False)
class Samples:
    """Columns over samples, each with a name of its own.

    `identifiers` has the columns of IDs and row numbers as they were written, the best first.
    `chosen` says that the user named the first of them.
    """

    name: str
    cells: Columns
    identifiers: Mapping[int, Labels]
    notes: tuple[str, ...]
    chosen: bool = False
    id_column: str | None = None
    """The column of the sheet that names its rows."""


def from_rows(sheet: Sheet, id_column: str | None = None) -> Samples:
    """Take each row for a sample."""
    worded = np.flatnonzero(sheet.words.any(axis=0)).tolist()
    text = dict(zip(worded, sheet.labels(worded), strict=True))
    cells = Columns(sheet.names, sheet.numbers, text)
    found = find_identifiers(cells)
    # As numbers, 001 would lose its zeros and a long ID its digits.
    if 0 not in found and _is_padded(sheet.labels([0])[0]):
        found.append(0)
    if id_column is not None:
        found = list(dict.fromkeys([position_of(id_column, sheet.headings(), sheet.name), *found]))
    identifiers = dict(zip(found, sheet.labels(found), strict=True))

    names, notes = _readable(sheet.names, "column")
    cells, renamed = replace(cells, names=names).named("")
    chosen = found[: id_column is not None]
    unnamed = [j for j, name in enumerate(sheet.names) if not name and j not in chosen]
    stray = [j for j in unnamed if _is_stray(cells, j)]
    if stray and len(stray) < len(names):
        used = [cells.names[j] for j in stray if not cells.take([j]).missing().all()]
        notes += left_out(used, "column", "with no heading and few cells")
        kept = np.delete(np.arange(len(names)), stray).tolist()
        identifiers = {kept.index(j): ids for j, ids in identifiers.items() if j not in stray}
        cells = cells.take(kept)
    said = (*sheet.notes, *notes, *renamed)
    first = next((cells.names[j] for j in identifiers), None)
    return Samples(sheet.name, cells, identifiers, said, id_column is not None, first)


def from_columns(sheet: Sheet, id_column: str | None = None) -> Samples:
    """Take each column for a sample, but for those that name or describe the variables."""
    headings = sheet.headings()
    describing = _describing(sheet)
    if id_column is None:
        naming = _variable_names(sheet, describing)
    else:
        naming = position_of(id_column, headings, sheet.name)
    others = [j for j in describing if j != naming]
    columns = np.setdiff1d(np.arange(len(headings)), [*others, -1 if naming is None else naming])
    if not len(columns):
        raise DataError(f"{sheet.name} has no columns of numbers, so its rows are not variables.")

    labels = [""] * len(sheet.numbers) if naming is None else _names(sheet, naming)
    tallies = [i for i, label in enumerate(labels) if label.startswith(_TALLIES)]
    names, dates = _readable(tuple(labels), "row")
    ids = parse_labels(sheet.names[j] for j in columns)
    worded = np.flatnonzero(sheet.words.take(columns, axis=1).any(axis=1)).tolist()
    text = {i + 1: parse_labels(sheet.written.row(i))[columns] for i in worded}
    cells = Columns(("sample", *names), _transposed(sheet.numbers, columns), {0: ids} | text)
    cells, renamed = cells.without([i + 1 for i in tallies]).named("")
    found = find_identifiers(cells.take(sorted(cells.text)))
    subjects = [sorted(cells.text)[k] for k in found]

    heading = None if naming is None else headings[naming]
    source = f", named by {short(heading)}," if heading else ""
    notes = [
        *sheet.notes,
        f"{sheet.name} was read with {counted(len(names), 'variable')} in rows{source} and "
        f"{counted(len(ids), 'sample')} in columns.",
        *left_out((headings[j] for j in others if sheet.names[j]), "column", "of annotations"),
        *left_out((labels[i] for i in tallies), "row", "of reads that belong to no gene"),
    ]
    symbols = [headings[j] for j in others if _SYMBOL.fullmatch(sheet.names[j])]
    if symbols and id_column is None and not _SYMBOL.fullmatch(heading or ""):
        notes.append(f"{short(symbols[0])} can name the variables as the ID column (id_column=).")
    identifiers = {j: cells.text[j] for j in (0, *subjects)}
    return Samples(sheet.name, cells, identifiers, (*notes, *dates, *renamed), False, heading)


def naming_column(sheet: Sheet) -> int | None:
    """The column that would name the rows if they were variables."""
    top, words = sheet.numbers[:_TILE, :1], sheet.words[:_TILE]
    whole = ~(top != np.floor(top)).any(axis=0)
    counts = whole[0] and bool((top[1:, 0] == top[:-1, 0] + 1).all())
    # Row numbers give way to names beside them, but numbers of genes or probes do not. A first
    # sample of counts is told from those by being headed like the second.
    numbered = whole[0] and len(set(top[:, 0])) > len(top) / 2
    heading, second = map(shape_of, sheet.names[:2])
    apart = heading != second or VARIABLE_KIND.fullmatch(sheet.names[0])
    if numbered and apart and (heading or not counts):
        return 0
    named = np.flatnonzero(2 * words.sum(axis=0) > len(words))
    return int(named[0]) if len(named) else 0 if counts else None


def shape_of(name: str) -> str:
    """A name with each run of letters as a, and each run of digits as 0."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))


def _variable_names(sheet: Sheet, describing: list[int]) -> int | None:
    """The `naming_column`, unless it holds a few classes, as of chromosomes, and names follow."""
    first = naming_column(sheet)
    headed = [j for j in describing if VARIABLE_KIND.fullmatch(sheet.names[j])]
    if first is None or first in headed or not headed:
        return first
    labels = _names(sheet, first)
    return headed[0] if 2 * len(set(labels)) <= len(labels) else first


def _describing(sheet: Sheet) -> list[int]:
    """The columns that are no samples: text, positions, statistics, totals, or with no heading."""
    sample = slice(None, None, -(-len(sheet.numbers) // _TILE))
    words, numbers = sheet.words[sample].sum(axis=0), (~np.isnan(sheet.numbers[sample])).sum(axis=0)
    return [
        j
        for j, name in enumerate(sheet.names)
        if not name
        or words[j] > numbers[j]
        or _ANNOTATION.fullmatch(name)
        or _STATISTIC.fullmatch(name)
        or SUMMARY.fullmatch(name)
    ]


def _names(sheet: Sheet, column: int) -> list[str]:
    """Unlike labels, names keep a spelling such as NA or nan, which are genes too."""
    return [cell.strip() for cell in sheet.written.columns([column])[0]]


def _transposed(numbers: Floats, columns: Ints) -> Floats:
    """Some columns as rows, after a first column that is left empty for their IDs."""
    turned = np.empty((len(columns), len(numbers) + 1))
    turned[:, 0] = np.nan
    for start in range(0, len(numbers), _TILE):
        turned[:, 1 + start : 1 + start + _TILE] = numbers[start : start + _TILE, columns].T
    return turned


def _readable(names: tuple[str, ...], noun: str) -> tuple[tuple[str, ...], list[str]]:
    """Names for the unnamed, and dates as a spreadsheet shows them, with a note on those."""
    if not all(names):
        names = tuple(name or f"{noun} {j}" for j, name in enumerate(names, 1))
    joined = "\n".join(names)
    dates = [match[0] for match in _DATE.finditer(joined)] if "-" in joined else []
    if not dates or 2 * len(dates) > len(names):
        return names, []
    shown = {text: _as_shown(text) for text in dates}
    note = (
        f"Some names are dates ({listing(shown.values())}), probably gene names that a "
        f"spreadsheet has changed. The {noun}s are kept."
    )
    return tuple(shown.get(name, name) for name in names), [note]


def _as_shown(text: str) -> str:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return text
    return f"{day.day}-{day:%b}"


def _is_padded(labels: Labels) -> bool:
    """Whether whole numbers are written with leading zeros, as IDs are and quantities are not."""
    digits = all(map(str.isdecimal, labels)) and len(set(labels)) == len(labels)
    return digits and any(map(_PADDED.fullmatch, labels))


def _is_stray(cells: Columns, j: int) -> bool:
    """Whether a column holds no more than remarks or sums written beside the table."""
    return bool(cells.take([j]).missing().mean() > 0.5)
