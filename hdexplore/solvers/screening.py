"""Check solutions against every column, and choose the next working sets.

The products X'r arrive in single precision. Each is given the benefit of its rounding error, so a
borderline column joins the working set, where it is judged in double precision.
"""

import numpy as np

from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.solvers.lasso_state import State, Task

SINGLE_ROUNDING = 2e-6
_NEAR = 0.9
MAX_STRIDE = 12


def quota(active: Ints, stride: Ints) -> Ints:
    """How many columns may join each working set in one round."""
    return np.where(stride > 1, 64 + active // 2, 24 + active // 2)


@kernel
def enlist(task: Task, state: State, columns: Ints, excluded: Ints, excluded_from: Ints) -> None:
    """Add `columns` to every working set that lacks them and may use them."""
    barred_in = np.zeros(len(task.slot), np.int64)
    for b in range(len(state.size)):
        members, penalties = state.members[b], task.penalties[b % len(task.penalties)]
        for a in range(state.size[b]):
            barred_in[members[a]] = b + 1
        for k in range(excluded_from[b], excluded_from[b + 1]):
            barred_in[excluded[k]] = b + 1
        for j in columns:
            if barred_in[j] <= b and penalties[j] < np.inf:
                members[state.size[b]], barred_in[j] = j, b + 1
                state.size[b] += 1


@kernel
def screen(
    problems: Ints,
    rows: Ints,
    task: Task,
    state: State,
    products: Singles,
    lengths: Floats,
    reciprocals: Singles,
    excluded: Ints,
    excluded_from: Ints,
    quotas: Ints,
) -> None:
    """Confirm the λ at which no outside column breaks the optimality conditions, and move on.

    A column's score is |x'r| over its penalty, so a score above 1 asks to enter.
    """
    p, levels = products.shape[1], task.lambdas.shape[1]
    margin = np.float32(SINGLE_ROUNDING * np.sqrt(task.n))
    scores = np.empty(p, np.float32)
    inside = np.empty(state.members.shape[1], np.float32)
    for place in range(len(problems)):
        b = problems[place]
        members, m, s, stride = state.members[b], state.size[b], state.active[b], state.stride[b]
        lambdas, reciprocal = task.lambdas[b % len(task.lambdas)], reciprocals[b % len(reciprocals)]
        barred, confirmed = excluded[excluded_from[b] : excluded_from[b + 1]], 0
        for step in range(stride):
            row = rows[place] + step
            product = products[row]
            unit = np.float32(min(lengths[row] / max(lambdas[state.level[b] + step], 1e-150), 1e20))
            if confirmed == step:
                for j in range(p):
                    scores[j] = (abs(product[j]) + margin) * reciprocal[j] * unit
            else:
                for j in range(p):
                    score = (abs(product[j]) + margin) * reciprocal[j] * unit
                    scores[j] = score if score > scores[j] else scores[j]
            _set_aside(scores, members, task.unpenalised, m, barred, inside)
            if confirmed == step and _count_above(scores, np.float32(1)) == 0:
                confirmed += 1

        state.level[b] += confirmed
        level = state.level[b]
        if level == levels:
            continue
        if confirmed == stride:
            state.stride[b] = min(stride + 3, MAX_STRIDE, levels - level)
            first, last = lambdas[level - stride], lambdas[level - 1]
            following = lambdas[level + state.stride[b] - 1]
            if first > 1.01 * last:
                # Follow the products' trend half-way, so that a rising column comes before one
                # that merely keeps close to an active neighbour.
                trend = min((last - following) / (first - last), 4.0) / 2
                now = unit * np.float32(1 + trend)
                then = unit * np.float32(trend * min(lengths[rows[place]] / lengths[row], 1e6))
                earlier = products[rows[place]]
                for j in range(p):
                    scores[j] = abs(now * product[j] - then * earlier[j]) * reciprocal[j]
                _set_aside(scores, members, task.unpenalised, m, barred, inside)
            # The sequential strong rule (Tibshirani et al. 2012) for the end of the next stretch.
            floor = 2 * following / max(last, 1e-150) - 1
            keep = cut = _cut(scores, np.float32(max(min(floor, _NEAR), 0.0)), quotas[place])
        else:
            state.stride[b] = min(max(stride - 2, min(stride, 2)), levels - level)
            cut = _cut(scores, np.float32(_NEAR), quotas[place])
            # A failed stretch forgets nothing, which is what makes the rounds end.
            keep = np.float32(_NEAR if stride == 1 else -1)
        size = s
        for a in range(s, m):
            if inside[a] > keep:
                members[size] = members[a]
                size += 1
        room = size + quotas[place]
        for j in range(p):
            if scores[j] > cut:
                members[size] = j
                size += 1
                if size == room:
                    break
        state.size[b] = size


@kernel
def _set_aside(
    scores: Singles, members: Ints, free: int, size: int, barred: Ints, inside: Singles
) -> None:
    """Move the members' scores to `inside`, and clear those of the columns that may not join."""
    for a in range(free, size):
        inside[a], scores[members[a]] = scores[members[a]], 0
    for j in barred:
        scores[j] = 0


@kernel
def _count_above(scores: Singles, level: np.float32) -> int:
    count = np.int32(0)
    for j in range(len(scores)):
        count = np.int32(count + np.int32(scores[j] > level))
    return int(count)


@kernel
def _cut(scores: Singles, floor: np.float32, wanted: int) -> np.float32:
    """A level, at least `floor`, that most of `wanted` scores exceed, and more only if they tie."""
    if _count_above(scores, floor) <= wanted:
        return floor
    # Non-negative floats are ordered as their bits are, and a maximum of integers vectorises.
    bits = scores.view(np.int32)
    top = np.zeros(1, np.int32)
    largest = np.int32(0)
    for j in range(len(bits)):
        largest = max(largest, bits[j])
    top[0] = largest
    low: np.float32 = floor
    high: np.float32 = top.view(np.float32)[0]
    for _ in range(40):
        middle = np.float32(0.5) * (low + high)
        count = _count_above(scores, middle)
        if count > wanted:
            low = middle
        elif 4 * count < 3 * wanted:
            high = middle
        else:
            return middle
    return high if _count_above(scores, high) else low
