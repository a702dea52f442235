"""Compare methods: where the tests of single variables agree on this data set."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from hdexplore import compute
from hdexplore.charts import answers
from hdexplore.charts.agreement import agreement_grid
from hdexplore.charts.verdicts import interval_method, judged, worded
from hdexplore.methods.catalogue import INTERVAL_METHODS
from hdexplore.ui import controls, figures, state, tables, text, waiting

TITLES = controls.titles(INTERVAL_METHODS)
MOST_DRAWN = 40

data = state.data()
with controls.panel():
    rivals = [key for key in TITLES if key != "default"]
    chosen = st.pills(
        "Beside the default",
        rivals,
        selection_mode="multi",
        default=rivals,
        format_func=TITLES.__getitem__,
        key="compared",
        persist_state="session",
    )

methods = ("default", *(key for key in rivals if key in chosen))
comparison = waiting.result(compute.comparison(data, methods, state.lambda_for_tests()))
comparison = replace(comparison, alpha=state.alpha())
p_adjusted = comparison.p_adjusted.rename(columns=TITLES)
by_method = {
    TITLES[key]: judged(fit, state.alpha())["verdict"] for key, fit in comparison.fits.items()
}
verdicts = pd.DataFrame(by_method).loc[p_adjusted.index]
text.lead(
    answers.agreement(comparison.found, data.noun),
    "Agreement is no proof, as the methods share assumptions. To report whichever finds most is "
    "to give up the error rate of all of them.",
)

grid = agreement_grid(
    p_adjusted.head(MOST_DRAWN), verdicts.head(MOST_DRAWN), answers.active_variables(data)
)
figures.show(grid, alt="Which method finds which variable")
if len(verdicts) > MOST_DRAWN:
    st.caption(f"The {MOST_DRAWN} {data.noun}s on which most agree. The table has all of them.")
elif not comparison.found.any(axis=1).all():
    st.caption(f"Rows that no method finds are the {data.noun}s that came closest.")
text.notes([f"Left out: {reason}" for reason in comparison.refused.values()])

st.subheader("Adjusted p-values", anchor=False)
tables.show(p_adjusted, alt="Adjusted p-values", file_name="comparison.csv", p_values=True)

st.subheader("What each method assumes", anchor=False)
for key, fit in comparison.fits.items():
    method = interval_method(fit)
    title = f"{TITLES[key]}, here least squares" if fit.least_squares else TITLES[key]
    promise = "" if method.vouched else " No error rate is promised."
    st.markdown(f"**{title}.** {worded(method.assumes, data.noun)}{promise}")
