"""The pictures of the checks: residuals, estimates under extreme fills, and mimics."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import ndtri

from hdexplore.arrays import Floats
from hdexplore.charts import answers, palette
from hdexplore.charts.layout import (
    ZERO_LINE,
    blank,
    effect_axis,
    label,
    marked_name,
    row_axis,
    wrapped,
)
from hdexplore.charts.verdicts import effect_unit
from hdexplore.data.wording import short
from hdexplore.methods.checks.diagnostics import DesignDiagnostics
from hdexplore.methods.checks.missing import MissingSensitivity
from hdexplore.methods.checks.residuals import FITTED, ResidualTests
from hdexplore.methods.model import column_numbers

_HEIGHT, _ROW_PIXELS = 340, 28
_STABILITY = {
    "all": ("Significant under every fill", palette.SIGNIFICANT, "circle"),
    "some": ("Under some", palette.LASSO, "diamond"),
    "none": ("Under none", palette.NOT_SIGNIFICANT, "circle-open"),
}


def residual_axes(tests: ResidualTests, alpha: float) -> list[str]:
    """What the residuals can be drawn against, starting with any suspect."""
    failed = tests.table[tests.table["p_adjusted"] <= alpha]
    suspects = [name for factors in failed["suspect"] for name in factors]
    covariates = map(str, tests.data.covariates.columns)
    return list(dict.fromkeys([*suspects, FITTED, *tests.variables, *covariates]))


def residual_plot(tests: ResidualTests, against: str = FITTED) -> go.Figure:
    """The residuals along the fit, a variable or a covariate, with their means in bins."""
    data = tests.data
    if against == FITTED:
        x, title = tests.fitted.to_numpy(), "Fitted value"
    elif against in data.covariates:
        x, title = data.covariates[against].to_numpy(), short(against)
    else:
        x, title = data.values[:, column_numbers(data, against)][:, 0], short(against)
    places = np.asarray(x, np.float64)
    figure, bins = _samples(places, tests.residuals), _binned(places, tests.residuals)
    figure.add_scatter(
        x=bins["x"],
        y=bins["mean"],
        name="Local mean ± 2 standard errors",
        mode="lines+markers",
        marker={"color": palette.LASSO, "symbol": "square", "size": 7},
        error_y={"array": 2 * bins["error"], "thickness": 1.5, "width": 0},
        hovertemplate="Mean residual %{y:.3g}<extra></extra>",
    )
    return figure.update_layout(
        xaxis={"title": wrapped(title), "zeroline": False}, yaxis={"title": "Residual", **ZERO_LINE}
    )


def quantile_plot(tests: ResidualTests) -> go.Figure:
    """A numeric response's residuals against those of a normal law."""
    residuals = tests.residuals.sort_values()
    expected = ndtri((np.arange(len(residuals)) + 0.5) / len(residuals))
    figure, ends = _samples(expected, residuals), expected[[0, -1]]
    spread = (residuals.quantile(0.75) - residuals.quantile(0.25)) / (2 * ndtri(0.75))
    figure.add_scatter(
        x=ends,
        y=residuals.median() + spread * ends,
        name="Normal errors",
        mode="lines",
        line={"color": palette.LASSO, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure.update_layout(
        xaxis={"title": "Normal quantile", "zeroline": False},
        yaxis={"title": "Residual", **ZERO_LINE},
    )


def fill_plot(result: MissingSensitivity, count: int = 10) -> go.Figure:
    """For the strongest variables, the range of the estimates within the union of the intervals."""
    table = result.table.head(count)
    ends = table[["estimate", "lowest", "highest", "ci_low", "ci_high"]]
    rows = table.assign(**ends.mul(result.scale[table.index], axis=0), row=range(len(table)))
    rows = rows.replace([np.inf, -np.inf], np.nan).assign(name=list(map(label, table.index)))
    figure = blank(130 + _ROW_PIXELS * len(rows))
    for key, (name, colour, symbol) in _STABILITY.items():
        part = rows[rows["significant"] == key]
        for pair, width, opacity in (
            (["ci_low", "ci_high"], 1.5, 1),
            (["lowest", "highest"], 11, 0.45),
        ):
            figure.add_scatter(
                x=part[pair].assign(gap=np.nan).to_numpy().ravel(),
                y=part["row"].repeat(3),
                mode="lines",
                line={"color": colour, "width": width},
                opacity=opacity,
                legendgroup=key,
                showlegend=False,
                hoverinfo="skip",
            )
        figure.add_scatter(
            x=part["estimate"],
            y=part["row"],
            name=name,
            legendgroup=key,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            customdata=part[["name", "lowest", "highest"]],
            hovertemplate="<b>%{customdata[0]}</b><br>%{x:.3g} with gaps predicted<br>"
            "%{customdata[1]:.3g} to %{customdata[2]:.3g} under the fills<extra></extra>",
        )
    active = answers.active_variables(result.data)
    names = [
        marked_name(str(name), "significant" if found else "not significant", active=name in active)
        for name, found in (table["p_adjusted"] <= result.alpha).items()
    ]
    title = f"Change in {effect_unit(result.data)} per standard deviation"
    return figure.update_layout(xaxis=effect_axis(title), yaxis=row_axis(names))


def mimic_plot(result: DesignDiagnostics, count: int = 10) -> go.Figure:
    """The variables that come closest to breaking the irrepresentable condition."""
    table = result.table.head(count).assign(row=lambda rows: range(len(rows)))
    figure, breaks = blank(130 + _ROW_PIXELS * len(table)), table["irrepresentable"] >= 1
    for name, part, colour, pattern in (
        ("Misleads the Lasso", table[breaks], palette.LASSO, "/"),
        ("Below the limit", table[~breaks], palette.NOT_SIGNIFICANT, ""),
    ):
        figure.add_bar(
            x=part["irrepresentable"],
            y=part["row"],
            orientation="h",
            name=name,
            width=0.6,
            marker={"color": colour, "pattern": {"shape": pattern, "solidity": 0.8}},
            customdata=[[label(str(k)), label(near)] for k, near in part["closest"].items()],
            hovertemplate="<b>%{customdata[0]}</b><br>%{x:.3g}, mostly through "
            "%{customdata[1]}<extra></extra>",
        )
    figure.add_vline(1, line={"color": palette.LASSO, "dash": "dash", "width": 1.5})
    active = answers.active_variables(result.data)
    names = [marked_name(name, "not significant", active=name in active) for name in table.index]
    reach = 1.08 * np.max(table["irrepresentable"].to_numpy(), initial=1)
    return figure.update_layout(
        barmode="overlay",
        showlegend=True,
        xaxis={"title": "Irrepresentable value (limit 1)", "range": [0, reach]},
        yaxis=row_axis(names),
    )


def _samples(x: Floats, residuals: "pd.Series[float]") -> go.Figure:
    many = len(residuals) > 500
    return blank(_HEIGHT).add_scatter(
        x=x,
        y=residuals.to_numpy(),
        mode="markers",
        marker={"color": palette.SIGNIFICANT, "size": 6 - 2 * many, "opacity": 0.7 - 0.15 * many},
        customdata=list(map(label, residuals.index)),
        hovertemplate="<b>Sample %{customdata}</b><br>Residual %{y:.3g}<extra></extra>",
        showlegend=False,
    )


def _binned(x: Floats, residuals: "pd.Series[float]") -> pd.DataFrame:
    """Means over runs of about equal size, which never split samples with one value."""
    points = pd.DataFrame({"x": x, "residual": residuals.to_numpy()}).dropna()
    count = np.clip(round(len(points) ** 0.4), 3, 20)
    place = points["x"].round(9).rank() * count // (len(points) + 1)
    return points.groupby(place).agg(
        x=("x", "mean"), mean=("residual", "mean"), error=("residual", "sem")
    )
