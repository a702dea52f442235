"""The default intervals: the de-sparsified Lasso (Zhang and Zhang 2014) with a sparse pilot.

With r the residual of a sparse model that leaves x_j out, and Z_j what is left of x_j after that
model and a ridge regression on all other columns, b_j = Z_j'r / Z_j'x_j.

Which model depends on whether x_j was there during the search. With it, the search flatters x_j.
Without it, other variables stand in for x_j and belittle it. Where that can matter both are
computed, the interval covers both, and the p-value is the larger. Below 0.01, where multiplicity
decides, the p-value also answers to `rivals`.
"""

from functools import lru_cache

import numpy as np

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.methods.default.rivals import confront, rival_share
from hdexplore.methods.default.scores import RIVALS, Controls, Scores
from hdexplore.methods.default.selector import Selector
from hdexplore.methods.likelihood import Likelihood
from hdexplore.methods.noise import Noise
from hdexplore.methods.variables.estimates import Estimates

_FAR_TAIL = 0.01
_ALIASES_NAMED = 3
_MODELS_KEPT = 16
_CELLS_AT_ONCE = 1 << 16


def debiased_estimates(selector: Selector, columns: Ints, form: Noise) -> Estimates:
    """The estimates for some distinct columns, in increasing order."""
    model, pilot, whole = selector.model, selector.pilot, selector.whole
    table = _Table(len(columns), model.units)
    contested = np.isin(columns, _contenders(selector))
    plain, places = np.flatnonzero(~contested), np.flatnonzero(contested)
    excluded, share = list(columns[places, None]), rival_share(selector)

    def estimate_plain(part: slice) -> None:
        table.record(plain[part], whole.test(model.design.columns(columns[plain[part]]), form))

    # Most contested variables lead to the same few models.
    @lru_cache(_MODELS_KEPT)
    def fitted(*controls: int) -> Controls:
        return Controls(selector.background, np.array(controls, np.int64))

    def estimate_contested(k: int) -> None:
        j = excluded[k]
        found, allies = selector.search(screened[k]), selector.allies(j[0], j)
        without = selector.challenged(found, rivals[k], screened[k], allies)
        beside = selector.search(np.concatenate([j, whole.columns]), without, forced=1)
        controls = fitted(*beside[beside != j].tolist())
        table.record(places[[k]], controls.test_column(j[0], form))
        if model.likelihood and np.isfinite(table.error[0, places[k]]):
            # One step from zero falls short of a large log ratio, so start from its own fit.
            own = controls.given(j).corrected(
                controls.ridge_directions(*selector.background.column(j[0]))
            )
            table.estimate[0, places[[k]]], table.error[0, places[[k]]] = own
        fit = fitted(*without.tolist())
        scores = fit.test_column(j[0], form)
        table.record(places[[k]], scores, slice(1, 2))
        if (p_value := scores.p_value[0]) < _FAR_TAIL:
            alone, challenged = confront(selector, fit, j[0], j, form)
            eased = p_value * max(share, p_value / _FAR_TAIL)
            rivalled = min(max(alone, share * challenged), _FAR_TAIL)
            table.p_value[1, places[k]] = max(eased, rivalled)

    with work.stage("Estimating each effect", 0.1, 0.5):
        work.parallel_map(estimate_plain, work.slices(len(plain), _CELLS_AT_ONCE // model.n))
    with work.stage("Refitting without each selected variable", 0.5, 0.8):
        screened = selector.screened(excluded)
    with work.stage("Refitting without each selected variable", 0.8, 0.9):
        rivals, aliased = selector.rivals(columns[places], excluded)
    with work.stage("Refitting without each selected variable", 0.9, 1):
        work.parallel_map(estimate_contested, range(len(places)))

    aliased &= np.isin(columns[places], pilot.support)
    aliases = {int(columns[places[k]]): rivals[k][:_ALIASES_NAMED] for k in np.flatnonzero(aliased)}
    estimate, error, freedom = table.estimate, table.error, table.freedom
    if model.likelihood:
        stretch = _attenuation(selector, model.likelihood)
        estimate, error = (np.vstack([rows, stretch * rows[0]]) for rows in (estimate, error))
        freedom = np.vstack([freedom, freedom[0]])
    p_value, lasso = table.p_value.max(axis=0), pilot.coef_of(columns)
    return Estimates(columns, estimate, error, freedom, p_value, lasso, aliases, table.directions)


def _attenuation(selector: Selector, likelihood: Likelihood) -> float:
    """By how much the effects that the sparse model misses may have shrunk its log ratios.

    Leaving out effects shrinks the others, even where they are independent. The Lasso's whole
    support bounds what is left out.
    """
    whole = selector.whole
    generous = Controls(selector.background, np.union1d(selector.pilot.support, whole.columns))
    assert generous.near
    assert whole.near
    missed = generous.near.predictor.var() - whole.near.predictor.var()
    return float(np.sqrt(1 + likelihood.attenuation * max(missed, 0)))


def _contenders(selector: Selector) -> Ints:
    """The variables whose presence could change the search: those selected, or nearly."""
    whole = selector.whole
    rivals, _ = selector.rivals(whole.columns, list(whole.columns[:, None]))
    next_in_line = selector.shortlist.columns[np.argsort(-selector.pull())[:RIVALS]]
    return np.concatenate([selector.pilot.support, next_in_line, *rivals])


class _Table:
    """Results by column, in two versions: with it in the search for controls, and without."""

    def __init__(self, columns: int, units: int) -> None:
        self.estimate, self.error, self.freedom, self.p_value = np.empty((4, 2, columns))
        self.directions = np.empty((columns, units))

    def record(self, places: Ints, scores: Scores, versions: slice = slice(None)) -> None:
        """Where the controls reproduce a variable, its estimate is NaN and its error infinite."""
        slope = np.where(scores.slope == 0, np.nan, scores.slope)
        self.estimate[versions, places] = scores.score / slope
        self.error[versions, places] = np.where(
            scores.slope == 0, np.inf, scores.noise / abs(slope)
        )
        self.freedom[versions, places] = scores.freedom
        self.p_value[versions, places] = scores.p_value
        self.directions[places] = scores.directions
