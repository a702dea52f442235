"""The de-sparsified Lasso (Zhang and Zhang 2014; van de Geer et al. 2014)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from hdexplore import work
from hdexplore.arrays import Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.methods.debiasing import Debiaser, Noise
from hdexplore.methods.intervals import Intervals
from hdexplore.methods.model import Model, check_choice, checked_lambdas, column_numbers
from hdexplore.methods.multiplicity import Adjustment
from hdexplore.methods.nodewise import nodewise_penalties
from hdexplore.methods.pilot import choose_pilot


def desparsified_lasso(
    data: Dataset,
    variables: Sequence[str] | None = None,
    level: float = 0.95,
    *,
    method: Literal["default", "classic"] = "default",
    adjustment: Adjustment = "holm",
    lam: float | None = None,
    lam_nodewise: float | None = None,
    noise: Noise | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> Intervals:
    """A confidence interval and a p-value for each variable, allowing for all the others."""
    check_choice(method, "The method", ("default", "classic"))
    classic = method == "classic"
    rows = np.arange(data.p) if variables is None else np.unique(column_numbers(data, variables))
    with work.running(progress):
        model = Model.of(data, distinct=True)
        with work.stage(None, 0, 0.15):
            chosen, pilot, _ = choose_pilot(model, lam, rng)
        with work.stage(None, 0.15, 0.25):
            if lam_nodewise is None:
                tuned = nodewise_penalties(model)
                lam_nodewise = tuned.validated if classic else tuned.lowered
        lam_nodewise = float(checked_lambdas(lam_nodewise, "The nodewise λ")[0])
        noise = noise or ("constant" if classic else "larger")
        with work.stage(None, 0.25, 1):
            columns = np.unique(find_twins(data.design).set_of[rows])
            estimates = Debiaser(pilot, chosen, lam_nodewise, classic, noise).estimates(columns)
    given = lam is not None
    return Intervals(
        data, method, level, adjustment, chosen, given, lam_nodewise, (), estimates, rows
    )
