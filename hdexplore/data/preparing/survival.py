"""A response of two columns: how long each sample was followed, and whether the event ended it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from hdexplore import limits
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.preparing.columns import Columns
from hdexplore.data.preparing.response import Label, Response, Ties, classes_of, find_class
from hdexplore.data.preparing.variables import check_no_copy
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError

_ORDERED = 15  # events, which chance puts in order less than once in 10¹¹ times
_ENDED = re.compile(
    r"dead|death|died|deceased|event|fail(ed|ure)|relapsed?|recur(red|rence)|progress(ed|ion)"
    r"|recurredprogressed|uncensored"
)
_GOING = re.compile(
    r"alive|living|censored|surviv(ed|or)|(disease|event|progression|relapse|recurrence)free"
    r"|(no|non|not)(event|relapse|recurrence|progression|dead)"
)
_YES = {"1": True, "true": True, "t": True, "yes": True, "y": True}
_YES |= {"0": False, "false": False, "f": False, "no": False, "n": False}
# Under these headings a 1 means the event in some files, and its absence in others.
_TWO_WAYS = re.compile(r"(?i)(?<!un)cens|cnsr|alive|living|survived|free$")
TIME_NAME = re.compile(
    r"(?i)(fu|surv)?time|survival|follow.?up"
    r"|.*(surv|follow|(^|[\W_])(os|pfs|dfs|rfs|dss|efs|pfi|dfi|fu)[\W_]).*(time|days|months|years).*"
    r"|time[\W_]*to.*|(time|days|months|years)[\W_]*(days|months|years|os|pfs|dfs|rfs)\W*"
)
_STATUS = re.compile(r"(?i)status|event|death|dead|died|cens|cnsr|fustat|relapse")


@dataclass(frozen=True, eq=False, kw_only=True)
class Survival(Response):
    """`y` holds the times. `status` is NaN where it is missing, or `outside` the contrast."""

    status: Floats
    status_name: str
    ties: Ties

    def fields(self, kept: Flags) -> dict[str, Any]:
        status = self.status[kept]
        status.flags.writeable = False
        return super().fields(kept) | {"status": status, "ties": self.ties}

    def missing(self) -> dict[str, Flags]:
        name = short(self.status_name)
        return {
            f"in other classes of {name}": self.outside,
            f"with no {short(self.name)}": np.isnan(self.y),
            f"with no {name}": np.isnan(self.status),
        }

    def check(self, kept: Flags, samples: Sequence[str]) -> list[str]:
        time, status = self.y[kept], self.status[kept]
        name, event = short(self.name), f"{short(self.status_name)} is {short(self.event)}"
        if (events := int(status.sum())) < limits.MIN_PER_CLASS:
            raise DataError(
                f"Too few events: {event} in {counted(events, 'sample')}, and at least "
                f"{limits.MIN_PER_CLASS} are needed."
            )
        if np.ptp(time) == 0 or status[time >= time[status == 1].min()].all() & (
            np.ptp(time[status == 1]) == 0
        ):
            raise DataError(
                f"{name} cannot tell the events apart: they all have the same time. Use "
                f"{short(self.status_name)} as a yes/no response instead."
            )
        rest = f"{len(time) - events:,} are censored ({listing(self.reference)})"
        return [
            f"{name} is a survival time: {counted(events, 'sample')} had the event ({event}), and "
            f"{rest if events < len(time) else 'none is censored'}."
        ]

    def check_beside(self, kept: Flags, covariates: Floats, names: Sequence[str]) -> None:
        super().check_beside(kept, covariates, names)
        self.check_apart_from(kept, covariates, names)
        events = int(self.status[kept].sum())
        if len(names) > (most := events - limits.MIN_PER_CLASS):
            raise DataError(
                f"{len(names):,} covariate columns are too many for {events:,} events, as "
                f"covariates are not penalised. Use at most {most:,}."
            )

    def check_among(self, kept: Flags, groups: Ints | None) -> None:
        if groups is None:
            return
        if (count := len(np.unique(groups[self.status[kept] == 1]))) < limits.MIN_PER_CLASS:
            raise DataError(
                f"Too few groups. The events occur in only {counted(count, 'group')}, and at "
                f"least {limits.MIN_PER_CLASS} are needed."
            )

    def check_apart_from(self, kept: Flags, values: Floats, names: Sequence[str]) -> None:
        super().check_apart_from(kept, values, names)
        if not self.status[kept].all():
            check_no_copy(values, names, self.status[kept], self.status_name)
        self._check_not_time(kept, values, names)

    def _check_not_time(self, kept: Flags, values: Floats, names: Sequence[str]) -> None:
        """Only the order of the times counts, so their logarithm is a copy of them too."""
        events = np.flatnonzero(self.status[kept])
        _, first = np.unique(self.y[kept][events], return_index=True)
        if len(rows := events[first]) < _ORDERED:
            return
        probes = rows[np.linspace(0, len(rows) - 1, _ORDERED).astype(np.int64)]
        steps = np.sign(np.diff(values[probes], axis=0))
        for j in np.flatnonzero(abs(steps.sum(axis=0)) == _ORDERED - 1):
            if not (np.diff(values[rows, j]) * steps[0, j] < 0).any():
                raise DataError(
                    f"The variable {short(names[int(j)])} puts the events in the order of "
                    f"{short(self.name)}, and would hide every other effect. Exclude it."
                )


def code_survival(
    outcome: Columns,
    samples: Sequence[str],
    event: Label | None,
    reference: Label | None,
    ties: Ties,
) -> Survival:
    """Code a time and a status. Any status but the `event` is censored, or only `reference`."""
    if ties not in get_args(Ties):
        raise DataError(f'The rule for ties must be "efron" or "breslow", not "{ties}".')
    time, column = _times(outcome.take([0]), samples), outcome.take([1])
    name, labels, classes = column.names[0], column.levels(0), classes_of(column)
    if not classes:
        raise DataError(f"The status {short(name)} has no values. Choose another column.")
    chosen = known_event(name, classes) if event is None else find_class(event, classes, name)
    if chosen is None:
        raise _doubt(name, classes)
    rest = tuple(label for label in classes if label != chosen)
    if reference is not None:
        rest = (find_class(reference, classes, name),)
        if chosen in rest:
            raise DataError(f"{short(chosen)} cannot mean both the event and a censored time.")
    coding = dict.fromkeys(rest, 0.0) | {chosen: 1.0}
    status = np.array([coding.get(label, np.nan) for label in labels])
    outside = np.isnan(status) & (labels != "")
    return Survival(
        outcome.names[0], time, "cox", outside, chosen, rest,
        status=status, status_name=name, ties=ties,
    )  # fmt: skip


def known_event(name: str, classes: Sequence[str]) -> str | None:
    """The value of a status that means the event, unless that is in doubt.

    Of 1 and 2 it is 2, as in R's survival package and in PLINK.
    """
    if tuple(classes) == ("1", "2"):
        return None if _TWO_WAYS.search(name) else "2"
    meanings = [_meaning(name, label) for label in classes]
    if None in meanings or meanings.count(True) != 1:
        return None
    return classes[meanings.index(True)]


def likely_status(time: str, names: Iterable[str]) -> list[str]:
    """The names like a status, first those that go with the survival time of that name."""
    stem = _stem(time)  # TCGA has OS beside OS.time, and cBioPortal OS_STATUS beside OS_MONTHS.
    found = [name for name in names if name != time and (name == stem or _STATUS.search(name))]
    return sorted(found, key=lambda name: (_stem(name) != stem, len(name)))


def _stem(name: str) -> str:
    return re.split(r"[\W_]", name)[0]


def _meaning(name: str, label: str) -> bool | None:
    """Whether a value means the event. Words may follow a code, as in "1:DECEASED"."""
    words = re.sub(r"[\W\d_]", "", label.lower())
    if _ENDED.fullmatch(words) or _GOING.fullmatch(words):
        return bool(_ENDED.fullmatch(words))
    return None if _TWO_WAYS.search(name) else _YES.get(label.lower())


def _times(column: Columns, samples: Sequence[str]) -> Floats:
    name, time = short(column.names[0]), column.numbers[:, 0]
    if column.missing().all():
        raise DataError(f"The response {name} has no values. Choose another response.")
    for i in np.flatnonzero(~column.missing()[:, 0] & ~(np.isfinite(time) & (time >= 0)))[:1]:
        raise DataError(
            f"A survival time is a number from 0 up, such as days since diagnosis, but {name} is "
            f"{short(column.labels(0)[i])} in sample {short(samples[i])}."
        )
    return time


def _doubt(name: str, classes: Sequence[str]) -> DataError:
    if len(classes) == 1 and _meaning(name, classes[0]) is False:
        return DataError(
            f"There is no event: {short(name)} is {short(classes[0])} in every sample."
        )
    cause = f"it has the values {listing(classes, 10)}"
    if len(classes) <= 2 and _TWO_WAYS.search(name):
        cause = f"under that heading, {listing(classes)} are used both ways round"
    return DataError(
        f"It is not clear who had the event from the status {short(name)}: {cause}. Choose the "
        "value that means the event (event=). All others then count as censored."
    )
