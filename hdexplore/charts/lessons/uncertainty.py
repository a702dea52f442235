"""The pictures of the lessons on intervals and errors that mislead."""

import numpy as np

from hdexplore.charts.lessons import marks as m
from hdexplore.charts.lessons.marks import FLAWED, SOUND, TRUTH, Pictures, Settings
from hdexplore.experiments.classroom.normal import ALPHA
from hdexplore.experiments.classroom.outcome import Outcome


def hodges(outcome: Outcome, settings: Settings) -> Pictures:
    return m.panel(
        "The error at each true mean",
        m.guide([0, 1], [1, 1], "Plain mean", SOUND),
        m.sweep(outcome.parts["risk"], FLAWED, "Hodges"),
        x=m.axis("True mean θ", -0.02, 1.02),
        y=m.axis("n × mean squared error", rangemode="tozero"),
        shapes=[m.chosen(settings["theta"])],
    ), m.panel(
        "The worst case grows with the sample",
        m.guide([10, 10_000], [1, 1], "Plain mean", SOUND),
        m.sweep(outcome.parts["worst"], FLAWED, "Hodges"),
        x=m.log_axis("Samples n", (10, 100, 1000, 10_000)),
        y=m.axis("At the worst θ", rangemode="tozero"),
        shapes=[m.chosen(settings["n"])],
    )


def bootstrap(outcome: Outcome, settings: Settings) -> Pictures:
    return m.panel(
        "Coverage at each true effect",
        m.guide([0, 5], [1 - ALPHA] * 2, "The promised 95%", SOUND),
        m.sweep(outcome.parts["coverage"], FLAWED, "Bootstrap of the Lasso"),
        x=m.axis("True effect θ", -0.15, 5.15),
        y=m.share_axis("Coverage"),
        shapes=[m.chosen(settings["theta"])],
    ), m.panel(
        "The intervals of forty studies",
        m.intervals(outcome.parts["intervals"]),
        x=m.axis("Study"),
        y=m.axis("Effect"),
    )


def fieller(outcome: Outcome, settings: Settings) -> Pictures:
    parts = outcome.parts
    ratios, p_values = parts["p-values"]
    left, right = ratios[0], ratios[-1]
    low, high = np.clip([parts["low"], parts["high"]], left, right)
    kept = [(left, low), (high, right)] if outcome.case == "outside" else [(low, high)]
    return m.panel(
        "The shaded ratios are consistent with the data",
        m.guide([left, right], [ALPHA] * 2, "5%"),
        m.line(ratios, p_values, SOUND, "p-value of each ratio"),
        x=m.axis("Ratio ψ", left, right),
        y=m.axis("p-value", -0.03, 1.04),
        shapes=[m.band(*stretch, across="x") for stretch in kept],
    ), m.panel(
        "Coverage as the denominator nears zero",
        m.sweep(parts["fieller"], SOUND, "Fieller's set"),
        m.dots(
            parts["fieller"].at, parts["delta"], FLAWED, "Estimate ± 1.96 s.e.", symbol="square"
        ),
        x=m.axis("True denominator μ₁", -0.1, 6.2),
        y=m.share_axis("Coverage"),
        shapes=[m.chosen(settings["y1"])],
    )


def clusters(outcome: Outcome, settings: Settings) -> Pictures:
    parts = outcome.parts
    return m.panel(
        "Forty intervals that assume independence",
        m.intervals(parts["intervals"]),
        x=m.axis("Study"),
        y=m.axis("Mean", -0.8, 0.8),
    ), m.panel(
        "Coverage at each correlation",
        m.sweep(parts["honest"], SOUND, "Counting clusters"),
        m.sweep(parts["naive"], FLAWED, "Counting samples"),
        x=m.axis("Correlation within a cluster", -0.03, 0.83),
        y=m.share_axis("Coverage"),
        shapes=[m.chosen(settings["correlation"])],
    )


def misspecification(outcome: Outcome, _settings: Settings) -> Pictures:
    parts = outcome.parts
    edges, places = parts["slopes"].edges, np.arange(1, len(parts["target"]) + 1)
    stems = m.segments(places, places), m.segments(0 * places, parts["target"])
    return m.panel(
        "Random design: the slope varies more than claimed",
        m.histogram(parts["slopes"], SOUND, "As it varies"),
        m.line((edges[1:] + edges[:-1]) / 2, parts["claimed"], FLAWED, "Usual formula", dash="dot"),
        x=m.axis("Estimated slope"),
        y=m.height_axis(),
        shapes=[m.upright(parts["slope"], TRUTH)],
    ), m.panel(
        f"Fixed design: the mean needs {parts['needed']} variables",
        m.line(*stems, SOUND, "Basis pursuit"),
        m.dots(places, parts["lasso"], FLAWED, "Lasso with λ near 0", size=7),
        x=m.axis("Variable"),
        y=m.axis("Coefficient", zeroline=True),
    )
