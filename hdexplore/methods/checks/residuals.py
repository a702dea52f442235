"""Does the model fit? If it does, nothing predicts its residuals (Shah and Bühlmann 2018)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.arguments import check_uncensored
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.catalogue import Choice, look_up
from hdexplore.methods.checks.classic_residuals import Refitted
from hdexplore.methods.checks.prediction import MULTIPLIED, Expansion, Terms, polynomial_terms
from hdexplore.methods.checks.redrawn import Redrawn, group_features
from hdexplore.methods.checks.sparse_model import SparseFit, leading_columns
from hdexplore.methods.default.recipes import default_group_test
from hdexplore.methods.default.start import Start, checked_draws
from hdexplore.methods.model import Model, check_choice, column_numbers
from hdexplore.methods.multiplicity import adjust

RESIDUAL_METHODS = {
    "default": Choice(
        "Default",
        "Refits the selected variables, and compares their residuals with ones that the model "
        "could have left. The errors may have any distribution.",
    ),
    "classic": Choice(
        "Classic residual prediction",
        "Refits the scaled Lasso to responses drawn from its own fit. Assumes that this fit "
        "is close to the truth and, unless they are resampled, that the errors are normal.",
        vouched=False,
        families=("gaussian",),
        grouped=False,
        most_cells=2_000_000,
    ),
}
GROUP_SIZE = Limit("HDEXPLORE_MAX_RESIDUAL_GROUP", 200, "variables")
DRAWS = 249
FITTED = "the fitted value"
_NONE = np.empty(0, np.int64)

_Outcome = tuple[float, tuple[str, ...]]
_Outcomes = dict[str, _Outcome]


@dataclass(frozen=True, eq=False, repr=False)
class ResidualTests(Displayable):
    """Tests of a model's fit, and its residuals.

    Attributes:
        table: A row per test, with `p_value`, Holm's `p_adjusted`, and under `suspect` the
            factors of the term that predicts the residuals best. That is a lead, not a finding.
        variables: The variables that the tests looked along, most important first.
        fitted: By sample, the fitted mean: for a binary response, a probability.
        residuals: The response less `fitted`.
    """

    data: Dataset
    method: str
    draws: int
    table: pd.DataFrame
    variables: tuple[str, ...]
    group: tuple[str, ...]
    fitted: "pd.Series[float]"
    residuals: "pd.Series[float]"
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        head = f"ResidualTests ({self.method}) along {counted(len(self.variables), 'variable')}"
        return f"{head}\n{self.table.to_string(float_format='{:.3g}'.format)}"


def residual_tests(
    data: Dataset,
    group: Sequence[str] | None = None,
    *,
    method: str = "default",
    draws: int | None = None,
    errors: str | None = None,
    features: Callable[[Floats], ArrayLike] | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> ResidualTests:
    """Test for nonlinearity, for unequal variance, and whether a group adds anything.

    Args:
        group: Variables to leave out, to test whether they predict what is then unexplained.
        method: "default", or "classic" for the published recipe.
        draws: The number of simulated residuals, by default 249.
        errors: Whether simulated errors are "resampled" (the default) or "normal" (the classic).
        features: In the place of squares, cubes and products: a function from the standardised
            (n, k) variables of the fit to an (n, m) array of features.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=["x1"], design="independent")
    >>> bent = data.with_response(data.y + data.values[:, 0] ** 2)
    >>> hd.residual_tests(bent).table.loc["nonlinearity", "suspect"]
    ('x1', 'x1')
    """
    check_uncensored(data.family, "Residual tests")
    choice = look_up(RESIDUAL_METHODS, method, "The method")
    choice.check(data)
    draws = checked_draws(draws, DRAWS, 19, 9_999)
    check_choice(errors, "errors", (None, "resampled", "normal"))
    if errors and (data.family == "binomial" or data.groups is not None):
        raise DataError("errors applies only to a numeric response of independent samples.")
    named = _NONE if group is None else np.unique(column_numbers(data, group))
    if len(named) > GROUP_SIZE.value:
        raise DataError(
            f"A group of {len(named):,} is past the limit of {GROUP_SIZE} for a residual test. "
            "group_test takes a group of any size."
        )
    expand = polynomial_terms if features is None else partial(_own_terms, features)
    errors = errors or ("normal" if method == "classic" else "resampled")

    with work.running(progress):
        twins = find_twins(data.design)
        run = _classic if method == "classic" else _default
        settings = _Settings(np.unique(twins.set_of[named]), draws, errors, expand, rng)
        outcomes, columns, residual = run(data, settings)
    p_values = np.array([p_value for p_value, _ in outcomes.values()])
    table = {
        "p_value": p_values,
        "p_adjusted": adjust(p_values, len(p_values), "holm"),
        "suspect": [suspect for _, suspect in outcomes.values()],
    }
    notes = [] if choice.vouched else [choice.assumes]
    if data.family == "binomial":
        notes.append("Unequal variance is not tested: a binary response's mean fixes its variance.")
    samples = pd.Index(data.sample_ids, name="sample")
    return ResidualTests(
        data, method, draws, pd.DataFrame(table, pd.Index(outcomes, name="test")),
        _names(data, columns), tuple(data.names[j] for j in named),
        pd.Series(data.y - residual, samples, name="fitted"),
        pd.Series(residual, samples, name="residual"), tuple(notes),
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class _Settings:
    group: Ints
    draws: int
    errors: str
    expand: Expansion
    rng: Seed


def _default(data: Dataset, given: _Settings) -> tuple[_Outcomes, Ints, Floats]:
    with work.stage(None, 0, 0.3):
        start = Start.of(data, None, given.rng)
    with work.stage(None, 0.3, 0.5):
        leading = leading_columns(start)[:MULTIPLIED]
    model, rng = start.model, np.random.default_rng(start.seed)
    refitted = pd.unique(np.append(leading, start.pilot.ranked))[: max(_room(model), len(leading))]
    with work.stage("Drawing residuals that fit the model", 0.5, 0.6):
        drawn = Redrawn.of(model, refitted, given.draws, given.errors, rng)
    x = np.vstack([model.design.columns(leading), model.unpenalised[1:]])
    names = [*_names(data, leading), *map(str, data.covariates.columns)]
    terms, factors = given.expand(x)
    if len(x) > 1 and (fitted := SparseFit.of(model, leading).predictor).std() > 0:
        # A response on the wrong scale bends and spreads along the fit as a whole.
        fitted = (fitted - fitted.mean()) / fitted.std()
        if given.expand is polynomial_terms:
            terms = np.vstack([terms, fitted**2, fitted**3])
            factors += [(len(x),) * 2, (len(x),) * 3]
        x, names = np.vstack([x, fitted]), [*names, FITTED]

    with work.stage("Testing for nonlinearity", 0.6, 0.75):
        p_value, best = drawn.of_mean(terms)
    outcomes = {"nonlinearity": (p_value, tuple(names[j] for j in _at(factors, best)))}
    if not model.logistic:
        with work.stage("Testing for unequal variance", 0.75, 0.8):
            p_value, best = drawn.of_spread(x)
        outcomes["unequal variance"] = p_value, () if best is None else (names[best],)
    if len(given.group):
        with work.stage("Testing the group", 0.8, 1):
            outcomes["group"] = _group(start.reaching([given.group]), given, rng)
    return outcomes, leading, drawn.residuals[0]


def _group(start: Start, given: _Settings, rng: np.random.Generator) -> _Outcome:
    """A group can predict the residuals by mimicking effects that the fit has missed.

    The default test of a group allows for those, so it has to agree.
    """
    with work.stage(None, 0, 0.2):
        controls = start.selector.search(start.selector.screened([given.group])[0])
    with work.stage(None, 0.2, 0.4):
        null = Redrawn.of(start.model, controls, given.draws, given.errors, rng)
    with work.stage(None, 0.4, 0.6):
        features = group_features(start, given.group)
    with work.stage(None, 0.6, 0.8):
        p_value, best = null.of_mean(features)
    with work.stage(None, 0.8, 1):
        (confirmed,) = default_group_test(start, False).p_values([given.group])
    suspect = () if best is None else _names(start.data, given.group[[best]])
    return max(p_value, float(np.nan_to_num(confirmed, nan=1))), suspect


def _classic(data: Dataset, given: _Settings) -> tuple[_Outcomes, Ints, Floats]:
    model, rng = Model.of(data, distinct=True), np.random.default_rng(given.rng)
    with work.stage("Refitting the scaled Lasso to each draw", 0, 0.3):
        drawn = Refitted.of(model, _NONE, given.draws, given.errors, rng)
    outcomes: _Outcomes = {}
    with work.stage("Testing for nonlinearity", 0.3, 0.6):
        outcomes["nonlinearity"] = drawn.nonlinearity(given.expand), ()
    with work.stage("Testing for unequal variance", 0.6, 0.7):
        outcomes["unequal variance"] = drawn.unequal_variance(), ()
    if len(given.group):
        with work.stage("Testing the group", 0.7, 0.9):
            null = Refitted.of(model, given.group, given.draws, given.errors, rng)
        with work.stage("Testing the group", 0.9, 1):
            outcomes["group"] = null.group(given.group), ()
    return outcomes, drawn.supports[0], drawn.residuals[0]


def _room(model: Model) -> int:
    """How many variables can be refitted: a logistic fit has only the rarer class to go by."""
    share = min(model.y.mean(), 1 - model.y.mean()) / 2 if model.logistic else 1
    return int(share * (model.units - model.u) / 3)


def _at(factors: list[tuple[int, ...]], place: int | None) -> tuple[int, ...]:
    return () if place is None else factors[place]


def _names(data: Dataset, distinct: Ints) -> tuple[str, ...]:
    return tuple(data.names[j] for j in find_twins(data.design).first[distinct])


def _own_terms(features: Callable[[Floats], ArrayLike], x: Floats) -> Terms:
    terms = np.asarray(features(x.T.copy()), np.float64) if len(x) else x.T
    if terms.ndim not in (1, 2) or len(terms) != x.shape[1] or not np.isfinite(terms).all():
        raise DataError("features must return finite numbers, with a row for each sample.")
    rows = np.atleast_2d(terms.T)
    return rows / np.maximum(abs(rows).max(axis=1, keepdims=True), 1e-300), [()] * len(rows)
