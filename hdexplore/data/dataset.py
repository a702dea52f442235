"""The checked data that every method takes. All routes from a table end in `assemble`."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdexplore.arrays import Floats, Ints
from hdexplore.data.cells import Labels
from hdexplore.data.cohort import check_size, find_cohort
from hdexplore.data.columns import Columns, distinct, numbered
from hdexplore.data.covariates import check_covariates
from hdexplore.data.design import DenseDesign, Design
from hdexplore.data.genotypes.panel import Genotypes
from hdexplore.data.groups import Grouping, check_classes, find_groups
from hdexplore.data.identifiers import Identifier, find_identifiers
from hdexplore.data.impute import fill_missing
from hdexplore.data.response import Family, Label, code_response
from hdexplore.data.responses import Responses
from hdexplore.data.variables import check_no_copy, code_variables, describe_variables
from hdexplore.data.wording import counted, left_out, listing, short
from hdexplore.display import Displayable
from hdexplore.errors import DataError


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayable):
    """Variables, a response and covariates over the same samples.

    Make one with `read_data`, `simulate` or `Dataset.from_arrays`.

    Attributes:
        values: The (n, p) variables as read, NaN where missing. No column is constant.
            Genotypes stay packed, and are indexed as an array is.
        y: The response; 0/1 if `family` is binomial.
        response: The name of the response.
        covariates: The n x k columns that are never penalised, of full rank with the intercept.
        categories: For each text variable, the names of its indicator columns.
        notes: Sentences on what was done to the input.
        truth: The true coefficients, in the data's units, if the response is simulated.
        event: If the response is binomial, the label of the class that is coded 1.
        groups: Where samples belong together, as replicates do, the group of each, from 0.
        components: The covariates that are principal components of the genotypes.
        mixed: Whether genotyped samples are related in a way that takes a mixed model.
        traits: For genotypes, a data set for each phenotype in their files, this one first.
    """

    values: Floats | Genotypes
    y: Floats
    names: tuple[str, ...]
    sample_ids: tuple[str, ...]
    family: Family
    response: str
    covariates: pd.DataFrame
    categories: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    truth: pd.Series | None = None
    groups: Ints | None = None
    event: str | None = None
    components: tuple[str, ...] = ()
    mixed: bool = False
    traits: Responses | None = None
    _response_notes: tuple[str, ...] = ()
    # What follows from the variables alone is shared by `with_response`. Threads that race to
    # fill a slot agree on the winner through `setdefault`, with no lock to block a cancellation.
    _designs: dict[str, Design] = field(default_factory=dict, init=False)
    _digests: dict[str, str] = field(default_factory=dict, init=False)

    @classmethod
    def from_arrays(
        cls,
        x: Any,
        y: Any,
        covariates: Any = None,
        names: Iterable[str] | None = None,
        *,
        family: Family | None = None,
        event: Label | None = None,
        reference: Label | None = None,
        response: str | None = None,
        sample_ids: Iterable[str] | None = None,
        groups: Any = None,
    ) -> "Dataset":
        """Check arrays or DataFrames with a row for each sample, and copy them into a data set.

        Args:
            x: The variables. NaN is a missing cell, and a text column becomes indicators.
            y: The response. With two values it is binomial.
            covariates: Columns that every method adjusts for and never penalises.
            names: Names of the variables. By default the columns of `x`, or x1, x2 and so on.
            family: "gaussian" or "binomial", where the values of `y` leave a doubt.
            event: The class of `y` that is coded 1.
            reference: The class coded 0, leaving other classes out. By default all the rest.
            response: The name of the response.
            sample_ids: Names of the rows. By default the pandas index, or 1, 2 and so on.
            groups: A label for each row, shared by samples that belong together. By default
                those are rows with the same ID, or near copies of one another. False for none.

        Raises:
            DataError: The data cannot be analysed. The message names the cause.
        """
        variables, outcome = Columns.of(x, "x"), _one_column(y)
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
        index = _common_index(x=x, y=y, covariates=covariates, groups=groups)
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
        outcome = replace(outcome, names=(response or outcome.names[0] or "y",))
        return assemble(
            variables.without(found),
            outcome,
            adjusters,
            identifiers=identifiers,
            sample_ids=ids,
            ids_name_subjects=not stacked or (index is not None and index.name is not None),
            groups=grouping,
            family=family,
            event=event,
            reference=reference,
            notes=renamed + renamed_too,
        )

    @property
    def noun(self) -> str:
        """What to call one of the variables."""
        return "variable" if self.genotypes is None else "variant"

    @property
    def n(self) -> int:
        """The number of samples."""
        return len(self.y)

    @property
    def p(self) -> int:
        """The number of variables, without the covariates."""
        return len(self.names)

    @property
    def genotypes(self) -> Genotypes | None:
        """The packed calls, if the variables come from genotype files."""
        return self.values if isinstance(self.values, Genotypes) else None

    @property
    def variants(self) -> pd.DataFrame | None:
        """For genotypes, each variable's `chromosome`, `position`, `counted` and `other` allele."""
        return None if self.genotypes is None else self.genotypes.variants

    @property
    def own_covariates(self) -> pd.DataFrame:
        """The covariates without the principal components."""
        return self.covariates.drop(columns=list(self.components))

    @property
    def design(self) -> Design:
        """The standardised variables with missing cells predicted, made on first use."""
        if isinstance(self.values, Genotypes):
            return self.values.design
        if "dense" not in self._designs:
            self._designs.setdefault("dense", DenseDesign(fill_missing(self.values)))
        return self._designs["dense"]

    @property
    def digest(self) -> str:
        """A SHA-256 hash of every cell and label, so equal digests mean equal results."""
        if "whole" not in self._digests:
            labels: list[object] = [
                self.names,
                self.sample_ids,
                self.family,
                self.response,
                self.event,
                self.mixed,
            ]
            labels += [list(self.covariates.columns), list(self.categories.items())]
            labels.append(None if self.groups is None else self.groups.tolist())
            whole = hashlib.sha256(json.dumps([*labels, self.truth is None]).encode())
            for part in (self.values, self.y, self.covariates, self.truth):
                if isinstance(part, Genotypes):
                    whole.update(part.digest.encode())
                elif part is not None:
                    whole.update(np.ascontiguousarray(part, np.float64).reshape(-1).data)
            self._digests["whole"] = whole.hexdigest()
        return self._digests["whole"]

    def to_frame(self) -> pd.DataFrame:
        """A copy of the variables as read: original units, and NaN for a missing cell."""
        cells, copy = np.asarray(self.values), self.genotypes is None
        return pd.DataFrame(cells, list(self.sample_ids), list(self.names), copy=copy)

    def sharing(self, other: "Dataset") -> "Dataset":
        """This data set on the equal variables of `other`, with the work done on them."""
        shared = replace(self, values=other.values)
        object.__setattr__(shared, "_designs", other._designs)
        return shared

    def with_response(
        self,
        y: Any,
        *,
        truth: pd.Series | Floats | None = None,
        family: Family | None = None,
        response: str = "y",
    ) -> "Dataset":
        """The same variables and covariates with another, complete response.

        The two data sets share whatever has been computed from the variables alone. `truth` has a
        value for each variable, or is a Series over those that are not zero.
        """
        column = replace(_one_column(y), names=(response,))
        if len(column.numbers) != self.n or column.missing().any():
            raise DataError(f"The new response needs a value for each of the {self.n:,} samples.")
        coded = code_response(column, self.sample_ids, family)
        notes = coded.check(np.ones(self.n, bool), self.sample_ids)
        binary = coded.family == "binomial"
        adjusters = self.covariates.to_numpy(), list(self.covariates.columns)
        check_covariates(*adjusters, coded.y, response, binary=binary)
        if binary:
            check_classes(self.groups, coded.y, response)
        other = replace(
            self,
            y=_frozen(coded.y.copy()),
            family=coded.family,
            response=response,
            event=coded.event or None,
            notes=(*notes, *(note for note in self.notes if note not in self._response_notes)),
            truth=None if truth is None else self._over_names(truth),
            traits=None,
            _response_notes=tuple(notes),
        )
        return other.sharing(self)

    def with_truth(self, truth: Mapping[str, float]) -> "Dataset":
        """The same data, with the effects that are known not to be zero."""
        known = self._over_names(pd.Series(truth, dtype=float))
        return replace(self, truth=known).sharing(self)

    def _over_names(self, truth: pd.Series | Floats) -> pd.Series:
        index = pd.Index(self.names) if self.variants is None else self.variants.index.rename(None)
        if isinstance(truth, pd.Series):
            if unknown := truth.index.difference(index).tolist():
                raise DataError(f"The truth names unknown variables: {listing(map(str, unknown))}.")
            truth = truth.reindex(index, fill_value=0.0).to_numpy()
        if np.shape(truth) != (self.p,):
            raise DataError(f"The truth needs a coefficient for each of the {self.p:,} variables.")
        return pd.Series(truth, index, np.float64, "truth", copy=True)

    def __repr__(self) -> str:
        parts = [counted(self.n, "sample"), counted(self.p, self.noun)]
        if self.covariates.shape[1]:
            parts.append(counted(self.covariates.shape[1], "covariate"))
        title = f"Dataset: {', '.join(parts)}, {self.family} response {self.response}"
        return "\n  ".join([title, *self.notes])


