"""Pick one of the data sets that come with the package."""

import streamlit as st

from hdexplore import compute
from hdexplore.data import Origin, list_samples
from hdexplore.ui import loading, state, text


def form() -> None:
    samples = {sample.key: sample for sample in list_samples()}

    def load() -> None:
        if key := st.session_state.sample:
            loading.begin(compute.sample(key), samples[key].title, Origin("sample", {"key": key}))

    st.session_state.sample = state.loaded().sample
    key = st.selectbox(
        "Sample data set",
        samples,
        index=None,
        format_func=lambda key: samples[key].title,
        key="sample",
        on_change=load,
        placeholder="Choose a sample data set",
        label_visibility="collapsed",
        required=True,
        width=420,
    )
    if key:
        sample = samples[key]
        origin = f"Source: {sample.source}. Licence: {sample.licence}."
        st.caption(text.plain(f"{sample.description} {origin}"))
        if sample.event or sample.phenotypes:
            label = f"Choose another {'contrast' if sample.event else 'response'}"
            st.button(label, on_click=loading.open_sample, args=(sample,))
