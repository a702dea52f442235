import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.data import DESIGNS

make = hd.Dataset.from_arrays


def noise(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def replicated(subjects, p, spread):
    return noise(subjects.max() + 1, p, seed=1)[subjects] + spread * noise(len(subjects), p)


def test_labels_are_numbered_over_the_rows_that_are_kept():
    labels = [f"L{i // 2}" for i in range(26)] + [None, None]
    y = noise(28)
    y[:2] = np.nan
    data = make(noise(28, 5), y, groups=labels)
    assert data.groups.dtype == np.int64
    assert data.groups.tolist() == [i // 2 for i in range(24)] + [12, 13]


def test_groups_are_in_the_digest_and_outlive_the_response():
    x, y, pairs = noise(40, 5), noise(40), np.arange(40) // 2
    data = make(x, y, groups=pairs)
    others = make(x, y), make(x, y, groups=np.arange(40) % 20)
    assert len({data.digest, *(other.digest for other in others)}) == 3
    assert data.with_response(-y).groups.tolist() == pairs.tolist()
    assert hd.simulate(design=data).groups.tolist() == pairs.tolist()


def test_repeated_ids_are_groups_but_a_stacked_index_is_not():
    x = pd.DataFrame(noise(40, 5), [f"P{i // 2}" for i in range(40)])
    data = make(x, noise(40))
    assert data.groups.tolist() == [i // 2 for i in range(40)]
    assert data.sample_ids[:2] == ("P0", "P0 (2)")
    assert make(x.set_axis(np.arange(40) % 20), noise(40)).groups is None


@pytest.mark.parametrize(
    ("y", "groups", "message"),
    [
        (noise(40), np.arange(40) % 4, "40 samples form 4 groups"),
        (np.arange(40) < 8, np.arange(40) // 4, "only 2 groups"),
        (noise(40), np.arange(39), "groups has 39"),
    ],
)
def test_unusable_groups_are_refused(y, groups, message):
    with pytest.raises(hd.DataError, match=message):
        make(noise(40, 5), y, groups=groups)


@pytest.mark.parametrize("spread", [0, 0.2, 0.5])
@pytest.mark.parametrize(
    "subjects", [np.arange(120) // 4, np.arange(60) % 45, np.arange(5000) % 2500], ids=len
)
def test_near_copies_are_groups(subjects, spread):
    x = replicated(subjects, 300, spread)
    data = make(x, noise(len(x)))
    assert data.groups.tolist() == subjects.tolist()
    assert "near copies" in " ".join(data.notes)
    assert make(x, data.y, groups=False).groups is None


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("correlation", [None, 0.99])
def test_correlated_variables_make_no_groups(design, correlation):
    for n, p in [(12, 25), (30, 20), (100, 40), (100, 500)]:
        data = hd.simulate(n, p, design=design, correlation=correlation)
        assert make(data.values, data.y).groups is None


def test_rows_of_few_haplotypes_make_no_groups():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(9, 200))[rng.integers(9, size=(2, 80))].sum(axis=0)
    assert make(x, noise(80)).groups is None


def test_real_expression_data_have_no_groups(shared):
    assert hd.load_sample("khan").groups is None
    for name in ("riboflavin.csv.gz", "eyedata.csv"):
        assert hd.read_data(shared / "data" / name, "y").groups is None
