"""Solve Lasso problems exactly on their working sets.

This is an active-set Newton method (Osborne, Presnell and Turlach 2000). Each iteration admits
variables that break the optimality conditions, then moves to the minimum for the present signs,
dropping any coefficient that reaches zero on the way. Unlike coordinate descent it does not slow
down on correlated columns.

The Cholesky factor of the active Hessian is updated, not recomputed. Gradients always come from
the data, so the factor only has to be near the truth: a logistic fit keeps an old one for as long
as it converges quickly, and a dependent column is admitted with a tiny pivot, which sends the
step along the null direction until another column leaves.

These kernels share a file because Numba's cache misses a change to a callee in another one.
"""

from typing import NamedTuple

import numpy as np

from hdexplore.arrays import Floats, Ints, Singles, kernel

_PIVOT_FLOOR = 1e-11
_ROUNDING = 2e-14
_GAUSSIAN_TOLERANCE = 1e-9
_LOGISTIC_TOLERANCE = 2e-7


class Task(NamedTuple):
    """A batch of problems. `weights`, `penalties` and `lambdas` may have one row for all."""

    pool: Floats  # the columns fetched so far, as rows
    slot: Ints  # where each column is in the pool; the unpenalised ones follow the design's p
    unpenalised: int
    logistic: bool
    targets: Floats
    weights: Floats
    penalties: Floats
    lambdas: Floats


class State(NamedTuple):
    """A row per problem. Members are ordered: unpenalised, other active, inactive."""

    members: Ints
    size: Ints
    active: Ints
    coef: Floats
    factor: Floats  # upper triangular R, with R'R = X' diag(curvature) X on the active members
    curvature: Floats
    level: Ints  # the first λ that is not yet confirmed on all columns
    stride: Ints  # how many λ to solve before the next check


class Record(NamedTuple):
    """A row per problem and λ, but `predictor` is for the last λ solved."""

    count: Ints
    members: Ints
    coef: Floats
    train_loss: Floats
    test_loss: Floats
    predictor: Floats


@kernel
def solve_stretches(
    problems: Ints,
    rows: Ints,
    task: Task,
    state: State,
    record: Record,
    directions: Singles,
    lengths: Floats,
) -> bool:
    """Solve each problem's next stretch of λ, and say whether all converged.

    The weighted residuals go to `directions` and `lengths`, from the problem's entry in `rows` on.
    """
    n = task.targets.shape[1]
    residual = np.empty(n)
    for place in range(len(problems)):
        b = problems[place]
        y, weights = task.targets[b], task.weights[b % len(task.weights)]
        members, coef, predictor = state.members[b], state.coef[b], record.predictor[b]
        for step in range(state.stride[b]):
            level = state.level[b] + step
            lam = task.lambdas[b % len(task.lambdas), level]
            if not _solve(b, lam, task, state, predictor, residual):
                return False
            record.count[b, level] = state.active[b]
            for a in range(state.active[b]):
                record.members[b, level, a] = members[a]
                record.coef[b, level, a] = coef[a]
            train, test = _losses(y[: directions.shape[1]], predictor, weights, task.logistic)
            record.train_loss[b, level], record.test_loss[b, level] = train, test
            row = rows[place] + step
            lengths[row] = max(np.sqrt(_dot(residual, residual)), 1e-300)
            for i in range(directions.shape[1]):
                directions[row, i] = residual[i] / lengths[row]
    return True


