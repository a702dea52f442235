"""Read options such as `--set stability.threshold=0.8`."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from hdexplore.cli.options import names
from hdexplore.data.wording import short
from hdexplore.errors import DataError
from hdexplore.report.keywords import KEYWORDS, Kinds


def read(assignments: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The keywords of each section of the settings. A later one takes precedence."""
    sections: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        path, equals, text = assignment.partition("=")
        section, _, key = path.replace("-", "_").partition(".")
        if section not in KEYWORDS or not equals:
            raise DataError(
                f"--set takes SECTION.KEYWORD=VALUE, not {short(assignment)}. The sections are "
                f"{', '.join(KEYWORDS)}."
            )
        if key not in KEYWORDS[section]:
            known = ", ".join(KEYWORDS[section])
            raise DataError(f"{section} has no keyword “{short(key)}”. It has {known}.")
        sections.setdefault(section, {})[key] = _value(path, text, KEYWORDS[section][key])
    return sections


def _value(path: str, text: str, kinds: Kinds) -> Any:
    with suppress(ValueError, RecursionError):
        if type(value := json.loads(text)) in kinds:
            return value
    if list in kinds and (str not in kinds or "," in text):
        return names([text])
    if str not in kinds:
        raise DataError(f"{path} cannot be “{short(text)}”.")
    return text
