"""Lasso path: drag λ, and see which variables are selected and how well they fit."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts.path import nearest_step, selected_table, stops
from hdexplore.ui import state, tables, waiting
from hdexplore.ui.components import path as live_path

data = state.data()
cv = waiting.result(compute.cross_validation(data))
theory = waiting.result(compute.theory_lambda(data))
path = waiting.result(compute.lasso_path(data, stops(cv, theory)))
step = nearest_step(path.lambdas, state.my_lambda() or cv.lambda_1se)

live_path.show(waiting.result(compute.path_picture(data, path, cv, theory)), step)

st.subheader(f"Selected at λ = {path.lambdas[step]:.3g}", anchor=False)
table = selected_table(data, path, step)
if table.empty:
    st.caption("No variable is selected at this λ.")
else:
    st.caption("The Lasso shrinks its estimates towards zero, so they tend to understate effects.")
    tables.show(table, alt="The selected variables", file_name="lasso.csv")
