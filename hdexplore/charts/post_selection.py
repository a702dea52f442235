"""Inference after selection in words, and drawn beside the naive intervals."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.forest import axis_ends, finite_with_zero
from hdexplore.charts.layout import blank, effect_axis, label, marked_name, row_axis
from hdexplore.charts.verdicts import effect_unit, worded
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.selection.post_selection import PostSelection
from hdexplore.methods.selection.selection_methods import POST_SELECTION_METHODS, RELATED

_MOST_DRAWN = 25
_ROW_PIXELS = 34
_OFFSET = 0.17
_EFFECTS = ["estimate", "ci_low", "ci_high", "naive_estimate", "naive_low", "naive_high", "target"]


def answer(result: PostSelection) -> str:
    """How many picks hold up, beside how many a naive fit would claim."""
    rows, response, noun = table(result), short(result.data.response), result.data.noun
    if rows.empty:
        return f"The Lasso picks no {noun} to explain {response}, so there is nothing to measure."
    held = rows.index[rows["verdict"] != "not significant"]
    naive = np.count_nonzero(rows["naive_p_value"] <= 1 - result.level)
    verdict = f"{listing(held) or 'none'} {'are' if len(held) > 1 else 'is'} significant"
    return (
        f"The Lasso picks {counted(len(rows), noun)} to explain {response}. Allowing for "
        f"that, {verdict} in their model, where a naive fit would claim {naive or 'none'}."
    )


def promise(result: PostSelection) -> str:
    """What the intervals cover, and how they fared if the truth is known."""
    rows, level = result.table, percent(result.level)
    sentence = worded(
        f"{'About ' * result.approximate}{level} of such intervals cover the variable's "
        "coefficient in the model of the picked variables. That is its own effect only if no "
        "variable that matters was left out.",
        result.data.noun,
    )
    if "target" not in rows or rows.empty:
        return sentence
    covered = rows["target"].between(rows["ci_low"], rows["ci_high"]).sum()
    naive = rows["naive_target"].between(rows["naive_low"], rows["naive_high"]).sum()
    return f"{sentence} Here {covered} of {len(rows)} do, and {naive} of the naive ones."


def notes(result: PostSelection) -> list[str]:
    noun = result.data.noun
    said = [worded(POST_SELECTION_METHODS[result.method].assumes, noun), *result.notes]
    if result.data.mixed:
        said.append(RELATED)
    if result.approximate:
        said.append(
            f"The noise level, {result.sigma:.3g}, was estimated from the same data, so the "
            "intervals are approximate."
        )
    if np.isinf(result.table[["ci_low", "ci_high"]]).any(axis=None):
        said.append("An interval without an end means that the data do not limit it on that side.")
    if len(result.table) > _MOST_DRAWN:
        said.append(f"The chart has the first {_MOST_DRAWN} {noun}s.")
    return [*said, f"{noun.title()}s that were not picked get no statement."]


def table(result: PostSelection) -> pd.DataFrame:
    """From the smallest p-value on, with a verdict by the adjusted one."""
    rows = result.table.sort_values("p_value", kind="stable")
    significant = rows["p_adjusted"] <= 1 - result.level
    false = significant & ~rows.get("active", significant)
    verdict = np.select([false, significant], ["false finding", "significant"], "not significant")
    shown = ["estimate", "ci_low", "ci_high", "p_adjusted", "verdict"]
    shown += ["naive_low", "naive_high", "naive_p_value", "target", "identical_to"]
    return rows.assign(verdict=verdict).filter(shown)


def figure(result: PostSelection) -> go.Figure:
    """Two intervals for each picked variable, per standard deviation."""
    judged = table(result).head(_MOST_DRAWN)
    rows = result.table.loc[judged.index].filter(_EFFECTS).mul(result.scale[judged.index], axis=0)
    # One very long interval must not squeeze the rest, so it runs off the axis.
    core = finite_with_zero(rows.drop(columns=["ci_low", "ci_high"]))
    span = np.ptp(core) or 1.0
    low, high = axis_ends(finite_with_zero(rows).clip(core.min() - span / 2, core.max() + span / 2))
    rows = rows.assign(row=np.arange(len(rows)), name=[label(name) for name in rows.index])
    picture = blank(130 + _ROW_PIXELS * len(rows))

    def add(part: pd.DataFrame, name: str, colour: str, symbol: str, offset: float) -> None:
        estimate, lows, highs = (part.iloc[:, k] for k in range(3))
        x = estimate.fillna(2 * low - high)
        # A polyhedral interval need not hold its estimate, so it is a line of its own.
        ends = np.column_stack([lows, highs, np.full(len(part), np.nan)]).clip(low, high)
        picture.add_scatter(
            x=ends.ravel(),
            y=np.repeat(part["row"] + offset, 3),
            mode="lines",
            line={"color": colour, "width": 2.5 if offset < 0 else 1.5},
            legendgroup=name,
            showlegend=False,
            hoverinfo="skip",
        )
        picture.add_scatter(
            x=x,
            y=part["row"] + offset,
            name=name,
            legendgroup=name,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9 if offset < 0 else 7},
            customdata=list(
                zip(
                    part["name"], lows.map("{:.3g}".format), highs.map("{:.3g}".format), strict=True
                )
            ),
            hovertemplate="<b>%{customdata[0]}</b><br>%{x:.3g} (%{customdata[1]} to "
            f"%{{customdata[2]}})<extra>{name}</extra>",
        )

    for verdict, (colour, symbol) in palette.VERDICTS.items():
        if len(part := rows[judged["verdict"] == verdict]):
            add(
                part[[*_EFFECTS[:3], "row", "name"]], verdict.capitalize(), colour, symbol, -_OFFSET
            )
    add(rows[[*_EFFECTS[3:6], "row", "name"]], "Naive", palette.LASSO, "diamond", _OFFSET)
    if "target" in rows:
        picture.add_scatter(
            x=rows["target"],
            y=rows["row"] - _OFFSET,
            name="True value in this model",
            mode="markers",
            marker={"color": palette.TRUTH, "symbol": "star", "size": 10},
            hovertemplate="True value %{x:.3g}<extra></extra>",
        )
    active = result.table.get("active", pd.Series(False, result.table.index))
    names = [
        marked_name(str(name), verdict, active=bool(active[str(name)]))
        for name, verdict in judged["verdict"].items()
    ]
    title = f"Change in {effect_unit(result.data)} per standard deviation"
    return picture.update_layout(xaxis=effect_axis(title, (low, high)), yaxis=row_axis(names))
