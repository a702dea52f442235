"""The bootstrap of the de-sparsified Lasso (Dezeure, Bühlmann and Zhang 2017).

X, the nodewise residuals and λ stay fixed. Each draw refits the Lasso to y* = Xβ̂ + ε*, and
studentises: T*_j = (b*_j - β̂_j)/se*_j. Adjusted and group p-values come from a second run with
y* = ε*, where no variable has an effect.
"""

from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.default.start import Start
from hdexplore.methods.max_statistic import (
    count_reaching,
    monte_carlo_p,
    step_down,
    upper_quantile,
)
from hdexplore.methods.published.classic import correctors, sandwich
from hdexplore.methods.variables.estimates import Bounds, Estimates, twice
from hdexplore.solvers.lasso import Problems, solve_lasso

DRAWS = 999
DRAWS_ALLOWED = (19, 10_000)
MULTIPLIERS = ("rademacher", "gaussian", "mammen")
_DRAWS_AT_ONCE = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class BootstrapEstimates(Estimates):
    draws: Floats
    """T*, sorted, in a row per column."""
    maxima: Floats
    """Each draw's largest |T*|, sorted."""
    p_adjusted: Floats

    def bounds(self, level: float) -> Bounds:
        count = self.draws.shape[1]
        rank = tail_rank(level, count)
        return self._around(self.draws[:, count - rank], self.draws[:, rank - 1])

    def joint_bounds(self, level: float, seed: int) -> Bounds:
        critical = np.full(len(self.columns), self.critical(level, seed))
        return self._around(critical, -critical)

    def critical(self, level: float, seed: int) -> float:
        tail_rank(level, len(self.maxima), tails=1)
        return float(upper_quantile(self.maxima, level))

    def adjusted(self, adjustment: str, total: int, seed: int) -> Floats:
        return self.p_adjusted

    def p_function(self, place: int, values: Floats) -> Floats:
        statistics = (np.nan_to_num(self.estimate[0, place]) - values) / self.error[0, place]
        return _two_tailed(self.draws[[place]], statistics)

    def _around(self, upper: Floats, lower: Floats) -> Bounds:
        known = np.isfinite(self.error[0])
        estimate, error = self.estimate[0], np.where(known, self.error[0], 0)
        low, high = estimate - upper * error, estimate - lower * error
        return np.where(known, low, -np.inf), np.where(known, high, np.inf)


def tail_rank(level: float, draws: int, tails: int = 2) -> int:
    """⌊(B + 1)(1 - level)/tails⌋: how far in from an end of the sorted draws a quantile stands."""
    rank = int((draws + 1) * (1 - level) / tails + 1e-9)
    if rank < 1:
        needed = int(np.ceil(tails / (1 - level) - 1e-9)) - 1
        raise DataError(
            f"{draws:,} bootstrap draws are too few for level {level:g}, which needs at least "
            f"{needed:,}. Use more draws or a lower level."
        )
    return rank


def draw_errors(start: Start, draws: int, multipliers: str | None, run: int = 0) -> Floats:
    """Rows of ε*: the scaled residuals resampled, or else each times a multiplier of variance 1."""
    pilot, rng = start.pilot, np.random.default_rng([start.seed, run])
    scaled, shape = pilot.residual * np.sqrt(start.model.n / pilot.freedom), (draws, start.model.n)
    if multipliers is None:
        return rng.choice(scaled, shape)
    if multipliers == "gaussian":
        return np.asarray(scaled * rng.standard_normal(shape))
    if multipliers == "mammen":  # two points that keep the third moment too (Mammen 1993)
        golden = (1 + np.sqrt(5)) / 2
        low = rng.random(shape) < golden / np.sqrt(5)
        return np.asarray(scaled * np.where(low, 1 - golden, golden))
    return np.asarray(scaled * rng.choice([-1.0, 1.0], shape))


