"""What if: repeat a simulation, and see how the methods fare against the truth."""

from pathlib import Path

import streamlit as st

from hdexplore.charts import study_answers
from hdexplore.compute import studies
from hdexplore.errors import DataError
from hdexplore.experiments.studies import Study
from hdexplore.ui import streaming, study_results, text, what_if


def lead(study: Study | None, _final: bool) -> tuple[str, str]:
    if study is None:
        return "The first repeats are under way.", "Results appear here as they come."
    measure = study_results.chosen_measure(study)
    return study_answers.answer(study, measure), study_answers.promise(study)


opening = st.container()
try:
    settings = what_if.choose()
except DataError as error:
    streaming.refuse(opening, error)

with st.container():
    pinned = what_if.pinned()
stream = studies.study(settings, what_if.form.design)
study, final = streaming.show(
    stream, opening, lead, lambda so_far: study_results.show_charts(so_far, pinned)
)

with st.container(horizontal=True):
    st.button(
        "Pin this scenario",
        icon=":material/push_pin:",
        help="Keep these results on the charts, then change a setting to compare.",
        disabled=not final,
        on_click=what_if.pin,
        args=(study,),
    )
    if st.session_state.get("pinned"):
        st.button("Remove the pin", on_click=what_if.pin, args=(None,))

if study:
    size = (
        []
        if {"active", "snr"} & set(study.varied)
        else [study_answers.signal_size(settings.scenario)]
    )
    text.notes([*study.notes, *size])
    study_results.show_table(study)
    if study_results.offer_repeat(stream.request, study):
        st.switch_page(Path(__file__).with_name("hierarchy.py"))
