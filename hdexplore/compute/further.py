"""Requests for the further methods of a report."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import hdexplore as hd
from hdexplore.compute.keys import digest
from hdexplore.jobs import Request
from hdexplore.report import further
from hdexplore.report.keywords import completed


def outcome(
    key: str, methods: Mapping[str, Any], test: hd.HierarchicalTest, fit: hd.Intervals
) -> Request[further.Outcome]:
    """`test` and `fit` are the results under `methods`, which is as `Settings.methods`."""
    used = {name: methods[name] for name in (key, "hierarchy", "intervals")}
    run = partial(further.run, key, completed(key, methods[key]), test, fit)
    inputs = ("report", test.data.digest, test.alpha, digest(used))
    return Request(further.FURTHER[key].title, inputs, run)
