"""The test of one group of variables that the user names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import listing
from hdexplore.errors import DataError
from hdexplore.methods import max_statistic
from hdexplore.methods.catalogue import GROUP_STATISTICS, look_up
from hdexplore.methods.default.diffuse import SumTest
from hdexplore.methods.default.recipes import default_group_test
from hdexplore.methods.default.start import Start, checked_draws
from hdexplore.methods.model import column_numbers
from hdexplore.methods.published import bootstrap
from hdexplore.methods.published.classic import classic_max_test, classic_penalty


@dataclass(frozen=True, repr=False)
class GroupTestResult:
    """The `p_value` of the hypothesis that none of `variables` has an effect."""

    variables: tuple[str, ...]
    statistic: str
    p_value: float
    lam: float
    lam_given: bool
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        members = listing(self.variables)
        return f"GroupTestResult ({self.statistic}): p = {self.p_value:.3g} for {members}"


def group_test(
    data: Dataset,
    variables: Sequence[str],
    *,
    statistic: str = "default",
    lam: float | None = None,
    draws: int | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> GroupTestResult:
    """Test whether any of `variables` has an effect, allowing for all the others.

    The group must be chosen without looking at the response. To test many, with adjustment, give
    them to `hierarchical_test` as `tree=`.

    `statistic` is "default"; "max" or "bootstrap-max", which take `draws` and suit one strong
    effect; or "sum", which suits many weak ones.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=2, design="independent")
    >>> hd.group_test(data, data.truth.index[data.truth != 0]).p_value < 0.001
    True
    """
    choice = look_up(GROUP_STATISTICS, statistic, "The statistic")
    choice.check(data, lam=lam, draws=draws)
    if statistic == "bootstrap-max":
        draws = checked_draws(draws, bootstrap.DRAWS, *bootstrap.DRAWS_ALLOWED)
    else:
        draws = checked_draws(draws, max_statistic.DRAWS, max_statistic.FEWEST_DRAWS)
    named = column_numbers(data, variables)
    if len(named) == 0:
        raise DataError("The group is empty. Name at least one variable.")
    with work.running(progress):
        set_of = find_twins(data.design).set_of
        group = np.unique(set_of[named])
        with work.stage(None, 0, 0.4):
            start = Start.of(data, lam, rng).reaching([group])
        with work.stage("Testing the group", 0.4, 1):
            p_value = _p_value(statistic, start, group, draws)

    members = np.flatnonzero(np.isin(set_of, group))
    notes = [] if choice.vouched else [choice.assumes]
    if twins := [data.names[j] for j in np.setdiff1d(members, named)]:
        notes.append(f"The group takes in what is identical to a member: {listing(twins)}.")
    names = tuple(data.names[j] for j in members)
    return GroupTestResult(names, statistic, p_value, start.lam, start.lam_given, tuple(notes))


def _p_value(statistic: str, start: Start, group: Ints, draws: int) -> float:
    if statistic == "sum":
        return float(SumTest(start.selector).p_values([group])[0])
    if statistic == "bootstrap-max":
        return bootstrap.bootstrap_max_p(start, group, classic_penalty(start.model, None), draws)
    with work.stage(None, 0, 0.7):
        by_max = statistic == "max"
        test = classic_max_test(start, group, draws) if by_max else default_group_test(start, False)
    with work.stage(None, 0.7, 1):
        return float(test.p_values([group])[0])
