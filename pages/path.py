"""Lasso path: drag λ, and see which variables are selected and how well they fit."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import answers
from hdexplore.charts.path import nearest_step, stops
from hdexplore.methods.catalogue import ESTIMATORS
from hdexplore.ui import controls, settings, state, tables, waiting
from hdexplore.ui.components import path as live_path

data, estimator = state.data(), settings.of("path")["estimator"]
controls.estimator()

with st.container():
    lasso_cv = cv = waiting.result(compute.cross_validation(data))
    if estimator != "lasso":
        cv = waiting.result(compute.cross_validation(data, estimator))
    theory = None if estimator == "ridge" else waiting.result(compute.theory_lambda(data))
    source = compute.path(data, estimator, stops(cv, theory))
    path = waiting.result(source)
    picture = waiting.result(compute.path_picture(source, path, cv, theory, estimator))
step = nearest_step(path.lambdas, live_path.position(estimator) or cv.lambda_1se)

live_path.show(picture, step)
if estimator != "lasso":
    st.markdown(answers.against_lasso(ESTIMATORS[estimator].title, cv, lasso_cv))

heading = "Coefficients" if estimator == "ridge" else "Selected"
st.subheader(f"{heading} at λ = {path.lambdas[step]:.3g}", anchor=False)
table = waiting.result(compute.coefficients(source, path, step, estimator))
if table.empty:
    st.caption("No variable is selected at this λ.")
else:
    st.caption(f"{ESTIMATORS[estimator].title}. {ESTIMATORS[estimator].assumes}")
    tables.show(table, alt="The coefficients", file_name=f"{estimator}.csv")
