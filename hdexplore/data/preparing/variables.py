"""From columns to a numeric matrix in which every column varies.

Numeric input takes a few passes over the whole matrix, and no work per column.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hdexplore import limits
from hdexplore.arrays import Flags, Floats
from hdexplore.data.preparing.columns import Columns, distinct
from hdexplore.data.wording import counted, left_out, listing, short
from hdexplore.errors import DataError

# Sums of squares, and their squares in a sandwich variance, must stay within double precision.
_LARGEST, _SMALLEST = 1e60, 1e-60
_ROUNDING = 1e-14
_MOST_LEVELS = 50
_PROBES = 8
_COPY_CORRELATION = 1 - 1e-7


@dataclass(frozen=True, eq=False)
class Variables:
    """Numeric columns, and how they came about."""

    values: Floats
    names: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]
    notes: list[str]


def code_variables(columns: Columns, samples: Sequence[str], noun: str = "variable") -> Variables:
    """Turn text into indicators, and leave out the columns that say nothing."""
    if not columns.names:
        return Variables(columns.numbers, (), {}, [])
    values, names, owners, notes = _expand(columns, samples, noun)
    kept = varying(values, names, samples)
    if not kept.all():
        empty = np.zeros_like(kept)
        empty[~kept] = np.isnan(values[:, ~kept]).all(axis=0)
        notes += left_out(compress(names, empty), noun, "with no values")
        notes += left_out(
            compress(names, ~kept & ~empty), noun, "with the same value in every sample"
        )
    categories: dict[str, tuple[str, ...]] = {}
    for j, owner in owners.items():
        categories[owner] = (*categories.get(owner, ()), names[j])
    if not kept.all():
        values, names = values.compress(kept, axis=1), tuple(compress(names, kept))
    return Variables(values, names, categories, notes)


def varying(values: Floats, names: Sequence[str], samples: Sequence[str]) -> Flags:
    """Which columns vary by more than rounding. Values that cannot be computed with are refused."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    size = np.maximum(-low, high)
    for j in (size > _LARGEST).nonzero()[0][:1]:
        i = int(np.nanargmax(np.abs(values[:, j])))
        name, sample = short(names[j]), short(samples[i])
        if np.isinf(values[i, j]):
            raise DataError(
                f"Column {name} has an infinite value for sample {sample}, perhaps the logarithm "
                "of zero. Correct the cell, or empty it if the value is missing."
            )
        raise DataError(
            f"Column {name} has the value {values[i, j]:.3g} for sample {sample}, which is too "
            "large to compute with. Correct the cell, or rescale the column."
        )
    varies: Flags = high - low > _ROUNDING * size
    for j in (varies & (high - low < _SMALLEST)).nonzero()[0][:1]:
        raise DataError(
            f"The values of column {short(names[j])} differ by {high[j] - low[j]:.3g} at most, "
            "which is too small to compute with. Rescale the column."
        )
    return varies


def describe_variables(values: Floats, names: tuple[str, ...]) -> list[str]:
    """Notes on missing cells and on columns that repeat one another."""
    notes = []
    weights = np.sin(np.arange(1.0, len(values) + 1))
    # Unlike BLAS, einsum rounds every column alike, so equal columns get equal sums.
    sums = np.einsum("i,ij->j", weights, values)
    gappy = np.flatnonzero(np.isnan(sums))
    if len(gappy):
        part = values[:, gappy]
        missing = np.isnan(part)
        cells = int(missing.sum())
        notes.append(
            f"{counted(cells, 'cell')} in {counted(len(gappy), 'variable')} "
            f"({listing(names[j] for j in gappy)}) {'is' if cells == 1 else 'are'} missing, and "
            "will be predicted from correlated variables, never from the response."
        )
        sums[gappy] = np.einsum("i,ij->j", weights, np.where(missing, np.pi, part))
    if (np.diff(np.sort(sums)) == 0).any():
        _, first, group = np.unique(sums, return_index=True, return_inverse=True)
        repeats = np.flatnonzero(first[group] != np.arange(len(sums)))
        pairs = [f"{names[first[group[j]]]} = {names[j]}" for j in repeats]
        notes.append(
            f"Some variables are identical, so their effects cannot be told apart: "
            f"{listing(pairs, 3)}."
        )
    return notes


