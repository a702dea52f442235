"""Where the default recipes meet the public functions."""

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.methods.debiasing import Debiaser, Noise
from hdexplore.methods.estimates import Estimates
from hdexplore.methods.group_test import GroupTest
from hdexplore.methods.nodewise import nodewise_penalties
from hdexplore.methods.start import GroupTester, Start


def default_estimates(
    start: Start, columns: Ints, lam_nodewise: float | None = None, noise: Noise | None = None
) -> tuple[Estimates, float]:
    """The estimates for some distinct columns, and the nodewise λ behind them."""
    if lam_nodewise is None:
        with work.stage(None, 0, 0.1):
            lam_nodewise = nodewise_penalties(start.model).lowered
    with work.stage(None, 0.1, 1):
        debiaser = Debiaser(start.pilot, start.lam, lam_nodewise, False, noise or "larger")
        return debiaser.estimates(columns), lam_nodewise


def default_group_test(start: Start) -> GroupTester:
    return GroupTest(Debiaser(start.pilot, start.lam, nodewise_penalties(start.model).lowered))
