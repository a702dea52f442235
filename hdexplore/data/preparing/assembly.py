"""Check columns over the same samples. Every route from a table to a data set ends here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from hdexplore.data.copying import copy_into
from hdexplore.data.preparing.cells import Labels
from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.cohort import check_size, find_cohort
from hdexplore.data.preparing.columns import Columns, distinct, numbered
from hdexplore.data.preparing.groups import Grouping, find_groups
from hdexplore.data.preparing.identifiers import Identifier, find_identifiers
from hdexplore.data.preparing.variables import code_variables, describe_variables
from hdexplore.data.wording import counted, left_out, listing, short
from hdexplore.errors import DataError


def assemble(
    variables: Columns,
    outcome: Columns,
    covariates: Columns,
    coding: Coding,
    *,
    identifiers: Sequence[Identifier] = (),
    sample_ids: tuple[str, ...] | None = None,
    ids_name_subjects: bool = False,
    groups: Grouping = None,
    notes: Sequence[str] = (),
) -> dict[str, Any]:
    """The fields of a `Dataset`.

    Every column has a name of its own. The first of the `identifiers` names the samples.
    """
    n, given = len(outcome.numbers), variables.numbers
    check_size(n, n)
    said = list(notes)
    subjects = list(identifiers)
    if sample_ids and ids_name_subjects:
        subjects.append(Identifier("the sample IDs", np.array(sample_ids, object), True))
    if identifiers and sample_ids is None:
        labels = identifiers[0].labels
        sample_ids = tuple(label or f"row {i}" for i, label in enumerate(labels, 1))
        said.append(
            f"The samples are named by “{short(identifiers[0].name)}”: {listing(sample_ids, 2)}."
        )
        identifiers = identifiers[1:]
    samples = distinct(sample_ids)[0] if sample_ids else numbered("", n)
    said += left_out((found.name for found in identifiers), "column", "of IDs or row numbers")

    coded = coding.apply(outcome, samples)
    blank = np.asarray(np.isnan(given[:, :1]).any(axis=1))
    blank[blank] = variables.rows(blank).missing().all(axis=1)
    cohort = find_cohort(coded, covariates, samples, {"in which every variable is missing": blank})
    kept, samples = cohort.kept, cohort.samples
    x = code_variables(variables.rows(kept), samples)
    c = code_variables(covariates.rows(kept), samples, "covariate")
    if not x.names:
        raise DataError(" ".join(["There are no variables to analyse.", *said, *x.notes]))
    if c.names and (both := set(c.names).intersection(x.names)):
        raise DataError(
            f"{listing(sorted(both))} cannot be both a covariate and a variable. "
            "Take it out of the variables."
        )

    values = x.values
    if np.may_share_memory(values, given) or not values.flags.c_contiguous:
        values = np.empty(values.shape)
        copy_into(values, x.values)
    values.flags.writeable = False
    coded.check_beside(kept, c.values, c.names)
    coded.check_apart_from(kept, values, x.names)
    group_of, grouped = find_groups(groups, subjects, kept, samples, values=values)
    coded.check_among(kept, group_of)
    said += [*cohort.dropped, *cohort.coding, *grouped, *c.notes, *x.notes]
    said += describe_variables(values, x.names)
    index = _row_numbers(n).view() if samples == numbered("", n) else pd.Index(samples)
    return dict(
        **coded.fields(kept),
        values=values,
        names=x.names,
        sample_ids=samples,
        covariates=pd.DataFrame(c.values, index, pd.Index(c.names), copy=True),
        categories=x.categories,
        notes=tuple(said),
        groups=group_of,
        _response_notes=tuple(cohort.coding),
    )


@lru_cache(maxsize=8)
def _row_numbers(n: int) -> pd.Index:
    """An index of text takes a tenth as long to make as a small Lasso path."""
    return pd.Index(numbered("", n))


def assemble_arrays(
    x: Any, y: Any, status: Any, covariates: Any, names: Iterable[str] | None, response: str | None,
    sample_ids: Iterable[str] | None, groups: Any, coding: Coding,
) -> dict[str, Any]:  # fmt: skip
    """`assemble` for the arguments of `Dataset.from_arrays`."""
    variables, outcome = Columns.of(x, "x"), outcome_of(y, status, response)
    n, p = variables.numbers.shape
    adjusters = Columns.of(np.empty((n, 0)) if covariates is None else covariates, "covariates")
    ids = None if sample_ids is None else tuple(map(str, sample_ids))
    lengths = {"y": len(outcome.numbers), "covariates": len(adjusters.numbers)}
    grouping: Grouping = None if groups is None else False
    if groups is not None and groups is not False:
        column = _one_column(groups, "groups")
        grouping = Identifier(column.names[0] or "the labels given", _labels(groups, column))
        lengths["groups"] = len(grouping.labels)
    for role, length in (lengths | ({} if ids is None else {"sample_ids": len(ids)})).items():
        if length != n:
            raise DataError(
                f"x has {counted(n, 'row')} but {role} has {length:,}. "
                "Each needs one row for each sample."
            )
    index = _common_index(x=x, y=y, status=status, covariates=covariates, groups=groups)
    if names is not None:
        variables = replace(variables, names=tuple(map(str, names)))
        if len(variables.names) != p:
            raise DataError(
                f"x has {counted(p, 'column')} but there are "
                f"{counted(len(variables.names), 'name')}."
            )
    labelled = isinstance(x, pd.DataFrame) or bool(variables.text)
    found = find_identifiers(variables) if labelled else []
    variables, renamed = variables.named("x")
    adjusters, renamed_too = adjusters.named("covariate")
    identifiers = [Identifier.of(variables.names[j], variables.labels(j)) for j in found]
    if ids is None and index is not None and not (identifiers and index.dtype.kind == "i"):
        ids = tuple(map(str, index))
    # Numbers repeat in the index of any frames that were stacked, and then name no subject.
    stacked = sample_ids is None and index is not None and index.dtype.kind == "i"
    return assemble(
        variables.without(found),
        outcome,
        adjusters,
        coding,
        identifiers=identifiers,
        sample_ids=ids,
        ids_name_subjects=not stacked or (index is not None and index.name is not None),
        groups=grouping,
        notes=renamed + renamed_too,
    )


def outcome_of(y: Any, status: Any, response: str | None) -> Columns:
    """The response as a column, and beside it any status."""
    column = _one_column(y)
    column = replace(
        column, names=(response or column.names[0] or ("y" if status is None else "time"),)
    )
    if status is None:
        return column
    second = _one_column(status, "status")
    if len(second.numbers) != len(column.numbers):
        raise DataError(
            f"y has {counted(len(column.numbers), 'row')} but status has {len(second.numbers):,}. "
            "Each needs one row for each sample."
        )
    return Columns.side_by_side([column, replace(second, names=(second.names[0] or "status",))])


def _one_column(values: Any, role: str = "y") -> Columns:
    column = Columns.of(values, role)
    if len(column.names) != 1:
        raise DataError(f"{role} must be one column, but it has {len(column.names):,}.")
    return column


def _labels(values: Any, column: Columns) -> Labels:
    """Labels as they were given: as numbers, 1.1 and 1.10 or two long IDs would be one."""
    return np.where(column.missing()[:, 0], "", np.ravel(values).astype(str).astype(object))


def _common_index(**inputs: Any) -> pd.Index | None:
    """The index of the pandas inputs. Rows are paired by position, so it has to agree."""
    indexes = [(k, v.index) for k, v in inputs.items() if isinstance(v, pd.Series | pd.DataFrame)]
    if not indexes:
        return None
    # A plain count from 0 names no sample, unless the other index is a shuffle of that count.
    plain = pd.RangeIndex(len(indexes[0][1]))
    first_role, first = min(indexes, key=lambda item: item[1].equals(plain))
    for role, index in indexes:
        if not index.equals(first) and (not index.equals(plain) or first.isin(plain).all()):
            i = int(np.argmax(first.to_numpy(object) != index.to_numpy(object)))
            raise DataError(
                f"The indexes of {first_role} and {role} disagree: row {i + 1} is "
                f"{short(str(first[i]))} in one and {short(str(index[i]))} in the other. Put them "
                "in the same order with .loc, or pass arrays to pair the rows by position."
            )
    return first
