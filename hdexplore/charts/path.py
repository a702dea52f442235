"""What the browser needs to redraw the Lasso at any λ of its path, without asking again."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdexplore.arrays import Floats
from hdexplore.data.wording import short

if TYPE_CHECKING:
    import hdexplore as hd

MOST_SAMPLES = 2000
"""More points than this only blacken the plot of observed against fitted values."""


def stops(cv: hd.CrossValidation, theory: float) -> tuple[float, ...]:
    """The λ at which to solve the Lasso, so that each named one is among them exactly."""
    first, second = cv.lambdas[:2]
    # The slider takes equal steps, so a gap up to the theory λ is filled at the grid's spacing.
    count = int(np.log(max(theory / first, 1)) / np.log(first / second)) + 1
    above = np.geomspace(theory, first, count, endpoint=False)
    return tuple(sorted({*cv.lambdas.tolist(), *above[1:].tolist(), theory}, reverse=True))


def nearest_step(lambdas: Floats, lam: float) -> int:
    return int(np.abs(np.log(lambdas / lam)).argmin())


def path_payload(
    data: hd.Dataset, path: hd.LassoPath, cv: hd.CrossValidation, theory: float
) -> dict[str, Any]:
    """The data of the path component, for a path that was solved at `stops`."""
    entered = path.entered
    truth = None
    if data.truth is not None:
        active = data.truth != 0
        truth = {"count": int(active.sum()), "entered": active[entered.columns].tolist()}
    return {
        "p": data.p,
        "response": short(data.response),
        "binary": data.family == "binomial",
        "covariates": data.covariates.shape[1] > 0,
        "lambdas": path.lambdas.tolist(),
        "explained": np.asarray(path.explained).tolist(),
        "names": entered.columns.tolist(),
        "scales": path.scale.tolist(),
        "coefficients": _packed(entered.to_numpy().T, "<f8"),
        "truth": truth,
        "cv": _error_curve(cv, path.lambdas),
        "landmarks": _landmarks(path.lambdas, cv, theory),
        "fit": _fit(data, path),
    }


def selected_table(data: hd.Dataset, path: hd.LassoPath, step: int) -> pd.DataFrame:
    """The variables selected at a step, the largest standardised coefficient first."""
    coefficients = path.entered.iloc[step]
    table = pd.DataFrame({"lasso": coefficients, "standardised": coefficients * path.scale})
    if data.truth is not None:
        table["truth"] = data.truth[table.index]
    table = table[table["lasso"] != 0].rename_axis("variable")
    return table.sort_values("standardised", key=abs, ascending=False, kind="stable")


def _packed(values: NDArray[Any], dtype: str) -> str:
    """Row by row, in a form that is much quicker to write and read than a JSON list."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode("ascii")


def _error_curve(cv: hd.CrossValidation, lambdas: Floats) -> dict[str, Any]:
    """None stands at a λ that was not cross-validated."""

    def aligned(values: Floats) -> list[float | None]:
        known = dict(zip(cv.lambdas.tolist(), values.tolist(), strict=True))
        return [known.get(lam) for lam in lambdas.tolist()]

    return {"loss": cv.loss, "mean": aligned(cv.mean), "se": aligned(cv.se)}


def _landmarks(lambdas: Floats, cv: hd.CrossValidation, theory: float) -> list[dict[str, Any]]:
    named = [
        (cv.lambda_min, "Minimum error", "minimum", "Predicts left-out samples best."),
        (
            cv.lambda_1se,
            "One standard error",
            "1 s.e.",
            "The largest λ whose error is within one standard error of the minimum.",
        ),
        (theory, "Theory", "theory", "Just large enough to keep out pure noise, by theory."),
    ]
    return [
        {"step": nearest_step(lambdas, lam), "name": name, "short": label, "meaning": meaning}
        for lam, name, label, meaning in named
    ]


def _fit(data: hd.Dataset, path: hd.LassoPath) -> dict[str, Any]:
    """Fitted values go as 16-bit positions within `range`, which is finer than any screen."""
    ranks = np.linspace(0, data.n - 1, min(data.n, MOST_SAMPLES)).round().astype(int)
    rows = np.sort(np.argsort(data.y, kind="stable")[ranks])
    observed, fitted = data.y[rows], path.fitted()[:, rows]
    low, high = min(observed.min(), fitted.min()), max(observed.max(), fitted.max())
    return {
        "observed": observed.tolist(),
        "fitted": _packed(np.rint((fitted - low) / (high - low) * 65535), "<u2"),
        "range": [float(low), float(high)],
        "sampled": len(rows) < data.n,
    }