@kernel
def _solve(
    b: int, lam: float, task: Task, state: State, predictor: Floats, residual: Floats
) -> bool:
    """Minimise problem b at `lam` on its working set, starting from its state."""
    pool, slot, free, logistic = task.pool, task.slot, task.unpenalised, task.logistic
    y, weights = task.targets[b], task.weights[b % len(task.weights)]
    penalties = task.penalties[b % len(task.penalties)]
    members, coef, factor = state.members[b], state.coef[b], state.factor[b]
    curvature, m, s, n = state.curvature[b], state.size[b], state.active[b], len(y)
    space = np.empty((7, m))
    gradient, excess, sign, pull = space[0], space[1], space[2], space[3]
    column, step, kept_coef = space[4], space[5], space[6]
    kept_members, scratch = np.empty(m, np.int64), np.empty(n)
    tolerance = lam * (_LOGISTIC_TOLERANCE if logistic else _GAUSSIAN_TOLERANCE)
    spread = 0.0
    for i in range(n):
        spread += weights[i] * y[i] ** 2
    stale = s == 0
    s = kept_active = max(s, free)
    kept_objective, last_worst, damping = np.inf, np.inf, 0.0

    for _ in range(1000 + 50 * m):
        _combine(pool, slot, members, s, coef, predictor)
        if logistic:
            objective = _logistic_residual(y, predictor, weights, residual)
            for a in range(free, s):
                objective += lam * penalties[members[a]] * abs(coef[a])
            if objective > kept_objective * (1 + 1e-12) and damping < 1:
                # Overshot: go back, and lean towards the curvature 1/4, which cannot overshoot.
                for a in range(m):
                    members[a], coef[a] = kept_members[a], kept_coef[a]
                s, stale, damping = kept_active, True, min(1.0, max(1e-4, 10 * damping))
                continue
            for a in range(m):
                kept_members[a], kept_coef[a] = members[a], coef[a]
            kept_active, kept_objective = s, objective
        else:
            for i in range(n):
                residual[i] = weights[i] * (y[i] - predictor[i])
        _dots(pool, slot, members, m, residual, gradient)

        magnitude = np.sqrt(spread)
        for a in range(s):
            magnitude += abs(coef[a])
        noise = _ROUNDING * magnitude
        worst, entering = 0.0, False
        for a in range(s):
            penalty = 0.0 if a < free else penalties[members[a]]
            sign[a] = 0.0 if lam * penalty == 0 else 1.0 if coef[a] >= 0 else -1.0
            pull[a] = gradient[a] - lam * penalty * sign[a]
            worst = max(worst, abs(pull[a]) - tolerance * (1.0 if a < free else penalty) - noise)
        for a in range(s, m):
            excess[a] = abs(gradient[a]) - (lam + tolerance) * penalties[members[a]] - noise
            entering |= excess[a] > 0

        if stale or worst > 0.3 * last_worst:
            for i in range(n):
                mean = 1 / (1 + np.exp(-predictor[i])) if logistic else 0.0
                bend = max(mean * (1 - mean), damping / 4, 1e-12) if logistic else 1.0
                curvature[i] = weights[i] * bend
            for a in range(s):
                pivot = _project(pool, slot, members, a, a, curvature, factor, scratch, column)
                _append(factor, a, column, abs(pivot))
            damping = damping if stale else damping / 10
            stale = False
        if worst <= 0 and not entering:
            state.active[b] = s
            return True

        _forward(factor, s, pull)
        before = s
        for _attempt in range(2 + s // 6):
            best = -1
            for a in range(s, m):
                if excess[a] > 0 and (best < 0 or excess[a] > excess[best]):
                    best = a
            if best < 0 or s == len(factor):
                break
            excess[best] = 0.0
            pivot = _project(pool, slot, members, s, best, curvature, factor, scratch, column)
            # Its gradient once the step that is already pending has been taken.
            ahead = gradient[best] - _dot(column[:s], pull[:s])
            bound = lam * penalties[members[best]]
            alone = s == before and worst <= 0
            if abs(ahead) <= bound or (pivot < 0 and not alone):
                if not alone:
                    continue
                # Only rounding says that it need not enter, so let the active set settle first.
                break
            members[s], members[best] = members[best], members[s]
            gradient[best], excess[best] = gradient[s], excess[s]
            sign[s] = 0.0 if bound == 0 else 1.0 if ahead > 0 else -1.0
            pull[s] = (ahead - bound * sign[s]) / abs(pivot)
            _append(factor, s, column, abs(pivot))
            s += 1
            if pivot < 0:
                break
        grown = s
        s = _step(factor, s, pull, sign, members, coef, step)
        last_worst = worst if s == grown == before and worst > 0 else np.inf
    return False


@kernel
def _step(
    factor: Floats, s: int, pull: Floats, sign: Floats, members: Ints, coef: Floats, step: Floats
) -> int:
    """Take the Newton step R⁻¹ pull, dropping each coefficient that reaches zero. Return s."""
    while True:
        for a in range(s - 1, -1, -1):
            step[a] = (pull[a] - _dot(factor[a, a + 1 : s], step[a + 1 : s])) / factor[a, a]
        share, blocker = 1.0, -1
        for a in range(s):
            if sign[a] * (coef[a] + share * step[a]) < 0:
                share, blocker = max(-coef[a] / step[a], 0.0), a
        for a in range(s):
            coef[a] += share * step[a]
            pull[a] *= 1 - share
        if blocker < 0:
            return s
        _delete(factor, s, blocker, pull)
        s -= 1
        dropped = members[blocker]
        for a in range(blocker, s):
            members[a], coef[a], sign[a] = members[a + 1], coef[a + 1], sign[a + 1]
        members[s], coef[s] = dropped, 0.0


@kernel
def _project(
    pool: Floats,
    slot: Ints,
    members: Ints,
    s: int,
    place: int,
    curvature: Floats,
    factor: Floats,
    scratch: Floats,
    column: Floats,
) -> float:
    """Find the column that a member would add to the factor, and return its pivot.

    The pivot is floored, and then negative, if the first s members reproduce this one.
    """
    x = pool[slot[members[place]]]
    for i in range(len(x)):
        scratch[i] = curvature[i] * x[i]
    _dots(pool, slot, members, s, scratch, column)
    _forward(factor, s, column)
    whole = _dot(scratch, x)
    left, floor = whole - _dot(column[:s], column[:s]), _PIVOT_FLOOR * whole + 1e-30
    return float(np.sqrt(left) if left > floor else -np.sqrt(floor))


@kernel
def _append(factor: Floats, s: int, column: Floats, pivot: float) -> None:
    for a in range(s):
        factor[a, s] = column[a]
    factor[s, s] = pivot


@kernel
def _delete(factor: Floats, s: int, place: int, pull: Floats) -> None:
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


@kernel
def _forward(factor: Floats, s: int, vector: Floats) -> None:
    """Replace the first s entries of `vector` by the solution of R'v = vector."""
    for a in range(s):
        value = vector[a] = vector[a] / factor[a, a]
        row, rest = factor[a, a + 1 : s], vector[a + 1 : s]
        for c in range(len(row)):
            rest[c] -= value * row[c]


@kernel
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _dots(pool: Floats, slot: Ints, members: Ints, count: int, vector: Floats, out: Floats) -> None:
    """Multiply the first members by `vector`, four at a time so that they share its loads."""
    for a in range(0, count - 3, 4):
        x0, x1 = pool[slot[members[a]]], pool[slot[members[a + 1]]]
        x2, x3 = pool[slot[members[a + 2]]], pool[slot[members[a + 3]]]
        t0 = t1 = t2 = t3 = 0.0
        for i in range(len(vector)):
            t0 += x0[i] * vector[i]
            t1 += x1[i] * vector[i]
            t2 += x2[i] * vector[i]
            t3 += x3[i] * vector[i]
        out[a], out[a + 1], out[a + 2], out[a + 3] = t0, t1, t2, t3
    for a in range(count - count % 4, count):
        out[a] = _dot(pool[slot[members[a]]], vector)


@kernel
def _combine(pool: Floats, slot: Ints, members: Ints, s: int, coef: Floats, out: Floats) -> None:
    """Sum the active members times their coefficients, four at a time."""
    for i in range(len(out)):
        out[i] = 0.0
    for a in range(0, s - 3, 4):
        x0, x1 = pool[slot[members[a]]], pool[slot[members[a + 1]]]
        x2, x3 = pool[slot[members[a + 2]]], pool[slot[members[a + 3]]]
        c0, c1, c2, c3 = coef[a], coef[a + 1], coef[a + 2], coef[a + 3]
        for i in range(len(out)):
            out[i] += c0 * x0[i] + c1 * x1[i] + c2 * x2[i] + c3 * x3[i]
    for a in range(s - s % 4, s):
        x, c = pool[slot[members[a]]], coef[a]
        for i in range(len(out)):
            out[i] += c * x[i]


@kernel
def _logistic_residual(y: Floats, predictor: Floats, weights: Floats, residual: Floats) -> float:
    """Set the weighted residual, and return the weighted negative log likelihood."""
    total = 0.0
    for i in range(len(y)):
        side = 2 * y[i] - 1
        margin = side * predictor[i]
        odds = np.exp(-abs(margin))
        residual[i] = weights[i] * side * (odds if margin > 0 else 1.0) / (1 + odds)
        total += weights[i] * (np.log1p(odds) + max(-margin, 0.0))
    return total


@kernel
def _losses(y: Floats, predictor: Floats, weights: Floats, logistic: bool) -> tuple[float, float]:
    """The weighted mean deviance, and the summed deviance of the rows of weight zero."""
    train = test = 0.0
    for i in range(len(y)):
        if logistic:
            margin = (2 * y[i] - 1) * predictor[i]
            loss = 2 * (np.log1p(np.exp(-abs(margin))) + max(-margin, 0.0))
        else:
            loss = (y[i] - predictor[i]) ** 2
        train += weights[i] * loss
        test += loss if weights[i] == 0 else 0.0
    return train, test
