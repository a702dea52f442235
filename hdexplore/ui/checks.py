"""The three parts of the Checks page. Each gives its answer, its settings, a chart and a table."""

from dataclasses import replace

import streamlit as st

from hdexplore.charts import check_plots, checks
from hdexplore.compute import checks as compute
from hdexplore.methods.checks.residuals import RESIDUAL_METHODS
from hdexplore.report.calls import support
from hdexplore.ui import analyses, controls, figures, settings, state, tables, text, waiting


def lead(reading: checks.Reading) -> None:
    text.lead(reading.answer, f"{reading.advice} {reading.caveat}".strip())


def residuals() -> None:
    data, alpha = state.data(), state.alpha()
    with controls.panel():
        method = controls.pick("Method", "residuals", "method", controls.titles(RESIDUAL_METHODS))
        group = controls.variables("Also test a group", "Choose its members", "residuals", "group")
    tests = waiting.result(compute.residual_tests(data, alpha, group=group, method=method))
    lead(checks.of_residuals(tests, alpha))
    axes = check_plots.residual_axes(tests, alpha)
    against = st.selectbox("Draw the residuals against", axes, width=controls.WIDTH)

    plots = {"The residuals and their local mean": check_plots.residual_plot(tests, against)}
    if data.family == "gaussian":
        plots["The residuals against a normal law"] = check_plots.quantile_plot(tests)
    for column, (alt, figure) in zip(
        st.columns(len(plots), gap="large"), plots.items(), strict=True
    ):
        with column:
            figures.show(figure, alt=alt)
    text.notes(checks.residual_notes(tests))
    st.subheader("Can anything predict the residuals?", anchor=False)
    table = checks.residual_table(tests, alpha)
    tables.show(table, alt="The residual tests", file_name="residual_tests.csv")


def missing_values() -> None:
    data, opening = state.data(), st.container()
    with opening:
        gappy = waiting.result(compute.columns_with_gaps(data))
        if not gappy:
            lead(checks.NO_GAPS)
            return
    usual = f"Those closest to the strongest {data.noun}s"
    chosen = controls.among(
        "Columns whose gaps are varied", gappy, "missing", "columns", placeholder=usual
    )
    with opening:
        if not chosen:
            fit = analyses.intervals() or st.stop()
            chosen = waiting.result(compute.gaps_to_vary(analyses.intervals_request(), fit))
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
    st.subheader(f"{data.noun.title()}s", anchor=False)
    tables.show(result.table, alt="The estimates under the fills", file_name="missing_values.csv")
    st.subheader("Fills", anchor=False)
    tables.show(checks.fill_table(result), alt="The fills of each column")


def design() -> None:
    data, opening = state.data(), st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        named = controls.variables(
            "Suppose that these matter", f"The strongest {data.noun}s", "design", "support"
        )
        use_truth = data.truth is not None and st.toggle(
            "Use the true effects",
            disabled=bool(named),
            **controls.bound("design", "truth"),
        )
    with opening:
        chosen = support(data, named, truth=use_truth)
        result = waiting.result(compute.design_diagnostics(data, chosen))
        lead(checks.of_design(result))

    if len(result.table):
        figures.show(check_plots.mimic_plot(result), alt="The variables that mimic the support")
    text.notes([checks.of_compatibility(result), *result.notes])
    if len(result.table):
        st.subheader("Closest mimics", anchor=False)
        tables.show(result.table, alt="The irrepresentable values", file_name="mimics.csv")
