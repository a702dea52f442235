"""Put a study on the page: its charts, its table, and a way into any one repeat."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from hdexplore.charts import studies as charts
from hdexplore.charts.study_answers import (
    SETTING_TITLES,
    differences,
    main_measure,
    method_title,
    step_title,
)
from hdexplore.compute import studies
from hdexplore.experiments.measures import described
from hdexplore.experiments.studies import Study
from hdexplore.jobs import Request
from hdexplore.ui import figures, loading, state, tables, text

_USUAL = ("group_power", "coverage")
_MEASURE = "what-if-measure"


def chosen_measure(study: Study) -> str:
    """The measure that the visitor has chosen, if the study has it."""
    chosen = st.session_state.get(_MEASURE)
    return str(chosen) if chosen in set(study.summary["measure"]) else main_measure(study)


def show_charts(study: Study, pinned: Study | None) -> None:
    """The chosen measure beside the false findings, and beside the pinned study if it fits."""
    if study.summary.empty:
        return
    fits = pinned is not None and pinned.varied == study.varied
    present = [key for key in study.measures if key in set(study.summary["measure"])]
    measure = st.session_state[_MEASURE] = chosen_measure(study)
    # Drawing takes time from the repeats, so two charts are enough while they come in.
    more = () if study.varied or study.done < study.total else _USUAL
    panels = [measure, "false_any", *more]
    panels = [key for key in dict.fromkeys(panels) if key in present]
    columns = [column for _ in panels[::2] for column in st.columns(2, gap="medium")]
    method = study.settings.methods[0]
    for key, column in zip(panels, columns, strict=False):
        with column.container(gap=None):
            with st.container(
                horizontal=True, vertical_alignment="center", height=44, border=False
            ):
                if key == measure:
                    method = _choose(study, present, measure)
                else:
                    st.markdown(f"**{_title(key)}**", help=described(key).meaning)
            _panel(study, key, method, pinned if fits else None)
    if pinned:
        shown = ("Hatched bars", "Dashed lines", "The lower maps")[len(study.varied)]
        which = f"the pinned scenario ({differences(pinned, study)})"
        unfit = f"The charts leave out {which}, as it varies other settings."
        st.caption(text.plain(f"{shown} show {which}." if fits else unfit))


def _choose(study: Study, measures: list[str], measure: str) -> str:
    """Draw the choice of the first chart's measure, and return the method of a heat map."""
    st.selectbox(
        "Measure",
        measures,
        format_func=_title,
        key=_MEASURE,
        label_visibility="collapsed",
        persist_state="session",
        width=230 if len(study.varied) < 2 else "stretch",
    )
    having = study.summary.loc[study.summary["measure"] == measure, "method"].unique().tolist()
    if len(study.varied) < 2:
        return str(having[0])
    return str(
        st.selectbox("Method", having, format_func=method_title, label_visibility="collapsed")
    )


def _title(measure: str) -> str:
    return described(measure).title


def _panel(study: Study, measure: str, method: str, pinned: Study | None) -> None:
    if len(study.varied) < 2:
        draw = charts.curves if study.varied else charts.bars
        figures.show(draw(study, measure, pinned), alt=_title(measure))
        return
    figures.show(charts.heat_map(study, measure, method), alt=_title(measure))
    if pinned:
        figures.show(charts.heat_map(pinned, measure, method), alt=f"{_title(measure)}, pinned")


def show_table(study: Study) -> None:
    st.subheader("All measures", anchor=False)
    summary = study.summary
    table = summary.assign(
        method=summary["method"].map(method_title), measure=summary["measure"].map(_title)
    )
    headings = {"mc_error": "Monte Carlo error", "low": "95% low", "high": "95% high"}
    table = table.rename(columns=lambda key: (SETTING_TITLES | headings).get(key, key.capitalize()))
    tables.show(table.round(3), alt="The mean of each measure")
    with st.container(horizontal=True):
        tables.download("Download CSV", summary, "summary.csv")
        tables.download("Download every repeat", study.repeats, "repeats.csv")


def offer_repeat(source: Request[Study], study: Study) -> bool:
    """Let the visitor pick a repeat. Returns whether they have asked for its data."""
    st.subheader("Look into one repeat", anchor=False)
    rows, varied = study.repeats, {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for key in study.varied:
            varied[key] = _step(key, rows[key].unique().tolist())
            rows = rows[rows[key] == varied[key]]
        method = study.settings.methods[0]
        outcomes = _outcomes(rows[rows["method"] == method])
        number = st.selectbox(
            f"Repeat, and how {method_title(method)} did",
            outcomes,
            format_func=outcomes.__getitem__,
            width=340,
        )
        wanted = st.button("Open it", help="Its data take the place of those loaded now.")
    if wanted:
        origin = study.origin(number, state.loaded().origin, **varied)
        request = studies.repeat(source, study, number, **varied)
        loading.begin(request, f"Repeat {number:,} of the study", origin)
    return wanted


def _step(key: str, steps: Sequence[object]) -> object:
    label = f"At {SETTING_TITLES[key].lower()}"
    return st.selectbox(label, steps, format_func=lambda step: step_title(key, step), width=170)


def _outcomes(rows: pd.DataFrame) -> dict[int, str]:
    outcomes = {}
    for row in rows.to_dict("records"):
        parts = [f"{row['power']:.0%} found alone"] if row.get("power", -1) >= 0 else []
        parts += ["a false finding"] * (row.get("false_any") == 1)
        outcomes[row["repeat"]] = f"{row['repeat']:,}: {', '.join(parts)}".removesuffix(": ")
    return outcomes
