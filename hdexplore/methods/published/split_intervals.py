"""P-values and intervals of single variables by multi sample splitting.

The p-values are those of Meinshausen, Meier and Bühlmann (2009), and the intervals invert the same
rule (Dezeure et al. 2015).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.published.splitting import SEARCH_COST, Split, aggregate, least_rank
from hdexplore.methods.variables.estimates import Bounds, Estimates, twice


@dataclass(frozen=True, eq=False)
class Votes:
    """One column's least-squares fits, in those of all the `splits` that selected it."""

    splits: int
    estimate: Floats
    error: Floats
    freedom: Floats
    selected: Floats
    """How many columns each of them selected."""

    def p_values(self, values: Floats, *, adjusted: bool = False) -> Floats:
        """The p-value of each value of the coefficient."""
        distance = abs(self.estimate[:, None] - values) / self.error[:, None]
        each = 2 * stdtr(self.freedom[:, None], -distance)
        each *= self.selected[:, None] if adjusted else 1
        return aggregate(np.vstack([each, np.ones((self.splits - len(each), len(values)))]))

    def interval(self, alpha: float, *, adjusted: bool = False) -> tuple[float, float]:
        """The hull of the values whose p-value exceeds α; NaN if there is none.

        A value is rejected if, for some k, at least k of the splits' intervals of level
        1 - αk/(BC) leave it out. The hull's ends are ends of those intervals.
        """
        ranks = np.arange(least_rank(self.splits), len(self.estimate) + 1)
        if len(ranks) == 0:
            return -np.inf, np.inf
        tail = alpha * ranks[:, None] / (2 * self.splits * SEARCH_COST)
        # Quantiles are slow, and most splits share theirs.
        laws = np.vstack([self.freedom, self.selected if adjusted else np.ones(len(self.error))])
        (freedom, tests), law = np.unique(laws, axis=1, return_inverse=True)
        reach = -stdtrit(freedom, tail / tests)[:, law] * self.error
        lows, highs = np.sort(self.estimate - reach), np.sort(self.estimate + reach)
        ends = np.concatenate([lows.ravel(), highs.ravel()])
        for k, low, high in zip(ranks, lows, highs, strict=True):
            outside = len(low) - np.searchsorted(low, ends, "right") + np.searchsorted(high, ends)
            ends = ends[outside < k]
        return (ends.min(), ends.max()) if len(ends) else (np.nan, np.nan)


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitEstimates(Estimates):
    """`estimate` and `error` are medians over the splits that selected the column."""

    votes: Mapping[int, Votes]
    """By place in `columns`, for those that were ever selected."""

    def bounds(self, level: float, *, adjusted: bool = False) -> Bounds:
        low, high = np.full(len(self.columns), -np.inf), np.full(len(self.columns), np.inf)
        for place, votes in self.votes.items():
            low[place], high[place] = votes.interval(1 - level, adjusted=adjusted)
        return low, high

    def joint_bounds(self, level: float, seed: int) -> Bounds:
        return self.bounds(level, adjusted=True)

    def critical(self, level: float, seed: int) -> float:
        raise DataError(
            "Multi sample splitting has no joint law of its statistics, so no effective number of "
            "tests. Use another method."
        )

    def adjusted(self, adjustment: str, total: int, seed: int) -> Floats:
        return _at_zero(self.votes, len(self.columns), adjusted=True)

    def p_function(self, place: int, values: Floats) -> Floats:
        return self.votes[place].p_values(values) if place in self.votes else np.ones(len(values))


def split_estimates(splits: Sequence[Split], columns: Ints, lasso: Floats) -> SplitEstimates:
    fits: dict[int, list[tuple[float, ...]]] = {}
    place = {column: k for k, column in enumerate(columns.tolist())}
    for split in splits:
        for column, *fit in zip(*split.coefficients(), strict=True):
            if column in place:
                fits.setdefault(place[column], []).append(
                    (*fit, split.freedom, len(split.selected))
                )
    votes = {k: Votes(len(splits), *np.transpose(rows)) for k, rows in fits.items()}
    medians = np.tile([np.nan, np.inf, np.median([s.freedom for s in splits])], (len(columns), 1))
    for k, rows in fits.items():
        medians[k] = np.median(rows, axis=0)[:3]
    estimate, error, freedom = map(twice, medians.T)
    p_value = _at_zero(votes, len(columns), adjusted=False)
    return SplitEstimates(columns, estimate, error, freedom, p_value, lasso, {}, votes=votes)


def _at_zero(votes: Mapping[int, Votes], count: int, *, adjusted: bool) -> Floats:
    p_values = np.ones(count)
    for place, some in votes.items():
        p_values[place] = some.p_values(np.zeros(1), adjusted=adjusted)[0]
    return p_values
