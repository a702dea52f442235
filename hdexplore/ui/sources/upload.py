"""Upload a table, with a sample sheet if it needs one, and say how they are read."""

from typing import Any

import streamlit as st

from hdexplore import compute, limits
from hdexplore.data import File, Table
from hdexplore.data.wording import counted, listing, without_keywords
from hdexplore.jobs import Request
from hdexplore.ui import loading, state, tables, text, waiting
from hdexplore.ui.sources import roles

_UPLOADS = {
    "source": (
        "Table of variables",
        "CSV, TSV, Excel, Parquet, RDS, RData or a GEO series matrix, compressed or not. The "
        "samples can be its rows or its columns.",
    ),
    "phenotypes": (
        "Sample sheet, if the response is in another file",
        "A row for each sample. It is joined by sample ID, and its columns never become variables.",
    ),
    "covariate_file": (
        "Covariate file",
        "A row for each sample. Its columns are all covariates, unless you choose some of them.",
    ),
}
_ORIENTATIONS = {"samples_in_rows": "Samples", "variables_in_rows": "Variables"}


def form() -> None:
    if _is_done():
        names = listing(filter(None, map(loading.file_name, _UPLOADS)))
        place = st.empty()
        row = place.container(horizontal=True, vertical_alignment="center")
        row.markdown(text.plain(f"Read from {names}."), width="content")
        if not row.button("Change the files or the choices"):
            return
        place.empty()
    for role, place in zip(("source", "phenotypes"), st.columns(2), strict=True):
        with place:
            _uploader(role)
    requests = loading.current_files()
    if "source" not in requests:
        return
    files = {}
    for role, request in requests.items():
        if (file := _outcome(request)) is None:
            if "covariate_file" in requests:
                _uploader("covariate_file")
            return
        files[role] = file

    keys = _keys(requests)
    layout = {name: st.session_state.get(key) for name, key in keys.items()}
    reading = compute.table(requests, files, **layout)
    choices = st.container(horizontal=True)
    table = _outcome(reading)
    with choices:
        _choose_layout(files, table, layout, keys)
    size = table and f"{counted(table.shape[0], 'sample')} and {counted(table.shape[1], 'column')}"
    with st.container(gap=None):
        if table:
            label = f"Look at what was read: {size}"
            with (corner := st.expander(label, key="corner", on_change="rerun", type="compact")):
                if corner.open:
                    text.notes([without_keywords(note) for note in table.notes])
                    tables.preview(table.preview(), table.shape, alt="The first rows of the file")
        with st.expander("Add a covariate file", "covariate_file" in requests, type="compact"):
            _uploader("covariate_file")
    if table:
        if table.orientation == "variables_in_rows" and not table.joined_columns:
            st.caption("If the response is not among these rows, upload the sample sheet too.")
        chosen = roles.choose(table, reading.key)
        if st.button("Use this table", type="primary"):
            origin = loading.origin_of(table, layout | chosen)
            st.session_state.used = requests, origin
            loading.begin(compute.table_dataset(reading, table, **chosen), table.name, origin)
            st.rerun()


def _is_done() -> bool:
    """Whether the visitor is back from another page, with these files loaded.

    The form is then put away, as its lists of thousands of columns are slow to draw.
    """
    loaded = st.session_state.get("used") == (loading.current_files(), state.loaded().origin)
    return loaded and "upload-source" not in st.session_state


def _uploader(role: str) -> None:
    label, about = _UPLOADS[role]
    key, most = f"upload-{role}", -(-limits.FILE_BYTES.value // (1 << 20))
    st.file_uploader(
        label, key=key, help=about, on_change=_receive, args=(role, key), max_upload_size=most
    )
    # The uploader forgets its file when the page changes, and the session does not.
    if st.session_state[key] is None and (name := loading.file_name(role)):
        st.button(
            text.plain(name),
            key=f"remove-{role}",
            help="Remove this file.",
            on_click=loading.open_file,
            args=(role, None),
            icon=":material/close:",
        )


def _receive(role: str, key: str) -> None:
    upload = st.session_state[key]
    loading.open_file(role, upload and (upload.name, upload.getvalue()))


def _outcome(request: Request[Any]) -> Any:
    job = waiting.finish(request, st.empty())
    if job is None:
        st.button("Read the file again", on_click=state.visitor().retry, args=(request,))
    elif job.error:
        loading.refuse(job.error)
    return job.result if job and job.error is None else None


def _keys(requests: loading.Files) -> dict[str, str]:
    """A widget's key for each keyword. It changes with whatever the options depend on."""
    main = hash(requests["source"].key)
    other = hash(requests["phenotypes"].key) if "phenotypes" in requests else main
    keys = {"sheet": f"sheet-{main}", "phenotype_sheet": f"phenotype_sheet-{other}"}
    sheet, other_sheet = (hash(st.session_state.get(key)) for key in keys.values())
    return keys | {
        "orientation": f"orientation-{main}-{sheet}",
        "id_column": f"id_column-{main}-{sheet}",
        "phenotype_id_column": f"phenotype_id_column-{other}-{other_sheet}",
    }


def _choose_layout(
    files: dict[str, File], table: Table | None, layout: dict[str, Any], keys: dict[str, str]
) -> None:
    """A box for each keyword. While it is empty, it shows what was recognised."""

    def box(name: str, label: str, options: Any, found: str | None, **more: Any) -> None:
        shown = f"{found} (automatic)" if found else "Automatic"
        more |= {"key": keys[name], "placeholder": shown, "persist_state": "session"}
        st.selectbox(label, options, None, width=200, **more)

    main = files["source"]
    if len(main.sheets) > 1:
        box("sheet", "Sheet", main.sheets, main.usual_sheet)
    found = _ORIENTATIONS[table.orientation] if table else None
    box("orientation", "The rows are", _ORIENTATIONS, found, format_func=_ORIENTATIONS.get)
    headings = main.id_choices(layout["sheet"] or main.usual_sheet)
    found = table.id_column if table else None
    box("id_column", "ID column", headings, found, help="It names the rows.")

    other = files.get("phenotypes", main)
    if len(other.sheets) > 1:
        box("phenotype_sheet", "Phenotypes are on", other.sheets, None)
    if other is not main or layout["phenotype_sheet"]:
        headings = other.id_choices(layout["phenotype_sheet"] or other.usual_sheet)
        box("phenotype_id_column", "IDs of the phenotypes", headings, None)
