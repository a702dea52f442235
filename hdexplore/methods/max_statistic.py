"""The joint law of many statistics, by simulation.

Under the null, statistic j is about V_j = d_j'ξ/‖d_j‖ with ξ ~ N(0, I). One matrix of draws of ξ
meets the directions d_j a block at a time, so no p x p matrix is formed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles, kernel

DRAWS = 10_000
FEWEST_DRAWS = 100
_DRAWS_AT_ONCE = 1_000
_BLOCK = 256
_RUN = 64


def normal_score(p_values: Floats) -> Floats:
    """The |z| that has each two-sided p-value."""
    return np.asarray(-ndtri(p_values / 2))


def monte_carlo_p(count: Ints | Floats, draws: int) -> Floats:
    return np.asarray((1 + count) / (1 + draws))


def upper_quantile(draws: Floats, level: float) -> Floats:
    """Order statistic ⌈level (B + 1)⌉ of B sorted draws, along the last axis."""
    count = draws.shape[-1]
    return np.asarray(draws[..., min(int(np.ceil(level * (count + 1) - 1e-9)), count) - 1])


def effective_tests(critical: float, alpha: float, count: int) -> float:
    """How many independent tests would have the same critical value at level α."""
    with np.errstate(divide="ignore"):
        return float(np.clip(np.log1p(-alpha) / np.log1p(-2 * ndtr(-critical)), 1, count))


def step_down(rates: Floats, order: Ints) -> Floats:
    """Adjusted p-values in the variables' own order, from rates in `order`, weakest first."""
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(rates[::-1])[::-1], 1)
    return adjusted


@dataclass(frozen=True, eq=False)
class JointLaw:
    """What one pass over the directions tells: the step-down rates, and the law of max |V|."""

    p_values: Floats
    order: Ints
    """From the weakest variable to the strongest."""
    rates: Floats
    """In that order, the chance that the variable or a weaker one reaches its statistic."""
    maxima: Floats
    """Sorted."""

    @classmethod
    def simulate(
        cls, directions: Floats, p_values: Floats, seed: int, draws: int = DRAWS
    ) -> "JointLaw":
        order = np.argsort(-p_values, kind="stable")
        units, scores = _units(directions)[order], normal_score(p_values[order])

        def run(part: slice) -> tuple[Ints, Singles]:
            noise = _noise(seed, part, units.shape[1])
            counts, running = np.zeros(len(order), np.int64), np.zeros(noise.shape[1], np.float32)
            for block in work.slices(len(order), _BLOCK):
                work.report(0)
                count_reaching(units[block] @ noise, scores[block], running, counts[block])
            return counts, running

        with work.stage("Simulating the joint law of the statistics"):
            counts, maxima = zip(
                *work.parallel_map(run, work.slices(draws, _DRAWS_AT_ONCE)), strict=True
            )
        rates = _clipped(np.sum(counts, axis=0), draws, p_values[order], 1 + np.arange(len(order)))
        return cls(p_values, order, rates, np.sort(np.concatenate(maxima)).astype(np.float64))

    def westfall_young(self, total: int) -> Floats:
        """Step-down adjusted p-values. Those of `total` that were not given count by Bonferroni."""
        omitted = total - len(self.order)
        return step_down(self.rates + omitted * self.p_values[self.order], self.order)

    def critical(self, level: float) -> float:
        """The quantile of max |V|, which lies between that of one statistic and Bonferroni's."""
        least, most = normal_score((1 - level) / np.array([1, len(self.order)]))
        if (1 - level) * (len(self.maxima) + 1) < 1:
            return float(most)
        return float(np.clip(upper_quantile(self.maxima, level), least, most))


class MaxTest:
    """Tests of groups by their largest statistic.

    The maxima over runs of columns in `order` are kept, so a group that is a long stretch of it,
    as a node of a tree is, costs little more than its two ends.
    """

    def __init__(
        self,
        columns: Ints,
        directions: Floats,
        p_values: Floats,
        order: Ints,
        seed: int,
        draws: int = DRAWS,
    ) -> None:
        """`directions` and `p_values` belong to `columns`, which are `order` sorted."""
        self._columns, self._units, self._p_values = columns, _units(directions), p_values
        order = np.searchsorted(columns, order)
        width = self._units.shape[1]
        self._noise = np.hstack(
            [_noise(seed, part, width) for part in work.slices(draws, _DRAWS_AT_ONCE)]
        )
        runs = [order[part] for part in work.slices(len(order), _RUN)]
        self._run_sizes = np.array([len(run) for run in runs])
        self._run_of = np.empty(len(order), np.int64)
        self._run_of[order] = np.repeat(np.arange(len(runs)), self._run_sizes)
        with work.stage("Simulating the joint law of the statistics"):
            self._run_maxima = work.parallel_map(self._maxima, runs)

    def p_values(self, groups: Sequence[Ints]) -> Floats:
        return np.array(work.parallel_map(self._test, groups))

    def _test(self, group: Ints) -> float:
        group = np.searchsorted(self._columns, group)
        runs, least = self._run_of[group], self._p_values[group].min(keepdims=True)
        whole = np.bincount(runs, minlength=len(self._run_sizes)) == self._run_sizes
        maxima = self._maxima(group[~whole[runs]])
        for run in np.flatnonzero(whole).tolist():
            np.maximum(maxima, self._run_maxima[run], out=maxima)
        count = np.array([np.count_nonzero(maxima >= normal_score(least))])
        return float(_clipped(count, len(maxima), least, np.array([len(group)]))[0])

    def _maxima(self, columns: Ints) -> Singles:
        maxima = np.zeros(self._noise.shape[1], np.float32)
        for part in work.slices(len(columns), _RUN):
            draws = self._units[columns[part]] @ self._noise
            np.maximum(maxima, np.abs(draws, out=draws).max(axis=0), out=maxima)
        return maxima


def _units(directions: Floats) -> Singles:
    length = np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asarray(directions / np.where(length > 0, length, 1), np.float32)


def _noise(seed: int, part: slice, width: int) -> Singles:
    """Some draws of ξ, as columns. They depend on their numbers, not on who asks first."""
    rng = np.random.default_rng([seed, part.start])
    return rng.standard_normal((width, part.stop - part.start), np.float32)


def _clipped(count: Ints, draws: int, least: Floats, size: Ints) -> Floats:
    """The exact p-value lies between a group's least p-value and Bonferroni's multiple of it.

    Clipping to that range also removes the floor of 1/(draws + 1).
    """
    return np.asarray(np.clip(monte_carlo_p(count, draws), least, size * least))


@kernel
def count_reaching(draws: Singles, scores: Floats, running: Singles, counts: Ints) -> None:
    """Row by row, raise each draw's `running` maximum, and count those that reach the score."""
    for j in range(len(draws)):
        row, score, count = draws[j], np.float32(scores[j]), np.int32(0)
        for b in range(len(running)):
            value = abs(row[b])
            top = running[b] = value if value > running[b] else running[b]
            count = np.int32(count + np.int32(top >= score))
        counts[j] += count
