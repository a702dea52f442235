"""The result of every method that gives an interval and a p-value for single variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.methods.model import check_choice, checked_share
from hdexplore.methods.multiplicity import ADJUSTMENTS, Adjustment, adjust


@dataclass(frozen=True, eq=False)
class Estimates:
    """Standardised estimates for some distinct columns, in increasing order.

    `estimate`, `error` and `freedom` have two rows. The second is an alternative that the interval
    must cover too, and for most columns repeats the first.
    """

    columns: Ints
    estimate: Floats
    error: Floats
    freedom: Floats
    p_value: Floats
    lasso: Floats
    aliases: Mapping[int, Ints]

    def bounds(self, level: float) -> tuple[Floats, Floats]:
        reach = stdtrit(self.freedom, (1 + level) / 2) * self.error
        centre = np.nan_to_num(self.estimate)
        return (centre - reach).min(axis=0), (centre + reach).max(axis=0)


def detectable_effect(errors: Floats, freedom: float, threshold: float) -> float:
    """The effect that a variable of median standard error needs for p ≤ threshold, 4 times in 5."""
    return float((ndtri(0.8) - stdtrit(freedom, threshold / 2)) * np.median(errors))


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """Confidence intervals and p-values, in the data's own names and units.

    `table` has a row per variable. Beside the usual columns, `lasso` is the Lasso's estimate,
    `identical_to` names the columns with which the row shares one joint effect, and
    `aliased_with` those that nearly reproduce a selected variable.
    """

    data: Dataset
    method: str
    level: float
    adjustment: Adjustment
    lam: float
    lam_given: bool
    lam_nodewise: float
    notes: tuple[str, ...]
    _estimates: Estimates
    _rows: Ints
    table: pd.DataFrame = field(init=False)

    def __post_init__(self) -> None:
        checked_share(self.level, "The level")
        check_choice(self.adjustment, "The adjustment", ADJUSTMENTS)
        object.__setattr__(self, "table", self._tabulate())

    def __repr__(self) -> str:
        strongest = self.table.nsmallest(10, "p_value").iloc[:, :6]
        return (
            f"Intervals ({self.method}, level {self.level:g}, {self.adjustment}) for "
            f"{len(self.table):,} variables. The strongest:\n"
            + strongest.to_string(float_format="{:.3g}".format)
        )

    @property
    def scale(self) -> "pd.Series[float]":
        """The standard deviation of each variable in the table."""
        return pd.Series(self.data.design.scale[self._rows], self.table.index)

    def restate(
        self, *, level: float | None = None, adjustment: Adjustment | None = None
    ) -> "Intervals":
        """The same fit at another level, or with another adjustment."""
        level = self.level if level is None else level
        return replace(self, level=level, adjustment=adjustment or self.adjustment)

    def detectable(self, alpha: float = 0.05) -> float:
        """The effect per standard deviation of a typical variable that is found 4 times in 5."""
        threshold = checked_share(alpha, "α") / find_twins(self.data.design).design.p
        estimates = self._estimates
        return detectable_effect(estimates.error[0], estimates.freedom[0].max(), threshold)

    def _tabulate(self) -> pd.DataFrame:
        estimates, rows, names = self._estimates, self._rows, self.data.names
        twins = find_twins(self.data.design)
        sets = twins.set_of[rows]
        place = np.searchsorted(estimates.columns, sets)
        unit = twins.sign[rows] / self.data.design.scale[rows]
        ends = np.sort([bound[place] * unit for bound in estimates.bounds(self.level)], axis=0)
        adjusted = adjust(estimates.p_value, twins.design.p, self.adjustment)
        copies = {k: tuple(names[j] for j in members) for k, members in twins.copies().items()}
        aliases = {k: tuple(names[j] for j in twins.first[a]) for k, a in estimates.aliases.items()}
        columns = {
            "estimate": estimates.estimate[0, place] * unit,
            "std_error": estimates.error[0, place] * abs(unit),
            "ci_low": ends[0],
            "ci_high": ends[1],
            "p_value": estimates.p_value[place],
            "p_adjusted": adjusted[place],
            "lasso": estimates.lasso[place] * unit + 0.0,
            "identical_to": [
                tuple(name for name in copies[k] if name != names[j]) if k in copies else ()
                for j, k in zip(rows.tolist(), sets.tolist(), strict=True)
            ],
            "aliased_with": [aliases.get(k, ()) for k in sets.tolist()],
        }
        return pd.DataFrame(columns, pd.Index([names[j] for j in rows.tolist()], name="variable"))
