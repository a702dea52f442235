"""How many samples give a wanted power: simulate, fit a curve, and simulate where it points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import cluster, limits, work
from hdexplore.arrays import Seed
from hdexplore.data.arguments import checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted, percent
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.experiments.draws import Draws
from hdexplore.experiments.measures import summarise
from hdexplore.experiments.power_curve import PowerCurve
from hdexplore.experiments.registry import METHODS
from hdexplore.experiments.running import Experiment
from hdexplore.experiments.settings import (
    MOST_SEED,
    Scenario,
    StudySettings,
    check_repeats,
    choice,
    flat_json,
    split_json,
)
from hdexplore.experiments.studies import Study, as_seed, rows_notes, run_study, scenario_values
from hdexplore.methods.model import checked_share

GOALS = {"variable": "power", "group": "group_power"}
"""What is to be found, and the measure of it."""

FEWEST_REPEATS = 50
FEWEST_TO_TRY = 40
_FEWEST_SAMPLES = 20
_PROBE = 10  # repeats at each n, while doubling or halving it
_ROUNDS = ((1.3, 0.15), (1.2, 0.2), (1.15, 0.3), (1.15, 0.35))
"""By what factor each round tries n on either side of the answer so far, and its share of work."""


@dataclass(frozen=True)
class PlanSettings:
    """All that decides a plan, apart from a user's own X. The search starts at the scenario's n."""

    scenario: Scenario = field(default_factory=Scenario)
    power: float = 0.8
    find: str = "group"
    method: str = "hierarchy"
    repeats: int = 200
    max_n: int = 2000
    alpha: float = 0.05
    rng: int = 0

    def __post_init__(self) -> None:
        checked_share(self.power, "The power")
        checked_share(self.alpha, "α")
        choice(self.find, "find", tuple(GOALS))
        choice(self.method, "The method", tuple(METHODS))
        if self.find == "group" and not self.method.startswith("hierarchy"):
            raise DataError("Only the hierarchical test finds groups. Plan to find a variable.")
        if self.scenario.effects == 0:
            raise DataError("There is nothing to find. Plan for at least one true effect.")
        for key, name, least, most in (
            ("repeats", "The number of repeats", FEWEST_REPEATS, None),
            ("max_n", "The most samples to try", FEWEST_TO_TRY, limits.CELLS.value),
            ("rng", "The seed rng", 0, MOST_SEED),
        ):
            object.__setattr__(self, key, checked_count(getattr(self, key), name, least, most))
        check_repeats(self.repeats)

    def to_json(self) -> dict[str, Any]:
        """As the keywords of `plan_samples`, in values that `json` can write."""
        return flat_json(self)

    @classmethod
    def from_json(cls, values: Any) -> "PlanSettings":
        """The reverse of `to_json`, which raises `DataError` for anything else."""
        return cls(**split_json(values, cls))


@dataclass(frozen=True, eq=False, repr=False)
class SamplePlan(Displayable):
    """The number of samples that gives the wanted power.

    Attributes:
        n: That number, or None if even `most` samples fall short.
        low: The lower end of a 95% interval for it, which allows for Monte Carlo error alone.
        high: Its upper end, or None if that lies beyond `most`.
        least: The fewest samples that the search may try, and so the smallest answer.
        most: The most that it may try.
        repeats: A row per repeat: its `n`, and the share of the true variables that it `found`.
        curve: The fit that gave the answer.
    """

    settings: PlanSettings
    design: Dataset | None
    n: int | None
    low: int | None
    high: int | None
    least: int
    most: int
    repeats: pd.DataFrame
    curve: PowerCurve | None

    def __repr__(self) -> str:
        wanted = f"{percent(self.settings.power)} power to find a {self.settings.find}"
        if self.n is None:
            return f"SamplePlan: {self.most:,} samples do not give {wanted}"
        high = f"{self.high:,}" if self.high else f"over {self.most:,}"
        return f"SamplePlan: {self.n:,} samples (95% interval {self.low:,} to {high}) for {wanted}"

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per n that was tried: its `power`, `mc_error`, `low`, `high` and `repeats`."""
        tried = self.repeats.rename(columns={"found": "power"}).sort_values("n")
        table = summarise(tried, ["n"], ["power"]).drop(columns="measure")
        return table.rename(columns={"mean": "power"}).set_index("n")

    @property
    def notes(self) -> tuple[str, ...]:
        """What the answer rests on."""
        basis = (
            f"The answer rests on {counted(len(self.repeats), 'simulated repeat')}, each with its "
            "own samples. Its interval allows for chance, not for a wrong guess of the effects."
        )
        refused = int(self.repeats["refused"].sum())
        failed = [f"The method refused {refused:,} of them, which count as finding nothing."]
        return (basis, *failed * bool(refused), *rows_notes(self.design, self.table.index.tolist()))

    def check(self, repeats: int = 200, *, progress: work.Progress | None = None) -> Study:
        """A study at `n` on fresh data, which also measures false findings."""
        if self.n is None:
            raise DataError("The plan found no number of samples, so there is none to check.")
        given, design = self.settings, self.design
        new_x, seed = design is None or design.n != self.n, (given.rng + 1) % MOST_SEED
        scenario = replace(given.scenario, n=self.n)
        settings = StudySettings(scenario, (given.method,), repeats, {}, new_x, given.alpha, seed)
        with work.running(progress):
            return run_study(settings, design)


