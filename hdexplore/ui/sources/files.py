"""Take a file for one role: as an upload, or from the data folder."""

import os
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from hdexplore import limits
from hdexplore.data.reading.folder import MOST_FILES, DataFolder
from hdexplore.data.reading.genotypes.fileset import is_companion, latest_set
from hdexplore.data.wording import listing
from hdexplore.ui import loading, text

ROLES = {
    "source": (
        "Table of variables, or genotypes",
        "CSV, TSV, Excel, Parquet, RDS, RData or a GEO series matrix, compressed or not. The "
        "samples can be its rows or its columns. Or a VCF, a .raw, or all three files of a PLINK "
        "set: .bed, .bim and .fam, or .pgen, .pvar and .psam.",
    ),
    "phenotypes": (
        "Sample sheet, if the response is in another file",
        "A row for each sample. It is joined by sample ID, and its columns never become variables. "
        "For genotypes, it can be a PLINK phenotype file.",
    ),
    "covariate_file": (
        "Covariate file",
        "A row for each sample. Its columns are all covariates, unless you choose some of them.",
    ),
}


def choose(role: str) -> None:
    """The ways to give a file, and to take it away again."""
    label, about = ROLES[role]
    key = f"upload-{role}"
    st.file_uploader(
        label,
        accept_multiple_files=role == "source",
        key=key,
        help=about,
        on_change=receive,
        args=(role, key),
        max_upload_size=-(-limits.FILE_BYTES.value // (1 << 20)),
    )
    if folder := os.environ.get("HDEXPLORE_DATA_DIR"):
        _from_folder(DataFolder(Path(folder)), role)
    # The uploader forgets its files when the page changes, and the session does not.
    held, used = _listed(key), st.session_state.get(f"{key}-used", ())
    name = loading.file_name(role)
    if name not in [file.name for file in held] and name:
        st.button(
            text.plain(name),
            key=f"remove-{role}",
            help="Remove this file.",
            on_click=loading.open_file,
            args=(role, None),
            icon=":material/close:",
        )
    elif spare := [file.name for file in held if file.file_id not in used]:
        st.caption(text.plain(f"{name} is in use, and not {listing(spare)}."))


def receive(role: str, key: str) -> None:
    """Open what came last to the upload box under `key`: one file, or a PLINK set.

    One more file that comes with a set is taken for its phenotypes.
    """
    files, seen = _listed(key), st.session_state.get(f"{key}-seen", ())
    old = sum(file.file_id in seen for file in files)
    chosen = [files[k] for k in latest_set([file.name for file in files], len(files) - old)]
    loading.open_file(role, [(file.name, file.getvalue()) for file in chosen])
    used = [file.file_id for file in chosen]
    others = [file for file in files[old:] if file.file_id not in used]
    if len(chosen) > 1 and len(others) == 1:
        loading.open_file("phenotypes", [(others[0].name, others[0].getvalue())])
        used.append(others[0].file_id)
    st.session_state.update({f"{key}-seen": [file.file_id for file in files], f"{key}-used": used})


def _listed(key: str) -> Sequence[UploadedFile]:
    value = st.session_state[key]
    return value if isinstance(value, list) else [value] if value else []


def _from_folder(folder: DataFolder, role: str) -> None:
    key, names = f"folder-{role}", folder.names()

    def take() -> None:
        if name := st.session_state[key]:
            loading.open_file(role, (folder, name))
        st.session_state[key] = None

    st.selectbox(
        f"{ROLES[role][0].partition(',')[0]}, from the data folder",
        [name for name in names if role != "source" or not is_companion(name)],
        None,
        key=key,
        on_change=take,
        placeholder="Or choose from the data folder",
        filter_mode="contains",
        label_visibility="collapsed",
    )
    if len(names) == MOST_FILES:
        st.caption(f"Only the first {MOST_FILES:,} files of the folder are listed.")
