"""Further results below a page's table. Each is computed only once its section is opened."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import hdexplore as hd
from hdexplore import compute
from hdexplore.charts import verdicts
from hdexplore.charts.p_value_function import p_value_chart
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.catalogue import GROUP_STATISTICS
from hdexplore.ui import analyses, controls, figures, settings, state, text, waiting


def _opened(title: str, key: str, *, expanded: bool = False) -> DeltaGenerator | None:
    section = st.expander(title, expanded, key=key, on_change="rerun")
    return section if section.open else None


def p_value_function(fits: Sequence[hd.Intervals], names: Sequence[str]) -> None:
    """`names` are the variables to choose from, and each is a row of one of the `fits`."""
    if not (section := _opened("Which values of a coefficient fit the data?", "p-value-function")):
        return
    data = state.data()
    with section:
        name = st.selectbox(data.noun.title(), names, width=controls.WIDTH)
        fit = next(fit for fit in fits if name in fit.table.index)
        (shown,) = verdicts.with_alleles(data, [name])
        figure = p_value_chart(
            fit.p_value_function(name),
            fit.level,
            None if data.truth is None else float(data.truth[name]),
            f"Change in {verdicts.effect_unit(data)} per unit of {short(shown)}",
        )
        figures.show(figure, alt="The p-value of each value of the coefficient")
        st.caption(
            "The p-value function: the higher the curve, the better that value fits. Where it is "
            f"above the dashed line lies the {percent(fit.level)} interval of this one "
            f"{data.noun}. It is not adjusted for the number of {data.noun}s."
        )


def effective_tests(fit: hd.Intervals) -> None:
    if not (section := _opened("How many independent tests is this?", "effective-tests")):
        return
    with section:
        request = compute.effective_tests(analyses.intervals_request(), fit, state.alpha())
        if (count := waiting.optional(request)) is not None:
            st.markdown(
                f"At α = {percent(state.alpha())}, the {len(fit.table):,} tests here are like "
                f"about **{counted(round(count), 'independent test')}**."
            )
            st.caption(
                "This is the effective number of tests, found by simulation. The further it is "
                "below the number of tests, the more Westfall-Young gains on Holm."
            )


def named_group() -> None:
    named = bool(settings.of("group")["variables"])
    if not (section := _opened("Test a group of your own", "named-group", expanded=named)):
        return
    data = state.data()
    with section:
        st.caption(
            "Name the group from what you knew beforehand. The p-value means nothing for a group "
            "picked from these results, and is not adjusted for trying several."
        )
        controls.named_group()
        if result := analyses.named_group():
            with st.container(key="group-answer", gap="xsmall"):
                st.markdown(text.plain(_group_answer(data, result)))
                statistic = GROUP_STATISTICS[result.statistic]
                if reason := verdicts.withdrawal(
                    statistic, lam_given=result.lam_given, noun=data.noun
                ):
                    st.caption(reason)
                text.notes([note for note in result.notes if note != statistic.assumes])


def _group_answer(data: hd.Dataset, result: hd.GroupTestResult) -> str:
    significant = result.p_value <= state.alpha()
    group = "The group of " * (len(result.variables) > 1) + listing(result.variables)
    sentence = (
        f"{group} is {'' if significant else 'not '}significantly "
        f"linked to {short(data.response)}, allowing for all other {data.noun}s "
        f"(p = {result.p_value:.2g})."
    )
    if data.truth is None:
        return sentence
    if true := [name for name in result.variables if data.truth[name] != 0]:
        return f"{sentence} True effects in it: {listing(true)}."
    return f"{sentence} It holds no true effect{', so this is a false finding' * significant}."
