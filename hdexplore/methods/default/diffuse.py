"""A test of a group that adds up the evidence of all its members.

The statistic is Σ (w_j'r)², the score against many small effects (Goeman, van de Geer and van
Houwelingen 2006). Here r is the residual of a sparse model outside the group, and w_j what is left
of member j after that model and a ridge regression on the other columns. The null law flips the
signs of the residuals of independent units, so it needs no equal variances and no light tails.
"""

from collections.abc import Sequence

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.default.scores import Controls
from hdexplore.methods.default.selector import Selector
from hdexplore.methods.model import sum_by
from hdexplore.methods.tails import chance_positive

_MOST_COLUMNS = 1000
_MOST_UNITS = 200
_MOST_LEVERAGE = 0.9


def diffuse_p_values(selector: Selector, groups: Sequence[Ints]) -> Floats:
    with work.stage(None, 0, 0.5):
        screened = selector.screened(groups)
    with work.stage(None, 0.5, 1):
        found = work.parallel_map(
            lambda k: _p_value(selector, groups[k], screened[k]), range(len(groups))
        )
    return np.array(found, np.float64)


def _p_value(selector: Selector, group: Ints, screened: Ints) -> float:
    model, rng = selector.model, np.random.default_rng(0)
    controls = Controls(selector.background.without(group), selector.search(screened))
    if len(group) > _MOST_COLUMNS:
        group = rng.choice(np.sort(group), _MOST_COLUMNS, replace=False)
    w = controls.apart(controls.ridge_directions(model.design.columns(group)))
    # Free of y's unit, so that small values are not taken for rounding error.
    terms = model.unit_sums(w * controls.residual) / model.y.std()
    # Both w and r are orthogonal to the controls, which gives the products of different units a
    # positive mean, and shrinks each residual, by the unit's leverage.
    leverage = np.minimum(model.unit_sums(controls.leverage()), _MOST_LEVERAGE)
    whole, terms = np.square(terms.sum(axis=1)).sum(), terms / np.sqrt(1 - leverage)
    if model.units > _MOST_UNITS:  # Flipping units in bundles is as valid, and keeps this small.
        bundles = sum_by(terms, rng.permutation(model.units) % _MOST_UNITS)
    else:
        bundles = terms
    pairs = bundles.T @ bundles
    np.fill_diagonal(pairs, 0)
    observed = whole - np.square(terms).sum()
    return chance_positive(np.linalg.eigvalsh(pairs) - observed / len(pairs))
