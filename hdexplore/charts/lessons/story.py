"""The pictures of the main story, from least squares to the tree."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from hdexplore.arrays import Flags
from hdexplore.charts.lessons import marks as m
from hdexplore.charts.lessons.marks import FLAWED, PLAIN, SOUND, TRUTH, WRONG, Pictures, Settings
from hdexplore.charts.palette import tint
from hdexplore.data.wording import percent
from hdexplore.experiments.classroom import descent, overfitting, shrinkage
from hdexplore.experiments.classroom.outcome import Outcome


def least_squares(outcome: Outcome, settings: Settings) -> Pictures:
    parts, baseline = outcome.parts, 1 + settings["signal"]
    own, new = parts["own samples"], parts["new samples"]
    reach = 3.5 * np.sqrt(baseline)
    return m.panel(
        "The error as variables are added",
        m.guide([0, 62], [baseline] * 2, "Predicting 0"),
        m.sweep(parts["fitted"], FLAWED, "Own samples"),
        m.sweep(parts["new"], SOUND, "New samples"),
        x=m.axis(f"Variables p, with n = {overfitting.N}", 0, 62),
        y=m.axis("Mean squared error", -0.4, 7 + baseline),
        shapes=[m.chosen(settings["p"])],
    ), m.panel(
        "One study's predictions",
        m.guide([-reach, reach], [-reach, reach]),
        m.dots(new[0], new[1], SOUND, "New samples", opacity=0.6),
        m.dots(own[0], own[1], FLAWED, "Own samples", symbol="square"),
        x=m.axis("Observed y", -reach, reach),
        y=m.axis("Predicted y", -reach, reach),
    )


def lasso(outcome: Outcome, settings: Settings) -> Pictures:
    parts, lam = outcome.parts, settings["lam"]
    plain, shrunk, truth = parts["least squares"], parts["lasso"], parts["truth"]
    places, kept = np.arange(1, shrinkage.P + 1), parts["lasso"] != 0
    across = m.segments(places[kept], places[kept])
    return m.panel(
        "One study: whatever lies in the band becomes 0",
        m.line(across, m.segments(plain[kept], shrunk[kept]), FLAWED, width=1.5),
        m.dots(places, plain, PLAIN, "Least squares", symbol="circle-open", size=6),
        m.stars(places[truth != 0], truth[truth != 0]),
        m.dots(places, shrunk, FLAWED, "Lasso", size=np.where(kept, 9, 4)),
        x=m.axis("Variable"),
        y=m.axis("Coefficient", -4.2, max(settings["effect"] + 3, 4.2)),
        shapes=[m.band(-lam, lam)],
    ), m.panel(
        "The squared error of all coefficients",
        m.guide([0, 4], [shrinkage.P] * 2, "Least squares"),
        m.sweep(parts["error"], FLAWED, "Lasso"),
        x=m.axis("Penalty λ", -0.1, 4.1),
        y=m.axis("Total squared error", 0, 130),
        shapes=[m.chosen(lam)],
    )


def selection(outcome: Outcome, settings: Settings) -> Pictures:
    parts = outcome.parts
    return m.panel(
        "The p-values of the selected variables",
        m.histogram(parts["fresh"], SOUND, "On fresh data"),
        m.histogram(parts["same"], FLAWED, "On the data that selected them"),
        x=m.axis("p-value", 0, 1),
        y=m.height_axis("Share of p-values"),
    ), m.panel(
        "How often the first to enter looks significant",
        m.guide([1, 500], [0.05] * 2, "The promised 5%", SOUND),
        m.sweep(parts["first"], FLAWED, "On the same data"),
        x=m.log_axis("Variables to choose from", (1, 5, 20, 100, 500)),
        y=m.share_axis("Share of studies"),
        shapes=[m.chosen(settings["p"])],
    )


def desparsifying(outcome: Outcome, _settings: Settings) -> Pictures:
    parts, count = outcome.parts, 25
    halves: m.Settings = {"tickvals": [13, 42], "ticktext": ["Lasso", "De-sparsified"]}
    return m.panel(
        "The estimates of an effect of 1",
        m.histogram(parts["lasso"], FLAWED, "Lasso"),
        m.histogram(parts["desparsified"], SOUND, "De-sparsified"),
        x=m.axis("Estimate", 0, 1.5),
        y=m.height_axis(),
        shapes=[m.upright(1, TRUTH)],
    ), m.panel(
        "Intervals of the same width around each",
        m.intervals(parts["intervals"]["lasso"], 1, count),
        m.intervals(parts["intervals"]["desparsified"], count + 5, count),
        x=m.axis(f"The first {count} studies", **halves),
        y=m.axis("Effect", -0.1, 1.7),
    )


def groups(outcome: Outcome, settings: Settings) -> Pictures:
    parts, effect = outcome.parts, settings["effect"]
    return m.panel(
        "The two estimates trade off against each other",
        m.estimates(parts["estimates"][:, :400], parts["ellipse"], SOUND),
        m.stars([effect], [0]),
        m.dots([0], [0], WRONG, "No effect", symbol="x", size=12),
        x=m.axis("Estimate of the first effect", effect - 13, effect + 13, zeroline=True),
        y=m.axis("Estimate of the second", -13, 13, zeroline=True),
    ), m.panel(
        "The chance of a finding",
        m.sweep(parts["group"], SOUND, "The pair"),
        m.sweep(parts["single"], FLAWED, "The first, allowing for the second"),
        x=m.axis("Correlation", -0.03, 1.03),
        y=m.share_axis("Power"),
        shapes=[m.chosen(settings["correlation"])],
    )


def tree(outcome: Outcome, settings: Settings) -> Pictures:
    alone = outcome.checks["bonferroni"]
    return _descent(outcome), m.panel(
        "How far down the first variable is followed",
        m.sweep(outcome.parts["reach"], SOUND, "Its group"),
        m.dashes([1], [alone.exact or 0], FLAWED, "", 30),
        m.dots([1], [alone.simulated], FLAWED, "Any one, by Bonferroni", symbol="square"),
        x=m.log_axis("Size of the group", descent.SIZES, autorange="reversed"),
        y=m.share_axis("Chance of rejection"),
        shapes=[m.chosen(settings["active"])],
    )


def _descent(outcome: Outcome) -> go.Figure:
    """One study's tree, with the level of each row at its side."""
    parts = outcome.parts
    rows = [np.arange(0, descent.P, size) + (size - 1) / 2 for size in descent.SIZES]
    x = np.concatenate(rows)
    y = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    rejected, idle = np.concatenate(parts["rejected"]), np.concatenate(parts["idle"])
    tested = np.concatenate([[True], *(row.repeat(2) for row in parts["rejected"][:-1])])
    above = np.concatenate([rows[0], *(parent.repeat(2) for parent, _ in pairwise(rows))])

    def branches(shown: Flags, colour: str, width: float) -> m.Traces:
        upward = m.segments(np.maximum(y - 1, 0)[shown], y[shown])
        return m.line(m.segments(above[shown], x[shown]), upward, colour, width=width)

    def nodes(shown: Flags, colour: str, name: str, symbol: str) -> m.Traces:
        return m.dots(x[shown], y[shown], colour, name, symbol=symbol, size=11)

    active = rows[-1][~parts["idle"][-1]]
    levels = {"tickvals": list(range(len(rows))), "ticktext": [*map(percent, parts["levels"])]}
    return m.panel(
        "One study, tested from the top",
        branches(~tested, tint(PLAIN, 0.45), 1),
        branches(tested & ~rejected, PLAIN, 1.5),
        branches(rejected, SOUND, 3),
        nodes(rejected & ~idle, SOUND, "Rejected", "circle"),
        nodes(tested & ~rejected, PLAIN, "Kept", "circle-open"),
        nodes(rejected & idle, WRONG, "False", "x"),
        m.dots(active, np.full(len(active), 5.5), TRUTH, "Has an effect", symbol="star", size=10),
        x=m.axis(f"{descent.P} variables", -1, descent.P, showticklabels=False),
        y=m.axis("Level of each test", 5.9, -0.4, showgrid=False, **levels),
    )
