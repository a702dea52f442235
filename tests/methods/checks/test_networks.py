import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from benchmarks import graphs
from hdexplore.methods.model import Model
from hdexplore.methods.networks.classic import debiased_precision
from tests.methods.scenarios import at_most


def dataset(x, **settings):
    return hd.Dataset.from_arrays(x, np.sin(np.arange(len(x))), **{"groups": False} | settings)


def rates(function, make, runs, **settings):
    """The share of runs with a false edge, and of true edges found."""
    found = []
    for seed in range(runs):
        rng = np.random.default_rng([7, seed])
        graph = make(rng)
        network = function(graph.dataset(rng), **settings)
        drawn, true = (network.pairs["p_adjusted"] <= 0.05).to_numpy(), graph.truth(network)
        found.append((drawn[~true].any(), drawn[true].mean()))
    return np.mean(found, axis=0)


def test_the_classic_precision_has_its_known_values(toy):
    data = toy(40, 6)
    precision, error = debiased_precision(Model.of(data), 0.1)
    assert [precision[0, 1], error[0, 1]] == pytest.approx([-0.116953, 0.158686], abs=1e-6)
    assert precision == pytest.approx(precision.T)
    network = hd.gaussian_network(data, method="classic", lam_nodewise=0.1)
    assert network.tests["p_value"][0] == pytest.approx(0.461119, abs=1e-6)
    inverse = np.linalg.inv(np.corrcoef(data.values.T))
    assert debiased_precision(Model.of(data), 0.0)[0] == pytest.approx(inverse, abs=1e-6)


@pytest.mark.parametrize("settings", [{}, {"method": "classic", "lam_nodewise": 0}])
def test_with_few_nodes_the_partial_correlations_are_the_plain_ones(settings):
    x = hd.simulate(100, 7, correlation=0.6).values
    inverse = np.linalg.inv(np.corrcoef(x.T))[:6, :6]
    plain = -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    tests = hd.gaussian_network(dataset(x[:, :6], covariates=x[:, 6]), **settings).tests
    assert list(tests["partial_correlation"]) == pytest.approx(plain[np.triu_indices(6, 1)], 1e-4)


def test_with_five_samples_a_node_every_other_node_is_a_control():
    x = hd.simulate(250, 45, correlation=0.6).values
    inverse = np.linalg.inv(np.cov(x.T))
    plain = -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    tests = hd.gaussian_network(dataset(x)).tests
    assert abs(tests["partial_correlation"] - plain[np.triu_indices(45, 1)]).max() < 1e-6


def test_two_spins_have_a_quarter_of_the_log_odds_ratio():
    data = dataset(np.repeat([[0, 0], [0, 5], [1, 0], [1, 5]], [30, 10, 10, 30], axis=0))
    pair = hd.ising_network(data, method="classic", lam=0, lam_nodewise=0).pairs.iloc[0]
    assert [pair["coupling"], pair["std_error"]] == pytest.approx([0.549306, 0.129099], abs=1e-6)
    assert hd.ising_network(data).edges["coupling"][0] == pytest.approx(0.549306, abs=0.005)


@pytest.mark.parametrize(
    ("function", "make", "power"),
    [
        (hd.gaussian_network, graphs.tridiagonal, 0.9),
        (partial(hd.gaussian_network, method="classic"), graphs.tridiagonal, 0.9),
        (hd.gaussian_network, partial(graphs.haplotypes, n=400, p=20), 0.5),
        (
            hd.gaussian_network,
            partial(graphs.with_gaps, make=partial(graphs.chain, n=300, p=12)),
            0.7,
        ),
        (
            hd.gaussian_network,
            partial(graphs.in_families, make=partial(graphs.chain, n=240, p=12)),
            0.7,
        ),
        (hd.ising_network, partial(graphs.spin_chain, p=8), 0.9),
    ],
    ids=["tridiagonal", "classic", "genotypes", "gaps", "families", "spins"],
)
def test_true_edges_are_found_and_false_ones_are_rare(function, make, power):
    false, found = rates(function, make, 15)
    assert false <= at_most(0.05, 15)
    assert found >= power


