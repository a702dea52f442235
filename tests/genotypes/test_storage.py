import pickle

import numpy as np
import pandas as pd
import pytest

from hdexplore.data.genotypes.calls import Calls, pack
from hdexplore.data.genotypes.linkage import UNIT, WINDOW
from hdexplore.data.genotypes.panel import Genotypes, Panel


def linked(n, p, rng, missing=0.0):
    """Variants that each copy the one before in most samples."""
    haplotypes = rng.random((p, 2 * n)) < rng.uniform(0.2, 0.8, (p, 1))
    for j in range(1, p):
        haplotypes[j] = np.where(rng.random(2 * n) < 0.95, haplotypes[j - 1], haplotypes[j])
    whole = haplotypes.reshape(p, n, 2).sum(axis=2).astype(np.int8)
    return whole, np.where(rng.random((p, n)) < missing, -1, whole).astype(np.int8)


def panel_of(dosages, rows=None, columns=None):
    p, n = dosages.shape
    columns = np.arange(p) if columns is None else columns
    table = pd.DataFrame({"chromosome": "1", "position": columns, "counted": "A", "other": "G"})
    return Panel(Calls(pack(dosages), n), np.arange(n) if rows is None else rows, columns, table)


def test_pack_writes_the_codes_of_a_bed_file():
    assert pack(np.array([[2, -1, 1, 0, 1]], np.int8)).tolist() == [[0b11100100, 0b10]]


@pytest.mark.parametrize("n", [13, 64, 131])
def test_counts_and_cells(n):
    _, dosages = linked(n, 40, np.random.default_rng(n), 0.1)
    calls, rows = Calls(pack(dosages), n), np.arange(0, n, 2)
    expected = [(dosages[:, rows] == copies).sum(axis=1) for copies in (0, 1, 2, -1)]
    np.testing.assert_array_equal(calls.counts(rows), np.transpose(expected))
    np.testing.assert_array_equal(calls.sample_missing(), (dosages < 0).sum(axis=0))
    cells = np.where(dosages < 0, np.nan, dosages)[:, rows]
    np.testing.assert_array_equal(calls.values(np.arange(40), rows), cells)


@pytest.mark.parametrize("missing", [0, 0.05])
def test_band_holds_pairwise_correlations(missing):
    _, dosages = linked(150, 700, np.random.default_rng(1), missing)
    rows = np.arange(7, 150)
    band = panel_of(dosages, rows).band / UNIT
    exact = pd.DataFrame(np.where(dosages < 0, np.nan, dosages).T[rows]).corr().to_numpy()
    exact = np.pad(exact, ((0, 0), (0, WINDOW)))
    expected = [exact[j, j + 1 : j + 1 + WINDOW] for j in range(700)]
    np.testing.assert_allclose(band, expected, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "count"), [(21, 1), (128, 3), (203, 21)])
def test_products_equal_those_of_the_columns(dtype, n, count):
    rng = np.random.default_rng(2)
    panel = panel_of(linked(n, 90, rng, 0.05)[1], np.arange(1, n), np.arange(3, 90, 2))
    design = Genotypes(panel, rng.permutation(n - 1)[2:]).design
    x, vectors = design.columns(slice(None)), rng.normal(1, 1, (count, design.n)).astype(dtype)
    np.testing.assert_allclose(x.mean(axis=1), 0, atol=1e-12)
    np.testing.assert_allclose(x.std(axis=1), 1)
    close = {"atol": 1e-4 if dtype == np.float32 else 1e-10, "rtol": 1e-6}
    np.testing.assert_allclose(design.products(vectors), vectors @ x.T, **close)
    np.testing.assert_allclose(design.products(vectors, squared=True), vectors @ x.T**2, **close)
    kept = np.array([5, 2, 9])
    np.testing.assert_allclose(design.subset(kept).products(vectors), vectors @ x[kept].T, **close)


def test_a_product_does_not_depend_on_its_batch():
    rng = np.random.default_rng(3)
    design = Genotypes(panel_of(linked(150, 50, rng, 0.05)[1]), np.arange(150)).design
    vectors = rng.normal(size=(19, 150)).astype(np.float32)
    np.testing.assert_array_equal(design.products(vectors)[7], design.products(vectors[7:8])[0])


def test_missing_calls_are_predicted_from_neighbours():
    whole, dosages = linked(800, 120, np.random.default_rng(4), 0.1)
    design = Genotypes(panel_of(dosages), np.arange(800)).design
    cells = design.columns(slice(None)) * design.scale[:, None] + design.center[:, None]
    np.testing.assert_allclose(cells[dosages >= 0], whole[dosages >= 0], atol=1e-12)
    error = np.mean((cells - whole)[dosages < 0] ** 2)
    assert error < 0.08 * whole.var(axis=1).mean()


def test_variants_that_are_constant_among_the_rows_are_left_out():
    dosages = np.array([[0, 1, 2, 2], [1, -1, 1, 0], [2, 2, 0, 1]], np.int8)
    genotypes = pickle.loads(pickle.dumps(Genotypes(panel_of(dosages), np.arange(3))))
    assert genotypes.variants["position"].tolist() == [0, 2]
    assert np.asarray(genotypes).tolist() == [[0, 2], [1, 2], [2, 0]]
    assert genotypes[1:, 1].tolist() == [2, 0]
