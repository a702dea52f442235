"""The three parts of the Checks page. Each gives its answer, its settings, a chart and a table."""

from dataclasses import replace

import streamlit as st

from hdexplore.charts import check_plots, checks
from hdexplore.compute import checks as compute
from hdexplore.methods.checks.residuals import RESIDUAL_METHODS
from hdexplore.ui import analyses, controls, figures, search, settings, state, tables, text, waiting

_VARIED_BY_DEFAULT = 4
_WATCHED = 5


def lead(reading: checks.Reading) -> None:
    text.lead(reading.answer, f"{reading.advice} {reading.caveat}".strip())


def chosen_variables(key: str, label: str, placeholder: str) -> tuple[str, ...]:
    options = search.options(key)
    options.update(label=label, label_visibility="visible", placeholder=placeholder)
    return tuple(st.multiselect(**options, select_all=False))


def choice(key: str, label: str, titles: dict[str, str]) -> str:
    return st.selectbox(
        label, list(titles), format_func=titles.__getitem__, key=key, persist_state="session"
    )


def residuals() -> None:
    data, alpha, opening = state.data(), state.alpha(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        axis = st.container()
        with st.popover("Settings", icon=":material/tune:"), st.container(width=controls.WIDTH):
            method = choice("residual_method", "Method", controls.titles(RESIDUAL_METHODS))
            group = chosen_variables("residual_group", "Also test a group", "Choose its variables")
    with opening:
        tests = waiting.result(compute.residual_tests(data, alpha, group=group, method=method))
        lead(checks.of_residuals(tests, alpha))
    against = axis.selectbox("Draw the residuals against", check_plots.residual_axes(tests, alpha))

    plots = {"The residuals and their local mean": check_plots.residual_plot(tests, against)}
    if data.family == "gaussian":
        plots["The residuals against a normal law"] = check_plots.quantile_plot(tests)
    for column, (alt, figure) in zip(
        st.columns(len(plots), gap="large"), plots.items(), strict=True
    ):
        with column:
            figures.show(figure, alt=alt)
    st.subheader("Can anything predict the residuals?", anchor=False)
    table = checks.residual_table(tests, alpha)
    tables.show(table, alt="The residual tests", file_name="residual_tests.csv")
    text.notes(checks.residual_notes(tests))


def missing_values() -> None:
    data, opening = state.data(), st.container()
    with opening:
        gappy = waiting.result(compute.columns_with_gaps(data))
        if not gappy:
            lead(checks.NO_GAPS)
            return
    chosen = st.multiselect(
        "Columns whose gaps are varied",
        gappy,
        placeholder="Those closest to the strongest variables",
        select_all=False,
        key=state.data_key("varied"),
        persist_state="session",
    )
    with opening:
        if not chosen:
            fit = analyses.intervals() or st.stop()
            strongest = list(fit.table.nsmallest(_WATCHED, "p_value").index)
            chosen = list(waiting.result(compute.gaps_near(data, strongest, _VARIED_BY_DEFAULT)))
        same = {key: settings.of("intervals")[key] for key in ("method", "level")}
        result = waiting.result(compute.missing_sensitivity(data, columns=chosen, **same))
        result = replace(result, alpha=state.alpha())
        lead(checks.of_missing(result))

    figures.show(check_plots.fill_plot(result), alt="The estimates under extreme fills")
    st.caption(
        "The mark is the estimate with the gaps predicted, the band its range under the fills, "
        "and the line covers all the intervals."
    )
    text.notes(result.notes)
    st.subheader("Variables", anchor=False)
    tables.show(result.table, alt="The estimates under the fills", file_name="missing_values.csv")
    st.subheader("Fills", anchor=False)
    tables.show(checks.fill_table(result), alt="The fills of each column")


def design() -> None:
    data, opening = state.data(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = chosen_variables("support", "Suppose that these matter", "The strongest variables")
        use_truth = data.truth is not None and st.toggle(
            "Use the true effects",
            disabled=bool(named),
            key="true_support",
            persist_state="session",
        )
    with opening:
        truth = (
            data.truth[data.truth != 0].to_dict() if data.truth is not None and use_truth else None
        )
        result = waiting.result(compute.design_diagnostics(data, named or truth))
        lead(checks.of_design(result))

    if len(result.table):
        figures.show(check_plots.mimic_plot(result), alt="The variables that mimic the support")
    text.notes([checks.of_compatibility(result), *result.notes])
    if len(result.table):
        st.subheader("Closest mimics", anchor=False)
        tables.show(result.table, alt="The irrepresentable values", file_name="mimics.csv")
