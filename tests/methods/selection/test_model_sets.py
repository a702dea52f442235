import pickle
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import hdexplore as hd
from hdexplore.charts.model_sets import promise
from hdexplore.methods.model import Model
from hdexplore.methods.selection import hypercube
from hdexplore.methods.selection.selection_truth import model_set_measures
from hdexplore.solvers.all_subsets import least_squares_losses, logistic_losses
from hdexplore.solvers.newton import fit_logistic
from tests.methods.scenarios import at_least, at_most, responses


def test_the_hypercube_keeps_its_known_variables(toy):
    wins, _ = hypercube.successes(
        Model.of(toy(40, 27)), np.arange(27).reshape(3, 3, 3), top_two=True
    )
    assert np.count_nonzero(wins >= 1.5) == 21
    assert (np.flatnonzero(wins == 3) + 1).tolist() == [1, 2, 6, 7, 12, 15, 17, 19, 23, 27]
    assert [hypercube.side(p, 3) for p in (27, 28, 1000, 1001, 3375)] == [3, 4, 10, 11, 15]


def test_a_small_set_has_its_known_values(toy):
    data = toy(40, 6)
    result = hd.model_confidence_set(data, max_size=3)
    assert result.count == 16
    assert all("x1" in model for model in result.models)
    assert (result.needed, result.minimal["variables"].tolist()) == (("x1",), [("x1",)])
    assert result.sizes.tolist() == [0, 1, 5, 10]
    assert result.p_value(["x1", "x2"]) == pytest.approx(0.744450, abs=5e-7)
    assert stats.f.isf(result.p_value(["x1", "x2"]), 4, 33) == pytest.approx(0.487987, abs=5e-7)
    rows = np.vstack([data.values.T, data.y])
    losses = least_squares_losses(rows @ rows.T, np.ones(6), np.array([63]))
    assert losses[0, 0] == pytest.approx(14.755005)


def test_the_set_and_its_summaries_equal_brute_force():
    base = hd.simulate(40, 9, 2, correlation=0.9, rng=4)
    age = np.cos(np.arange(40))
    data = hd.Dataset.from_arrays(base.values, base.y + age, age)

    def rss(names):
        x = np.column_stack([np.ones(40), age, data.to_frame()[list(names)]])
        return np.linalg.lstsq(x, data.y)[1][0]

    def passes(m):
        f = (rss(m) / rss(data.names) - 1) * 29 / (9 - len(m))
        return f <= stats.f.isf(0.05, 9 - len(m), 29)

    expected = [m for k in range(5) for m in combinations(data.names, k) if passes(m)]
    result = hd.model_confidence_set(data, 0.05, max_size=4)
    assert list(result.models) == sorted(expected, key=lambda m: (len(m), rss(m)))
    minimal = {m for m in expected if not any(set(other) < set(m) for other in expected)}
    assert set(result.minimal["variables"]) == minimal
    assert len(minimal) > 1
    assert result.shares["x2"] == pytest.approx(np.mean(["x2" in m for m in expected]))
    without = ["x5" in m for m in expected if "x2" not in m]
    assert result.substitutes.loc["x2", "x5"] == pytest.approx(np.mean(without))
    assert all(set(role) & set(m) for role in result.roles for m in expected)


def test_logistic_losses_equal_separate_fits(toy):
    model = Model.of(toy(40, 5, binary=True))
    rows, ridge = np.vstack([np.ones(40), model.design.columns(slice(None))]), np.full(6, 0.1)
    ridge[0] = 1e-8
    ceilings = np.full(6, np.inf)
    losses, improved = logistic_losses(rows, np.array(model.y), ridge, 1, np.arange(32), ceilings)
    for mask, loss in enumerate(losses):
        members = [0, *(j + 1 for j in range(5) if mask >> j & 1)]
        coef, mean = fit_logistic(rows[members], model.y, 0.1)
        deviance = -2 * stats.bernoulli.logpmf(model.y, mean).sum()
        assert loss == pytest.approx(deviance + 0.1 * coef[1:] @ coef[1:], abs=1e-3)
        best = min(losses[mask | 1 << j] for j in range(5))
        assert improved[mask] == pytest.approx(best, abs=0.05)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_default_passes_exactly_the_models_whose_p_value_is_large(family):
    data = hd.simulate(120, 80, 3, family=family, snr=8, rng=2)
    result = hd.model_confidence_set(data, 0.05, max_size=3, candidates=8)
    models = [m for k in range(4) for m in combinations(result.candidates.index, k)]
    passing = {frozenset(m) for m in models if result.p_value(m) >= 0.05}
    assert 0 < len(passing) < len(models)
    assert set(map(frozenset, result.models)) == passing


