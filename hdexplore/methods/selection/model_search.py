"""The default reduction: the best small model, and whatever could take the place of part of it.

A true variable that is not in the best model is usually one swap away from it, so the others are
ranked by the best model that they reach in one step. A proxy of several effects hides them all,
so each member is also barred in turn, and the search run again.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.model import Model
from hdexplore.methods.published.splitting import first_to_enter
from hdexplore.methods.selection.narrowing import unexplained
from hdexplore.methods.selection.refit import Neighbours
from hdexplore.solvers.subsets import best_subset

_FALSE_ENTRIES = 0.1
_POOL = 40
_ROUNDS = 3
_RIVAL_ENTRIES = 2.0
_RULED_OUT = 0.001
_ALIKE = 0.4  # a correlation
_CLOSE = 10.0  # twice the log likelihood ratio


@dataclass(frozen=True, eq=False)
class Ranking:
    """All columns in `order`. The first `best` are the best model, most important first."""

    order: Ints
    best: int
    substitutes: Ints
    """The columns of its rivals, and those that fit nearly as well in the place of any member."""


def rank_columns(model: Model, p: int, max_size: int) -> Ranking:
    """`p` is the number of columns before any screening. A binary y is treated as a number."""
    model = replace(model, logistic=False)
    gains = entry_gains(model, _FALSE_ENTRIES / p)
    pool = first_to_enter(model, min(_POOL, (model.n - model.u) // 2))
    best = best_columns(model, pool, [pool[:0], pool[: len(pool) // 2], pool], gains)
    for done in range(_ROUNDS):
        work.report(done / (_ROUNDS + 1))
        steps = _Steps.of(model, best, gains)
        pool = np.union1d(pool, np.argsort(steps.cost, kind="stable")[: len(best) + _POOL])
        best = best_columns(model, pool, [best], gains)
        if set(best) == set(steps.columns):
            break
    best, around = steps.columns, [steps]
    for member, swaps in zip(best[:max_size], steps.swaps, strict=False):
        work.report(_ROUNDS / (_ROUNDS + 1))
        alike = np.setdiff1d(np.flatnonzero(swaps < _CLOSE), best)
        for barred in dict.fromkeys([(member,), (member, *alike)]):
            rival = _rival(model, p, pool, best, np.array(barred), max_size)
            # One swap away, it is already among the substitutes.
            if not set(rival) <= {*best, *alike}:
                around.append(_Steps.of(model, rival, gains).to_likes(model))
    cost = np.min([each.cost for each in around], axis=0)
    close = np.vstack([each.swaps for each in around]).min(axis=0, initial=np.inf) < _CLOSE
    first = np.concatenate([each.columns for each in around])
    order = pd.unique(np.append(first, np.argsort(cost, kind="stable")))
    return Ranking(order, len(best), np.union1d(first, np.flatnonzero(close)))


@dataclass(frozen=True, eq=False)
class _Steps:
    """What one step from the model of `columns` loses, as twice a log likelihood ratio."""

    columns: Ints
    swaps: Floats
    """[j, k]: if column k takes the place of member j."""
    cost: Floats
    """For each column by its best swap, or by adding it at the price of a larger model."""

    @classmethod
    def of(cls, model: Model, columns: Ints, gains: Floats) -> "_Steps":
        near, spare = Neighbours.of(model, columns), model.n - model.u
        rss = near.rss + 1e-20 * model.y.var()
        added = np.maximum(1 - near.gain / rss, 1e-20)
        swaps = spare * np.log(added + near.loss / rss)
        joining = spare * np.log(added * gains[min(len(columns), len(gains) - 1)])
        cost = np.minimum(swaps.min(axis=0, initial=np.inf), joining)
        cost[columns] = -np.inf
        return cls(columns, swaps, cost)

    def to_likes(self, model: Model) -> "_Steps":
        """Only swaps for a similar column, as almost any can replace a rival's weakest member."""
        likeness = abs(model.design.products(model.design.columns(self.columns))) / model.n
        swaps = np.where(likeness > _ALIKE, self.swaps, np.inf)
        return replace(self, swaps=swaps, cost=swaps.min(axis=0))


def _rival(model: Model, p: int, pool: Ints, best: Ints, barred: Ints, max_size: int) -> Ints:
    """The best model without `barred`, or nothing if it plainly lacks the first of them."""
    gains = entry_gains(model, min(_RIVAL_ENTRIES / p, 0.05))[:max_size]
    rival: Ints = best[best != barred[0]]
    near = Neighbours.of(model, rival)
    for _ in range(_ROUNDS):
        swap = near.loss.min(axis=0, initial=np.inf) - near.gain
        more = [np.argsort(cost)[: _POOL + len(barred)] for cost in (-near.gain, swap)]
        pool = np.setdiff1d(np.union1d(pool, more), barred)
        rival, last = best_columns(model, pool, [rival[:max_size], pool[:0]], gains), rival
        if set(rival) == set(last):
            break
        near = Neighbours.of(model, rival)
    needed = entry_gains(model, _RULED_OUT / p)[: len(rival) + 1][-1]
    return rival if near.rss <= needed * (near.rss - near.gain[barred[0]]) else rival[:0]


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
