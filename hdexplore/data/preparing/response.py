"""The response as a number, as 0/1 or as a survival time. Classes are never fitted as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from hdexplore import limits
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.preparing.cells import Labels, folded, spell
from hdexplore.data.preparing.columns import Columns
from hdexplore.data.preparing.covariates import check_covariates
from hdexplore.data.preparing.groups import check_classes
from hdexplore.data.preparing.variables import check_no_copy, varying
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError

Family = Literal["gaussian", "binomial", "cox"]
Ties = Literal["efron", "breslow"]
Label = str | float

_MOST_CODES = 10
_EVENTS = {"yes", "y", "true", "t", "case", "cases", "positive", "pos", "+", "affected", "dead"}
_EVENTS |= {"disease", "diseased", "tumour", "tumor", "cancer", "high", "present", "responder"}
_BASELINES = {"no", "n", "false", "control", "controls", "ctrl", "negative", "neg", "-", "normal"}
_BASELINES |= {"healthy", "unaffected", "untreated", "low", "absent", "wt", "placebo", "benign"}


@dataclass(frozen=True, eq=False)
class Response:
    """A coded response. `y` is NaN where it is missing, or `outside` the chosen contrast."""

    name: str
    y: Floats
    family: Family
    outside: Flags
    event: str = ""
    reference: tuple[str, ...] = ()

    def fields(self, kept: Flags) -> dict[str, Any]:
        """What a data set of the `kept` rows takes from its response."""
        y = self.y[kept]
        y.flags.writeable = False
        about = {"family": self.family, "response": self.name, "event": self.event or None}
        return {"y": y, **about, "status": None, "ties": None}

    def missing(self) -> dict[str, Flags]:
        """The rows that cannot be fitted, under the reason."""
        name = short(self.name)
        return {f"in other classes of {name}": self.outside, f"with no {name}": np.isnan(self.y)}

    def check_beside(self, kept: Flags, covariates: Floats, names: Sequence[str]) -> None:
        """Refuse covariates, given for the `kept` rows, that cannot be fitted without a penalty."""
        check_covariates(
            covariates, names, self.y[kept], self.name, binary=self.family == "binomial"
        )

    def check_among(self, kept: Flags, groups: Ints | None) -> None:
        """Refuse groups of the `kept` rows that are too few."""
        if self.family == "binomial":
            check_classes(groups, self.y[kept], self.name)

    def check_apart_from(self, kept: Flags, values: Floats, names: Sequence[str]) -> None:
        """Refuse a variable, given for the `kept` rows, that is the response again."""
        check_no_copy(values, names, self.y[kept], self.name)

    def check(self, kept: Flags, samples: Sequence[str]) -> list[str]:
        """Refuse a response that cannot be fitted on the `kept` rows, and say how it is coded."""
        name, y = short(self.name), self.y[kept]
        if not varying(y[:, None], (self.name,), samples)[0]:
            raise _constant(name)
        if self.family == "gaussian":
            return []
        events = int(y.sum())
        sides = (short(self.event), events), (listing(self.reference), len(y) - events)
        for label, count in sides:
            if count < limits.MIN_PER_CLASS:
                raise DataError(
                    f"Too few samples in a class: {name} is {label} in {counted(count, 'sample')}, "
                    f"and each class needs at least {limits.MIN_PER_CLASS}."
                )
        event, rest = (f"{label} ({counted(count, 'sample')})" for label, count in sides)
        return [f"{name} is a yes/no response: the event is {event}, compared with {rest}."]


def code_response(
    column: Columns,
    samples: Sequence[str],
    family: Family | None = None,
    event: Label | None = None,
    reference: Label | None = None,
) -> Response:
    """Decide the family of a one-column response, and code it."""
    name, numbers = column.names[0], column.numbers[:, 0]
    if family not in (None, *get_args(Family)):
        raise DataError(f'The family must be "gaussian", "binomial" or "cox", not "{family}".')
    contrast = event is not None or reference is not None
    if family == "gaussian" and contrast:
        raise DataError('event= and reference= make a yes/no response: drop family="gaussian".')
    if column.missing().all():
        raise DataError(f"The response {short(name)} has no values. Choose another response.")
    if column.text:
        labels = column.levels(0) if contrast else column.category(0, samples)
        classes = classes_of(column)
        if family == "gaussian":
            raise DataError(
                f"The response {short(name)} is text ({listing(classes)}) and cannot be fitted "
                "as a number. Choose the class that is the event, or another response."
            )
    else:
        varying(column.numbers, column.names, samples)
        if family == "gaussian" or not (family or contrast or looks_like_classes(numbers)):
            return Response(name, numbers, "gaussian", np.zeros(len(numbers), bool))
        labels, classes = column.labels(0), classes_of(column)

    if len(classes) < 2:
        raise _constant(short(name))
    baseline = None if reference is None else find_class(reference, classes, name)
    if event is not None:
        chosen = find_class(event, classes, name)
    elif len(classes) == 2:
        chosen = usual_event([label for label in classes if label != baseline])
    else:
        raise _needs_contrast(name, labels, classes, numeric=not column.text and family is None)
    if chosen == baseline:
        raise DataError(
            f"The event and the reference are both {short(chosen)}. Choose two classes."
        )
    rest = (baseline,) if baseline else tuple(label for label in classes if label != chosen)
    coding = dict.fromkeys(rest, 0.0) | {chosen: 1.0}
    y = np.array([coding.get(label, np.nan) for label in labels])
    return Response(name, y, "binomial", np.isnan(y) & (labels != ""), chosen, rest)


def classes_of(column: Columns) -> tuple[str, ...]:
    """The distinct values of one column, in order."""
    if column.text:
        return tuple(sorted(set(column.levels(0)) - {""}, key=lambda label: (label.lower(), label)))
    return tuple(filter(None, map(spell, np.unique(column.numbers))))


def looks_like_classes(numbers: Floats) -> bool:
    """Whether a numeric response has two values, or a few whole ones that may be class codes."""
    seen = numbers[~np.isnan(numbers)]
    values = np.unique(seen)
    few = len(values) <= min(_MOST_CODES, len(seen) // 2)
    return len(values) == 2 or (few and bool((values == np.rint(values)).all()))


def usual_event(classes: Sequence[str]) -> str:
    """The class that people mean by the event: yes, case and the like, or else the last."""
    return max(reversed(classes), key=lambda c: (c.lower() in _EVENTS) - (c.lower() in _BASELINES))


def find_class(wanted: Label, classes: tuple[str, ...], name: str) -> str:
    spellings = [str(wanted).strip()]
    if isinstance(wanted, int | float | np.number | np.bool_):
        spellings.append(spell(float(wanted)))
    known = {folded(label): label for label in classes}
    for text in spellings:
        if text in classes:
            return text
        if folded(text) in known:
            return known[folded(text)]
    raise DataError(
        f"The response {short(name)} has no class {short(spellings[0])}. "
        f"Its classes are {listing(classes, 10)}."
    )


def _constant(name: str) -> DataError:
    return DataError(
        f"The response {name} is constant: it has the same value in every sample, so there is "
        "nothing to explain. Choose another response."
    )


def _needs_contrast(name: str, labels: Labels, classes: Sequence[str], numeric: bool) -> DataError:
    sizes = Counter(labels)
    found = listing((f"{label} ({sizes[label]})" for label in classes), 10)
    advice = "the class that is the event (event=), to compare with one other (reference=) or all"
    if numeric:
        return DataError(
            f"The response {short(name)} takes only the values {found}, which may be codes of "
            f'classes. Say that it is a quantity (family="gaussian"), or choose {advice} the rest.'
        )
    return DataError(
        f"The response {short(name)} has {len(classes):,} classes: {found}. "
        f"Choose {advice} the rest."
    )
