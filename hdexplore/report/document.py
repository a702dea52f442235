"""report.html: what the dashboard says and draws, in one file that needs nothing else."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from hdexplore.charts import answers, bundle, verdicts
from hdexplore.charts.curves import error_curve, path_plot
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import answer
from hdexplore.data.wording import percent
from hdexplore.methods.catalogue import ESTIMATORS, GROUP_STATISTICS
from hdexplore.methods.cross_validation import CrossValidation
from hdexplore.methods.hierarchy import HierarchicalTest
from hdexplore.methods.intervals import Intervals
from hdexplore.methods.named_group import GroupTestResult
from hdexplore.methods.path import LassoPath
from hdexplore.report import pictures
from hdexplore.report.markup import columns, render
from hdexplore.report.paragraph import Methods
from hdexplore.report.settings import Settings, source_title

_FEWEST_ROWS, _MOST_DRAWN, _MOST_ROWS = 12, 50, 500


@dataclass(frozen=True, eq=False)
class Results:
    """What a report is made from. `group` is the test of a named group, if there is one."""

    test: HierarchicalTest
    fit: Intervals
    path: LassoPath
    cv: CrossValidation
    group: GroupTestResult | None = None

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
    figures = {
        "intervals": pictures.forest(fit, test.alpha, min(count, _MOST_DRAWN)),
        "path": path_plot(results.path, results.cv),
        "cross-validation": error_curve(results.cv),
    }
    return render(
        "report.html",
        data=data,
        settings=settings,
        source=source_title(settings.origin),
        alpha=percent(test.alpha),
        about=[answers.describe(data), answers.describe_truth(data)],
        hierarchy=_hierarchy(results),
        intervals=_intervals(results, table, min(count, _MOST_ROWS)),
        group=results.group and _group(results.group),
        estimator=ESTIMATORS[settings.methods["path"]["estimator"]].title,
        cv=results.cv,
        methods=methods,
        script=script,
        tree=pictures.tree_parts(test),
        figures={name: _bare(figure) for name, figure in figures.items()},
        saving=Markup(bundle.sources("save")[2]),
        plotly=Markup(get_plotlyjs()),
    )


def _hierarchy(results: Results) -> dict[str, Any]:
    test = results.test
    findings = findings_table(test.data, test)
    return {
        "answer": results.summary(),
        "promise": verdicts.group_promise(test),
        "table": columns(findings),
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
        "table": columns(shown.assign(verdict=table["verdict"])),
        "shown": len(shown),
        "tested": len(table),
        "disagreements": verdicts.disagreements(fit, results.test),
        "notes": verdicts.interval_notes(fit),
    }


def _group(group: GroupTestResult) -> dict[str, Any]:
    statistic = GROUP_STATISTICS[group.statistic]
    return {
        "table": columns(pd.DataFrame({"variables": [group.variables], "p_value": group.p_value})),
        "withdrawal": verdicts.withdrawal(statistic, lam_given=group.lam_given),
        "notes": [note for note in group.notes if note != statistic.assumes],
    }


def _bare(figure: go.Figure) -> Any:
    """A figure without Plotly's template, as the page supplies one in its own colours."""
    return json.loads(figure.update_layout(template=None).to_json())
