"""One colour for each meaning, on every page.

The hues are Okabe and Ito's, which colour-blind readers can tell apart, set to a lightness that
has a contrast of at least 3 on both the light and the dark background. Colour is never the only
cue: each meaning has its mark as well.
"""

SIGNIFICANT = "#2b83c6"
NOT_SIGNIFICANT = "#848d99"
LASSO = "#c28400"
TRUTH = "#009e73"
FALSE_FINDING = "#d55e00"

TRUTH_MARK = "★"
FALSE_MARK = "✕"

VERDICTS = {
    "significant": (SIGNIFICANT, "circle"),
    "false finding": (FALSE_FINDING, "x"),
    "not significant": (NOT_SIGNIFICANT, "circle-open"),
}
"""The colour and the Plotly symbol of each."""

SHADE = "rgba(43, 131, 198, 0.18)"

SERIES = (SIGNIFICANT, LASSO, "#c76b9e", "#3a9db5", "#8a72d6", "#a0785a")
"""For lines that only have to be told apart. It leaves out the colours that pass a verdict."""

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "hexagon", "cross")
"""Go with `SERIES`, whose later hues a colour-blind reader may confuse."""

CORRELATION = ((0.0, "#c2601a"), (0.5, "rgba(132, 141, 153, 0.06)"), (1.0, SIGNIFICANT))
"""From -1 to 1. The middle is clear, so that no correlation is the colour of the page."""


def tint(colour: str, opacity: float) -> str:
    """One of these colours, with the page showing through."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity:g})"
