"""A confidence set of models in words, as a grid of its simplest models, and as tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label, marked_name, row_axis, wrapped
from hdexplore.charts.verdicts import worded
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.selection.model_set import ModelSet
from hdexplore.methods.selection.selection_methods import MODEL_SET_METHODS, RELATED
from hdexplore.methods.selection.selection_truth import count_active, model_set_measures

MOST_MODELS_DRAWN = 24
_MOST_SUBSTITUTES = 12
_ROW_PIXELS = 24


def answer(result: ModelSet) -> str:
    """What every model needs, and which variables stand in for each other."""
    noun = result.data.noun
    response, size = short(result.data.response), counted(result.max_size, noun)
    if result.count == 0:
        return f"No model of up to {size} fits {response}: it takes more to explain it."
    if result.sizes[0]:
        return f"Even the model with no {noun} fits {response}, so none is needed."
    parts = [_with_stand_ins(role) for role in result.roles]
    fit = (
        f"{counted(result.count, 'model')} of up to {size} {'fit' if result.count > 1 else 'fits'}"
    )
    if not parts:
        return f"{fit} {response}, and no {noun} or small set of stand-ins is in all of them."
    every = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"Every small model that fits {response} has {every}."


def promise(result: ModelSet) -> str:
    """What the level means for this set, and how it fared if the truth is known."""
    level, size = percent(1 - result.alpha), counted(result.level_size or 0, "variable")
    if result.descriptive:
        sentence = "The same samples chose and tested the models, so the set has no stated level."
    elif result.level_size is None:
        sentence = (
            "Every model needs more than three variables. The search can miss a rival to a model "
            "that large, so the set has no stated level."
        )
    elif result.method != "default" and not result.complete:
        sentence = f"The nominal level is {level}. {MODEL_SET_METHODS[result.method].assumes}"
    else:
        sentence = (
            f"If no more than {size} matter, then in {level} of studies one of the models holds "
            "only variables that matter, so what they all need matters too."
        )
    sentence = worded(sentence, result.data.noun)
    if "active" not in result.candidates:
        return sentence
    if (active := count_active(result.data)) > result.max_size:
        return f"{sentence} Here {active:,} matter."
    measures = model_set_measures(result)
    if measures["listed"]:
        return f"{sentence} The true model is in the set."
    if measures["holds_truth"]:
        return f"{sentence} The true model is not in the set, but a part of it is."
    return f"{sentence} Neither the true model nor a part of it is in the set."


def notes(result: ModelSet) -> list[str]:
    candidates = counted(len(result.candidates), "candidate")
    sizes = listing((f"{n:,} of size {size}" for size, n in result.sizes.items() if n), 13)
    said = [
        f"{result.count:,} of the {counted(result.tested, 'model')} made from {candidates} pass"
        + (f": {sizes}." if sizes else ". Allow larger models, or use the hierarchical test."),
        *result.notes,
    ]
    if result.data.mixed:
        said.append(RELATED)
    if not result.complete:
        said.append(
            f"A {result.data.noun} whose effect is too weak to show may be missing from them all."
        )
    shown = {name for model in result.minimal["variables"] for name in model}
    twins = result.candidates["identical_to"]
    if copies := [
        f"{name} for {listing(same, 2)}" for name, same in twins.items() if same and name in shown
    ]:
        said.append(
            f"Identical columns count once, so one name stands for all: {'; '.join(copies[:5])}."
        )
    return said


def table(result: ModelSet) -> pd.DataFrame:
    """The models from which nothing can be dropped, best fit first."""
    rows = result.minimal.sort_values("explained", ascending=False, kind="stable")
    rows = rows.drop(columns="p_value") if (rows["p_value"] == 1).all() else rows
    return rows.assign(variables=rows["variables"].map(lambda names: names or ("(none)",)))


def shares_table(result: ModelSet) -> pd.DataFrame:
    rows = result.shares.to_frame().join(result.candidates["identical_to"])
    return rows.sort_values("share", ascending=False, kind="stable")


def figure(result: ModelSet) -> go.Figure:
    """A column for each of the best minimal models, and a band of rows for each role."""
    models = result.minimal.nlargest(MOST_MODELS_DRAWN, "explained")
    others = [name for model in models["variables"] for name in model]
    names = list(dict.fromkeys([*(name for role in result.roles for name in role), *others]))
    active = result.candidates.get("active", pd.Series(False, result.candidates.index))
    picture, top = blank(130 + _ROW_PIXELS * len(names)), -0.5
    for role in result.roles:
        picture.add_hrect(
            top + 0.08, top + len(role) - 0.08, fillcolor=palette.SHADE, line_width=0, layer="below"
        )
        top += len(role)
    places = [[names.index(name) for name in model] for model in models["variables"]]
    picture.add_scatter(
        x=np.repeat(np.arange(len(places)) + 1, 3),
        y=[y for rows in places for y in (min(rows, default=None), max(rows, default=None), None)],
        mode="lines",
        line={"color": palette.NOT_SIGNIFICANT, "width": 1},
        showlegend=False,
        hoverinfo="skip",
    )
    needed, standing = len(result.needed), sum(map(len, result.roles))
    kinds = (
        ("Needed", range(needed), palette.SIGNIFICANT, "circle"),
        ("One of its band is needed", range(needed, standing), palette.SIGNIFICANT, "diamond"),
        ("In some models", range(standing, len(names)), palette.NOT_SIGNIFICANT, "square"),
    )
    for kind, rows, colour, symbol in kinds:
        marks = [(k, row) for k, own in enumerate(places) for row in own if row in rows]
        picture.add_scatter(
            x=[k + 1 for k, _ in marks],
            y=[row for _, row in marks],
            name=kind,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9 if symbol == "square" else 11},
            customdata=[(label(names[row]), models["explained"].iloc[k]) for k, row in marks],
            hovertemplate="<b>%{customdata[0]}</b><br>Model %{x} explains %{customdata[1]:.1%}"
            "<extra></extra>",
        )
    labels = [
        marked_name(name, "significant" if row < needed else "not significant", active=active[name])
        for row, name in enumerate(names)
    ]
    return picture.update_layout(
        showlegend=True,
        xaxis={
            "title": "Simplest models, best fit first",
            "range": [0.4, len(models) + 0.6],
            "tickvals": np.arange(1, len(models) + 1, 1 + len(models) // 13),
            "showgrid": False,
        },
        yaxis=row_axis(labels),
    )


def substitutes_map(result: ModelSet) -> go.Figure:
    """Among the models without each leading variable, the share that hold each other one."""
    shares = result.shares
    leading = shares[shares < 1].nlargest(_MOST_SUBSTITUTES).index
    cells = result.substitutes.loc[leading, leading].mask(np.eye(len(leading), dtype=bool))
    axis = {"tickvals": np.arange(len(leading)), "ticktext": [label(n, 22) for n in leading]}
    axis |= {"showgrid": False, "zeroline": False}
    picture = blank(200 + _ROW_PIXELS * len(leading))
    picture.add_heatmap(
        z=cells.to_numpy(),
        zmin=0,
        colorscale=[(0, palette.tint(palette.SIGNIFICANT, 0.04)), (1, palette.SIGNIFICANT)],
        colorbar={"tickformat": ".0%", "thickness": 10},
        xgap=2,
        ygap=2,
        hoverongaps=False,
        hovertemplate="%{z:.0%} of the models without %{y} have %{x}<extra></extra>",
    )
    return picture.update_layout(
        xaxis=axis | {"title": "… the share that have"},
        yaxis=axis | {"title": "Of the models without …", "autorange": "reversed"},
    )


def term_plot(result: ModelSet, term: str) -> go.Figure:
    """The response against a square or product, both less their fits on its own variables."""
    x, y = result.term_points[term].T
    ends = np.array([x.min(), x.max()])
    picture = blank(320)
    marker = {"color": palette.SIGNIFICANT, "size": 6, "opacity": 0.7}
    picture.add_scatter(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip")
    picture.add_scatter(
        x=ends, y=ends * (x @ y) / (x @ x), mode="lines", line_color=palette.LASSO, hoverinfo="skip"
    )
    return picture.update_layout(
        showlegend=False,
        xaxis_title=wrapped(f"{term}, adjusted"),
        yaxis_title=wrapped(f"{short(result.data.response)}, adjusted"),
    )


def _with_stand_ins(role: tuple[str, ...]) -> str:
    first, *others = map(short, role)
    if len(others) > 2:
        return f"{first} (or one of {len(others)} stand-ins)"
    return f"{first} (or {' or '.join(others)})" if others else first
