"""The dashboard's pictures of the two tests, for use where there is no server."""

import json
import os
import tempfile
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from hdexplore.charts import bundle, dendrogram
from hdexplore.charts.forest import forest_plot, rows_to_draw
from hdexplore.charts.palette import PALETTES
from hdexplore.charts.verdicts import effect_unit, judged
from hdexplore.data.wording import percent
from hdexplore.methods.correlation import correlations
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.report.markup import render

WHOLE_TREE = 25_000
"""Up to so many variables every group can be opened. Beyond, those near the findings can."""

_MOST_CARDS = 200


def forest(fit: Intervals, alpha: float = 0.05, count: int = 12) -> go.Figure:
    """The `count` strongest effects per standard deviation, judged at `alpha`."""
    title = f"Change in {effect_unit(fit.data)} per standard deviation"
    return forest_plot(rows_to_draw(judged(fit, alpha), count), fit.scale, title)


def bare(figure: go.Figure) -> Any:
    """A figure without Plotly's template, as the page supplies one in its own colours."""
    return json.loads(figure.update_layout(template=None).to_json())


def tree_parts(test: HierarchicalTest) -> dict[str, Any]:
    """What templates/tree.html needs: the component, and all that it would ask a server for."""
    data, tree = test.data, test.tree
    opened = range(tree.root + 1) if data.p <= WHOLE_TREE else ()
    caption = f"Groups of variables linked to {data.response}, at α = {percent(test.alpha)}"
    payload = dendrogram.tree_payload(data, test, opened)
    cards = {}
    shown = test.findings["r_squared"].head(_MOST_CARDS)
    for node, r_squared in zip(shown.index.tolist(), shown.tolist(), strict=True):
        among = correlations(data, dendrogram.mapped_members(data, tree, node))
        cards[node] = dendrogram.group_payload(data, tree, node, among) | {"rSquared": r_squared}
    html, css, js = bundle.sources("tree")
    return {
        "data": payload | {"caption": caption, "palettes": PALETTES, "cards": cards},
        "whole": bool(opened),
        "html": Markup(html),
        "css": Markup(css),
        "js": Markup(js.replace("export default ", "const drawTree = ")),
    }


@dataclass(frozen=True, repr=False)
class Dendrogram:
    """The expandable tree as a web page, `html`. It is shown and saved as a Plotly figure is."""

    html: str

    @classmethod
    def of(cls, test: HierarchicalTest) -> "Dendrogram":
        return cls(render("dendrogram.html", tree=tree_parts(test)))

    def __repr__(self) -> str:
        return "Dendrogram (call show() or write_html(path))"

    def _repr_html_(self) -> str:
        return render("frame.html", page=self.html)

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Save it as a file that opens offline."""
        Path(path).write_text(self.html, "utf-8", "replace")

    def show(self) -> None:
        """Open it in the browser."""
        path = Path(tempfile.mkdtemp(prefix="hdexplore-"), "dendrogram.html")
        self.write_html(path)
        webbrowser.open(path.as_uri())
