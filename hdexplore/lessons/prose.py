"""A lesson's Markdown file, and its sentences with the numbers filled in.

The file opens with the question as its title and a line on the set-up. Its sections are:

    Answer            a sentence, in which {name} is a control, a check or a plain part
    Answer: <case>    the same, for an outcome of that case
    Table             a line "- check: label" for each row
    What to notice, The exact value, In the papers
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from hdexplore.experiments.classroom.outcome import Check, Outcome

_THEORIES = {"exact": "{}", "limit": "→ {}", "bound": "≤ {}"}


@dataclass(frozen=True)
class Text:
    question: str
    set_up: str
    sections: Mapping[str, str]

    def answer(self, outcome: Outcome, settings: Mapping[str, Any]) -> str:
        """A check stands for what theory says, and {name_simulated} for its simulation."""
        sentence = self.sections.get(f"Answer: {outcome.case}") or self.sections["Answer"]
        return sentence.format_map(_values(outcome, settings))

    def table(self, outcome: Outcome, settings: Mapping[str, Any]) -> str:
        """The checks as a Markdown table, or nothing if there are none."""
        labels = dict(re.findall(r"^- (\w+): (.+)$", self.sections["Table"], re.MULTILINE))
        values = _values(outcome, settings)
        rows = [
            f"| {labels[key].format_map(values)} | {_simulated(check)} | {_theory(check)} |"
            for key, check in outcome.checks.items()
        ]
        head = [f"| In {outcome.repeats:,} studies | Simulated | Exact |", "|---|--:|--:|"]
        return "\n".join(head + rows) if rows else ""


@cache
def read(name: str) -> Text:
    content = (files(__package__) / "text" / f"{name}.md").read_text(encoding="utf-8")
    opening, *rest = re.split(r"^## (.+)$", content, flags=re.MULTILINE)
    question, _, set_up = opening.removeprefix("# ").partition("\n")
    return Text(
        question, set_up.strip(), dict(zip(rest[::2], map(str.strip, rest[1::2]), strict=True))
    )


def _values(outcome: Outcome, settings: Mapping[str, Any]) -> dict[str, str]:
    given = {**outcome.parts, **settings}
    values = {
        key: value if isinstance(value, str) else _number(value)
        for key, value in given.items()
        if isinstance(value, str | int | float)
    }
    for key, check in outcome.checks.items():
        values[f"{key}_simulated"] = _number(check.simulated, share=check.share)
        if check.exact is not None:
            values[key] = _number(check.exact, share=check.share)
    return values


def _number(value: float, *, share: bool = False) -> str:
    if share:
        return _percent(value).replace(".0%", "%")
    text = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4) + 0.0:.3g}"
    return text.replace("-", "−")


def _percent(share: float) -> str:
    """Not quite all must not read as all."""
    return f"{share:.2%}" if 0.9995 <= share < 0.99995 else f"{share:.1%}"


def _places(check: Check) -> int:
    """Decimals that reach the first digit of the Monte Carlo error."""
    return (
        int(np.clip(-np.floor(np.log10(max(check.error, 1e-9))), 1, 4)) if check.error > 1e-9 else 2
    )


def _fixed(value: float, check: Check) -> str:
    if check.share:
        return _percent(value)
    places = _places(check)
    return f"{round(value, places) + 0.0:.{places}f}".replace("-", "−")


def _simulated(check: Check) -> str:
    return f"{_fixed(check.simulated, check)} ± {_fixed(check.error, check).removesuffix('%')}"


def _theory(check: Check) -> str:
    if check.exact is None:
        return "no formula"
    return _THEORIES[check.theory].format(_fixed(check.exact, check))