class Bootstrap:
    """The statistics of some columns, on the data and on responses drawn from the Lasso's fit."""

    def __init__(self, start: Start, columns: Ints, lam_nodewise: float, noise: str) -> None:
        self._start, self._columns, self._noise = start, columns, noise
        pilot = start.pilot
        self._rows = correctors(pilot, columns, lam_nodewise)
        self._lengths = np.linalg.norm(self._rows, axis=1, keepdims=True)
        self._lasso = pilot.coef_of(columns)
        error = self._errors(pilot.residual[None], np.array([pilot.freedom]))[:, 0]
        self.estimate = np.where(error > 0, self._lasso + self._rows @ pilot.residual, np.nan)
        self.error = np.where(error > 0, error, np.inf)
        self.statistic = np.nan_to_num(self.estimate / self.error)

    def replicate(self, errors: Floats, *, null: bool = False) -> tuple[Floats, Floats]:
        """b* less the truth behind y*, and se*: a row per column, and a column per draw."""
        start, model = self._start, self._start.model
        targets = errors if null else start.pilot.predictor + errors
        likely = None if null else start.pilot.support
        problems = Problems(targets, np.array([[start.lam]]), model.unpenalised[1:], likely=likely)
        fits = solve_lasso(model.design, problems)
        sizes, residuals = fits.sizes[:, 0], targets - fits.predictor
        coef = np.zeros((model.p, len(errors)))
        coef[fits.columns, np.repeat(np.arange(len(errors)), sizes)] = fits.values
        estimates = coef[self._columns] + self._rows @ residuals.T
        if not null:
            estimates -= self._lasso[:, None]
        return estimates, self._errors(residuals, np.maximum(model.n - model.u - sizes, 1))

    def statistics(self, errors: Floats, *, null: bool = False) -> Floats:
        """T*: a row per column, and a column per row of `errors`."""
        out = np.zeros((len(self._columns), len(errors)))

        def fill(part: slice) -> None:
            difference, error = self.replicate(errors[part], null=null)
            np.divide(difference, error, out=out[:, part], where=error > 0)

        with work.stage("Drawing with no effects" if null else "Drawing bootstrap samples"):
            work.parallel_map(fill, work.slices(len(errors), _DRAWS_AT_ONCE))
        return out

    def step_down(self, errors: Floats) -> Floats:
        """Westfall-Young adjusted p-values."""
        order = np.argsort(abs(self.statistic), kind="stable")
        draws = self.statistics(errors, null=True).astype(np.float32)[order]
        counts, running = np.zeros(len(order), np.int64), np.zeros(len(errors), np.float32)
        count_reaching(draws, abs(self.statistic)[order], running, counts)
        return step_down(monte_carlo_p(counts, len(errors)), order)

    def estimates(self, wanted: Ints, errors: Floats, null_errors: Floats) -> BootstrapEstimates:
        """The result for the columns at the places `wanted`, adjusted for all the columns."""
        with work.stage(None, 0, 0.4):
            p_adjusted = self.step_down(null_errors)[wanted]
        with work.stage(None, 0.4, 1):
            draws = self.statistics(errors)[wanted]
        maxima = np.sort(abs(draws).max(axis=0))
        draws.sort(axis=1)
        return BootstrapEstimates(
            self._columns[wanted],
            twice(self.estimate[wanted]),
            twice(self.error[wanted]),
            twice(np.full(len(wanted), np.inf)),
            _two_tailed(draws, self.statistic[wanted]),
            self._lasso[wanted],
            {},
            draws=draws,
            maxima=maxima,
            p_adjusted=p_adjusted,
        )

    def _errors(self, residuals: Floats, freedom: Ints) -> Floats:
        constant = self._lengths * (np.linalg.norm(residuals, axis=1) / np.sqrt(freedom))
        if self._noise == "constant":
            return np.asarray(constant)
        robust = sandwich(self._rows, residuals) * np.sqrt(residuals.shape[1] / freedom)
        return np.asarray(robust if self._noise == "sandwich" else np.maximum(constant, robust))


def bootstrap_estimates(
    start: Start,
    columns: Ints,
    lam_nodewise: float,
    draws: int,
    noise: str,
    multipliers: str | None,
) -> Estimates:
    """The wild bootstrap with `multipliers`, and the residual bootstrap without."""
    with work.stage(None, 0.1, 0.6):
        bootstrap = Bootstrap(start, np.arange(start.model.p), lam_nodewise, noise)
    with work.stage(None, 0.6, 1):
        errors, null_errors = (draw_errors(start, draws, multipliers, run) for run in (0, 1))
        return bootstrap.estimates(columns, errors, null_errors)


def bootstrap_max_p(start: Start, group: Ints, lam_nodewise: float, draws: int) -> float:
    """The wild bootstrap's p-value of the largest statistic in a group."""
    with work.stage(None, 0.1, 0.5):
        bootstrap = Bootstrap(start, group, lam_nodewise, "sandwich")
    with work.stage(None, 0.5, 1):
        return float(bootstrap.step_down(draw_errors(start, draws, MULTIPLIERS[0], 1)).min())


def _two_tailed(draws: Floats, statistics: Floats) -> Floats:
    """Twice the smaller tail of each row of draws (or of the only one) at each statistic."""
    at = statistics[:, None]
    count = np.minimum((draws >= at).sum(axis=1), (draws <= at).sum(axis=1))
    return np.minimum(2 * monte_carlo_p(count, draws.shape[1]), 1)
