"""Repeat a simulation, and measure how the methods fare against the truth."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import cluster, work
from hdexplore.arrays import Seed
from hdexplore.data.arguments import checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.origin import Origin
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.experiments.draws import Draws
from hdexplore.experiments.measures import MEASURES, summarise
from hdexplore.experiments.registry import DEFAULT_METHODS, METHODS
from hdexplore.experiments.running import Draw, Experiment, Row, cases
from hdexplore.experiments.settings import MOST_SEED, OWN, Scenario, StudySettings

_WATCH_SECONDS = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Study(Displayable):
    """The `repeats` of a simulation, and their `summary`.

    Attributes:
        design: The user's data set, if it lent its variables.
        done: How many data sets have been analysed, over all steps of a sweep.
    """

    settings: StudySettings
    design: Dataset | None
    done: int
    _rows: tuple[Row, ...]
    _draw: Draw | None = None

    def __repr__(self) -> str:
        summary = self.summary
        cells = [f"{m:.3f} ± {e:.3f}" for m, e in summary[["mean", "mc_error"]].to_numpy()]
        keys = ["measure", *self.varied]
        table = summary.assign(cell=cells).pivot(index=keys, columns="method", values="cell")
        table = table.loc[[key for key in self.measures if key in set(summary["measure"])]]
        table = table.reindex(columns=list(self.settings.methods)).fillna("")
        head = f"Study of {counted(self.done, 'repeat')}: means ± Monte Carlo errors"
        return "\n".join([head, table.to_string(), *self.notes])

    @property
    def total(self) -> int:
        """What `done` is at the end."""
        return self.settings.repeats * len(self.settings.cells)

    @property
    def varied(self) -> list[str]:
        """The columns of `repeats` that tell the scenarios apart."""
        return ["case"] if "case" in self.repeats else list(self.settings.vary)

    @cached_property
    def measures(self) -> list[str]:
        """The columns of `repeats` that hold measures."""
        labels = {"repeat", "case", "method", "refused", *self.settings.vary}
        found = dict.fromkeys(key for row in self._rows for key in row if key not in labels)
        return [key for key in MEASURES | found if key in found]

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """A row per repeat and method. Where a method refused the data, `refused` says why."""
        table = pd.DataFrame(self._rows)
        order = [*self.settings.vary, "case", "repeat", "method", *self.measures, "refused"]
        return table[[column for column in order if column in table]]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method and measure: `mean`, `mc_error`, and a 95% interval `low` to `high`."""
        return summarise(self.repeats, [*self.varied, "method"], self.measures)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was drawn anew in each repeat, and which repeats a method refused."""
        refusals: dict[str, list[str]] = {}
        for row in self._rows:
            if "refused" in row:
                refusals.setdefault(row["method"], []).append(row["refused"])
        runs = Counter(row["method"] for row in self._rows)
        refused = (
            f"{len(why):,} of {counted(runs[key], 'repeat')} are left out for {key}: {why[0]}"
            for key, why in refusals.items()
        )
        return (*([] if self._draw else _sampling_notes(self.settings, self.design)), *refused)

    def data(self, repeat: int, case: str = "", **varied: Any) -> Dataset:
        """The data set of one repeat. In a sweep, name its step, as in `data(7, n=200)`."""
        scenario = self._scenario(repeat, varied)
        if self._draw is None:
            return self._draws().data(scenario, repeat)
        drawn = dict(cases(self._draw, repeat))
        if case not in drawn:
            raise DataError(f"Give case, as one of {listing(drawn)}.")
        return drawn[case]

    def origin(self, repeat: int, design: Origin | None = None, **varied: Any) -> Origin | None:
        """How `simulate` gives that data set, if it can. `design` is where the user's came from."""
        scenario = self._scenario(repeat, varied)
        return None if self._draw else self._draws().origin(scenario, repeat, design)

    def _draws(self) -> Draws:
        return Draws(self.design, self.settings.rng, new_x=self.settings.new_x)

    def _scenario(self, repeat: int, varied: Mapping[str, Any]) -> Scenario:
        checked_count(repeat, "The repeat", 1, self.settings.repeats)
        vary = self.settings.vary
        if varied.keys() != vary.keys() or any(varied[key] not in vary[key] for key in vary):
            first = "".join(f", {key}={values[0]!r}" for key, values in vary.items())
            raise DataError(f"Name a repeat of this study, such as data(1{first}).")
        return replace(self.settings.scenario, **varied)


