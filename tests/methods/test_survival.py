"""The Cox model: its likelihood, the Lasso, the intervals and the tests."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import gammainc, gammaincc, ndtr, ndtri

import hdexplore as hd
from hdexplore.data.simulation import survival_times
from hdexplore.methods.model import Model
from hdexplore.methods.survival import Cox
from tests.methods.scenarios import at_least, at_most, covers, responses


@pytest.fixture(scope="module")
def timed(toy):
    """Many tied times, of which every fourth is censored."""

    def make(n, p, **settings):
        data = toy(n, p)
        time, status = np.ceil(4 * np.exp(-data.y / 2)), np.arange(1, n + 1) % 4 > 0
        return hd.Dataset.from_arrays(data.values, time, status=status, **settings)

    return make


def log_likelihood(time, status, predictor, efron):
    """Straight from the definition."""
    total, hazards = predictor @ status, np.exp(predictor)
    for moment in np.unique(time[status == 1]):
        tied = (time == moment) & (status == 1)
        gone = np.arange(tied.sum()) / tied.sum() * efron
        total -= np.log(hazards[time >= moment].sum() - gone * hazards[tied].sum()).sum()
    return total


def sample(seed, n, p):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) * (seed % 3)
    time, status = survival_times(x[:, 0] - x[:, 1], 0.2 * (seed % 4), rng)
    return x, np.ceil(3 * time / time.std()) if seed % 2 else time, status


@pytest.mark.parametrize(
    ("efron", "known"),
    [(False, (-5.662960, 0.782138, 1.167466)), (True, (-5.480639, 0.845528, 1.163419))],
)
def test_known_values_with_ties(efron, known):
    time, status = np.array([1.0, 1, 2, 2, 3, 4]), np.array([1.0, 1, 1, 0, 1, 1])
    rows, cox = np.array([np.ones(6), [1, 1, 0, 1, 1, 0]]), Cox(time, status, efron)
    coef, near = cox.fit(rows, 0)
    saturated = -np.log(2 if efron else 4)
    found = saturated - 6 * cox.null_loss / 2, coef[1], near.information(rows[1]) ** -0.5
    assert found == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize("efron", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_slope_and_curvature_are_those_of_the_definition(seed, efron):
    x, time, status = sample(seed, 30, 3)
    cox, (predictor, u, v), h = Cox(time, status, efron), x.T - x.mean(axis=0)[:, None], 1e-4

    def value(move):
        return log_likelihood(time, status, predictor + h * move, efron)

    near = cox.at(predictor)
    assert near.residual @ u == pytest.approx((value(u) - value(-u)) / (2 * h), abs=1e-5)
    mixed = (value(u - v) + value(v - u) - value(u + v) - value(-u - v)) / (4 * h**2)
    roots = near.root(np.array([u + 5, v]))
    assert (near.weigh(u) @ v, roots[0] @ roots[1]) == pytest.approx((mixed, mixed), abs=1e-4)
    assert_allclose(roots.sum(axis=1), 0, atol=1e-10)
    drop = cox.at(predictor + h * u).deviance - near.deviance
    assert drop == pytest.approx(2 * (value(0 * u) - value(u)))


@pytest.mark.parametrize("seed", range(12))
def test_paths_and_folds_are_optimal(seed):
    x, time, status = sample(seed, *[(60, 200), (40, 25), (150, 30)][seed // 4])
    x[:, 5] = x[:, 0]
    ties = "breslow" if seed % 4 == 3 else "efron"
    model = Model.of(
        hd.Dataset.from_arrays(x[:, 1:], time, x[:, :1] ** 2, status=status, ties=ties)
    )
    lambdas, training = model.default_lambdas(30), np.arange(model.n) % 5 != np.c_[[5, 0]]
    fits = model.solve(lambdas, weights=training / training.sum(axis=1, keepdims=True))
    assert (fits.sizes[0, 0], fits.sizes[0, 1] > 0) == (0, True)
    for b, rows in enumerate(map(np.flatnonzero, training)):
        for level, lam in enumerate(lambdas):
            columns, coef = fits.nonzero(b, level)
            predictor = coef @ model.design.columns(columns)
            predictor += fits.unpenalised[b, level] @ model.unpenalised
            near = model.survival.on(rows).at(predictor[rows])
            pull = model.design.columns(slice(None))[:, rows] @ near.residual / len(rows) / lam
            assert abs(pull).max() < 1 + 1e-5
            assert_allclose(pull[columns], np.sign(coef), atol=1e-5)
            assert abs(model.unpenalised[:, rows] @ near.residual).max() < 1e-5 * lam * len(rows)
            added = model.survival.at(predictor).deviance - near.deviance
            assert fits.test_loss[b, level] == pytest.approx(added, abs=1e-7)


def test_the_path_and_its_cross_validation_are_those_of_glmnet(timed):
    """The numbers are from glmnet 4.1-6, which uses Breslow's rule, with thresh = 1e-16."""
    data, lambdas = timed(40, 60, ties="breslow"), [0.3, 0.2, 0.1]
    assert hd.lasso_path(data).lambdas[0] == pytest.approx(0.3692739, rel=1e-5)
    path = hd.lasso_path(data, lambdas)
    known = {
        1: 0.838663, 9: 0.426792, 12: -0.571376, 27: 0.161674, 29: -0.133725, 39: -0.201198,
        41: -0.063458, 47: -0.129714, 49: -0.060430, 52: 0.064120, 59: -0.170727,
    }  # fmt: skip
    assert path.at(0.1).to_dict() == pytest.approx({f"x{j}": b for j, b in known.items()}, abs=1e-5)
    assert_allclose(path.explained, [0.0486496, 0.1558237, 0.4109540], atol=1e-6)
    curve = hd.cross_validate(data, np.arange(40) % 5, lambdas)
    assert_allclose(curve.mean * 40 / 30, [3.316340, 3.109847, 3.296494], rtol=1e-5)
    predictor = path.intercept[:, None] + path.coef.to_numpy() @ data.values.T
    assert_allclose(np.log(path.fitted()), predictor, atol=1e-9)
    relaxed = hd.cross_validate_estimator(data, "relaxed", np.arange(40) % 5, lambdas, relax=1)
    assert_allclose(relaxed.mean, curve.mean, rtol=1e-5)


