"""Hierarchy: the smallest groups of correlated variables that are linked to the response."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts.dendrogram import VAGUE, findings_table
from hdexplore.ui import analyses, search, state, tables, text, verdicts, waiting
from hdexplore.ui.components import dendrogram
from hdexplore.ui.findings import answer

data = state.data()
test = analyses.hierarchy() or st.stop()
findings = findings_table(data, test)

text.lead(answer(data, findings, test.alpha), verdicts.promise("group", lam_given=test.lam_given))

with st.container():
    found = st.selectbox(**search.options("find"), index=None, width=320)
    if found is not None and found not in data.names:
        st.warning(text.plain(f"There is no variable called {found}."))
        found = None
slow_r_squared = dendrogram.show(test, found)
# Below the tree, so that nothing moves under the pointer when these arrive.
later = st.container()

if findings.empty:
    verdicts.explain_empty(
        waiting.result(compute.detectable(data, test)), waiting.result(compute.closest(data, test))
    )
else:
    st.subheader("Findings", anchor=False)
    if findings["size"].max() >= VAGUE:
        st.caption(
            "More samples help to locate a signal, as do fewer variables chosen without looking "
            "at the response. Intervals ranks the variables one by one."
        )
    tables.show(findings, alt="The findings", file_name="findings.csv")
text.notes(test.notes)

with later:
    if slow_r_squared and waiting.optional(slow_r_squared) is not None:
        st.rerun()
    if fit := analyses.intervals():
        verdicts.show_disagreements(fit, test)
