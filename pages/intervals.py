"""An estimate, an interval and a p-value for each variable."""

import pandas as pd
import streamlit as st

from hdexplore.charts import answers, verdicts
from hdexplore.charts.forest import forest_plot, rows_to_draw
from hdexplore.data.wording import percent
from hdexplore.ui import (
    analyses,
    closer_look,
    controls,
    figures,
    remarks,
    search,
    state,
    tables,
    text,
)

MOST_DRAWN = 50
CLOSEST = 5

data, alpha = state.data(), state.alpha()
opening = st.container()
with controls.panel():
    controls.intervals()
    own_units = st.toggle("Draw in the data's units", key="own_units", persist_state="session")
    count = st.slider(
        f"{data.noun.title()}s drawn", 5, MOST_DRAWN, 12, key="drawn", persist_state="session"
    )
sought = st.multiselect(
    **search.options("sought"), select_all=False, max_selections=MOST_DRAWN, width=controls.WIDTH
)

with opening:
    fit = analyses.intervals() or st.stop()
    fits, table = [fit], verdicts.judged(fit, alpha)
    trust = verdicts.interval_promise(fit, alpha), answers.intervals_against_truth(data, table)
    text.lead(answers.intervals(data, table), " ".join(trust))
    absent = tuple(name for name in sought if name not in table.index)
    if absent and (more := analyses.intervals(absent)):
        fits, table = [fit, more], pd.concat([table, verdicts.judged(more, alpha)])

step = "unit" if own_units else "standard deviation"
drawn = rows_to_draw(table, count, sought)
figure = forest_plot(
    drawn,
    None if own_units else pd.concat(each.scale for each in fits),
    f"Change in {verdicts.effect_unit(data)} per {step}",
)
figures.show(figure, alt="The strongest effects, with their confidence intervals")
level = percent(fit.level)
st.caption(
    f"The lines are simultaneous {level} intervals: the level holds for all of them at once."
    if fit.simultaneous
    else f"Each line is a {level} interval for one {data.noun}. Among so many, some miss zero "
    "by chance, so only the adjusted p-value decides what is significant."
)
comparison = st.container()

with st.container():
    text.notes(verdicts.interval_notes(fit))
    if (table["verdict"] == "not significant").all():
        remarks.explain_empty(fit.detectable(alpha), table.head(CLOSEST))

heading = f"All {data.noun}s" if len(table) == data.p else f"{data.noun.title()}s tested"
st.subheader(heading, anchor=False)
st.caption("In the data's own units, from the smallest p-value on.")
tables.show(table, alt="The interval and p-value of each variable", file_name="intervals.csv")

closer_look.p_value_function(fits, list(drawn.index))
closer_look.effective_tests(fit)

with comparison:
    if test := analyses.hierarchy():
        remarks.show_disagreements(fit, test)
