"""The variables of a network, taken from the data a few columns at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import DenseDesign
from hdexplore.data.neighbours import nearest_columns
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import left_out, listing
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.default.pilot import MIN_FREEDOM
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.lasso.nodewise import Nodewise
from hdexplore.methods.model import Model, column_numbers
from hdexplore.methods.selection.narrowing import unexplained

Chosen = Sequence[str] | HierarchicalTest | None

_LOCATED = 20
_MOST_MEMBERS, _WITH_PARTNERS, _PARTNERS = 60, 30, 4
_RAREST = 10
_SAMPLED = 200


@dataclass(frozen=True, eq=False)
class Nodes:
    """Distinct columns that vary beside the covariates. `model` has them as its design."""

    model: Model
    names: tuple[str, ...]
    values: Floats
    """A row each, in the data's units and NaN where missing."""
    first: Ints
    second: Ints
    """The two ends of each pair to test."""
    inflation: float
    """The factor by which relatedness raises the variance of a correlation."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, columns: Ints, *, binary: bool, merge: bool) -> "Nodes":
        """With `binary` they must have two values. Without `merge` identical ones are refused."""
        if data.groups is not None and data.groups.max() - data.covariates.shape[1] < MIN_FREEDOM:
            raise DataError(
                "Too few groups of samples are left beside the covariates to test edges."
            )
        names = np.array([data.names[j] for j in columns], object)
        values, notes = np.asarray(data.values[:, columns]).T, []
        design = DenseDesign(data.design.columns(columns).T)
        covariates = DenseDesign(data.covariates.to_numpy(np.float64))
        model = Model(design, data.y, covariates, False, data.groups)

        twins = find_twins(design)
        if copies := [" = ".join(names[members]) for members in twins.copies().values()]:
            if not merge:
                raise DataError(
                    f"Some {data.noun}s are identical: {listing(copies, 3)}. Keep one each."
                )
            notes.append(
                f"Identical {data.noun}s are one node, named by the first: {listing(copies)}."
            )
        kept = np.isin(np.arange(len(names)), twins.first)
        reasons = {"that the covariates reproduce": np.isinf(Nodewise.of(model).spread)}
        if binary:
            reason = f"whose rarer value occurs under {_RAREST} times"
            reasons[reason] = _rarer_counts(values, list(names)) < _RAREST
        for reason, dropped in reasons.items():
            notes += left_out(names[dropped & kept], data.noun, reason)
            kept &= ~dropped
        if kept.sum() < 2:
            raise DataError(" ".join(["A network needs at least two distinct variables.", *notes]))

        owners = data.category_of
        owner = np.array([owners.get(name, name) for name in names[kept]], object)
        first, second = np.triu_indices(len(owner), 1)
        tested = owner[first] != owner[second]
        if not tested.any():
            raise DataError("A network needs at least two variables, and these are one category.")
        if not tested.all():
            notes.append("The indicators of one category exclude each other, and get no edges.")
        model = replace(model, design=DenseDesign(design.columns(np.flatnonzero(kept)).T))
        inflation, pairs = (
            _inflation(data, model) if data.mixed else 1.0,
            (first[tested], second[tested]),
        )
        return cls(model, tuple(names[kept]), values[kept], *pairs, inflation, tuple(notes))

    @property
    def missing(self) -> Flags:
        return np.isnan(self.values)

    def correlations(self) -> Floats:
        """For each pair, beside the covariates."""
        x = _unit_rows(self.model, self.model.design.columns(slice(None)))
        return np.asarray((x @ x.T)[self.first, self.second])

    def spins(self) -> Floats:
        """Two-valued nodes as ±1, with 1 for the larger value. A gap gets its predicted mean."""
        standard = self.model.design.columns(slice(None))
        seen = np.where(self.missing, np.nan, standard)
        low, high = np.nanmin(seen, axis=1, keepdims=True), np.nanmax(seen, axis=1, keepdims=True)
        spins = np.clip(2 * (standard - low) / (high - low) - 1, -1, 1)
        return np.asarray(np.where(self.missing, spins, np.round(spins)))


def chosen_columns(data: Dataset, variables: Chosen, limit: Limit) -> Ints:
    """The columns of the nodes, refused at once if they are too many."""
    columns = _columns(data, variables)
    if len(columns) > limit.value:
        raise DataError(
            f"A network of {len(columns):,} {data.noun}s is past the limit of {limit}. Choose "
            "fewer, such as those in the findings."
        )
    if len(columns) < 2:
        raise DataError("A network needs at least two variables.")
    return columns


def located_variables(test: HierarchicalTest) -> list[str]:
    """The members of the findings of at most 20 variables, from the smallest finding on.

    The lead variant stands for a larger finding among genotypes.
    """
    findings = test.findings[test.findings["size"] <= _LOCATED].sort_values("size", kind="stable")
    members = [name for names in findings["variables"] for name in names]
    leads = test.findings["lead"].dropna() if "lead" in test.findings else ()
    return list(dict.fromkeys([*members, *leads]))


def around_findings(test: HierarchicalTest) -> tuple[str, ...]:
    """The located variables, or else those that came closest, and their nearest partners."""
    data = test.data
    seeds = column_numbers(data, located_variables(test) or list(test.closest().index))
    seeds = seeds[:_MOST_MEMBERS]
    partners = nearest_columns(data.design, seeds[:_WITH_PARTNERS], _PARTNERS)[0]
    columns = pd.unique(np.append(seeds, partners.T))[: max(len(seeds), _WITH_PARTNERS)]
    return tuple(data.names[j] for j in columns)


def most_variable(data: Dataset, count: int) -> tuple[str, ...]:
    """The variables with the largest standard deviations, in the data's order."""
    return tuple(data.names[j] for j in np.sort(np.argsort(-data.design.scale)[:count]))


