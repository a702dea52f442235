"""The findings of many responses, in a sentence and as a grid of regions by responses."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label
from hdexplore.charts.verdicts import withdrawal
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.catalogue import HIERARCHY_METHODS
from hdexplore.methods.genome.regions import VAGUE
from hdexplore.methods.genome.responses import ManyResponses

MOST_REGIONS = 80

_ROW_PIXELS = 26
_MOST_WRITTEN = 14
_FAMILIES = {"gaussian": "numeric", "binomial": "yes or no", "cox": "survival time"}
# Never opaque, so that the page's own text colour can be read on every cell.
_SHADES = ((0, palette.tint(palette.SIGNIFICANT, 0.1)), (1, palette.tint(palette.SIGNIFICANT, 0.6)))


def answer(result: ManyResponses) -> str:
    findings, count = result.findings, int(result.responses["problem"].eq("").sum())
    if findings.empty:
        return (
            f"Nothing is significantly linked to {'any of ' * (count > 1)}the "
            f"{counted(count, 'response')} at α = {percent(result.alpha)}."
        )
    found = findings["response"].unique()
    subject = f"{len(found):,} of {count:,} responses" if count > 1 else "The one response"
    if len(found) == count > 1:
        subject = "Both responses" if count == 2 else f"All {count:,} responses"
    sentence = f"{subject} {'has' if len(found) == 1 else 'have'} findings: {listing(found)}."
    located = findings[findings["size"] < VAGUE].groupby("region", observed=True)["response"]
    if located.ngroups == 0:
        return f"{sentence} Signal is present, but not located."
    shared = int((located.nunique() > 1).sum())
    return (
        f"{sentence} They are narrowed down to {counted(located.ngroups, _place(result))}"
        + f", {shared:,} of them linked to more than one response" * bool(shared)
        + "."
    )


def _place(result: ManyResponses) -> str:
    """What to call a row of the overview: only a genome has regions."""
    return "region" if "chromosome" in result.findings else "group"


def promise(result: ManyResponses) -> str:
    """The error rate, and what it is the rate of."""
    count, share = len(result.responses), percent(result.alpha)
    stated = f"For each response, this method reports a false group in at most {share} of studies."
    if result.overall:
        stated = (
            f"Over all {counted(count, 'response')} together, this method reports a false group in "
            f"at most {share} of studies."
        )
    elif count > 1:
        bound = percent(min(count * result.alpha, 1))
        stated += f" Over all {count:,} together, that can add up to {bound}."
    return withdrawal(HIERARCHY_METHODS[result.method], lam_given=result.lam_given) or stated


def problems(result: ManyResponses) -> list[str]:
    """A sentence for each response that could not be analysed."""
    failed = result.responses["problem"].loc[lambda problem: problem != ""]
    return [f"{short(str(name))} was not analysed. {why}" for name, why in failed.items()]


def findings_shown(result: ManyResponses) -> pd.DataFrame:
    """The findings without the columns that their `region` repeats, and with the long one last."""
    table = result.findings.drop(columns=["chromosome", "start", "end"], errors="ignore")
    return table[[*table.columns.drop("variables"), "variables"]]


def responses_shown(result: ManyResponses) -> pd.DataFrame:
    """A row for each response, with its family in plain words."""
    return result.responses.replace({"family": _FAMILIES})


def grid_caption(result: ManyResponses) -> str:
    more = result.findings["region"].nunique() > MOST_REGIONS
    return (
        "R² is the share of a response's variation that is lost without the finding, added up "
        f"where a {_place(result)} holds several. A blank means no finding, which does not show "
        "that there is no effect."
        + f" These are the {MOST_REGIONS} {_place(result)}s with the largest." * more
        + (
            f" In this simulation, {palette.TRUTH_MARK} holds a true effect and "
            f"{palette.FALSE_MARK} is a false finding."
        )
        * ("true_members" in result.findings)
    )


def _marks(findings: pd.DataFrame) -> dict[tuple[str, str], str]:
    """For the cells of simulated responses, whether every finding there holds a true effect."""
    if "true_members" not in findings:
        return {}
    known = findings.dropna(subset="true_members").sort_values("true_members", ascending=False)
    cells = zip(known["region"], known["response"], known["true_members"], strict=True)
    return {
        (region, response): f" {palette.TRUTH_MARK if true else palette.FALSE_MARK}"
        for region, response, true in cells
    }


def overview_grid(result: ManyResponses) -> go.Figure:
    """Regions by responses, shaded by R². Of very many regions, the strongest are drawn."""
    table = result.overview.loc[:, result.responses["problem"] == ""]
    table = table[table.max(axis=1).rank(ascending=False, method="first") <= MOST_REGIONS]
    rows, columns = (places.tolist() for places in np.nonzero(table.notna().to_numpy()))
    about = np.full(table.shape, "", object)
    about[rows, columns] = [
        f"<b>{label(table.columns[j])}</b><br>{label(table.index[i])}"
        for i, j in zip(rows, columns, strict=True)
    ]
    shares = table.to_numpy()
    marks, digits = _marks(result.findings), table.shape[1] <= _MOST_WRITTEN
    written = [
        f"{shares[i, j]:.3f}" * digits + marks.get((table.index[i], table.columns[j]), "")
        for i, j in zip(rows, columns, strict=True)
    ]
    figure = blank(130 + _ROW_PIXELS * max(len(table), 3))
    figure.add_heatmap(
        z=shares,
        zmin=0,
        zmax=max(np.nanmax(shares, initial=0), 0.01),
        colorscale=_SHADES,
        colorbar={"title": "R²", "thickness": 10, "len": 130, "lenmode": "pixels"},
        xgap=2,
        ygap=2,
        showscale=not digits,
        customdata=about,
        hovertemplate="%{customdata}<br>R² %{z:.3f}<extra></extra>",
        hoverongaps=False,
    )
    ink = {"size": 13, "weight": "bold"}
    figure.add_scatter(x=columns, y=rows, text=written, textfont=ink, mode="text", hoverinfo="skip")

    def axis(names: list[str], longest: int) -> dict[str, object]:
        ticks = {"tickvals": np.arange(len(names)), "ticktext": [label(n, longest) for n in names]}
        return {**ticks, "showgrid": False, "zeroline": False}

    regions = [re.sub(r"^(\d+|[XY]):", r"Chr \1: ", name) for name in table.index]
    return figure.update_layout(
        showlegend=False,
        xaxis=axis(list(table.columns), 18)
        | {"side": "top", "range": [-0.5, table.shape[1] - 0.5]},
        yaxis=axis(regions, 32) | {"range": [len(table) - 0.5, -0.5]},
    )
