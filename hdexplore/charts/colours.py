"""The palette as the components take it, for a light and for a dark page."""

from hdexplore.charts import palette

_MEANINGS = {
    "lasso": palette.LASSO,
    "series": palette.SERIES,
    "truth": palette.TRUTH,
    "wrong": palette.FALSE_FINDING,
    "negative": palette.CORRELATION[0][1],
    "positive": palette.CORRELATION[-1][1],
}

# From barely significant to overwhelming, ever further in lightness from the page.
PALETTES = {
    "light": _MEANINGS | {"evidence": ("#3f9fd8", "#2f5fc4", "#46188a")},
    "dark": _MEANINGS | {"evidence": (palette.SIGNIFICANT, "#86a9ff", "#ecd2ff")},
}
