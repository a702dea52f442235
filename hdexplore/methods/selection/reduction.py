"""The candidates of a confidence set of models, by either reduction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdexplore.arrays import Ints
from hdexplore.data.wording import counted
from hdexplore.errors import DataError
from hdexplore.methods.model import Model
from hdexplore.methods.selection.hypercube import reduce_columns
from hdexplore.methods.selection.model_assessment import MOST_COLUMNS
from hdexplore.methods.selection.model_search import Ranking
from hdexplore.methods.selection.narrowing import divide, narrowed, observed_rows

LEAST_FREEDOM = 10
MOST_TERMS = 20


@dataclass(frozen=True, eq=False)
class Reduction:
    """The columns that were kept, the samples that chose them, and those that assess them."""

    columns: Ints
    choosing: Ints
    assessing: Ints
    searched: bool = False
    """Whether the tests must allow for a search on the same samples."""
    best: int = 0
    notes: tuple[str, ...] = ()


def by_search(model: Model, ranking: Ranking, owner: Ints, usual: int, most: int) -> Reduction:
    order, leading = ranking.order, max(usual, ranking.best)
    wanted = (np.arange(len(order)) < leading) | np.isin(order, ranking.substitutes)
    columns = _whole_variables(order[wanted], owner, most, MOST_COLUMNS - MOST_TERMS)
    rows = observed_rows(model, order[: ranking.best])
    gaps = f"Left out {counted(model.n - len(rows), 'sample')} with a gap in the best model."
    best = len(np.intersect1d(owner[order[: ranking.best]], owner[columns]))
    return Reduction(columns, rows, rows, True, best, (gaps,) * (len(rows) < model.n))


def by_hypercube(
    model: Model,
    owner: Ints,
    room: tuple[int, int],
    fraction: float,
    arrangements: int,
    rng: np.random.Generator,
) -> Reduction:
    """`room` is for so many candidates, and so many accepted terms beside them."""
    first, second = divide(model, fraction, rng)
    second = second if len(second) else first
    spare = len(second) - model.u - LEAST_FREEDOM
    if spare < 1 or spare + LEAST_FREEDOM - room[1] < 5 or np.ptp(model.y[second]) == 0:
        raise DataError(
            f"{counted(len(second), 'sample')} would be left to assess the models, which is too "
            "few. Use the default method."
        )
    part, columns = narrowed(model, np.arange(model.p), first)
    survivors = columns[reduce_columns(replace(part, logistic=False), arrangements, rng)]
    kept = _whole_variables(survivors, owner, room[0], min(spare, MOST_COLUMNS - MOST_TERMS))
    notes = [f"{len(first):,} samples chose the candidates, and {len(second):,} tested the models."]
    if not np.isin(survivors, kept).all():
        notes.append(f"Of {len(survivors):,} survivors there was room for the best {len(kept):,}.")
    return Reduction(kept, first, second, notes=tuple(notes))


def _whole_variables(columns: Ints, owner: Ints, most: int, most_columns: int) -> Ints:
    """All the columns of the first variables among `columns`, as far as there is room."""
    kept = np.empty(0, np.int64)
    for variable in pd.unique(owner[columns])[:most]:
        own = np.flatnonzero(owner == variable)
        if len(own) > MOST_COLUMNS // 2:
            raise DataError(
                f"A category with {len(own) + 1} levels is past the limit of "
                f"{MOST_COLUMNS // 2 + 1} for comparing models. Merge some levels."
            )
        if len(kept) + len(own) <= most_columns:
            kept = np.append(kept, own)
    return kept
