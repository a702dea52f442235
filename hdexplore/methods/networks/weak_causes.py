"""Two guards against common causes that are each too weak to be found as a neighbour.

Together they can link two nodes strongly. With samples enough, a pair is tested given all the
other nodes. Otherwise what those share with both ends is estimated as one sum.
"""

import numpy as np

from hdexplore.arrays import Floats, Ints

JITTER, NOTHING_LEFT = 1e-10, 1e-7
_EVIDENT = 1.5  # standard errors


class GivenAll:
    """The regressions of each pair on all the other nodes, from one inverse.

    `left` has a row for each node, less its fit on the rows of `unpenalised`.
    """

    def __init__(self, left: Floats, unpenalised: Floats) -> None:
        vectors, values, rows = np.linalg.svd(left / np.sqrt(left.shape[1]), full_matrices=False)
        self._precision = vectors / (values**2 + JITTER) @ vectors.T
        self._dual = vectors * (values / (values**2 + JITTER)) @ rows * np.sqrt(left.shape[1])
        leverage = (np.linalg.pinv(unpenalised).T * unpenalised).sum(axis=0)
        self._leverage = leverage + (self._dual * left).sum(axis=0) / left.shape[1]

    def covariance(self, ends: Ints) -> Floats:
        """For each pair, the 2 x 2 covariance of what the others leave of its ends."""
        return np.asarray(np.linalg.inv(self._precision[ends[:, :, None], ends[:, None, :]]))

    def residuals(self, ends: Ints) -> tuple[Floats, Floats]:
        """For each pair what the others leave of its two ends, and the leverages in that fit."""
        dual = self._dual[ends]
        left = self.covariance(ends) @ dual
        return left, self._leverage - np.einsum("bkn,bkn->bn", left, dual) / dual.shape[2]


def correlation_beside_gaps(left: Floats, ends: Ints, gaps: Floats) -> float:
    """A pair's partial correlation given all others, of which the shares `gaps` were filled in.

    `left` is the nodes' covariance. A filled cell carries only part of its cause, and the rest
    would be left to the pair.
    """
    precision = np.linalg.inv(left + JITTER * np.eye(len(left)))
    own = np.linalg.inv(precision[np.ix_(ends, ends)])
    if np.diag(own).min() <= NOTHING_LEFT:
        return 0.0
    slopes = own @ precision[ends]
    apart = np.diag(precision) - (slopes * precision[ends]).sum(axis=0)
    unseen = gaps / (np.maximum(apart, JITTER) * np.maximum(1 - gaps, 0.1))
    leak = np.delete(slopes[0] * slopes[1] * unseen, ends).sum() * np.sign(own[0, 1])
    return float(max(abs(own[0, 1]) - max(leak, 0), 0) / np.sqrt(own[0, 0] * own[1, 1]))


def partial_covariance(gram: Floats, controls: Ints) -> Floats:
    within = gram[np.ix_(controls, controls)] + JITTER * np.eye(len(controls))
    explained = gram[controls].T @ np.linalg.solve(within, gram[controls])
    return np.asarray(np.subtract(gram, explained, out=explained))


def correlation_beside_rest(left: Floats, ends: Ints, freedom: float) -> float:
    """The size of a pair's partial correlation, less what the nodes that are no controls explain.

    `left` is the nodes' covariance given the controls. A node accounts for about the product of its
    partial correlations with the two ends. No one product stands out from chance, but their sum
    can, and only then is it taken off.
    """
    variance, (one, other) = np.diag(left), ends
    if variance[ends].min() <= NOTHING_LEFT:
        return 0.0
    weights = 1 / np.where(variance > NOTHING_LEFT, variance, np.inf)
    weights[ends] = 0
    spread, count = np.sqrt(variance[ends].prod()), max(len(np.flatnonzero(weights)), 1)
    own, shared = left[one, other] / spread, left[one] * left[other] @ weights / spread
    total = np.sign(own) * (shared - count * own / freedom)
    # Nodes that resemble each other count the same cause several times.
    overlap = max(weights @ np.square(left) @ weights / count - (count - 1) / freedom, 1)
    error = np.sqrt((1 + own**2) * overlap * count) / freedom
    return float(max(abs(own) - (total > _EVIDENT * error) * total / overlap, 0))
