"""An app that shows a tree of 380,000 leaves under a chain of 3,000, with one false finding."""

import streamlit as st

from hdexplore import compute
from hdexplore.ui import state, text
from hdexplore.ui.components import dendrogram
from tests.charts.trees import chained_tree, with_findings


@st.cache_resource(show_spinner=False)
def made_up():
    return with_findings(chained_tree(380_000, chain=3000), [0, 200_000], active=[0])


data, test = made_up()
state.begin()
state.replace_data(state.Loaded(data, "A large tree"))
text.lead("A large tree.")
dendrogram.show(compute.hierarchy(data), test, None)
