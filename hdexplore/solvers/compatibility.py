"""The compatibility constant, as one convex programme for each pattern of signs.

Each minimises ‖Xb‖² over a simplex on the support and an ℓ₁ ball off it. It is solved on a growing
working set by non-negative least squares. Any feasible b bounds the minimum from above, and its
Frank-Wolfe gap from below, so patterns that cannot hold the least value are dropped early.
"""

import numpy as np
from scipy.optimize import nnls

from hdexplore import work
from hdexplore.arrays import Floats, Ints

RADIUS = 3.0
_STIFFNESS = 1e3  # the weight of the two rows that hold the sums in place
_ROUNDS = 40
_ADDED = 12
_FINALISTS = 3
_TOLERANCE = 1e-6
_JITTER = 1e-10
_PIVOTS = 12


def compatibility_bounds(
    inside: Floats, outside: Floats, signs: Floats, *, race: bool = False
) -> tuple[float, float]:
    """Bounds on the least s‖Xb‖² over the rows of `signs`. The columns of X are given as rows.

    With `race` the worse third of the patterns is dropped in each round, which saves most of the
    work at the expense of the lower bound.
    """
    s, count = len(inside), len(signs)
    if s + len(outside) < inside.shape[1]:  # Only inner products matter, so fewer rows will do.
        triangle = np.linalg.qr(np.vstack([inside, outside]).T, mode="r")
        inside, outside = np.split(np.asarray(triangle).T, [s])
    corners = RADIUS * np.vstack([np.zeros(inside.shape[1]), outside, -outside])
    sets = [np.zeros(1, np.int64)] * count
    lower, upper, pending = np.zeros(count), np.inf, np.arange(count)
    for step in range(_ROUNDS):
        with work.stage(None, 1 - 0.8**step, 1 - 0.8 ** (step + 1)):
            found = work.parallel_map(
                lambda k: _nearest(inside * signs[k, :, None], corners, sets[k]), pending.tolist()
            )
        points = np.array([point for point, _ in found])
        values, pulls = np.square(points).sum(axis=1), points @ corners.T
        least = (points @ inside.T * signs[pending]).min(axis=1) + pulls.min(axis=1)
        lower[pending] = np.maximum(lower[pending], 2 * least - values)
        upper = min(upper, float(values.min()))
        added = np.argpartition(pulls, min(_ADDED, len(corners) - 1), axis=1)[:, :_ADDED]
        for k, (_, used), more in zip(pending, found, added, strict=True):
            sets[k] = np.union1d(used, more)
        is_open = s * (upper - lower[pending]) > _TOLERANCE
        if race:
            is_open[np.argsort(values, kind="stable")[max(2 * len(values) // 3, _FINALISTS) :]] = 0
        pending = pending[is_open]
        if len(pending) == 0:
            break
    return s * min(float(lower.min()), upper), s * upper


def _nearest(simplex: Floats, corners: Floats, working: Ints) -> tuple[Floats, Ints]:
    """The point of two summed convex hulls that is nearest to 0, and the corners that it uses."""
    rows = np.vstack([simplex, corners[working]])
    first = np.arange(len(rows)) < len(simplex)
    gram, sums = rows @ rows.T + _JITTER * np.eye(len(rows)), np.array([first, ~first], np.float64)
    weights = _by_pivoting(gram, sums) if len(rows) < rows.shape[1] else None
    if weights is None:
        matrix = np.vstack([np.linalg.cholesky(gram, upper=True), _STIFFNESS * sums])
        target = np.repeat([0, _STIFFNESS], [len(rows), 2])
        weights = nnls(matrix, target, maxiter=50 * len(rows))[0]
    weights /= sums @ weights @ sums
    return weights @ rows, working[weights[~first] > 0]


def _by_pivoting(gram: Floats, sums: Floats) -> Floats | None:
    """The w ≥ 0 with both `sums` 1 that minimises w'Gw, or None if it is not soon found.

    Block pivoting (Júdice and Pires 1994) may cycle. But most weights of a working set are
    positive, so it usually takes a few steps where `nnls` takes one for each.
    """
    used = np.ones(len(gram), np.bool_)
    for _ in range(_PIVOTS):
        solved, weights = np.linalg.solve(gram[used][:, used], sums.T[used]), np.zeros(len(gram))
        multipliers = np.linalg.solve(sums[:, used] @ solved, np.ones(2))
        weights[used] = solved @ multipliers
        wrong = np.where(used, weights < 0, gram @ weights < multipliers @ sums - _JITTER)
        if not wrong.any():
            return weights
        used ^= wrong
    return None
