"""The engine is judged by the optimality conditions, which certify a solution on their own."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import hdexplore as hd
from hdexplore.data.design import DenseDesign
from hdexplore.solvers import gram, interpolation, lasso
from hdexplore.solvers.lasso import Problems, solve_lasso


def correlated(rng, n, p):
    return rng.normal(size=(n, p)) + rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) * 2


def copies(rng, n, p, gap):
    x = correlated(rng, n, p)[:, rng.integers(p // 3 + 1, size=p)] * rng.choice([-1, 1], p)
    return x + gap * rng.normal(size=(n, p))


def dependent(rng, n, p):
    """Means of pairs, and the indicators of a category with none left out."""
    x = rng.normal(size=(n, p // 4 + 1))
    pairs = x[:, rng.integers(x.shape[1], size=(p // 2, 2))].mean(axis=2)
    return np.hstack([x, pairs, np.eye(4)[np.arange(n) % 4]])


def genotypes(rng, n, p):
    """Mostly rare variants, many of which are equal, or constant within a fold."""
    x = rng.binomial(2, rng.beta(0.3, 3, p), (n, p)).astype(float)
    x[rng.integers(n, size=p), np.arange(p)] += np.ptp(x, axis=0) == 0
    return x


def ties(rng, n, p):
    """Each column marks one sample, so that whole sets of them enter at the same λ."""
    return np.eye(n)[:, rng.integers(n, size=p)]


DESIGNS = {
    "independent": lambda rng, n, p: rng.normal(size=(n, p)),
    "correlated": correlated,
    "walk": lambda rng, n, p: rng.normal(size=(n, p)).cumsum(axis=1),
    "copies": lambda rng, n, p: copies(rng, n, p, 0),
    "near copies": lambda rng, n, p: copies(rng, n, p, 10.0 ** -rng.integers(2, 12)),
    "dependent": dependent,
    "genotypes": genotypes,
    "ties": ties,
    "odd units": lambda rng, n, p: (correlated(rng, n, p) + 1e4) * 10 ** rng.uniform(-30, 30, p),
}
SHAPES = [(12, 1), (12, 40), (25, 6), (40, 300), (60, 55), (150, 30), (130, 400)]


def draw_response(rng, signal, logistic):
    y = signal + rng.choice([0, 0.3, 3]) * rng.normal(size=len(signal))
    if logistic:
        cases = rng.choice([3, len(y) // 2])
        return np.isin(np.arange(len(y)), np.argsort(y)[-cases:]).astype(float)
    y = np.sign(y - y.mean()) if rng.random() < 0.25 else y
    return (y + rng.choice([0, 1e4])) * rng.choice([1, 1, 1e-20, 1e20])


def draw_problems(seed, kind, logistic, shapes=SHAPES):
    """A design, and problems that use a random choice of the engine's options."""
    rng = np.random.default_rng(seed)
    design = DenseDesign(DESIGNS[kind](rng, *shapes[seed % len(shapes)]))
    n, p, x, count = design.n, design.p, design.columns(slice(None)), rng.choice([1, 3])
    y = draw_response(rng, x[rng.integers(p, size=4)].sum(axis=0) + 1e-3 * x[0], logistic)
    largest = max(abs(x @ (y - y.mean())).max() / n, 1e-3 * y.std())
    grid = largest * np.geomspace(1.1, rng.choice([0.3, 1e-2, 1e-4]), rng.choice([2, 5, 40]))
    options = {}
    if rng.random() < 0.5:
        weights = rng.choice([0, 1, 1, 1, 5], (count, n)).astype(float)
        weights[:, [y.argmin(), y.argmax()]] = 1
        options["weights"] = weights / weights.sum(axis=1, keepdims=True)
    if rng.random() < 0.4:
        options["penalties"] = rng.choice([0.2, 1, 1, 3, np.inf], (count, p))
    if rng.random() < 0.4:
        options["excluded"] = [rng.permutation(p)[: rng.integers(p + 1)] for _ in range(count)]
    if rng.random() < 0.4:
        options["likely"] = rng.permutation(p)[: rng.integers(p + 1)]
    # The second covariate is constant whenever the first sample is held out.
    covariates = np.array([rng.normal(size=n), np.arange(n) == 0])[: rng.integers(3)]
    lambdas = grid[-1:] if rng.random() < 0.3 else grid
    return design, Problems(y[None], lambdas[None], covariates, logistic, **options)


