"""HTML from the files in templates/. Whatever is not marked as markup is escaped."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from pandas.api.types import is_numeric_dtype

from hdexplore.charts.tables import HEADINGS
from hdexplore.data.wording import listing

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_NAMES, _MOST_VARIANTS = 40, 2
_UNBROKEN = 16  # characters
_P_VALUE, _PLACE = "#.2g", ",.0f"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DIGITS = {"p_value": _P_VALUE, "p_adjusted": _P_VALUE, "r_squared": ".3f", "frequency": ".2f"}
_DIGITS |= dict.fromkeys(("p_marginal", "p_overall", "p_rival", "naive_p_value"), _P_VALUE)
_DIGITS |= dict.fromkeys(("position", "start", "end"), _PLACE)

_environment = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals["asset"] = lambda name: Markup((_TEMPLATES / name).read_text("utf-8"))


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool

    @cached_property
    def kind(self) -> str:
        """Its class in the style sheet. Only "words" are wrapped."""
        if self.numeric:
            return "number"
        return "words" if max(map(len, self.cells)) > _UNBROKEN else "word"


def columns(table: pd.DataFrame, headings: Mapping[str, str] = HEADINGS) -> list[Column]:
    """A table as it is read: rounded, with its index if that has a name, and no blank column."""
    parts = [(table.index.name, table.index.to_series())] if table.index.name else []
    most = _MOST_VARIANTS if "lead" in table else _MOST_NAMES  # Variants are known by their place.
    every = [
        Column(
            headings.get(str(name), str(name)),
            [_cell(value, _DIGITS.get(str(name), "#.3g"), most) for value in values],
            is_numeric_dtype(values),
        )
        for name, values in [*parts, *table.items()]
    ]
    return [column for column in every if any(column.cells)]


def _cell(value: Any, digits: str, most: int) -> str:
    if isinstance(value, tuple):
        return ", ".join(value) if len(value) <= most else listing(value, min(most, 5))
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return _number(value, digits)
    if digits == _PLACE:
        return format(value, digits)
    return str(value)


def _number(value: float, digits: str) -> str:
    if value == 0:  # A p-value that has underflowed is small, but not zero.
        return "< 10⁻³⁰⁰" if digits == _P_VALUE else "0"
    mantissa, _, exponent = format(value, digits).partition("e")
    power = f"×10{str(int(exponent)).translate(_RAISED)}" if exponent else ""
    return mantissa.rstrip(".").replace("-", "−").replace("inf", "∞") + power
