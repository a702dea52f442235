"""Multi sample splitting: select on half of the samples, test on the rest, and combine the splits.

This file makes the splits and tests groups (Mandozzi and Bühlmann 2016). Single variables
(Meinshausen, Meier and Bühlmann 2009) are in `split_intervals`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.special import fdtrc

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.default.pilot import MIN_FREEDOM
from hdexplore.methods.default.start import Start
from hdexplore.methods.lasso.cross_validation import DEFAULT_FOLDS, Folds, draw_folds, validate
from hdexplore.methods.model import Model
from hdexplore.methods.subsample import on_rows

VARIABLE_SPLITS = 100
TREE_SPLITS = 50
SPLITS_ALLOWED = (2, 1_000)
_LEAST_QUANTILE = 0.05
SEARCH_COST = 1 - np.log(_LEAST_QUANTILE)
"""The price of looking at every quantile of the splits' p-values from the least one up."""

_NEGLIGIBLE = 1e-7
_WELL_CONDITIONED = 1e-4
_GRID_SIZE = 34  # Half of the samples cannot place λ more finely than every third default value.


def least_rank(splits: int) -> int:
    """A finding needs the agreement of at least this many splits."""
    return int(np.ceil(_LEAST_QUANTILE * splits - 1e-9))


def aggregate(p_values: Floats) -> Floats:
    """One p-value for each column, from a row per split: C min_k B p_(k)/k."""
    splits = len(p_values)
    scaled = np.sort(p_values, axis=0) * (splits / np.arange(1, splits + 1))[:, None]
    return np.asarray(np.minimum(SEARCH_COST * scaled[least_rank(splits) - 1 :].min(axis=0), 1))


class Split:
    """Least squares of y on the `selected` columns, on the `rows` that did not select them.

    Columns that are independent on all the samples may not be on these, so it works with the
    singular value decomposition X = U D V', and tests only what can be estimated.
    """

    def __init__(self, model: Model, rows: Ints, selected: Ints) -> None:
        self.selected = selected
        free, _, _ = _thin_svd(model.unpenalised[:, rows].T)
        both = np.vstack([model.design.columns(selected), model.y - model.y.mean()]).take(rows, 1).T
        both -= free @ (free.T @ both)
        x, y = both[:, :-1], both[:, -1]
        values, vectors = np.linalg.eigh(x.T @ x)
        if (values > _WELL_CONDITIONED * len(rows)).all():  # X'X then gives D and V much sooner.
            self._solver, self._unknown = vectors / np.sqrt(values), vectors[:, :0]
            self._effects = y @ x @ self._solver
        else:
            u, d, vt = _thin_svd(x)
            self._effects, self._solver = y @ u, vt.T / d
            self._unknown = null_space(vt) if len(d) else np.eye(len(selected))
        self.freedom = len(rows) - free.shape[1] - len(self._effects)
        variance = np.sum((y - x @ (self._solver @ self._effects)) ** 2) / self.freedom
        flat = y.var() <= 1e-20 * model.y.var()
        self._variance = np.inf if flat else max(variance, 1e-30 * model.y.var())

    def coefficients(self) -> tuple[Ints, Floats, Floats]:
        """The selected columns that are not aliased, their estimates and their errors."""
        known = np.linalg.norm(self._unknown, axis=1) < _NEGLIGIBLE
        known &= np.isfinite(self._variance)
        solver = self._solver[known]
        error = np.sqrt(self._variance) * np.linalg.norm(solver, axis=1)
        return self.selected[known], solver @ self._effects, error

    def f_test(self, tested: Flags) -> float:
        """The p-value of some of the selected columns, given the others."""
        contrasts = self._solver[tested].T
        if self._unknown.size:
            aliased, _, _ = _thin_svd(self._unknown[tested], 1.0)
            contrasts = contrasts @ np.linalg.qr(aliased, mode="complete")[0][:, aliased.shape[1] :]
        if contrasts.size == 0:
            return 1.0
        explained = np.square(self._effects @ np.linalg.qr(contrasts)[0])
        return float(fdtrc(len(explained), self.freedom, explained.mean() / self._variance))


