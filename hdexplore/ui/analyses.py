"""The two tests under the visitor's settings, so that every page speaks of the same results."""

import pandas as pd
import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.methods.truth import false_variables
from hdexplore.ui import state, waiting


def intervals(variables: tuple[str, ...] | None = None) -> hd.Intervals | None:
    """The intervals; None, with the reason on the page, if they failed or were cancelled."""
    settings = st.session_state
    request = compute.intervals(
        state.data(), settings.interval_method, state.lambda_for_tests(), variables
    )
    fit = waiting.optional(request)
    if fit is None:
        return None
    return fit.restate(level=settings.interval_level, adjustment=settings.interval_adjustment)


def judged(fit: hd.Intervals) -> pd.DataFrame:
    """The table of `fit` by rising p-value, with a verdict at α and, if it is known, the truth."""
    truth, alpha = state.data().truth, state.alpha()
    table = fit.table.copy()
    verdict = (table["p_adjusted"] <= alpha).map({True: "significant", False: "not significant"})
    if truth is not None:
        verdict = verdict.mask(false_variables(fit, truth, alpha), "false finding")
        table.insert(list(table).index("lasso"), "truth", truth)
    table.insert(0, "verdict", verdict)
    return table.sort_values("p_value", kind="stable")


def hierarchy() -> hd.HierarchicalTest | None:
    """The hierarchical test; None, with the reason on the page, if it failed or was cancelled."""
    data = state.data()
    test = waiting.optional(compute.hierarchy(data, state.lambda_for_tests()))
    if test is None:
        return None
    return waiting.optional(compute.hierarchy_at(data, test, state.alpha()))
