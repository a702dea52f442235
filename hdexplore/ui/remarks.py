"""Put the tests' disagreements, and what an empty result means, on the page."""

import pandas as pd
import streamlit as st

import hdexplore as hd
from hdexplore.charts.verdicts import disagreements, empty_result
from hdexplore.ui import planning, state, tables, text


def show_disagreements(fit: hd.Intervals, test: hd.HierarchicalTest) -> None:
    if sentences := disagreements(fit, test):
        st.info(text.plain(" ".join(sentences)), icon=":material/compare_arrows:")


def explain_empty(detectable: float, closest: pd.DataFrame) -> None:
    """Say what an empty result means. `closest` has p_value and p_adjusted, by variable."""
    st.subheader("What an empty result means", anchor=False)
    text.notes(empty_result(state.data(), detectable))
    planning.offer_loaded_data()
    question = "How many samples would it take? Ask the Planner"
    st.page_link(state.page("planner"), label=question, icon=":material/arrow_forward:")
    st.caption(f"These {state.data().noun}s came closest. None of them is significant.")
    table = closest[["p_value", "p_adjusted"]].assign(verdict="not significant")
    tables.show(table.rename_axis("variable"), alt="The variables that came closest")