def check_no_copy(values: Floats, names: Sequence[str], y: Floats, response: str) -> None:
    """Refuse a variable that is the response again, in any units."""
    low, high = np.argmin(y), np.argmax(y)
    probes = np.arange(_PROBES) * (len(y) - 1) // (_PROBES - 1)
    span = values[high] - values[low]
    expected = values[low] + np.outer((y[probes] - y[low]) / (y[high] - y[low]), span)
    off_line = np.abs(values[probes] - expected) > 0.01 * np.abs(span)
    suspects = np.flatnonzero(~off_line.any(axis=0) & (span != 0))
    if len(suspects) == 0:
        return
    x = values[:, suspects]
    seen = ~np.isnan(x)
    both = np.where(seen, x, 0), np.where(seen, y[:, None], 0)
    x, z = (np.where(seen, v - v.sum(axis=0) / seen.sum(axis=0), 0) for v in both)
    bound = np.linalg.norm(x, axis=0) * np.linalg.norm(z, axis=0)
    copies = np.abs((x * z).sum(axis=0)) > _COPY_CORRELATION * bound
    # A few cells can lie on a line by chance.
    for j in suspects[copies & (seen.sum(axis=0) >= max(limits.MIN_SAMPLES, len(y) / 2))][:1]:
        raise DataError(
            f"The variable {short(names[j])} is a copy of the response {short(response)}, and "
            "would hide every other effect. Exclude it."
        )


def _expand(
    columns: Columns, samples: Sequence[str], noun: str
) -> tuple[Floats, tuple[str, ...], dict[int, str], list[str]]:
    """Put indicators in the place of each text column. Also returns the column each came from."""
    if not columns.text:
        return columns.numbers, columns.names, {}, []
    blocks, names, owners = [], list[str](), dict[int, str]()
    described, free_text, start = [], [], 0
    for j in sorted(columns.text):
        blocks.append(columns.numbers[:, start:j])
        names += columns.names[start:j]
        name, labels, start = columns.names[j], columns.category(j, samples), j + 1
        sizes = Counter(filter(None, labels))
        if len(sizes) < 2:
            blocks.append(np.full((len(labels), 1), 0.0 if sizes else np.nan))
            names.append(name)
        elif len(sizes) > min(_MOST_LEVELS, sizes.total() / 2):
            if noun == "covariate":
                raise DataError(
                    f"The covariate {short(name)} is text with {len(sizes):,} different values, "
                    "too many for a category. Merge some of them, or leave it out."
                )
            free_text.append(name)
        else:
            baseline, *levels = sorted(sizes, key=lambda level: (-sizes[level], level))
            levels.sort()
            limits.check_shape(len(labels), len(names) + len(levels))
            indicators = labels[:, None] == np.array(levels, object)
            blocks.append(np.where((labels == "")[:, None], np.nan, indicators))
            owners |= dict.fromkeys(range(len(names), len(names) + len(levels)), name)
            names += [f"{name}={level}" for level in levels]
            described.append(
                f"{short(name)} is text with {len(sizes)} levels ({listing(sorted(sizes))}) and "
                f"became {counted(len(levels), 'indicator column')}, with {short(baseline)} as "
                "the baseline."
            )
    unique, notes = distinct((*names, *columns.names[start:]))
    notes += described[:5]
    if len(described) > 5:
        notes.append(
            f"{counted(len(described) - 5, 'more text column')} became indicators likewise, "
            "each with its commonest level as the baseline."
        )
    notes += left_out(free_text, "text column", "with too many different values for a category")
    return np.hstack([*blocks, columns.numbers[:, start:]]), unique, owners, notes
