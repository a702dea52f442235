"""Solve Lasso problems exactly on their working sets.

This is an active-set Newton method (Osborne, Presnell and Turlach 2000). Each iteration admits
variables that break the optimality conditions, then moves to the minimum for the present signs,
dropping any coefficient that reaches zero on the way. Unlike coordinate descent it does not slow
down on correlated columns.

The Cholesky factor of the active Hessian is updated, not recomputed. Convergence is judged from
the data, so the factor only has to be near the truth: a likelihood fit keeps an old one for as
long as it converges quickly, and a dependent column is admitted with a tiny pivot, which sends the
step along the null direction until another column leaves.

These kernels share a file because Numba's cache misses a change to a callee in another one.
So after a change to `cox`, save this file too.
"""

import math

import numpy as np

from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.solvers.cox import couple, evaluate_hazards
from hdexplore.solvers.lasso_state import Fit, Hazards, Hessian, Record, State, Task, WorkingSet

_PIVOT_FLOOR = 1e-11
_ROUNDING = 2e-15
_GAUSSIAN_TOLERANCE = 1e-9
_LIKELIHOOD_TOLERANCE = 5e-7
_SLOW = 0.2  # An iteration that leaves more of the error than this calls for a fresh factor.
_BLOCK = 16  # columns that join the factor in one pass over the active ones
_EXP_WHOLE = np.exp(-np.arange(701.0))
_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(14, -1, -1)])
_ATANH_SERIES = 2 / np.arange(31, 0, -2)

_Four = tuple[float, float, float, float]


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
    n, width, room = directions.shape[1], task.targets.shape[1], state.members.shape[1]
    samples, numbers, slots = np.zeros((3, width)), np.zeros((5, room)), np.empty(room, np.int64)
    scaled, block = np.zeros((_BLOCK, width)), np.zeros((_BLOCK, room + 4))
    bound, gradient, excess, sign, pull = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]
    risks, cox = np.zeros(state.risks.shape[1:]), len(task.sets.order) > 0
    for place in range(len(problems)):
        b = problems[place]
        members, coef = state.members[b, : state.size[b]], state.coef[b]
        weights = task.weights[b % len(task.weights)]
        penalties = task.penalties[b % len(task.penalties)]
        fit = Fit(record.predictor[b], samples[0], samples[1], samples[2])
        working = WorkingSet(members, slots, bound, gradient, excess, coef, sign, pull)
        hessian = Hessian(task.pool, state.curvature[b], state.factor[b], scaled, block)
        hazards = Hazards(
            task.sets, task.ties[b % len(task.weights)], weights, risks, state.risks[b]
        )
        for step in range(state.stride[b]):
            level = state.level[b] + step
            lam = task.lambdas[b % len(task.lambdas), level]
            for a in range(len(members)):
                slots[a] = task.slot[members[a]]
                bound[a] = 0.0 if a < task.unpenalised else lam * penalties[members[a]]
            s = _solve(
                task.targets[b], weights, task.logistic, task.unpenalised, lam,
                state.active[b], step > 0, fit, working, hessian, hazards,
            )  # fmt: skip
            if s == 0:
                return False
            record.active[b, level] = state.active[b] = s
            for a in range(s):
                record.members[b, level, a], record.coef[b, level, a] = members[a], coef[a]
            row, held_out = rows[place] + step, 0.0
            lengths[row] = length = max(np.sqrt(_dot(fit.residual, fit.residual)), 1e-300)
            for i in range(n):
                directions[row, i] = fit.residual[i] / length
                held_out += fit.deviance[i] if weights[i] == 0 else 0.0
            record.train_loss[b, level] = _dot(weights, fit.deviance)
            if cox:
                held_out = _added_deviance(
                    task, weights, fit.predictor, record.train_loss[b, level]
                )
            record.test_loss[b, level] = held_out
    return True


@kernel
def _added_deviance(task: Task, weights: Floats, predictor: Floats, training: float) -> float:
    """What the held-out samples add to Cox's deviance (Verweij and van Houwelingen 1993)."""
    n, count, total = len(task.sets.order), 0, 0.0
    for i in range(n):
        count += weights[i] > 0
    if count == n:
        return 0.0
    risks, expected, deviance = np.empty((2, n)), np.empty(n), np.zeros(n)
    evaluate_hazards(task.sets, task.ties[-1], np.ones(n), predictor, risks, expected, deviance)
    for i in range(n):
        total += deviance[i]
    return total - count * training


