"""Choose the data, and see what they hold."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import answers
from hdexplore.charts import overview as charts
from hdexplore.data.wording import without_keywords
from hdexplore.ui import figures, loading, sources, state, tables, text, waiting

data = state.data()
text.lead(answers.describe(data), answers.describe_truth(data))

with st.container(border=True):
    source = st.segmented_control(
        "Source of the data",
        sources.FORMS,
        format_func=lambda source: "Sample data" if source == "Sample" else source,
        required=True,
        key="source",
        on_change=loading.forget_problem,
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(key=f"form-{source}"):
        sources.FORMS[source or "Sample"]()
    loading.show_problem()
    if data.notes:
        mine = state.loaded().sample is None
        # Named, as the form above may by now hold another file.
        heading = text.plain(f"What reading did: {state.loaded().title}")
        with st.expander(heading, expanded=mine, type="compact"):
            text.notes([without_keywords(note) for note in data.notes])

with st.container():
    st.subheader(f"How the {data.noun}s are correlated", anchor=False)
    if overview := waiting.optional(compute.correlation_overview(data)):
        st.markdown(answers.describe_correlation(overview, data.noun))
        left, right = st.columns([4, 5], gap="medium")
        with left:
            heat_map = charts.correlation_map(overview.matrix, answers.active_variables(data))
            figures.show(heat_map, alt="The correlations among the variables")
            st.caption(text.plain(charts.describe_map(data, overview.matrix.index)))
        with right:
            partners = charts.nearest_histogram(overview, data.noun)
            figures.show(partners, alt="Closest partners, beside chance")
            figures.show(charts.response_chart(data), alt="The spread of the response")

st.subheader("Preview", anchor=False)
tables.preview_data(data)
