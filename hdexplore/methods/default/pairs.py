"""Two columns that reproduce a third between them, although neither resembles it.

If two near copies have opposite effects, the response follows their small difference. The Lasso
sees neither, and selects any other variable that follows that difference.
"""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.data.design import Design

_FAINT = 0.11  # a correlation with j, which one of the pair should reach
_FEWEST_TRIED, _MOST_PAIRS = 8, 1 << 20
_HIDDEN = 4.0  # times what the better of the two explains alone
_CHANCE = 2.5  # The largest of m χ² values with two degrees of freedom is about 2 log m.
_DISTINCT = 1e-3


def hidden_pair(design: Design, j: int) -> Ints:
    """The pair that explains most of column j beyond chance, or none.

    One of them must be among the columns most like j. Fewer are tried where samples are many, as
    fewer then come close by chance.
    """
    n, p = design.n, design.p
    alike = design.products(design.rough_columns(np.array([j])))[0].astype(np.float64) / n
    alike[j] = 0
    by_chance = int(2 * ndtr(-_FAINT * np.sqrt(n)) * p)
    count = min(_FEWEST_TRIED + min(by_chance, _MOST_PAIRS // p), p)
    tried = np.argpartition(-abs(alike), count - 1)[:count]
    between = design.products(design.rough_columns(tried)) / np.float32(n)
    explained, first, second = _best(alike, tried, between, j)
    beyond_chance = -n * np.log1p(-min(explained, 0.999)) > _CHANCE * np.log(count * p)
    return np.array([first, second] if beyond_chance else [], np.int64)


@kernel
def _best(alike: Floats, tried: Ints, between: Singles, j: int) -> tuple[float, int, int]:
    most, first, second = 0.0, 0, 0
    for row, k in enumerate(tried):
        for m in range(len(alike)):
            r, own, other = np.float64(between[row, m]), alike[k], alike[m]
            apart, joint = 1 - r * r, own * own + other * other - 2 * r * own * other
            bar = max(most, _HIDDEN * own * own, _HIDDEN * other * other)
            if joint > bar * apart and apart > _DISTINCT and k != j and m != j:
                most, first, second = joint / apart, k, m
    return most, first, second
