"""What the browser needs to redraw the Lasso at any λ of its path, without asking again."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdexplore.arrays import Floats
from hdexplore.charts.verdicts import with_alleles
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import short
from hdexplore.methods.catalogue import ESTIMATORS
from hdexplore.methods.survival import Cox

if TYPE_CHECKING:
    import hdexplore as hd

MOST_SAMPLES = 2000
"""More points than this only blacken the plot of observed against fitted values."""

MOST_RIDGE_LINES = 200
"""Ridge has a line for every variable, so only the largest and the true effects are drawn."""

_WORST, _FEWEST = 1.25, 30


def stops(cv: hd.CrossValidation, theory: float | None) -> tuple[float, ...]:
    """The λ at which to solve the Lasso, so that each named one is among them exactly."""
    lambdas = cv.lambdas
    if cv.loss == Cox.loss:  # Overfitted hazards grow so large that they would flatten the rest.
        lambdas = lambdas[: max(np.flatnonzero(cv.mean <= _WORST * cv.mean[0])[-1] + 1, _FEWEST)]
    if theory is None:
        return tuple(lambdas.tolist())
    first, second = cv.lambdas[:2]
    # The slider takes equal steps, so a gap up to the theory λ is filled at the grid's spacing.
    count = int(np.log(max(theory / first, 1)) / np.log(first / second)) + 1
    above = np.geomspace(theory, first, count, endpoint=False)
    return tuple(sorted({*lambdas.tolist(), *above[1:].tolist(), theory}, reverse=True))


def nearest_step(lambdas: Floats, lam: float) -> int:
    return int(np.abs(np.log(lambdas / lam)).argmin())


def path_payload(
    data: hd.Dataset,
    path: hd.LassoPath,
    cv: hd.CrossValidation,
    theory: float | None,
    estimator: str = "lasso",
) -> dict[str, Any]:
    """The data of the path component, for a path that was solved at `stops`."""
    entered, effect = path.entered, _true_effects(data)
    if estimator == "ridge":
        largest = np.arange(entered.shape[1]) < MOST_RIDGE_LINES
        entered = entered.loc[:, largest | entered.columns.isin(list(effect))]
    truth = None
    if data.truth is not None:
        effects = [effect.get(name) for name in entered.columns]
        truth = {"count": len(set(effect.values())), "entered": effects}
    return {
        "estimator": estimator,
        "title": f"{ESTIMATORS[estimator].title} path for {short(data.response)}",
        "p": data.p,
        "noun": data.noun,
        "response": short(data.response),
        "binary": data.family == "binomial",
        "measure": "variance" if data.family == "gaussian" else "deviance",
        "covariates": data.covariates.shape[1] > 0,
        "lambdas": path.lambdas.tolist(),
        "explained": np.asarray(path.explained).tolist(),
        "names": with_alleles(data, entered.columns),
        "scales": path.scale[entered.columns].tolist(),
        "coefficients": _packed(entered.to_numpy().T, "<f8"),
        "truth": truth,
        "cv": _error_curve(cv, path.lambdas),
        "landmarks": _landmarks(path.lambdas, cv, theory),
        "fit": _fit(data, path),
    }


def selected_table(
    data: hd.Dataset, path: hd.LassoPath, step: int, estimator: str = "lasso"
) -> pd.DataFrame:
    """The variables selected at a step, the largest standardised coefficient first."""
    coefficients = path.entered.iloc[step]
    scale = path.scale[coefficients.index]
    table = pd.DataFrame({estimator: coefficients, "standardised": coefficients * scale})
    if data.variants is not None:
        table.insert(0, "counted", data.variants["counted"][table.index])
    if data.truth is not None:
        table["truth"] = data.truth[table.index]
    table = table[table[estimator] != 0].rename_axis("variable")
    if copies := find_twins(data.design).copies():
        sets = [[data.names[j] for j in columns] for columns in copies.values()]
        set_of = {name: names for names in sets for name in names}
        table["identical_to"] = [
            tuple(twin for twin in set_of.get(name, ()) if twin != name) for name in table.index
        ]
    return table.sort_values("standardised", key=abs, ascending=False, kind="stable")


def _true_effects(data: hd.Dataset) -> dict[str, int]:
    """A number for each true effect, under the name of every column that is identical to it."""
    if data.truth is None:
        return {}
    set_of = find_twins(data.design).set_of
    columns = np.flatnonzero(np.isin(set_of, set_of[data.truth.to_numpy() != 0]))
    return {data.names[j]: int(set_of[j]) for j in columns}


def _packed(values: NDArray[Any], dtype: str) -> str:
    """Row by row, in a form that is much quicker to write and read than a JSON list."""
    return base64.b64encode(values.astype(dtype).tobytes()).decode("ascii")


def _error_curve(cv: hd.CrossValidation, lambdas: Floats) -> dict[str, Any]:
    """None stands at a λ that was not cross-validated."""

    def aligned(values: Floats) -> list[float | None]:
        known = dict(zip(cv.lambdas.tolist(), values.tolist(), strict=True))
        return [known.get(lam) for lam in lambdas.tolist()]

    return {"loss": cv.loss, "mean": aligned(cv.mean), "se": aligned(cv.se)}


def _landmarks(
    lambdas: Floats, cv: hd.CrossValidation, theory: float | None
) -> list[dict[str, Any]]:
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
        if lam is not None
    ]


def _fit(data: hd.Dataset, path: hd.LassoPath) -> dict[str, Any]:
    """Fitted values go as 16-bit positions within `range`, which is finer than any screen."""
    ranks = np.linspace(0, data.n - 1, min(data.n, MOST_SAMPLES)).round().astype(int)
    rows = np.sort(np.argsort(data.y, kind="stable")[ranks])
    observed, fitted = data.y[rows], path.fitted()[:, rows]
    low, high = min(observed.min(), fitted.min()), max(observed.max(), fitted.max())
    if data.status is not None:  # Along a path the hazards span too many orders for one axis.
        places = pd.DataFrame(fitted).rank(axis=1).to_numpy()
        low, high, fitted = 0, 100, 100 * (places - 0.5) / len(rows)
    return {
        "status": None if data.status is None else data.status[rows].tolist(),
        "observed": observed.tolist(),
        "fitted": _packed(np.rint((fitted - low) / (high - low) * 65535), "<u2"),
        "range": [float(low), float(high)],
        "sampled": len(rows) < data.n,
    }
