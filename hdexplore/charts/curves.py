"""A path and its cross-validation as still figures, for the report and for notebooks."""

from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label
from hdexplore.methods.lasso.cross_validation import CrossValidation
from hdexplore.methods.lasso.path import LassoPath

_MOST_LINES = 200
# As on the dashboard, the penalty falls and the model grows from left to right.
_LAMBDA_AXIS = {
    "title": "Penalty λ",
    "type": "log",
    "autorange": "reversed",
    "dtick": "D2",
    "tickformat": ".2~g",
    "showgrid": False,
}


def path_plot(path: LassoPath, cv: CrossValidation | None = None) -> go.Figure:
    """The standardised coefficients, with the first to enter named, and the λ that `cv` picks."""
    lines = path.entered.iloc[:, :_MOST_LINES] * path.scale.to_numpy()[:_MOST_LINES]
    named, rest = len(palette.SERIES), lines.to_numpy().T[len(palette.SERIES) :]
    figure = blank(380)
    if len(rest):
        figure.add_scatter(
            x=np.tile(np.append(path.lambdas, np.nan), len(rest)),
            y=np.pad(rest, ((0, 0), (0, 1)), constant_values=np.nan).ravel(),
            name="Others" if len(path.scale) <= _MOST_LINES else f"The next {len(rest)}",
            mode="lines",
            line={"color": palette.NOT_SIGNIFICANT, "width": 1},
            opacity=0.45,
            hoverinfo="skip",
            legendrank=2000,
        )
    truth = path.data.truth
    for name, colour, dash in zip(lines.columns[:named], palette.SERIES, cycle(["solid", "dash"])):
        mark = f" {palette.TRUTH_MARK}" if truth is not None and truth[name] else ""
        figure.add_scatter(
            x=path.lambdas,
            y=lines[name],
            name=label(name, 22) + mark,
            mode="lines",
            line={"color": colour, "width": 2, "dash": dash},
            hovertemplate=f"<b>{label(name)}</b><br>%{{y:.3g}} at λ = %{{x:.3g}}<extra></extra>",
        )
    figure.update_layout(
        showlegend=True, xaxis=_LAMBDA_AXIS, yaxis_title="Coefficient per standard deviation"
    )
    if cv:
        _mark_choices(figure, cv)
    return figure


def error_curve(cv: CrossValidation) -> go.Figure:
    """The held-out loss, within one standard error."""
    figure = blank(300)
    figure.add_scatter(
        x=np.append(cv.lambdas, cv.lambdas[::-1]),
        y=np.append(cv.mean - cv.se, (cv.mean + cv.se)[::-1]),
        name="± one standard error",
        mode="none",
        fill="toself",
        fillcolor=palette.SHADE,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=cv.lambdas,
        y=cv.mean,
        name="On left-out samples",
        mode="lines",
        line={"color": palette.SIGNIFICANT, "width": 2},
        hovertemplate="%{y:.3g} at λ = %{x:.3g}<extra></extra>",
    )
    figure.update_layout(
        xaxis=_LAMBDA_AXIS, yaxis_title=cv.loss.capitalize(), legend_traceorder="reversed"
    )
    _mark_choices(figure, cv)
    return figure


def _mark_choices(figure: go.Figure, cv: CrossValidation) -> None:
    for lam, text, side in ((cv.lambda_1se, "1 s.e.", "right"), (cv.lambda_min, "minimum", "left")):
        figure.add_vline(lam, line={"color": palette.NOT_SIGNIFICANT, "width": 1, "dash": "dot"})
        # On a log axis Plotly places an annotation by the logarithm, but a line by the value.
        place = {"x": np.log10(lam), "xanchor": side, "y": 1, "yref": "paper", "yanchor": "top"}
        figure.add_annotation(text=text, showarrow=False, font_size=11, **place)
