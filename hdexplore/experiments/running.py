"""Run the repeats of a study, wherever they run fastest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hdexplore import cluster, processes, work
from hdexplore.data.dataset import Dataset
from hdexplore.errors import DataError
from hdexplore.experiments.draws import Draws
from hdexplore.experiments.registry import Method
from hdexplore.experiments.settings import Scenario
from hdexplore.experiments.trials import Trial

Draw = Callable[[int], Dataset | Iterable[tuple[str, Dataset]]]
"""From the number of a repeat: its data set, or several with a label each."""

Item = tuple[Scenario, int]
Row = dict[str, Any]

_SMALL_CELLS = 1_000_000


@dataclass(frozen=True)
class Experiment:
    """Called with a scenario and the number of a repeat, it gives a row for each method."""

    source: Draws | Draw
    methods: Mapping[str, Method]
    alpha: float

    def __call__(self, item: Item) -> list[Row]:
        scenario, repeat = item
        if not isinstance(self.source, Draws):
            drawn = cases(self.source, repeat)
            return [
                {"repeat": repeat} | ({"case": case} if case else {}) | row
                for case, data in drawn
                for row in self._judge(Trial(data, self.alpha))
            ]
        try:
            data = self.source.data(scenario, repeat)
        except DataError as error:  # Some rows of a user's X may not do, where others would.
            return [{"repeat": repeat, "method": k, "refused": str(error)} for k in self.methods]
        trial = Trial(data, self.alpha, asdict(scenario))
        return [{"repeat": repeat} | row for row in self._judge(trial)]

    def _judge(self, trial: Trial) -> Iterator[Row]:
        for key, method in self.methods.items():
            try:
                row: Row = {name: float(value) for name, value in method.measure(trial).items()}
            except DataError as error:
                row = {"refused": str(error)}
            yield {"method": key} | row

    def run(self, items: Sequence[Item], scheduler: str | None) -> Iterator[list[Row]]:
        """The rows of each item, in order. They are the same wherever they are computed."""
        if scheduler is not None:
            yield from cluster.spread(self, items, scheduler=scheduler)
        elif self._is_small(items):
            yield from processes.spread(self, items)
        else:
            # Large repeats spend their time in kernels, and threads can share one X. The first
            # runs alone, so that what follows from X is computed once.
            with work.stage(None, 0, 1 / len(items)):
                first = self(items[0])
            yield first
            yield from cluster.spread(self, items[1:])

    def _is_small(self, items: Sequence[Item]) -> bool:
        own = self.source.own if isinstance(self.source, Draws) else None
        if own is None:
            return max((cell.n or 0) * (cell.p or 0) for cell, _ in items) <= _SMALL_CELLS
        rows = max(own.n, *(cell.n or 0 for cell, _ in items))
        return isinstance(own.values, np.ndarray) and rows * own.p <= _SMALL_CELLS


def cases(draw: Draw, repeat: int) -> Iterator[tuple[str, Dataset]]:
    """The data sets that a user's `draw` gives for a repeat. A lone one has an empty label."""
    drawn = draw(repeat)
    for case in drawn if isinstance(drawn, Iterable) else [("", drawn)]:
        is_pair = isinstance(case, tuple) and len(case) == 2
        if not (is_pair and isinstance(case[1], Dataset) and case[1].truth is not None):
            raise DataError(
                "draw must return a data set with a truth, as simulate does, or pairs of a label "
                "and such a data set."
            )
        yield case