def assemble(
    variables: Columns,
    outcome: Columns,
    covariates: Columns,
    *,
    identifiers: Sequence[Identifier] = (),
    sample_ids: tuple[str, ...] | None = None,
    ids_name_subjects: bool = False,
    groups: Grouping = None,
    family: Family | None = None,
    event: Label | None = None,
    reference: Label | None = None,
    notes: Sequence[str] = (),
) -> Dataset:
    """Check columns over the same rows, and make a data set of them.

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

    coded = code_response(outcome, samples, family, event, reference)
    blank = np.asarray(np.isnan(given[:, :1]).any(axis=1))
    blank[blank] = variables.rows(blank).missing().all(axis=1)
    cohort = find_cohort(coded, covariates, samples, {"in which every variable is missing": blank})
    kept, samples, y = cohort.kept, cohort.samples, cohort.y
    x = code_variables(variables.rows(kept), samples)
    c = code_variables(covariates.rows(kept), samples, "covariate")
    if not x.names:
        raise DataError(" ".join(["There are no variables to analyse.", *said, *x.notes]))
    if c.names and (both := set(c.names).intersection(x.names)):
        raise DataError(
            f"{listing(sorted(both))} cannot be both a covariate and a variable. "
            "Take it out of the variables."
        )

    values = np.array(x.values, order="C", copy=np.may_share_memory(x.values, given) or None)
    check_covariates(c.values, c.names, y, coded.name, binary=coded.family == "binomial")
    check_no_copy(values, x.names, y, coded.name)
    group_of, grouped = find_groups(groups, subjects, kept, samples, values=values)
    if coded.family == "binomial":
        check_classes(group_of, y, coded.name)
    said += [*cohort.dropped, *cohort.coding, *grouped, *c.notes, *x.notes]
    said += describe_variables(values, x.names)
    return Dataset(
        values=_frozen(values),
        y=y,
        names=x.names,
        sample_ids=samples,
        family=coded.family,
        response=coded.name,
        covariates=pd.DataFrame(c.values, pd.Index(samples), pd.Index(c.names), copy=True),
        categories=x.categories,
        notes=tuple(said),
        groups=group_of,
        event=coded.event or None,
        _response_notes=tuple(cohort.coding),
    )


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


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array
