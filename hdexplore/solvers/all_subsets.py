"""Fit every one of many small models on the same few columns. A model is a bit mask.

Both kernels give each model's loss, and the loss once the best further column has been added. Bit b
stands for the column `free + b`, as the first `free` columns are in every model.
"""

import numpy as np

from hdexplore.arrays import Floats, Ints, inner, kernel
from hdexplore.solvers.newton import minimise, weighted_products

_DEPENDENT = 1e-10
_CONVERGED = 1e-3


@kernel
def least_squares_losses(gram: Floats, handicaps: Floats, masks: Ints) -> Floats:
    """Residual sums of squares, infinite for dependent columns. y is last in `gram`.

    A further column counts as if its F statistic were divided by its handicap.
    """
    size = len(gram) - 1
    losses, members = np.full((2, len(masks)), np.inf), np.empty(size, np.int64)
    factor, left, pull = np.empty((size, size + 1)), np.empty(size + 1), np.empty(size + 1)
    for m in range(len(masks)):
        count = _members(masks[m], 0, size, members)
        if _eliminate(gram, members, count, factor, left, pull):
            rss, ratio = left[size], 0.0
            for j in range(size):
                if left[j] > _DEPENDENT * gram[j, j]:
                    rest = max(rss * left[j] - pull[j] ** 2, 1e-300)
                    ratio = max(ratio, pull[j] ** 2 / (rest * handicaps[j]))
            losses[0, m], losses[1, m] = rss, rss / (1 + ratio)
    return losses


@kernel
def logistic_losses(
    rows: Floats, y: Floats, ridge: Floats, free: int, masks: Ints, ceilings: Floats
) -> Floats:
    """Deviances plus Σ ridge · coefficient². The best further column has the largest score.

    None is sought for a model whose loss is above the entry of `ceilings` for its size. Each fit
    starts from the last one, which is near by.
    """
    size, n = rows.shape
    losses, members = np.full((2, len(masks)), np.inf), np.empty(size, np.int64)
    factor, left, pull = np.empty((size, size + 1)), np.empty(size + 1), np.empty(size + 1)
    gram, coef, scratch = np.zeros((size + 1, size + 1)), np.zeros(size), np.empty((3, n))
    weights, residual, every = scratch[0], scratch[1], np.arange(size)
    for m in range(len(masks)):
        count = _members(masks[m], free, size, members)
        for further in range(2):
            loss = minimise(rows, y, ridge, members[:count], coef, scratch, _CONVERGED)
            losses[1, m] = min(loss, losses[0, m])
            if further == 1:
                break
            losses[0, m] = loss
            if loss > ceilings[count - free]:
                break
            for j in range(size):
                square = score = 0.0
                for i in range(n):
                    square += weights[i] * rows[j, i] ** 2
                    score += residual[i] * rows[j, i]
                gram[j, j] = square + ridge[j]
                gram[j, size] = gram[size, j] = score
            for a in members[:count]:
                weighted_products(rows, weights, a, every, 0, gram[a])
                gram[a, a] += ridge[a]
                gram[a, size] = gram[size, a] = gram[a, size] - ridge[a] * coef[a]
            _eliminate(gram, members, count, factor, left, pull)
            best = _strongest(gram, left, pull, free)
            if best < 0:
                break
            members[count], coef[best] = best, 0.0
            count += 1
    return losses


@inner
def _members(mask: int, free: int, size: int, members: Ints) -> int:
    count = 0
    for j in range(size):
        if j < free or mask >> (j - free) & 1:
            members[count] = j
            count += 1
    return count


@inner
def _eliminate(
    gram: Floats, members: Ints, count: int, factor: Floats, left: Floats, pull: Floats
) -> bool:
    """One Cholesky step for each member. False if they are dependent.

    `left` gets what they leave of each column's square, and `pull` of its product with y.
    """
    last = len(gram) - 1
    for j in range(last + 1):
        left[j], pull[j] = gram[j, j], gram[last, j]
    for k in range(count):
        a = members[k]
        if left[a] <= _DEPENDENT * gram[a, a]:
            return False
        unit = 1 / np.sqrt(left[a])
        for j in range(last + 1):
            factor[k, j] = gram[a, j] * unit
        for earlier in range(k):
            multiple = factor[earlier, a] * unit
            for j in range(last + 1):
                factor[k, j] -= multiple * factor[earlier, j]
        along = factor[k, last]
        for j in range(last + 1):
            left[j] -= factor[k, j] ** 2
            pull[j] -= factor[k, j] * along
    return True


@inner
def _strongest(gram: Floats, left: Floats, pull: Floats, first: int) -> int:
    best, gain = -1, 0.0
    for j in range(first, len(gram) - 1):
        if left[j] > _DEPENDENT * gram[j, j] and pull[j] ** 2 > gain * left[j]:
            best, gain = j, pull[j] ** 2 / left[j]
    return best
