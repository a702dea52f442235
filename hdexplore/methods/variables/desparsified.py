"""An interval and a p-value for each variable, by the de-sparsified Lasso or one of its rivals."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.errors import DataError
from hdexplore.methods import survival
from hdexplore.methods.catalogue import INTERVAL_METHODS, WIDE, look_up
from hdexplore.methods.default.recipes import default_estimates
from hdexplore.methods.default.start import Start, checked_draws
from hdexplore.methods.groups.search import members_of_small_findings
from hdexplore.methods.model import check_choice, checked_lambda, checked_share, column_numbers
from hdexplore.methods.noise import Noise
from hdexplore.methods.published import bootstrap, classic, splitting
from hdexplore.methods.published.javanmard_montanari import jm_estimates
from hdexplore.methods.published.ridge_projection import ridge_estimates
from hdexplore.methods.published.split_intervals import split_estimates
from hdexplore.methods.variables.estimates import Estimates
from hdexplore.methods.variables.intervals import Intervals, checked_adjustment

_CERTAIN = 1e-5
_SMALL_FINDING = 50


def desparsified_lasso(
    data: Dataset,
    variables: Sequence[str] | None = None,
    level: float = 0.95,
    *,
    method: str = "default",
    adjustment: str | None = None,
    simultaneous: bool = False,
    lam: float | None = None,
    lam_nodewise: float | None = None,
    noise: Noise | None = None,
    draws: int | None = None,
    multipliers: str | None = None,
    mu: float | None = None,
    lam_ridge: float | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> Intervals:
    """A confidence interval and a p-value for each variable, allowing for all the others.

    Args:
        variables: The rows of the table. By default all, but above 25,000 the Lasso's support and
            the members of findings of at most 50. Adjustment is always over all variables.
        method: "default", "classic", "residual-bootstrap", "wild-bootstrap", "ridge-projection",
            "javanmard-montanari" or "multi-split". Each refuses settings that it would ignore.
        adjustment: "holm", "bonferroni", "benjamini-yekutieli" or "westfall-young". By default
            Holm, where the method does not bring its own.
        simultaneous: Whether the level is to hold for all the intervals at once.
        lam: The Lasso's λ. By default it is cross-validated.
        lam_nodewise: For the published methods, the λ of each variable's fit on the others.
        noise: The form of the standard errors: "constant", "sandwich" or the "larger" of them.
            By default it is the method's own.
        draws: Bootstrap draws (999) or splits (100).
        multipliers: For the wild bootstrap: "rademacher", "gaussian" or "mammen".
        mu: Javanmard and Montanari's bound. By default the nodewise λ implies it.
        lam_ridge: The ridge projection's penalty on X'X/n, by default 1/n.

    >>> import hdexplore as hd
    >>> fit = hd.desparsified_lasso(hd.simulate(n=100, p=200, active=1, design="independent"))
    >>> int((fit.table["p_adjusted"] <= 0.05).sum())
    1
    """
    checked_share(level, "The level")
    settings = _Settings(lam_nodewise, noise, draws, multipliers, mu, lam_ridge)
    look_up(INTERVAL_METHODS, method, "The method").check(data, lam=lam, **asdict(settings))
    settings = settings.checked(method, level, simultaneous)
    adjustment = checked_adjustment(method, adjustment)
    rows = None if variables is None else np.unique(column_numbers(data, variables))
    if rows is not None and len(rows) == 0:
        raise DataError("Name at least one variable, or leave out variables for all of them.")
    with work.running(progress):
        with work.stage(None, 0, 0.1):
            start = Start.of(data, lam, rng)
        with work.stage(None, 0.1, 1):
            return _intervals(start, method, level, rows, settings, adjustment, simultaneous)


def intervals_from(
    start: Start, method: str = "default", level: float = 0.95, rows: Ints | None = None
) -> Intervals:
    """The intervals of a method with its default settings, for some columns or the usual ones."""
    look_up(INTERVAL_METHODS, method, "The method").check(start.data)
    settings = _Settings(None, None, None, None, None, None).checked(method, level, False)
    return _intervals(start, method, level, rows, settings, checked_adjustment(method, None), False)


def _intervals(
    start: Start,
    method: str,
    level: float,
    rows: Ints | None,
    settings: "_Settings",
    adjustment: str,
    simultaneous: bool,
) -> Intervals:
    data = start.data
    shortlisted = rows is None and data.p > WIDE
    begun = 0.8 if shortlisted else 0.0
    if rows is None:
        with work.stage(None, 0, begun):
            rows = _shortlist(start) if shortlisted else np.arange(data.p)
    with work.stage(None, begun, 0.95):
        columns = np.unique(find_twins(data.design).set_of[rows])
        estimates, lam_nodewise, notes = _estimate(method, start, columns, settings)
    notes = (*_notes(method, start, shortlisted), *notes)
    with work.stage("Adjusting for the number of variables", 0.95, 1):
        return Intervals(
            data, method, level, adjustment, simultaneous, start.lam, start.lam_given,
            lam_nodewise, notes, estimates, rows, shortlisted, start.seed,
        )  # fmt: skip


@dataclass(frozen=True)
class _Settings:
    """The keywords that only some methods use."""

    lam_nodewise: float | None
    noise: Noise | None
    draws: int | None
    multipliers: str | None
    mu: float | None
    lam_ridge: float | None

    def checked(self, method: str, level: float, simultaneous: bool) -> "_Settings":
        """The same with the number of draws filled in, or an error before any work is done."""
        check_choice(self.noise, "noise", (None, *classic.NOISES))
        check_choice(self.multipliers, "multipliers", (None, *bootstrap.MULTIPLIERS))
        if self.mu is not None:
            checked_share(self.mu, "μ")
            if self.lam_nodewise is not None:
                raise DataError("The nodewise λ determines μ, so give only one of them.")
        draws = None
        if method == "multi-split":
            draws = checked_draws(self.draws, splitting.VARIABLE_SPLITS, *splitting.SPLITS_ALLOWED)
        elif method.endswith("bootstrap"):
            draws = checked_draws(self.draws, bootstrap.DRAWS, *bootstrap.DRAWS_ALLOWED)
            bootstrap.tail_rank(level, draws, tails=1 if simultaneous else 2)
        lam_nodewise = _penalty(self.lam_nodewise, "The nodewise λ")
        lam_ridge = _penalty(self.lam_ridge, "The ridge λ")
        return _Settings(lam_nodewise, self.noise, draws, self.multipliers, self.mu, lam_ridge)


def _penalty(value: float | None, name: str) -> float | None:
    return None if value is None else checked_lambda(value, name)


def _estimate(
    method: str, start: Start, columns: Ints, given: _Settings
) -> tuple[Estimates, float | None, tuple[str, ...]]:
    """A method's estimates, its nodewise λ if it has one, and its notes."""
    model = start.model
    if given.lam_nodewise == 0 and model.p + model.u > model.n:
        raise DataError(
            "With more coefficients than samples, the other variables reproduce each one exactly "
            "at a nodewise λ of 0. Use one above 0."
        )
    if method == "default":
        return default_estimates(start, columns, given.noise), None, ()
    if method == "ridge-projection":
        return ridge_estimates(start, columns, given.lam_ridge), None, ()
    if method == "multi-split":
        splits = splitting.validated_splits(start, given.draws or splitting.VARIABLE_SPLITS)
        note = "A variable that few splits select has the whole line as its interval."
        return split_estimates(splits, columns, start.pilot.coef_of(columns)), None, (note,)
    if given.mu is not None:
        estimates, notes = jm_estimates(start, columns, None, given.mu)
        return estimates, None, notes

    penalty = classic.classic_penalty(model, given.lam_nodewise)
    noise = given.noise or "constant"
    if method == "classic":
        return classic.classic_estimates(start, columns, penalty, noise), penalty, ()
    if method == "javanmard-montanari":
        estimates, notes = jm_estimates(start, columns, penalty, None)
        return estimates, penalty, notes
    draws, wild = given.draws or bootstrap.DRAWS, method == "wild-bootstrap"
    law = ("sandwich", given.multipliers or bootstrap.MULTIPLIERS[0]) if wild else (noise, None)
    note = f"With {draws:,} draws, no adjusted p-value can be below 1/{draws + 1:,}."
    return bootstrap.bootstrap_estimates(start, columns, penalty, draws, *law), penalty, (note,)


