"""Requests for the Selection page."""

from typing import Any

import hdexplore as hd
from hdexplore.compute.keys import of_data
from hdexplore.jobs import Request


def stability(data: hd.Dataset, **settings: Any) -> Request[hd.StabilitySelection]:
    return of_data("Stability selection", hd.stability_selection, data, **settings)


def after_selection(data: hd.Dataset, **settings: Any) -> Request[hd.PostSelection]:
    return of_data("Inference after selection", hd.post_selection, data, **settings)


def models(data: hd.Dataset, **settings: Any) -> Request[hd.ModelSet]:
    kind = "Models with your terms" if settings.get("terms") else "Confidence set of models"
    return of_data(kind, hd.model_confidence_set, data, **settings)