def row(array, b, default=None):
    return default if array is None else array[b % len(array)]


def check(design, problems, fits):
    """Check the optimality conditions, and all that is reported with the solutions."""
    x = design.columns(slice(None))
    free = np.vstack([np.ones(design.n), problems.covariates])
    for b in range(len(problems)):
        y = row(problems.targets, b)
        weights = row(problems.weights, b, np.full(design.n, 1 / design.n))
        penalties = row(problems.penalties, b, np.ones(design.p)).copy()
        penalties[row(problems.excluded, b, [])] = np.inf
        allowed = np.isfinite(penalties)
        for level, lam in enumerate(row(problems.lambdas, b)):
            columns, coef = fits.nonzero(b, level)
            assert allowed[columns].all()
            assert len(set(columns)) == np.count_nonzero(coef) == len(coef)
            predictor = fits.unpenalised[b, level] @ free + coef @ x[columns]
            residual = weights * (y - (expit(predictor) if problems.logistic else predictor))
            rounding = 1e-13 * (abs(y).max() + abs(coef).sum())
            slack = 1e-6 * lam + rounding
            assert abs(free @ residual).max() <= slack
            gradient = x @ residual / penalties
            assert abs(gradient).max() <= lam + slack
            assert abs(gradient[columns] - lam * np.sign(coef)).max(initial=0) <= slack
            loss = (y - predictor) ** 2
            if problems.logistic:
                loss = 2 * np.logaddexp(0, (1 - 2 * y) * predictor)
            reported = [fits.train_loss[b, level], fits.test_loss[b, level]]
            expected = [weights @ loss, loss[weights == 0].sum()]
            np.testing.assert_allclose(reported, expected, 1e-6, 1e-9 * y.var())
        np.testing.assert_allclose(fits.predictor[b], predictor, 1e-9, 1e-9 * y.std())


@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize("kind", DESIGNS)
def test_solutions_are_optimal(kind, logistic):
    for seed in range(28):
        design, problems = draw_problems(seed, kind, logistic)
        check(design, problems, solve_lasso(design, problems))


@pytest.mark.parametrize("kind", DESIGNS)
def test_no_penalty_gives_the_least_squares_fit(kind):
    rng = np.random.default_rng(1)
    design, y = DenseDesign(DESIGNS[kind](rng, 80, 24)), rng.normal(size=80)
    problems = Problems(y[None], np.array([[0.1, 0.0]]), np.empty((0, 80)))
    check(design, problems, solve_lasso(design, problems))


@pytest.mark.parametrize("logistic", [False, True])
def test_large_active_sets_are_optimal(logistic):
    rng = np.random.default_rng(2)
    design, y = DenseDesign(genotypes(rng, 400, 1500)), rng.normal(size=400)
    lambdas = np.geomspace(0.1, 1e-3, 30)[None]
    y = 1.0 * (y > 0) if logistic else y
    problems = Problems(y[None], lambdas, np.empty((0, 400)), logistic)
    fits = solve_lasso(design, problems)
    assert fits.sizes.max() > 250
    check(design, problems, fits)


def test_a_flat_valley_near_separation_is_crossed():
    design, problems = draw_problems(1298, "dependent", True, [(12, 1)])
    check(design, problems, solve_lasso(design, problems))


@pytest.mark.parametrize("logistic", [False, True])
def test_products_that_are_only_bounded_certify_as_well(logistic, monkeypatch):
    monkeypatch.setattr(interpolation, "LEAST_CELLS", 0)
    subsets, subset = [], DenseDesign.subset
    monkeypatch.setattr(DenseDesign, "subset", lambda *both: subsets.append(1) or subset(*both))
    for seed, kind in enumerate([*DESIGNS] * 3):
        design, problems = draw_problems(seed, kind, logistic, [(40, 300), (130, 400)])
        check(design, problems, solve_lasso(design, problems))
    assert len(subsets) > 10


def test_a_column_that_is_large_only_between_the_ends_gets_its_own_product():
    design = DenseDesign(np.random.default_rng(8).normal(size=(400, 50)))
    x = design.columns(slice(None)) / 20
    directions = np.array([x[0], x[0] + 0.1 * x[1], x[0]], np.float32)
    factors = np.where(np.arange(50) == 1, 3, 0.1).astype(np.float32)[None]
    found = interpolation.interpolated_products(
        design, directions, [slice(0, 3)], np.full(3, 5.0), factors
    )
    true = design.products(directions)
    np.testing.assert_allclose(found[:, 1], true[:, 1], atol=1e-4)
    assert abs(found - true).max() > 0.05


