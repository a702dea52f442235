"""Give the columns of an uploaded table their roles."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdexplore.data import GenotypeTable, Table
from hdexplore.data.genotypes.structure import MOST_COMPONENTS
from hdexplore.data.wording import listing
from hdexplore.ui import text


def choose(table: Table, about: Hashable) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The keywords of `Table.dataset`, and any further responses, which they leave out.

    The choices start afresh when `about` changes.
    """
    names, genotypes = table.response_choices, isinstance(table, GenotypeTable)
    others = (
        [name for name in table.columns if name not in table.id_columns] if genotypes else names
    )
    several = partial(
        st.multiselect, options=others, placeholder="None", filter_mode="contains", select_all=False
    )
    left, middle, right = st.columns(3)
    response = left.selectbox(
        "Response",
        names,
        names.index(table.suggested_response),
        help="What you want to explain.",
        filter_mode="contains",
        **_kept("response", about),
    )
    with middle:
        covariates = several(
            "Covariates",
            default=table.file_covariates,
            help="Always allowed for and never tested, such as age, sex or batch.",
            **_kept("covariates", about),
        )
    exclude, components = [], {}
    with right:
        if genotypes:
            components["components"] = st.selectbox(
                "Principal components",
                range(MOST_COMPONENTS + 1),
                None,
                format_func=lambda count: str(count or "None"),
                help="Covariates that keep ancestry from turning into findings. By default there "
                "are as many as the population structure needs.",
                placeholder="Automatic",
                **_kept("components", about),
            )
        else:
            exclude = several(
                "Leave out",
                help="Every other column of the table, except sample IDs, is a variable.",
                **_kept("exclude", about),
            )
    unchosen = [name for name in table.file_covariates if name not in (response, *covariates)]

    places = [*st.columns(3), *st.columns(3)]
    has_classes = table.levels(response) and not table.suggested_status(response)
    contrast = (_choose_contrast if has_classes else _choose_status)(table, response, about, places)
    free = iter(places[max(len(contrast), 1) :])
    groups = next(free).selectbox(
        "Samples that belong together",
        (False, *table.grouping_columns),
        None,
        format_func=lambda name: "None: all are independent" if name is False else f"Same {name}",
        help="Replicates, pairs or litters. Taken for independent, they give false findings. "
        "Repeated IDs, rows that are near copies and genotyped relatives are found automatically.",
        placeholder="Automatic",
        **_kept("groups", about),
    )
    # No phenotype of genotypes is ever a variable, so all of them can be responses as they are.
    further = () if genotypes else _choose_further(table, response, contrast, about, next(free))
    statuses = filter(None, map(table.suggested_status, further))
    exclude = list(
        dict.fromkeys([*exclude, *(() if covariates else unchosen), *further, *statuses])
    )
    log_cpm = table.looks_like_counts and st.checkbox(
        "These look like raw counts: use log counts per million",
        help="Allows for the depth of sequencing, and keeps the largest counts from dominating.",
        **_kept("log_cpm", about),
    )
    roles: dict[str, Any] = {
        "response": response,
        "covariates": tuple(covariates),
        "exclude": tuple(exclude),
    }
    if coded := table.suggested_categorical(covariates):
        label = text.plain(f"The numbers in {listing(coded)} are codes of classes")
        meaning = "Each class then gets an effect of its own. Otherwise they are fitted as a trend."
        if not st.checkbox(label, True, help=meaning, **_kept("categorical", about, coded)):
            roles["categorical"] = ()
    return roles | contrast | components | {"groups": groups, "log_cpm": log_cpm}, further


def _choose_further(
    table: Table, response: str, contrast: Mapping[str, Any], about: Hashable, place: DeltaGenerator
) -> tuple[str, ...]:
    # Each of many responses is read as it comes, with no contrast or status chosen for it.
    usual = contrast.get("status") == table.suggested_status(response)
    plain = usual and not {"family", "reference"} & contrast.keys()
    further = place.multiselect(
        "Further responses",
        table.response_choices,
        help="Other columns to explain, on the Many responses page. They are then no variables. "
        "Each response must be a number, two classes, or a time with a status named after it.",
        placeholder="None",
        disabled=not plain,
        filter_mode="contains",
        select_all=False,
        **_kept("further", about),
    )
    return tuple(name for name in further if name != response and plain)


def _kept(name: str, *about: Hashable) -> dict[str, Any]:
    """Options for a widget that keeps its value across pages, until `about` changes."""
    return {"key": f"{name}-{hash(about)}", "persist_state": "session"}


def _choose_status(
    table: Table, response: str, about: Hashable, places: Sequence[DeltaGenerator]
) -> dict[str, str | None]:
    """The keywords that make a quantity a survival time, in the first two `places`."""
    names = [name for name in table.response_choices if name != response]
    likely = table.suggested_status(response)
    status = places[0].selectbox(
        "Status, for a survival time",
        (None, *names),
        names.index(likely) + 1 if likely else 0,
        format_func=lambda name: "None: a plain number" if name is None else name,
        help="The column that says whether the time ended with the event, or was censored.",
        filter_mode="contains",
        **_kept("status", about, response),
    )
    if status is None:
        return {"family": "gaussian"} if likely else {}
    classes, usual = table.levels(status), table.evident_event(status)
    event = places[1].selectbox(
        "Event",
        classes,
        classes.index(usual) if usual else None,
        help="A positive effect brings it sooner. Any other status counts as censored.",
        placeholder="Choose the status that means it",
        **_kept("event", about, response, status),
    )
    return {"status": status, "event": event}


def _choose_contrast(
    table: Table, response: str, about: Hashable, places: Sequence[DeltaGenerator]
) -> dict[str, str | None]:
    """The keywords that say how a response with classes is coded, each in one of the `places`."""
    classes = table.levels(response)
    if len(classes) < 2:
        return {}
    if len(classes) > 2 and table.is_numeric(response):
        label = "These numbers are a quantity, not codes of classes"
        if places[0].checkbox(label, **_kept("quantity", about, response)):
            return {"family": "gaussian"}
    usual = table.suggested_event(response)
    event = places[0].selectbox(
        "Event",
        classes,
        classes.index(usual) if usual else None,
        help="A positive effect makes this class more likely.",
        placeholder="Choose a class",
        **_kept("event", about, response),
    )
    if len(classes) == 2:
        return {"event": event}
    reference = places[1].selectbox(
        "Compared with",
        classes,
        None,
        help="Samples in neither class are left out.",
        placeholder="All the other classes",
        **_kept("reference", about, response),
    )
    return {"event": event, "reference": reference}
