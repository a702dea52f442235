"""Genome: the marginal scan with the joint findings over it, and a zoom into a locus."""

import streamlit as st

from hdexplore import compute
from hdexplore.charts import genome as words
from hdexplore.charts import verdicts
from hdexplore.compute import genome
from hdexplore.ui import analyses, figures, remarks, state, text, waiting
from hdexplore.ui import genome as parts

MANHATTAN = "The marginal test of each variant, with the joint findings"

data = state.data()
if data.genotypes is None:
    text.lead(
        "This page is for genotypes, and these data are a table with no chromosomes or positions.",
        "Open a PLINK or VCF file on the Data page, or try the sample.",
    )
    parts.offer_sample()
    st.stop()

opening, picture = st.container(), st.empty()
with opening:
    scan = waiting.result(genome.scan(data))
    if analyses.hierarchy_is_pending():  # The scan is there long before the joint test.
        sentence, figure = waiting.result(genome.scan_alone(scan, state.alpha()))
        with picture.container():
            st.markdown(text.plain(sentence))
            figures.show(figure, alt="The marginal test of each variant")
    test = analyses.hierarchy() or st.stop()
    source = genome.landscape(scan, analyses.hierarchy_request(), test)
    view = waiting.result(source)
    text.lead(view.answer, verdicts.group_promise(test))

with picture.container():
    figures.show(view.figure, alt=MANHATTAN)
    st.caption(text.plain(f"{view.marginal} {words.inflation(scan)}"))

if len(view.loci):
    parts.loci_table(view.loci, test)
parts.locus(source, scan, view.loci)
if test.findings.empty:
    request = analyses.hierarchy_request()
    remarks.explain_empty(
        waiting.result(compute.detectable(request, test)),
        waiting.result(compute.closest(request, test)),
    )
