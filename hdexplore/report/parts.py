"""What each further method shows in a report, from the sentences and figures of its page."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

import hdexplore as hd
from hdexplore.charts import check_plots, checks, model_sets, network, post_selection, stability
from hdexplore.methods.networks.nodes import located_variables


@dataclass(frozen=True)
class Part:
    """A section of report.html, and the table of its CSV file.

    Attributes:
        figures: Each under its caption.
        tables: Each under its heading. The first is the top of `csv`, as a reader wants it.
    """

    answer: str
    promise: str
    figures: dict[str, go.Figure]
    tables: dict[str, pd.DataFrame]
    notes: Sequence[str]
    csv: pd.DataFrame


def of_stability(result: hd.StabilitySelection, _: hd.HierarchicalTest) -> Part:
    return Part(
        stability.answer(result),
        stability.promise(result),
        {
            "How often each variable is picked, as the Lasso may pick more.": stability.figure(
                result
            )
        },
        {
            "Variables that were picked": stability.table(result),
            "The three bounds on false selections": stability.bounds_table(result),
        },
        stability.notes(result),
        result.table,
    )


def of_post_selection(result: hd.PostSelection, _: hd.HierarchicalTest) -> Part:
    caption = "A naive fit uses all samples as if the model had been chosen in advance."
    table = post_selection.table(result)
    return Part(
        post_selection.answer(result),
        post_selection.promise(result),
        {} if table.empty else {caption: post_selection.figure(result)},
        {"Variables that were picked, in the data's own units": table},
        post_selection.notes(result),
        result.table.loc[table.index],
    )


def of_model_set(result: hd.ModelSet, _: hd.HierarchicalTest) -> Part:
    caption = "Each column is a model that fits, and from which nothing can be dropped."
    telling, table = result.count > 0 and not result.sizes[0], model_sets.table(result)
    return Part(
        model_sets.answer(result),
        model_sets.promise(result),
        {caption: model_sets.figure(result)} if telling else {},
        {"Simplest models": table} if telling else {},
        model_sets.notes(result),
        table,
    )


def of_residuals(result: hd.ResidualTests, test: hd.HierarchicalTest) -> Part:
    against = check_plots.residual_axes(result, test.alpha)[0]
    figures = {"The residuals and their local mean.": check_plots.residual_plot(result, against)}
    if result.data.family == "gaussian":
        figures["The residuals against a normal law."] = check_plots.quantile_plot(result)
    table = checks.residual_table(result, test.alpha)
    return Part(
        *_opening(checks.of_residuals(result, test.alpha)),
        figures,
        {"Can anything predict the residuals?": table},
        checks.residual_notes(result),
        table,
    )


def of_missing(result: hd.MissingSensitivity, _: hd.HierarchicalTest) -> Part:
    caption = "The mark has the gaps predicted, the band spans the fills, the line all intervals."
    return Part(
        *_opening(checks.of_missing(result)),
        {caption: check_plots.fill_plot(result)},
        {"Estimates under the fills": result.table, "Fills": checks.fill_table(result)},
        result.notes,
        result.table,
    )


def of_design(result: hd.DesignDiagnostics, _: hd.HierarchicalTest) -> Part:
    caption = "The variables that best mimic those with effects."
    return Part(
        *_opening(checks.of_design(result)),
        {} if result.table.empty else {caption: check_plots.mimic_plot(result)},
        {"Closest mimics": result.table},
        [checks.of_compatibility(result), *result.notes],
        result.table,
    )


def of_network(result: hd.Network, test: hd.HierarchicalTest) -> Part:
    heading = "The closest pairs, none of them significant" if result.edges.empty else "Edges"
    return Part(
        network.answer(result),
        network.promise(result),
        {"The direct links.": network.network_graph(result, located_variables(test))},
        {heading: network.edge_table(result)},
        network.notes(result),
        network.edge_table(result, closest=0),
    )


def _opening(reading: checks.Reading) -> tuple[str, str]:
    return reading.answer, f"{reading.advice} {reading.caveat}".strip()
