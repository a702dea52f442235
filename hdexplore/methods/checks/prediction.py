"""How well features predict residuals, and the p-value of that (Shah and Bühlmann 2018)."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from hdexplore.arrays import Flags, Floats
from hdexplore.data.design import DenseDesign
from hdexplore.solvers.lasso import Problems, solve_lasso

Terms = tuple[Floats, list[tuple[int, ...]]]
"""Features as rows, and for each the places of the variables that are multiplied in it."""
Expansion = Callable[[Floats], Terms]

MULTIPLIED = 20
_PENALTIES = np.geomspace(3, 0.5, 10)


def polynomial_terms(x: Floats) -> Terms:
    """The squares and cubes of the rows of x, and the products of the first 20."""
    pairs = list(combinations(range(min(len(x), MULTIPLIED)), 2))
    powers = [(j,) * power for power in (2, 3) for j in range(len(x))]
    one, other = x[np.array(pairs, np.int64).reshape(-1, 2).T]
    return np.vstack([x * x, x * x * x, one * other]), [*powers, *pairs]


def varying(features: Floats) -> Flags:
    """Which rows are more than rounding error, for features made of standardised columns."""
    return np.asarray(features.std(axis=1) > 1e-7)


def standardised(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-300))


def unexplained(features: Floats, responses: Floats) -> Floats:
    """For each response, the share of its variance that the Lasso leaves at ten penalties."""
    features, n = features[varying(features)], responses.shape[1]
    if len(features) == 0:
        return np.ones((len(responses), len(_PENALTIES)))
    problems = Problems(standardised(responses), _PENALTIES[None] / np.sqrt(n), np.empty((0, n)))
    # Rounding would otherwise rank the responses for which nothing is selected.
    return solve_lasso(DenseDesign(features.T), problems).train_loss.round(10)


def evidence(shares: Floats) -> Floats:
    """For each row, by how many standard deviations it falls furthest below the other rows."""
    others, centred = len(shares) - 1, shares - shares.mean(axis=0)
    mean = -centred / others
    squares = np.square(centred).sum(axis=0) - centred**2 - others * mean**2
    spread = np.maximum(np.sqrt(np.maximum(squares, 0) / (others - 1)), 1e-8)
    return np.asarray(((mean - centred) / spread).max(axis=1))


def prediction_p(shares: Floats) -> float:
    """The first row is the data's, and the others are drawn from the model."""
    scores = evidence(shares)
    return float(np.mean(scores >= scores[0] - 1e-9))
