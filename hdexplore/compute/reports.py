"""The request for a report."""

from typing import Any

from hdexplore.compute.keys import digest, identity
from hdexplore.data import Origin
from hdexplore.jobs import Request
from hdexplore.report import Report, Settings
from hdexplore.report.document import Results


def report(results: Results, origin: Origin | None, methods: dict[str, Any]) -> Request[Report]:
    """`results` are those under `methods`, of the data from `origin`."""
    data, alpha = results.test.data, results.test.alpha

    def write() -> Report:
        return Report.of(Settings.of(data, origin, alpha, **methods), results)

    inputs = (identity(data), repr(origin), alpha, digest(methods))
    return Request("Writing the report", inputs, write)
