"""Lasso path: drag λ, and see which variables are selected and how well they fit."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import answers
from hdexplore.charts.path import nearest_step, stops
from hdexplore.charts.verdicts import worded
from hdexplore.compute import genome
from hdexplore.methods.catalogue import ESTIMATORS, WIDE
from hdexplore.ui import censoring, controls, state, tables, text, waiting
from hdexplore.ui.components import path as live_path

data = state.data()
estimator = controls.view("Estimator", controls.titles(ESTIMATORS), "path", "estimator")
if estimator == "ridge":
    censoring.stop_if_survival("Choose the Lasso or the relaxed Lasso.")

whole_genome = data.genotypes is not None and data.p > WIDE
if whole_genome and estimator == "ridge":
    text.lead(
        f"Ridge regression is offered for up to {WIDE:,} variants, as it keeps every one of them.",
        "Choose the Lasso or the relaxed Lasso.",
    )
    st.stop()
validate = genome.upper_cross_validation if whole_genome else compute.cross_validation

with st.container():
    lasso_cv = cv = waiting.result(validate(data, "lasso"))
    if estimator != "lasso":
        cv = waiting.result(validate(data, estimator))
    theory = None if estimator == "ridge" else waiting.result(compute.theory_lambda(data))
    if whole_genome and theory:  # It must not draw the path on into the noise.
        theory = theory if theory >= cv.lambdas[-1] else None
    source = compute.path(data, estimator, stops(cv, theory))
    path = waiting.result(source)
    picture = waiting.result(compute.path_picture(source, path, cv, theory, estimator))
step = nearest_step(path.lambdas, live_path.position(estimator) or cv.lambda_1se)

live_path.show(picture, step)
if whole_genome:
    st.caption("On a whole genome the path ends where hundreds of variants would enter by chance.")
if estimator != "lasso":
    st.markdown(answers.against_lasso(ESTIMATORS[estimator].title, cv, lasso_cv))

heading = "Coefficients" if estimator == "ridge" else "Selected"
st.subheader(f"{heading} at λ = {path.lambdas[step]:.3g}", anchor=False)
table = waiting.result(compute.coefficients(source, path, step, estimator))
if table.empty:
    st.caption(f"No {data.noun} is selected at this λ.")
else:
    st.caption(worded(f"{ESTIMATORS[estimator].title}. {ESTIMATORS[estimator].assumes}", data.noun))
    tables.show(table, alt="The coefficients", file_name=f"{estimator}.csv")