def test_stand_ins_form_a_role():
    result = hd.model_confidence_set(hd.load_sample("lone_and_group"))
    assert set(result.needed) == {"kinase_3", "protease_7"}
    assert "transporter_2" in result.roles[2]
    assert all(name.startswith("transporter") for name in result.roles[2])
    assert pickle.loads(pickle.dumps(result)).roles == result.roles


def test_the_default_lists_the_true_model_among_close_neighbours():
    base = hd.simulate(100, 200, 0, design="blocks", correlation=0.9)
    runs = [hd.simulate(design=base, active=3, snr=3, rng=run + 1) for run in range(30)]
    found = [model_set_measures(hd.model_confidence_set(d, 0.05, max_size=3)) for d in runs]
    assert np.mean([run["listed"] for run in found]) >= at_least(0.95, 30)
    assert np.mean([run["false_role"] for run in found]) <= at_most(0.05, 30)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_proxy_of_several_effects_is_not_needed(count):
    rng = np.random.default_rng(count)
    for _ in range(3):
        x = rng.normal(size=(100, 300))
        total = x[:, :count].sum(axis=1)
        x[:, -1] = total / np.sqrt(count) + 0.4 * rng.normal(size=100)
        data = hd.Dataset.from_arrays(x, 0.6 * total + rng.normal(size=100))
        result = hd.model_confidence_set(data, max_size=count)
        assert "x300" not in result.needed
        assert any(map(set(data.names[:count]).issuperset, result.minimal["variables"]))


def test_an_outlier_does_not_make_its_rare_variant_needed():
    rng = np.random.default_rng(3)
    x, y = rng.normal(size=(100, 60)), rng.normal(size=100)
    x[:, 5], y[0] = np.arange(100) == 0, 8
    result = hd.model_confidence_set(hd.Dataset.from_arrays(x, y + 2 * x[:, 0]), max_size=2)
    assert result.models[0] == ("x1",)


def test_the_published_recipe_keeps_the_true_model_only_on_fresh_samples():
    kept = {0.7: [], 1.0: []}
    for run, (data, beta) in enumerate(responses(15, n=200, p=1000)):
        data = data.with_response(data.y, truth=beta)
        for fraction, found in kept.items():
            result = hd.model_confidence_set(
                data, max_size=3, method="cox-battey", fraction=fraction, rng=run
            )
            assert result.descriptive == (fraction == 1)
            found.append(model_set_measures(result)["listed"])
    assert np.mean(kept[0.7]) >= at_least(0.95, 15) > np.mean(kept[1.0])


@pytest.mark.parametrize("method", ["default", "cox-battey"])
def test_an_accepted_product_joins_the_models(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 60))
    y = x[:, 0] + x[:, 1] + x[:, 0] * x[:, 1] + 0.5 * rng.normal(size=200)
    data = hd.Dataset.from_arrays(x, y)
    term = hd.model_confidence_set(data, max_size=3, method=method).terms.index[0]
    assert term in ("x1 × x2", "x2 × x1")
    result = hd.model_confidence_set(data, max_size=3, method=method, terms=[term])
    assert result.models == (("x1", "x2", term),)


def test_an_empty_set_is_a_result():
    result = hd.model_confidence_set(hd.simulate(200, 100, 6, design="independent"), max_size=2)
    assert (result.models, result.roles, len(result.minimal)) == ((), (), 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_size": 10}, "limit of 5,000,000 models"),
        ({"candidates": 60}, "limit of 5,000,000 models"),
        ({"fraction": 0.5}, "no use for fraction"),
        ({"method": "cox-battey"}, "left to assess"),
        ({"terms": ["x1³"]}, "Not among the suggested"),
    ],
)
def test_bad_settings_are_refused(toy, settings, message):
    with pytest.raises(hd.DataError, match=message):
        hd.model_confidence_set(toy(30, 70), **settings)


@pytest.mark.parametrize(("p", "active", "size"), [(200, 2, 3), (200, 5, None), (12, 5, 5)])
def test_a_searched_set_states_its_level_only_for_small_models(p, active, size):
    data = hd.simulate(n=100, p=p, active=active, design="independent", snr=8)
    result = hd.model_confidence_set(data)
    assert result.level_size == size
    assert ("no stated level" in promise(result)) == (size is None)
