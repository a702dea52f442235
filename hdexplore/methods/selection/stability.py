"""Stability selection (Meinshausen and Bühlmann 2010; Shah and Samworth 2013)."""

from dataclasses import dataclass
from math import inf
from numbers import Real

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Ints, Seed
from hdexplore.data.arguments import checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import look_up
from hdexplore.methods.model import Model
from hdexplore.methods.selection.distinct import Distinct
from hdexplore.methods.selection.half_samples import Path, draw_halves, follow_paths
from hdexplore.methods.selection.narrowing import PROMISING, is_wide
from hdexplore.methods.selection.selection_methods import STABILITY_BOUNDS, STABILITY_METHODS
from hdexplore.methods.selection.stability_bounds import BOUNDS, largest_q, votes_needed
from hdexplore.methods.selection.stable_rivals import beside_rivals

MOST_PAIRS = 250
_WIDE_Q = 50
_MOST_Q = 500
_LOOSEST_RIVAL_LEVEL = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class StabilitySelection(Displayable):
    """The variables that the Lasso picks again and again.

    Attributes:
        table: A row for each variable that was ever picked, most frequent first: `frequency`,
            whether that makes it `stable`, whether it is `selected`, a stable one's `rival` and
            `p_rival` beside it, `identical_to`, and for simulated data whether it is `active`.
        paths: Each one's frequency when a half-sample may pick 1, 2, ... `q` variables.
        expected_false: The promise: so many false selections at most, on average over studies.
        variables: How many there were to choose from, identical ones counted once.
    """

    data: Dataset
    table: pd.DataFrame
    paths: pd.DataFrame
    method: str
    bound: str
    expected_false: float
    threshold: float
    q: int
    pairs: int
    variables: int
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return (
            f"StabilitySelection: {listing(self.selected, 10) or 'nothing'} selected (q = {self.q}"
            f", threshold {self.threshold:g}, at most {self.expected_false:.3g} false on average)"
        )

    @property
    def selected(self) -> tuple[str, ...]:
        """The names of the selected variables, most frequent first."""
        return tuple(self.table.index[self.table["selected"]])

    @property
    def bounds(self) -> "pd.Series[float]":
        """All three bounds at this q and threshold; infinite where one does not apply."""
        settings = self.variables, self.q, self.threshold, self.pairs
        return pd.Series({key: bound(*settings) for key, bound in BOUNDS.items()}, name="bound")