def all_binary(data: Dataset, variables: Chosen, most: int) -> bool:
    """Whether the nodes are at most `most`, and each has just two values."""
    columns = _columns(data, variables)
    return len(columns) <= most and bool(_two_valued(data.values[:, columns].T).all())


def _columns(data: Dataset, variables: Chosen) -> Ints:
    if isinstance(variables, HierarchicalTest):
        variables = around_findings(variables)
    return np.arange(data.p) if variables is None else pd.unique(column_numbers(data, variables))


def _unit_rows(model: Model, x: Floats) -> Floats:
    x = unexplained(model, x)
    return np.asarray(x / (np.linalg.norm(x, axis=1, keepdims=True) + 1e-9))


def _inflation(data: Dataset, model: Model) -> float:
    """Genomic control (Devlin and Roeder 1999), from pairs of variants far apart in the file."""
    sampled = np.unique(np.linspace(0, data.p - 1, _SAMPLED).astype(np.int64))
    x = _unit_rows(model, data.design.columns(sampled))
    far = (x @ x.T)[np.triu_indices(len(x), max(len(x) // 4, 1))]
    return max(float(np.mean(far**2)) * (model.n - model.u), 1.0)


def _two_valued(values: Floats) -> Flags:
    low, high = np.nanmin(values, axis=1, keepdims=True), np.nanmax(values, axis=1, keepdims=True)
    return np.asarray(~((low < values) & (values < high)).any(axis=1))


def _rarer_counts(values: Floats, names: Sequence[str]) -> Ints:
    if not (binary := _two_valued(values)).all():
        others = [name for name, is_binary in zip(names, binary, strict=True) if not is_binary]
        raise DataError(
            f"An Ising network needs variables with two values, unlike {listing(others, 3)}. "
            "The Gaussian network takes any numbers, genotypes included."
        )
    high = (values == np.nanmax(values, axis=1, keepdims=True)).sum(axis=1)
    return np.asarray(np.minimum(high, np.isfinite(values).sum(axis=1) - high))
