"""The pictures of the lessons on what a coefficient means."""

import numpy as np
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.lessons import marks as m
from hdexplore.charts.lessons.marks import FLAWED, PLAIN, SOUND, WRONG, Pictures, Settings
from hdexplore.experiments.classroom.causal import Model
from hdexplore.experiments.classroom.outcome import Outcome
from hdexplore.experiments.classroom.supersaturated import FACTORS

_IN_A_ROW = (0, 0.5), (1, 0.5), (2, 0.5)
_FORK = (1, 0.85), (0.2, 0.15), (1.8, 0.15)


def supersaturated(outcome: Outcome, _settings: Settings) -> Pictures:
    parts, factors = outcome.parts, np.array(list(FACTORS))
    (simulated, exact), truth = parts["alone"], parts["truth"]
    names, residuals, expected = parts["models"]
    return m.panel(
        "Each factor's estimate, when fitted alone",
        m.bars(factors, simulated, SOUND, "Simulated"),
        m.dashes(factors, exact, SOUND),
        m.stars(factors[truth != 0], truth[truth != 0], "True effect"),
        x=m.axis("Factor"),
        y=m.axis("Mean estimate", zeroline=True),
        bargap=0.3,
    ), m.panel(
        "The best models of two factors",
        m.bars(names, residuals, SOUND, "Simulated"),
        m.dashes(names, expected, SOUND, size=36),
        m.stars(names[:1], expected[:1], "True model"),
        x=m.axis("Model"),
        y=m.axis("Residual sum of squares", rangemode="tozero"),
        bargap=0.3,
    )


def marginal(outcome: Outcome, settings: Settings) -> Pictures:
    parts, effect, rho = outcome.parts, settings["effect"], settings["correlation"]
    first, second, y = parts["sample"]
    ends, near = np.array([-3, 3]), np.array([-1.1, 1.1])
    # At a given x₁, x₂ centres on ρx₁ and y on x₁ + effect · x₂.
    held = np.array([-1.5, 0, 1.5])
    across = rho * held[:, None] + near
    along = held[:, None] + effect * across
    scale = [[0, palette.CORRELATION[0][1]], [0.5, PLAIN], [1, SOUND]]
    shades: Settings = {"colorscale": scale, "cmin": -2, "cmax": 2, "size": 6, "opacity": 0.55}
    names = ["x₁ alone", "x₂ alone"], ["x₁ given x₂", "x₂ given x₁"]
    return m.panel(
        "One study, coloured by x₁",
        m.dots(second, y, first, **shades),
        m.line(ends, parts["alone"][1][1] * ends, FLAWED, "Ignoring x₁", dash="dot"),
        m.line(m.segments(*across.T), m.segments(*along.T), SOUND, "At a fixed x₁", width=3),
        x=m.axis("x₂", -3.2, 3.2),
        y=m.axis("y", -5, 5),
    ), m.panel(
        "The slopes",
        m.bars(names[0], parts["alone"][0], FLAWED, "Marginal"),
        m.dashes(names[0], parts["alone"][1], FLAWED, "", 54),
        m.bars(names[1], parts["joint"][0], SOUND, "Joint, the true effects"),
        m.dashes(names[1], parts["joint"][1], SOUND, "", 54),
        x=m.axis(""),
        y=m.axis("Mean slope", zeroline=True),
        bargap=0.35,
    )


def causal(outcome: Outcome, settings: Settings) -> Pictures:
    parts = outcome.parts
    places, slopes = np.arange(len(parts["names"])), parts["slopes"][:, :150]
    exact = np.array([check.exact for check in outcome.checks.values()])
    colour = SOUND if np.allclose(exact, parts["truth"]) else WRONG
    across = places[:, None] + np.linspace(-0.2, 0.2, slopes.shape[1])
    names = {"tickvals": places, "ticktext": parts["names"], "tickfont": {"size": 16}}
    return _diagram(parts["model"], settings["strength"]), m.panel(
        "What the regression of y reports",
        m.cloud(across.ravel(), slopes.ravel(), colour, "A study"),
        m.line(m.segments(places - 0.28, places + 0.28), m.segments(exact, exact), colour, "Exact"),
        m.stars(places, parts["truth"], "True direct effect"),
        x=m.axis("", -0.6, len(places) - 0.4, **names),
        y=m.axis("Slope", -0.45, max(settings["strength"], 0.6) + 0.45, zeroline=True),
    )


def _diagram(model: Model, strength: float) -> go.Figure:
    x, y = np.transpose(_FORK if "h" in model.names else _IN_A_ROW)
    arrow = {"axref": "x", "ayref": "y", "standoff": 34, "startstandoff": 34, "text": ""}
    look = {"arrowcolor": PLAIN, "arrowwidth": 2.5, "arrowhead": 2, "showarrow": True}
    arrows = [{"ax": x[a], "ay": y[a], "x": x[b], "y": y[b]} for a, b in model.arrows]
    middles = [[(each[a] + each[b]) / 2 for a, b in model.arrows] for each in (x, y + 0.03)]
    seen = np.array(model.names) != "h"
    return m.panel(
        "What causes what",
        m.dots(x[seen], y[seen], palette.SHADE, size=58, line={"color": SOUND, "width": 2}),
        m.dots(x[~seen], y[~seen], PLAIN, "Not measured", size=58, symbol="circle-open"),
        m.words(x, y, model.names, "middle center", 22),
        m.words(middles[0], middles[1], [f"{strength:g}"] * 2, "top center", 15),
        x=m.axis("", -0.4, 2.4, visible=False),
        y=m.axis("", -0.1, 1.1, visible=False),
        margin={"l": 8, "r": 8, "t": 52, "b": 24},
        annotations=[ends | arrow | look for ends in arrows],
    )
