"""Report: everything to keep, and a way back from it."""

import mimetypes
from functools import partial

import streamlit as st

from hdexplore import compute
from hdexplore.charts import verdicts
from hdexplore.compute import further, genome
from hdexplore.data.wording import counted, short
from hdexplore.report import FILES, FURTHER_FILES, GENOME_FILES
from hdexplore.report.document import Results
from hdexplore.report.further import FURTHER
from hdexplore.ui import analyses, controls, restoring, settings, state, text, waiting

data = state.data()
top = st.container()

with st.container(width=720):
    st.subheader("Add to the report", anchor=False)
    st.pills(
        "Each runs with the settings of its own page: Selection, Checks or Network.",
        list(FURTHER),
        selection_mode="multi",
        format_func=lambda key: FURTHER[key].title,
        **controls.bound("report", "further"),
    )
    added = st.container()

# Drawn first, as it has to be there even if the analysis fails.
st.subheader("Repeat an analysis", anchor=False)
with st.container(width=720):
    restoring.form()
bottom = st.container(width=720)

with top:
    estimator = settings.of("path")["estimator"]
    table = data.genotypes is None
    test, fit = analyses.hierarchy() or st.stop(), analyses.intervals() or st.stop()
    methods = restoring.methods()
    asked = [further.outcome(key, methods, test, fit) for key in methods if key in FURTHER]
    results = Results(
        test,
        fit,
        waiting.result(compute.path(data, estimator)) if table else None,
        waiting.result(compute.cross_validation(data, estimator)) if table else None,
        (analyses.named_group() or st.stop()) if settings.of("group")["variables"] else None,
        None if table else waiting.result(genome.scan(data)),
        tuple(map(waiting.result, asked)),
    )
    report = waiting.result(compute.report(results, state.loaded().origin, methods))
    found = counted(len(results.test.findings), "finding")
    text.lead(
        f"The report on {short(data.response)} is ready: {found}, with the charts, a methods "
        "paragraph and a script that repeats it all.",
        verdicts.group_promise(results.test),
    )
    st.download_button(
        "Download everything (ZIP)",
        report.zipped,
        "hdexplore-report.zip",
        "application/zip",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    with st.container(border=True, gap="xsmall", width=720):
        for name in report.files:
            with st.container(horizontal=True, vertical_alignment="center", gap=None):
                st.container(width=180).download_button(
                    name,
                    partial(report.files.__getitem__, name),
                    name,
                    mimetypes.guess_type(name)[0],
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                )
                st.caption((FILES | GENOME_FILES | FURTHER_FILES)[name])

with added:
    text.notes([outcome.summary() for outcome in results.further])

with bottom:
    st.subheader("Methods paragraph", anchor=False)
    st.markdown(text.plain(report.methods.paragraph))
    with st.expander("References", type="compact"):
        text.notes(report.methods.references)
