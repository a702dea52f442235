"""Upload a table and give its columns their roles."""

from functools import partial
from typing import Any

import streamlit as st

from hdexplore import compute, limits
from hdexplore.data import Table
from hdexplore.data.wording import counted
from hdexplore.jobs import Request
from hdexplore.ui import loading, state, tables, text, waiting


def form() -> None:
    st.file_uploader(
        "A CSV or TSV table, gzipped or not, with a row for each sample",
        key="upload",
        on_change=_receive,
        max_upload_size=-(-limits.FILE_BYTES.value // (1 << 20)),
    )
    file = loading.current_file()
    if file is None:
        return
    job = waiting.finish(file, st.empty())
    if job is None:
        st.button("Read the file again", on_click=state.visitor().retry, args=(file,))
    elif job.error:
        loading.refuse(job.error)
    else:
        _choose_roles(file, job.result)


def _receive() -> None:
    upload = st.session_state.upload
    loading.open_file(compute.uploaded_table(upload.name, upload.getvalue()) if upload else None)


def _kept(name: str, *about: object) -> dict[str, Any]:
    """Options for a widget that keeps its value across pages, until `about` changes."""
    return {"key": f"{name}-{hash(about)}", "persist_state": "session"}


def _choose_roles(file: Request[Table], table: Table) -> None:
    rows, columns = table.shape
    size = f"{counted(rows, 'row')} and {counted(columns, 'column')}"
    with st.expander(text.plain(f"{table.name} has {size}"), icon=":material/table:"):
        tables.preview(table.preview(), table.shape, alt="The first rows of the file")

    several = partial(
        st.multiselect,
        options=table.columns,
        placeholder="None",
        filter_mode="contains",
        select_all=False,
    )
    left, middle, right = st.columns(3)
    response = left.selectbox(
        "Response",
        table.columns,
        table.columns.index(table.suggested_response),
        help="What you want to explain.",
        filter_mode="contains",
        **_kept("response", file.key),
    )
    with middle:
        about = "Always allowed for and never tested, such as age, sex or batch."
        covariates = several("Covariates", help=about, **_kept("covariates", file.key))
    with right:
        about = "Every other column, except sample IDs, is a variable."
        exclude = several("Leave out", help=about, **_kept("exclude", file.key))
    with st.container():
        contrast = _choose_contrast(file, table, response)
    if st.button("Use this table", type="primary"):
        roles = {"response": response, "covariates": tuple(covariates), "exclude": tuple(exclude)}
        loading.begin(compute.table_dataset(file, table, **roles, **contrast), table.name)
        st.rerun()


def _choose_contrast(file: Request[Table], table: Table, response: str) -> dict[str, str | None]:
    """The keywords that say how a response with classes is coded."""
    classes = table.levels(response)
    if len(classes) < 2:
        return {}
    if len(classes) > 2 and table.is_numeric(response):
        label = "These numbers are a quantity, not codes of classes"
        if st.checkbox(label, **_kept("quantity", file.key, response)):
            return {"family": "gaussian"}
    left, middle, _ = st.columns(3)
    usual = table.suggested_event(response)
    event = left.selectbox(
        "Event",
        classes,
        classes.index(usual) if usual else None,
        help="A positive effect makes this class more likely.",
        placeholder="Choose a class",
        **_kept("event", file.key, response),
    )
    if len(classes) == 2:
        return {"event": event}
    reference = middle.selectbox(
        "Compared with",
        classes,
        None,
        help="Samples in neither class are left out.",
        placeholder="All the other classes",
        **_kept("reference", file.key, response),
    )
    return {"event": event, "reference": reference}
