"""Adjust p-values for the number of variables."""

import numpy as np

from hdexplore.arrays import Floats


def adjust(p_values: Floats, total: int, adjustment: str) -> Floats:
    """Adjust for `total` hypotheses, of which those not given count as having p = 1.

    Holm (1979) and Bonferroni bound the chance of any false finding, and Benjamini and Yekutieli
    (2001) the expected share of false findings. All three hold under any dependence.
    """
    order = np.argsort(p_values, kind="stable")
    ranked, rank = p_values[order], np.arange(1, len(p_values) + 1)
    if adjustment == "holm":
        ranked = np.maximum.accumulate(ranked * (total + 1 - rank))
    elif adjustment == "bonferroni":
        ranked = ranked * total
    else:
        harmonic = np.sum(1 / np.arange(1, total + 1))
        ranked = np.minimum.accumulate((ranked * total * harmonic / rank)[::-1])[::-1]
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(ranked, 1)
    return adjusted