def _shortlist(start: Start) -> Ints:
    """The columns of the Lasso's support and of small findings, or else the first in line."""
    model, set_of = start.model, find_twins(start.data.design).set_of
    chosen = np.union1d(
        start.pilot.support, set_of[members_of_small_findings(start, _SMALL_FINDING)]
    )
    if len(chosen) == 0:
        chosen = abs(model.design.products(start.pilot.residual[None])).argmax(axis=1)
    return np.flatnonzero(np.isin(set_of, chosen))


def _notes(method: str, start: Start, shortlisted: bool) -> list[str]:
    choice, notes = INTERVAL_METHODS[method], []
    if not choice.vouched:
        notes.append(choice.assumes)
    if start.model.survival:
        notes.append(survival.ASSUMED)
    if shortlisted:
        notes.append(
            f"Of {start.data.p:,} variables, the table holds those that the Lasso selects and the "
            f"members of findings of at most {_SMALL_FINDING}. Others can be asked for by name."
        )
    if start.model.logistic and (certain := np.count_nonzero(start.pilot.variances <= _CERTAIN)):
        notes.append(
            f"The fit is almost certain of the class of {certain:,} of the samples. The classes "
            "may be separable, which makes estimates and errors unreliable."
        )
    predictor, cases = start.pilot.predictor, start.model.y == 1
    if start.model.logistic and predictor[cases].min() > predictor[~cases].max():
        notes.append(
            "The Lasso separates the two classes completely. Many sets of variables can then do "
            "the same, so single variables are seldom significant and intervals are very wide."
        )
    return notes
