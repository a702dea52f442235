"""Give a table or genotypes, with a sample sheet if it needs one, and say how they are read."""

from typing import Any

import streamlit as st

from hdexplore import compute
from hdexplore.data import File, GenotypeTable, Table
from hdexplore.data.reading.genotypes.filters import USUAL
from hdexplore.data.wording import counted, listing, percent, without_keywords
from hdexplore.jobs import Request
from hdexplore.ui import loading, state, tables, text, waiting
from hdexplore.ui.sources import roles
from hdexplore.ui.sources.files import ROLES, choose

_ORIENTATIONS = {"samples_in_rows": "Samples", "variables_in_rows": "Variables"}
_FILTERS = {
    "min_maf": ("Least minor allele frequency", (0.0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1)),
    "min_call_rate": ("Least call rate of a variant", (0.0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 1.0)),
    "min_sample_call_rate": ("Least call rate of a sample", (0.0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99)),
}


def form() -> None:
    if _is_done():
        names = listing(filter(None, map(loading.file_name, ROLES)))
        place = st.empty()
        row = place.container(horizontal=True, vertical_alignment="center")
        row.markdown(text.plain(f"Read from {names}."), width="content")
        if not row.button("Change the files or the choices"):
            return
        place.empty()
    for role, place in zip(("source", "phenotypes"), st.columns(2), strict=True):
        with place:
            choose(role)
    requests = loading.current_files()
    if "source" not in requests:
        return
    files = {}
    for role, request in requests.items():
        if (file := _outcome(request)) is None:
            if "covariate_file" in requests:
                choose("covariate_file")
            return
        files[role] = file

    keys = _keys(requests, genotypes=files["source"].genotypes is not None)
    layout = {name: st.session_state.get(key) for name, key in keys.items()}
    reading = compute.table(requests, files, **layout)
    choices = st.container(horizontal=True)
    table = _outcome(reading)
    with choices:
        _choose_layout(files, table, layout, keys)
    with st.container(gap=None):
        if table:
            label = f"Look at what was read: {_size(table)}"
            with (corner := st.expander(label, key="corner", on_change="rerun", type="compact")):
                if corner.open:
                    text.notes([without_keywords(note) for note in table.notes])
                    tables.preview(table.preview(), table.shape, alt="The first rows of the file")
        with st.expander("Add a covariate file", "covariate_file" in requests, type="compact"):
            choose("covariate_file")
    if table and not table.response_choices:
        st.info("These genotypes come with no phenotype. Add the file that has the response.")
    elif table:
        if table.orientation == "variables_in_rows" and not table.joined_columns:
            st.caption("If the response is not among these rows, upload the sample sheet too.")
        chosen, further = roles.choose(table, reading.key)
        label = "Use these genotypes" if isinstance(table, GenotypeTable) else "Use this table"
        if st.button(label, type="primary"):
            origin = loading.origin_of(table, layout | chosen)
            st.session_state.used = requests, origin
            dataset = compute.table_dataset(reading, table, further, **chosen)
            loading.begin(dataset, table.name, origin)
            st.rerun()


def _size(table: Table) -> str:
    samples, columns = table.shape
    if isinstance(table, GenotypeTable):
        samples, variants = len(table.panel.rows), len(table.panel.columns)
        return f"{counted(samples, 'sample')} and {counted(variants, 'variant')} after the filters"
    return f"{counted(samples, 'sample')} and {counted(columns, 'column')}"


def _is_done() -> bool:
    """Whether the visitor is back from another page, with these files loaded.

    The form is then put away, as its lists of thousands of columns are slow to draw.
    """
    loaded = st.session_state.get("used") == (loading.current_files(), state.loaded().origin)
    return loaded and "upload-source" not in st.session_state


def _outcome(request: Request[Any]) -> Any:
    job = waiting.finish(request, st.empty())
    if job is None:
        st.button("Read the file again", on_click=state.visitor().retry, args=(request,))
    elif job.error:
        loading.refuse(job.error)
    return job.result if job and job.error is None else None


def _keys(requests: loading.Files, *, genotypes: bool) -> dict[str, str]:
    """A widget's key for each keyword. It changes with whatever the options depend on."""
    main = hash(requests["source"].key)
    other = hash(requests["phenotypes"].key) if "phenotypes" in requests else main
    keys = {"sheet": f"sheet-{main}", "phenotype_sheet": f"phenotype_sheet-{other}"}
    sheet, other_sheet = (hash(st.session_state.get(key)) for key in keys.values())
    keys["phenotype_id_column"] = f"phenotype_id_column-{other}-{other_sheet}"
    if genotypes:
        return keys | {name: f"{name}-{main}" for name in _FILTERS}
    return keys | {name: f"{name}-{main}-{sheet}" for name in ("orientation", "id_column")}


def _choose_layout(
    files: dict[str, File], table: Table | None, layout: dict[str, Any], keys: dict[str, str]
) -> None:
    """A box for each keyword. While it is empty, it shows what was recognised."""

    def box(name: str, label: str, options: Any, found: str | None, **more: Any) -> None:
        shown = f"{found} (automatic)" if found else "Automatic"
        more |= {"key": keys[name], "placeholder": shown, "persist_state": "session"}
        st.selectbox(label, options, None, width=200, **more)

    main = files["source"]
    if main.genotypes:
        for name, (label, shares) in _FILTERS.items():
            box(name, label, shares, percent(USUAL[name]), format_func=percent)
    else:
        if len(main.sheets) > 1:
            box("sheet", "Sheet", main.sheets, main.usual_sheet)
        found = _ORIENTATIONS[table.orientation] if table else None
        box("orientation", "The rows are", _ORIENTATIONS, found, format_func=_ORIENTATIONS.get)
        headings = main.id_choices(layout["sheet"] or main.usual_sheet)
        found = table.id_column if table else None
        box("id_column", "ID column", headings, found, help="It names the rows.")

    other = files.get("phenotypes", main)
    if len(other.sheets) > 1:
        box("phenotype_sheet", "Sheet on the samples", other.sheets, None)
    if other is not main or layout["phenotype_sheet"]:
        headings = other.id_choices(layout["phenotype_sheet"] or other.usual_sheet)
        box("phenotype_id_column", "ID column of the sample sheet", headings, None)
