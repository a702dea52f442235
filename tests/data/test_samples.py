"""Each sample shows what its description says."""

import pytest

import hdexplore as hd

TRANSPORTERS = tuple(f"transporter_{j}" for j in range(1, 6))
RIBOSOMES = tuple(f"ribosome_{j}" for j in range(1, 11))


@pytest.mark.parametrize(
    ("key", "lone", "groups"),
    [
        ("lone_and_group", {"kinase_3", "protease_7"}, {TRANSPORTERS}),
        ("lone_variable", {"sensor_4"}, set()),
        ("tight_group", set(), {RIBOSOMES}),
        ("no_signal", set(), set()),
    ],
)
def test_a_simulated_sample_gives_its_findings(key, lone, groups):
    data = hd.load_sample(key)
    findings = set(map(frozenset, hd.hierarchical_test(data).findings["variables"]))
    assert findings == {frozenset([name]) for name in lone} | set(map(frozenset, groups))
    assert set(hd.desparsified_lasso(data).table.query("p_adjusted <= 0.05").index) == lone
    active = set(data.truth[data.truth != 0].index)
    assert len(active) == len(findings)
    assert all(finding & active for finding in findings)


def test_each_response_of_the_genotypes_gives_its_loci():
    for data in hd.load_sample("plink").traits.values():
        active = set(data.truth.index[data.truth != 0])
        findings = hd.hierarchical_test(data).findings["variables"]
        assert [len(active.intersection(found)) for found in findings] == [1] * len(active)


def test_the_tumours_come_with_a_contrast_and_offer_the_others():
    data = hd.load_sample("khan")
    assert (data.n, data.p, data.y.sum(), data.truth) == (83, 2308, 29, None)
    table = {sample.key: sample for sample in hd.list_samples()}["khan"].table()
    assert table.dataset("tumour", event="neuroblastoma", reference="Burkitt lymphoma").n == 29


def test_the_first_sample_is_the_default():
    assert hd.load_sample().digest == hd.load_sample(hd.list_samples()[0].key).digest


def test_an_unknown_sample_is_refused_with_the_choices():
    with pytest.raises(hd.DataError, match="no_signal"):
        hd.load_sample("iris")
