"""Confidence sets of models (Cox and Battey 2017; Battey and Cox 2018): reduce, explore, assess."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints, Seed
from hdexplore.data.arguments import check_uncensored, checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted, listing
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.catalogue import look_up
from hdexplore.methods.model import Model, checked_share
from hdexplore.methods.selection.distinct import Distinct
from hdexplore.methods.selection.hypercube import explore
from hdexplore.methods.selection.model_assessment import MOST_COLUMNS, Assessment, count_models
from hdexplore.methods.selection.model_search import rank_columns
from hdexplore.methods.selection.model_set import ModelSet
from hdexplore.methods.selection.narrowing import held, independent, narrowed
from hdexplore.methods.selection.reduction import (
    LEAST_FREEDOM,
    MOST_TERMS,
    Reduction,
    by_hypercube,
    by_search,
)
from hdexplore.methods.selection.selection_methods import MODEL_SET_METHODS

MODELS = Limit("HDEXPLORE_MAX_MODELS", 5_000_000, "models")
LOGISTIC_CELLS = Limit("HDEXPLORE_MAX_MODEL_CELLS", 1_000_000_000, "models times samples")
LARGEST_SIZE = 12
_FEW = 30
_USUAL, _WITH_SUBSTITUTES = 25, 40
_QUICK_LOGISTIC_CELLS = 40_000_000


def model_confidence_set(
    data: Dataset,
    alpha: float = 0.01,
    *,
    max_size: int = 5,
    candidates: int | None = None,
    method: str = "default",
    terms: Sequence[str] = (),
    fraction: float | None = None,
    arrangements: int | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> ModelSet:
    """Find all the small models that fit the data.

    If at most three variables have an effect (the result's `level_size`), then with probability
    1 - α some model in the default set holds only such variables. So a variable that every model
    needs has an effect. Larger models are listed without that promise.

    Args:
        max_size: The most variables in a model.
        candidates: The most variables that the reduction keeps, by default 25 to 40.
        method: The "default" reduces and assesses on all samples, with tests that allow for it.
            "cox-battey" reduces on some, by small regressions, and uses F tests on the rest.
        terms: Squares and products to accept as candidates, from `terms` of an earlier result.
        fraction: The share of the samples that reduce, by default 0.7. With 1 they also assess,
            and the set is only descriptive.
        arrangements: How many random hypercubes to try, by default 1.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=500, active=["x7", "x90"], design="independent")
    >>> model_confidence_set(data).models[0]
    ('x7', 'x90')
    """
    check_uncensored(data.family, "A confidence set of models")
    choice = look_up(MODEL_SET_METHODS, method, "The method")
    choice.check(data, fraction=fraction, arrangements=arrangements)
    checked_share(alpha, "α")
    checked_count(max_size, "max_size", 1, LARGEST_SIZE)
    if candidates is not None:
        checked_count(candidates, "candidates", 1, MOST_COLUMNS)
    if arrangements is not None:
        checked_count(arrangements, "arrangements", 1, 100)
    if fraction is not None and not (isinstance(fraction, Real) and 0.1 <= fraction <= 1):
        raise DataError(f"The fraction must be a number from 0.1 to 1, not {fraction!r}.")
    accepted = [terms] if isinstance(terms, str) else list(dict.fromkeys(terms))
    most = _most_candidates(data, candidates, max_size, len(accepted))
    generator = np.random.default_rng(rng)
    with work.running(progress):
        with work.stage("Reducing the variables", 0, 0.4):
            whole, distinct = Model.of(data, distinct=True), Distinct.of(data)
            model, columns, notes = independent(whole, generator, screen=method == "default")
            owner, rows = distinct.of_column[columns], np.arange(model.n)
            if model.n - model.u < LEAST_FREEDOM - 1 or model.p == 0:
                raise DataError(
                    f"{model.n} independent samples are too few to compare models with "
                    f"{counted(model.u - 1, 'covariate')}."
                )
            few = len(distinct) <= (candidates or _FEW) and whole.p <= most
            exact = model.n - model.u - model.p >= LEAST_FREEDOM
            if few and exact and (method != "default" or not model.logistic):
                found = Reduction(np.arange(model.p), rows, rows, searched=bool(accepted))
            elif method == "default":
                ranking = rank_columns(model, whole.p, max_size)
                found = by_search(model, ranking, owner, candidates or min(most, _USUAL), most)
            else:
                room = most, len(accepted)
                found = by_hypercube(
                    model, owner, room, fraction or 0.7, arrangements or 1, generator
                )
        with work.stage("Exploring squares and products", 0.4, 0.45):
            variables = np.asarray(pd.unique(owner[found.columns]))
            table, x = distinct.table(variables), model.design.columns(found.columns)
            place = pd.Index(variables).get_indexer(pd.Index(owner[found.columns]))
            suggested, products, points = _explored(model, found.choosing, x, place, table.index)
        if unknown := [str(term) for term in accepted if term not in products]:
            raise DataError(f"Not among the suggested terms: {listing(unknown)}.")
        x = np.vstack([x, *(products[term] for term in accepted)])
        place = np.append(place, len(table) + np.arange(len(accepted)))
        table = _with_terms(table, accepted)
        with work.stage("Testing the models", 0.45, 1):
            rivals = whole.p * (whole.p + 3) // 2 if accepted else whole.p
            rows, covariates = found.assessing, model.covariates.columns(slice(None))
            part, kept = held(
                x[:, rows], model.y[rows], covariates[:, rows], logistic=model.logistic
            )
            assessment = Assessment(
                part, place[kept], len(table), rivals if found.searched else None, found.best
            )
            passing = assessment.passing(max_size, alpha)
    in_order = np.append(np.argsort(variables), np.arange(len(variables), len(table)))
    descriptive = fraction == 1 and not (few and exact)
    suggested["accepted"] = suggested.index.isin(accepted)
    if found.best > max_size and len(passing[0]):
        notes += (
            f"The best model has {found.best} {data.noun}s, and those listed at most {max_size}. "
            f"So a {data.noun} that seems needed may be a stand-in. Allow larger models.",
        )
    return ModelSet(
        data, alpha, max_size, method, table, len(variables) == len(distinct), descriptive,
        suggested, points, (*notes, *found.notes), in_order, assessment, *passing,
    )  # fmt: skip


def _most_candidates(data: Dataset, wanted: int | None, max_size: int, terms: int) -> int:
    """Refuse a request for too many models. Otherwise, how many candidates there is room for."""

    def cells(count: int) -> int:
        return count_models(count + terms, max_size) * data.n * (data.family == "binomial")

    least = min(data.p, wanted or _USUAL)
    request = f"Models of up to {max_size} among {least + terms} candidates"
    advice = "Use smaller models or fewer candidates."
    if (count := count_models(least + terms, max_size)) > MODELS.value:
        raise DataError(f"{request} number {count:,}, past the limit of {MODELS}. {advice}")
    if wanted:
        if cells(least) > LOGISTIC_CELLS.value:
            raise DataError(f"{request} are past the logistic limit of {LOGISTIC_CELLS}. {advice}")
        return least
    quick = min(_QUICK_LOGISTIC_CELLS, LOGISTIC_CELLS.value)
    return max(
        (
            count
            for count in range(1, (_FEW if data.family == "binomial" else _WITH_SUBSTITUTES) + 1)
            if count_models(count + terms, max_size) <= MODELS.value and cells(count) <= quick
        ),
        default=1,
    )


def _explored(
    model: Model, rows: Ints, x: Floats, place: Ints, names: pd.Index
) -> tuple[pd.DataFrame, dict[str, Floats], dict[str, Floats]]:
    """The terms that `rows` suggest, their values on all samples, and their points to plot."""
    single: Flags = np.bincount(place)[place] == 1
    x, names = x[single], names[place[single]]
    part = narrowed(model, np.empty(0, np.int64), rows)[0]
    pairs, p_values = (found[:MOST_TERMS] for found in explore(part, x[:, rows]))
    products, points = {}, {}
    for one, other in pairs.tolist():
        name = f"{names[one]}²" if one == other else f"{names[one]} × {names[other]}"
        products[name] = x[one] * x[other]
        own = np.vstack([part.unpenalised, x[[one, other]][:, rows]]).T
        both = np.column_stack([products[name][rows], part.y])
        points[name] = both - own @ np.linalg.lstsq(own, both)[0]
    index = pd.Index(list(products), dtype=str, name="term")
    return pd.DataFrame({"p_value": p_values}, index), products, points


def _with_terms(table: pd.DataFrame, terms: list[str]) -> pd.DataFrame:
    more = pd.DataFrame({"identical_to": [()] * len(terms), "active": False}, pd.Index(terms))
    return pd.concat([table, more[table.columns]]).rename_axis("variable") if terms else table
