"""Samples that belong together, such as replicates or litters, and so are not independent."""

from collections.abc import Sequence
from itertools import compress
from typing import Literal

import numpy as np
import pandas as pd

from hdexplore import limits
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.preparing.cells import Labels
from hdexplore.data.preparing.identifiers import Identifier
from hdexplore.data.preparing.replicates import find_replicates
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError

Grouping = Identifier | Literal[False] | None
"""The user's labels, False for independent samples, or None to look for groups."""

_CLEAR = "If the samples are independent, clear the groups (groups=False)."


def find_groups(
    given: Grouping,
    identifiers: Sequence[Identifier],
    kept: Flags,
    samples: Sequence[str],
    *,
    values: Floats | None = None,
    families: Ints | None = None,
) -> tuple[Ints | None, list[str]]:
    """The group of each kept row, counted from 0 in order of appearance, and a note on them.

    Unless they are given, they are the `families` found in genotypes, the rows that share an ID,
    or those whose `values` are near copies.
    """
    if given is False:
        return None, []
    named = [given] if given else [found for found in identifiers if found.names_subjects]
    coded = [(_numbered(found.labels[kept]), short(found.name)) for found in named]
    groups, name = min(coded, key=lambda item: item[0].max(), default=(None, ""))
    if not given and families is not None and len(np.unique(families)) < len(families):
        groups = pd.factorize(families)[0].astype(np.int64)
        cause = "Close relatives are taken as families"
    elif groups is not None and groups.max() + 1 < len(groups):
        cause = f"The samples are grouped by {name}" if given else f"IDs repeat in {name}"
    elif given:
        return None, [f"No two samples share a value of {name}, so they are not grouped."]
    elif values is not None and (copies := find_replicates(values)) is not None:
        groups = pd.factorize(copies)[0].astype(np.int64)
        cause = "Many rows are near copies of one another, as replicates are"
    else:
        return None, []

    sizes = np.bincount(groups)
    example = listing(compress(samples, groups == np.argmax(sizes > 1)), 4)
    found = f"{cause}: {len(groups):,} samples form {counted(len(sizes), 'group')}"
    if len(sizes) < limits.MIN_SAMPLES:
        raise DataError(
            f"Too few groups. {found}, and at least {limits.MIN_SAMPLES} independent ones are "
            f"needed. For batches or sites, use a covariate instead. {_CLEAR}"
        )
    groups.flags.writeable = False
    note = f"{found} (one is {example}). The methods take only the groups to be independent."
    return groups, [note if given else f"{note} {_CLEAR}"]


def check_classes(groups: Ints | None, y: Floats, response: str) -> None:
    """Refuse a yes/no response of which a class occurs in too few groups."""
    if groups is None:
        return
    fewest = min(len(np.unique(groups[y == side])) for side in (0, 1))
    if fewest < limits.MIN_PER_CLASS:
        raise DataError(
            f"Too few groups. A class of {short(response)} occurs in only "
            f"{counted(fewest, 'group')}, and each needs {limits.MIN_PER_CLASS}. {_CLEAR}"
        )


def _numbered(labels: Labels) -> Ints:
    """A row with no label is a group of its own."""
    keys = np.where(labels == "", np.arange(len(labels)), labels)
    return pd.factorize(keys)[0].astype(np.int64)
