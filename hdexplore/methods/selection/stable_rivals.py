"""Test each stable variable beside the variables that could best replace it.

The bounds of stability selection count only variables that are picked no more often than the
average one. The neighbours of a true variable are picked far more often, and in genotypes one
variant readily stands for two or three others.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.model import Model
from hdexplore.methods.selection.model_search import best_columns, entry_gains
from hdexplore.methods.selection.narrowing import narrowed, observed_rows
from hdexplore.methods.selection.refit import Neighbours, deviance, refit

_RUNNERS_UP = 40
_RIVALS = 20
_ROUNDS = 3


def beside_rivals(model: Model, owner: Ints, picked: Ints, count: int) -> tuple[Ints, Floats]:
    """For the first `count` of the `picked` variables: the closest control, and the p-value.

    `owner` is the variable of each column. A category is judged by its best indicator.
    """
    stable = np.flatnonzero(np.isin(owner, picked[:count]))
    near = Neighbours.of(model, stable)
    runners_up = np.flatnonzero(np.isin(owner, picked[: count + _RUNNERS_UP]))
    shared = _with_other_effects(model, runners_up, stable, near)

    def challenge(variable: int) -> tuple[int, float]:
        own = np.flatnonzero(owner[stable] == variable)
        place = own[near.loss[own].min(axis=1).argmax()]
        loss = np.where(owner == variable, np.inf, near.loss[place])
        pool = np.union1d(shared, _least(loss, _RIVALS))
        pool = np.append(pool[owner[pool] != variable], stable[own])
        return _challenge(model, pool, len(own), stable, int(stable[place]))

    rivals, p_values = zip(*work.parallel_map(challenge, picked[:count].tolist()), strict=True)
    return owner[np.array(rivals)], np.array(p_values)


def _with_other_effects(model: Model, pool: Ints, best: Ints, near: Neighbours) -> Ints:
    """Grow `pool` until it holds the best model, as a small q leaves effects unpicked."""
    for rounds_left in reversed(range(_ROUNDS)):
        swap = near.loss.min(axis=0, initial=np.inf) - near.gain
        pool = np.union1d(pool, [_least(-near.gain, _RIVALS), _least(swap, _RIVALS)])
        best, last = best_columns(model, pool, [best], _gains(model)), best
        if not rounds_left or set(best) <= set(last):
            break
        near = Neighbours.of(model, best)
    return pool


def _gains(model: Model) -> Floats:
    """A control must pass a test that about one of all the columns passes by chance."""
    return entry_gains(model, 1 / max(model.p, 100))[: model.units // 4]


def _challenge(model: Model, pool: Ints, own: int, stable: Ints, j: int) -> tuple[int, float]:
    """Column j's closest control and p-value. The last `own` columns of `pool` are its variable's.

    The controls are the other stable columns, the best model that does without the variable, and
    the one further column that leaves j least to explain.
    """
    others = pool[:-own]
    best = best_columns(model, others, [stable], _gains(model))
    controls = np.setdiff1d(np.union1d(best, stable), j)
    part = replace(model, design=model.design.subset(pool))
    places = np.array([np.flatnonzero(pool == column)[0] for column in [*controls, j]])
    rival = others[Neighbours.of(part, places).loss[-1, :-own].argmin()]
    controls = np.union1d(controls, rival)
    likeness = abs(model.design.columns(controls) @ model.design.columns(np.array([j]))[0])
    closest = controls[np.argsort(-likeness)[:2]]
    part, kept = narrowed(model, np.append(controls, j), observed_rows(model, closest))
    return int(closest[0]), _last_p_value(part) if j in kept else 1.0


def _last_p_value(model: Model) -> float:
    x = model.design.columns(slice(None))
    if not model.likelihood:
        return float(refit(model, x).p_value[-1])
    # Wald's statistic would fade as the classes come close to being separated.
    gain = max(deviance(model, x[:-1]) - deviance(model, x), 0)
    return float(chdtrc(1, gain * model.units / model.n))


def _least(values: Floats, count: int) -> Ints:
    return np.argpartition(values, min(count, len(values) - 1))[:count]
