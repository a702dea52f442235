"""Go from the dashboard's state to `Settings`, and back.

A settings file never makes the server open a path. The files that it names are only ever taken from
those that this visitor has uploaded.
"""

from typing import Any, cast

import streamlit as st

from hdexplore import compute, limits
from hdexplore.data.reading.genotypes.fileset import usual_names
from hdexplore.data.wording import listing, percent
from hdexplore.errors import DataError
from hdexplore.report.further import FURTHER
from hdexplore.report.keywords import DEFAULTS, FURTHER_DEFAULTS
from hdexplore.report.settings import MOST_BYTES, Settings, source_title
from hdexplore.ui import loading, settings, state, text
from hdexplore.ui.sources.files import receive

_TAKE_LAMBDA = ("intervals", "hierarchy", "group", "post_selection")


def methods() -> dict[str, dict[str, Any]]:
    """The keywords behind the results on the pages, as `Settings.methods` has them."""
    keywords = settings.export()
    for analysis in _TAKE_LAMBDA:
        keywords[analysis]["lam"] = state.lambda_for_tests()
    further = [key for key in FURTHER if key in keywords["report"]["further"]]
    return {analysis: keywords[analysis] for analysis in (*DEFAULTS, *further)}


def settle() -> None:
    """Take on a loaded file once its data are there. It has to run before the sidebar is drawn."""
    if (saved := _waiting()) and saved.mismatch(state.data()) is None:
        _apply(saved)


def form() -> None:
    """Take a settings file, and ask for the data that go with it."""
    st.file_uploader(
        "The settings.json of an earlier report",
        key="settings-file",
        on_change=_receive,
        max_upload_size=MOST_BYTES >> 20,
    )
    if outcome := st.session_state.get("settings_outcome"):
        succeeded, message = outcome
        (st.success if succeeded else st.error)(text.plain(message))
    if saved := _waiting():
        files = saved.origin.files if saved.origin else {}
        advice = "Upload their files here, or" if files else "Load their data, or"
        problem = f"{saved.mismatch(state.data())} {advice} use them on the data loaded now."
        st.warning(text.plain(problem))
        for role, name in files.items():
            key = f"settings-{role}"
            st.file_uploader(
                text.plain(listing(usual_names(name))),
                key=key,
                accept_multiple_files=role == "source",
                on_change=_receive_data,
                args=(role, key),
                max_upload_size=-(-limits.FILE_BYTES.value // (1 << 20)),
            )
        loading.show_problem()  # The top of the page has it too, but is out of sight from here.
        st.button("Use them on the data loaded now", on_click=_apply, args=(saved,))


def _waiting() -> Settings | None:
    return cast(Settings | None, st.session_state.get("waiting_settings"))


def _receive() -> None:
    st.session_state.update(waiting_settings=None, settings_outcome=None)
    if (upload := st.session_state["settings-file"]) is None:
        return
    before = settings.export()
    try:
        saved = Settings.from_json(upload.getvalue())
        settings.restore(_as_offered(saved)[0])  # A trial, so that a refusal changes nothing.
    except DataError as error:
        st.session_state.settings_outcome = False, str(error)
        return
    settings.restore(before)
    st.session_state.waiting_settings = saved
    origin = saved.origin
    if origin is None or saved.mismatch(state.data()) is None:
        return
    if not origin.files:
        loading.begin(compute.without_files(origin), source_title(origin), origin)
    elif all(loading.file_name(role) == name for role, name in origin.files.items()):
        loading.reread(origin)


def _receive_data(role: str, key: str) -> None:
    saved = _waiting()
    receive(role, key)
    if saved and saved.origin:
        loading.reread(saved.origin)


def _apply(saved: Settings) -> None:
    keywords, lam = _as_offered(saved)
    settings.restore(keywords)
    st.session_state.update(
        alpha=saved.alpha,
        my_lambda=lam or state.my_lambda(),
        use_my_lambda=lam is not None,
        waiting_settings=None,
        settings_outcome=(True, f"The settings were loaded. {saved.release_note() or ''}"),
    )


def _as_offered(saved: Settings) -> tuple[dict[str, dict[str, Any]], float | None]:
    """The keywords that have a control on some page, and the one λ of all tests."""
    if saved.responses:
        raise DataError(saved.mismatch(state.data()))
    if saved.alpha not in state.ALPHAS:
        raise DataError(
            f"The dashboard does not offer α = {percent(saved.alpha)}. hdexplore analyse does."
        )
    keywords = {analysis: dict(given) for analysis, given in saved.methods.items()}
    lams = {key: keywords[key].pop("lam", None) for key in _TAKE_LAMBDA if key in keywords}
    lam = lams["intervals"]
    if not keywords["group"]["variables"]:
        del lams["group"]
    if set(lams.values()) != {lam}:
        raise DataError(
            "The dashboard has one λ for all tests. hdexplore analyse can have several."
        )
    if lam is not None and lam <= 0:
        raise DataError("The dashboard does not offer a λ of 0 or less.")
    for analysis, given in keywords.items():
        for key, usual in (DEFAULTS | FURTHER_DEFAULTS)[analysis].items():
            if key not in settings.DEFAULTS[analysis] and given[key] == usual:
                del given[key]
    keywords["report"] = {"further": [key for key in keywords if key in FURTHER]}
    return keywords, lam and float(lam)
