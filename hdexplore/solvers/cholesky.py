"""An upper triangular factor R of a Hessian R'R, as columns join and leave.

A dependent column joins with a tiny pivot, which sends the next step along the null direction.
"""

import numpy as np

from hdexplore.arrays import Floats, inner
from hdexplore.solvers.lasso_state import SECANTS
from hdexplore.solvers.sums import dot

_PIVOT_FLOOR = 1e-11


@inner
def append(factor: Floats, s: int, block: Floats, start: int, end: int) -> bool:
    """Make member s of a block the factor's next column. Say if its pivot had to be floored."""
    column = block[s - start]
    left, floor = column[s] - dot(column[:s], column[:s]), _PIVOT_FLOOR * column[s] + 1e-30
    for a in range(s):
        factor[a, s] = column[a]
    factor[s, s] = pivot = np.sqrt(max(left, floor))
    for c in range(s + 1 - start, end - start):
        block[c, s] = (block[c, s] - dot(block[c, :s], column[:s])) / pivot
    return bool(left <= floor)


@inner
def delete(factor: Floats, s: int, place: int, pull: Floats) -> None:
    """Remove a column of the factor by Givens rotations, which `pull` follows."""
    for a in range(place):
        row = factor[a, place:s]
        for c in range(len(row) - 1):
            row[c] = row[c + 1]
    for a in range(place, s - 1):
        upper, lower = factor[a, a:s], factor[a + 1, a + 1 : s]
        radius = np.sqrt(upper[1] ** 2 + lower[0] ** 2)
        cos, sin = upper[1] / radius, lower[0] / radius
        for c in range(len(lower)):
            top, bottom = upper[c + 1], lower[c]
            upper[c], lower[c] = cos * top + sin * bottom, cos * bottom - sin * top
        pull[a], pull[a + 1] = cos * pull[a] + sin * pull[a + 1], cos * pull[a + 1] - sin * pull[a]


@inner
def forward(factor: Floats, s: int, vector: Floats) -> None:
    """Replace the first s entries of `vector` by the solution of R'v = vector."""
    for a in range(0, s, 4):
        eliminate(factor, a, s, vector)


@inner
def eliminate(factor: Floats, a: int, s: int, vector: Floats) -> None:
    """The four steps of `forward` from entry a."""
    for d in range(a, min(a + 4, s)):
        value = vector[d]
        for e in range(a, d):
            value -= factor[e, d] * vector[e]
        vector[d] = value / factor[d, d]
    if a + 4 < s:
        v0, v1, v2, v3 = vector[a], vector[a + 1], vector[a + 2], vector[a + 3]
        for c in range(np.uint64(a + 4), np.uint64(s)):
            vector[c] -= (
                v0 * factor[a, c]
                + v1 * factor[a + 1, c]
                + v2 * factor[a + 2, c]
                + v3 * factor[a + 3, c]
            )


@inner
def backward(factor: Floats, s: int, vector: Floats, out: Floats) -> None:
    """Solve R out = vector on the first s entries, four at a time."""
    for end in range(s, 0, -4):
        a0, a1, a2, a3 = end - 1, max(end - 2, 0), max(end - 3, 0), max(end - 4, 0)
        t0 = t1 = t2 = t3 = 0.0
        for c in range(np.uint64(end), np.uint64(s)):
            t0, t1 = t0 + factor[a0, c] * out[c], t1 + factor[a1, c] * out[c]
            t2, t3 = t2 + factor[a2, c] * out[c], t3 + factor[a3, c] * out[c]
        out[a3], out[a2], out[a1], out[a0] = t3, t2, t1, t0
        for a in range(a0, a3 - 1, -1):
            value = vector[a] - out[a]
            for c in range(a + 1, end):
                value -= factor[a, c] * out[c]
            out[a] = value / factor[a, a]


@inner
def correct(secants: Floats, learnt: int, s: int, grown: int, scale: float, pull: Floats) -> None:
    """Correct `pull` by what the last steps have shown of the curvature (L-BFGS; Nocedal 1980).

    In the coordinates in which R'R is the identity, `secants` holds by turns a step and the fall in
    the pull that it caused. The last step, on s members, has its fall completed here, and the next
    one, on `grown` members, is entered. In other directions the step is `scale` times the pull.
    The last two rows are room to work in.
    """
    last, this = 2 * ((learnt - 1) % SECANTS), 2 * (learnt % SECANTS)
    for a in range(s):
        secants[last + 1, a] -= pull[a]
    for a in range(s, grown):
        for k in range(2 * SECANTS):
            secants[k, a] = 0.0
    for a in range(grown):
        secants[this + 1, a] = pull[a]
    count, shares = min(learnt, SECANTS - 1), secants[-2:]
    for turn in range(2 * count):
        age = min(turn, 2 * count - 1 - turn)
        k = 2 * ((learnt - 1 - age) % SECANTS)
        step, fall = secants[k, :s], secants[k + 1, :s]
        if turn < count:
            bend = dot(step, fall)
            shares[0, age] = 1 / bend if bend > 0 else 0.0
            shares[1, age] = shares[0, age] * dot(step, pull)
            by, along = -shares[1, age], fall
        else:
            by, along = shares[1, age] / scale - shares[0, age] * dot(fall, pull), step
        for a in range(s):
            pull[a] += by * along[a]
    for a in range(grown):
        secants[this, a] = pull[a] = scale * pull[a]
