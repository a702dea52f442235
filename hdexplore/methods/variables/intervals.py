"""The result of every method that gives an interval and a p-value for single variables."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import ADJUSTMENTS, INTERVAL_METHODS, look_up
from hdexplore.methods.max_statistic import effective_tests
from hdexplore.methods.model import checked_share, column_numbers
from hdexplore.methods.variables.estimates import Bounds, Estimates

__all__ = ["Estimates", "Intervals", "checked_adjustment"]

_CURVE_POINTS = 201
_CURVE_ERRORS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Intervals(Displayable):
    """Confidence intervals and p-values, in the data's own names and units.

    `table` has a row per variable. Beside the usual columns, `lasso` is the Lasso's estimate,
    `identical_to` names the columns with which the row shares one joint effect, and
    `aliased_with` those that nearly reproduce a selected variable. If `simultaneous`, the level
    holds for all the intervals at once. Genotypes add `chromosome`, `position` and the allele that
    is `counted`: an effect is that of one more copy of it.
    """

    data: Dataset
    method: str
    level: float
    adjustment: str
    simultaneous: bool
    lam: float
    lam_given: bool
    lam_nodewise: float | None
    _notes: tuple[str, ...]
    _estimates: Estimates
    _rows: Ints
    _rows_follow_response: bool
    _seed: int
    table: pd.DataFrame = field(init=False)

    def __post_init__(self) -> None:
        checked_share(self.level, "The level")
        checked_adjustment(self.method, self.adjustment)
        object.__setattr__(self, "table", self._tabulate())

    def __repr__(self) -> str:
        strongest = self.table.nsmallest(10, "p_value").iloc[:, :6]
        level = f"{'simultaneous ' if self.simultaneous else ''}level {self.level:g}"
        return (
            f"Intervals ({self.method}, {level}, {self.adjustment}) for "
            f"{counted(len(self.table), 'variable')}. The strongest:\n"
            + strongest.to_string(float_format="{:.3g}".format)
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that a reader of the table needs."""
        empty = self.table.index[self.table["ci_low"].isna()]
        if len(empty) == 0:
            return self._notes
        return (
            *self._notes,
            f"The interval is empty for {listing(empty)}: the splits disagree too much for any "
            "value to be accepted.",
        )

    @property
    def least_squares(self) -> bool:
        """Whether samples were so plentiful that the default method fitted all variables."""
        return self._estimates.least_squares

    @property
    def scale(self) -> "pd.Series[float]":
        """The standard deviation of each variable in the table."""
        return pd.Series(self.data.design.scale[self._rows], self.table.index)

    def restate(
        self,
        *,
        level: float | None = None,
        adjustment: str | None = None,
        simultaneous: bool | None = None,
        progress: work.Progress | None = None,
    ) -> "Intervals":
        """The same fit at another level, with another adjustment, or made simultaneous.

        Westfall-Young and simultaneous intervals share one simulation, made when first needed.
        """
        with work.running(progress):
            return replace(
                self,
                level=self.level if level is None else level,
                adjustment=adjustment or self.adjustment,
                simultaneous=self.simultaneous if simultaneous is None else simultaneous,
            )

    def detectable(self, alpha: float = 0.05) -> float:
        """The effect per standard deviation of a typical variable that is found 4 times in 5."""
        count = find_twins(self.data.design).design.p
        return self._estimates.detectable(checked_share(alpha, "α") / count)

    def effective_tests(
        self, alpha: float = 0.05, *, progress: work.Progress | None = None
    ) -> float:
        """How many independent tests the variables in the table amount to, at level α."""
        with work.running(progress):
            critical = self._estimates.critical(1 - checked_share(alpha, "α"), self._seed)
        return effective_tests(critical, alpha, len(self._estimates.columns))

    def p_value_function(
        self, variable: str, values: ArrayLike | None = None
    ) -> "pd.Series[float]":
        """The unadjusted p-value of each of `values` as the variable's coefficient.

        The values with a p-value above α span the individual interval of level 1 - α. By default
        they run from well below both 0 and the estimate to well above them.
        """
        columns = column_numbers(self.data, variable)
        if len(columns) != 1 or columns[0] not in self._rows:
            raise DataError(f"{variable!r} is not a row of this table.")
        (place,), (unit,) = self._places(columns)
        if values is None:
            grid = _span(*self.table.iloc[int(np.searchsorted(self._rows, columns[0])), :4])
        else:
            grid = np.ravel(pd.to_numeric(np.ravel(values), errors="coerce")).astype(np.float64)
            if not np.isfinite(grid).all():
                raise DataError("The values of the coefficient must be finite numbers.")
        p_values = self._estimates.p_function(place, grid / unit)
        return pd.Series(p_values, pd.Index(grid, name="coefficient"), name="p_value")

    def _places(self, rows: Ints) -> tuple[Ints, Floats]:
        """Where the estimates of columns stand, and the factors that give their own units."""
        twins = find_twins(self.data.design)
        place = np.searchsorted(self._estimates.columns, twins.set_of[rows])
        return place, twins.sign[rows] / self.data.design.scale[rows]

    def _bounds(self, total: int) -> Bounds:
        if not self.simultaneous:
            return self._estimates.bounds(self.level)
        if self._rows_follow_response:  # Any variable might have been picked, so all must count.
            return self._estimates.bounds(1 - (1 - self.level) / total)
        return self._estimates.joint_bounds(self.level, self._seed)

    def _tabulate(self) -> pd.DataFrame:
        estimates, rows, names = self._estimates, self._rows, self.data.names
        twins = find_twins(self.data.design)
        sets, (place, unit) = twins.set_of[rows], self._places(rows)
        ends = np.sort([bound[place] * unit for bound in self._bounds(twins.design.p)], axis=0)
        adjusted = estimates.adjusted(self.adjustment, twins.design.p, self._seed)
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
        table = pd.DataFrame(columns, pd.Index([names[j] for j in rows.tolist()], name="variable"))
        if (variants := self.data.variants) is None:
            return table
        return table.join(variants.iloc[rows][["chromosome", "position", "counted"]])


def checked_adjustment(method: str, adjustment: str | None) -> str:
    """The user's adjustment if the method has it, and by default the method's own."""
    choice = INTERVAL_METHODS[method]
    if adjustment is None:
        return choice.adjustments[0]
    title = look_up(ADJUSTMENTS, adjustment, "The adjustment").title
    if adjustment not in choice.adjustments:
        own = listing(ADJUSTMENTS[key].title for key in choice.adjustments)
        raise DataError(
            f"“{choice.title}” adjusts within its own random draws, by {own}, so it has no "
            f"{title} adjustment."
        )
    return adjustment


def _span(estimate: float, error: float, low: float, high: float) -> Floats:
    """Values around an estimate, its interval and 0."""
    if not np.isfinite([estimate, error]).all():
        return np.linspace(-1, 1, _CURVE_POINTS)
    reach = _CURVE_ERRORS * error
    marks = np.array([estimate - reach, estimate + reach, low, high, 0])
    marks = marks[np.isfinite(marks)]
    return np.linspace(marks.min() - error, marks.max() + error, _CURVE_POINTS)
