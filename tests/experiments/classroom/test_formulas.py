"""The formulas of the lessons, against known digits and against other ways to the same number."""

from itertools import combinations

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.linear_model import LogisticRegression

import hdexplore as hd
from hdexplore.experiments.classroom import (
    causal,
    clusters,
    descent,
    factorial,
    fieller,
    hodges,
    logistic_bias,
    logistic_theory,
    marginal,
    misspecification,
    naive_bootstrap,
    neyman_scott,
    orthogonality,
    overfitting,
    shrinkage,
    supersaturated,
)
from hdexplore.experiments.classroom.normal import soft_threshold
from hdexplore.experiments.classroom.regression import lasso, least_squares
from hdexplore.methods.groups.shares import Rule
from hdexplore.solvers.tree import Tree


def digits(value, places=6):
    return pytest.approx(value, abs=0.5 * 10**-places)


def test_hodges():
    assert hodges.risk(0, 100) == digits(0.018566)
    assert hodges.risk(0.25, 100) == digits(5.129224)
    assert hodges.risk(0.08, 10_000) == digits(62.6747, 4)


def test_the_bootstrap_of_the_lasso():
    assert naive_bootstrap.coverage(0, 1) == digits(0.999925)
    assert naive_bootstrap.coverage(np.array([2, 5]), 1) == digits(0.483995)


@pytest.mark.parametrize("observed", [-3.5, 0.4, 1.6, 5.0])
def test_the_percentile_interval_is_what_resampling_gives(observed):
    resamples = np.random.default_rng(0).normal(soft_threshold(observed, 1), 1, 200_000)
    ends = np.quantile(soft_threshold(resamples, 1), [0.025, 0.975])
    assert naive_bootstrap.interval(observed, 1) == pytest.approx(ends, abs=0.025)


def test_neyman_and_scott():
    assert neyman_scott.likelihood_mean(2) == 0.5
    mean, _ = integrate.quad(lambda v: 1 - neyman_scott.cdf(v, 7, 3, 3), 0, np.inf)
    assert mean == digits(neyman_scott.likelihood_mean(3))


def test_fieller():
    assert fieller.confidence_set(4, 2) == ("inside", digits(0.009985), digits(1.305963))
    assert fieller.confidence_set(1, 3) == ("outside", digits(-2.767567), digits(0.655975))
    assert fieller.confidence_set(1, 1)[0] == "everything"
    assert fieller.least_p_value(1, 1) == digits(0.157299)
    assert fieller.p_value(-1, 1, 1) == digits(0.157299)
    assert fieller.p_value(np.array(fieller.confidence_set(1, 3)[1:]), 1, 3) == digits(0.05, 10)


def test_logistic_bias():
    assert logistic_theory.limit(0.1, 5)[:3] == digits((1.1678, 3.3466, 0.9605), 4)
    assert logistic_theory.limit(0.1, 5).factor == digits(1.166, 3)
    assert logistic_theory.limit(0.2, 5)[:3] == digits((1.4994, 4.7436, 3.0269), 4)
    assert logistic_theory.boundary(0) == digits(0.5, 4)  # Cover (1965), for pure noise.
    assert logistic_theory.limit(0.4, 5) is None


def signed_rows(n, p, seed):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, p))
    return x * np.sign(2 * x[:, -1] + rng.logistic(size=n))[:, None]


def test_separation_is_reported_exactly_when_a_linear_programme_finds_it():
    verdicts = []
    for seed in range(30):
        signed = signed_rows(60, 20, seed)
        split = optimize.linprog(np.zeros(20), -signed, -np.ones(60), bounds=(None, None))
        verdicts.append(split.success)
        assert (logistic_bias.fit(signed) is None) == split.success
    assert 5 < sum(verdicts) < 25
    assert logistic_bias.run(0.4, 5).case == "separated"


def test_logistic_fits_and_likelihood_ratios_match_scikit_learn():
    def fit(signed):
        both, y = np.vstack([signed, -signed]), np.repeat([1, 0], len(signed))
        model = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10, max_iter=1000)
        coef = model.fit(both, y).coef_[0]
        return coef, 2 * np.logaddexp(0, -signed @ coef).sum()

    signed = signed_rows(300, 60, 0)
    coef, inverse = logistic_bias.fit(signed)
    expected, deviance = fit(signed)
    assert coef == pytest.approx(expected, abs=1e-3)
    ratios = [fit(np.delete(signed, j, axis=1))[1] - deviance for j in range(6)]
    assert logistic_bias.likelihood_ratios(signed, coef, inverse, 6) == digits(ratios, 2)


def test_the_supersaturated_design():
    x = supersaturated.design()
    assert (x.shape, np.linalg.matrix_rank(x)) == ((6, 10), 5)
    assert set(np.abs((x.T @ x)[np.triu_indices(10, 1)])) == {2}
    for size, dependent in ((3, 0), (4, 15)):
        ranks = [np.linalg.matrix_rank(x[:, part]) for part in combinations(range(10), size)]
        assert sum(rank < size for rank in ranks) == dependent
    mean = x[:, 2] - 2 * x[:, 5]
    assert supersaturated.alias(x[:, :2], mean) == digits(np.linalg.lstsq(x[:, :2], mean)[0])
    assert supersaturated.run("B", 1, 0.5).case == "tie"
    assert supersaturated.run("B", 0.5, 0.5).case == ""


def test_factorial_contrasts():
    assert factorial.contrast_variance(6, 1) == 0.0625
    assert factorial.run(6, 1).checks["cell"].exact == 1


