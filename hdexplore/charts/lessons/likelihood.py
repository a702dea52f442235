"""The pictures of the lessons on likelihood with many parameters."""

import numpy as np
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.lessons import marks as m
from hdexplore.charts.lessons.marks import FLAWED, PLAIN, SOUND, TRUTH, WRONG, Pictures, Settings
from hdexplore.experiments.classroom import logistic_theory, orthogonality
from hdexplore.experiments.classroom.normal import Z
from hdexplore.experiments.classroom.outcome import Outcome


def neyman_scott(outcome: Outcome, settings: Settings) -> Pictures:
    parts, count = outcome.parts, settings["groups"]
    steps = np.append(np.arange(1, count + 1), np.nan)

    def paths(key: str, colour: str, name: str) -> m.Traces:
        rows = np.pad(parts[f"{key} paths"], ((0, 0), (0, 1)), constant_values=np.nan)
        centre = [outcome.checks[key].exact or 0] * 2
        studies = m.line(np.tile(steps, len(rows)), rows.ravel(), colour, width=1)
        return [studies[0] | {"opacity": 0.55}, *m.line([1, count], centre, colour, name)]

    return m.panel(
        "The estimates of a variance of 1",
        m.histogram(parts["likelihood"], FLAWED, "Maximum likelihood"),
        m.histogram(parts["conditional"], SOUND, "Conditional"),
        x=m.axis("Estimate", 0, 2),
        y=m.height_axis(),
        shapes=[m.upright(1, TRUTH)],
    ), m.panel(
        "Six studies, as their groups come in",
        paths("likelihood", FLAWED, "Maximum likelihood"),
        paths("conditional", SOUND, "Conditional"),
        x=m.axis("Groups so far"),
        y=m.axis("Estimate", 0, 2),
    )


def factorial(outcome: Outcome, settings: Settings) -> Pictures:
    def errors(title: str, key: str, colour: str) -> go.Figure:
        values = outcome.parts[f"{key}s"]
        half = Z * np.sqrt(outcome.checks[key].exact or 0)
        return m.panel(
            title,
            m.dots(np.arange(1, len(values) + 1), values, colour, "One study; 95% lie in the band"),
            x=m.axis(key.capitalize()),
            y=m.axis("Error of the estimate", -reach, reach, zeroline=True),
            shapes=[m.band(-half, half)],
        )

    reach = 3.4 * max(settings["sigma"], 1)
    return errors("The fit as cell means", "cell", FLAWED), errors(
        "The same fit as contrasts", "contrast", SOUND
    )


def logistic(outcome: Outcome, settings: Settings) -> Pictures:
    if outcome.case == "separated":
        return _separation(outcome, settings)
    parts, slope = outcome.parts, outcome.checks["slope"].exact or 0
    truth, estimates = parts["truth"], parts["estimates"][:6]
    ends = np.array([-1.05, 1.05]) * truth.max()
    return m.panel(
        "The estimates lie on a steeper line",
        m.cloud(np.tile(truth, len(estimates)), estimates.ravel(), PLAIN),
        m.line(ends, ends, TRUTH, "Truth", dash="dash", width=3),
        m.line(ends, slope * ends, FLAWED, "Maximum likelihood", width=3),
        x=m.axis("True coefficient"),
        y=m.axis("Estimate", *(1.3 * slope * ends)),
    ), m.panel(
        "The p-values of variables with no effect",
        m.histogram(parts["p-values"], FLAWED, "Likelihood ratio test"),
        m.guide([0, 1], [0.1, 0.1], "If it were right", SOUND),
        x=m.axis("p-value", 0, 1),
        y=m.height_axis("Share of p-values"),
    )


def _separation(outcome: Outcome, settings: Settings) -> Pictures:
    signals = np.arange(1, 25) / 2
    kappas = [logistic_theory.boundary(signal) for signal in signals.tolist()]
    separated = outcome.parts["separated"]
    counts = [outcome.repeats - separated, separated]
    return m.panel(
        "Where an estimate exists",
        m.line(signals, kappas, SOUND, "The boundary, in large samples"),
        m.dots([settings["signal"]], [settings["kappa"]], WRONG, "Here", symbol="x", size=13),
        m.words([2.5, 9], [0.12, 0.45], ["An estimate", "Separation"], "middle center", 14),
        x=m.axis("Variance of the log odds"),
        y=m.axis("p / n", 0, 0.52),
    ), m.panel(
        "The simulated studies",
        m.bars(["An estimate", "Separated"], counts, [PLAIN, WRONG]),
        x=m.axis(""),
        y=m.axis("Studies", 0, outcome.repeats + 0.5),
        bargap=0.4,
    )


def orthogonal(outcome: Outcome, settings: Settings) -> Pictures:
    parts, nuisance = outcome.parts, settings["nuisance"].lower()
    colour = SOUND if nuisance == "mean" else palette.SERIES[3]
    limits = [outcome.checks[key].exact or 0 for key in ("profile", "adjusted")]
    return m.panel(
        f"One large group: the errors of shape and {nuisance}",
        m.estimates(parts["errors"], parts["ellipse"], colour),
        x=m.axis("Error in log shape", -0.35, 0.35, zeroline=True),
        y=m.axis(f"Error in log {nuisance}", -0.35, 0.35, zeroline=True),
    ), m.panel(
        "Many small groups: the estimates of the shape",
        m.histogram(parts["profile"], FLAWED, "Profile"),
        m.histogram(parts["adjusted"], colour, "Adjusted"),
        m.stars([orthogonality.SHAPE], [-0.012]),
        x=m.axis("Estimate", 1, 8),
        y=m.height_axis(),
        shapes=[
            m.upright(limit, shade) | {"line": {"color": shade, "width": 2}}
            for limit, shade in zip(limits, (FLAWED, colour), strict=True)
        ],
    )
