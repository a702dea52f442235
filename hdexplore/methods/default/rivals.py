"""Tell a variable from the neighbours that it could be mistaken for.

Finding an effect among p variables and saying which of a few neighbours has it are two families
of tests. The second is much the smaller, so it needs a smaller correction for multiplicity.
"""

import numpy as np

from hdexplore.arrays import Ints
from hdexplore.methods.default.scores import RIVALS, Controls
from hdexplore.methods.default.selector import Selector
from hdexplore.methods.noise import Noise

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
    model, fewer = selector.model, fit
    beside, selected = _on_observed_rows(fit, j, form), selector.whole.columns.tolist()
    if stand_ins := sorted(set(fit.columns.tolist()).difference(selected)):
        _, solved = selector.background.column(j)
        closest = stand_ins[abs(model.design.columns(np.array(stand_ins)) @ solved[0]).argmax()]
        fewer = fit.on(fit.columns[fit.columns != closest])
    rival = fewer.strongest_rival(j, selector.nearest(fewer, j, excluded))
    rivalled = _on_observed_rows(fit.on(np.append(fewer.columns, rival)), j, form)
    return float(fewer.test_column(j, form).p_value[0]), max(beside, rivalled)


def _on_observed_rows(fit: Controls, j: int, form: Noise) -> float:
    """The p-value without the rows in which a close control was missing.

    There, x knows part of what the filled cell got wrong, and would inherit the control's effect.
    """
    model = fit.model
    x = model.design.columns(slice(j, j + 1))
    close = fit.columns[abs(fit.rows[model.u :] @ x[0]) > _CLOSE * model.n]
    if model.filled and len(close) and (gaps := model.filled(close).any(axis=0)).any():
        return float(fit.test(x - fit.apart(x) * gaps, form).p_value[0])
    return float(fit.test_column(j, form).p_value[0])