def test_clusters():
    assert clusters.design_effect(10, 0.2) == digits(2.8)
    assert clusters.naive_coverage(10, 0.2) == digits(0.758523)


def test_a_cubic_with_random_design():
    assert misspecification.projection(1) == (3, 43, 7)
    assert misspecification.projection(1).classical_coverage == digits(0.570935)
    slope, variance, classical = misspecification.projection(0.25)

    def misfit(x):
        return (0.75 * x + 0.25 * x**3 - slope * x) ** 2 + 1

    assert stats.norm.expect(misfit) == digits(classical)
    assert stats.norm.expect(lambda x: x**2 * misfit(x)) == digits(variance)


def test_a_cubic_with_fixed_design():
    x = misspecification.fixed_design().columns(slice(None))
    assert x[0, 0] == digits(1.852748)
    linear, cubic = (misspecification.run(bend, 20).parts for bend in (0, 1))
    assert linear["target"] == digits([1, -0.5] + [0] * 28, 9)
    assert (linear["needed"], cubic["needed"]) == (2, 19)
    assert np.abs(cubic["target"]).sum() == digits(7.831727)
    assert cubic["lasso"] == digits(cubic["target"], 2)


def test_marginal_slopes():
    assert marginal.marginal_slopes(0.8, np.array([1, 0])) == digits([1, 0.8])
    assert marginal.marginal_slopes(0.8, np.array([1, -0.8])) == digits([0.36, 0])


@pytest.mark.parametrize(
    ("world", "slopes", "truth"),
    [("Chain", [0, 1], [0, 1]), ("Hidden cause", [0.5], [0]), ("Caused by y", [0.5, 0.5], [1, 0])],
)
def test_causes(world, slopes, truth):
    assert causal.MODELS[world].slopes(1) == digits(slopes)
    assert causal.run(world, 1, 20).parts["truth"].tolist() == truth


@pytest.mark.parametrize("p", [3, 12])
def test_least_squares_is_the_shortest_best_fit(p):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 6, p)), rng.standard_normal((2, 6))
    assert least_squares(x, y)[1] == digits(np.linalg.pinv(x[1]) @ y[1])


def test_the_error_of_least_squares_is_infinite_next_to_n():
    errors = overfitting.new_error(20, np.array([18, 19, 20, 21, 22]), 0)
    assert errors.tolist() == [19, np.inf, np.inf, np.inf, 21]


def test_the_moments_of_soft_thresholding():
    def expect(function):
        return stats.norm.expect(lambda z: function(soft_threshold(z, 1.5)), loc=2)

    assert shrinkage.mean(2, 1.5) == digits(expect(lambda b: b))
    assert shrinkage.risk(2, 1.5) == digits(expect(lambda b: (b - 2) ** 2))


def test_many_lassos_at_once_match_the_path():
    data = hd.simulate(n=40, p=60, rng=1)
    coef = lasso(data.design, np.array([-data.y, data.y]), 0.2)
    path = hd.lasso_path(data, lambdas=[0.2]).at(0.2).reindex(data.names, fill_value=0)
    assert coef[1] == digits(path.to_numpy() * data.design.scale, 5)
    assert coef[0] == digits(-coef[1], 5)


def test_the_lessons_descent_is_the_librarys_rule_by_size():
    p, sizes = descent.P, descent.SIZES[::-1]
    parent = np.append(p + np.arange(2 * p - 2) // 2, -1)
    rule = Rule(Tree.from_parents(parent, np.zeros(2 * p - 1), np.arange(p)), "size", False)
    scores = np.random.default_rng(0).standard_normal((20, p)) + 2.5 * (np.arange(p) < 6)
    rejected = np.hstack(descent.descend(scores, adjusted=True)[::-1])
    for study, expected in zip(scores, rejected, strict=True):
        raw = np.concatenate([stats.chi2.sf((study**2).reshape(-1, k).sum(1), k) for k in sizes])
        assert (rule.descend(raw.__getitem__, 0.05) <= 0.05).tolist() == expected.tolist()


def test_the_chance_of_reaching_a_group():
    assert descent.reach(0, 1, adjusted=True)[0] == digits(0.05)
    # The two upper levels, by integrating over the statistic of the first half.
    top, half = stats.chi2.isf(0.05, 32), stats.chi2.isf(0.025, 16)
    both = stats.ncx2(16, 18).expect(lambda s: stats.chi2.sf(top - s, 16), lb=half)
    assert descent.reach(1.5, 8, adjusted=True)[1] == digits(both, 4)


@pytest.mark.parametrize("nuisance", [None, "Mean", "Rate"])
def test_the_shape_maximises_its_adjusted_likelihood(nuisance):
    rng = np.random.default_rng(0)
    y = rng.gamma(2, rng.uniform(1, 5, 30), (3, 30))
    means = y.mean(axis=0)

    def likelihoods(shape, value):
        scale = 1 / value if nuisance == "Rate" else value / shape
        return stats.gamma.logpdf(y, shape, scale=scale).sum(axis=0)

    def adjusted(shape):
        best = shape / means if nuisance == "Rate" else means
        low, top, high = (likelihoods(shape, best * step) for step in (0.999, 1, 1.001))
        information = (2 * top - low - high) / (0.001 * best) ** 2
        return top.sum() - (np.log(information).sum() / 2 if nuisance else 0)

    found = optimize.minimize_scalar(lambda s: -adjusted(s), bounds=(0.5, 20), method="bounded").x
    statistic = np.mean(np.log(means) - np.log(y).mean(axis=0))
    power = orthogonality.POWERS.get(nuisance, 0)
    assert orthogonality.estimate(statistic, 3, power) == digits(found, 3)
