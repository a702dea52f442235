"""The picture and the notebook card of each check and of a network."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import check_plots, checks, network
from hdexplore.methods.checks.diagnostics import DesignDiagnostics
from hdexplore.methods.checks.missing import MissingSensitivity
from hdexplore.methods.checks.residuals import ResidualTests
from hdexplore.methods.networks.network import Network

KINDS = (ResidualTests, MissingSensitivity, DesignDiagnostics, Network)
Result = ResidualTests | MissingSensitivity | DesignDiagnostics | Network


def figure(result: Result, **options: Any) -> go.Figure:
    match result:
        case ResidualTests():
            return check_plots.residual_plot(result, **options)
        case MissingSensitivity():
            return check_plots.fill_plot(result, **options)
        case DesignDiagnostics():
            return check_plots.mimic_plot(result, **options)
    return network.network_graph(result, **options)


def card(result: Result, alpha: float = 0.05) -> tuple[str, pd.DataFrame, str, list[str]]:
    """The answer, the table, the attribute that holds it, and notes.

    `alpha` is for residual tests, as the other results have their own or need none.
    """
    match result:
        case ResidualTests():
            reading, notes = checks.of_residuals(result, alpha), checks.residual_notes(result)
        case MissingSensitivity():
            reading, notes = checks.of_missing(result), list(result.notes)
        case DesignDiagnostics():
            reading, notes = (
                checks.of_design(result),
                [checks.of_compatibility(result), *result.notes],
            )
        case Network():
            notes = [network.promise(result), *network.notes(result)]
            return network.answer(result), result.edges, "edges", notes
    return (
        reading.answer,
        result.table,
        "table",
        [*filter(None, [reading.advice, reading.caveat]), *notes],
    )
