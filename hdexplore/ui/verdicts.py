"""What the two tests add to their answer: the promise, their disagreements, and empty results."""

from itertools import chain

import pandas as pd
import streamlit as st

import hdexplore as hd
from hdexplore.data.wording import counted, listing, short
from hdexplore.ui import state, tables, text


def promise(finding: str, *, lam_given: bool, classic: bool = False) -> str:
    """The error rate for a false `finding` ("group" or "variable"), or why none is promised."""
    if lam_given:
        return "No error rate is promised: the λ is yours, and could have been chosen to suit."
    if classic:
        return (
            "No error rate is promised: the classic method gives too many false findings "
            "when variables are correlated."
        )
    share = text.percent(state.alpha())
    return f"This method reports a false {finding} in at most {share} of studies."


def interval_promise(fit: hd.Intervals) -> str:
    classic = fit.method == "classic"
    if fit.adjustment == "benjamini-yekutieli" and not (fit.lam_given or classic):
        share = text.percent(state.alpha())
        return f"On average, at most {share} of the variables that this method reports are false."
    return promise("variable", lam_given=fit.lam_given, classic=classic)


def effect_unit(data: hd.Dataset) -> str:
    """What an effect is a change in."""
    return "the log odds" if data.family == "binomial" else short(data.response)


def disagreements(fit: hd.Intervals, test: hd.HierarchicalTest) -> list[str]:
    """A sentence for each way in which the two pages judge variables differently."""
    significant = dict.fromkeys(fit.table.index[fit.table["p_adjusted"] <= test.alpha])
    # A leaf cannot be split: it is one variable, identical ones, or the indicators of a category.
    leaves: list[tuple[str, ...]] = []
    groups: list[tuple[str, ...]] = []
    for node, names in zip(test.findings.index, test.findings["variables"], strict=True):
        (groups if len(test.tree.children(node)) else leaves).append(names)
    alone, grouped = set(chain(*leaves)), set(chain(*groups))
    cases = {
        "Significant on Intervals, but in no finding on Hierarchy": [
            name for name in significant if name not in alone and name not in grouped
        ],
        "Significant on Intervals, but found only as part of a group on Hierarchy": [
            name for name in significant if name in grouped
        ],
        "A finding on Hierarchy, but not significant on Intervals": [
            name for leaf in leaves if significant.keys().isdisjoint(leaf) for name in leaf
        ],
    }
    sentences = [f"{case}: {listing(names)}." for case, names in cases.items() if names]
    if sentences:
        sentences.append("Either test can miss what the other finds.")
    only_together = [group for group in groups if significant.keys().isdisjoint(group)]
    if only_together:
        sentences.append(
            f"Hierarchy finds {counted(len(only_together), 'group')} with no member that is "
            "significant on Intervals. Correlated variables can stand in for each other, so the "
            "data can show that one of them matters without showing which."
        )
    return sentences


def show_disagreements(fit: hd.Intervals, test: hd.HierarchicalTest) -> None:
    if sentences := disagreements(fit, test):
        st.info(text.plain(" ".join(sentences)), icon=":material/compare_arrows:")


def explain_empty(detectable: float, closest: pd.DataFrame) -> None:
    """Say what an empty result means. `closest` has p_value and p_adjusted, by variable."""
    data = state.data()
    unit = effect_unit(data)
    st.subheader("What an empty result means", anchor=False)
    text.notes(
        [
            "It does not show that nothing matters. A typical variable would have been found four "
            f"times in five if one standard deviation of it moved {unit} by {detectable:.2g}; "
            "smaller effects are easily missed.",
            "More samples help most: four times as many find effects half as large. So do "
            "covariates that explain some of the response, and fewer variables, if you choose "
            "them without looking at the response.",
        ]
    )
    st.caption("These variables came closest. None of them is significant.")
    table = closest[["p_value", "p_adjusted"]].assign(verdict="not significant")
    tables.show(table.rename_axis("variable"), alt="The variables that came closest")
