"""One colour for each meaning, in every figure and component.

They differ in lightness as well as hue, so that they stay apart without any one kind of cone, and
each has a contrast of at least 3 on both the light and the dark page. Colour is never the only
cue: each meaning has its mark as well.
"""


def tint(colour: str, opacity: float) -> str:
    """One of these colours, with the page showing through."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity:g})"


SIGNIFICANT = "#2480e0"
NOT_SIGNIFICANT = "#8f9196"
LASSO = "#cf8400"
TRUTH = "#008063"
FALSE_FINDING = "#d62f18"

TRUTH_MARK = "★"
FALSE_MARK = "✕"

VERDICTS = {
    "significant": (SIGNIFICANT, "circle"),
    "false finding": (FALSE_FINDING, "x"),
    "not significant": (NOT_SIGNIFICANT, "circle-open"),
}
"""The colour and the Plotly symbol of each."""

SHADE = tint(SIGNIFICANT, 0.16)

SERIES = (SIGNIFICANT, LASSO, "#e8459b", "#8646b2", "#9c5518")
"""For lines that only have to be told apart. It leaves out the colours that pass a verdict."""

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "hexagon", "cross")
"""Go with `SERIES`, and tell lines apart once its colours repeat."""

CHROMOSOMES = ("#757980", "#aaadb3")
"""Two greys that take turns along a genome."""

NEGATIVE, POSITIVE = "#c2601a", SIGNIFICANT
CORRELATION = ((0.0, NEGATIVE), (0.5, tint(NOT_SIGNIFICANT, 0.06)), (1.0, POSITIVE))
"""From -1 to 1. The middle is clear, so that no correlation is the colour of the page."""

_MEANINGS = {
    "lasso": LASSO,
    "series": SERIES,
    "truth": TRUTH,
    "wrong": FALSE_FINDING,
    "negative": NEGATIVE,
    "positive": POSITIVE,
}
PALETTES = {
    "light": _MEANINGS | {"evidence": (SIGNIFICANT, "#2456bd", "#1d2a80")},
    "dark": _MEANINGS | {"evidence": (SIGNIFICANT, "#74b0ff", "#cfe4ff")},
}
"""As the components take them. Stronger evidence lies further in lightness from the page."""