@kernel
def _solve(
    y: Floats, weights: Floats, logistic: bool, free: int, lam: float,
    s: int, known: bool, fit: Fit, working: WorkingSet, hessian: Hessian, hazards: Hazards,
) -> int:  # fmt: skip
    """Minimise from s active members, whose fit may be `known`. Return s, or 0 on failure."""
    members, rows, bound, gradient, _, coef, sign, pull = working
    curved = logistic or len(hazards.sets.order) > 0
    m, tolerance = len(members), _LIKELIHOOD_TOLERANCE if curved else _GAUSSIAN_TOLERANCE
    # A sample's curvature is at most 1/4 in a logistic fit, and below n in Cox's.
    most_damping = 1.0 if logistic else 4.0 * len(y)
    # Cox's gradient has the rounding error of its running sums.
    rounding = _ROUNDING * (1 + np.sqrt(len(hazards.sets.order)))
    kept_numbers, kept_values = np.empty((m, 2), np.int64), np.empty((m, 2))
    stale = s == 0
    s = kept_s = max(s, free)
    kept_objective = kept_size = last_worst = np.inf
    drift, damping, spread = 0.0 if known else np.inf, 0.0, 0.0
    for i in range(len(y)):
        spread += weights[i] * y[i] ** 2

    for iteration in range(1000 + 50 * m):
        if not known:
            _combine(hessian.pool, rows, s, coef, fit.predictor)
            drift += _evaluate(y, weights, logistic, fit, hazards)
        size, objective = np.sqrt(spread), _dot(weights, fit.deviance) / 2
        for a in range(s):
            size, objective = size + abs(coef[a]), objective + bound[a] * abs(coef[a])
        if curved:
            overshot = objective > kept_objective * (1 + 1e-12) or size > 2 * kept_size + 20
            if overshot and damping < most_damping:
                # Go back, and lean towards the largest curvature, which cannot overshoot.
                for a in range(m):
                    members[a], rows[a] = kept_numbers[a, 0], kept_numbers[a, 1]
                    coef[a], bound[a] = kept_values[a, 0], kept_values[a, 1]
                s, stale, drift = kept_s, True, np.inf
                damping = min(most_damping, max(1e-4, 10 * damping))
                continue
            for a in range(m):
                kept_numbers[a, 0], kept_numbers[a, 1] = members[a], rows[a]
                kept_values[a, 0], kept_values[a, 1] = coef[a], bound[a]
            kept_s, kept_objective, kept_size = s, objective, size

        noise, worst = rounding * size, 0.0
        # A new λ first moves the active set, after which far fewer others ask to enter.
        asking = not known and _ask(hessian.pool, s, working, fit.residual, drift, tolerance, noise)
        # A Gaussian step lands on the minimum. While others still ask, that is seldom checked.
        landed = asking and not curved and iteration % 4 > 0 and last_worst == np.inf
        if not (known or landed):
            _dots(hessian.pool, rows, s, fit.residual, gradient)
        for a in range(s):
            sign[a] = 0.0 if bound[a] == 0 else 1.0 if coef[a] >= 0 else -1.0
            pull[a] = 0.0 if landed else gradient[a] - bound[a] * sign[a]
            worst = max(worst, abs(pull[a]) - tolerance * (lam if a < free else bound[a]) - noise)
        if worst == 0 and not (asking or known or stale):
            return s

        if stale or worst > _SLOW * last_worst:
            for i in range(len(y)):
                hessian.curvature[i] = weights[i] * max(fit.variance[i], damping / 4)
            for i in range(hazards.risks.shape[1]):
                hazards.factored[0, i] = hazards.risks[0, i]
                hazards.factored[1, i] = hazards.risks[1, i]
            _factorise(hessian, hazards, rows, s)
            stale, damping = False, damping if stale else damping / 10
        if not landed:
            _forward(hessian.factor, s, pull)
        grown = _admit(hessian, hazards, s, working, worst == 0 and not landed) if asking else s
        if logistic:
            # Much of an old factor's error is that the curvature has changed everywhere alike.
            then = now = 0.0
            for i in range(len(y)):
                then += hessian.curvature[i]
                now += weights[i] * max(fit.variance[i], damping / 4)
            for a in range(grown):
                pull[a] *= min(max(then / now, 0.5), 2.0)
        left = _step(hessian.factor, grown, working)
        last_worst = worst if s == grown == left and worst > 0 and not known else np.inf
        s, known, drift = left, False, 0.0
    return 0


@kernel
def _ask(
    pool: Floats, s: int, working: WorkingSet, residual: Floats,
    drift: float, tolerance: float, noise: float,
) -> bool:  # fmt: skip
    """Say whether an inactive member asks to enter. No gradient has moved more than `drift`."""
    members, rows, bound, gradient, excess, _, _, exact = working
    near, count, asking = np.empty((2, len(members)), np.int64), 0, False
    for a in range(s, len(members)):
        gradient[a], excess[a] = abs(gradient[a]) + drift, 0.0
        near[0, count], near[1, count] = a, rows[a]
        count += gradient[a] > bound[a]
    _dots(pool, near[1], count, residual, exact)
    for k in range(count):
        a = near[0, k]
        gradient[a], excess[a] = exact[k], abs(exact[k]) - (1 + tolerance) * bound[a] - noise
        asking |= excess[a] > 0
    return asking


