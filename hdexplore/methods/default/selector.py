"""Choose the few variables that a test controls for.

The Lasso screens, and a best-subset search keeps those of its variables that earn their place. The
Lasso's own fit is a poor control: what it shrinks away stays in the residual, and on correlated
columns it imitates a left-out variable with dozens of others.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chdtri, stdtrit

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.methods.default.background import Background
from hdexplore.methods.default.pairs import hidden_pair
from hdexplore.methods.default.pilot import Pilot, fit_pilots
from hdexplore.methods.default.scores import RIVALS, Controls
from hdexplore.methods.default.shortlist import FLANK, Shortlist
from hdexplore.methods.lasso.nodewise import Nodewise
from hdexplore.methods.likelihood import Expansion
from hdexplore.methods.noise import design_effect
from hdexplore.solvers.subsets import best_subset

_FALSE_ENTRIES = 0.1  # expected among p columns of noise
_RIVAL_PENALTY = 0.05  # Each of a pair whose difference a variable follows is barely like it.
_ALIASED = 0.02
_LEADING = 3
_SAMPLES_A_RIVAL, _MOST_RIVALS = 10, 30
_LIKELIHOOD_ROUNDS = 3
_FEWEST_OTHERS, _FEW_OTHERS, _MOST_OTHERS = 20, 50, 500
_MOST_VARIANTS = 2000  # A genome's threshold lies further out, where an error counts for more.
_BOOSTS, _DEFLATIONS = (1.0, 3.0, 10.0), 6
_SLIGHT, _INFLATED = 1.05, 1.2
_MEDIAN_ERROR = 2.33  # √m times the relative error of the median of m χ² values
_CELLS_AT_ONCE = 1 << 16


class Selector:
    """Sparse models for y, with and without the variables under test."""

    def __init__(self, pilot: Pilot, lam: float, shortlist: Shortlist) -> None:
        model = pilot.model
        self.model, self.pilot, self.lam, self.shortlist = model, pilot, lam, shortlist
        self.nodewise = Nodewise.of(shortlist.model)
        self._first = (
            np.append(pilot.ranked, shortlist.partners(pilot)) if model.genome else pilot.ranked
        )
        if model.genetic:
            selected, inflation = self._among_relatives()
        else:
            self.background = Background.of(model)
            selected = self._select(1.0)
            _, inflation = _inflation(Controls(self.background, selected))
        self.background = replace(self.background, inflation=inflation)
        self.whole = Controls(self.background, selected)
        """The model with every variable eligible, most important first."""

    def _select(self, inflation: float) -> Ints:
        """Set what a column has to earn if statistics are so inflated, and search."""
        model, spare = self.model, int(self.background.units) - self.model.u
        freedom = spare - 1 - np.arange(max(spare // 2, 0))
        self._gains = 1 + inflation * stdtrit(freedom, _FALSE_ENTRIES / model.p / 2) ** 2 / freedom
        self._searched: dict[tuple[tuple[int, ...], int, int], Ints] = {}
        self.background.prepare([self._first])
        return self.search(self._first)

    def _among_relatives(self) -> tuple[Ints, float]:
        """The controls and the inflation, under a background that is raised until little is left.

        Variants can stand in for families or populations, and would then hide the inflation that
        got them selected. So it is first measured with no controls, and lowered as they earn it.
        """
        model, selected, inflation = self.model, np.empty(0, np.int64), 1.0
        for boost in _BOOSTS:
            self.background = Background.of(model, boost)
            if model.groups is not None:
                self.background = replace(
                    self.background, units=_worth(self.background, self.pilot)
                )
            typical, _ = _inflation(Controls(self.background, selected[:0]))
            for _ in range(_DEFLATIONS):
                selected, before = self._select(typical), typical
                typical, inflation = _inflation(Controls(self.background, selected))
                if typical > before / _SLIGHT:
                    break
            if inflation < _INFLATED:
                break
        return selected, inflation

    def screened(self, excluded: Sequence[Ints]) -> list[Ints]:
        """The Lasso's support without each set of columns, largest coefficient first.

        It is fitted afresh, because a search that began with the tested variable in the model
        would keep whatever makes that variable look good.
        """
        shortlist = self.shortlist
        listed, likely = list(map(shortlist.places, excluded)), shortlist.places(self.pilot.support)
        support = set(likely.tolist())
        changed = [k for k, some in enumerate(listed) if not support.isdisjoint(some.tolist())]
        refits = fit_pilots(shortlist.model, self.lam, [listed[k] for k in changed], likely)
        ranked = {k: shortlist.columns[fit.ranked] for k, fit in zip(changed, refits, strict=True)}
        supports = [ranked.get(k, self.pilot.ranked) for k in range(len(excluded))]
        self.background.prepare(supports)
        return supports

    def rivals(self, columns: Ints, excluded: Sequence[Ints]) -> tuple[list[Ints], Flags]:
        """For each column, the few others, not excluded, that together come closest to it.

        Also whether it is aliased: whether they leave almost nothing of it.
        """
        if len(columns) == 0:
            return [], np.zeros(0, np.bool_)
        listed, places = self.shortlist.columns, self.shortlist.places(columns)
        barred = list(map(self.shortlist.places, excluded))
        left, fits = self.nodewise.fit(places, _RIVAL_PENALTY, barred)
        found = [fits.nonzero(k) for k in range(len(columns))]
        nearest = [listed[others[np.argsort(-abs(weights))[:RIVALS]]] for others, weights in found]
        nearest = list(map(self._with_pair, columns.tolist(), nearest, excluded))
        self.background.prepare([columns, *nearest])
        return nearest, self.nodewise.leftover(places, left) < _ALIASED

    def _with_pair(self, j: int, rivals: Ints, excluded: Ints) -> Ints:
        """Add any pair of which a leading variable may be the proxy. A genome has `allies`."""
        design, leading = self.model.design, j in self.whole.columns or j in self._first[:_LEADING]
        if self.model.genome or not leading:
            return rivals
        pair = design.remember(("pair", j), partial(hidden_pair, design, j))
        return np.append(rivals, np.setdiff1d(pair, [*excluded, *rivals])) if len(pair) else rivals

    def search(self, first: Ints, reserves: Ints | None = None, forced: int = 0) -> Ints:
        """The best subset that is found by starting from `first`, most important column first.

        The first `forced` columns stay whatever they are worth.
        """
        wanted = [*first.tolist(), *([] if reserves is None else reserves.tolist())]
        key = tuple(dict.fromkeys(wanted)), len(set(first.tolist())), forced
        if key not in self._searched:  # Most variables and groups lead to the same few searches.
            self._searched[key] = self._search(np.array(key[0], np.int64), *key[1:])
        return self._searched[key]

    def _search(self, columns: Ints, begun: int, forced: int) -> Ints:
        u = self.model.u
        rows, solved = self.background.regression(columns)
        chosen = np.arange(u + len(columns)) < u + begun
        worth = best_subset(solved @ rows.T, u + forced, chosen, self._gains)
        if self.model.likelihood:
            chosen, worth = self._by_likelihood(rows[:-1], u + forced, chosen, worth)
        return columns[chosen[u:]][np.argsort(-worth[u:][chosen[u:]], kind="stable")]

    def _by_likelihood(
        self, rows: Floats, forced: int, chosen: Flags, worth: Floats
    ) -> tuple[Flags, Floats]:
        """Improve a subset that was found by treating y as a number.

        With strong effects the response bends, and a straight line can prefer a neighbour.
        Each round searches the likelihood's quadratic approximation, and counts if it is right.
        """
        model, likelihood = self.model, self.model.likelihood
        assert likelihood
        price = chdtri(1, _FALSE_ENTRIES / model.p) * model.n / self.background.units

        def judged(subset: Flags) -> tuple[float, Expansion]:
            near = likelihood.fit(rows[subset])[1]
            return float(near.deviance + price * subset.sum()), near

        cost, near = judged(chosen)
        for _ in range(_LIKELIHOOD_ROUNDS):
            predictor = near.predictor
            weighted = near.weigh(predictor)
            gram = np.empty((len(rows) + 1,) * 2)
            gram[:-1, :-1] = near.weigh(rows) @ rows.T
            gram[-1, :-1] = gram[:-1, -1] = rows @ (weighted + near.residual)
            # The variance is known, so the residual sum of squares is set to what it should be.
            gram[-1, -1] = predictor @ (weighted + 2 * near.residual) + model.n
            proposal = chosen.copy()
            proposed_worth = best_subset(gram, forced, proposal, self._gains)
            if np.array_equal(proposal, chosen) or (verdict := judged(proposal))[0] >= cost:
                break
            chosen, worth, (cost, near) = proposal, proposed_worth, verdict
        return chosen, worth

    def allies(self, j: int, excluded: Ints) -> Ints:
        """In a genome, the selected neighbours of a selected j, which stay when j is left out.

        Of two with opposite effects, neither earns a place alone. No background stands in for it.
        """
        selected = self.whole.columns
        if not self.model.genome or j not in selected:
            return selected[:0]
        return np.setdiff1d(selected[abs(selected - j) <= FLANK], excluded)

    def challenged(self, controls: Ints, rivals: Ints, screened: Ints, allies: Ints) -> Ints:
        """Search again with a variable's rivals in the model.

        Neighbours with opposite effects hide each other from the Lasso, and a third variable can
        then stand in for their difference. Starting with them in lets them stay together.
        """
        return self.search(np.concatenate([allies, controls, rivals]), screened, len(allies))

    def pull(self) -> Floats:
        """|x'V⁻¹r| along the shortlist: a rough guide to which column would enter next."""
        return self.shortlist.strengths(self.whole.weighted_residual)

    def nearest(self, fit: Controls, j: int, excluded: Ints) -> Ints:
        """The columns closest to what `fit` leaves of j, other than its controls and `excluded`."""
        direction = fit.ridge_directions(*fit.background.column(j))
        return self.closest(direction[0], np.append(excluded, fit.columns))

    def closest(self, direction: Floats, excluded: Ints) -> Ints:
        """The few columns that are most like a vector, other than those `excluded`."""
        closeness = self.shortlist.strengths(direction.astype(np.float32))
        closeness[self.shortlist.places(excluded)] = 0
        # It may be the total of many. With few samples, more rivals would be close by chance.
        count = int(np.clip(self.model.n // _SAMPLES_A_RIVAL, RIVALS, _MOST_RIVALS))
        nearest = np.argpartition(-closeness, min(count, len(closeness) - 1))[:count]
        return self.shortlist.columns[nearest[closeness[nearest] > 0]]


def _worth(background: Background, pilot: Pilot) -> float:
    """How many independent samples families are worth. Unlike replicates, relatives differ in X."""
    model = pilot.model
    effect = design_effect(model, background.probes(_FEW_OTHERS)[2], pilot.residual).mean()
    return float(np.clip(model.n / effect, model.units, model.n))


def _inflation(whole: Controls) -> tuple[float, float]:
    """How large the squared statistics of the unselected columns are, if that is above 1.

    It is about 1 if the signal is sparse. If it is larger, many effects have been missed, and
    they disturb every test by as much. This is genomic control (Devlin and Roeder 1999).
    The first value is a lower bound from the median, which strong effects leave alone. The second
    is the mean.
    """
    model = whole.model
    columns, x, solved = whole.background.probes(_MOST_VARIANTS if model.genome else _MOST_OTHERS)
    others = np.flatnonzero(~np.isin(columns, whole.columns))
    if len(others) < _FEWEST_OTHERS:
        return 1.0, 1.0

    def squares(part: slice) -> Floats:
        scores = whole.test(x[others[part]], solved=solved[others[part]], tails=False)
        return (scores.score / scores.noise) ** 2

    parts = work.slices(len(others), _CELLS_AT_ONCE // model.n)
    found = np.concatenate(work.parallel_map(squares, parts, quiet=True))
    typical = np.median(found) / chdtri(1, 0.5) / (1 + 2 * _MEDIAN_ERROR / np.sqrt(len(found)))
    return max(float(typical), 1.0), max(float(found.mean()), 1.0)