def plan_samples(
    p: int | None = None,
    active: int | Sequence[str] = 3,
    *,
    power: float = 0.8,
    find: str = "group",
    method: str = "hierarchy",
    repeats: int = 200,
    max_n: int = 2000,
    alpha: float = 0.05,
    scheduler: str | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
    **simulation: Any,
) -> SamplePlan:
    """The number of samples with which a true variable is found with the wanted probability.

    Args:
        p: The number of variables: by default 500, or those of a data set given as `design`.
        active: How many variables have an effect, or else their names.
        find: "variable" for finding it by itself, or "group" if a group of at most 20 will do.
        method: A method of `study`. Only the hierarchical tests find groups.
        repeats: How many to spend near the answer. Four times as many halve its interval.
        max_n: The most samples to try.
        simulation: The other settings of `simulate`. Beyond the samples of a data set given as
            `design`, further rows are drawn from a factor model of it.

    >>> plan = plan_samples(p=20, active=1, design="independent", snr=0.3, repeats=50)
    >>> plan.low <= plan.n <= plan.high
    True
    """
    values, design = scenario_values(simulation.pop("n", None), p, active, simulation)
    values |= {"power": power, "find": find, "method": method, "repeats": repeats, "max_n": max_n}
    settings = PlanSettings.from_json(values | {"alpha": alpha, "rng": as_seed(rng)})
    with work.running(progress):
        return run_plan(settings, design, scheduler=scheduler)


def run_plan(
    settings: PlanSettings,
    design: Dataset | None = None,
    *,
    scheduler: str | None = None,
    watch: Callable[[SamplePlan], None] | None = None,
) -> SamplePlan:
    """`plan_samples` for checked settings. `watch` is shown the plan after every step."""
    cluster.check_scheduler(scheduler)
    with work.running():
        search = _Search(settings, design, scheduler)
        for step, n in enumerate(search.bracket()):
            start, stop = (0.2 * (1 - 0.7**k) for k in (step, step + 1))
            with work.stage(f"Trying {n:,} samples", start, stop):
                search.measure([n], _PROBE)
            if watch:
                watch(search.plan())
        spent = 0.2
        for factor, share in _ROUNDS:
            if search.is_hopeless():
                break
            sizes = [search.allowed(search.guess * f) for f in (1 / factor, 1, factor)]
            with work.stage(f"Trying about {sizes[1]:,} samples", spent, spent + 0.8 * share):
                search.measure(sizes, ceil(settings.repeats * share / len(sizes)))
            search.refit()
            spent += 0.8 * share
            if watch:
                watch(search.plan())
        return search.plan()


