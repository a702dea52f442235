"""A study as bars, as curves over one varied setting or as a heat map over two; and a plan."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label
from hdexplore.charts.study_answers import (
    SETTING_TITLES,
    amount,
    main_measure,
    method_title,
    step_title,
)
from hdexplore.experiments.measures import described
from hdexplore.experiments.planner import SamplePlan
from hdexplore.experiments.studies import Study

_COLOURS = {"hierarchy": palette.SIGNIFICANT, "lasso": palette.LASSO}  # As on the other pages.
_SHARE_AXIS = {"tickformat": ".0%", "range": [-0.03, 1.03], "zeroline": False}
_RULE = {"color": palette.NOT_SIGNIFICANT, "width": 1.5, "dash": "dot"}
_LOG_FROM = 8  # A sweep over so many times its first value gets a logarithmic axis.


def study_plot(study: Study, measure: str | None = None, method: str | None = None) -> go.Figure:
    """The picture that suits the study: of one `measure`, and on a heat map of one `method`."""
    measure = measure or main_measure(study)
    if len(study.varied) == 2:
        return heat_map(study, measure, method or study.settings.methods[0])
    return curves(study, measure) if study.varied else bars(study, measure)


def bars(study: Study, measure: str, pinned: Study | None = None) -> go.Figure:
    """A bar for each method, and a hatched one for the pinned scenario."""
    rows, looks = _rows(study, measure), _looks(study)
    figure = blank(64 + len(rows) * (58 if pinned else 40))
    for shown, name in ((study, "Now"), (pinned, "Pinned")):
        if shown is None:
            continue
        own = _rows(shown, measure)
        own = own[own["method"].isin(rows["method"])]
        colours = [looks[key][0] for key in own["method"]]
        titles = [label(method_title(key), 32) for key in own["method"]]
        figure.add_bar(
            x=own["mean"],
            y=titles,
            name=name,
            orientation="h",
            marker={
                "color": colours,
                "opacity": 0.6,
                "pattern": {"shape": "/" * (shown is pinned)},
            },
            error_x=_whiskers(own) | {"color": palette.NOT_SIGNIFICANT},
            hovertext=_hovers(own, measure),
            hoverinfo="text",
            offsetgroup=name,
        )
        figure.add_scatter(
            x=own["high"].fillna(own["mean"]),
            y=titles,
            text=[f" {amount(measure, value)}" for value in own["mean"]],
            mode="text",
            textposition="middle right",
            orientation="h",
            offsetgroup=name,
            hoverinfo="skip",
            cliponaxis=False,
        )
    share = described(measure).share
    figure.update_layout(
        showlegend=False,
        scattermode="group",
        scattergap=0.3,
        bargap=0.3,
        margin={"t": 18, "r": 44},
        xaxis=_SHARE_AXIS | {"range": [0, 1]} if share else {"rangemode": "tozero"},
        yaxis={"autorange": "reversed", "type": "category"},
    )
    if (target := described(measure).target(study.settings.alpha)) is not None:
        figure.add_shape(type="line", x0=target, x1=target, y0=0, y1=1, yref="paper", line=_RULE)
        place = {"x": target, "y": 1, "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text=_promised(measure, target), showarrow=False, **place)
    return figure


def curves(study: Study, measure: str, pinned: Study | None = None) -> go.Figure:
    """A line for each method over the varied setting, and a dashed one for the pinned scenario."""
    (setting,), figure, looks = study.varied, blank(340), _looks(study)
    steps = _steps(study, setting)
    named = any(isinstance(step, str) for step in steps)
    for shown in filter(None, (pinned, study)):
        for key, rows in _rows(shown, measure).groupby("method", sort=False):
            if key not in looks:
                continue
            (colour, symbol), old = looks[str(key)], shown is pinned
            # Methods often tie, so the first is drawn larger and shows behind the others.
            first = key == study.settings.methods[0] and not old
            rows = rows if named else rows.sort_values(setting)
            figure.add_scatter(
                x=_titles(setting, rows[setting].tolist()) if named else rows[setting],
                y=rows["mean"],
                name=label(method_title(str(key)), 40) + ", pinned" * old,
                mode="markers" if named else "lines+markers",
                line={
                    "color": colour,
                    "width": 1.5 if old else 2 + 2 * first,
                    "dash": "dash" if old else None,
                },
                marker={"symbol": symbol + "-open" * old, "size": 7 + 6 * first, "color": colour},
                error_y=_whiskers(rows) | {"thickness": 1, "visible": not old},
                hovertext=_hovers(rows, measure),
                hoverinfo="text",
                offsetgroup=f"{key!s}{old}" if named else None,
                showlegend=not old,
            )
    axis: dict[str, Any] = {"title": SETTING_TITLES[setting], "showgrid": False}
    if not named:
        axis |= {"tickvals": steps, "ticktext": _titles(setting, steps)}
        axis["type"] = "log" if 0 < _LOG_FROM * min(steps) <= max(steps) else "linear"
    figure.update_layout(
        showlegend=True,
        scattermode="group" if named else "overlay",
        xaxis=axis,
        yaxis=_SHARE_AXIS if described(measure).share else {"rangemode": "tozero"},
    )
    if (target := described(measure).target(study.settings.alpha)) is not None:
        _level(figure, target, _promised(measure, target))
    return figure


def heat_map(study: Study, measure: str, method: str) -> go.Figure:
    """One method's measure over two varied settings, with the number in each cell."""
    across, up = study.varied
    rows = _rows(study, measure)
    rows = rows[rows["method"] == method]
    rows = rows.assign(
        text=[amount(measure, value) for value in rows["mean"]], hover=_hovers(rows, measure)
    )
    ups, acrosses = _steps(study, up), _steps(study, across)
    z, text, hover = (
        rows.pivot(index=up, columns=across, values=column).reindex(index=ups, columns=acrosses)
        for column in ("mean", "text", "hover")
    )
    # Clear at 0 and never dark, so that the page's own text colour can be read on every cell.
    colour = palette.FALSE_FINDING if measure.startswith("false") else palette.SIGNIFICANT
    figure = blank(110 + 48 * len(ups))
    figure.add_heatmap(
        z=z.to_numpy(np.float64),
        x=_titles(across, acrosses),
        y=_titles(up, ups),
        hovertext=hover.astype(object).fillna("").to_numpy(),
        hoverinfo="text",
        colorscale=[[0, palette.tint(colour, 0.05)], [1, palette.tint(colour, 0.5)]],
        zmin=0,
        zmax=1 if described(measure).share else None,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    figure.add_scatter(
        x=_titles(across, acrosses) * len(ups),
        y=np.repeat(_titles(up, ups), len(acrosses)),
        text=text.astype(object).fillna("").to_numpy().ravel(),
        textfont={"size": 14, "weight": "bold"},
        mode="text",
        hoverinfo="skip",
    )
    axes = {
        axis: {"title": SETTING_TITLES[key], "type": "category", "range": [-0.5, len(steps) - 0.5]}
        for axis, key, steps in (("xaxis", across, acrosses), ("yaxis", up, ups))
    }
    return figure.update_layout(showlegend=False, margin_t=8, **axes).update_yaxes(showgrid=False)


def power_plot(plan: SamplePlan) -> go.Figure:
    """The power at each n that was tried, the curve through it, and the answer."""
    table, figure, wanted = plan.table, blank(360), plan.settings.power
    if plan.curve and plan.n:
        sizes = np.geomspace(
            max(plan.n / 1.6, table.index[0]), min(plan.n * 1.6, table.index[-1]), 60
        )
        power, low, high = plan.curve.band(sizes)
        band = {"x": np.append(sizes, sizes[::-1]), "y": np.append(low, high[::-1])}
        quiet = {"hoverinfo": "skip", "showlegend": False}
        figure.add_scatter(**band, **quiet, mode="none", fill="toself", fillcolor=palette.SHADE)
        figure.add_scatter(
            x=sizes,
            y=power,
            name="Fitted, with its 95% band",
            mode="lines",
            line={"color": palette.SIGNIFICANT, "width": 2.5},
            hovertemplate="%{y:.0%} at n = %{x:,.0f}<extra></extra>",
        )
        figure.add_shape(type="line", x0=plan.n, x1=plan.n, y0=0, y1=wanted, line=_RULE)
        place = {"x": np.log10(plan.n), "y": 0.06, "xanchor": "left"}
        figure.add_annotation(text=f"<b>n = {plan.n:,}</b>", showarrow=False, **place)
    figure.add_scatter(
        x=table.index,
        y=table["power"],
        name="Simulated (larger for more repeats)",
        mode="markers",
        marker={
            "color": palette.NOT_SIGNIFICANT,
            "size": 3 + 8 * np.sqrt(table["repeats"] / 25).clip(upper=1.5),
        },
        customdata=table["repeats"],
        hovertemplate="%{y:.0%} in %{customdata} repeats at n = %{x:,}<extra></extra>",
    )
    _level(figure, wanted, f"wanted: {amount('power', wanted)}")
    samples = {
        "title": "Samples, n",
        "type": "log",
        "minorloglabels": "complete",
        "tickformat": ",",
    }
    return figure.update_layout(
        showlegend=True, xaxis=samples, yaxis=_SHARE_AXIS | {"title": "Power"}
    )


def _level(figure: go.Figure, height: float, text: str) -> None:
    """A rule across the chart, named in the margin where no line can run through the words."""
    figure.add_shape(type="line", x0=0, x1=1, xref="paper", y0=height, y1=height, line=_RULE)
    place = {"y": height, "x": 1, "xref": "paper", "xanchor": "left"}
    figure.add_annotation(text=text.replace(": ", "<br>"), showarrow=False, **place)
    figure.update_layout(margin_r=60)


def _rows(study: Study, measure: str) -> pd.DataFrame:
    return study.summary[study.summary["measure"] == measure]


def _steps(study: Study, setting: str) -> list[Any]:
    """All values of a varied setting, even those with no repeat yet."""
    return list(study.settings.vary.get(setting) or study.repeats[setting].unique())


def _titles(setting: str, steps: Sequence[Any]) -> list[str]:
    return [label(step_title(setting, step)) for step in steps]


def _looks(study: Study) -> dict[str, tuple[str, str]]:
    """Each method's colour and symbol, which are the same in all charts of a study."""
    spare = cycle(colour for colour in palette.SERIES if colour not in _COLOURS.values())
    return {
        key: (_COLOURS.get(key) or next(spare), symbol)
        for key, symbol in zip(study.settings.methods, cycle(palette.SYMBOLS))
    }


def _whiskers(rows: pd.DataFrame) -> dict[str, Any]:
    above, below = rows["high"] - rows["mean"], rows["mean"] - rows["low"]
    return {"array": above, "arrayminus": below, "width": 0}


def _hovers(rows: pd.DataFrame, measure: str) -> list[str]:
    return [
        f"<b>{label(method_title(method))}</b><br>{amount(measure, mean)} "
        f"({amount(measure, low)} to {amount(measure, high)}) in {count:,} repeats"
        for method, mean, low, high, count in rows[
            ["method", "mean", "low", "high", "repeats"]
        ].itertuples(index=False)
    ]


def _promised(measure: str, target: float) -> str:
    bound = "allowed" if described(measure).nominal == "alpha" else "promised"
    return f"{bound}: {amount(measure, target)}"
