"""Intervals for the coefficients of a model that the Lasso has picked from the same data."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.arguments import check_uncensored
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import look_up
from hdexplore.methods.model import Model, checked_lambda, checked_share
from hdexplore.methods.multiplicity import adjust
from hdexplore.methods.noise import dots
from hdexplore.methods.selection.narrowing import divide, narrowed, screened, unexplained
from hdexplore.methods.selection.picking import noise_level, pick, separable, unit_penalty
from hdexplore.methods.selection.refit import Refit, deviance, refit
from hdexplore.methods.selection.selection_methods import POST_SELECTION_METHODS
from hdexplore.methods.selection.truncated_normal import Truncated

_UNITS_A_COLUMN = 3
_CASES_A_COLUMN = 4
_SEPARATED = 0.2  # of the deviance


@dataclass(frozen=True, eq=False, repr=False)
class PostSelection(Displayable):
    """Inference on a picked model, beside what a fit that ignores the picking would say.

    The intervals are for the coefficients of the model with just these variables. Those are the
    variables' own effects only if no variable with an effect was left out.

    Attributes:
        table: A row for each picked variable, in the data's units: `estimate`, `ci_low`,
            `ci_high`, `p_value`, `p_adjusted` (Holm's, over the picked), the same with `naive_`,
            and `identical_to`. Simulated data add what each aims at, `target` and `naive_target`,
            and whether the variable is `active`.
        scale: The standard deviation of each.
        sigma: The noise level that the intervals took as known, if they need one.
        approximate: Whether that, or a λ that must be fixed, came from the same data.
    """

    data: Dataset
    table: pd.DataFrame
    scale: "pd.Series[float]"
    method: str
    level: float
    lam: float
    sigma: float | None
    approximate: bool
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        shown = self.table[["estimate", "ci_low", "ci_high", "naive_low", "naive_high"]].head(10)
        rows = shown.to_string(float_format="{:.3g}".format) if len(shown) else "nothing picked"
        return f"PostSelection ({self.method}, level {self.level:g}, λ = {self.lam:.3g}):\n{rows}"


@dataclass(frozen=True, eq=False)
class _Inference:
    """On standardised columns. `rows` are the samples that define the coefficients."""

    columns: Ints
    rows: Ints
    lam: float
    estimate: Floats
    interval: tuple[Floats, Floats]
    p_value: Floats
    notes: tuple[str, ...] = ()


def post_selection(
    data: Dataset,
    method: str = "split",
    level: float = 0.95,
    *,
    lam: float | None = None,
    sigma: float | None = None,
    fraction: float | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> PostSelection:
    """Pick variables by the Lasso, and give intervals that allow for the picking.

    Args:
        method: "split" picks on some samples and fits on the rest. "randomised" (Rasines and Young
            2023) picks on y plus noise. "polyhedral" (Lee et al. 2016) conditions on the picks.
        lam: The penalty. By default one at which about two variables without an effect enter.
        sigma: The noise level, for the last two methods. By default the scaled Lasso's.
        fraction: The share of the information that picks: by default 1/2, or 3/4 if randomised.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=500, active=["x7"], design="independent")
    >>> bool(post_selection(data).table.loc["x7", "p_adjusted"] < 0.05)
    True
    """
    check_uncensored(data.family, "Inference after selection")
    choice = look_up(POST_SELECTION_METHODS, method, "The method")
    choice.check(data, sigma=sigma, fraction=fraction)
    checked_share(level, "The level")
    lam = None if lam is None else checked_lambda(lam)
    fraction = None if fraction is None else checked_share(fraction, "The fraction")
    if sigma is not None and not (isinstance(sigma, Real) and 0 < sigma < np.inf):
        raise DataError(f"sigma must be a number above 0, not {sigma!r}.")
    approximate = method != "split" and sigma is None
    with work.running(progress), work.stage("Picking variables"):
        model = Model.of(data, distinct=True)
        if method == "split":
            found = _split(model, level, lam, fraction or 0.5, rng)
        else:
            sigma = sigma or noise_level(screened(model)[0], model.p)
            work.report(0.4)
            if method == "randomised":
                found = _randomised(model, level, lam, sigma, fraction or 0.75, rng)
            else:
                found = _polyhedral(model, level, lam, sigma)
        work.report(0.9)
        table, scale = _table(data, model, found, level)
    return PostSelection(
        data, table, scale, method, level, found.lam, sigma, approximate, found.notes
    )


def _split(model: Model, level: float, lam: float | None, fraction: float, rng: Seed) -> _Inference:
    picking = int(fraction * model.units + 1e-9)
    most = (model.units - picking - model.u) // _UNITS_A_COLUMN
    if most < 1 or picking < model.u + _UNITS_A_COLUMN:
        raise DataError(
            f"{model.units} independent samples are too few to split with "
            f"{counted(model.u - 1, 'covariate')}: each part needs {model.u + _UNITS_A_COLUMN}."
        )
    first, second = divide(model, fraction, rng)
    if model.logistic:
        fewest = int(min(model.y[second].sum(), (1 - model.y[second]).sum()))
        if fewest == 0:
            raise DataError("The samples left for fitting are all of one class. Pick on fewer.")
        most = min(most, max(fewest // _CASES_A_COLUMN, 1))
    part, columns = screened(model, first)
    if lam is None:
        varies = np.ptp(part.y) > 0
        lam = noise_level(part, model.p) * unit_penalty(part.units, model.p) if varies else np.inf
    work.report(0.6)
    picked, rest = columns[pick(part, lam)[0]], narrowed(model, columns[:0], second)[0]
    picked = picked[separable(rest, model.design.columns(picked)[:, second])]
    notes = [f"{len(first):,} samples picked the model, and {len(second):,} measured its effects."]
    if len(picked) > most:
        notes.append(f"Of {len(picked):,} picks, so few can measure only the largest {most:,}.")
    fit = _refit_on(model, picked[:most], second)
    if model.logistic and deviance(rest, model.design.columns(picked[:most])[:, second]) < (
        _SEPARATED * rest.n * rest.total_loss()
    ):
        notes.append(
            "The picked model separates the classes almost perfectly, so the size of each effect "
            "cannot be measured, and none may be significant."
        )
    return _Inference(
        picked[:most], second, lam, fit.estimate, fit.interval(level), fit.p_value, tuple(notes)
    )


def _randomised(
    model: Model, level: float, lam: float | None, sigma: float, fraction: float, rng: Seed
) -> _Inference:
    """y + w picks, and y - w/γ is independent of it."""
    gamma = 1 / fraction - 1
    # A child stream, or a response simulated from the same seed could hold this very noise.
    w = np.random.default_rng(rng).spawn(1)[0].normal(0, sigma * np.sqrt(gamma), model.n)
    if lam is None:
        lam = sigma * np.sqrt(1 + gamma) * unit_penalty(model.n, model.p)
    part, columns = screened(replace(model, y=model.y + w))
    columns = columns[pick(part, lam)[0]]
    columns = columns[separable(model, model.design.columns(columns))]
    z = _contrasts(model, columns)
    error = sigma * np.sqrt(dots(z, z) * (1 + 1 / gamma))
    fit = Refit(z @ (model.y - w / gamma), error, np.full(len(z), np.inf))
    rows = np.arange(model.n)
    return _Inference(columns, rows, lam, fit.estimate, fit.interval(level), fit.p_value)


def _polyhedral(model: Model, level: float, lam: float | None, sigma: float) -> _Inference:
    lam = sigma * unit_penalty(model.n, model.p) if lam is None else lam
    columns, estimate, spread, limits = selection_limits(model, lam)
    error = sigma * spread
    laws = [Truncated(*row) for row in (np.vstack([estimate, *limits]) / error).T]
    low, high = np.reshape([law.interval(level) for law in laws], (-1, 2)).T * error
    p_value = np.array([law.p_value() for law in laws])
    return _Inference(columns, np.arange(model.n), lam, estimate, (low, high), p_value)


def selection_limits(
    model: Model, lam: float
) -> tuple[Ints, Floats, Floats, tuple[Floats, Floats]]:
    """The Lasso's columns, their least-squares estimates, and the errors of those at σ = 1.

    Last, how far down and up each estimate can move before the columns or their signs change.
    """
    columns, coef = pick(model, lam)
    z = _contrasts(model, columns)
    estimate, inverse, sign = z @ model.y, z @ z.T, np.sign(coef)
    # Given the signs, the Lasso has a closed form, which is exact where the solver is only close.
    coef = sign * np.maximum(sign * (estimate - model.n * lam * inverse @ sign), 0)
    slope = inverse / np.diag(inverse)[:, None]
    limits = estimate[:, None] - coef / np.where(slope == 0, 1, slope)
    low = limits.max(axis=1, where=sign * slope > 0, initial=-np.inf)
    high = limits.min(axis=1, where=sign * slope < 0, initial=np.inf)
    return columns, estimate, np.sqrt(np.diag(inverse)), (low, high)


def _contrasts(model: Model, columns: Ints) -> Floats:
    """The rows η whose products with y are the least-squares coefficients of `columns`."""
    return np.asarray(np.linalg.pinv(unexplained(model, model.design.columns(columns)).T))


def _refit_on(model: Model, columns: Ints, rows: Ints, *, robust: bool = True) -> Refit:
    part = narrowed(model, columns[:0], rows)[0]
    return refit(part, model.design.columns(columns)[:, rows], robust=robust)


def _table(
    data: Dataset, model: Model, found: _Inference, level: float
) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    twins, columns, every = find_twins(data.design), found.columns, np.arange(model.n)
    naive = _refit_on(model, columns, every, robust=False)
    effects = {"estimate": found.estimate, "naive_estimate": naive.estimate}
    effects |= zip(("ci_low", "ci_high"), found.interval, strict=True)
    effects |= zip(("naive_low", "naive_high"), naive.interval(level), strict=True)
    sets = [np.flatnonzero(twins.set_of == column) for column in columns]
    index = pd.Index([data.names[members[0]] for members in sets], dtype=str, name="variable")
    scale = pd.Series(model.design.scale[columns], index, name="scale")
    table = pd.DataFrame(effects, index).div(scale, axis=0)
    table["p_value"], table["naive_p_value"] = found.p_value, naive.p_value
    table["p_adjusted"] = adjust(found.p_value, len(columns), "holm")
    names = ["estimate", "ci_low", "ci_high", "p_value", "p_adjusted"]
    table = table[[*names, *table.filter(like="naive")]]
    others = [tuple(data.names[j] for j in members[1:]) for members in sets]
    table["identical_to"] = pd.Series(others, index, object)
    if data.truth is not None:
        truth = data.truth.to_numpy()
        noiseless = replace(model, y=_expected_response(data, truth))
        for name, rows in (("target", found.rows), ("naive_target", every)):
            target = _refit_on(noiseless, columns, rows, robust=False).estimate
            table[name] = np.where(abs(target) < 1e-10 * model.y.std(), 0, target) / scale
        table["active"] = np.array([truth[members].any() for members in sets], np.bool_)
    return table, scale


def _expected_response(data: Dataset, truth: Floats) -> Floats:
    """E[y] from the true effects, with a binary response's intercept set to give its cases."""
    active = np.flatnonzero(truth)
    signal = (truth[active] * data.design.scale[active]) @ data.design.columns(active)
    if data.family != "binomial":
        return np.asarray(signal)
    reach = abs(signal).max() + 20
    shift = brentq(lambda a: expit(a + signal).mean() - data.y.mean(), -reach, reach)
    return np.asarray(expit(shift + signal))