@pytest.mark.parametrize(
    ("ties", "known"),
    [("efron", (1.169205, 0.287809, 4.346151)), ("breslow", (1.030900, 0.279834, 3.902201))],
)
def test_without_penalties_the_classic_recipe_is_coxph(timed, ties, known):
    """The estimate, its error and the score test, from R's survival 3.5-3."""
    whole = timed(40, 4)
    x, settings = whole.values, {"status": whole.status, "ties": ties}
    data = hd.Dataset.from_arrays(x[:, :3], whole.y, x[:, 3:], **settings)
    row = hd.desparsified_lasso(data, method="classic", lam=0.0, lam_nodewise=0.0).table.iloc[0]
    found = row["estimate"], row["std_error"], -ndtri(row["p_value"] / 2)
    assert found == pytest.approx(known, abs=1e-5)


def test_the_marginal_scan_and_the_survival_curve_are_those_of_r(timed):
    data = timed(40, 4)
    row = hd.marginal_scan(data).table.iloc[0]
    found = row["estimate"], row["std_error"], row["p_value"]
    assert found == pytest.approx((0.9657238, 0.2499124, 8.530010e-05), rel=1e-5)
    shares = Cox(data.y, data.status).curve()[1]
    assert_allclose(shares[:4], [0.875, 0.8235294, 0.6313725, 0.4735294], atol=1e-7)


def test_without_ties_only_the_order_of_the_times_counts():
    x, time, status = sample(2, 80, 100)
    first = hd.desparsified_lasso(hd.Dataset.from_arrays(x, time, status=status))
    other = hd.Dataset.from_arrays(x, np.log1p(time) * 365, status=status, ties="breslow")
    columns = ["estimate", "ci_low", "ci_high", "p_value"]
    assert_allclose(hd.desparsified_lasso(other).table[columns], first.table[columns], rtol=1e-9)


@pytest.mark.parametrize("carriers", [1, 2, 5])
def test_the_tail_of_a_rare_variant_is_that_of_its_exposure(carriers):
    n = 5000
    z = np.isin(np.arange(n), 20 * np.arange(1, carriers + 1))[None].astype(float)
    near = Cox(np.arange(n, dtype=float), np.ones(n)).at(np.zeros(n))
    normal = 2 * ndtr(-z @ near.residual / np.sqrt(near.information(z)))
    exact = 2 * gammainc(carriers, z @ near.weights)
    assert normal < 1e-10 * exact
    assert near.score_p(z, np.ones(1), normal) == pytest.approx(exact, rel=0.25)


@pytest.mark.parametrize("events", [0, 1, 3])
def test_the_tail_of_carriers_who_outlive_the_rest_is_poissons(events):
    n, carriers = 5000, 4000 + np.arange(10)
    status = np.isin(np.arange(n), carriers[events:], invert=True).astype(float)
    z = np.isin(np.arange(n), carriers)[None].astype(float)
    near = Cox(np.arange(n, dtype=float), status).at(np.zeros(n))
    exact = 2 * gammaincc(events + 1, z @ near.weights)
    assert near.score_p(z, np.ones(1), np.zeros(1)) == pytest.approx(exact, rel=0.2)


