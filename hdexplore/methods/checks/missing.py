"""How much the results depend on the missing values (Battey, Cox and Jackson 2019).

Each column with gaps is a factor with two levels, a low and a high fill, in a factorial experiment
whose outcome is the analysis.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from hdexplore import processes, work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted, short
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.model import checked_share, column_numbers
from hdexplore.methods.variables.desparsified import desparsified_lasso

VARIED_COLUMNS = Limit("HDEXPLORE_MAX_VARIED_COLUMNS", 31, "columns with gaps")
REPEATED_CELLS = Limit("HDEXPLORE_MAX_REPEATED_CELLS", 10_000_000, "cells")
_FULL_DESIGN = 6
_SMALL_CELLS, _MANY_RUNS = 500_000, 32
_KEPT = ["estimate", "ci_low", "ci_high", "p_adjusted"]


@dataclass(frozen=True, eq=False, repr=False)
class MissingSensitivity(Displayable):
    """The intervals under extreme fills of the gaps, in the data's own units.

    Attributes:
        fills: For each varied column its number of `gaps`, and the `low` and `high` fill.
        runs: A row per run, with -1 where a column has its low fill and 1 where its high one.
        usual: The ordinary analysis, in which gaps are predicted.
        estimates, ci_low, ci_high, p_adjusted: A row per variable and a column per run.
        scale: Each variable's standard deviation in the ordinary analysis.
    """

    data: Dataset
    method: str
    alpha: float
    level: float
    fills: pd.DataFrame
    runs: pd.DataFrame
    usual: pd.DataFrame
    estimates: pd.DataFrame
    ci_low: pd.DataFrame
    ci_high: pd.DataFrame
    p_adjusted: pd.DataFrame
    scale: "pd.Series[float]"
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        varied = counted(len(self.fills), "column")
        strongest = self.table.head(10).to_string(float_format="{:.3g}".format)
        return f"MissingSensitivity to {varied} in {counted(len(self.runs), 'run')}\n{strongest}"

    @property
    def table(self) -> pd.DataFrame:
        """From the strongest variable on: the usual result, the range of the estimates, the union
        of the intervals, and whether it is `significant` with one sign in all, some or no runs.
        """
        signed = np.sign(self.estimates.fillna(0)) * (self.p_adjusted <= self.alpha)
        always = signed.sum(axis=1).abs() == len(self.runs)
        table = self.usual[["estimate", "p_adjusted"]].assign(
            lowest=self.estimates.min(axis=1),
            highest=self.estimates.max(axis=1),
            ci_low=self.ci_low.min(axis=1),
            ci_high=self.ci_high.max(axis=1),
            significant=np.select([always, signed.any(axis=1)], ["all", "some"], "none"),
        )
        matters = (table["significant"] != "none") | (table["p_adjusted"] <= self.alpha)
        return table.iloc[np.lexsort([self.usual["p_value"], ~matters])]

    @property
    def effects(self) -> pd.DataFrame:
        """For each estimate, its mean under a column's high fill less that under its low fill."""
        return self.estimates @ self.runs * (2 / len(self.runs))

    @property
    def interactions(self) -> pd.DataFrame:
        """The contrasts of two or more columns, on the scale of `effects`. A fraction has none."""
        sizes = range(2, len(self.fills) + 1) if len(self.fills) <= _FULL_DESIGN else ()
        sets = [names for size in sizes for names in combinations(self.runs.columns, size)]
        signs = {" × ".join(names): self.runs[list(names)].prod(axis=1) for names in sets}
        return self.estimates @ pd.DataFrame(signs, self.runs.index) * (2 / len(self.runs))


