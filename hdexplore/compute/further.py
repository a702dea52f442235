"""Requests for the further methods of a report, which take up what their own pages computed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import hdexplore as hd
from hdexplore.compute import checks, selection
from hdexplore.compute.inference import hierarchy
from hdexplore.compute.keys import digest, identity
from hdexplore.compute.runner import fetch
from hdexplore.jobs import Request
from hdexplore.report import further
from hdexplore.report.calls import Call
from hdexplore.report.keywords import completed


def outcome(
    key: str, methods: Mapping[str, Any], test: hd.HierarchicalTest, fit: hd.Intervals
) -> Request[further.Outcome]:
    """`test` and `fit` are the results under `methods`, which is as `Settings.methods`."""
    used = {name: methods[name] for name in (key, "hierarchy", "intervals")}
    make = partial(_as_on_its_page, key, used, test)
    run = partial(further.run, key, completed(key, methods[key]), test, fit, make)
    inputs = (identity(test.data), test.alpha, digest(used))
    return Request(f"{further.FURTHER[key].title} for the report", inputs, run)


def _as_on_its_page(
    key: str, methods: Mapping[str, Any], test: hd.HierarchicalTest, call: Call, data: hd.Dataset
) -> object:
    """The result of `call`, by way of the request that the method's page makes."""
    given = dict(call.keywords)
    match key:
        case "stability":
            return fetch(selection.stability(data, **given))
        case "post_selection":
            return fetch(selection.after_selection(data, **given))
        case "model_set":
            return fetch(selection.models(data, **given))
        case "residuals":
            return fetch(checks.residual_tests(data, test.alpha, **given))
        case "design":
            return fetch(checks.design_diagnostics(data, **given))
        case "missing":
            alpha = given.pop("alpha")
            return replace(fetch(checks.missing_sensitivity(data, **given)), alpha=alpha)
        case "network":
            chosen = {name: methods[key][name] for name in ("model", "method")}
            if given["variables"] is test:
                source = hierarchy(data, **methods["hierarchy"])
                request = checks.network_of_findings(source, test, **chosen)
            else:
                request = checks.network(data, tuple(given["variables"]), **chosen)
            return fetch(request).at(given["alpha"], given["adjustment"])
    return call(data)
