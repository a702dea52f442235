"""The default test that a group of variables holds an effect, allowing for all the others.

It shares α between two statistics. The *lead* test asks whether the group's strongest variable is
needed, and pays by Bonferroni for the group's size. The *sum* test adds up many weak effects.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Memory
from hdexplore.methods.default.diffuse import SumTest
from hdexplore.methods.default.rivals import confront, rival_share
from hdexplore.methods.default.scores import Controls
from hdexplore.methods.default.selector import Selector

_SUM_SHARE = 0.2
_SUM_FROM = 20  # variables in a group
_LEADS = 2
_NEIGHBOURHOOD = 64
_CLOSENESS_KEPT = 64
_TAG, _LINKED, _PROXY = 0.15, 0.25, 0.6  # correlations
_MOST_TAGS, _WINDOW = 3, 100
_SETTLED, _OVERWHELMING = 0.001, 1e-10  # p-values times the number of variables
_HOPELESS = 0.2

_Lead = tuple[int, tuple[int, ...]]
"""A variable, and the columns that are left out with it."""


class GroupTest:
    """Raw p-values of groups of distinct columns.

    With `by_size`, the caller will multiply each by about p/|G|, as the size rules of a tree do.
    """

    def __init__(self, selector: Selector, *, by_size: bool) -> None:
        self._selector, self._model = selector, selector.model
        self._shortlist = selector.shortlist
        selected = self._shortlist.places(selector.whole.columns)
        self._rank = np.full(len(self._shortlist.columns), np.inf)
        self._rank[selected] = np.arange(len(selected))
        self._pull = selector.pull()
        # Twice, because inheritance and Shaffer's factor can double the share of a small group.
        self._rival_share = min(2 * rival_share(selector), 1.0) if by_size else 1.0
        self._closeness: dict[int, Floats] = {}
        self._known: dict[_Lead, float] = {}
        self._sum_test = SumTest(selector)
        self._by_size, self._memory = by_size, Memory()

    def _beyond_doubt(self) -> Floats:
        """Along the shortlist, the p-value of each variable that is beyond doubt on its own.

        Every group around such a variable falls with it, and needs no test of its own.
        """
        whole, limit = self._selector.whole, _OVERWHELMING / self._model.p
        alone, selected = np.full(len(self._rank), np.inf), whole.columns.tolist()

        def beside_the_rest(j: int) -> float:
            return float(whole.on(whole.columns[whole.columns != j]).test_column(j).p_value[0])

        rough = work.parallel_map(beside_the_rest, selected if self._by_size else [], quiet=True)
        leads: list[_Lead] = [(j, (j,)) for j, p in zip(selected, rough, strict=False) if p < limit]
        with work.stage(None, 0, 0):
            self._test(leads)
        places = self._shortlist.places(np.array([j for j, _ in leads], np.int64))
        alone[places] = [self._known[lead] for lead in leads]
        return np.where(alone < limit, alone, np.inf)

    def p_values(self, groups: Sequence[Ints], /) -> Floats:
        self._closeness = dict(list(self._closeness.items())[-_CLOSENESS_KEPT:])
        leads = [self._leads(self._shortlist.places(group)) for group in groups]
        new = dict.fromkeys(lead for some in leads for lead in some if lead not in self._known)
        with work.stage("Testing groups", 0, 0.7):
            self._test(list(new))
        sizes = np.array([len(group) for group in groups])
        p_values = sizes * np.array(
            [min(map(self._known.__getitem__, some), default=1.0) for some in leads]
        )
        large = sizes >= _SUM_FROM
        p_values[large] /= 1 - _SUM_SHARE
        # Of genotypes, the sum would measure any resemblance of samples, and not effects. Its share
        # is kept back, for what the allowance for ancestry and relatives misses.
        large &= not self._model.genetic
        # Where the lead test has settled the matter, leaving out the other one only costs digits.
        unsettled = np.flatnonzero(large & (p_values * self._model.p / sizes > _SETTLED))
        with work.stage("Testing groups", 0.7, 1):
            sums = self._sum_test.p_values([groups[k] for k in unsettled.tolist()])
        p_values[unsettled] = np.minimum(p_values[unsettled], sums / _SUM_SHARE)
        return np.asarray(np.minimum(p_values, 1))

    def _leads(self, group: Ints) -> list[_Lead]:
        """The group's strongest variables, each with its nearest unselected fellow members.

        Any subset of the group may be left out, as the hypothesis says that none has an effect.
        Leaving out its neighbours spares a variable from being told apart from them. Other
        selected members stay available as controls, so that their effects are not noise.
        `group` holds places on the shortlist.
        """
        if len(group) == 0:
            return []
        alone = self._memory.remember("alone", self._beyond_doubt)
        rank = self._rank[group]
        # Only the strongest may stand for the group, whose p-value bounds those of all its parts.
        if np.isfinite(alone[first := group[rank.argmin()]]):
            return [self._lead(first, group[:0])]
        strongest = group[np.argsort(rank)[: min(_LEADS, np.isfinite(rank).sum())]]
        if len(strongest) == 0:
            strongest = group[[self._pull[group].argmax()]]
        fellows, selected = group[np.isinf(rank)], group[np.isfinite(rank)]
        leads = [self._lead(j, fellows) for j in strongest.tolist()]
        # Neighbours that tag one effect between them are each weak beside the others.
        if self._model.genetic and len(selected) > 1:
            columns = self._shortlist.columns[selected]
            tags = self._shortlist.places(self._linked(leads[0][0], columns, _TAG))
            leads += [self._lead(k, np.append(fellows, tags)) for k in tags.tolist()[:_MOST_TAGS]]
        return leads

    def _linked(self, j: int, others: Ints, least: float) -> Ints:
        """Those of some listed variants that are in linkage with j."""
        place, places = self._shortlist.places(np.array([j]))[0], self._shortlist.places(others)
        strength = self._correlations(int(place))[places] / self._model.n
        return np.asarray(others[strength > np.where(abs(others - j) <= _WINDOW, least, _PROXY)])

    def _lead(self, j: int, fellows: Ints) -> _Lead:
        fellows = fellows[fellows != j]
        if len(fellows) > _NEIGHBOURHOOD:
            nearest = np.argpartition(-self._correlations(j)[fellows], _NEIGHBOURHOOD)
            fellows = fellows[nearest[:_NEIGHBOURHOOD]]
        columns = self._shortlist.columns[np.append(j, fellows)].tolist()
        return columns[0], tuple(sorted(columns))

    def _correlations(self, j: int) -> Floats:
        if j not in self._closeness:
            column = self._shortlist.model.design.rough_columns(np.array([j]))[0]
            self._closeness[j] = self._shortlist.strengths(column)
        return self._closeness[j]

    def _test(self, leads: list[_Lead]) -> None:
        """Screen every lead cheaply, and then examine those that could be significant."""
        if not leads:
            return
        selector, excluded = self._selector, [np.array(columns) for _, columns in leads]
        columns = np.array([j for j, _ in leads], np.int64)
        allies = list(map(selector.allies, columns.tolist(), excluded))
        with work.stage(None, 0, 0.5):
            screened = selector.screened(excluded)
            # Variants that correlate without linkage say who is related, so they stay in V.
            linked = map(partial(self._linked, least=_LINKED), columns.tolist(), excluded)
            unshrunk = list(linked) if self._model.genetic else excluded
            selector.background.prepare(unshrunk)

        def glance(k: int) -> tuple[Controls, float]:
            controls = selector.search(np.append(allies[k], screened[k]), forced=len(allies[k]))
            fit = Controls(selector.background.without(unshrunk[k]), controls)
            return fit, float(fit.test_column(columns[k]).p_value[0])

        def examine(place: int) -> float:
            k = hopeful[place]
            fit = glances[k][0]
            controls = selector.challenged(fit.columns, rivals[place], screened[k], allies[k])
            return self._against_rivals(fit.on(controls), columns[k], excluded[k])

        with work.stage(None, 0.5, 0.7):
            glances = work.parallel_map(glance, range(len(leads)))
        p_values = np.array([p_value for _, p_value in glances])
        sizes = np.array([len(some) for some in excluded])
        hopeful = np.flatnonzero(p_values * np.minimum(sizes, _NEIGHBOURHOOD // 2) < _HOPELESS)
        with work.stage(None, 0.7, 0.8):
            rivals, _ = selector.rivals(columns[hopeful], [excluded[k] for k in hopeful])
        with work.stage(None, 0.8, 1):
            p_values[hopeful] = work.parallel_map(examine, range(len(hopeful)))
        self._known.update(zip(leads, p_values.tolist(), strict=True))

    def _against_rivals(self, fit: Controls, j: int, excluded: Ints) -> float:
        """Variable j has to be significant, and to stay so beside any one rival.

        This is an intersection-union test, so taking the larger p-value costs no α.
        """
        alone, challenged = confront(self._selector, fit, j, excluded)
        return max(alone, self._rival_share * challenged)