def missing_sensitivity(
    data: Dataset,
    columns: Sequence[str] | None = None,
    alpha: float = 0.05,
    *,
    fills: Mapping[str, tuple[float, float]] | None = None,
    variables: Sequence[str] | None = None,
    level: float = 0.95,
    method: str = "default",
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> MissingSensitivity:
    """Repeat `desparsified_lasso` with each column's gaps filled low and filled high.

    Up to six columns get every combination, and more a fraction that keeps each column's effect
    clear of the interactions of pairs. The range is no bound, and no coverage is claimed.

    Args:
        columns: The columns whose gaps are varied, by default all. Other gaps stay predicted.
        fills: A low and a high fill by column. By default its 10% and 90% quantiles, the two
            values of a binary column, 0 and 2 for a genotype, or a category's two commonest levels.
        variables, level, method: As for `desparsified_lasso`.

    >>> import hdexplore as hd
    >>> whole = hd.simulate(n=100, p=20, active=["x1"], design="independent")
    >>> x = whole.to_frame()
    >>> x.iloc[:5, 0] = None
    >>> hd.missing_sensitivity(hd.Dataset.from_arrays(x, whole.y)).table.loc["x1", "significant"]
    'all'
    """
    checked_share(alpha, "α")
    gaps = columns_with_gaps(data)
    names = list(gaps.index) if columns is None else _with_gaps(data, columns, gaps)
    if len(names) > VARIED_COLUMNS.value:
        raise DataError(
            f"Varying {len(names):,} columns is past the limit of {VARIED_COLUMNS}. Name the "
            "columns that matter most, such as those in the findings."
        )
    if stray := set(fills or ()).difference(names):
        raise DataError(
            f"{short(str(min(stray, key=str)))} has fills, but no gaps are varied in it."
        )
    values = np.asarray(data.values)
    factors = [_Factor.of(data, values, name, (fills or {}).get(name)) for name in names]
    table = data if data.genotypes is None else replace(data, values=values)
    # One seed for all runs gives them the same folds and splits.
    seed = int(rng.integers(1 << 62)) if isinstance(rng, np.random.Generator) else rng
    runs = two_level_design(len(names))

    with work.running(progress):
        with work.stage(None, 0, 1 / (len(runs) + 1)):
            usual = desparsified_lasso(table, variables, level, method=method, rng=seed)
        analyse = partial(
            _analysed, replace(data, values=values), factors,
            variables=list(usual.table.index), level=level, method=method, rng=seed,
        )  # fmt: skip
        # A small analysis holds the GIL most of the time, so threads would only take turns.
        apart = values.size <= _SMALL_CELLS and len(runs) >= _MANY_RUNS
        spread = processes.spread if apart else work.parallel_results
        with work.stage("Repeating the analysis with each fill", 1 / (len(runs) + 1), 1):
            found = list(spread(analyse, list(runs))) if names else [usual.table[_KEPT].to_numpy()]

    described = pd.DataFrame(
        [(len(factor.rows), *factor.labels) for factor in factors],
        pd.Index(names, name="column"),
        ["gaps", "low", "high"],
    )
    estimates, low, high, p_adjusted = (
        pd.DataFrame(part, usual.table.index) for part in np.stack(found).T
    )
    rest = len(gaps) - len(names)
    notes = (f"The gaps in {counted(rest, 'other column')} stay predicted.",) * (rest > 0)
    if data.genotypes is not None:
        notes += ("Genotypes are analysed as a plain table here, so the estimates shift a little.",)
    return MissingSensitivity(
        data, method, alpha, level, described, pd.DataFrame(runs, columns=names), usual.table,
        estimates, low, high, p_adjusted, usual.scale, notes,
    )  # fmt: skip


def _analysed(data: Dataset, factors: "list[_Factor]", levels: Ints, **settings: Any) -> Floats:
    filled = np.array(data.values)
    for factor, sign in zip(factors, levels, strict=True):
        filled[np.ix_(factor.rows, factor.columns)] = factor.cells[int(sign > 0)]
    return desparsified_lasso(replace(data, values=filled), **settings).table[_KEPT].to_numpy()


def columns_with_gaps(data: Dataset) -> "pd.Series[int]":
    """The number of gaps in each column that has any. A category is one column."""
    if data.n * data.p > REPEATED_CELLS.value:
        raise DataError(
            f"This check repeats the whole analysis many times, and {data.n * data.p:,} cells are "
            f"past its limit of {REPEATED_CELLS}. Use fewer variables, such as one region."
        )
    gaps = pd.Series(np.isnan(np.asarray(data.values)).sum(axis=0), list(data.names))
    return gaps[gaps > 0].rename(data.category_of).groupby(level=0, sort=False).max()


def gaps_near(data: Dataset, variables: Sequence[str], count: int) -> tuple[str, ...]:
    """The columns with gaps that can do most to `variables`: themselves, then their correlates."""
    gaps = columns_with_gaps(data)
    if len(gaps) > count and len(variables):
        rows = data.design.columns(column_numbers(data, variables))
        shared = np.square(data.design.products(rows) / data.n).max(axis=0)
        closeness = (
            pd.Series(shared, list(data.names)).rename(data.category_of).groupby(level=0).max()
        )
        return tuple((gaps * closeness[gaps.index] ** 2).nlargest(count).index)
    return tuple(gaps.nlargest(count).index)


def two_level_design(factors: int) -> Ints:
    """Rows of ±1: all of them, the first factor changing fastest, or else a folded fraction."""
    if factors <= _FULL_DESIGN:
        return 2 * (np.arange(1 << factors)[:, None] >> np.arange(factors) & 1) - 1
    half = hadamard(1 << factors.bit_length(), np.int64)[:, 1 : factors + 1]
    return np.vstack([half, -half])


def _with_gaps(data: Dataset, columns: Sequence[str], gaps: "pd.Series[int]") -> list[str]:
    owners, named = data.category_of, [data.names[j] for j in column_numbers(data, columns)]
    names = list(dict.fromkeys(owners.get(name, name) for name in named))
    for name in names:
        if name not in gaps.index:
            raise DataError(f"{short(name)} has no gaps to vary.")
    return names


@dataclass(frozen=True, eq=False)
class _Factor:
    """The gaps of one variable, and its two fills: as cells of its columns, and as shown."""

    rows: Ints
    columns: Ints
    cells: Floats
    labels: tuple[float | str, float | str]

    @classmethod
    def of(cls, data: Dataset, values: Floats, name: str, given: object) -> "_Factor":
        columns = column_numbers(data, name)
        missing = np.isnan(values[:, columns[0]])
        seen, rows = values[np.ix_(~missing, columns)], np.flatnonzero(missing)
        if name in data.categories:
            if given is not None:
                raise DataError(f"{short(name)} is a category, so it takes no numbers as fills.")
            level = int(seen.sum(axis=0).argmax())
            cells = np.outer([0.0, 1.0], np.arange(len(columns)) == level)
            return cls(rows, columns, cells, ("the baseline", data.names[columns[level]]))
        levels = np.unique(seen)
        if given is not None:
            ends = np.asarray(pd.to_numeric(np.ravel(np.array(given, object)), "coerce"), float)
            if len(ends) != 2 or not (abs(ends) < 1e60).all():
                raise DataError(f"The fills of {short(name)} must be two numbers, low and high.")
        elif data.genotypes is not None:
            ends = np.array([0.0, 2.0])
        elif len(levels) == 2 or np.isin(levels, (0, 1, 2)).all():
            ends = levels[[0, -1]]
        else:
            ends = np.quantile(seen, [0.1, 0.9])
        return cls(rows, columns, ends[:, None], (float(ends[0]), float(ends[1])))
