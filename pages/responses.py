"""Many responses: the hierarchical test of each, and which regions they share."""

import streamlit as st

from hdexplore.charts import responses as words
from hdexplore.compute import genome
from hdexplore.ui import controls, figures, responses, settings, state, tables, text, waiting
from hdexplore.ui import genome as parts

data = state.data()
if data.traits is None or len(data.traits) < 2:
    text.lead(
        "This page tests several responses at once, and these data have only one.",
        "Upload a table on the Data page and choose its Further responses, or genotypes with a "
        "phenotype file. Or try the sample.",
    )
    parts.offer_sample()
    st.stop()

opening = st.container()
with st.container(gap="xsmall"):
    names = responses.choose(data)
    overall = st.toggle(
        "Hold α over all responses",
        help="Divides α by the number of responses, so that a false finding for any of them is "
        "as rare as α.",
        **controls.bound("many", "overall"),
    )

with opening:
    keywords = settings.of("hierarchy") | {"lam": None}
    source = genome.responses(
        data, data.traits.only(names), alpha=state.alpha(), overall=overall, **keywords
    )
    result = waiting.result(source)
    text.lead(words.answer(result), words.promise(result))
    for problem in words.problems(result):
        st.warning(text.plain(problem), icon=":material/block:")

if len(result.findings):
    figures.show(words.overview_grid(result), alt="Regions by responses")
    st.caption(words.grid_caption(result))
    parts.heading("Findings", result.findings)
    tables.show(words.findings_shown(result), alt="The findings", file_name="findings.csv")

st.subheader("Responses", anchor=False)
tables.show(words.responses_shown(result), alt="The samples, findings and R² of each response")
report = waiting.result(genome.responses_report(source, result, responses.origin(), keywords))
st.download_button(
    "Download everything (ZIP)",
    report.zipped,
    "hdexplore-responses.zip",
    "application/zip",
    on_click="ignore",
    icon=":material/download:",
)
