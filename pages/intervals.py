"""An estimate, an interval and a p-value for each variable."""

import pandas as pd
import streamlit as st

from hdexplore.charts.forest import forest_plot, rows_to_draw
from hdexplore.ui import analyses, answers, figures, search, state, tables, text, verdicts

METHODS = {"default": "Default", "classic": "Classic"}
ADJUSTMENTS = {
    "holm": "Holm",
    "bonferroni": "Bonferroni",
    "benjamini-yekutieli": "Benjamini-Yekutieli",
}
MOST_DRAWN = 50
CLOSEST = 5

data, alpha = state.data(), state.alpha()
answer = st.container()

with st.container(horizontal=True, vertical_alignment="bottom"):
    sought = st.multiselect(**search.options("sought"), select_all=False, max_selections=MOST_DRAWN)
    with st.popover("Settings", icon=":material/tune:"):
        st.segmented_control(
            "Confidence level",
            (0.8, 0.9, 0.95, 0.99),
            format_func=text.percent,
            required=True,
            key="interval_level",
            persist_state="session",
        )
        st.segmented_control(
            "Method",
            METHODS,
            format_func=METHODS.__getitem__,
            help="Classic is the de-sparsified Lasso of van de Geer et al. (2014), for comparison.",
            required=True,
            key="interval_method",
            persist_state="session",
        )
        st.segmented_control(
            "Adjustment",
            ADJUSTMENTS,
            format_func=ADJUSTMENTS.__getitem__,
            help="Holm and Bonferroni limit the chance of any false finding. Benjamini-Yekutieli "
            "limits the share of findings that are false.",
            required=True,
            key="interval_adjustment",
            persist_state="session",
        )
        count = st.slider(
            "Variables drawn", 5, MOST_DRAWN, 12, key="drawn", persist_state="session"
        )
        own_units = st.toggle("Draw in the data's units", key="own_units", persist_state="session")

with answer:
    fit = analyses.intervals() or st.stop()
    table, scale = analyses.judged(fit), fit.scale
    trust = verdicts.interval_promise(fit), answers.intervals_against_truth(data, table)
    text.lead(answers.intervals(data, table), " ".join(trust))
    absent = tuple(name for name in sought if name not in table.index)
    if absent and (more := analyses.intervals(absent)):
        table, scale = pd.concat([table, analyses.judged(more)]), pd.concat([scale, more.scale])

step = "unit" if own_units else "standard deviation"
figure = forest_plot(
    rows_to_draw(table, count, sought),
    None if own_units else scale,
    f"Change in {verdicts.effect_unit(data)} per {step}",
)
figures.show(figure, alt="The strongest effects, with their confidence intervals")
st.caption(
    f"Each line is a {text.percent(fit.level)} interval for one variable. Among so many, some miss "
    "zero by chance, so only the adjusted p-value decides what is significant."
)
comparison = st.container()

with st.container():
    text.notes(fit.notes)
    if (table["verdict"] == "not significant").all():
        verdicts.explain_empty(fit.detectable(alpha), table.head(CLOSEST))

st.subheader("All variables" if len(table) == data.p else "Variables tested", anchor=False)
st.caption("In the data's own units, from the smallest p-value on.")
tables.show(table, alt="The interval and p-value of each variable", file_name="intervals.csv")

with comparison:
    if test := analyses.hierarchy():
        verdicts.show_disagreements(fit, test)
