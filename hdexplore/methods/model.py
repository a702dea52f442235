"""A data set as the methods see it: a standardised design, a response and unpenalised columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any

import numpy as np

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import DenseDesign, Design
from hdexplore.data.genotypes.panel import Genotypes
from hdexplore.data.twins import find_twins
from hdexplore.errors import DataError
from hdexplore.methods.likelihood import Likelihood, Logistic
from hdexplore.methods.survival import Cox
from hdexplore.solvers.lasso import Problems, Solutions, solve_lasso
from hdexplore.solvers.sums import add_by_label

_UNBOUNDED = 25  # log odds, or log hazards
_GENOME = 2_000  # variants


@dataclass(frozen=True, eq=False)
class Model:
    """The regression of `y` on an intercept, the covariates and the design."""

    design: Design
    y: Floats
    covariates: Design
    logistic: bool
    groups: Ints | None = None
    """Labels from 0 of the samples that belong together."""
    filled: Callable[[Ints], Flags] | None = None
    """For some columns, a row each: whether the cell was missing and has been predicted."""
    genetic: bool = False
    genome: bool = False
    """Whether the columns are so many variants that the default recipes screen them first."""
    mixed: bool = False
    """Whether samples are related throughout."""
    survival: Cox | None = None
    """For survival times. `y` then holds their log-rank scores, which only serve to screen."""

    @classmethod
    def of(cls, data: Dataset, *, distinct: bool = False) -> "Model":
        """The model of a data set. With `distinct`, identical columns count once."""
        design, column_of = data.design, np.arange(data.p)
        if distinct:
            twins = find_twins(design)
            design, column_of = twins.design, twins.first
        covariates = DenseDesign(data.covariates.to_numpy(np.float64))
        filled = partial(_missing_cells, data.values, column_of)
        logistic, genetic = data.family == "binomial", data.genotypes is not None
        kind = genetic, genetic and design.p > _GENOME, data.mixed
        model = cls(design, data.y, covariates, logistic, data.groups, filled, *kind)
        if data.status is None:
            return model
        return model.of_times(Cox(data.y, data.status, data.ties == "efron"))

    def of_times(self, survival: Cox) -> "Model":
        """The same columns with survival times as the response."""
        return replace(self, y=survival.log_rank_scores, survival=survival)

    @cached_property
    def likelihood(self) -> Likelihood | None:
        """None if the fit is by least squares."""
        return Logistic(self.y) if self.logistic else self.survival

    @property
    def n(self) -> int:
        return self.design.n

    @property
    def p(self) -> int:
        return self.design.p

    @property
    def unpenalised(self) -> Floats:
        """The intercept and the covariates, as u rows."""
        return np.vstack([np.ones(self.n), self.covariates.columns(slice(None))])

    @property
    def u(self) -> int:
        return 1 + self.covariates.p

    @property
    def units(self) -> int:
        """The number of independent units: groups, or else samples."""
        return self.n if self.groups is None else int(self.groups.max()) + 1

    def unit_sums(self, rows: Floats) -> Floats:
        """Sum each row over the samples of each unit."""
        return rows if self.groups is None else sum_by(rows, self.groups)

    def mean(self, predictor: Floats) -> Floats:
        """The expected response, or the relative hazard, at a linear predictor."""
        return self.likelihood.mean(predictor) if self.likelihood else predictor

    def residual(self, predictor: Floats) -> Floats:
        """The slope of the log likelihood in each sample's linear predictor."""
        if self.survival:
            return self.survival.at(predictor).residual
        return self.y - self.mean(predictor)

    def problems(self, lambdas: Floats, **ways: Any) -> Problems:
        """The Lasso of y, in as many `ways` as the fields of `Problems` describe."""
        y, sets = (self.survival.status, self.survival.sets) if self.survival else (self.y, None)
        covariates = self.covariates.columns(slice(None))
        return Problems(y[None], lambdas, covariates, self.logistic, risk_sets=sets, **ways)

    def solve(
        self, lambdas: Floats | float, enough: Callable[[Floats], bool] | None = None, **ways: Any
    ) -> Solutions:
        """Fit the `problems`."""
        lambdas = np.atleast_2d(lambdas)
        if lambdas.min() == 0 and self.p + self.u > self.n:
            raise DataError(
                f"At λ = 0 the Lasso is least squares, which has no single solution with "
                f"{self.p + self.u:,} coefficients and {self.n:,} samples. Use a λ above 0."
            )
        fits = solve_lasso(self.design, self.problems(lambdas, **ways), enough=enough)
        if self.likelihood and lambdas.min() == 0 and abs(fits.predictor).max() > _UNBOUNDED:
            raise DataError(
                f"At λ = 0 the variables {self.likelihood.infinite}, so the coefficients are "
                "infinite. Use a λ above 0."
            )
        return fits

    def total_loss(self) -> float:
        """The variance of y, or its mean deviance about a constant."""
        return self.likelihood.null_loss if self.likelihood else float(self.y.var())

    def shuffled_units(self, rng: np.random.Generator) -> Ints:
        """The units in random order, but stratum by stratum if the likelihood has any."""
        order = rng.permutation(self.units)
        if self.likelihood is None:
            return order
        strata = self.unit_sums(self.likelihood.strata) / self.unit_sums(np.ones(self.n))
        return order[np.argsort(strata[order], kind="stable")]

    def null_residual(self) -> Floats:
        """y less its fit on the unpenalised columns alone."""
        if self.u == 1:
            return np.asarray(self.y - self.y.mean())
        # With the one column left out, λ only sets the precision.
        first = np.arange(1)
        fit = replace(self, design=self.design.subset(first)).solve(
            1e-6 * self.y.std(), excluded=[first]
        )
        return self.residual(fit.predictor[0])

    def default_lambdas(self, count: int = 100) -> Floats:
        """A geometric grid down from the smallest λ at which no variable is selected."""
        residual = self.null_residual()
        largest = abs(self.design.products(residual[None])).max() / self.n
        # Columns that are orthogonal to y leave only rounding error, which is no scale for λ.
        largest = max(largest, 1e-8 * np.sqrt(np.mean(residual**2)))
        # A likelihood fit at the very edge could keep a coefficient the size of its tolerance.
        largest *= 1 + 2e-6 * bool(self.likelihood)
        # With few events to each variable, a light penalty lets the hazards grow past any float.
        tall = self.survival.status.sum() > 4 * self.p + 20 if self.survival else self.n > self.p
        return np.asarray(largest * np.logspace(0, -4 if tall else -2, count))


