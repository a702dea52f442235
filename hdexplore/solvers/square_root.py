"""Many scaled Lassos at once (Sun and Zhang 2012): each at λ = penalty · its own noise level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.solvers.lasso import Problems, solve_lasso


@dataclass(frozen=True, eq=False)
class ScaledFits:
    """An entry for each target. A support starts with its largest coefficient."""

    supports: list[Ints]
    coefs: list[Floats]
    residuals: Floats


def solve_scaled(
    design: Design,
    targets: Floats,
    unpenalised: Floats,
    penalty: float,
    excluded: Sequence[Ints] | None = None,
    *,
    tolerance: float = 1e-2,
    floor: float = 1e-4,
) -> ScaledFits:
    """Solve σ² = loss(σ · penalty) from above, for each row of `targets`.

    A fit ends once σ² is within `tolerance` of its loss, or under `floor` times where it began.
    While the signs stay the same the loss is linear in σ², so a secant step lands on the answer.
    """
    count = len(targets)
    residuals = targets - targets @ np.linalg.pinv(unpenalised) @ unpenalised
    start = np.mean(residuals**2, axis=1)
    variance, last = start.copy(), np.full((2, count), np.nan)
    fits = ScaledFits([np.empty(0, np.int64)] * count, [np.empty(0)] * count, residuals)
    pending, step = np.flatnonzero(start > 1e-14 * targets.var(axis=1)), 0
    while len(pending):
        now = variance[pending]
        problems = Problems(targets[pending], penalty * np.sqrt(now)[:, None], unpenalised[1:])
        if excluded is not None:
            problems = replace(problems, excluded=[excluded[b] for b in pending.tolist()])
        with work.stage(None, 1 - 0.7**step, 1 - 0.7 ** (step + 1)):
            found = solve_lasso(design, problems)
        residuals[pending], loss = problems.targets - found.predictor, found.train_loss[:, 0]
        done = (abs(now - loss) <= tolerance * now) | (now < floor * start[pending])
        for k in np.flatnonzero(done).tolist():
            columns, values = found.nonzero(k)
            order = np.argsort(-abs(values))
            fits.supports[pending[k]], fits.coefs[pending[k]] = columns[order], values[order]
        falling = (loss < now) & (now < last[0, pending])
        slope = (last[1, pending] - loss) / np.where(falling, last[0, pending] - now, np.nan)
        root = (loss - slope * now) / np.maximum(1 - slope, 1e-9)
        # The signs may change on the way, so σ is at most halved.
        variance[pending] = np.fmin(loss, np.maximum(root, now / 4))
        last[:, pending] = now, loss
        pending, step = pending[~done], step + 1
    return fits
