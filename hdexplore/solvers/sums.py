"""Sums over the samples, for other kernels and for callers that take them by the thousand."""

from hdexplore.arrays import Floats, Ints, inner, kernel


@kernel
def add_by_label(rows: Floats, labels: Ints, sums: Floats) -> None:
    for k in range(len(rows)):
        for i in range(len(labels)):
            sums[k, labels[i]] += rows[k, i]


@inner
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@inner
def dots(pool: Floats, rows: Ints, count: int, vector: Floats, out: Floats) -> None:
    """Multiply the first `rows` by `vector`, four at a time so that they share its loads.

    It runs against the order of `combine`, so that each starts on what the other left in the cache.
    """
    for a in range(count - count % 4, count):
        out[a] = dot(pool[rows[a]], vector)
    for a in range(count - count % 4 - 4, -1, -4):
        x0, x1 = pool[rows[a]], pool[rows[a + 1]]
        x2, x3 = pool[rows[a + 2]], pool[rows[a + 3]]
        t0 = t1 = t2 = t3 = 0.0
        for i in range(len(vector)):
            t0 += x0[i] * vector[i]
            t1 += x1[i] * vector[i]
            t2 += x2[i] * vector[i]
            t3 += x3[i] * vector[i]
        out[a], out[a + 1], out[a + 2], out[a + 3] = t0, t1, t2, t3


@inner
def combine(pool: Floats, rows: Ints, s: int, coef: Floats, out: Floats) -> None:
    """Sum the first s `rows` times their coefficients, four at a time."""
    for i in range(len(out)):
        out[i] = 0.0
    for a in range(0, s - 3, 4):
        x0, x1 = pool[rows[a]], pool[rows[a + 1]]
        x2, x3 = pool[rows[a + 2]], pool[rows[a + 3]]
        c0, c1, c2, c3 = coef[a], coef[a + 1], coef[a + 2], coef[a + 3]
        for i in range(len(out)):
            out[i] += c0 * x0[i] + c1 * x1[i] + c2 * x2[i] + c3 * x3[i]
    for a in range(s - s % 4, s):
        x, c = pool[rows[a]], coef[a]
        for i in range(len(out)):
            out[i] += c * x[i]
