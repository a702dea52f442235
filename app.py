"""The dashboard's pages. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from hdexplore.ui import server

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    from hdexplore.ui import frame  # Slow to import, so the server starts without it.

    # No Material icons: Streamlit would fetch each from Google, for the browser tab.
    analyse = [
        st.Page(PAGES / "data.py", title="Data", default=True),
        st.Page(PAGES / "path.py", title="Lasso path"),
        st.Page(PAGES / "intervals.py", title="Intervals"),
        st.Page(PAGES / "hierarchy.py", title="Hierarchy"),
        st.Page(PAGES / "report.py", title="Report"),
    ]
    further = [
        st.Page(PAGES / "genome.py", title="Genome"),
        st.Page(PAGES / "responses.py", title="Many responses"),
        st.Page(PAGES / "selection.py", title="Selection"),
        st.Page(PAGES / "checks.py", title="Checks"),
        st.Page(PAGES / "network.py", title="Network"),
        st.Page(PAGES / "compare.py", title="Compare methods"),
    ]
    learn = [
        st.Page(PAGES / "what_if.py", title="What if"),
        st.Page(PAGES / "planner.py", title="Planner"),
        st.Page(PAGES / "lessons.py", title="Lessons"),
    ]
    frame.show({"Analyse": analyse, "Go further": further, "Learn": learn})


# A callable, because a link straight to a file in pages/ would otherwise skip this one.
app = st.App(
    main,
    lifespan=server.lifespan,
    middleware=[Middleware(server.once_imported)],
    on_script_error=server.explain,
)