def stability_selection(
    data: Dataset,
    expected_false: float | None = None,
    *,
    threshold: float = 0.75,
    q: int | None = None,
    bound: str = "meinshausen-buhlmann",
    pairs: int = 50,
    method: str = "default",
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> StabilitySelection:
    """Select the variables that the Lasso picks in most half-samples.

    Args:
        expected_false: How many false selections to accept on average, by default 1. Each
            half-sample picks at most q variables, the most for which `bound` meets this.
        threshold: The share of half-samples that must pick a variable.
        q: Set q instead, and let `expected_false` follow.
        bound: "meinshausen-buhlmann", "unimodal" or "r-concave".
        pairs: The number of pairs of disjoint half-samples.
        method: The "default" also tests each stable variable beside its strongest rival, as the
            bounds do not cover the neighbours of a true variable. "classic" does not.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=500, active=["x7"], design="independent")
    >>> stability_selection(data).selected
    ('x7',)
    """
    look_up(STABILITY_METHODS, method, "The method")
    look_up(STABILITY_BOUNDS, bound, "The bound")
    checked_count(pairs, "pairs", 2, MOST_PAIRS)
    if not isinstance(threshold, Real) or not 0.5 < threshold <= 1:
        raise DataError(f"The threshold must be above 0.5 and at most 1, not {threshold!r}.")
    with work.running(progress):
        model, distinct = Model.of(data, distinct=True), Distinct.of(data)
        if model.units // 2 < model.u + 3:
            raise DataError(
                f"Half of {model.units} independent samples is too few for "
                f"{counted(model.u - 1, 'covariate')}. Use fewer covariates."
            )
        q, expected_false = _budget(
            model, len(distinct), expected_false, q, bound, threshold, pairs
        )
        with work.stage(None, 0, 0.9):
            paths = follow_paths(model, draw_halves(model, pairs, rng), q)
        picked, votes = _votes(paths, distinct, q)
        table, frequencies = distinct.table(picked), votes / len(paths)
        stable = votes[:, -1] >= votes_needed(threshold, pairs)
        rival, p_rival = np.full(len(picked), "", object), np.full(len(picked), np.nan)
        selected = stable
        if method == "default" and stable.any():
            with work.stage("Testing against rivals", 0.9, 1):
                rivals, p_rival[stable] = beside_rivals(
                    model, distinct.of_column, picked, stable.sum()
                )
            rival[stable] = distinct.table(rivals).index
            # Each selection is allowed half of its share, as it was the best of its neighbours.
            level = min(expected_false / (2 * stable.sum()), _LOOSEST_RIVAL_LEVEL)
            selected = p_rival <= level
    columns = {"frequency": frequencies[:, -1], "stable": stable, "selected": selected}
    columns |= {"rival": rival, "p_rival": p_rival}
    table = pd.DataFrame(columns, table.index).join(table)
    lines = pd.DataFrame(frequencies.T, pd.RangeIndex(1, q + 1, name="q"), table.index)
    screening = f"Each half-sample first kept its own {PROMISING:,} most promising {data.noun}s."
    return StabilitySelection(
        data, table, lines, method, bound, expected_false, float(threshold), q, pairs,
        len(distinct), (screening,) * is_wide(model),
    )  # fmt: skip


def _budget(
    model: Model,
    p: int,
    target: float | None,
    q: int | None,
    bound: str,
    threshold: float,
    pairs: int,
) -> tuple[int, float]:
    """q and the expected number of false selections, each from the other."""
    if p < 2:
        raise DataError("Stability selection needs at least two variables to choose from.")
    if BOUNDS[bound](p, 0, threshold, pairs) == inf:
        raise DataError(
            f"The unimodal bound needs a threshold that is a multiple of 1/{2 * pairs}, and at "
            f"least {0.5 + 1 / pairs:g}."
        )
    if q is not None:
        if target is not None:
            raise DataError("Give expected_false or q, not both: each sets the other.")
        checked_count(q, "q", 1, min(p - 1, _MOST_Q))
        return int(q), min(BOUNDS[bound](p, q, threshold, pairs), p)
    target = 1.0 if target is None else target
    if not isinstance(target, Real) or not 0 < target < inf:
        raise DataError(f"expected_false must be a number above 0, not {target!r}.")
    if (q := largest_q(bound, target, p, threshold, pairs)) == 0:
        raise DataError(
            f"With {p:,} variables, even one pick in each half-sample allows more than {target:g} "
            "false selections on average. Accept more, or raise the threshold."
        )
    return min(q, _WIDE_Q if is_wide(model) else _MOST_Q), float(target)


def _votes(paths: list[Path], distinct: Distinct, q: int) -> tuple[Ints, Ints]:
    """The variables that were picked, best first, and by how many paths at each size up to q."""
    cells = []
    for path in paths:
        reached = np.maximum.accumulate([0, *map(len, path)])[1:]
        steps = np.searchsorted(reached, np.arange(1, q + 1), side="right") - 1
        sets = [np.empty(0, np.int64) if step < 0 else path[step] for step in steps.tolist()]
        sizes = np.repeat(np.arange(q), list(map(len, sets)))
        found = distinct.of_column[np.concatenate(sets)] * q + sizes
        cells.append(np.unique(found) if distinct.data.categories else found)
    variables, sizes = np.divmod(np.concatenate(cells), q)
    picked = np.flatnonzero(np.bincount(variables))
    place = np.searchsorted(picked, variables) * q + sizes
    votes = np.bincount(place, minlength=len(picked) * q).reshape(-1, q)
    order = np.lexsort((-votes.sum(axis=1), -votes[:, -1]))
    return picked[order], votes[order]
