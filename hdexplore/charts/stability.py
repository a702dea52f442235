"""Stability selection in words, as paths and as tables."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label, marked_name
from hdexplore.charts.verdicts import worded
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.selection.selection_methods import (
    RELATED,
    STABILITY_BOUNDS,
    STABILITY_METHODS,
)
from hdexplore.methods.selection.selection_truth import count_active
from hdexplore.methods.selection.stability import StabilitySelection

_MOST_LINES = 300
_NAMED, _FEWEST_NAMED = 12, 4


def answer(result: StabilitySelection) -> str:
    """Which variables are selected, and which are stable but could be replaced."""
    rows, often = result.table, f"at least {percent(result.threshold)} of half-samples"
    chosen, response = rows[rows["selected"]], short(result.data.response)
    doubtful = rows.index[rows["stable"] & ~rows["selected"]]
    if len(chosen) == len(doubtful) == 0:
        sentence = f"No {result.data.noun} is picked to explain {response} in {often}."
        if len(rows) == 0:
            return sentence
        first = percent(rows["frequency"].iloc[0])
        return f"{sentence} The closest is {short(rows.index[0])}, with {first}."
    could = f"but other {result.data.noun}s could take"
    if len(chosen) == 0:
        verb, their = ("is", "its") if len(doubtful) == 1 else ("are", "their")
        picked = f"{listing(doubtful)} {verb} picked to explain {response} in {often}"
        return f"{picked}, {could} {their} place, so nothing is selected."
    names = [
        f"{name} (or an identical column)" if twins else str(name)
        for name, twins in chosen["identical_to"].items()
    ]
    verb = "is" if len(names) == 1 else "are"
    sentence = f"{listing(names)} {verb} picked to explain {response} in {often}."
    if len(doubtful):
        verb, their = ("is", "its") if len(doubtful) == 1 else ("are", "their")
        sentence += f" So {verb} {listing(doubtful, 3)}, {could} {their} place."
    return sentence


def promise(result: StabilitySelection) -> str:
    """The error rate, and how the selection compares with the truth if that is known."""
    method, rows, noun = STABILITY_METHODS[result.method], result.table, result.data.noun
    sentence = (
        f"On average over studies, the number of selected {noun}s without an effect is at most "
        f"{result.expected_false:.3g}."
    )
    if not method.vouched:
        assumes = worded(method.assumes, noun)
        sentence = f"The bound on false selections is {result.expected_false:.3g}. {assumes}"
    if "active" not in rows:
        return sentence
    chosen, active = rows[rows["selected"]], count_active(result.data)
    false = listing(chosen.index[~chosen["active"]])
    found = f" True effects selected: {chosen['active'].sum():,} of {active:,}." * (active > 0)
    return sentence + found + (f" False selections: {false}." if false else " No false selection.")


def notes(result: StabilitySelection) -> list[str]:
    how = (
        f"The Lasso ran on {2 * result.pairs:,} half-samples, and picked up to "
        f"{counted(result.q, result.data.noun)} in each."
    )
    advice = (
        f"Correlated {result.data.noun}s share their votes, so a tight group can fall short "
        "although it matters. The hierarchical test finds such groups."
    )
    return [how, *result.notes, *[RELATED] * result.data.mixed, advice]


def table(result: StabilitySelection) -> pd.DataFrame:
    """Every variable that was picked, with a verdict in words."""
    rows = result.table
    false = rows["selected"] & ~rows.get("active", rows["selected"])
    verdict = np.select(
        [false, rows["selected"], rows["stable"]],
        ["false selection", "selected", "stable, but replaceable"],
        "not stable",
    )
    rivals = ["rival", "p_rival"] if rows["p_rival"].notna().any() else []
    return rows.assign(verdict=verdict)[["frequency", "verdict", *rivals, "identical_to"]]


def bounds_table(result: StabilitySelection) -> pd.DataFrame:
    """All three bounds at the result's q and threshold."""
    rows = [
        (
            STABILITY_BOUNDS[str(key)].title + " (used)" * (key == result.bound),
            f"{bound:.3g}" if np.isfinite(bound) else "does not apply",
            STABILITY_BOUNDS[str(key)].assumes,
        )
        for key, bound in result.bounds.items()
    ]
    return pd.DataFrame(rows, columns=["Bound", "At most", "Condition"])


def figure(result: StabilitySelection) -> go.Figure:
    """Each variable's frequency as the Lasso is allowed more, with the leading ones named."""
    rows = result.table
    active = rows.get("active", pd.Series(False, rows.index))
    leading = rows["stable"] | active | (np.arange(len(rows)) < _FEWEST_NAMED)
    named = rows.index[leading][:_NAMED]
    sizes = np.arange(result.q + 1)
    rest = result.paths.drop(columns=named).to_numpy().T[:_MOST_LINES]
    picture = blank(420)
    picture.add_scatter(
        x=np.tile(np.append(sizes, np.nan), len(rest)),
        y=np.pad(rest, ((0, 0), (1, 1)), constant_values=((0, 0), (0, np.nan))).ravel(),
        name="Others",
        mode="lines",
        line={"color": palette.NOT_SIGNIFICANT, "width": 1},
        opacity=0.35,
        hoverinfo="skip",
        legendrank=2000,
    )
    for name, colour, symbol in zip(named, cycle(palette.SERIES), cycle(palette.SYMBOLS)):
        selected, stable = rows.loc[name, "selected"], rows.loc[name, "stable"]
        verdict = "significant" if selected else "not significant"
        if selected and "active" in rows and not active[name]:
            verdict = "false finding"
        dash = "solid" if selected else "dash" if stable else "dot"
        picture.add_scatter(
            x=sizes,
            y=np.append(0, result.paths[name]),
            name=marked_name(name, verdict, active=bool(active[name])),
            mode="lines+markers",
            marker={"symbol": symbol, "size": 8, "maxdisplayed": 5},
            line={"color": colour, "width": 3 if selected else 2, "dash": dash},
            hovertemplate=f"<b>{label(name)}</b><br>%{{y:.0%}} with up to %{{x}}<extra></extra>",
        )
    picture.add_hline(
        result.threshold,
        line={"color": palette.NOT_SIGNIFICANT, "width": 1, "dash": "dash"},
        annotation={"text": "threshold", "font_size": 11},
        annotation_position="top right",
    )
    return picture.update_layout(
        showlegend=True,
        xaxis={
            "title": f"{result.data.noun.title()}s that the Lasso may pick",
            "range": [0, result.q],
            "dtick": 1 if result.q < 8 else None,
            "showgrid": False,
        },
        yaxis={"title": "Share of half-samples", "tickformat": ".0%", "range": [0, 1.03]},
    )
