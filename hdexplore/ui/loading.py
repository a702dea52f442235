"""Change the data set. The old one stays until the new one has been read and checked."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import hdexplore as hd
from hdexplore import compute
from hdexplore.data import File, Origin, Sample, Table, list_samples
from hdexplore.data.origin import FILE_KEYWORDS
from hdexplore.data.reading.folder import DataFolder
from hdexplore.data.reading.genotypes.fileset import main_name, members_of
from hdexplore.data.wording import without_keywords
from hdexplore.jobs import Request
from hdexplore.ui import state, text, waiting

Files = dict[str, Request[File]]
"""The visitor's files, under their keywords of `read_data`."""

Upload = Path | tuple[DataFolder, str] | list[tuple[str, bytes]]
"""A file on this computer, one in the data folder, or the name and content of each uploaded one."""


def begin(request: Request[hd.Dataset], title: str, origin: Origin | None = None) -> None:
    """Ask for a new data set. The next run of any page waits for it."""
    state.visitor().retry(request)
    st.session_state.update(pending=(request, title, origin), problem=None)


def settle(place: DeltaGenerator) -> None:
    """Make sure that there is a data set, and that it is the last one asked for."""
    if not state.has_data():
        state.open_on(_welcome(place))
    if pending := st.session_state.get("pending"):
        request, title, origin = pending
        job = waiting.finish(request, place)
        if job and job.error is None:
            state.replace_data(state.Loaded(job.result, title, origin))
        st.session_state.update(pending=None, problem=job.error if job else None)


def _welcome(place: DeltaGenerator) -> state.Loaded:
    """The file named on the command line if its response is plain, and else a sample."""
    if path := os.environ.get("HDEXPLORE_FILE"):
        open_file("source", Path(path))
        # If this fails, the Data page asks for the response or gives the reason.
        job = waiting.finish(compute.files_dataset(current_files()), place)
        if job and job.error is None:
            name = file_name("source") or ""
            origin = Origin("file", {"source": name, "response": job.result.response})
            return state.Loaded(job.result, name, origin)
    first = list_samples()[0]
    with place:
        data = waiting.result(compute.sample(first.key))
    return state.Loaded(data, first.title, Origin("sample", {"key": first.key}))


def open_file(role: str, upload: Upload | None) -> None:
    """Put a file in front of the visitor, to choose how it is read. None takes it away."""
    uploads = {key: value for key, value in _uploads().items() if key != role}
    if upload:
        if isinstance(upload, Path):
            path = members_of(upload)[0] if role == "source" else upload
            uploads[role] = path, compute.local_file(role, upload)
        elif isinstance(upload, tuple):
            uploads[role] = Path(upload[1]), compute.folder_file(role, *upload)
        else:
            name = main_name([name for name, _ in upload])
            uploads[role] = Path(name), compute.uploaded_file(role, upload)
        state.visitor().retry(uploads[role][1])
    st.session_state.update(uploads=uploads, source="Upload", problem=None)


def open_sample(sample: Sample) -> None:
    """Put a sample's files in front of the visitor, in the place of all their own."""
    st.session_state.uploads = {}
    for role, path in sample.files.items():
        open_file(role, path)


def _uploads() -> dict[str, tuple[Path, Request[File]]]:
    return cast(dict[str, tuple[Path, Request[File]]], st.session_state.get("uploads", {}))


def current_files() -> Files:
    return {role: _uploads()[role][1] for role in FILE_KEYWORDS if role in _uploads()}


def file_name(role: str) -> str | None:
    return _uploads()[role][0].name if role in _uploads() else None


def origin_of(table: Table, choices: Mapping[str, Any]) -> Origin:
    """How to repeat the reading of the present files, which gave `table`, with these keywords."""
    found = {"sheet": table.sheet, "orientation": table.orientation}
    settings = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in {**choices, **found}.items()
        # For two keywords, "none" is a choice and not the default.
        if value is not None and (key in ("groups", "categorical") or not _is_blank(value))
    }
    for sample in list_samples():
        if {role: path for role, (path, _) in _uploads().items()} == sample.files:
            return Origin("sample", {"key": sample.key, **settings})
    return Origin("file", {role: file_name(role) for role in current_files()} | settings)


def _is_blank(value: object) -> bool:
    return value is False or value == ()


def reread(origin: Origin) -> bool:
    """Ask for the data of `origin` from the visitor's files, whatever their names.

    Returns False if a file that it needs has not been uploaded. A simulation may be based on them.
    """
    needed = origin.files
    if not set(needed) <= set(current_files()):
        return False
    files = {role: current_files()[role] for role in needed}
    origin = origin.with_files({role: file_name(role) for role in needed})
    name = file_name("source") or ""
    title = name if origin.kind == "file" else f"Simulation on {name}"
    begin(compute.files_dataset(files, origin), title, origin)
    return True


def forget_problem() -> None:
    st.session_state.problem = None


def show_problem() -> None:
    """Say why the last data set asked for was refused, if it was."""
    if problem := st.session_state.get("problem"):
        refuse(problem)


def refuse(problem: str) -> None:
    message = f"{without_keywords(problem)} The data loaded before are still in use."
    st.error(text.plain(message), icon=":material/error:")