class _Search:
    """The repeats so far, and the present `guess` of n."""

    def __init__(self, settings: PlanSettings, design: Dataset | None, scheduler: str | None):
        self._settings, self._design, self._scheduler = settings, design, scheduler
        scenario = settings.scenario
        self._least = _FEWEST_SAMPLES + (design.covariates.shape[1] if design else 0)
        if scenario.family == "binomial" and scenario.cases > 0:
            rarer = min(scenario.cases, 1 - scenario.cases)
            self._least = max(self._least, ceil(limits.MIN_PER_CLASS / rarer))
        elif scenario.family == "cox":
            events = limits.MIN_PER_CLASS + (design.covariates.shape[1] if design else 0)
            self._least = max(self._least, ceil(events / (1 - scenario.censored)))
        draws = Draws(design, settings.rng, new_x=True)
        draws.check(replace(scenario, n=self._least))
        p = design.p if design else scenario.p or 1
        self._most = min(settings.max_n, limits.CELLS.value // p)
        if self._most <= self._least:
            raise DataError(f"This scenario needs at least {self._least:,} samples. Allow more.")
        self.guess: float = self.allowed(scenario.n or (design.n if design else 100))
        draws.data(replace(scenario, n=int(self.guess)), 1)
        method = {settings.method: METHODS[settings.method]}
        self._experiment = Experiment(draws, method, settings.alpha)
        self._rows: list[tuple[int, float, bool]] = []
        self.curve: PowerCurve | None = None

    def allowed(self, n: float) -> int:
        return round(min(max(n, self._least), self._most))

    def bracket(self) -> Iterator[int]:
        """The sizes to probe: n doubles, or halves, until the power has crossed the wanted one."""
        n = self.allowed(self.guess)
        yield n
        short = self._falls_short(n)
        while (following := self.allowed(n * (2 if short else 0.5))) != n:
            yield following
            if self._falls_short(following) != short:
                self.guess = np.sqrt(n * following)
                return
            self.guess = n = following

    def measure(self, sizes: Sequence[int], repeats: int) -> None:
        settings, measure = self._settings, GOALS[self._settings.find]
        wanted = [replace(settings.scenario, n=n) for n in sizes] * repeats
        # Each repeat has a number of its own, and so is independent of all the others.
        items = [(cell, repeat) for repeat, cell in enumerate(wanted, len(self._rows) + 1)]
        rows = [row for (row,) in self._experiment.run(items, self._scheduler)]
        if not self._rows and all("refused" in row for row in rows):
            raise DataError(rows[0]["refused"])
        if not all(measure in row or "refused" in row for row in rows):
            raise DataError(f"“{METHODS[settings.method].title}” finds no variables to plan for.")
        for cell, row in zip(wanted, rows, strict=True):
            self._rows.append((cell.n or 0, np.nan_to_num(row.get(measure, 0)), "refused" in row))

    def refit(self) -> None:
        """Move the guess to where the curve crosses, by steps that stay near what was tried."""
        sizes, found, _ = np.array(self._rows, np.float64).T
        least, most = max(self.guess / 1.5, self._least), min(self.guess * 1.5, self._most)
        for _ in range(5):
            crossing = PowerCurve.fit(sizes, found, self.guess).crossing(self._settings.power)
            self.guess = min(max(crossing, least), most)
        self.curve = PowerCurve.fit(sizes, found, self.guess)

    def is_hopeless(self) -> bool:
        """Whether the most samples allowed have clearly fallen short."""
        table = self.plan().table
        return bool(table["high"].get(self._most, 1) < self._settings.power)

    def plan(self) -> SamplePlan:
        n = low = high = None
        power, curve = self._settings.power, self.curve
        if curve and not (self.guess >= self._most and curve.crossing(power) > self._most):
            first, last = curve.plausible(power, self._least, self._most)
            n, low, high = ceil(self.guess), int(first), ceil(last) if last < self._most else None
        repeats = pd.DataFrame(self._rows, columns=["n", "found", "refused"])
        return SamplePlan(
            self._settings, self._design, n, low, high, self._least, self._most, repeats, curve
        )

    def _falls_short(self, n: int) -> bool:
        return bool(np.mean([row[1] for row in self._rows if row[0] == n]) < self._settings.power)