def nodewise_problems(count):
    design = DenseDesign(correlated(np.random.default_rng(3), 50, count))
    own = np.arange(count)
    lambdas = np.linspace(0.1, 0.3, count)[:, None] * [2, 1]
    return design, Problems(
        design.columns(own), lambdas, np.empty((0, 50)), excluded=[*own[:, None]]
    )


def test_each_problem_has_its_own_target_and_penalty():
    design, problems = nodewise_problems(300)
    check(design, problems, solve_lasso(design, problems))


def test_threads_change_no_bit():
    design, problems = nodewise_problems(300)
    with hd.threads(1):
        one = solve_lasso(design, problems)
    with hd.threads(2):
        two = solve_lasso(design, problems)
    np.testing.assert_equal(vars(one), vars(two))


def test_enough_ends_the_paths_early_and_changes_nothing_before():
    rng = np.random.default_rng(4)
    design, y = DenseDesign(correlated(rng, 60, 200)), rng.normal(size=(1, 60))
    weights = (np.arange(60) % 3 != np.arange(3)[:, None]) / 40
    problems = Problems(y, np.geomspace(0.5, 0.005, 80)[None], np.empty((0, 60)), weights=weights)
    whole = solve_lasso(design, problems)
    part = solve_lasso(design, problems, enough=lambda losses: losses.shape[1] >= 10)
    levels = part.sizes.shape[1]
    assert 10 <= levels < 40
    np.testing.assert_array_equal(part.test_loss, whole.test_loss[:, :levels])


@pytest.mark.parametrize("kind", DESIGNS)
def test_tall_problems_are_optimal_from_their_products(kind, monkeypatch):
    monkeypatch.setattr(gram, "_SOLVED_CELL", 1e12)
    made, make = [], gram.Gram.of
    monkeypatch.setattr(gram.Gram, "of", lambda *parts: made.append(1) or make(*parts))
    for seed in range(24):
        design, problems = draw_problems(seed, kind, False, [(25, 6), (60, 50), (200, 140)])
        if seed % 2:
            # Some samples are in no fold.
            training = np.arange(design.n) % 4 != np.arange(3)[:, None]
            problems = replace(problems, weights=training / training.sum(axis=1, keepdims=True))
            problems = replace(problems, excluded=(problems.excluded or [[0]])[:1] * 3)
        check(design, problems, solve_lasso(design, problems))
    assert len(made) >= 16


def test_a_path_may_turn_to_products_half_way(monkeypatch):
    rng = np.random.default_rng(5)
    design = DenseDesign(correlated(rng, 500, 400))
    y = design.columns(slice(3)).sum(axis=0) + rng.normal(size=500)
    problems = Problems(y[None], np.geomspace(2, 1e-4, 30)[None], rng.normal(size=(1, 500)))
    answers = []
    monkeypatch.setattr(lasso, "pays", lambda *_: answers.append(len(answers) == 4) or answers[-1])
    check(design, problems, solve_lasso(design, problems))
    assert answers[-1]


def test_batches_share_the_products_of_a_tall_design():
    design = DenseDesign(correlated(np.random.default_rng(6), 400, 150))
    own = np.arange(150)
    problems = Problems(
        design.columns(own), np.array([[0.05]]), np.empty((0, 400)), excluded=[*own[:, None]]
    )
    with hd.threads(1):
        one = solve_lasso(design, problems)
    with hd.threads(2):
        np.testing.assert_equal(vars(one), vars(solve_lasso(design, problems)))
    check(design, problems, one)


@pytest.mark.parametrize("p", [100, 400])
def test_a_path_ends_only_after_it_has_passed_the_most(p):
    rng = np.random.default_rng(7)
    design, y = DenseDesign(rng.normal(size=(80, p))), rng.normal(size=(3, 80)) * [[1], [2], [0.05]]
    problems = Problems(y, np.geomspace(1, 0.01, 80)[None], np.empty((0, 80)))
    whole, part = solve_lasso(design, problems), solve_lasso(design, replace(problems, most=20))
    kept = np.maximum.accumulate(whole.sizes, axis=1) <= 20
    kept[:, 1:] = kept[:, :-1].copy()
    np.testing.assert_array_equal(part.sizes[kept], whole.sizes[kept])
    assert kept[2].all()
    assert not part.sizes[:2, -10:].any()
