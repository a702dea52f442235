"""Checks that the covariates can be fitted without a penalty, and leave something to explain."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import scipy.optimize

from hdexplore.arrays import Floats
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_DEPENDENT = 1e-6
_SPARE_SAMPLES = 8


def check_covariates(
    covariates: Floats, names: Sequence[str], y: Floats, response: str, *, binary: bool
) -> None:
    """Refuse covariates that are too many, collinear, or determine the response."""
    n, k = covariates.shape
    if k == 0:
        return
    if k > n - _SPARE_SAMPLES:
        raise DataError(
            f"{k:,} covariate columns are too many for {n:,} samples, as covariates are not "
            f"penalised. Use at most {n - _SPARE_SAMPLES:,}."
        )
    scaled = np.column_stack([covariates, y])
    scaled -= scaled.mean(axis=0)
    scaled /= np.linalg.norm(scaled, axis=0)
    triangle = np.linalg.qr(scaled).R
    for j in np.flatnonzero(np.abs(np.diag(triangle)) < _DEPENDENT)[:1]:
        weights = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
        others = listing(compress(names, np.abs(weights) > _DEPENDENT))
        if j == k:
            raise DataError(
                f"The response {short(response)} is reproduced exactly by the covariates "
                f"({others}), so nothing is left to explain. Leave that covariate out."
            )
        raise DataError(
            f"The covariates are collinear: {short(names[j])} follows from {others}. "
            "Leave one of them out."
        )
    if binary:
        _check_overlap(np.sqrt(n) * scaled[:, :k], names, y, response)


def _check_overlap(covariates: Floats, names: Sequence[str], y: Floats, response: str) -> None:
    """Refuse covariates whose logistic coefficients would be infinite.

    That is so when some direction puts no sample on the wrong side, and at least one on the right
    side, which is a linear programme.
    """
    signed = np.column_stack([np.ones(len(y)), covariates]) * (2 * y - 1)[:, None]
    # Positive weights under which the rows sum to zero rule that out, and are mostly at hand.
    if (signed @ np.linalg.lstsq(signed, np.ones(len(y)))[0]).max() < 0.999:
        return
    signed = np.unique(signed, axis=0)
    best = scipy.optimize.linprog(
        -signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1)
    )
    if best.success and -best.fun > 1e-5:
        involved = listing(compress(names, np.abs(best.x[1:]) > _DEPENDENT))
        raise DataError(
            f"The covariates ({involved}) separate the classes of {short(response)}: for some "
            "of their values only one class occurs, so their effect has no finite estimate. "
            "Leave that covariate out, or merge its rare levels."
        )
