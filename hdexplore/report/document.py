"""report.html: what the dashboard says and draws, in one file that needs nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from hdexplore.charts import answers, bundle, genome, verdicts
from hdexplore.charts.curves import error_curve, path_plot
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import answer
from hdexplore.charts.manhattan import locus_plot, manhattan
from hdexplore.charts.tables import headings
from hdexplore.data.wording import percent, without_keywords
from hdexplore.methods.catalogue import ESTIMATORS, GROUP_STATISTICS
from hdexplore.methods.genome.contrast import locus
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.regions import VAGUE, placed
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.groups.named_group import GroupTestResult
from hdexplore.methods.lasso.cross_validation import CrossValidation
from hdexplore.methods.lasso.path import LassoPath
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.report import pictures
from hdexplore.report.further import Outcome
from hdexplore.report.markup import columns, render
from hdexplore.report.paragraph import Methods
from hdexplore.report.settings import Settings, source_title

_FEWEST_ROWS, _MOST_DRAWN, _MOST_ROWS = 12, 50, 500
_MOST_LOCI, _MOST_ZOOMED = 40, 5
_FURTHER_ROWS = 10


@dataclass(frozen=True, eq=False)
class Results:
    """What a report is made from. `group` is the test of a named group, if there is one.

    A table has a `path` and its `cv`. Genotypes have a `scan` in their place, as a whole path would
    take far longer than both tests. `further` has the methods that were asked for besides.
    """

    test: HierarchicalTest
    fit: Intervals
    path: LassoPath | None
    cv: CrossValidation | None
    group: GroupTestResult | None = None
    scan: MarginalScan | None = None
    further: tuple[Outcome, ...] = ()

    @cached_property
    def loci(self) -> pd.DataFrame | None:
        """The joint findings beside the marginal hits."""
        return None if self.scan is None else genome.loci_table(self.scan, self.test)

    def summary(self) -> str:
        """The findings in a sentence or two."""
        data = self.test.data
        return answer(data, findings_table(data, self.test), self.test.alpha)


def document(settings: Settings, results: Results, methods: Methods, script: str) -> str:
    """The text of report.html."""
    test, fit, data = results.test, results.fit, results.test.data
    table = verdicts.judged(fit, test.alpha)
    significant = int((table["verdict"] != "not significant").sum())
    count = max(_FEWEST_ROWS, significant)
    figures = {"intervals": pictures.forest(fit, test.alpha, min(count, _MOST_DRAWN))}
    if results.path is not None and results.cv is not None:
        figures["path"] = path_plot(results.path, results.cv)
        figures["cross-validation"] = error_curve(results.cv)
    genome_part = None
    if results.scan is not None and results.loci is not None:
        genome_part, drawn = _genome(results.scan, test, results.loci)
        figures |= drawn
    for outcome in results.further:
        figures |= {name: figure for name, _, figure in _figures(outcome)}
    return render(
        "report.html",
        data=data,
        settings=settings,
        source=source_title(settings.origin),
        alpha=percent(test.alpha),
        about=[answers.describe(data), answers.describe_truth(data)],
        notes=list(map(without_keywords, data.notes)),
        genome=genome_part,
        hierarchy=_hierarchy(results),
        intervals=_intervals(results, table, min(count, _MOST_ROWS)),
        group=results.group and _group(results.group),
        estimator=ESTIMATORS[settings.methods["path"]["estimator"]].title,
        cv=results.cv,
        further=[_further(outcome) for outcome in results.further],
        methods=methods,
        script=script,
        tree=pictures.tree_parts(test),
        figures={name: pictures.bare(figure) for name, figure in figures.items()},
        saving=Markup(bundle.sources("save")[2]),
        plotly=Markup(get_plotlyjs()),
    )


def _genome(
    scan: MarginalScan, test: HierarchicalTest, loci: pd.DataFrame
) -> tuple[dict[str, Any], dict[str, go.Figure]]:
    """The words and the figures of the part on the genome."""
    figures = {"manhattan": manhattan(scan, test.alpha, loci)}
    findings = test.findings
    zoomed = placed(findings[findings["size"] < VAGUE])["lead"].head(_MOST_ZOOMED).tolist()
    threshold, true = scan.threshold(test.alpha), answers.active_variables(scan.data)
    for k, lead in enumerate(zoomed, 1):
        rows = locus(scan, lead, genome.usual_flank(scan))
        figures[f"locus-{k}"] = locus_plot(rows, lead, threshold, loci, true)
    words = {
        "answer": genome.answer(test),
        "marginal": f"{genome.marginal(scan, test.alpha, loci)} {genome.inflation(scan)}",
        "table": columns(loci.head(_MOST_LOCI)),
        "more": max(len(loci) - _MOST_LOCI, 0),
        "caption": genome.CONTRAST,
        "zoomed": zoomed,
    }
    return words, figures


def _hierarchy(results: Results) -> dict[str, Any]:
    test = results.test
    findings = findings_table(test.data, test)
    return {
        "answer": results.summary(),
        "promise": verdicts.group_promise(test),
        "table": columns(findings, headings(test.data.noun)),
        "empty": verdicts.empty_result(test.data, test.detectable()) if findings.empty else [],
        "notes": verdicts.group_notes(test),
    }


def _intervals(results: Results, table: pd.DataFrame, count: int) -> dict[str, Any]:
    fit, data = results.fit, results.fit.data
    promise = verdicts.interval_promise(fit, results.test.alpha)
    shown = table.head(count).drop(columns=["verdict", "std_error", "lasso"])
    return {
        "answer": answers.intervals(data, table),
        "promise": f"{promise} {answers.intervals_against_truth(data, table)}",
        "level": percent(fit.level),
        "simultaneous": fit.simultaneous,
        "table": columns(shown.assign(verdict=table["verdict"]), headings(data.noun)),
        "shown": len(shown),
        "tested": len(table),
        "disagreements": verdicts.disagreements(fit, results.test),
        "notes": verdicts.interval_notes(fit),
    }


def _figures(outcome: Outcome) -> list[tuple[str, str, go.Figure]]:
    """The name, the caption and the figure of each of its charts."""
    drawn = outcome.part.figures.items() if outcome.part else ()
    return [(outcome.key + f"-{k}" * (k > 1), *each) for k, each in enumerate(drawn, 1)]


def _further(outcome: Outcome) -> dict[str, Any]:
    part, tables = outcome.part, {}
    if part:
        tables = {title: table for title, table in part.tables.items() if len(table)}
    return {
        "key": outcome.key,
        "method": outcome.method,
        "reason": outcome.reason,
        "part": part,
        "charts": [(name, caption) for name, caption, _ in _figures(outcome)],
        "tables": [
            (title, columns(table.head(_FURTHER_ROWS)), max(len(table) - _FURTHER_ROWS, 0))
            for title, table in tables.items()
        ],
    }


def _group(group: GroupTestResult) -> dict[str, Any]:
    statistic = GROUP_STATISTICS[group.statistic]
    return {
        "table": columns(pd.DataFrame({"variables": [group.variables], "p_value": group.p_value})),
        "withdrawal": verdicts.withdrawal(statistic, lam_given=group.lam_given),
        "notes": [note for note in group.notes if note != statistic.assumes],
    }
