"""What `plot()` draws and a notebook shows, for each kind of result."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import (
    answers,
    check_displays,
    genome,
    model_sets,
    post_selection,
    responses,
    stability,
    study_answers,
    verdicts,
)
from hdexplore.charts.agreement import agreement_grid
from hdexplore.charts.curves import error_curve, path_plot
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import answer
from hdexplore.charts.manhattan import manhattan
from hdexplore.charts.overview import correlation_map
from hdexplore.charts.studies import power_plot, study_plot
from hdexplore.data import Dataset
from hdexplore.data.wording import percent
from hdexplore.experiments.planner import SamplePlan
from hdexplore.experiments.studies import Study
from hdexplore.methods.correlation import correlation_overview
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.responses import ManyResponses
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.lasso.cross_validation import CrossValidation
from hdexplore.methods.lasso.path import LassoPath
from hdexplore.methods.selection.model_set import ModelSet
from hdexplore.methods.selection.post_selection import PostSelection
from hdexplore.methods.selection.stability import StabilitySelection
from hdexplore.methods.variables.comparison import Comparison
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.report.markup import columns, render
from hdexplore.report.pictures import Dendrogram, forest

_ROWS = 10
_SELECTION = {StabilitySelection: stability, PostSelection: post_selection, ModelSet: model_sets}


def plot(result: object, **options: Any) -> go.Figure | Dendrogram:
    """The picture of a result."""
    match result:
        case HierarchicalTest():
            return Dendrogram.of(result, **options)
        case Intervals():
            figure = forest(result, **options)
        case LassoPath():
            figure = path_plot(result, **options)
        case CrossValidation():
            figure = error_curve(result, **options)
        case Comparison():
            figure = _agreement(result, **options)
        case MarginalScan():
            figure = _manhattan(result, **options)
        case ManyResponses():
            figure = responses.overview_grid(result, **options)
        case Study():
            figure = study_plot(result, **options)
        case SamplePlan():
            figure = power_plot(result, **options)
        case StabilitySelection() | PostSelection() | ModelSet():
            figure = _SELECTION[type(result)].figure(result, **options)
        case _ if isinstance(result, check_displays.KINDS):
            figure = check_displays.figure(result, **options)
        case Dataset():
            matrix = correlation_overview(result, **options).matrix
            figure = correlation_map(matrix, answers.active_variables(result))
        case _:
            raise TypeError(f"A {type(result).__name__} has no picture.")
    return figure.update_layout(template="plotly_white")


def to_html(result: object) -> str:
    """A result in a sentence, the top of its table, and its notes. Nothing is computed."""
    match result:
        case HierarchicalTest():
            lead = answer(result.data, findings_table(result.data, result), result.alpha)
            notes = [verdicts.group_promise(result), *verdicts.group_notes(result)]
            return _card(lead, result.findings, "findings", notes)
        case Intervals():
            kind = "Simultaneous" if result.simultaneous else "Individual"
            lead = f"{kind} {percent(result.level)} intervals, from the smallest p-value on."
            table = result.table.sort_values("p_value", kind="stable")
            return _card(lead, table, "table", verdicts.interval_notes(result))
        case Comparison():
            lead = answers.agreement(result.found)
            return _card(lead, result.p_adjusted, "p_adjusted", list(result.refused.values()))
        case LassoPath():
            first = result.entered.ne(0).idxmax().to_frame("enters at λ")
            return _card(repr(result), first, "entered")
        case CrossValidation():
            curve = pd.DataFrame({"mean": result.mean, "se": result.se}, result.lambdas)
            chosen = curve.loc[[result.lambda_min, result.lambda_1se]].reset_index(names="λ")
            chosen.index = pd.Index(["lambda_min", "lambda_1se"], name="choice")
            return _card(f"The {result.loss} on left-out samples.", chosen)
        case MarginalScan():
            table = result.table.nlargest(_ROWS, "neg_log10_p")
            return _card(genome.marginal(result, 0.05), table, notes=[genome.inflation(result)])
        case ManyResponses():
            notes = [responses.promise(result), *responses.problems(result)]
            return _card(responses.answer(result), result.findings, "findings", notes)
        case Study():
            table = result.summary.set_index("method")
            return _card(study_answers.answer(result), table, "summary", list(result.notes))
        case SamplePlan():
            lead = " ".join(study_answers.plan_answer(result))
            return _card(lead, result.table, "table", list(result.notes))
        case StabilitySelection() | PostSelection() | ModelSet():
            charts = _SELECTION[type(result)]
            name = "minimal" if isinstance(result, ModelSet) else "table"
            notes = [charts.promise(result), *charts.notes(result)]
            return _card(charts.answer(result), charts.table(result), name, notes)
        case _ if isinstance(result, check_displays.KINDS):
            return _card(*check_displays.card(result))
        case Dataset():
            lead = f"{answers.describe(result)} {answers.describe_truth(result)}"
            return _card(lead, pd.DataFrame(), notes=list(result.notes))
    raise TypeError(f"A {type(result).__name__} has no display.")


def _manhattan(scan: MarginalScan, test: HierarchicalTest | None = None) -> go.Figure:
    if test is None:
        return manhattan(scan)
    return manhattan(scan, test.alpha, genome.loci_table(scan, test))


def _agreement(comparison: Comparison) -> go.Figure:
    judged = comparison.found.map({True: "significant", False: "not significant"}.__getitem__)
    data = next(iter(comparison.fits.values())).data
    return agreement_grid(comparison.p_adjusted, judged, answers.active_variables(data))


def _card(lead: str, table: pd.DataFrame, name: str = "", notes: list[str] | None = None) -> str:
    """`name` is the attribute that holds all of `table`. Columns keep their names in code."""
    rest = len(table) - _ROWS
    more = f"{rest:,} more in .{name}"
    shown = columns(table.head(_ROWS), headings={})
    return render("card.html", lead=lead, table=shown, more=more * (rest > 0), notes=notes or [])
