"""Best-subset regression by local search, on a small Gram matrix (Goodnight 1979)."""

import numpy as np

from hdexplore.arrays import Flags, Floats, kernel

_DEPENDENT = 1e-7


@kernel
def best_subset(gram: Floats, forced: int, chosen: Flags, gains: Floats) -> Floats:
    """Add, drop and swap columns until no single move helps, and update `chosen` in place.

    `gram` holds the inner products of the columns and, last, of the response. Its first `forced`
    columns always stay. A model of s + 1 other columns is preferred to one of s if it divides the
    residual sum of squares by more than `gains[s]`, and none is larger than `len(gains)`.

    Returns for each column the factor by which its presence divides that sum.
    """
    swept, y = gram.copy(), len(chosen)
    inside = np.zeros(y, np.bool_)
    size = 0
    for k in range(y):
        if (k < forced or (chosen[k] and size < len(gains))) and _is_free(swept, gram, k):
            _sweep(swept, k, inside)
            size += k >= forced
    floor = 1e-14 * gram[y, y]
    for _ in range(10 * y):
        rss = max(swept[y, y], floor)
        weakest, loss = -1, np.inf
        for k in range(forced, y):
            if inside[k] and -(swept[k, y] ** 2) / swept[k, k] < loss:
                weakest, loss = k, -(swept[k, y] ** 2) / swept[k, k]
        if weakest >= 0 and rss + loss < rss * gains[size - 1]:
            _sweep(swept, weakest, inside)
            size -= 1
            continue
        best, entering, leaving = rss * (1 - 1e-9), -1, -1
        for j in range(forced, y):
            if inside[j]:
                continue
            if size < len(gains) and _is_free(swept, gram, j):
                value = max(rss - swept[j, y] ** 2 / swept[j, j], floor) * gains[size]
                if value < best:
                    best, entering, leaving = value, j, -1
            for k in range(forced, y):
                if inside[k]:
                    ratio = swept[j, k] / swept[k, k]
                    left = swept[j, j] - ratio * swept[j, k]
                    if left > _DEPENDENT * gram[j, j]:
                        value = rss - swept[k, y] ** 2 / swept[k, k]
                        value = max(value - (swept[j, y] - ratio * swept[k, y]) ** 2 / left, floor)
                        if value < best:
                            best, entering, leaving = value, j, k
        if entering < 0:
            break
        if leaving >= 0:
            _sweep(swept, leaving, inside)
        _sweep(swept, entering, inside)
        size += leaving < 0

    rss, worth = max(swept[y, y], floor), np.ones(y)
    for k in range(y):
        chosen[k] = inside[k]
        if inside[k]:
            worth[k] = 1 - swept[k, y] ** 2 / swept[k, k] / rss
        elif _is_free(swept, gram, k):
            worth[k] = rss / max(rss - swept[k, y] ** 2 / swept[k, k], floor)
    return worth


@kernel
def _is_free(swept: Floats, gram: Floats, k: int) -> bool:
    """Whether the columns in the model leave anything of column k."""
    return bool(swept[k, k] > _DEPENDENT * gram[k, k])


@kernel
def _sweep(matrix: Floats, k: int, inside: Flags) -> None:
    """Move column k into or out of the model."""
    pivot, row = matrix[k, k], matrix[k].copy()
    for i in range(len(row)):
        multiple = row[i] / pivot
        for j in range(len(row)):
            matrix[i, j] -= multiple * row[j]
    for i in range(len(row)):
        matrix[i, k] = matrix[k, i] = (-row[i] if inside[k] else row[i]) / pivot
    matrix[k, k] = -1 / pivot
    inside[k] = not inside[k]