def study(
    n: int | None = None,
    p: int | None = None,
    active: int | Sequence[str] = 3,
    *,
    methods: Sequence[str] = DEFAULT_METHODS,
    repeats: int = 200,
    vary: Mapping[str, Sequence[Any]] | None = None,
    new_x: bool = False,
    alpha: float = 0.05,
    draw: Draw | None = None,
    scheduler: str | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
    **simulation: Any,
) -> Study:
    """Repeat a simulation, and measure false findings, power, coverage and more.

    Each repeat draws which variables have an effect, their signs and sizes, and the noise.

    Args:
        n: The number of samples: by default 100, or those of a data set given as `design`. Beyond
            these, further rows are drawn from a factor model of it.
        p: The number of variables: by default 500, or those of the data set.
        active: How many variables have an effect, or else their names.
        methods: Names from `hdexplore.experiments.registry.METHODS`, such as "hierarchy",
            "intervals", "intervals:classic", "lasso" or "stability".
        vary: One or two settings of the simulation, each with the values to try.
        new_x: Whether each repeat draws its own X. By default one is kept, which is quicker.
        alpha: The tests' error rate. Intervals have the level 1 - α.
        draw: In place of the simulation, a function from the number of a repeat (1, 2, ...) to a
            data set with a truth, or to pairs of a label and such a data set.
        scheduler: The address of a Dask scheduler.
        simulation: The other settings of `simulate`: design, correlation, block_size, snr, noise,
            family, cases and censored.

    >>> result = study(n=60, p=50, active=1, design="independent", repeats=5)
    >>> result.repeats.groupby("method")["power"].mean().tolist()
    [1.0, 1.0, 1.0]
    """
    if draw and (n or p or active != 3 or vary or new_x or simulation):
        raise DataError("draw makes the data, so leave out the settings of the simulation.")
    values, design = scenario_values(n, p, active, simulation)
    values |= {"methods": methods, "repeats": repeats, "vary": vary or {}, "new_x": new_x}
    settings = StudySettings.from_json(values | {"alpha": alpha, "rng": as_seed(rng)})
    with work.running(progress):
        return run_study(settings, design, draw=draw, scheduler=scheduler)


def run_study(
    settings: StudySettings,
    design: Dataset | None = None,
    *,
    draw: Draw | None = None,
    scheduler: str | None = None,
    watch: Callable[[Study], None] | None = None,
) -> Study:
    """`study` for checked settings. `watch` is shown the study so far, as it grows."""
    draws, cells = Draws(design, settings.rng, new_x=settings.new_x), settings.cells
    for cell in cells:
        draws.check(cell)
    if design and settings.new_x and all(cell.n in (None, design.n) for cell in cells):
        raise DataError("Your own X cannot be drawn anew at its own n, so leave out new_x.")
    cluster.check_scheduler(scheduler)
    methods = {key: METHODS[key] for key in settings.methods}
    # Repeat by repeat, so that all steps of a sweep fill in together.
    items = [(cell, repeat) for repeat in range(1, settings.repeats + 1) for cell in cells]
    rows: list[Row] = []
    shown = -np.inf
    with work.running(), work.stage("Repeating the simulation"):
        for cell in [] if draw else cells:
            work.report(0)
            draws.data(cell, 1)  # What `simulate` refuses is refused before any method runs.
        results = Experiment(draw or draws, methods, settings.alpha).run(items, scheduler)
        for done, ((cell, _), new) in enumerate(zip(items, results, strict=True), 1):
            rows += [{key: getattr(cell, key) for key in settings.vary} | row for row in new]
            if watch and time.monotonic() - shown > _WATCH_SECONDS:
                watch(Study(settings, design, done, tuple(rows), draw))
                shown = time.monotonic()
    if all("refused" in row for row in rows):
        raise DataError(rows[0]["refused"] if rows else "draw gave no data set.")
    return Study(settings, design, len(items), tuple(rows), draw)


def scenario_values(
    n: int | None, p: int | None, active: int | Sequence[str], simulation: Mapping[str, Any]
) -> tuple[dict[str, Any], Dataset | None]:
    """The user's keywords as those of a `Scenario`, and the data set among them if there is one."""
    values = {"active": [active] if isinstance(active, str) else active, **simulation}
    design = simulation.get("design")
    if isinstance(design, Dataset):
        return values | {"n": n, "p": None if p == design.p else p, "design": OWN}, design
    return values | {"n": 100 if n is None else n, "p": 500 if p is None else p}, None


def as_seed(rng: Seed) -> int:
    return int(rng.integers(MOST_SEED)) if isinstance(rng, np.random.Generator) else rng


def _sampling_notes(settings: StudySettings, design: Dataset | None) -> list[str]:
    drawn = "the effects and the noise"
    if settings.new_x:
        notes = [f"Each repeat draws X, {drawn} anew."]
    else:
        several = len({tuple(cell.of_variables.values()) for cell in settings.cells}) > 1
        kept = "one X for each step" if several else "your X" if design else "one X"
        notes = [f"The study keeps {kept}, so it speaks of that X. Each repeat draws {drawn} anew."]
    return notes + rows_notes(design, [cell.n for cell in settings.cells])


def rows_notes(design: Dataset | None, sizes: Sequence[int | None]) -> list[str]:
    """How a user's X was brought to these numbers of samples."""
    if design is None:
        return []
    notes = []
    if any(n and n < design.n for n in sizes):
        notes.append(f"Fewer than your {design.n:,} samples are a random choice of them.")
    if any(n and n > design.n for n in sizes):
        notes.append(
            f"Samples beyond your {design.n:,} are drawn from a factor model of your variables. "
            "They are normal and independent, and real ones may tell less."
        )
    return notes
