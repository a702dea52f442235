"""The hierarchical test of many responses on the same variables, in one run."""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import cluster, work
from hdexplore.data.dataset import Dataset
from hdexplore.data.fingerprint import digest, joint_digest
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import HIERARCHY_METHODS, look_up
from hdexplore.methods.default.shortlist import share_passes
from hdexplore.methods.genome.checkpoints import Checkpoints
from hdexplore.methods.genome.regions import regions
from hdexplore.methods.groups.hierarchy import hierarchical_test
from hdexplore.methods.model import checked_share

BATCH = 16
"""Responses that are in memory together, and share their first pass over the variables."""

MOST_NAMED = 1000
"""The members of a larger finding are not kept."""

Record = dict[str, Any]
"""All that is kept of one response, in a form that JSON holds exactly."""


@dataclass(frozen=True, eq=False, repr=False)
class ManyResponses(Displayable):
    """The findings of several responses.

    Attributes:
        alpha: The chance of any false finding: for each response, or if `overall` among them all.
        findings: The rows of `HierarchicalTest.findings`, with their `response` and `region`.
            `p_adjusted` allows for all tests of that response, and `p_overall` for all responses.
            `variables` is empty for a finding of more than 1,000. Simulations add `true_members`.
        responses: A row for each: its `samples`, `family`, number of `findings`, the sum of their
            `r_squared`, and the `problem` if it could not be analysed.
        notes: For each response, what reading and the test had to say.
        resumed: The responses that were taken from an earlier run.
        digest: What tells these data from any others.
    """

    alpha: float
    overall: bool
    method: str
    lam_given: bool
    variables: int
    findings: pd.DataFrame
    responses: pd.DataFrame
    notes: Mapping[str, tuple[str, ...]]
    resumed: tuple[str, ...]
    digest: str

    def __repr__(self) -> str:
        rate = f"α = {percent(self.alpha)} {'over all' if self.overall else 'for each'}"
        return (
            f"ManyResponses ({rate}): {counted(len(self.findings), 'finding')} for "
            f"{counted(len(self.responses), 'response')}\n"
            + self.responses.to_string(float_format="{:.3g}".format, max_rows=20)
        )

    @property
    def overview(self) -> pd.DataFrame:
        """Regions by responses: the sum of the findings' R², and NaN where there is none."""
        cells = self.findings.groupby(["region", "response"], observed=True)["r_squared"].sum()
        table = cells.unstack().reindex(columns=self.responses.index)
        return table.set_axis(table.index.astype(str))


def many_responses(
    responses: Mapping[str, Dataset],
    alpha: float = 0.05,
    *,
    overall: bool = False,
    folder: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: work.Progress | None = None,
    **keywords: Any,
) -> ManyResponses:
    """Run `hierarchical_test` for each response. One that cannot be analysed stops no other.

    Args:
        responses: A data set for each name, such as `read_responses` gives.
        overall: Whether α is to hold over all responses together, by Bonferroni's bound.
        folder: Where each finished response is saved. Another run with the same folder takes from
            it whatever was computed from the same data, with the same settings and release.
        scheduler: The address of a Dask cluster to spread the responses over.
        keywords: Those of `hierarchical_test`, as plain values.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=50, active=1, design="independent")
    >>> noise = data.with_response(np.random.default_rng(1).normal(size=100))
    >>> many_responses({"signal": data, "noise": noise}).responses["findings"].tolist()
    [1, 0]
    """
    names = list(responses)
    if not names:
        raise DataError("Name at least one response.")
    level = checked_share(alpha, "α") / (len(names) if overall else 1)
    method = keywords.get("method", "default")
    look_up(HIERARCHY_METHODS, method, "The method")
    try:
        settings = json.dumps([level, sorted(keywords.items())])
    except TypeError:
        raise DataError(
            "Every response has to get the same settings, so give rng as a whole number and a "
            "tree by its name, or as lists or mappings of names."
        ) from None
    saved = None if folder is None else Checkpoints(Path(folder), settings)
    batches = [names[part] for part in work.slices(len(names), BATCH)]
    records: dict[str, Record] = {}

    def keep(name: str, record: Record) -> None:
        records[name] = record
        if saved and not record["problem"]:
            saved.save(name, record)

    with work.running(progress):
        if saved:
            records |= _resumed(responses, saved)
        resumed = tuple(records)
        with work.stage(None, len(records) / len(names), 1):
            _Job(responses, batches, level, keywords).run(resumed, scheduler, keep)
    records = {name: records[name] for name in names}
    if all(record["problem"] for record in records.values()):
        raise DataError(f"{short(names[0])}: {records[names[0]]['problem']}")
    return ManyResponses(
        alpha,
        overall,
        method,
        keywords.get("lam") is not None,
        max(record["variables"] for record in records.values()),
        _findings(records),
        _summary(records),
        {name: tuple(record["notes"]) for name, record in records.items()},
        resumed,
        joint_digest([record["digest"] for record in records.values()]),
    )


def responses_digest(responses: Mapping[str, Dataset]) -> str:
    """The `digest` of the result, without running any test."""
    read = (_read(responses, name) for name in responses)
    return joint_digest(["" if isinstance(data, str) else digest(data) for data in read])


