"""Where the default recipes meet the public functions."""

from dataclasses import replace

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.methods.default.debiasing import debiased_estimates
from hdexplore.methods.default.group_test import GroupTest
from hdexplore.methods.default.least_squares import least_squares_estimates
from hdexplore.methods.default.start import GroupTester, Start
from hdexplore.methods.noise import Noise
from hdexplore.methods.variables.estimates import Estimates


def default_estimates(start: Start, columns: Ints, noise: Noise | None = None) -> Estimates:
    """The estimates for some distinct columns, in increasing order."""
    if not start.lam_given and (
        plain := least_squares_estimates(start.pilot, columns, noise or "larger")
    ):
        return replace(plain, least_squares=True)
    with work.stage(None, 0, 0.2):
        selector = start.selector
    with work.stage(None, 0.2, 1):
        return debiased_estimates(selector, columns, noise or "tempered")


def default_group_test(start: Start, by_size: bool) -> GroupTester:
    """`by_size` says that a tree will give each group a share of α in proportion to its size."""
    return GroupTest(start.selector, by_size=by_size)