def _missing_cells(values: Floats | Genotypes, column_of: Ints, columns: Ints) -> Flags:
    return np.isnan(values[:, column_of[columns]]).T


def sum_by(rows: Floats, labels: Ints) -> Floats:
    """Sum along the last axis within labels, which run from 0 with no gap."""
    table = np.array(rows, np.float64, order="C").reshape(-1, len(labels))
    sums = np.zeros((len(table), labels.max() + 1))
    add_by_label(table, np.array(labels, np.int64), sums)
    return sums.reshape(*rows.shape[:-1], sums.shape[1])


def checked_lambdas(lambdas: object, name: str = "λ") -> Floats:
    """The user's penalties, largest first."""
    try:
        values = np.array(lambdas, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be given as numbers, not as {lambdas!r}.") from None
    if values.ndim != 1 or len(values) == 0:
        raise DataError(f"Give {name} as one number or a flat list of numbers.")
    unusable = values[~(np.isfinite(values) & (values >= 0))]
    if len(unusable):
        raise DataError(f"{name} must be finite and at least 0, not {unusable[0]}.")
    return -np.sort(-values)


def checked_lambda(lam: object, name: str = "λ") -> float:
    """The user's single penalty."""
    values = checked_lambdas(lam, name)
    if len(values) > 1:
        raise DataError(f"{name} must be one number, not {len(values)} of them.")
    return float(values[0])


def checked_share(value: float, name: str) -> float:
    """A level or an error rate, which lies strictly between 0 and 1."""
    if not isinstance(value, float | np.floating) or not 0 < value < 1:
        raise DataError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def check_choice(value: object, name: str, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise DataError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def column_numbers(data: Dataset, variables: Sequence[str] | str) -> Ints:
    """Where the named variables stand. A category's name stands for its indicators."""
    names = [variables] if isinstance(variables, str) else [str(name) for name in variables]
    names = [column for name in names for column in data.categories.get(name, (name,))]
    wanted = set(names)
    place = {name: j for j, name in enumerate(data.names) if name in wanted}
    for name in names:
        if name not in place:
            similar = get_close_matches(name, data.names[:50_000], n=1)
            hint = f" Did you mean {similar[0]!r}?" if similar else ""
            role = (
                "a covariate, which is not tested" if name in data.covariates else "not a variable"
            )
            raise DataError(f"{name!r} is {role}.{hint}")
    return np.array([place[name] for name in names], np.int64)
