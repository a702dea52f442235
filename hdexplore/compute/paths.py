"""Requests for the Lasso path page."""

from functools import partial
from typing import Any

import pandas as pd

import hdexplore as hd
from hdexplore.charts.path import path_payload, selected_table
from hdexplore.compute.keys import derived, of_data
from hdexplore.jobs import Request
from hdexplore.methods.catalogue import ESTIMATORS


def path(
    data: hd.Dataset, estimator: str = "lasso", lambdas: tuple[float, ...] | None = None
) -> Request[hd.LassoPath]:
    return of_data("Path", hd.estimator_path, data, estimator=estimator, lambdas=lambdas)


def path_picture(
    source: Request[hd.LassoPath],
    path: hd.LassoPath,
    cv: hd.CrossValidation,
    theory: float | None,
    estimator: str,
) -> Request[dict[str, Any]]:
    inputs = (source.key, cv.mean.tobytes(), cv.se.tobytes(), theory)
    draw = partial(path_payload, path.data, path, cv, theory, estimator)
    return Request("Drawing the path", inputs, draw)


def coefficients(
    source: Request[hd.LassoPath], path: hd.LassoPath, step: int, estimator: str
) -> Request[pd.DataFrame]:
    table = partial(selected_table, path.data, path)
    return derived("Coefficients", source, table, step=step, estimator=estimator)


def cross_validation(data: hd.Dataset, estimator: str = "lasso") -> Request[hd.CrossValidation]:
    kind = f"{ESTIMATORS[estimator].title} cross-validation"
    return of_data(kind, hd.cross_validate_estimator, data, estimator=estimator)


def theory_lambda(data: hd.Dataset) -> Request[float]:
    return of_data("Theory λ", hd.theory_lambda, data)
