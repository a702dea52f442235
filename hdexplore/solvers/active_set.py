"""Solve Lasso problems exactly on their working sets.

This is an active-set Newton method (Osborne, Presnell and Turlach 2000). Each iteration admits
variables that break the optimality conditions, then moves to the minimum for the present signs,
dropping any coefficient that reaches zero on the way. Unlike coordinate descent it does not slow
down on correlated columns.

The Cholesky factor of the active Hessian is updated, not recomputed. Convergence is judged from
the data, so the factor only has to be near the truth. A likelihood fit keeps an old one, corrected
by its last steps, until the iterations lost to it have cost as much as a new one.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from hdexplore.arrays import Floats, Ints, Singles, inner, kernel, section
from hdexplore.solvers import cholesky
from hdexplore.solvers.cox import couple, evaluate_hazards
from hdexplore.solvers.lasso_state import (
    BLOCK,
    Fit,
    Hazards,
    Hessian,
    Record,
    Scratch,
    State,
    Task,
    WorkingSet,
)
from hdexplore.solvers.losses import evaluate
from hdexplore.solvers.sums import combine, dot, dots

_ROUNDING = 2e-15
_GAUSSIAN_TOLERANCE = 1e-9
_LIKELIHOOD_TOLERANCE = 9e-7
_SLOW = 0.2  # An iteration that leaves more of the error than this calls for a fresh factor.
_QUICK = 0.008  # what an iteration leaves of the error in a likelihood fit with a fresh factor
_COLUMNS_AN_ITERATION = 16  # how many are factorised in the time of one
_LIKELY_DRIFT = 6.0  # in units of the drift of a column that is unrelated to the step

_Four = tuple[float, float, float, float]

# Numba compiles a callee once more for each literal number that it is passed.
_whole = cast(Callable[[int], int], np.int64)


@inner
def solve_stretches(
    problems: Ints,
    rows: Ints,
    task: Task,
    state: State,
    record: Record,
    scratch: Scratch,
    directions: Singles,
    lengths: Floats,
) -> None:
    """Go on with each problem's stretch of λ, to its end unless one fails or the factor is full.

    The weighted residuals go to `directions` and `lengths`, from the problem's entry in `rows` on.
    """
    samples, numbers, slots, scaled, block, risks = scratch[:6]
    width, cox = task.targets.shape[1], len(task.sets.order) > 0
    for place in range(len(problems)):
        b = problems[place]
        members, coef = state.members[b, : state.size[b]], state.coef[b]
        weights = task.weights[b % len(task.weights)]
        penalties = task.penalties[b % len(task.penalties)]
        pool = task.pool[b % len(task.weights) * len(task.slot) :] if task.gram else task.pool
        fit = Fit(record.predictor[b, :width], samples[0], samples[1], samples[2])
        bound = numbers[0]
        working = WorkingSet(
            members, slots, bound, numbers[1], numbers[2], numbers[3], coef, numbers[4], numbers[5]
        )
        hessian = Hessian(
            pool, task.gram, state.curvature[b], state.factor[b], state.wasted[b:], scaled, block
        )
        hazards = Hazards(
            task.sets, task.ties[b % len(task.weights)], weights, risks, state.risks[b]
        )
        first = state.solved[b]
        for step in range(first, state.stride[b]):
            level = state.level[b] + step
            lam = task.lambdas[b % len(task.lambdas), level]
            for a in range(len(members)):
                slots[a] = task.slot[members[a]]
                bound[a] = 0.0 if a < task.unpenalised else lam * penalties[members[a]]
            s = _solve(
                task.targets[b], weights, task.logistic, task.unpenalised, lam,
                state.active[b], step > first, fit, working, hessian, hazards, scratch,
            )  # fmt: skip
            record.active[b, level] = state.active[b] = abs(s)
            if s <= 0:
                break
            state.solved[b] += 1
            for a in range(s):
                record.members[b, level, a], record.coef[b, level, a] = members[a], coef[a]
            row, held_out = rows[place] + step, 0.0
            lengths[row] = length = max(np.sqrt(dot(fit.residual, fit.residual)), 1e-300)
            for i in range(directions.shape[1]):
                directions[row, i] = fit.residual[i] / length
            for i in range(min(task.n, width)):
                held_out += fit.deviance[i] if weights[i] == 0 else 0.0
            record.train_loss[b, level] = dot(weights, fit.deviance)
            if cox:
                held_out = _added_deviance(
                    task, weights, fit.predictor, record.train_loss[b, level]
                )
            record.test_loss[b, level] = held_out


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


@section
def _solve(
    y: Floats, weights: Floats, logistic: bool, free: int, lam: float,
    s: int, known: bool, fit: Fit, working: WorkingSet, hessian: Hessian, hazards: Hazards,
    scratch: Scratch,
) -> int:  # fmt: skip
    """Minimise from s active members, whose fit may be `known`.

    Return their new number, with a minus sign if the factor has no room for more, or 0 on failure.
    """
    members, rows, bound, gradient = working[:4]
    coef, sign, pull = working.coef, working.sign, working.pull
    curved = logistic or len(hazards.sets.order) > 0
    m, tolerance = len(members), _LIKELIHOOD_TOLERANCE if curved else _GAUSSIAN_TOLERANCE
    # A sample's curvature is at most 1/4 in a logistic fit, and below n in Cox's.
    most_damping = 1.0 if logistic else 4.0 * len(y)
    # Cox's gradient has the rounding error of its running sums.
    rounding = _ROUNDING * (1 + np.sqrt(len(hazards.sets.order)))
    kept_numbers, kept_values = scratch.places[2:], scratch.values[1:]
    stale, learnt, learning = s == 0, _whole(0), False
    s = kept_s = max(s, free)
    kept_objective = kept_size = last_worst = np.inf
    drift, damping, spread = 0.0 if known else np.inf, 0.0, 0.0
    likely = 1.0 if hessian.gram else min(_LIKELY_DRIFT / np.sqrt(len(y)), 1.0)
    for i in range(len(y)):
        spread += weights[i] * y[i] ** 2

    for iteration in range(1000 + 50 * m):
        if not known:
            combine(hessian.pool, rows, s, coef, fit.predictor)
            drift += evaluate(y, weights, logistic, fit, hazards)
        size, objective = np.sqrt(spread), dot(weights, fit.deviance) / 2
        for a in range(s):
            size, objective = size + abs(coef[a]), objective + bound[a] * abs(coef[a])
        if curved:
            overshot = objective > kept_objective * (1 + 1e-12) or size > 2 * kept_size + 20
            if overshot and damping < most_damping:
                # Go back, and lean towards the largest curvature, which cannot overshoot.
                for a in range(m):
                    members[a], rows[a] = kept_numbers[0, a], kept_numbers[1, a]
                    coef[a], bound[a] = kept_values[0, a], kept_values[1, a]
                s, stale, drift = kept_s, True, np.inf
                damping = min(most_damping, max(1e-4, 10 * damping))
                continue
            for a in range(m):
                kept_numbers[0, a], kept_numbers[1, a] = members[a], rows[a]
                kept_values[0, a], kept_values[1, a] = coef[a], bound[a]
            kept_s, kept_objective, kept_size = s, objective, size

        noise, worst, asking, landed = rounding * size, 0.0, False, False
        # The members that are unlikely to ask are only looked at when all else is settled.
        for look in range(1 if likely == 1 else 2):
            share = likely if look == 0 else 1.0
            # A new λ first moves the active set, after which far fewer others ask to enter.
            asking = not known and _ask(
                hessian, s, working, scratch, fit.residual, drift, share, tolerance, noise
            )
            drift = 0.0
            if look > 0:
                break
            # A Gaussian step lands on the minimum. While others still ask, that is seldom checked.
            landed = asking and not curved and iteration % 4 > 0 and last_worst == np.inf
            if not (known or landed):
                _gradients(hessian, rows, s, fit.residual, gradient)
            for a in range(s):
                sign[a] = 0.0 if bound[a] == 0 else 1.0 if coef[a] >= 0 else -1.0
                pull[a] = 0.0 if landed else gradient[a] - bound[a] * sign[a]
                allowed = tolerance * (lam if a < free else bound[a]) + noise
                worst = max(worst, abs(pull[a]) - allowed)
            if asking or worst > 0:
                break
        if worst == 0 and not (asking or known or stale):
            return s
        if asking and s == len(hessian.factor) and not stale:
            return -s

        # A fit that has overshot is too far from quadratic to learn from its steps.
        rate, patient = worst / last_worst, curved and damping == 0
        if patient and rate > _QUICK:
            hessian.wasted[0] += min(1 - np.log(rate) / np.log(_QUICK), 1.0)
        slow = hessian.wasted[0] > 1 + s / _COLUMNS_AN_ITERATION if patient else rate > _SLOW
        if stale or slow:
            for i in range(len(y)):
                hessian.curvature[i] = weights[i] * max(fit.variance[i], damping / 4)
            for i in range(hazards.risks.shape[1]):
                hazards.factored[0, i] = hazards.risks[0, i]
                hazards.factored[1, i] = hazards.risks[1, i]
            _factorise(hessian, hazards, rows, s)
            stale, damping = False, damping if stale else damping / 10
            hessian.wasted[0], learning = 0.0, False
        if not landed:
            cholesky.forward(hessian.factor, s, pull)
        grown = _admit(hessian, hazards, s, working, worst == 0 and not landed) if asking else s
        scale = 1.0
        if logistic:
            # Much of an old factor's error is that the curvature has changed everywhere alike.
            then = now = 0.0
            for i in range(len(y)):
                then += hessian.curvature[i]
                now += weights[i] * max(fit.variance[i], damping / 4)
            scale = min(max(then / now, 0.25), 4.0)
        if curved:
            learnt = learnt + 1 if learning and patient else 0
            cholesky.correct(scratch.secants, learnt, s, grown, scale, pull)
        left = _step(hessian.factor, grown, working, scratch.values[0])
        last_worst = worst if s == grown == left and worst > 0 and not known else np.inf
        s, known, learning = left, False, left == grown
    return 0


@inner
def _ask(
    hessian: Hessian, s: int, working: WorkingSet, scratch: Scratch, residual: Floats,
    drift: float, share: float, tolerance: float, noise: float,
) -> bool:  # fmt: skip
    """Say whether an inactive member asks to enter, of those that `share` of their doubt allows."""
    members, rows, bound, gradient, doubt, excess, _, _, _ = working
    near, exact, count, asking = scratch.places, scratch.values[0], _whole(0), False
    for a in range(s, len(members)):
        doubt[a], excess[a] = doubt[a] + drift, 0.0
        near[0, count], near[1, count] = a, rows[a]
        count += abs(gradient[a]) + share * doubt[a] > bound[a]
    _gradients(hessian, near[1], count, residual, exact)
    for k in range(count):
        a = near[0, k]
        gradient[a], doubt[a] = exact[k], 0.0
        excess[a] = abs(exact[k]) - (1 + tolerance) * bound[a] - noise
        asking |= excess[a] > 0
    return asking


@inner
def _gradients(hessian: Hessian, rows: Ints, count: int, residual: Floats, out: Floats) -> None:
    if hessian.gram:
        for a in range(count):
            out[a] = residual[rows[a]]
    else:
        dots(hessian.pool, rows, count, residual, out)


@section
def _admit(hessian: Hessian, hazards: Hazards, s: int, working: WorkingSet, settled: bool) -> int:
    """Try the members that ask most, and admit those that still ask after the pending step.

    One that the active members reproduce has to wait until they are `settled`, and comes alone.
    """
    members, rows, bound, gradient, _, excess, _, sign, pull = working
    block, m, attempts = hessian.block, len(members), (s // 20 + 1) * 4
    while attempts > 0 and s < m:
        start = end = s
        while end < min(start + min(attempts, BLOCK), m):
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
            pull[a] = gradient[a] - dot(block[a - start, :s], pull[:s])
        while s < min(end, len(hessian.factor)):
            best, most = _whole(-1), 0.0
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
            dependent = cholesky.append(hessian.factor, s, block, start, end)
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


@inner
def _swap(working: WorkingSet, a: int, b: int) -> None:
    members, rows, bound, gradient, doubt, _, _, _, pull = working
    members[a], members[b], rows[a], rows[b] = members[b], members[a], rows[b], rows[a]
    bound[a], bound[b], pull[a], pull[b] = bound[b], bound[a], pull[b], pull[a]
    gradient[a], gradient[b], doubt[a], doubt[b] = gradient[b], gradient[a], doubt[b], doubt[a]


@inner
def _step(factor: Floats, s: int, working: WorkingSet, step: Floats) -> int:
    """Take the Newton step R⁻¹ pull, dropping each coefficient that reaches zero. Return s."""
    members, rows, bound, _, doubt, _, coef, sign, pull = working
    while True:
        cholesky.backward(factor, s, pull, step)
        share, blocker = 1.0, -1
        for a in range(s):
            if sign[a] * (coef[a] + share * step[a]) < 0:
                share, blocker = max(-coef[a] / step[a], 0.0), a
        for a in range(s):
            coef[a] += share * step[a]
            pull[a] *= 1 - share
        if blocker < 0:
            return s
        cholesky.delete(factor, s, _whole(blocker), pull)
        s -= 1
        dropped = members[blocker], rows[blocker], bound[blocker]
        for a in range(blocker, s):
            members[a], rows[a], bound[a] = members[a + 1], rows[a + 1], bound[a + 1]
            coef[a], sign[a] = coef[a + 1], sign[a + 1]
        members[s], rows[s], bound[s] = dropped
        coef[s], doubt[s] = 0.0, np.inf


@section
def _factorise(hessian: Hessian, hazards: Hazards, rows: Ints, s: int) -> None:
    for start in range(0, s, BLOCK):
        end = min(start + BLOCK, s)
        _project(hessian, hazards, rows, start, end)
        for a in range(start, end):
            cholesky.append(hessian.factor, a, hessian.block, start, end)


@inner
def _project(hessian: Hessian, hazards: Hazards, rows: Ints, start: int, end: int) -> None:
    """Fill the block for the members from `start` to `end`."""
    if hessian.gram:
        for c in range(end - start):
            products, column = hessian.pool[rows[start + c]], hessian.block[c]
            for a in range(end):
                column[a] = products[rows[a]]
    else:
        _multiply(hessian, hazards, rows, start, end)
    for a in range(0, start, 4):
        for c in range(end - start):
            cholesky.eliminate(hessian.factor, a, start, hessian.block[c])


@inner
def _multiply(hessian: Hessian, hazards: Hazards, rows: Ints, start: int, end: int) -> None:
    """Put the Hessian's columns from `start` to `end` in the block."""
    pool, _, curvature, _, _, scaled, block = hessian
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


@inner
def _add(totals: _Four, by: float, x: _Four) -> _Four:
    return (
        totals[0] + by * x[0],
        totals[1] + by * x[1],
        totals[2] + by * x[2],
        totals[3] + by * x[3],
    )
