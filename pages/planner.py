"""Planner: how many samples it takes to find what is there."""

import streamlit as st

from hdexplore.charts import study_answers
from hdexplore.charts.studies import power_plot
from hdexplore.compute import studies
from hdexplore.errors import DataError
from hdexplore.experiments.planner import SamplePlan
from hdexplore.ui import figures, planning, streaming, tables, text, waiting

HEADINGS = {
    "n": "Samples, n",
    "power": "Power",
    "mc_error": "Monte Carlo error",
    "low": "95% low",
    "high": "95% high",
    "repeats": "Repeats",
}


def lead(plan: SamplePlan | None, final: bool) -> tuple[str, str]:
    if plan and final:
        return study_answers.plan_answer(plan)
    guess = f" So far it is about {plan.n:,}." if plan and plan.n else ""
    return (
        f"The number of samples is not settled yet.{guess}",
        "The planner simulates studies of several sizes, and then more near the best of them.",
    )


opening = st.container()
try:
    settings = planning.choose()
except DataError as error:
    streaming.refuse(opening, error)
st.caption(study_answers.signal_size(settings.scenario))

stream = studies.plan(settings, planning.form.design)
plan, final = streaming.show(
    stream, opening, lead, lambda so_far: figures.show(power_plot(so_far), alt="Power by samples")
)

if plan and final:
    text.notes(plan.notes)
    checked = st.container()
    st.subheader("What was simulated", anchor=False)
    table = plan.table.reset_index().round(3).rename(columns=HEADINGS)
    tables.show(table, alt="The power at each number of samples", file_name="plan.csv")
    with checked:
        label, key = (
            f"Check with a fresh study of {plan.n} samples",
            f"check-{stream.request.inputs}",
        )
        wanted = plan.n and st.toggle(label, key=key)
        if wanted and (check := waiting.optional(studies.check(stream.request, plan))):
            st.info(study_answers.check_answer(plan, check), icon=":material/fact_check:")
