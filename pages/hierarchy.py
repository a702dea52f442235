"""Hierarchy: the smallest groups of correlated variables that are linked to the response."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import verdicts
from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import answer
from hdexplore.methods.genome.regions import VAGUE
from hdexplore.ui import (
    analyses,
    closer_look,
    controls,
    remarks,
    search,
    state,
    tables,
    text,
    waiting,
)
from hdexplore.ui.components import dendrogram

data = state.data()
opening = st.container()
with controls.panel():
    controls.hierarchy()
found = st.selectbox(**search.options("find"), index=None, width=controls.WIDTH)

with opening:
    source, test = analyses.hierarchy_request(), analyses.hierarchy() or st.stop()
    findings = findings_table(data, test)
    text.lead(answer(data, findings, test.alpha), verdicts.group_promise(test))
    if found is not None and found not in data.names:
        st.warning(text.plain(f"There is no {data.noun} called {found}."))
        found = None

slow_r_squared = dendrogram.show(source, test, found)
# Below the tree, so that nothing moves under the pointer when these arrive.
later = st.container()
text.notes(verdicts.group_notes(test))

if findings.empty:
    remarks.explain_empty(
        waiting.result(compute.detectable(source, test)),
        waiting.result(compute.closest(source, test)),
    )
else:
    st.subheader("Findings", anchor=False)
    if findings["size"].max() >= VAGUE and not test.tree.flat:
        st.caption(
            f"More samples help to locate a signal, as do fewer {data.noun}s chosen without "
            "looking at the response. Intervals ranks them one by one."
        )
    tables.show(findings, alt="The findings", file_name="findings.csv")
closer_look.named_group()

with later:
    if slow_r_squared and waiting.optional(slow_r_squared) is not None:
        st.rerun()
    if fit := analyses.intervals():
        remarks.show_disagreements(fit, test)