def censored(runs, **settings):
    for run, (data, beta) in enumerate(responses(runs, **settings)):
        time, status = survival_times(data.values @ beta, 0.3, np.random.default_rng(run))
        yield data.with_response(time, status=status), beta


def test_classic_coverage():
    settings = {"lam": 0.35 * np.sqrt(2 * np.log(200) / 400), "lam_nodewise": 0.08}
    covered = []
    for data, beta in censored(20, n=400, effect=0.7):
        covered.append(covers(hd.desparsified_lasso(data, method="classic", **settings), beta))
    assert 0.93 <= np.mean(covered, axis=0)[beta == 0].mean() < 0.985
    assert np.mean(covered, axis=0)[beta != 0].mean() >= at_least(0.85, 60)


def test_default_error_rates_and_power():
    false, found, covered = [], [], []
    for data, beta in censored(20, n=150, effect=0.8):
        fit, test = hd.desparsified_lasso(data), hd.hierarchical_test(data)
        active, hits = (
            {data.names[j] for j in np.flatnonzero(beta)},
            fit.table["p_adjusted"] <= 0.05,
        )
        false.append(
            [any(map(active.isdisjoint, test.findings["variables"])), hits[beta == 0].any()]
        )
        found.append([len(test.findings) / 3, hits[beta != 0].mean()])
        covered.append(covers(fit, beta))
    assert np.mean(false, axis=0).max() <= at_most(0.05, 20)
    assert np.mean(found, axis=0).min() > 0.8
    assert np.mean(covered, axis=0)[beta != 0].mean() >= at_least(0.95, 60)
    assert 0.94 <= np.mean(covered, axis=0)[beta == 0].mean() < 0.99


def test_a_variable_that_only_shortens_follow_up_is_no_finding():
    rng = np.random.default_rng(0)
    x, time = rng.normal(size=(300, 50)), rng.exponential(size=300)
    end = rng.exponential(size=300) * np.exp(-2 * x[:, 0])
    seen = np.minimum(time, end)
    assert len(hd.hierarchical_test(hd.Dataset.from_arrays(x, seen)).findings) > 0
    assert hd.hierarchical_test(hd.Dataset.from_arrays(x, seen, status=time < end)).findings.empty


@pytest.fixture(scope="module")
def clear():
    return hd.simulate(150, 60, ["x7"], design="independent", snr=1, family="cox")


def test_the_other_methods_find_the_effect(clear):
    assert hd.stability_selection(clear).selected == ("x7",)
    assert hd.hierarchical_test(clear, method="max").findings["variables"].tolist() == [("x7",)]
    assert hd.group_test(clear, ["x7", "x8"], statistic="sum").p_value < 0.01
    assert list(hd.lasso_path(clear).at(hd.theory_lambda(clear)).index) == ["x7"]
    assert list(hd.compare_methods(clear).fits) == ["default", "classic"]
    assert hd.gaussian_network(clear, clear.names[:5]).edges.empty
    rows = hd.study(n=60, p=20, active=1, family="cox", censored=0.5, repeats=2).repeats
    assert rows["any_power"].min() == 1


def test_results_are_the_same_on_any_threads_and_after_pickling(clear):
    with hd.threads(1):
        first = hd.hierarchical_test(replace(clear))
    second = pickle.loads(pickle.dumps(hd.hierarchical_test(replace(clear)))).at(0.05)
    np.testing.assert_array_equal(first.p_adjusted, second.p_adjusted)


@pytest.mark.parametrize(
    "method",
    [
        hd.scaled_lasso,
        hd.post_selection,
        hd.model_confidence_set,
        hd.residual_tests,
        hd.design_diagnostics,
        lambda data: hd.estimator_path(data, "ridge"),
        lambda data: hd.cross_validate_estimator(data, "ridge"),
    ],
)
def test_methods_that_cannot_allow_for_censoring_say_so(clear, method):
    with pytest.raises(hd.DataError, match=r"survival time|censored times"):
        method(clear)


@pytest.mark.parametrize(("n", "p"), [(12, 2), (15, 7), (60, 21), (60, 54), (120, 108)])
def test_the_default_path_ends_before_the_hazards_overflow(n, p):
    data = hd.simulate(n, p, 2, design="independent", snr=50, family="cox")
    assert hd.lasso_path(data).explained[-1] > 0.6
    assert np.isfinite(hd.cross_validate(data).mean).all()


def test_with_no_penalty_too_many_variables_are_refused():
    with pytest.raises(hd.DataError, match=r"larger λ|λ above 0"):
        hd.lasso_path(hd.simulate(30, 25, family="cox"), [0])