class SplitTest:
    """Tests of groups. The p-values are already adjusted for all the groups of one tree."""

    def __init__(self, splits: Sequence[Split]) -> None:
        self._splits = splits
        self._selected = np.concatenate([split.selected for split in splits])
        self._ends = np.cumsum([len(split.selected) for split in splits])[:-1]
        # Neighbours in a tree mostly hold the same selected columns.
        self._known: dict[tuple[int, bytes], float] = {}

    def p_values(self, groups: Sequence[Ints]) -> Floats:
        return aggregate(np.transpose([self.by_split(group) for group in groups]))

    def by_split(self, group: Ints) -> Floats:
        """In each split, the F test of S ∩ G given the rest of S, times |S|/|S ∩ G|."""
        work.report(0)
        p_values = np.ones(len(self._splits))
        for b, tested in enumerate(np.split(np.isin(self._selected, group), self._ends)):
            if count := np.count_nonzero(tested):
                key = (b, tested.tobytes())
                if key not in self._known:
                    self._known[key] = self._splits[b].f_test(tested) * len(tested) / count
                p_values[b] = min(self._known[key], 1)
        return p_values


def validated_splits(start: Start, count: int) -> list[Split]:
    """Splits that select by the Lasso at the one-standard-error λ."""

    def select(half: Model, most: int, rng: np.random.Generator) -> Ints:
        grid = half.default_lambdas(_GRID_SIZE)
        folds = Folds.of(half, draw_folds(half, min(DEFAULT_FOLDS, half.n), rng))
        fits = half.solve(grid[grid >= validate(half, folds, grid, stop=True).lambda_1se])
        return fits.nonzero(0, int(np.flatnonzero(fits.sizes[0] <= most)[-1]))[0]

    return _splits(start, count, select)


def screened_splits(start: Start, count: int) -> list[Split]:
    """Splits that select the first ⌊n/6⌋ columns to enter the Lasso path."""

    def select(half: Model, most: int, _: np.random.Generator) -> Ints:
        return first_to_enter(half, min(start.model.n // 6, most))

    return _splits(start, count, select)


def first_to_enter(model: Model, count: int) -> Ints:
    """Columns in their order of entry on the default grid, the larger first within a step."""
    fits = model.solve(model.default_lambdas(), most=count - 1)
    level = np.repeat(np.arange(fits.sizes.shape[1]), fits.sizes[0])
    return np.asarray(pd.unique(fits.columns[np.lexsort((-abs(fits.values), level))])[:count])


def _splits(
    start: Start, count: int, select: Callable[[Model, int, np.random.Generator], Ints]
) -> list[Split]:
    model = replace(start.model, logistic=False)
    size = model.n // 2
    most = model.n - size - model.u - MIN_FREEDOM
    if most < 1:
        raise DataError(
            f"{model.n} samples are too few to split: this model needs at least "
            f"{2 * (model.u + MIN_FREEDOM) + 1}. Use the default method."
        )

    def split(number: int) -> Split:
        rng = np.random.default_rng([start.seed, number])
        first, second = (np.sort(rows) for rows in np.split(rng.permutation(model.n), [size]))
        half = on_rows(model, first)
        varies = half.null_residual().var() > 1e-20 * model.y.var()
        return Split(model, second, select(half, most, rng) if varies else np.empty(0, np.int64))

    with work.stage("Splitting the samples"):
        return work.parallel_map(split, range(count))


def _thin_svd(matrix: Floats, size: float | None = None) -> tuple[Floats, Floats, Floats]:
    """Without the directions that are negligible beside `size`, by default a standard column's."""
    u, d, vt = np.linalg.svd(matrix, full_matrices=False)
    kept = d > _NEGLIGIBLE * (size or np.sqrt(len(matrix)))
    return u[:, kept], d[kept], vt[kept]