@kernel
def _admit(hessian: Hessian, hazards: Hazards, s: int, working: WorkingSet, settled: bool) -> int:
    """Try the members that ask most, and admit those that still ask after the pending step.

    One that the active members reproduce has to wait until they are `settled`, and comes alone.
    """
    members, rows, bound, gradient, excess, _, sign, pull = working
    block, m, attempts = hessian.block, len(members), (s // 20 + 1) * 4
    while attempts > 0 and s < m:
        start = end = s
        while end < min(start + min(attempts, _BLOCK), m):
            best = end
            for a in range(end + 1, m):
                best = a if excess[a] > excess[best] else best
            if excess[best] <= 0:
                attempts = 0
                break
            _swap(working, end, best)
            excess[best], excess[end] = excess[end], 0.0
            end += 1
        attempts -= end - start
        _project(hessian, hazards, rows, start, end)
        # Until a member is admitted, its pull is its gradient after the pending step.
        for a in range(start, end):
            pull[a] = gradient[a] - _dot(block[a - start, :s], pull[:s])
        while s < min(end, len(hessian.factor)):
            best, most = -1, 0.0
            for a in range(s, end):
                # One that entered against its present gradient could undo the step, and so cycle.
                ahead = pull[a] * np.sign(gradient[a]) - bound[a]
                if ahead > most:
                    best, most = a, ahead
            if best < 0:
                break
            _swap(working, s, best)
            one, other = block[s - start], block[best - start]
            for a in range(end):
                one[a], other[a] = other[a], one[a]
            for c in range(end - start):
                block[c, s], block[c, best] = block[c, best], block[c, s]
            dependent = _append(hessian.factor, s, block, start, end)
            if dependent and not settled:
                break
            sign[s] = 0.0 if bound[s] == 0 else np.sign(gradient[s])
            pull[s] = (pull[s] - bound[s] * sign[s]) / hessian.factor[s, s]
            for a in range(s + 1, end):
                pull[a] -= block[a - start, s] * pull[s]
            s, settled = s + 1, False
            if dependent:
                return s
    return s


@kernel
def _swap(working: WorkingSet, a: int, b: int) -> None:
    members, rows, bound, gradient, _, _, _, pull = working
    members[a], members[b], rows[a], rows[b] = members[b], members[a], rows[b], rows[a]
    bound[a], bound[b], pull[a], pull[b] = bound[b], bound[a], pull[b], pull[a]
    gradient[a], gradient[b] = gradient[b], gradient[a]


@kernel
def _step(factor: Floats, s: int, working: WorkingSet) -> int:
    """Take the Newton step R⁻¹ pull, dropping each coefficient that reaches zero. Return s."""
    members, rows, bound, gradient, step, coef, sign, pull = working
    while True:
        _backward(factor, s, pull, step)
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
        dropped = members[blocker], rows[blocker], bound[blocker]
        for a in range(blocker, s):
            members[a], rows[a], bound[a] = members[a + 1], rows[a + 1], bound[a + 1]
            coef[a], sign[a] = coef[a + 1], sign[a + 1]
        members[s], rows[s], bound[s] = dropped
        coef[s], gradient[s] = 0.0, np.inf


@kernel
def _factorise(hessian: Hessian, hazards: Hazards, rows: Ints, s: int) -> None:
    for start in range(0, s, _BLOCK):
        end = min(start + _BLOCK, s)
        _project(hessian, hazards, rows, start, end)
        for a in range(start, end):
            _append(hessian.factor, a, hessian.block, start, end)


@kernel
def _project(hessian: Hessian, hazards: Hazards, rows: Ints, start: int, end: int) -> None:
    """Fill the block for the members from `start` to `end`."""
    pool, curvature, factor, scaled, block = hessian
    for c in range(end - start):
        x = pool[rows[start + c]]
        for i in range(len(x)):
            scaled[c, i] = curvature[i] * x[i]
        if len(hazards.sets.order):
            couple(hazards.sets, hazards.ties, hazards.weights, hazards.factored, x, scaled[c])
    # Four by four, so that each number loaded is used four times. Spare places are ignored.
    for a in range(0, end, 4):
        r0, r1 = rows[a], rows[min(a + 1, end - 1)]
        r2, r3 = rows[min(a + 2, end - 1)], rows[min(a + 3, end - 1)]
        for c in range(0, end - start, 4):
            t0 = t1 = t2 = t3 = (0.0, 0.0, 0.0, 0.0)
            for i in range(len(curvature)):
                four = pool[r0, i], pool[r1, i], pool[r2, i], pool[r3, i]
                t0, t1 = _add(t0, scaled[c, i], four), _add(t1, scaled[c + 1, i], four)
                t2, t3 = _add(t2, scaled[c + 2, i], four), _add(t3, scaled[c + 3, i], four)
            for d in range(4):
                block[c, a + d], block[c + 1, a + d] = t0[d], t1[d]
                block[c + 2, a + d], block[c + 3, a + d] = t2[d], t3[d]
    for a in range(0, start, 4):
        for c in range(end - start):
            _eliminate(factor, a, start, block[c])


@kernel
def _add(totals: _Four, by: float, x: _Four) -> _Four:
    return (
        totals[0] + by * x[0],
        totals[1] + by * x[1],
        totals[2] + by * x[2],
        totals[3] + by * x[3],
    )


@kernel
def _append(factor: Floats, s: int, block: Floats, start: int, end: int) -> bool:
    """Make member s of a block the factor's next column. Say if its pivot had to be floored."""
    column = block[s - start]
    left, floor = column[s] - _dot(column[:s], column[:s]), _PIVOT_FLOOR * column[s] + 1e-30
    for a in range(s):
        factor[a, s] = column[a]
    factor[s, s] = pivot = np.sqrt(max(left, floor))
    for c in range(s + 1 - start, end - start):
        block[c, s] = (block[c, s] - _dot(block[c, :s], column[:s])) / pivot
    return bool(left <= floor)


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
    for a in range(0, s, 4):
        _eliminate(factor, a, s, vector)


@kernel
def _eliminate(factor: Floats, a: int, s: int, vector: Floats) -> None:
    """The four steps of `_forward` from entry a."""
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


@kernel
def _backward(factor: Floats, s: int, vector: Floats, out: Floats) -> None:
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


@kernel
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _dots(pool: Floats, rows: Ints, count: int, vector: Floats, out: Floats) -> None:
    """Multiply the first members by `vector`, four at a time so that they share its loads."""
    for a in range(0, count - 3, 4):
        x0, x1 = pool[rows[a]], pool[rows[a + 1]]
        x2, x3 = pool[rows[a + 2]], pool[rows[a + 3]]
        t0 = t1 = t2 = t3 = 0.0
        for i in range(len(vector)):
            t0 += x0[i] * vector[i]
            t1 += x1[i] * vector[i]
            t2 += x2[i] * vector[i]
            t3 += x3[i] * vector[i]
        out[a], out[a + 1], out[a + 2], out[a + 3] = t0, t1, t2, t3
    for a in range(count - count % 4, count):
        out[a] = _dot(pool[rows[a]], vector)


@kernel
def _combine(pool: Floats, rows: Ints, s: int, coef: Floats, out: Floats) -> None:
    """Sum the active members times their coefficients, four at a time."""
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


@kernel
def _evaluate(y: Floats, weights: Floats, logistic: bool, fit: Fit, hazards: Hazards) -> float:
    """Complete the fit from its predictor. Return how far a gradient can have moved at most."""
    predictor, residual, deviance, variance = fit
    moved = 0.0
    if logistic:
        # exp and log1p(x) = 2 atanh(x / (2 + x)) are series, since the library's do not vectorise.
        for i in range(len(y)):
            size = abs(predictor[i]) if abs(predictor[i]) < 700 else 700.0
            whole = np.uint32(size + 0.5)
            variance[i], deviance[i] = _EXP_WHOLE[whole], whole - size
        for i in range(len(y)):
            variance[i] *= _polynomial(_EXP_SERIES, deviance[i])
        for i in range(len(y)):
            side, odds = 2 * y[i] - 1, variance[i]
            margin, larger, z = side * predictor[i], 1 / (1 + odds), odds / (2 + odds)
            value = weights[i] * side * (odds if margin > 0 else 1.0) * larger
            moved += (value - residual[i]) ** 2
            residual[i], variance[i] = value, max(odds * larger**2, 1e-12)
            deviance[i] = 2 * (z * _polynomial(_ATANH_SERIES, z * z) + max(-margin, 0.0))
    elif len(hazards.sets.order):
        sets, ties, _, risks, _ = hazards
        evaluate_hazards(sets, ties, weights, predictor, risks, variance, deviance)
        for i in range(len(sets.order)):
            value = weights[i] * (y[i] - variance[i])
            moved += (value - residual[i]) ** 2
            residual[i], variance[i] = value, variance[i] + 1e-10
    else:
        for i in range(len(y)):
            error = y[i] - predictor[i]
            moved += (weights[i] * error - residual[i]) ** 2
            residual[i], deviance[i], variance[i] = weights[i] * error, error**2, 1.0
    return float(np.sqrt(len(y) * moved))


@kernel
def _polynomial(coefficients: Floats, x: float) -> float:
    value = 0.0
    for k in range(len(coefficients)):
        value = value * x + coefficients[k]
    return value