def _read(responses: Mapping[str, Dataset], name: str) -> Dataset | str:
    """The data of a response, or why it has none."""
    try:
        return responses[name]
    except DataError as error:
        return str(error)


def _resumed(responses: Mapping[str, Dataset], saved: Checkpoints) -> dict[str, Record]:
    saved.folder.mkdir(parents=True, exist_ok=True)
    records = {}
    for name in responses:
        if record := saved.load(name):
            with work.stage("Checking the saved responses", 0, 0):
                data = _read(responses, name)
            if isinstance(data, Dataset) and record["key"] == data.digest:
                records[name] = record
    return records


class _Job:
    """Tests a response by its name. A worker keeps one for all the responses that it is given.

    A response always shares its pass with the same batch, whatever has been done before and
    whoever does the rest, so that not even its rounding errors depend on those.
    """

    def __init__(
        self,
        responses: Mapping[str, Dataset],
        batches: Sequence[Sequence[str]],
        level: float,
        keywords: Mapping[str, Any],
    ) -> None:
        self._given = responses, batches, level, keywords
        self._responses, self._batches, self._level, self._keywords = self._given
        self._ready: dict[str, Dataset | str] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, self._given

    def run(
        self, done: Sequence[str], scheduler: str | None, keep: Callable[[str, Record], None]
    ) -> None:
        """Hand the record of each other response to `keep`, as it is finished."""
        left = [[name for name in batch if name not in done] for batch in self._batches]
        every = [name for batch in left for name in batch]
        rounds, begun = ([every] if scheduler is not None else left), 0
        for names in filter(None, rounds):
            label = f"Testing {listing(names, 2)}"
            with work.stage(label, begun / len(every), (begun := begun + len(names)) / len(every)):
                if scheduler is None:  # Here all threads take part, and not just the first to ask.
                    with work.stage(None, 0, 0.2):
                        self._prepare(names[0])
                with work.stage(None, 0.2 * (scheduler is None), 1):
                    records = cluster.spread(self, names, scheduler=scheduler)
                    for name, record in zip(names, records, strict=True):
                        keep(name, record)

    def _prepare(self, name: str) -> None:
        if name not in self._ready:
            self._ready.clear()
            batch = next(batch for batch in self._batches if name in batch)
            read = {each: _read(self._responses, each) for each in batch}
            share_passes([data for data in read.values() if isinstance(data, Dataset)])
            self._ready = read

    def __call__(self, name: str) -> Record:
        with self._lock:
            self._prepare(name)
            data = self._ready.pop(name)
        if isinstance(data, str):
            return {"problem": data, "digest": "", "variables": 0, "notes": []}
        record = {
            "problem": "",
            "key": data.digest,
            "digest": digest(data),
            "samples": data.n,
            "variables": data.p,
            "family": data.family,
            "notes": list(data.notes),
        }
        try:
            test = hierarchical_test(data, self._level, **self._keywords)
        except DataError as error:
            return record | {"problem": str(error)}
        table = test.findings.astype(object).where(test.findings.notna(), None)
        columns = {str(key): table[key].tolist() for key in table}
        columns["variables"] = [list(v) * (len(v) <= MOST_NAMED) for v in table["variables"]]
        if data.truth is not None:
            true = data.truth.index[data.truth != 0]
            columns["true_members"] = [", ".join(true[true.isin(v)]) for v in table["variables"]]
        return record | {"findings": columns, "notes": [*data.notes, *test.notes]}


def _findings(records: Mapping[str, Record]) -> pd.DataFrame:
    parts = {name: record["findings"] for name, record in records.items() if "findings" in record}
    rows = [
        {"response": name, **dict(zip(columns, row, strict=True))}
        for name, columns in parts.items()
        for row in zip(*columns.values(), strict=True)
    ]
    table = pd.DataFrame(rows, columns=list(dict.fromkeys(chain(["response"], *parts.values()))))
    kinds = {"size": np.int64, "p_adjusted": float, "r_squared": float}
    table = table.astype(kinds | {key: "Int64" for key in ("start", "end") if key in table})
    table["variables"] = table["variables"].map(tuple)
    p_overall = (table["p_adjusted"] * len(records)).clip(upper=1)
    table.insert(list(table).index("p_adjusted") + 1, "p_overall", p_overall)
    region = regions(table)
    table.insert(1, "region", region.astype(pd.CategoricalDtype(list(region.unique()))))
    return table


def _summary(records: Mapping[str, Record]) -> pd.DataFrame:
    rows = []
    for record in records.values():
        shares = record.get("findings", {}).get("r_squared", [])
        known = {key: record.get(key) for key in ("samples", "family")}
        found = {"findings": len(shares), "r_squared": sum(shares)} if "findings" in record else {}
        rows.append(known | found | {"problem": record["problem"]})
    columns = ["samples", "family", "findings", "r_squared", "problem"]
    table = pd.DataFrame(rows, pd.Index(list(records), name="response"), columns)
    return table.astype({"samples": "Int64", "findings": "Int64", "r_squared": float})
