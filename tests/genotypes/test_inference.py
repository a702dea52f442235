import pickle

import numpy as np
import pytest

import hdexplore as hd
from benchmarks import genomes
from hdexplore.data.genotypes.calls import Calls, pack
from hdexplore.methods.default.shortlist import share_passes
from hdexplore.methods.default.start import Start

P = 6000


def cohort(folder, founders, missing=0.0, **how):
    rng, table = np.random.default_rng(11), genomes.variant_table(P, 6)
    n = founders + founders // 2 * how.get("children", 0)
    packed = genomes.packed_genome(founders, table, rng, **how)
    calls = Calls(packed, n).values(np.arange(P), np.arange(n)).astype(np.int8)
    packed = pack(np.where(rng.random(calls.shape) < missing, -1, calls))
    genomes.write_plink(folder / "cohort", packed, table, rng.normal(size=n))
    return hd.read_data(folder / "cohort.bed")


@pytest.fixture(scope="module")
def unrelated(tmp_path_factory):
    return cohort(tmp_path_factory.mktemp("unrelated"), 500, missing=0.02)


def test_unrelated_samples_need_no_correction(unrelated):
    assert (unrelated.covariates.shape[1], unrelated.groups, unrelated.mixed) == (0, None, False)


def test_two_populations_give_one_component_and_no_finding(tmp_path):
    data, population = cohort(tmp_path, 500, populations=2, drift=1.5), np.arange(500) % 2
    assert list(data.covariates) == ["PC1"]
    assert abs(np.corrcoef(data.covariates["PC1"], population)[0, 1]) > 0.95
    assert data.groups is None
    y = population + np.random.default_rng(0).normal(size=500)
    assert hd.hierarchical_test(data.with_response(y)).findings.empty


def test_families_become_groups_and_give_no_finding(tmp_path):
    data, family = cohort(tmp_path, 200, children=3), np.arange(500)
    family = np.where(family < 200, family // 2, family % 100)
    np.testing.assert_array_equal(data.groups, family)
    assert data.mixed
    assert data.covariates.empty
    rng = np.random.default_rng(0)
    y = 2 * rng.normal(size=100)[family] + rng.normal(size=500)
    assert hd.hierarchical_test(data.with_response(y)).findings.empty


@pytest.mark.parametrize(("family", "snr"), [("gaussian", 1.0), ("binomial", 4.0)])
def test_findings_hold_the_planted_variants_and_say_where(unrelated, family, snr):
    data = hd.simulate(design=unrelated, active=3, snr=snr, family=family, rng=1)
    test, planted = hd.hierarchical_test(data), set(data.truth.index[data.truth != 0])
    assert [len(planted.intersection(names)) for names in test.findings["variables"]] == [1, 1, 1]
    for finding in test.findings.itertuples():
        members = data.variants.loc[list(finding.variables)]
        assert set(members["chromosome"]) == {finding.chromosome}
        assert (finding.start, finding.end) == tuple(members["position"].agg(["min", "max"]))
        assert finding.lead in finding.variables
    assert pickle.loads(pickle.dumps(test)).findings.equals(test.findings)


def test_neighbours_with_opposite_effects_are_found(unrelated):
    x = unrelated.design.columns(np.arange(1000))
    j = int(np.argmin(abs(np.mean(x[1:] * x[:-1], axis=1) - 0.8)))
    y = 0.9 * (x[j] - x[j + 1]) + np.random.default_rng(0).normal(size=unrelated.n)
    groups = hd.hierarchical_test(unrelated.with_response(y)).findings["variables"]
    assert len(groups) > 0
    assert all({unrelated.names[j], unrelated.names[j + 1]} & set(names) for names in groups)


def test_many_effects_among_few_variants_are_not_taken_for_inflation(tmp_path):
    rng = np.random.default_rng(0)
    calls = rng.binomial(2, 0.3, (50, 400)).astype(np.int8)
    y = 0.6 * calls[:8].sum(axis=0) + rng.normal(size=400)
    genomes.write_plink(tmp_path / "few", pack(calls), genomes.variant_table(50, 2), y)
    found = hd.hierarchical_test(hd.read_data(tmp_path / "few.bed")).findings["variables"]
    assert set(found) == {(f"snp{j}",) for j in range(1, 9)}


def test_the_lasso_on_the_shortlist_is_that_of_the_whole_genome(unrelated):
    data = hd.simulate(design=unrelated, active=5, snr=2, rng=2)
    start = Start.of(data, None, 0)
    assert len(start.shortlist.columns) < P / 3
    whole = start.model.solve(start.lam)
    np.testing.assert_allclose(start.pilot.predictor, whole.predictor[0], atol=1e-5)


def test_sharing_passes_changes_no_result(unrelated):
    def responses():
        return [hd.simulate(design=unrelated, active=2, snr=1, rng=seed) for seed in range(6)]

    shared = responses()
    share_passes(shared)
    for together, alone in zip(shared, responses(), strict=True):
        one, other = Start.of(together, None, 0), Start.of(alone, None, 0)
        assert one.lam == other.lam
        np.testing.assert_array_equal(one.shortlist.columns, other.shortlist.columns)


def test_variants_off_the_shortlist_can_be_estimated_and_tested(unrelated):
    data = hd.simulate(design=unrelated, active=2, snr=1, rng=3)
    start = Start.of(data, None, 0)
    table = hd.desparsified_lasso(data).table
    null = table[data.truth == 0]
    assert 0.93 < ((null["ci_low"] < 0) & (null["ci_high"] > 0)).mean() < 0.99
    assert set(table["counted"]) == {"A"}
    name = (null["p_value"] - 0.3).abs().idxmin()
    assert data.names.index(name) not in start.shortlist.columns
    assert hd.group_test(data, [name]).p_value == pytest.approx(0.3, abs=0.1)


def test_the_known_cholesterol_locus_of_the_mice(shared):
    folder = shared / "data"
    data = hd.read_data(
        folder / "mice.bed", "hdl", phenotypes=folder / "mice.pheno", covariates=["sex"]
    )
    known = {"rs8245216", "rs13476232", "rs13476234"}
    groups = hd.hierarchical_test(data).findings["variables"]
    assert any(len(names) <= 20 and known.intersection(names) for names in groups)
