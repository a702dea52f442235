"""The part of a Lasso path that is worth following on a whole genome."""

import numpy as np

from hdexplore import work
from hdexplore.data.dataset import Dataset
from hdexplore.methods.model import Model

CONTENDERS = 500
_STEPS = 30


def upper_lambdas(data: Dataset) -> tuple[float, ...]:
    """From the λ that selects nothing to the one that 500 variables would each pass alone.

    Further down, thousands of them enter, each step takes minutes, and the fit is one of noise.
    """
    with work.running():
        model = Model.of(data)
        pull = abs(model.design.products(model.null_residual()[None])[0]) / model.n
        largest = model.default_lambdas(1)[0]
    least = np.sort(pull)[-min(CONTENDERS, model.p)]
    return tuple(
        np.geomspace(largest, np.clip(least, 0.01 * largest, 0.8 * largest), _STEPS).tolist()
    )
