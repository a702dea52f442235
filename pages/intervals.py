"""An estimate, an interval and a p-value for each variable."""

import streamlit as st

from hdexplore.ui import analyses, tables

fit = analyses.intervals() or st.stop()
tables.show(fit.table.rename_axis("variable"), alt="Intervals", file_name="intervals.csv")
