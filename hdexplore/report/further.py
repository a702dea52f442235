"""The methods that a report has only on request.

An entry of `FURTHER` gives a method its section of settings.json, its part of report.html, its CSV
file, its lines of the script and its choice on the Report page. Its sentences for the methods
paragraph are under the same key in methods.toml.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import hdexplore as hd
from hdexplore.charts.verdicts import withdrawal
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import Choice
from hdexplore.methods.checks.residuals import RESIDUAL_METHODS
from hdexplore.methods.model import check_choice, column_numbers
from hdexplore.methods.networks.network import EDGE_ADJUSTMENTS, NETWORK_METHODS
from hdexplore.methods.selection import selection_methods as selection
from hdexplore.report import calls, parts

NETWORK_MODELS = {"automatic": "To suit the variables", "gaussian": "Gaussian", "ising": "Ising"}


@dataclass(frozen=True)
class Further:
    """One such method.

    Attributes:
        file: The name of its CSV file, and `holds` what is in that.
        choices: The values that a keyword may have, where it is text.
        naming: The keywords whose lists name variables.
        sentences: The keys in methods.toml, with a result's attributes in braces.
    """

    title: str
    file: str
    holds: str
    call: Callable[[calls.Keywords, hd.HierarchicalTest, hd.Intervals], calls.Call]
    part: Callable[[Any, hd.HierarchicalTest], parts.Part]
    methods: Mapping[str, Choice] = field(default_factory=dict)
    choices: Mapping[str, Collection[str]] = field(default_factory=dict)
    naming: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ("{0.method}",)

    def check(self, data: hd.Dataset, keywords: Mapping[str, Any]) -> None:
        """Refuse a misspelt choice or name, which is no reason for a method not to apply."""
        choices = {"method": self.methods, **self.choices}
        for key, value in keywords.items():
            if isinstance(value, str):
                check_choice(value, f"{self.title}: the {key}", tuple(choices[key]))
            elif key in self.naming and isinstance(value, list) and value:
                column_numbers(data, value)


FURTHER = {
    "stability": Further(
        "Stability selection",
        "stability.csv",
        "How often each variable is picked in half-samples.",
        calls.stability,
        parts.of_stability,
        selection.STABILITY_METHODS,
        {"bound": selection.STABILITY_BOUNDS},
        sentences=("opening", "{0.bound}", "{0.method}"),
    ),
    "post_selection": Further(
        "Inference after selection",
        "after_selection.csv",
        "The picked variables' intervals, beside the naive ones.",
        calls.post_selection,
        parts.of_post_selection,
        selection.POST_SELECTION_METHODS,
        sentences=("{0.method}", "target"),
    ),
    "model_set": Further(
        "Confidence set of models",
        "models.csv",
        "The simplest models that fit.",
        calls.model_set,
        parts.of_model_set,
        selection.MODEL_SET_METHODS,
    ),
    "residuals": Further(
        "Residual tests",
        "residual_tests.csv",
        "The tests of whether the model fits.",
        calls.residuals,
        parts.of_residuals,
        RESIDUAL_METHODS,
        naming=("group",),
    ),
    "missing": Further(
        "Sensitivity to missing values",
        "missing_values.csv",
        "Each estimate's range as the gaps are filled low and high.",
        calls.missing,
        parts.of_missing,
        naming=("columns",),
        sentences=("fills",),
    ),
    "design": Further(
        "Design diagnostics",
        "mimics.csv",
        "The variables that could mislead the Lasso.",
        calls.design,
        parts.of_design,
        naming=("support",),
        sentences=("conditions",),
    ),
    "network": Further(
        "Network",
        "edges.csv",
        "The pairs of variables that are linked directly.",
        calls.network,
        parts.of_network,
        NETWORK_METHODS,
        {"model": NETWORK_MODELS, "adjustment": EDGE_ADJUSTMENTS, "nodes": ("findings",)},
        naming=("nodes",),
        sentences=("{0.model}-{0.method}", "{0.adjustment}"),
    ),
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """The `call` of a further method and its `result`, or else the `reason` that it has none."""

    key: str
    test: hd.HierarchicalTest = field(repr=False)
    call: calls.Call | None = None
    result: Any = None
    reason: str = ""

    @property
    def method(self) -> Further:
        return FURTHER[self.key]

    @cached_property
    def part(self) -> parts.Part | None:
        """What the report shows of it."""
        if self.call is None:
            return None
        part = self.method.part(self.result, self.test)
        if "lam" not in self.call.keywords:
            return part
        choice = self.method.methods[self.result.method]
        return replace(part, promise=withdrawal(choice, lam_given=True))

    def summary(self) -> str:
        """Its answer, or why it has none."""
        said = self.part.answer if self.part else f"not run. {self.reason}"
        return f"{self.method.title}: {said}"


def run(
    key: str,
    keywords: Mapping[str, Any],
    test: hd.HierarchicalTest,
    fit: hd.Intervals,
    make: Callable[[calls.Call, hd.Dataset], Any] = calls.Call.__call__,
) -> Outcome:
    """Run a method on the data of both tests, at their α. A refusal is an outcome too.

    `make` gives the result of a call, which it may have at hand.
    """
    try:
        call = FURTHER[key].call(dict(keywords), test, fit)
        return Outcome(key, test, call, make(call, test.data))
    except DataError as error:
        return Outcome(key, test, reason=str(error))
