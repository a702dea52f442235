"""The format of links: settings as the query of an address, and back.

    /lessons?lesson.name=hodges&lesson.n=100&lesson.seed=1&format=1

A name is a section and the path to a setting within it. A value is JSON, except that text goes
without quotes where it can. The format number comes last, so a link that was cut short lacks it.

A link of format 1 has to open in every later release. Sections may gain settings. None may be
dropped or change its meaning: that takes a new format, and a function that turns the old one into
it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn
from urllib.parse import urlencode

import numpy as np

from hdexplore.data.wording import short
from hdexplore.errors import DataError
from hdexplore.version import VERSION

FORMAT = 1
SECTIONS = ("data", "analysis", "study", "planner", "lesson")
MOST_CHARACTERS = 4000  # Half of what nginx and Apache accept by default.

_DEEPEST = 20

Sections = dict[str, dict[str, Any]]
Query = Sequence[tuple[str, str]]


def encode(sections: Mapping[str, Mapping[str, Any]]) -> Query:
    """The query for `sections`, which hold only what JSON can. Empty ones are left out."""
    query = [pair for name, values in sections.items() if values for pair in _pairs(name, values)]
    return _checked_length([*query, ("format", str(FORMAT))]) if query else []


def decode(query: Query) -> Sections:
    """The reverse of `encode`. What mail programs and trackers append is passed over.

    Raises:
        DataError: The link is too long, damaged or from a later release.
    """
    ours = [(name, text) for name, text in query if name.partition(".")[0] in SECTIONS]
    formats = [text for name, text in query if name == "format"]
    if not ours and not formats:
        return {}
    _checked_length(query)
    _check_format(formats)
    if unknown := [name for name, _ in query if "." in name and name not in dict(ours)]:
        refuse_unknown(unknown[0])
    sections: Sections = {}
    for name, text in ours:
        _put(sections, name, text)
    return sections


def refuse_unknown(name: str) -> NoReturn:
    """To pass over a setting would be to show other numbers than the sender saw."""
    raise DataError(
        f"The link is damaged or from a later release: hdexplore {VERSION} does not know "
        f"“{short(name)}”."
    )


def _pairs(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and value and all(key.isidentifier() for key in value):
        for key, inner in value.items():
            yield from _pairs(f"{name}.{key}", inner)
    elif isinstance(value, str) and _is_word(value):
        yield name, value
    else:
        yield name, json.dumps(value, separators=(",", ":"), allow_nan=False)


def _is_word(text: str) -> bool:
    return text[:1].isalpha() and text not in ("true", "false", "null")


def _put(sections: Sections, name: str, text: str) -> None:
    *path, last = name.split(".")
    if not 0 < len(path) <= _DEEPEST:
        _damaged(f"“{short(name)}” is no setting")
    place: Any = sections
    for key in path:
        place = place.setdefault(key, {})
        if not isinstance(place, dict):
            break
    if not isinstance(place, dict) or last in place:
        _damaged(f"“{short(name)}” is given twice")
    try:
        place[last] = text if _is_word(text) else _parsed(text)
    except (ValueError, OverflowError, RecursionError):
        _damaged(f"“{short(name)}” cannot be “{short(text)}”")


def _parsed(text: str) -> Any:
    value = json.loads(text, parse_int=lambda digits: int(np.int64(digits)))
    json.dumps(value, allow_nan=False)  # Refuses NaN and 1e999, however deep they lie.
    return value


def _checked_length(query: Query) -> Query:
    if len(urlencode(query)) > MOST_CHARACTERS:
        raise DataError(f"The link is past the limit of {MOST_CHARACTERS:,} characters.")
    return query


def _check_format(given: list[str]) -> None:
    if len(given) != 1 or not given[0].isdecimal() or int(given[0]) < 1:
        _damaged(f"it should end in “format={FORMAT}”, so it may have been cut short")
    if int(given[0]) > FORMAT:
        raise DataError(
            f"The link is of format {short(given[0])}, and hdexplore {VERSION} reads up to format "
            f"{FORMAT}. Update hdexplore to open it."
        )


def _damaged(fault: str) -> NoReturn:
    raise DataError(f"The link is damaged: {fault}.")
