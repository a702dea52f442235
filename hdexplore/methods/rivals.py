"""Tell a variable from the neighbours that it could be mistaken for.

Finding an effect among p variables and saying which of a few neighbours has it are two families
of tests. The second is much the smaller, so it needs a smaller correction for multiplicity.
"""

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.methods.noise import Noise
from hdexplore.methods.scores import RIVALS, Controls
from hdexplore.methods.selection import Selector

_CLOSE = 0.7  # a correlation


def rival_share(selector: Selector) -> float:
    """The size of the second family, over that of the first.

    It holds the neighbours of each selected variable, and of one more that was missed. Each counts
    half, because it can displace its neighbour only by an error in the direction of the effect.
    """
    return min(RIVALS * (len(selector.whole.columns) + 1) / 2 / selector.model.p, 1.0)


def confront(
    selector: Selector, fit: Controls, j: int, excluded: Ints, form: Noise = "larger"
) -> tuple[float, float]:
    """Column j's p-value without a stand-in, and beside its strongest rival.

    `fit` was selected with `excluded` left out. A control that is there only for that reason
    stands in for j, so it belongs to the second family. So does a neighbour that was too weak to
    be selected, but may have the effect all the same.
    """
    model = selector.model
    x = model.design.columns(np.array([j]))
    beside = _on_observed_rows(fit, x, form)
    stand_ins = np.setdiff1d(fit.columns, selector.whole.columns)
    if len(stand_ins):
        _, solved = selector.background.regression(stand_ins)
        closest = stand_ins[abs(solved[model.u : -1] @ x[0]).argmax()]
        fit = Controls(fit.background, fit.columns[fit.columns != closest])
    rival = fit.strongest_rival(j, selector.nearest(fit, j, excluded))
    challenged = _on_observed_rows(fit.given(rival), x, form)
    return float(fit.test(x, form).p_value[0]), max(beside, challenged)


def _on_observed_rows(fit: Controls, x: Floats, form: Noise) -> float:
    """The p-value without the rows in which a close control was missing.

    There, x knows part of what the filled cell got wrong, and would inherit the control's effect.
    """
    model = fit.model
    close = fit.columns[abs(model.design.columns(fit.columns) @ x[0]) > _CLOSE * model.n]
    if model.filled and len(close):
        x = x - fit.apart(x) * model.filled(close).any(axis=0)
    return float(fit.test(x, form).p_value[0])