@pytest.mark.parametrize(
    ("function", "make"),
    [
        (hd.gaussian_network, partial(graphs.weak_causes, n=300, causes=40, p=44)),
        (hd.gaussian_network, partial(graphs.weak_causes, n=200, causes=40, p=60)),
        (hd.gaussian_network, partial(graphs.with_gaps, make=partial(graphs.weak_causes, n=400))),
        (hd.ising_network, partial(graphs.weak_spins, n=500, causes=50, p=52)),
    ],
    ids=["tall", "crowded", "gaps", "spins"],
)
def test_many_weak_common_causes_make_no_edge(function, make):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        pair = function(make(rng).dataset(rng)).tests.iloc[0]
        assert pair["correlation"] > 0.25
        assert pair["p_value"] > 0.001


def test_a_dependence_that_rests_on_one_sample_makes_no_edge():
    # In each of two independent sets, one variable is the sum of the rest but for the first sample.
    rng, sample = np.random.default_rng(0), np.eye(200)
    sets = []
    for odd in (sample[1:7], sample[7:13]):
        plain = rng.binomial(2, 0.4, (6, 200))
        sets += [*plain, *(plain + odd), rng.binomial(2, 0.4, 200)]
        sets.append(sets[-1] + odd.sum(axis=0) + sample[0])
    edges = hd.gaussian_network(dataset(np.array(sets).T)).edges
    side = edges[["source", "target"]].map(lambda name: int(name[1:]) > 14)
    assert (side["source"] == side["target"]).all()


def test_samples_of_uneven_scale_mislead_the_classic_method_only():
    rng = np.random.default_rng(0)
    cases = list(map(dataset, rng.normal(size=(15, 100, 30)) * rng.lognormal(0, 0.6, (15, 100, 1))))
    default, classic = (
        np.mean([len(hd.gaussian_network(data, method=method).edges) > 0 for data in cases])
        for method in ("default", "classic")
    )
    assert default <= at_most(0.05, 15) < classic


def test_relatedness_makes_edges_unless_it_is_allowed_for():
    rng, family = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    data = dataset(rng.normal(size=(60, 40))[family] + 0.5 * rng.normal(size=(300, 40)))
    assert len(hd.gaussian_network(data).edges) > 3
    assert hd.gaussian_network(replace(data, mixed=True)).edges.empty


def test_the_edges_are_the_significant_pairs_on_any_number_of_threads():
    data = hd.simulate(100, 60, correlation=0.8)
    network = hd.gaussian_network(data)
    assert list(network.edges) == ["source", "target", "partial_correlation", "p_adjusted"]
    assert 0 < len(network.at(0.001).edges) < len(network.edges)
    assert len(network.edges) < len(network.at(0.05, "benjamini-yekutieli").edges)
    with hd.threads(1):
        assert pickle.loads(pickle.dumps(hd.gaussian_network(data))).pairs.equals(network.pairs)


def test_partners_that_were_picked_for_their_correlation_make_no_edges():
    data = hd.simulate(60, 1000, 3, design="independent", snr=30, rng=1)
    network = hd.gaussian_network(data, hd.hierarchical_test(data))
    assert set(data.truth.index[data.truth != 0]) < set(network.nodes)
    assert network.family > 900 * len(network.nodes)
    assert network.edges.empty


def test_copies_and_categories_and_rare_values():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(1.0 * (rng.random((90, 2)) < 0.5), columns=["a", "b"])
    x = x.assign(copy=1 - x["a"], rare=np.arange(90) < 5, kind=np.resize(["u", "v", "w"], 90))
    network = hd.ising_network(dataset(x))
    assert network.nodes == ("a", "b", "kind=v", "kind=w")
    assert len(network.pairs) == 5
    assert all(words in " ".join(network.notes) for words in ("a = copy", "under 10", "category"))
    with pytest.raises(hd.DataError, match="identical: a = copy"):
        hd.gaussian_network(dataset(x), method="classic")


@pytest.mark.parametrize(
    ("function", "settings", "message"),
    [
        (hd.gaussian_network, {}, "limit of 500 nodes"),
        (hd.ising_network, {}, "limit of 100 nodes"),
        (hd.ising_network, {"variables": ["x1", "x2"]}, "two values"),
        (hd.gaussian_network, {"variables": ["x1", "x1"]}, "at least two"),
        (hd.gaussian_network, {"lam_nodewise": 0.1}, "lam_nodewise"),
        (hd.gaussian_network, {"adjustment": "none"}, "must be one of"),
    ],
)
def test_what_cannot_be_done_is_refused(function, settings, message):
    with pytest.raises(hd.DataError, match=message):
        function(hd.simulate(20, 501), **settings)
