"""The default reduction: the best small model, and whatever could take the place of part of it.

A true variable that is not in the best model is nearly always one swap away from it, so the
others are ranked by the best model that they reach in one step.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.model import Model
from hdexplore.methods.narrowing import unexplained
from hdexplore.methods.refit import Neighbours
from hdexplore.methods.splitting import first_to_enter
from hdexplore.solvers.subsets import best_subset

_FALSE_ENTRIES = 0.1
_POOL = 40
_ROUNDS = 3
_CLOSE = 10.0  # twice the log likelihood ratio


@dataclass(frozen=True, eq=False)
class Ranking:
    """All columns in `order`. The first `best` are the best model, most important first."""

    order: Ints
    best: int
    substitutes: Ints
    """The columns that fit nearly as well in the place of one of those."""


def rank_columns(model: Model, p: int) -> Ranking:
    """`p` is the number of columns before any screening. A binary y is treated as a number."""
    model = replace(model, logistic=False)
    spare = model.n - model.u
    gains = entry_gains(model, _FALSE_ENTRIES / p)
    pool = first_to_enter(model, min(_POOL, spare // 2))
    best = best_columns(model, pool, [pool[:0], pool[: len(pool) // 2], pool], gains)
    for done in range(_ROUNDS):
        work.report(done / _ROUNDS)
        near = Neighbours.of(model, best)
        rss = near.rss + 1e-20 * model.y.var()
        added = np.maximum(1 - near.gain / rss, 1e-20)
        swapped = added + near.loss.min(axis=0, initial=np.inf) / rss
        cost = np.minimum(swapped, added * gains[min(len(best), len(gains) - 1)])
        cost[best] = np.arange(-len(best), 0)
        ranking = Ranking(
            np.argsort(cost, kind="stable"),
            len(best),
            np.flatnonzero(spare * np.log(swapped) < _CLOSE),
        )
        pool = np.union1d(pool, ranking.order[: len(best) + _POOL])
        best, last = best_columns(model, pool, [best], gains), best
        if set(best) == set(last):
            break
    return ranking


def entry_gains(model: Model, level: float) -> Floats:
    """By what factor each further column must lower the residual sum of squares, at `level`."""
    spare = model.units - model.u
    freedom = spare - 1 - np.arange(spare // 2)
    return np.asarray(1 + stdtrit(freedom, level / 2) ** 2 / freedom)


def best_columns(model: Model, pool: Ints, starts: list[Ints], gains: Floats) -> Ints:
    """The best of the local searches from each start, most important column first."""
    rows = unexplained(model, np.vstack([model.design.columns(pool), model.y - model.y.mean()]))
    # A column that the covariates reproduce is left as rounding error, which must not count.
    rows[:-1][rows[:-1].var(axis=1) < 1e-12] = 0
    gram, found = rows @ rows.T, []
    for start in starts:
        chosen = np.isin(pool, start)
        worth = best_subset(gram, 0, chosen, gains)[chosen]
        x = rows[:-1][chosen].T
        rss = np.sum((rows[-1] - x @ np.linalg.lstsq(x, rows[-1])[0]) ** 2)
        cost = rss * gains[: len(worth)].prod()
        found.append((cost, pool[chosen][np.argsort(-worth, kind="stable")]))
    return min(found, key=lambda item: item[0])[1]
