"""The dashboard's pages. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from hdexplore.ui import frame

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    analyse = [
        st.Page(PAGES / "data.py", title="Data", icon=":material/table:", default=True),
        st.Page(PAGES / "path.py", title="Lasso path", icon=":material/timeline:"),
        st.Page(PAGES / "intervals.py", title="Intervals", icon=":material/sync_alt:"),
        st.Page(PAGES / "hierarchy.py", title="Hierarchy", icon=":material/account_tree:"),
    ]
    frame.show(st.navigation({"Analyse": analyse}))


# A callable, because a link straight to a file in pages/ would otherwise skip this one.
app = st.App(main, lifespan=frame.lifespan)
