"""The parts of the Genome page."""

import pandas as pd
import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.charts import genome as words
from hdexplore.charts import verdicts
from hdexplore.charts.forest import forest_plot
from hdexplore.compute import genome
from hdexplore.data import Origin, list_samples
from hdexplore.data.wording import percent
from hdexplore.jobs import Request
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.regions import to_bed
from hdexplore.ui import (
    analyses,
    controls,
    figures,
    loading,
    settings,
    state,
    tables,
    text,
    waiting,
)

_SAMPLE = "plink"
_MOST_LISTED, _MOST_CHOSEN, _FIRST_CHOSEN = 200, 50, 5


def offer_sample() -> None:
    sample = next(sample for sample in list_samples() if sample.key == _SAMPLE)
    st.button(
        "Load the sample genotypes",
        type="primary",
        on_click=loading.begin,
        args=(compute.sample(_SAMPLE), sample.title, Origin("sample", {"key": _SAMPLE})),
    )
    st.caption(text.plain(sample.description))


def loci_table(loci: pd.DataFrame, test: hd.HierarchicalTest) -> None:
    heading("Joint findings and marginal hits", test.findings)
    st.caption(words.CONTRAST)
    tables.show(loci, alt="The joint findings and the marginal loci", file_name="loci.csv")


def heading(title: str, findings: pd.DataFrame) -> None:
    """The heading of a table of findings, with their download as BED if they have positions."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.subheader(title, anchor=False)
    if bed := to_bed(findings):
        row.download_button(
            "Download BED",
            bed,
            "findings.bed",
            "text/plain",
            on_click="ignore",
            icon=":material/download:",
            help="The findings, for a genome browser. Starts count from 0, as BED requires.",
        )


def locus(source: Request[genome.Landscape], scan: MarginalScan, loci: pd.DataFrame) -> None:
    """The zoom into one of the `loci`, or around any variant, and intervals for variants there."""
    st.subheader("Locus", anchor=False)
    titles = words.locus_titles(scan, loci.head(_MOST_LISTED))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lead = st.selectbox(
            "Choose a locus, or type a variant's name",
            titles,
            format_func=lambda name: titles.get(name, name),
            accept_new_options=True,
            width=520,
            **controls.bound("genome", "locus", {next(iter(titles)): None}),
        )
        flank = st.segmented_control(
            "On each side",
            words.FLANKS,
            format_func=words.FLANKS.__getitem__,
            required=True,
            **controls.bound("genome", "flank", {words.usual_flank(scan): None}),
        )
    if lead not in scan.table.index:
        st.warning(text.plain(f"There is no variant called {lead}. It may have been filtered out."))
        return
    zoom = waiting.optional(genome.locus(source, scan, loci, lead, flank, state.alpha()))
    if zoom is not None:
        rows, figure = zoom
        figures.show(figure, alt="The variants of the locus, by their linkage with the lead")
        st.caption(
            "Shade and size show r² with the lead variant. Those closely linked to it rise with "
            "it, whether or not they have an effect."
        )
        strongest = rows.nlargest(_MOST_LISTED, "neg_log10_p").index
        _intervals(lead, list(dict.fromkeys([lead, *strongest])))


def _intervals(lead: str, names: list[str]) -> None:
    """Nothing is computed until the visitor asks, and then only for the variants they chose."""
    kept, key = settings.of("genome"), state.data_key(f"variants-{lead}")
    asked = kept["variants"] if set(kept["variants"]) <= set(names) else []
    form = st.form(state.data_key("snp-form"), border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Variants to estimate",
            names,
            asked[:_MOST_CHOSEN] or names[:_FIRST_CHOSEN],
            key=key,
            max_selections=_MOST_CHOSEN,
            select_all=False,
        )
        st.form_submit_button(
            "Compute intervals",
            on_click=lambda: settings.of("genome").update(variants=st.session_state[key]),
        )
    if not asked or not (fit := analyses.intervals(tuple(asked))):
        return
    table = verdicts.judged(fit, state.alpha())
    title = f"Change in {verdicts.effect_unit(fit.data)} per copy of the counted allele"
    figures.show(forest_plot(table, None, title), alt="The intervals of the chosen variants")
    st.caption(
        f"{percent(fit.level)} intervals, each allowing for all other variants, with p-values "
        "adjusted for them all. Closely linked variants stand in for each other, so a region can "
        "be significant though none of them is. One chosen for its peak tends to be overrated."
    )
    tables.show(table, alt="The interval and p-value of each chosen variant", file_name="snps.csv")
