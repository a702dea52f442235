import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import ndtr

import hdexplore as hd
from hdexplore.charts.study_answers import plan_answer
from hdexplore.experiments.factor_model import FactorModel
from hdexplore.experiments.planner import plan_samples
from hdexplore.experiments.running import Experiment


@pytest.fixture
def known_power(monkeypatch):
    """Replace the repeats by draws in which each of three variables is found with `power(n)`."""

    def use(power):
        rng = np.random.default_rng(3)

        def run(_self, items, _scheduler):
            return [[{"group_power": rng.binomial(3, power(cell.n)) / 3}] for cell, _ in items]

        monkeypatch.setattr(Experiment, "run", run)

    return use


@pytest.mark.parametrize(("effect", "ceiling"), [(0.25, 1), (0.6, 0.93)])
def test_the_answer_is_unbiased_and_its_interval_covers(known_power, effect, ceiling):
    def power(n):
        return ceiling * ndtr(effect * np.sqrt(n) - 3.5)

    known_power(power)
    needed = brentq(lambda n: power(n) - 0.8, 20, 2000)
    plans = [plan_samples(p=5) for _ in range(40)]
    assert np.mean([power(plan.n) for plan in plans]) == pytest.approx(0.8, abs=0.015)
    assert sum(plan.low <= needed <= (plan.high or np.inf) for plan in plans) >= 35
    assert np.median([(plan.high or np.inf) / plan.low for plan in plans]) < 1.3


def test_a_power_out_of_reach_gives_no_number(known_power):
    known_power(lambda _: 0.5)
    plan = plan_samples(p=5, max_n=500)
    assert (plan.n, plan.table.index[-1]) == (None, 500)
    assert plan_answer(plan)[0].startswith("Even 500 samples do not")
    with pytest.raises(hd.DataError, match="none to check"):
        plan.check()


def test_an_easy_task_stops_at_the_fewest_samples(known_power):
    known_power(lambda _: 1)
    assert plan_samples(p=5).n == 20
    assert plan_samples(p=5, family="binomial", cases=0.1).n == 50


def test_a_fresh_study_reaches_the_power():
    settings = {"design": "independent", "snr": 0.25, "method": "intervals", "find": "variable"}
    with hd.threads(1):
        plan = plan_samples(p=8, active=1, power=0.7, repeats=120, **settings)
        power = plan.check(120).repeats["power"].mean()
    assert power == pytest.approx(0.7, abs=0.15)
    assert 35 < plan.n < 70  # Least squares with Bonferroni's level needs about 53.


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"active": 0}, "nothing to find"),
        ({"power": 1}, "between 0 and 1"),
        ({"method": "intervals"}, "Only the hierarchical test"),
        ({"method": "ridge", "find": "variable", "p": 5}, "finds no variables"),
        ({"max_n": 10**9}, "most samples to try"),
        ({"repeats": 10**9}, "limit"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(hd.DataError, match=message), hd.threads(1):
        plan_samples(**settings)


@pytest.mark.parametrize("design", ["independent", "factors", "toeplitz", "blocks"])
def test_new_rows_correlate_as_the_population_does(design):
    population = hd.simulate(3000, 60, design=design).values * np.arange(1, 61) + 5
    rows = FactorModel.of(population[:100]).draw(3000, np.random.default_rng(0))
    true, drawn, seen = (np.corrcoef(x.T) for x in (population, rows, population[:100]))
    assert np.std(drawn - true) < 1.2 * np.std(seen - true)
    closest = [np.sort(abs(r))[:, -2].mean() for r in (true, drawn)]
    assert closest[1] == pytest.approx(closest[0], abs=0.06)
    assert rows.std(axis=0) == pytest.approx(population[:100].std(axis=0), rel=0.1)


def test_identical_columns_stay_identical():
    x = hd.simulate(30, 80, design="factors").values
    rows = FactorModel.of(np.column_stack([x, 1 - 2 * x[:, 3]])).draw(20, np.random.default_rng(0))
    assert rows[:, -1] == pytest.approx(1 - 2 * rows[:, 3], abs=1e-9)
