"""Fit every one of many small models on the same few columns. A model is a bit mask.

Both kernels give each model's loss, and the loss once the best further column has been added. Bit b
stands for the column `free + b`, as the first `free` columns are in every model.
"""

import numpy as np

from hdexplore.arrays import Floats, Ints, kernel

_DEPENDENT = 1e-10
_CONVERGED = 1e-3
_MOST_STEPS = 100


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
def logistic_losses(rows: Floats, y: Floats, ridge: Floats, free: int, masks: Ints) -> Floats:
    """Deviances plus Σ ridge · coefficient². The best further column has the largest score."""
    size, n = rows.shape
    losses, members = np.full((2, len(masks)), np.inf), np.empty(size, np.int64)
    factor, left, pull = np.empty((size, size + 1)), np.empty(size + 1), np.empty(size + 1)
    gram, coef, scratch = np.zeros((size + 1, size + 1)), np.zeros(size), np.empty((3, n))
    weights, residual, weighted = scratch[0], scratch[1], scratch[2]
    for m in range(len(masks)):
        count = _members(masks[m], free, size, members)
        for further in range(2):
            loss = _newton(rows, y, ridge, members[:count], coef, scratch)
            losses[further:, m] = min(loss, losses[0, m])
            if further == 1:
                break
            for j in range(size):
                square = score = 0.0
                for i in range(n):
                    square += weights[i] * rows[j, i] ** 2
                    score += residual[i] * rows[j, i]
                gram[j, j] = square + ridge[j]
                gram[j, size] = gram[size, j] = score
            for a in members[:count]:
                gram[a, size] = gram[size, a] = gram[a, size] - ridge[a] * coef[a]
                for i in range(n):
                    weighted[i] = weights[i] * rows[a, i]
                for j in range(size):
                    if j != a:
                        gram[a, j] = _dot(weighted, rows[j])
            _eliminate(gram, members, count, factor, left, pull)
            best = _strongest(gram, left, pull, free)
            if best < 0:
                break
            members[count], coef[best] = best, 0.0
            count += 1
    return losses


@kernel
def _members(mask: int, free: int, size: int, members: Ints) -> int:
    count = 0
    for j in range(size):
        if j < free or mask >> (j - free) & 1:
            members[count] = j
            count += 1
    return count


@kernel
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


@kernel
def _strongest(gram: Floats, left: Floats, pull: Floats, first: int) -> int:
    best, gain = -1, 0.0
    for j in range(first, len(gram) - 1):
        if left[j] > _DEPENDENT * gram[j, j] and pull[j] ** 2 > gain * left[j]:
            best, gain = j, pull[j] ** 2 / left[j]
    return best


@kernel
def _newton(
    rows: Floats, y: Floats, ridge: Floats, members: Ints, coef: Floats, scratch: Floats
) -> float:
    """Minimise from `coef`, which the last model left near by, and halve any step that fails."""
    count, n = len(members), len(y)
    weights, residual, spare = scratch[0], scratch[1], scratch[2]
    system, step, last = np.empty((count, count + 1)), np.zeros(count), np.inf
    for _ in range(_MOST_STEPS):
        loss, spare[:] = 0.0, 0.0
        for a in members:
            loss += ridge[a] * coef[a] ** 2
            for i in range(n):
                spare[i] += coef[a] * rows[a, i]
        likelihood = 1.0
        for i in range(n):
            odds = np.exp(min(max(spare[i], -30.0), 30.0))
            chance = 1 / (1 + odds)
            weights[i], residual[i] = odds * chance**2, y[i] - 1 + chance
            likelihood *= odds * chance if y[i] else chance
            if likelihood < 1e-250:  # One logarithm serves hundreds of samples.
                loss, likelihood = loss - 2 * np.log(likelihood), 1.0
        loss -= 2 * np.log(likelihood)
        if loss > last:
            for k in range(count):
                step[k] /= 2
                coef[members[k]] -= step[k]
            continue
        last = loss
        for k in range(count):
            a = members[k]
            for i in range(n):
                spare[i] = weights[i] * rows[a, i]
            for other in range(k, count):
                system[k, other] = _dot(spare, rows[members[other]])
            system[k, k] += ridge[a]
            system[k, count] = _dot(residual, rows[a]) - ridge[a] * coef[a]
        decrement = 0.0
        for k in range(count):
            decrement += system[k, count] ** 2 / system[k, k]
            for other in range(k + 1, count):
                for j in range(other, count + 1):
                    system[other, j] -= system[k, other] / system[k, k] * system[k, j]
        if decrement < _CONVERGED:
            return float(loss - decrement)
        for k in range(count - 1, -1, -1):
            step[k] = system[k, count]
            for j in range(k + 1, count):
                step[k] -= system[k, j] * step[j]
            step[k] /= system[k, k]
            coef[members[k]] += step[k]
    return last


@kernel
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for i in range(len(one)):
        total += one[i] * other[i]
    return total
