"""What a page says in the place of a method that does not serve survival times."""

import streamlit as st

from hdexplore.ui import state, text


def stop_if_survival(instead: str) -> None:
    """End the page here if the response is a survival time, and say what to do `instead`."""
    if state.data().family == "cox":
        text.lead("This method cannot allow for censored times, so it does not apply.", instead)
        st.stop()
